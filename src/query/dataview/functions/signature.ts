import { GateError } from '../../../base/errors';
import { COST } from '../../budget';
import { RowError } from '../../errors';
import { isList, type List, type Value } from '../../values';
import type { DataviewContext } from '../context';
import { typeOf, type Types } from '../values';

type Parameter = keyof Types | 'any';
type Arguments<Parameters extends Parameter[]> = {
  [At in keyof Parameters]: Parameters[At] extends keyof Types ? Types[Parameters[At]] : Value;
};

/** One way to call a function: with these types, or with any arguments. */
export interface Form {
  types?: readonly Parameter[];
  run(args: List, query: DataviewContext): Value;
}

export interface Definition {
  fewest: number;
  most: number;
  run(name: string, args: List, query: DataviewContext): Value;
}

export type Definitions = Readonly<Record<string, Definition>>;

export function form<const Parameters extends Parameter[]>(
  types: Parameters,
  run: (args: Arguments<Parameters>, query: DataviewContext) => Value,
): Form {
  return { types, run };
}

export function anyNumber(run: Form['run']): Form {
  return { run };
}

interface Options {
  /** Where a list stands for each of its items in turn. Several such lists are taken side by side. */
  each?: readonly number[];
  /** Where `null` makes the result `null` when no form fits. Everywhere by default. */
  nullable?: readonly number[];
}

export const FIRST = { each: [0] };
export const ONLY_FIRST = { each: [0], nullable: [0] };
export const EVERY = { each: [0, 1, 2] };

/** A function that runs the first of `forms` that fits its arguments. */
export function define(forms: Form[], { each = [], nullable }: Options = {}): Definition {
  const run: Definition['run'] = (name, args, query) => {
    query.budget.spend(COST.call + args.length);
    if (each.some((at) => isList(args[at] ?? null))) {
      const lists = args.map((arg, at) => (each.includes(at) && isList(arg) ? arg : undefined));
      const length = Math.min(...lists.map((list) => list?.length ?? Infinity));
      const argsAt = (index: number) => args.map((arg, at) => (lists[at] ? (lists[at][index] ?? null) : arg));
      return Array.from({ length }, (_, index) => run(name, argsAt(index), query));
    }
    for (const arg of args) if (typeof arg === 'string') query.budget.spendText(arg.length);
    const found = forms.find(({ types }) => !types || fits(types, args));
    if (found) return failingTheRow(found, args, query);
    if (args.some((arg, at) => arg === null && (!nullable || nullable.includes(at)))) return null;
    throw new RowError(`${name}() does not apply to ${args.map(typeOf).join(' and ')}`);
  };
  const fewest = Math.min(...forms.map(({ types }) => types?.length ?? 0));
  return { fewest, most: Math.max(...forms.map(({ types }) => types?.length ?? Infinity)), run };
}

function fits(types: readonly Parameter[], args: List): boolean {
  return types.length === args.length && types.every((type, at) => type === 'any' || type === typeOf(args[at] ?? null));
}

/** A bad pattern, currency or count may come from one note's field, so it fails that row alone. */
function failingTheRow(found: Form, args: List, query: DataviewContext): Value {
  try {
    return found.run(args, query);
  } catch (error) {
    const isBadArgument =
      error instanceof RangeError || (error instanceof GateError && error.code === 'invalid_argument');
    throw isBadArgument ? new RowError(error.message.slice(0, 300).toWellFormed().replace(/\.$/, '')) : error;
  }
}
