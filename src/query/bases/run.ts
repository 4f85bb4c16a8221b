import { LIMITS } from '../../base/limits';
import type { Entry } from '../../index/entry';
import { QueryContext, type Environment } from '../context';
import { toJson, type Json, type Spelling } from '../output';
import { compareKeys, pick, sorter, sortKey, type KeyColumn, type SortKey } from '../sort-key';
import { isEmpty, type Value } from '../values';
import { equals, keyOf } from './compare';
import { Evaluator, type Getter, type Test } from './evaluator';
import type { Plan, Term } from './plan';
import { compileSummaries } from './summaries';

/** Rows are put in order this many at a time, until the page is full. */
const BATCH = 64;
/** The fields and methods that go through a note's own links. */
const READ_LINKS = ['links', 'embeds', 'hasLink', 'linksTo'];

export interface QueryResult {
  rows: Record<string, Json>[];
  /** Rows on all pages. */
  total: number;
  /** Where the next page starts, if there is one. */
  next?: number;
  /** The groups that have rows on this page, in the same order. `count` covers all pages. */
  groups?: Record<string, Json>[];
  summaries?: Record<string, Json>;
  warnings?: string[];
}

export interface RunOptions {
  self?: Entry;
  offset?: number;
  limit?: number;
  /** The page ends after the row that reaches this many. */
  characters?: number;
  spelling?: Spelling;
  /** Told of each note whose values are on the page: a row, one that a link leads to, or one in a summary. */
  onShown?: (path: string) => void;
}

/** One page of a plan's rows. The same visible files and clock give the same result. */
export async function runQuery(
  plan: Plan,
  environment: Environment,
  { self, offset = 0, limit = Infinity, characters = LIMITS.pageCharacters, spelling, onShown }: RunOptions = {},
): Promise<QueryResult> {
  const query = new QueryContext(environment, self);
  const { budget } = query;
  const select = compileSelection(plan, new Evaluator(query, plan), query);
  // An evaluator remembers values. With one of its own, what is shown is read again, and so is noted for the log.
  const evaluator = new Evaluator(query, plan);
  const render = compileRow(plan, evaluator, query, spelling);
  const summarise = compileSummaries(plan, evaluator, budget);

  if (READ_LINKS.some((name) => query.members.has(name))) await query.prepareLinks();
  query.showing = false;
  const selection = await select();
  query.showing = true;
  const result: QueryResult = { rows: [], total: selection.length };
  const end = Math.min(selection.length, offset + limit);
  const groups = selection.groups?.values();
  let groupsEnd = 0;
  let batch: Entry[] = [];
  let next = offset;
  for (let used = 0; next < end && used < characters; next++) {
    if (batch.length === 0) batch = (await selection.slice(next, Math.min(end, next + BATCH))).reverse();
    while (groups && groupsEnd <= next) {
      const { value, rows } = groups.next().value as Group;
      if ((groupsEnd += rows.length) <= next) continue;
      budget.startRow();
      const group = {
        value: toJson(value, budget, spelling),
        count: rows.length,
        ...(summarise && { summaries: await summarise(rows) }),
      };
      used += JSON.stringify(group).length + 1;
      (result.groups ??= []).push(group);
    }
    budget.startRow();
    const row = render(query.reading(batch.pop() as Entry));
    used += JSON.stringify(row).length + 1;
    result.rows.push(row);
    if (budget.due()) await budget.pause();
  }

  if (next < selection.length) result.next = next;
  if (summarise && offset === 0) result.summaries = await summarise(await selection.slice(0, selection.length));
  for (const path of query.shown) onShown?.(path);
  await query.properties.checkNames(query.files, selection.length === 0);
  const warnings = query.warnings.list(() => 'has no value');
  return warnings ? { ...result, warnings } : result;
}

/** Columns keep the names that they were asked by, but `path` is always the file's. */
export function columnKey({ text }: Term): string {
  return text === 'path' ? 'note.path' : text;
}

