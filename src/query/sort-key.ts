import { shownName } from '../base/paths';
import { Ranking } from '../base/ranking';
import { toNfc } from '../base/unicode';
import { COST, type Budget } from './budget';
import { lengthOf } from './dates';
import { toText } from './output';
import { isEmpty, isList, type Value } from './values';

/** Made once for each value, so that comparing is a plain `<`. `null` stands for an empty value. */
export type SortKey = number | string | null;

export function sortKey(value: Value, budget: Budget): SortKey {
  if (typeof value === 'number') return value;
  if (typeof value === 'boolean') return Number(value);
  if (value === null || isEmpty(value)) return null;
  if (typeof value === 'string') return textKey(value, budget);
  if (isList(value)) {
    if (value.length === 1) return sortKey(value[0] ?? null, budget);
    return value.map((item) => textKey(label(item, budget), budget)).join('\0');
  }
  if (value.kind === 'date') return value.time;
  return value.kind === 'duration' ? lengthOf(value) : textKey(label(value, budget), budget);
}

/** What a reader of the table sees. */
function label(value: Value, budget: Budget): string {
  if (typeof value !== 'object' || value === null || isList(value)) return toText(value, budget);
  if (value.kind === 'link') return value.display ?? (value.entry ? shownName(value.entry.path) : value.target);
  return value.kind === 'file' ? shownName(value.entry.path) : toText(value, budget);
}

/** Ignores case and accents, and puts 2 before 10. The same in every locale. */
function textKey(text: string, budget: Budget): string {
  budget.spend(4 + text.length * 2);
  const lower = text.toLowerCase();
  if (!/[\d\u0080-\uffff]/.test(lower)) return lower;
  // `toNfc` breaks up long runs of marks, on which `normalize` takes quadratic time.
  const plain = /[\u0080-\uffff]/.test(lower)
    ? toNfc(lower)
        .normalize('NFD')
        .replace(/[\u0300-\u036f]/g, '')
    : lower;
  return plain.replace(/\d+/g, numberKey);
}

function numberKey(digits: string): string {
  let start = 0;
  while (digits[start] === '0') start++;
  return `0${String.fromCharCode(digits.length - start + 1)}${digits.slice(start)}`;
}

/** Numbers and dates come before text. Empty values come last in either direction. */
export function compareKeys(a: SortKey, b: SortKey, descending = false): number {
  if (a === b) return 0;
  if (a === null || b === null) return a === null ? 1 : -1;
  const before = typeof a === typeof b ? a < b : typeof a === 'number';
  return before === descending ? 1 : -1;
}

export interface KeyColumn<Key = SortKey> {
  /** By item. */
  keys: Key[];
  descending: boolean;
}

/** Gives the items `0` to `count - 1` in the order of their keys, ties by number: at least as many as are wanted. */
export function sorter<Key>(
  count: number,
  columns: readonly KeyColumn<Key>[],
  compare: (a: Key, b: Key, descending: boolean) => number,
  budget: Budget,
): (wanted: number) => Promise<number[]> {
  const ranking = new Ranking(count, (a, b) => {
    for (const { keys, descending } of columns) {
      const order = compare(keys[a] as Key, keys[b] as Key, descending);
      if (order !== 0) return order < 0;
    }
    return a < b;
  });
  return async (wanted) => {
    while (!ranking.has(wanted)) {
      budget.startRow();
      budget.spend(COST.call * columns.length);
      ranking.step();
      if (budget.due()) await budget.pause();
    }
    return ranking.ranked;
  };
}

export function pick<Item>(items: readonly Item[], positions: readonly number[]): Item[] {
  return positions.map((position) => items[position] as Item);
}
