import type { DateTime } from 'luxon';
import { COST } from '../budget';
import { UNITS } from '../dates';
import { RowError } from '../errors';
import { DateValue, isList, ObjectValue, type Value } from '../values';
import { compare, equals } from './compare';
import type { DataviewContext } from './context';
import { balanced, difference, fromLuxon, scaled, toLuxon } from './dates';
import { Page } from './page';
import { toText } from './spelling';
import { isTruthy, Link, typeOf, UnitDuration } from './values';

export type Operator = (a: Value, b: Value, query: DataviewContext) => Value;

/** Both sides are always evaluated, also for AND and OR. */
export const OPERATORS: Readonly<Record<string, Operator>> = {
  '=': equals,
  '!=': (a, b, query) => !equals(a, b, query),
  '<': (a, b, query) => compare(a, b, query) < 0,
  '<=': (a, b, query) => compare(a, b, query) <= 0,
  '>': (a, b, query) => compare(a, b, query) > 0,
  '>=': (a, b, query) => compare(a, b, query) >= 0,
  '&': (a, b) => isTruthy(a) && isTruthy(b),
  '|': (a, b) => isTruthy(a) || isTruthy(b),
  '+': arithmetic('+', (x, y) => x + y, add),
  '-': arithmetic('-', (x, y) => x - y, subtract),
  '*': arithmetic(
    '*',
    (x, y) => x * y,
    (a, b, query) => multiply(a, b, query) ?? multiply(b, a, query),
  ),
  '/': arithmetic('/', (x, y) => x / y, divide),
  '%': arithmetic('%', (x, y) => x % y),
};

/** `others` gives `undefined` for types that the operator does not apply to. */
function arithmetic(
  symbol: string,
  numbers: (x: number, y: number) => number,
  others?: (...operands: Parameters<Operator>) => Value | undefined,
): Operator {
  return (a, b, query) => {
    if (typeof a === 'number' && typeof b === 'number') return numbers(a, b);
    const result = a === null && b === null ? null : others?.(a, b, query);
    if (result === undefined) throw new RowError(`${symbol} does not apply to ${typeOf(a)} and ${typeOf(b)}`);
    return result;
  };
}

function add(a: Value, b: Value, query: DataviewContext): Value | undefined {
  const { budget } = query;
  if (typeof a === 'string' || typeof b === 'string') return toText(a, query) + toText(b, query);
  if (isList(a) && isList(b)) return budget.weigh([...a, ...b]);
  if (a instanceof ObjectValue && b instanceof ObjectValue) {
    return budget.weigh(new ObjectValue(new Map([...a.fields, ...b.fields])));
  }
  if (a instanceof UnitDuration && b instanceof UnitDuration) return balanced(a.units.plus(b.units), budget);
  const [date, step] = a instanceof DateValue ? [a, b] : [b, a];
  if (!(date instanceof DateValue)) return undefined;
  if (step instanceof UnitDuration) return fromLuxon(toLuxon(date, budget).plus(step.units));
  return step === null ? null : undefined;
}

function subtract(a: Value, b: Value, { budget }: DataviewContext): Value | undefined {
  if (a instanceof UnitDuration && b instanceof UnitDuration) return balanced(a.units.minus(b.units), budget);
  if (!(a instanceof DateValue)) return a === null && b instanceof DateValue ? null : undefined;
  if (b instanceof DateValue) return difference(a, b, budget);
  if (b instanceof UnitDuration) return fromLuxon(toLuxon(a, budget).minus(b.units));
  return b === null ? null : undefined;
}

function multiply(a: Value, factor: Value, { budget }: DataviewContext): Value | undefined {
  if (typeof factor !== 'number') return undefined;
  if (a instanceof UnitDuration) return scaled(a, (amount) => amount * factor, budget);
  if (typeof a !== 'string') return undefined;
  if (a === '' || !(factor > 0)) return '';
  if (factor === Infinity) throw new RowError('a text cannot be repeated without end');
  budget.spendText(a.length * factor);
  return a.repeat(factor);
}

function divide(a: Value, divisor: Value, { budget }: DataviewContext): Value | undefined {
  return a instanceof UnitDuration && typeof divisor === 'number'
    ? scaled(a, (amount) => amount / divisor, budget)
    : undefined;
}

const DATE_PARTS = new Map<string, (date: DateTime) => number>([
  ...(['year', 'month', 'day', 'weekday', 'hour', 'minute', 'second', 'millisecond'] as const).map(
    (unit) => [unit, (date: DateTime) => date[unit]] as const,
  ),
  // Despite their names, these are the ISO week's number, and about the week of the month.
  ['weekyear', (date) => date.weekNumber],
  ['week', (date) => Math.floor(date.day / 7) + 1],
]);

/** `owner.key` and `owner[key]`. A name applies to each item of a list, and follows a link to its note. */
export function member(owner: Value, key: Value, query: DataviewContext): Value {
  const value =
    typeof key === 'string' ? named(owner, key, query) : typeof key === 'number' ? numbered(owner, key) : undefined;
  if (value !== undefined) return value;
  const wanted =
    typeof key === 'string'
      ? `the field ${JSON.stringify(key.slice(0, 100).toWellFormed())}`
      : `an index of type ${typeOf(key)}`;
  throw new RowError(`type ${typeOf(owner)} cannot have ${wanted}`);
}

function numbered(owner: Value, index: number): Value | undefined {
  if (typeof owner === 'string' || isList(owner)) return owner[index] ?? null;
  return ['object', 'link', 'date', 'duration'].includes(typeOf(owner)) ? undefined : null;
}

function named(owner: Value, name: string, query: DataviewContext): Value | undefined {
  query.budget.spend(2);
  if (owner instanceof ObjectValue) return owner.get(name) ?? null;
  if (owner instanceof Link) return Page.reached(query.graph.resolve(owner), query)?.get(name) ?? null;
  if (isList(owner)) return owner.map((item) => named(item, name, query)).filter((item) => item !== undefined);
  if (owner instanceof DateValue) return DATE_PARTS.get(name)?.(toLuxon(owner, query.budget)) ?? null;
  if (!(owner instanceof UnitDuration)) return typeof owner === 'string' ? undefined : null;
  const unit = name === 'week' ? undefined : UNITS.find((each) => each === name || each === `${name}s`);
  query.budget.spend(COST.date);
  return unit ? owner.units.as(unit) : null;
}
