import { quote } from '../../../markdown/choose';
import { RowError } from '../../errors';
import { needle } from '../../text-work';
import { flatten, isList, ObjectValue, type FunctionValue, type List, type Value } from '../../values';
import { compare, equals, linkKey, order } from '../compare';
import type { DataviewContext } from '../context';
import { OPERATORS, type Operator } from '../operators';
import { toText } from '../spelling';
import { isTruthy, Link } from '../values';
import { anyNumber, define, form, type Definition, type Definitions } from './signature';

const SHORT_LIST = 16;
const SECOND = { each: [1] };
const FIRST_NULLABLE = { nullable: [0] };
const itself = form(['any'], ([value]) => value);
const isPresent = (value: Value) => value !== null;

export const LIST_FUNCTIONS: Definitions = {
  length: define([
    form(['array'], ([list]) => list.length),
    form(['string'], ([text]) => text.length),
    form(['object'], ([object]) => object.fields.size),
    form(['null'], () => 0),
  ]),
  contains: containment({ exact: false }),
  icontains: containment({ exact: false, fold: (text) => text.toLowerCase() }),
  econtains: containment({ exact: true }),
  min: extreme(-1),
  max: extreme(1),
  minby: extremeBy(-1),
  maxby: extremeBy(1),
  sum: define([form(['array'], ([list], query) => reduceWith('+', list, query)), itself]),
  product: define([form(['array'], ([list], query) => reduceWith('*', list, query)), itself]),
  average: define([form(['array'], ([list], query) => average(list, query)), itself]),
  reduce: define(
    [
      form(['array', 'string'], ([list, symbol], query) => reduceWith(symbol, list, query)),
      form(['array', 'function'], ([[first = null, ...rest], { call }]) =>
        rest.filter(isPresent).reduce((a, b) => call(a, b), first),
      ),
    ],
    SECOND,
  ),
  any: quantifier((list, test) => list.some(test)),
  all: quantifier((list, test) => list.every(test)),
  none: quantifier((list, test) => !list.some(test)),
  filter: define(
    [form(['array', 'function'], ([list, { call }]) => list.filter((item) => isTruthy(call(item))))],
    FIRST_NULLABLE,
  ),
  map: define([form(['array', 'function'], ([list, { call }]) => list.map((item) => call(item)))], FIRST_NULLABLE),
  nonnull: define([
    form(['array'], ([list], query) => query.budget.spendItems(list).filter(isPresent)),
    anyNumber((args) => args.filter(isPresent)),
  ]),
  firstvalue: define([form(['array'], ([list], query) => query.budget.spendItems(list).find(isPresent) ?? null)]),
  sort: define(
    [
      form(['array'], ([list], query) => list.toSorted((a, b) => order(a, b, query))),
      form(['array', 'function'], ([list, key], query) =>
        keyed(list, key)
          .sort((a, b) => order(a.key, b.key, query))
          .map(({ item }) => item),
      ),
      itself,
    ],
    { nullable: [] },
  ),
  unique: define([form(['array'], ([list], query) => unique(list, query))]),
  reverse: define([
    form(['array'], ([list]) => list.toReversed()),
    form(['string'], ([text], query) =>
      query.budget
        .spendItems([...text])
        .toReversed()
        .join(''),
    ),
    itself,
  ]),
  flat: define(
    [
      form(['array'], ([list], query) => flatten(query.budget.weigh(list), 1)),
      form(['array', 'number'], ([list, depth], query) => flatten(query.budget.weigh(list), depth)),
      form(['null'], () => null),
    ],
    { nullable: [] },
  ),
  slice: define(
    [
      form(['array'], ([list]) => list),
      form(['array', 'number'], ([list, start]) => list.slice(start)),
      form(['array', 'number', 'number'], ([list, start, end]) => list.slice(start, end)),
      form(['null'], () => null),
    ],
    { nullable: [] },
  ),
  join: define(
    [
      form(['any'], ([value], query) => join(value, ', ', query)),
      form(['array', 'null'], ([list], query) => join(list, ', ', query)),
      form(['any', 'string'], ([value, between], query) => join(value, between, query)),
    ],
    { each: [1], nullable: [] },
  ),
};

