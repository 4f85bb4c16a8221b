import type { Budget } from '../budget';
import { compareKeys, pick, type SortKey, sortKey, sorter } from '../sort-key';
import type { Filter } from './filters';
import type { Order } from './parse';
import type { TaskRow } from './rows';

export async function filterTasks(rows: TaskRow[], filters: readonly Filter[], budget: Budget): Promise<TaskRow[]> {
  if (filters.length === 0) return rows;
  const kept: TaskRow[] = [];
  await budget.each(rows, (row) => filters.every((filter) => filter(row)) && kept.push(row));
  return kept;
}

export interface Sorting {
  today: string;
  budget: Budget;
  /** The Tasks plugin turns the whole order round, and so puts the tasks without a value first. */
  emptyLast?: boolean;
}

/** At least the first `wanted` rows, in order. Ties keep the order that they had. */
export async function sortTasks(
  rows: TaskRow[],
  orders: readonly Order[],
  wanted: number,
  sorting: Sorting,
): Promise<TaskRow[]> {
  if (orders.length === 0) return rows;
  const { today, budget } = sorting;
  const keyOf = textKeys(budget);
  const columns = orders.map(({ reverse }) => ({ keys: [] as SortKey[], descending: reverse }));
  await budget.each(rows, (row) =>
    orders.forEach(({ key }, at) => columns[at]?.keys.push(keyOf(key?.(row, today) ?? null))),
  );
  return pick(rows, await sorter(rows.length, columns, sorting.emptyLast ? compareKeys : reversible, budget)(wanted));
}

export function reversible(a: SortKey, b: SortKey, descending: boolean): number {
  return descending ? compareKeys(b, a) : compareKeys(a, b);
}

/** Makes the key of each text once, as the tasks of a note share its path and headings. Empty text comes first. */
export function textKeys(budget: Budget): (value: SortKey) => SortKey {
  const known = new Map<SortKey, SortKey>();
  return (value) => {
    budget.spend(1);
    if (typeof value !== 'string') return value;
    if (!known.has(value)) known.set(value, sortKey(value, budget) ?? '');
    return known.get(value) ?? '';
  };
}
