import type { QueryContext } from '../context';
import { DateValue, isList, ObjectValue, type List, type Value } from '../values';
import { destinationOf } from './spelling';
import { Link, typeOf, UnitDuration, ZonedDate } from './values';

/**
 * What `compare` gives for values that have one size but are not equal: 7 hours and 420 minutes, or one moment in two
 * time zones. Dataview takes each for greater than the other.
 */
const UNLIKE = 0.5;

/** Below, at or above zero. `null` comes first, and values of different types go by the names of the types. */
export function compare(a: Value, b: Value, query: QueryContext, depth = 0): number {
  query.budget.visit(depth);
  if (typeof a === 'string' && typeof b === 'string') {
    query.budget.spend(Math.min(a.length, b.length) / 16);
    return a === b ? 0 : a.localeCompare(b);
  }
  if (a === b) return 0;
  if (a === null || b === null) return a === null ? -1 : 1;
  if (typeof a === 'number' && typeof b === 'number') return a < b ? -1 : 1;
  const [typeA, typeB] = [typeOf(a), typeOf(b)];
  if (typeA !== typeB) return typeA < typeB ? -1 : 1;
  if (typeof a === 'boolean') return a ? 1 : -1;
  if (a instanceof DateValue && b instanceof DateValue) {
    return Math.sign(a.time - b.time) || (zoneOf(a) === zoneOf(b) ? 0 : UNLIKE);
  }
  if (a instanceof UnitDuration && b instanceof UnitDuration) {
    return Math.sign(a.milliseconds - b.milliseconds) || (a.units.equals(b.units) ? 0 : UNLIKE);
  }
  if (a instanceof Link && b instanceof Link) {
    return compare(destinationOf(a, query), destinationOf(b, query), query) || compare(partOf(a), partOf(b), query);
  }
  if (isList(a) && isList(b)) return compareLists(a, b, query, depth);
  if (!(a instanceof ObjectValue && b instanceof ObjectValue)) return 0;
  const [first, second] = [a.fields, b.fields];
  const keys = [...first.keys()].sort();
  const valuesOf = (fields: typeof first) => keys.map((key) => fields.get(key) ?? null);
  query.budget.spend((first.size + second.size) * 8);
  return (
    compareLists(keys, [...second.keys()].sort(), query, depth) ||
    compareLists(valuesOf(first), valuesOf(second), query, depth)
  );
}

export function equals(a: Value, b: Value, query: QueryContext): boolean {
  if (a instanceof Link && b instanceof Link) return linkKey(a, query) === linkKey(b, query);
  if (typeof a !== 'string') return compare(a, b, query) === 0;
  query.budget.spend(1 + a.length / 100);
  return a === b;
}

/** For sorting, where values of one size keep their order. */
export function order(a: Value, b: Value, query: QueryContext): number {
  return Math.trunc(compare(a, b, query));
}

/** Equal for equal links. */
export function linkKey(link: Link, query: QueryContext): string {
  query.budget.spend(2);
  return link.subpath ? `${destinationOf(link, query)}#${link.subpath}` : destinationOf(link, query);
}

function compareLists(a: List, b: List, query: QueryContext, depth: number): number {
  for (let at = 0; at < a.length && at < b.length; at++) {
    const result = compare(a[at] ?? null, b[at] ?? null, query, depth + 1);
    if (result !== 0) return result;
  }
  return a.length - b.length;
}

function zoneOf(date: DateValue): string | undefined {
  return date instanceof ZonedDate ? date.zoned.zone.name : undefined;
}

/** Links into one file go by kind first. */
function partOf({ subpath }: Link): string {
  return !subpath ? 'file' : subpath.startsWith('^') ? `block ${subpath.slice(1)}` : `header ${subpath}`;
}