function compileRow(
  plan: Plan,
  evaluator: Evaluator,
  { budget }: QueryContext,
  spelling: Spelling | undefined,
): (entry: Entry) => Record<string, Json> {
  const terms = [...plan.columns];
  const grouped = plan.groupBy?.term;
  const bare = (text: string) => text.replace(/^note\./, '');
  if (grouped && !terms.some(({ text }) => bare(text) === bare(grouped.text))) terms.push(grouped);
  const columns = terms.map((term) => ({
    key: columnKey(term),
    get: evaluator.getter(term),
  }));
  return (entry) =>
    Object.fromEntries<Json>([
      ['path', entry.path],
      ...columns.map(({ key, get }): [string, Json] => [key, toJson(get(entry), budget, spelling)]),
    ]);
}

/** A view's rows, in order. They are put in order only as far as they are asked for. */
interface Selection {
  length: number;
  slice(start: number, end: number): Promise<Entry[]>;
  /** When the view is grouped: its groups in order, each a run of rows. */
  groups?: Group[];
}

interface Group {
  value: Value;
  rows: Entry[];
}

/** Compiles what selects rows, and gives the function that does it: filter, sort, limit, then group. */
function compileSelection(plan: Plan, evaluator: Evaluator, query: QueryContext): () => Promise<Selection> {
  const test = evaluator.filter(plan.filters);
  const sort = plan.sort.map(({ term, descending }) => ({ get: evaluator.getter(term), descending }));
  const groupValue = plan.groupBy && evaluator.getter(plan.groupBy.term);

  return async () => {
    const columns = sort.map((each) => ({ ...each, keys: [] }));
    const matches = await scan(test, columns, query);
    const length = Math.min(matches.length, plan.limit ?? Infinity);
    const first = columns.length > 0 ? sorter(matches.length, columns, compareKeys, query.budget) : undefined;
    const slice = async (start: number, end: number) => {
      const stop = Math.min(end, length);
      return first ? pick(matches, (await first(stop)).slice(start, stop)) : matches.slice(start, stop);
    };
    if (!groupValue) return { length, slice };

    const groups = await group(await slice(0, length), groupValue, plan, query);
    const rows = groups.flatMap((each) => each.rows);
    return { length: rows.length, slice: (start, end) => Promise.resolve(rows.slice(start, end)), groups };
  };
}

/** The matching files in path order. Fills each column with their keys. */
async function scan(
  test: Test,
  columns: (KeyColumn & { get: Getter })[],
  { files, budget }: QueryContext,
): Promise<Entry[]> {
  const matches: Entry[] = [];
  await budget.each(files, (entry) => {
    if (!test(entry)) return;
    matches.push(entry);
    for (const { get, keys } of columns) keys.push(sortKey(get(entry), budget));
  });
  return matches;
}

async function group(
  rows: Entry[],
  valueOf: Getter,
  { groupBy, groupOrder }: Plan,
  query: QueryContext,
): Promise<Group[]> {
  const { budget } = query;
  const byValue = new Map<string, Group>();
  const groups: Group[] = [];
  const keys: SortKey[] = [];
  await budget.each(rows, (row) => {
    const found = valueOf(row);
    const value = isEmpty(found) ? null : found;
    const identity = keyOf(value, query);
    const known = byValue.get(identity);
    if (known) return void known.rows.push(row);
    const created = { value: budget.weigh(value), rows: [row] };
    byValue.set(identity, created);
    const key = groupOrder ? groupOrder.findIndex((listed) => isListed(value, listed, query)) : sortKey(value, budget);
    if (groupOrder && key === -1) return;
    groups.push(created);
    keys.push(key);
  });
  const descending = !groupOrder && groupBy?.descending === true;
  return pick(groups, await sorter(groups.length, [{ keys, descending }], compareKeys, budget)(groups.length));
}

function isListed(value: Value, listed: unknown, query: QueryContext): boolean {
  query.budget.spend(1);
  const scalar = (item: unknown) =>
    typeof item === 'string' || typeof item === 'number' || typeof item === 'boolean' ? item : null;
  return equals(value, Array.isArray(listed) ? query.budget.weigh(listed.map(scalar)) : scalar(listed), query);
}
