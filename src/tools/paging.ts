import * as z from 'zod';
import { invalidArgument } from '../base/errors';
import { LIMITS } from '../base/limits';

export const pagingArguments = { limit: z.int().min(1).optional(), cursor: z.string().optional() };

export interface Paging {
  limit?: number;
  cursor?: string;
}

export interface Page<Row> {
  rows: Row[];
  next_cursor?: string;
}

/** A cursor is a position among visible items, so it depends on nothing hidden. */
export function offsetOf(cursor: string | undefined): number {
  if (!cursor) return 0;
  if (!/^\d{1,15}$/.test(cursor)) throw invalidArgument('cursor must be the next_cursor of an earlier reply.');
  return Number(cursor);
}

/** One page of `items`. `render` runs only for the rows of that page, which stops near the character limit. */
export function page<Item, Row>(
  items: { readonly length: number; at(index: number): Item | undefined },
  { limit = Infinity, cursor }: Paging,
  render: (item: Item) => Row,
  characters: number = LIMITS.pageCharacters,
): Page<Row> {
  const rows: Row[] = [];
  let next = offsetOf(cursor);
  for (let used = 0; next < items.length && rows.length < limit && used < characters; next++) {
    const row = render(items.at(next) as Item);
    if (characters < Infinity) used += JSON.stringify(row).length + 1;
    rows.push(row);
  }
  return next < items.length ? { rows, next_cursor: String(next) } : { rows };
}

const CLIPPED_CHARACTERS = 500;

/** One line of a note as a row shows it: a very long one is cut, never inside a character. */
export function clip(text: string): string {
  return text.length <= CLIPPED_CHARACTERS
    ? text
    : `${text.slice(0, CLIPPED_CHARACTERS).replace(/[\ud800-\udbff]$/, '')}…`;
}
