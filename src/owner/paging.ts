import { gravestFirst, pathsOf } from '../journal/steps';
import type { Abridged, Page, PageRequest, Touch } from './review-api';

const PAGE_SIZE = 100;
const FILES_SHOWN = 20;

export function pageOf<Item>(items: readonly Item[], { offset = 0, limit = PAGE_SIZE }: PageRequest = {}): Page<Item> {
  return { items: items.slice(offset, offset + limit), total: items.length };
}

/** A change or proposal with only its first files, since one may touch thousands. */
export function abridged<Item extends { files: Touch[] }>(item: Item): Abridged<Item> {
  const kinds: Abridged<object>['kinds'] = {};
  const moved = new Set(item.files.filter(({ kind }) => kind === 'move').flatMap(pathsOf));
  // A note that is edited as it moves counts once.
  for (const { kind, path } of item.files)
    if (kind !== 'update' || !moved.has(path)) kinds[kind] = (kinds[kind] ?? 0) + 1;
  return { ...item, files: gravestFirst(item.files).slice(0, FILES_SHOWN), fileCount: item.files.length, kinds };
}