/** Unless `exact`, a list contains what any of its items contains, such as a part of a text. */
function containment({
  exact,
  fold = (text) => text,
}: {
  exact: boolean;
  fold?: (text: string) => string;
}): Definition {
  const contains = (whole: Value, part: Value, query: DataviewContext): boolean => {
    if (isList(whole)) {
      const links = part instanceof Link && whole.length > SHORT_LIST && linksIn(whole, query);
      if (links) return links.has(linkKey(part, query));
      return whole.some((item) => (exact ? equals : contains)(item, part, query));
    }
    if (typeof part === 'string' && whole instanceof ObjectValue) return whole.get(part) !== undefined;
    if (typeof part !== 'string' || typeof whole !== 'string') return equals(whole, part, query);
    query.budget.spendText(4 + whole.length + part.length);
    return fold(whole).includes(needle(whole, fold(part), query.budget));
  };
  return define([form(['any', 'any'], ([whole, part], query) => contains(whole, part, query))], SECOND);
}

const linkSets = new WeakMap<List, Set<string> | null>();

/** The keys of a list that holds links alone, so that every row can search it in constant time. */
function linksIn(list: List, query: DataviewContext): Set<string> | null {
  let keys = linkSets.get(list);
  if (keys === undefined) {
    keys = list.every((item) => item instanceof Link) ? new Set(list.map((link) => linkKey(link, query))) : null;
    linkSets.set(list, keys);
  }
  return keys;
}

/** Of equal values, the smallest is the first and the largest is the last. */
function better<Item>(sign: 1 | -1, keyOf: (item: Item) => Value, query: DataviewContext) {
  return (best: Item, next: Item) => (compare(keyOf(best), keyOf(next), query) > 0 === sign > 0 ? best : next);
}

function extreme(sign: 1 | -1): Definition {
  const find = (values: List, query: DataviewContext): Value => {
    const [only = null] = values;
    if (values.length === 1 && isList(only)) return find(only, query);
    const present = query.budget.spendItems(values).filter(isPresent);
    return present.length > 0 ? present.reduce(better(sign, (value) => value, query)) : null;
  };
  return define([anyNumber(find)]);
}

function extremeBy(sign: 1 | -1): Definition {
  const find = form(['array', 'function'], ([list, key], query) => {
    const present = keyed(list, key).filter((each) => each.key !== null);
    return present.length > 0 ? present.reduce(better(sign, (each) => each.key, query)).item : (list[0] ?? null);
  });
  return define([find], FIRST_NULLABLE);
}

function keyed(list: List, { call }: FunctionValue): { item: Value; key: Value }[] {
  return list.map((item) => ({ item, key: call(item) }));
}

function reduceWith(symbol: string, list: List, query: DataviewContext): Value {
  if (list.length === 0) return null;
  if (!/^[-+*/&|]$/.test(symbol))
    throw new RowError(`reduce() takes one of + - * / & | or a lambda, not ${quote(symbol)}`);
  return query.budget.spendItems(list).reduce((a, b) => (OPERATORS[symbol] as Operator)(a, b, query));
}

function average(list: List, query: DataviewContext): Value {
  const sum = reduceWith('+', list, query);
  return sum === null ? null : reduceWith('/', [sum, list.length], query);
}

function quantifier(holds: (list: List, test: (item: Value) => boolean) => boolean): Definition {
  return define([
    form(['array'], ([list], query) => holds(query.budget.spendItems(list), isTruthy)),
    form(['array', 'function'], ([list, { call }]) => holds(list, (item) => isTruthy(call(item)))),
    anyNumber((args) => holds(args, isTruthy)),
  ]);
}

/** In sorted order, as in Dataview. */
function unique(list: List, query: DataviewContext): List {
  const sorted = list.toSorted((a, b) => order(a, b, query));
  return sorted.filter((item, at) => at === 0 || !equals(sorted[at - 1] ?? null, item, query));
}

function join(value: Value, between: string, query: DataviewContext): string {
  const items = isList(value) ? value : [value];
  query.budget.spendText(items.length * between.length);
  return items.map((item) => toText(item, query)).join(between);
}
