import { COST } from '../budget';
import type { QueryContext } from '../context';
import { lengthOf, parseDate, requireDuration, scale, shift } from '../dates';
import { RowError } from '../errors';
import { toText } from '../output';
import { DateValue, Duration, finite, isList, kindOf, LinkValue, parseNumber, TagValue, type Value } from '../values';
import { equals, order } from './compare';

type Operator = (a: Value, b: Value, query: QueryContext) => Value;

/** Every binary operator but `&&` and `||`. Arithmetic on a missing value gives no value. */
export const OPERATORS: ReadonlyMap<string, Operator> = new Map<string, Operator>([
  ['==', equals],
  ['!=', (a, b, query) => !equals(a, b, query)],
  ['<', (a, b, query) => order(a, b, query) < 0],
  ['<=', (a, b, query) => order(a, b, query) <= 0],
  ['>', (a, b, query) => order(a, b, query) > 0],
  ['>=', (a, b, query) => order(a, b, query) >= 0],
  ['+', add],
  ['-', subtract],
  ['*', multiply],
  ['/', divide],
  ['%', (a, b) => calculate('%', a, b, (x, y) => x % y)],
]);

function add(a: Value, b: Value, query: QueryContext): Value {
  if (a instanceof DateValue || a instanceof Duration) {
    // A date followed by other text, as in `due + " (late)"`, is joined to it.
    if (b instanceof Duration || (typeof b === 'string' && /^[-+]?\d/.test(b))) return move(a, b, 1, query);
    if (a instanceof Duration && b instanceof DateValue) return move(b, a, 1, query);
  }
  if (isList(a) && isList(b)) return query.budget.weigh([...a, ...b]);
  if (isTextual(a) || isTextual(b)) return toText(a, query.budget) + toText(b, query.budget);
  return calculate('+', a, b, (x, y) => x + y);
}

function subtract(a: Value, b: Value, query: QueryContext): Value {
  if (a instanceof DateValue) {
    const other = typeof b === 'string' ? parseDate(b) : b;
    if (other instanceof DateValue) return new Duration(0, 0, a.time - other.time, other.time);
  }
  if ((a instanceof DateValue || a instanceof Duration) && (b instanceof Duration || typeof b === 'string')) {
    return move(a, b, -1, query);
  }
  return calculate('-', a, b, (x, y) => x - y);
}

function multiply(a: Value, b: Value): Value {
  if (a instanceof Duration && typeof b === 'number') return scale(a, (amount) => amount * b);
  if (b instanceof Duration && typeof a === 'number') return multiply(b, a);
  return calculate('*', a, b, (x, y) => x * y);
}

function divide(a: Value, b: Value): Value {
  if (a instanceof Duration && typeof b === 'number') return scale(a, (amount) => amount / b);
  return calculate('/', a, b, (x, y) => x / y);
}

function move(start: DateValue | Duration, by: Duration | string, sign: 1 | -1, query: QueryContext): Value {
  query.budget.spend(COST.date * 2);
  const step = typeof by === 'string' ? requireDuration(by) : by;
  if (start instanceof DateValue) return shift(start, step, sign);
  const { months, days, milliseconds } = start;
  return new Duration(months + sign * step.months, days + sign * step.days, milliseconds + sign * step.milliseconds);
}

function isTextual(value: Value): boolean {
  return typeof value === 'string' || value instanceof LinkValue || value instanceof TagValue;
}

function calculate(operator: string, a: Value, b: Value, apply: (x: number, y: number) => number): Value {
  if (a === null || b === null) return null;
  const x = asNumber(a);
  const y = asNumber(b);
  if (x === undefined || y === undefined)
    throw new RowError(`${operator} does not apply to ${kindOf(a)} and ${kindOf(b)}`);
  return finite(apply(x, y));
}

/** The number that a value counts as in arithmetic, if any. */
export function asNumber(value: Value): number | undefined {
  if (typeof value === 'number') return value;
  if (typeof value === 'boolean') return Number(value);
  if (typeof value === 'string') return parseNumber(value);
  return value instanceof Duration ? lengthOf(value) : undefined;
}
