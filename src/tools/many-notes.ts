import { notFound } from '../base/errors';
import { LIMITS } from '../base/limits';
import { extensionOf, isNote } from '../base/paths';
import type { Rewritten } from '../changes/bulk';
import type { Staged } from '../changes/changes';
import type { Edits } from '../changes/edits';
import type { Relinked } from '../changes/relinker';
import type { Entry } from '../index/entry';
import { matchExactly } from '../search/exact';
import { page } from './paging';

const NAMED_NOTES = 10;

/** The visible files in a folder or the whole vault, for a change that needs `bulk:notes`. */
export async function filesForBulk(edits: Edits, folder = ''): Promise<Entry[]> {
  edits.needScopes(['bulk:notes']);
  const path = await edits.fileOrFolderPath(folder);
  const files = await edits.bulk.files(path);
  if (files.length === 0 && path !== '') throw notFound(path);
  return files;
}

/** The notes in `path` that a search query matches exactly; all of them without one. */
export async function matchingNotes(
  edits: Edits,
  { path, query }: { path?: string; query?: string },
): Promise<Entry[]> {
  const notes = (await filesForBulk(edits, path)).filter((file) => isNote(file.path));
  return query === undefined ? notes : matchExactly(query, notes);
}

/** The index does not hold the text of such a note, so only opening it tells what it holds. */
export function isUnindexed({ path, size }: Entry): boolean {
  return size > LIMITS.noteBytes && isNote(path);
}

/** The first few items, for a reply that also gives their number. */
export function firstFew<Item>(items: readonly Item[]): Item[] | undefined {
  return items.length > 0 ? items.slice(0, NAMED_NOTES) : undefined;
}

export function summaryOf({ changed, left }: Rewritten): Staged {
  const leftOut = left.length > 0 ? { notes_left: left.length, left: page(left, {}, (row) => row).rows } : undefined;
  const bases = firstFew(changed.filter((path) => extensionOf(path) === 'base'));
  return { notes_changed: changed.length, changed: firstFew(changed), bases_changed: bases, ...leftOut };
}

export function summaryOfLinks({ repaired, leftToOwner }: Relinked): Staged {
  const left = page(leftToOwner, {}, (path) => path).rows;
  return {
    notes_relinked: repaired.length,
    relinked: firstFew(repaired),
    links_left_to_owner: left.length > 0 ? left : undefined,
  };
}
