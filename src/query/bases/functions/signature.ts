import type { QueryContext } from '../../context';
import { wrongType } from '../../errors';
import { parseLink } from '../../link-text';
import { toText } from '../../output';
import {
  flatten,
  isList,
  isReference,
  ObjectValue,
  type FileValue,
  type LinkValue,
  type List,
  type Value,
} from '../../values';
import { asNumber } from '../operators';

/** A function: the fewest and most arguments that it takes, and what it does. A global one has no receiver. */
export type Definition<Receiver> = readonly [
  fewest: number,
  most: number,
  run: (receiver: Receiver, args: List, query: QueryContext) => Value,
];

export type Definitions<Receiver> = Readonly<Record<string, Definition<Receiver>>>;

export function text(value: Value | undefined, query: QueryContext): string {
  if (value !== undefined && (isList(value) || value instanceof ObjectValue)) throw wrongType('text', value);
  return toText(value ?? null, query.budget);
}

export function number(value: Value = null): number {
  const found = asNumber(value);
  if (found === undefined) throw wrongType('a number', value);
  return found;
}

export function optionalNumber(value: Value = null): number | undefined {
  return value === null ? undefined : number(value);
}

/** A file, a link, or a text read as a link. */
export function reference(value: Value | undefined, query: QueryContext): LinkValue | FileValue | null {
  if (value === undefined || value === null || value === '') return null;
  return isReference(value) ? value : parseLink(text(value, query), query.origin);
}

/** Lets a list stand for its items, as in `containsAny(this.topics)`. */
export function spread(args: List, query: QueryContext): List {
  if (!args.some(isList)) return args;
  return query.budget.spendItems(flatten(args, 1));
}

/** `contains`, `containsAll` and `containsAny`, from the test for one value. */
export function containment<Receiver>(
  has: (receiver: Receiver, wanted: Value, query: QueryContext) => boolean,
): Definitions<Receiver> {
  return {
    contains: [1, 1, (whole, args, query) => has(whole, args[0] ?? null, query)],
    containsAll: [1, Infinity, (whole, args, query) => spread(args, query).every((arg) => has(whole, arg, query))],
    containsAny: [1, Infinity, (whole, args, query) => spread(args, query).some((arg) => has(whole, arg, query))],
  };
}
