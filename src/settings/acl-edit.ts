import { invalidArgument } from '../base/errors';
import { foldCase, isWithin, normalizePath } from '../base/paths';
import { bareTag } from '../policy/access';
import { isDeny, parseEntry } from '../policy/pattern';
import { literalPath, literalPattern } from '../policy/pattern-edit';
import type { Acl } from '../policy/schema';
import type { AclEdit } from './edits';
import { checkSettings } from './settings-file';

export function editedAcl(acl: Acl | undefined, edit: AclEdit): Acl {
  const fields = new Map<string, unknown>(Object.entries(acl ?? {}));
  for (const [field, value] of Object.entries(edit)) {
    if (value === null) fields.delete(field);
    else if (value !== undefined) fields.set(field, value);
  }
  const edited: Acl = Object.fromEntries(fields);
  if (edit.writePaths && edit.deletePaths === undefined && isNarrower(edit.writePaths, acl?.writePaths ?? ['**'])) {
    checkSettings({ acl: edited });
    edited.deletePaths = within(acl?.deletePaths ?? ['**'], edit.writePaths);
  }
  return edited;
}

function isNarrower(list: string[], earlier: string[]): boolean {
  const lostAllow = earlier.some((entry) => !isDeny(entry) && !list.includes(entry));
  return lostAllow || list.some((entry) => isDeny(entry) && !earlier.includes(entry));
}

/** What both lists allow. It narrows `deletePaths`, so that an agent cannot delete where it may no longer write. */
function within(list: string[], bounds: string[]): string[] {
  const inside = (entries: string[], others: string[]): string[] => {
    const folders = others.flatMap((other) => (isDeny(other) ? [] : (literalPath(other) ?? [])));
    const isCovered = (entry: string) => folders.some((folder) => isWithin(parseEntry(entry).base, folder));
    return entries.filter((entry) => isDeny(entry) || others.includes(entry) || isCovered(entry));
  };
  return [...new Set([...inside(list, bounds), ...inside(bounds, list)])];
}

/** The paths that `readPaths` denies by name. */
export function hiddenPaths(acl: Acl | undefined): string[] {
  return (acl?.readPaths ?? []).flatMap((entry) => deniedName(entry) ?? []);
}

/** `readsAll` says what an omitted `readPaths` allows, which the list must go on allowing once it exists. */
export function withHidden(acl: Acl | undefined, paths: string[], readsAll = !acl?.strictReadDefault): Acl {
  const denies = new Set<string>();
  for (const path of paths.map(normalizePath)) {
    if (path === '') throw invalidArgument('Choose a file or folder. To hide the whole vault, empty the read list.');
    denies.add(`!${literalPattern(path)}`);
  }
  if (denies.size === 0) return { ...acl };
  const entries = acl?.readPaths ?? (readsAll ? ['**'] : []);
  for (const entry of entries) denies.delete(entry);
  return { ...acl, readPaths: [...entries, ...denies] };
}

/** Undefined when no entry hides `path` by name. */
export function withoutHidden(acl: Acl | undefined, path: string): Acl | undefined {
  const folded = foldCase(normalizePath(path));
  const readPaths = acl?.readPaths?.filter((entry) => {
    const name = deniedName(entry);
    return name === undefined || foldCase(name) !== folded;
  });
  return readPaths?.length === acl?.readPaths?.length ? undefined : { ...acl, readPaths };
}

export function withTag(acl: Acl | undefined, tag: string, hidden: boolean): Acl {
  const bare = (name: string) => bareTag(name.trim());
  const others = (acl?.hideTags ?? []).filter((other) => foldCase(bare(other)) !== foldCase(bare(tag)));
  return { ...acl, hideTags: hidden ? [...others, bare(tag)] : others };
}

function deniedName(entry: string): string | undefined {
  return isDeny(entry) ? literalPath(entry) : undefined;
}
