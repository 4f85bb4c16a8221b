import type { QueryContext } from '../../context';
import { toText } from '../../output';
import { compareKeys, sortKey } from '../../sort-key';
import { flatten, LinkValue, type List, type ObjectValue, type Value } from '../../values';
import { keyOf, listContains } from '../compare';
import { STATISTICS } from './number';
import { containment, number, optionalNumber, text, type Definitions } from './signature';

/** `filter`, `map` and `reduce` are not here: they are compiled, as they run their argument once for each item. */
export const LIST_FUNCTIONS: Definitions<List> = {
  ...containment(listContains),
  ...STATISTICS,
  flat: [0, 0, (list, _, query) => flatten(query.budget.weigh(list), Infinity)],
  join: [1, 1, join],
  reverse: [0, 0, (list, _, query) => query.budget.spendItems(list.toReversed())],
  slice: [1, 2, (list, [start, end], query) => query.budget.spendItems(list.slice(number(start), optionalNumber(end)))],
  sort: [0, 0, sort],
  unique: [0, 0, unique],
};

export const OBJECT_FUNCTIONS: Definitions<ObjectValue> = {
  keys: [0, 0, ({ fields }, _, query) => query.budget.spendItems([...fields.keys()])],
  values: [0, 0, ({ fields }, _, query) => query.budget.spendItems([...fields.values()])],
};

function join(list: List, [separator]: List, query: QueryContext): string {
  const between = text(separator, query);
  query.budget.spendText(between.length * list.length);
  return list.map((item) => toText(item, query.budget)).join(between);
}

function sort(list: List, _: List, { budget }: QueryContext): List {
  budget.spend(2 * list.length * Math.log2(list.length + 1));
  const keyed = list.map((item) => ({ item, key: sortKey(item, budget) }));
  return keyed.sort((a, b) => compareKeys(a.key, b.key)).map(({ item }) => item);
}

/** Links to one file differ here when they are written differently. */
function unique(list: List, _: List, query: QueryContext): List {
  const seen = new Set<string>();
  const key = (item: Value) => (item instanceof LinkValue ? toText(item, query.budget) : keyOf(item, query));
  return list.filter((item) => seen.size < seen.add(key(item)).size);
}
