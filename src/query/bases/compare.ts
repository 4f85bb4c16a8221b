import { foldCase } from '../../base/paths';
import { COST } from '../budget';
import type { QueryContext } from '../context';
import { lengthOf, parseDate, parseDuration } from '../dates';
import { parseLink } from '../link-text';
import { toText } from '../output';
import {
  DateValue,
  Duration,
  isList,
  isReference,
  kindOf,
  ObjectValue,
  parseNumber,
  TagValue,
  type Kind,
  type List,
  type Value,
} from '../values';

const SHORT_LIST = 16;

/** A text that is equal for equal values of one type. Links and files count as one type. */
export function keyOf(value: Value, query: QueryContext): string {
  const key = familyOf(value) + ':' + contentKey(value, query);
  query.budget.spend(COST.call * 2 + key.length / 8);
  return key;
}

function familyOf(value: Value): Kind {
  return isReference(value) ? 'link' : kindOf(value);
}

function contentKey(value: Value, query: QueryContext): string {
  if (typeof value === 'string') return value;
  if (isReference(value)) return query.graph.identity(value);
  if (value instanceof DateValue) return String(value.time);
  if (value instanceof Duration) return String(lengthOf(value));
  if (value instanceof TagValue) return foldCase(value.name);
  const framed = (item: Value) => {
    const key = keyOf(item, query);
    return `${key.length}:${key}`;
  };
  if (isList(value)) return value.map(framed).join('');
  if (value instanceof ObjectValue) return Array.from(value.fields, framed).sort().join('');
  return toText(value, query.budget);
}

/** Reads a text as the type of the value that it is compared with; `null` when it cannot be one. */
function coerce(text: string, like: Value, query: QueryContext): Value {
  query.budget.spend(COST.call + text.length / 4);
  if (typeof like === 'number') return parseNumber(text) ?? null;
  if (like instanceof DateValue) return parseDate(text) ?? null;
  if (like instanceof TagValue) return new TagValue(text.replace(/^#/, ''));
  if (isReference(like)) return text === '' ? null : parseLink(text, query.origin);
  if (!(like instanceof Duration)) return null;
  query.budget.spend(COST.date);
  return parseDuration(text) ?? null;
}

export function equals(a: Value, b: Value, query: QueryContext): boolean {
  if (typeof a === 'string' && a.length > 100) query.budget.spend(a.length / 100);
  if (a === b) return true;
  if (a === null || b === null || (typeof a === typeof b && typeof a !== 'object')) return false;
  query.budget.spend(1);
  if (isList(a) && isList(b)) return a.length === b.length && a.every((item, at) => equals(item, b[at] ?? null, query));
  // People write one value and a list of one value interchangeably.
  if (isList(a)) return a.length === 1 && equals(a[0] ?? null, b, query);
  if (isList(b)) return equals(b, a, query);
  if (typeof a === 'string') return equals(coerce(a, b, query), b, query);
  if (typeof b === 'string') return equals(a, coerce(b, a, query), query);
  if (isReference(a) && isReference(b)) return query.graph.identity(a) === query.graph.identity(b);
  if (a instanceof Duration || a instanceof DateValue || b instanceof Duration) return order(a, b, query) === 0;
  return kindOf(a) === kindOf(b) && keyOf(a, query) === keyOf(b, query);
}

/** Below, at or above zero. NaN, which makes every comparison false, when the two have no order. */
export function order(a: Value, b: Value, query: QueryContext): number {
  if (a === null || b === null) return NaN;
  if (typeof a === 'string' && typeof b === 'string') {
    query.budget.spend(Math.min(a.length, b.length) / 16);
    return a < b ? -1 : a > b ? 1 : 0;
  }
  if (typeof a === 'string') return order(coerce(a, b, query), b, query);
  if (typeof b === 'string') return order(a, coerce(b, a, query), query);
  if (a instanceof DateValue && b instanceof DateValue) return a.time - b.time;
  return magnitude(a) - magnitude(b);
}

function magnitude(value: Value): number {
  return typeof value === 'number' ? value : value instanceof Duration ? lengthOf(value) : NaN;
}

/** The keys of a long list whose items have one type, so that every row can search it in constant time. */
const indexes = new WeakMap<List, Set<string> | null>();

export function listContains(list: List, wanted: Value, query: QueryContext): boolean {
  const first = list[0] ?? null;
  if (list.length > SHORT_LIST && !isList(first)) {
    let index = indexes.get(list);
    if (index === undefined) {
      const uniform = list.every((item) => familyOf(item) === familyOf(first));
      indexes.set(list, (index = uniform ? new Set(list.map((item) => keyOf(item, query))) : null));
    }
    const item = typeof wanted === 'string' && typeof first !== 'string' ? coerce(wanted, first, query) : wanted;
    if (index && first !== null && (item === null || familyOf(item) === familyOf(first))) {
      return index.has(keyOf(item, query));
    }
  }
  query.budget.spend(list.length);
  for (const item of list) if (equals(item, wanted, query)) return true;
  return false;
}
