import type { Vault } from '../context';
import { wrongType } from '../fault';
import { parseLink } from '../link-text';
import { asNumber } from '../operators';
import { toText } from '../render';
import { isList, isReference, ObjectValue, type FileValue, type LinkValue, type List, type Value } from '../values';

/** A function: the fewest and most arguments that it takes, and what it does. A global one has no receiver. */
export type Definition<Receiver> = readonly [
  fewest: number,
  most: number,
  run: (receiver: Receiver, args: List, vault: Vault) => Value,
];

export type Definitions<Receiver> = Readonly<Record<string, Definition<Receiver>>>;

export function text(value: Value | undefined, vault: Vault): string {
  if (value !== undefined && (isList(value) || value instanceof ObjectValue)) throw wrongType('text', value);
  return toText(value ?? null, vault.budget);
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
export function reference(value: Value | undefined, vault: Vault): LinkValue | FileValue | null {
  if (value === undefined || value === null || value === '') return null;
  return isReference(value) ? value : parseLink(text(value, vault), vault.origin);
}

/** Lets a list stand for its items, as in `containsAny(this.topics)`. */
export function spread(args: List, vault: Vault): List {
  if (!args.some(isList)) return args;
  const items: Value[] = [];
  for (const arg of args) {
    if (!isList(arg)) items.push(arg);
    else for (const item of arg) items.push(item);
  }
  vault.budget.spend(items.length);
  return items;
}

/** `contains`, `containsAll` and `containsAny`, from the test for one value. */
export function containment<Receiver>(
  has: (receiver: Receiver, wanted: Value, vault: Vault) => boolean,
): Definitions<Receiver> {
  return {
    contains: [1, 1, (receiver, args, vault) => has(receiver, args[0] ?? null, vault)],
    containsAll: [
      1,
      Infinity,
      (receiver, args, vault) => spread(args, vault).every((arg) => has(receiver, arg, vault)),
    ],
    containsAny: [1, Infinity, (receiver, args, vault) => spread(args, vault).some((arg) => has(receiver, arg, vault))],
  };
}
