import type { Entry } from '../index/entry';
import { equals, keyOf } from './compare';
import type { Vault } from './context';
import type { Evaluator, Getter, Test } from './evaluator';
import type { Plan } from './plan';
import { Ranking, type KeyColumn } from './ranking';
import { sortKey, type SortKey } from './sort-key';
import { isEmpty, type Value } from './values';

/** A view's rows, in order. They are put in order only as far as they are asked for. */
export interface Selection {
  length: number;
  slice(start: number, end: number): Promise<Entry[]>;
  /** When the view is grouped: its groups in order, each a run of rows. */
  groups?: Group[];
}

export interface Group {
  value: Value;
  rows: Entry[];
}

/** Compiles what selects rows, and gives the function that does it: filter, sort, limit, then group. */
export function compileSelection(plan: Plan, evaluator: Evaluator, vault: Vault): () => Promise<Selection> {
  const test = evaluator.filter(plan.filters);
  const sort = plan.sort.map(({ term, descending }) => ({ get: evaluator.getter(term), descending }));
  const groupValue = plan.groupBy && evaluator.getter(plan.groupBy.term);

  return async () => {
    const columns = sort.map((each) => ({ ...each, keys: [] }));
    const matches = await scan(test, columns, vault);
    const length = Math.min(matches.length, plan.limit ?? Infinity);
    const ranking = columns.length > 0 ? new Ranking(matches.length, columns, vault.budget) : undefined;
    const slice = async (start: number, end: number) => {
      const stop = Math.min(end, length);
      return ranking ? pick(matches, (await ranking.first(stop)).slice(start, stop)) : matches.slice(start, stop);
    };
    if (!groupValue) return { length, slice };

    const groups = await group(await slice(0, length), groupValue, plan, vault);
    const rows = groups.flatMap((each) => each.rows);
    return { length: rows.length, slice: (start, end) => Promise.resolve(rows.slice(start, end)), groups };
  };
}

/** The matching files in path order. Fills each column with their keys. */
async function scan(test: Test, columns: (KeyColumn & { get: Getter })[], { files, budget }: Vault): Promise<Entry[]> {
  const matches: Entry[] = [];
  await budget.each(files, (entry) => {
    if (!test(entry)) return;
    matches.push(entry);
    for (const { get, keys } of columns) keys.push(sortKey(get(entry), budget));
  });
  return matches;
}

async function group(rows: Entry[], valueOf: Getter, { groupBy, groupOrder }: Plan, vault: Vault): Promise<Group[]> {
  const { budget } = vault;
  const byValue = new Map<string, Group>();
  const groups: Group[] = [];
  const keys: SortKey[] = [];
  await budget.each(rows, (row) => {
    const found = valueOf(row);
    const value = isEmpty(found) ? null : found;
    const identity = keyOf(value, vault);
    const known = byValue.get(identity);
    if (known) return void known.rows.push(row);
    const created = { value: budget.weigh(value), rows: [row] };
    byValue.set(identity, created);
    const key = groupOrder ? groupOrder.findIndex((listed) => isListed(value, listed, vault)) : sortKey(value, budget);
    if (groupOrder && key === -1) return;
    groups.push(created);
    keys.push(key);
  });
  const descending = !groupOrder && groupBy?.descending === true;
  return pick(groups, await new Ranking(groups.length, [{ keys, descending }], budget).first(groups.length));
}

function isListed(value: Value, listed: unknown, vault: Vault): boolean {
  vault.budget.spend(1);
  const scalar = (item: unknown) =>
    typeof item === 'string' || typeof item === 'number' || typeof item === 'boolean' ? item : null;
  return equals(value, Array.isArray(listed) ? vault.budget.weigh(listed.map(scalar)) : scalar(listed), vault);
}

function pick<Item>(items: readonly Item[], positions: readonly number[]): Item[] {
  return positions.map((position) => items[position] as Item);
}
