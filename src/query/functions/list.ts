import { keyOf, listContains } from '../compare';
import type { Vault } from '../context';
import { toText } from '../render';
import { compareKeys, sortKey } from '../sort-key';
import { isList, type List, type ObjectValue, type Value } from '../values';
import { containment, number, optionalNumber, text, type Definitions } from './signature';
import { STATISTICS } from './statistics';

/** `filter`, `map` and `reduce` are not here: they are compiled, as they run their argument once for each item. */
export const LIST_FUNCTIONS: Definitions<List> = {
  ...containment(listContains),
  ...STATISTICS,
  flat: [0, 0, (list, _, vault) => flatten(vault.budget.weigh(list))],
  join: [1, 1, join],
  reverse: [0, 0, (list, _, vault) => paidFor(list.toReversed(), vault)],
  slice: [1, 2, (list, [start, end], vault) => paidFor(list.slice(number(start), optionalNumber(end)), vault)],
  sort: [0, 0, sort],
  unique: [0, 0, unique],
};

export const OBJECT_FUNCTIONS: Definitions<ObjectValue> = {
  keys: [0, 0, ({ fields }, _, vault) => paidFor([...fields.keys()], vault)],
  values: [0, 0, ({ fields }, _, vault) => paidFor([...fields.values()], vault)],
};

function paidFor(list: List, vault: Vault): List {
  vault.budget.spend(list.length);
  return list;
}

function flatten(list: List, into: Value[] = []): List {
  for (const item of list) {
    if (isList(item)) flatten(item, into);
    else into.push(item);
  }
  return into;
}

function join(list: List, [separator]: List, vault: Vault): string {
  const between = text(separator, vault);
  vault.budget.spendText(between.length * list.length);
  return list.map((item) => toText(item, vault.budget)).join(between);
}

function sort(list: List, _: List, { budget }: Vault): List {
  budget.spend(2 * list.length * Math.log2(list.length + 1));
  const keyed = list.map((item) => ({ item, key: sortKey(item, budget) }));
  return keyed.sort((a, b) => compareKeys(a.key, b.key)).map(({ item }) => item);
}

function unique(list: List, _: List, vault: Vault): List {
  const seen = new Set<string>();
  return list.filter((item) => seen.size < seen.add(keyOf(item, vault)).size);
}
