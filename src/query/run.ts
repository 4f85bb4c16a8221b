import { LIMITS } from '../base/limits';
import type { Entry } from '../index/entry';
import { Vault, type Environment } from './context';
import { Evaluator } from './evaluator';
import type { Plan } from './plan';
import { toJson, type Json } from './render';
import { compileSelection, type Group } from './select';
import { compileSummaries } from './summaries';

/** Rows are put in order this many at a time, until the page is full. */
const BATCH = 64;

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

/** One page of a plan's rows. The same visible files and clock give the same result. */
export async function runQuery(
  plan: Plan,
  environment: Environment,
  { self, offset = 0, limit = Infinity }: { self?: Entry; offset?: number; limit?: number } = {},
): Promise<QueryResult> {
  const vault = new Vault(environment, self);
  const { budget } = vault;
  const evaluator = new Evaluator(vault, plan);
  const select = compileSelection(plan, evaluator, vault);
  const render = compileRow(plan, evaluator, vault);
  const summarise = compileSummaries(plan, evaluator, budget);

  await vault.graph.prepare(vault.files);
  const selection = await select();
  const result: QueryResult = { rows: [], total: selection.length };
  const end = Math.min(selection.length, offset + limit);
  const groups = selection.groups?.values();
  let groupsEnd = 0;
  let batch: Entry[] = [];
  let next = offset;
  for (let used = 0; next < end && used < LIMITS.pageCharacters; next++) {
    if (batch.length === 0) batch = (await selection.slice(next, Math.min(end, next + BATCH))).reverse();
    while (groups && groupsEnd <= next) {
      const { value, rows } = groups.next().value as Group;
      if ((groupsEnd += rows.length) <= next) continue;
      budget.startRow();
      const group = {
        value: toJson(value, budget),
        count: rows.length,
        ...(summarise && { summaries: await summarise(rows) }),
      };
      used += JSON.stringify(group).length + 1;
      (result.groups ??= []).push(group);
    }
    budget.startRow();
    const row = render(batch.pop() as Entry);
    used += JSON.stringify(row).length + 1;
    result.rows.push(row);
    if (budget.due()) await budget.pause();
  }

  if (next < selection.length) result.next = next;
  if (summarise && offset === 0) result.summaries = await summarise(await selection.slice(0, selection.length));
  const warnings = evaluator.warnings();
  return warnings.length > 0 ? { ...result, warnings } : result;
}

/** Columns keep the names that they were asked by, but `path` is always the file's. */
function compileRow(plan: Plan, evaluator: Evaluator, { budget }: Vault): (entry: Entry) => Record<string, Json> {
  const terms = [...plan.columns];
  const grouped = plan.groupBy?.term;
  const bare = (text: string) => text.replace(/^note\./, '');
  if (grouped && !terms.some(({ text }) => bare(text) === bare(grouped.text))) terms.push(grouped);
  const columns = terms.map((term) => ({
    key: term.text === 'path' ? 'note.path' : term.text,
    get: evaluator.getter(term),
  }));
  return (entry) =>
    Object.fromEntries<Json>([
      ['path', entry.path],
      ...columns.map(({ key, get }): [string, Json] => [key, toJson(get(entry), budget)]),
    ]);
}
