import { Pacer } from '../base/pace';
import type { Page, PageRequest } from './api';

const PAGE_SIZE = 100;
const FILES_SHOWN = 20;

export function pageOf<Item>(items: readonly Item[], { offset = 0, limit = PAGE_SIZE }: PageRequest): Page<Item> {
  return { items: items.slice(offset, offset + limit), total: items.length };
}

/** The items that pass, last first. */
export async function newestFirst<Item>(items: readonly Item[], keep: (item: Item) => boolean): Promise<Item[]> {
  const pacer = new Pacer();
  const kept: Item[] = [];
  for (const [index, item] of items.entries()) {
    if (keep(item)) kept.push(item);
    if (index % 1024 === 0 && pacer.due()) await pacer.pause();
  }
  return kept.reverse();
}

/** A change or proposal with only its first files, since one may touch thousands. */
export function abridged<Item extends { files: unknown[] }>(item: Item): Item & { fileCount: number } {
  return { ...item, files: item.files.slice(0, FILES_SHOWN), fileCount: item.files.length };
}
