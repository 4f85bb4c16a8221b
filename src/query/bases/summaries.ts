import { invalidArgument } from '../../base/errors';
import type { Entry } from '../../index/entry';
import { quote } from '../../markdown/choose';
import type { Budget } from '../budget';
import { toJson, type Json } from '../output';
import type { Value } from '../values';
import { findName } from './base-file';
import type { Evaluator } from './evaluator';
import type { Plan } from './plan';

const DATES = 'values.filter(value.isType("date"))';

/** The built-in summaries, written as a base would write its own. */
const BUILT_IN: ReadonlyMap<string, string> = new Map([
  ['Average', 'values.mean()'],
  ['Min', 'values.min()'],
  ['Max', 'values.max()'],
  ['Sum', 'values.sum()'],
  ['Range', 'values.max() - values.min()'],
  ['Median', 'values.median()'],
  ['Stddev', 'values.stddev()'],
  ['Earliest', `${DATES}.min()`],
  ['Latest', `${DATES}.max()`],
  ['Checked', 'values.filter(value == true).length'],
  ['Unchecked', 'values.filter(value == false).length'],
  ['Empty', 'values.filter(value.isEmpty()).length'],
  ['Filled', 'values.filter(!value.isEmpty()).length'],
  ['Unique', 'values.unique().filter(!value.isEmpty()).length'],
]);

/** Gives `{ property: { summary name: value } }` for some rows. */
export type Summarise = (rows: readonly Entry[]) => Promise<Record<string, Json>>;

export function compileSummaries(plan: Plan, evaluator: Evaluator, budget: Budget): Summarise | undefined {
  if (plan.summaries.length === 0) return undefined;
  const known = [...plan.customSummaries, ...BUILT_IN];
  const names = known.map(([name]) => name);
  const summaries = plan.summaries.map(({ term, name }) => {
    const [, source] = known[findName(names, name)] ?? [];
    if (source === undefined) throw invalidArgument(`No summary is named ${quote(name)}.`, { candidates: names });
    return { key: term.text, name, get: evaluator.getter(term), summarise: evaluator.summary(source) };
  });

  return async (rows) => {
    const results: [string, Json][] = [];
    for (const { key, name, get, summarise } of summaries) {
      const values: Value[] = [];
      await budget.each(rows, (row) => values.push(budget.weigh(get(row))));
      budget.startRow();
      results.push([key, { [name]: toJson(summarise(values), budget) }]);
      if (budget.due()) await budget.pause();
    }
    return Object.fromEntries(results);
  };
}
