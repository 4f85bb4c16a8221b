import type { QueryContext } from '../../context';
import { RowError } from '../../errors';
import { DateValue, Duration, finite, type List, type Value } from '../../values';
import { order } from '../compare';
import { number, optionalNumber, type Definition, type Definitions } from './signature';

export const NUMBER_FUNCTIONS: Definitions<number> = {
  abs: [0, 0, (value) => Math.abs(value)],
  ceil: [0, 0, (value) => Math.ceil(value)],
  floor: [0, 0, (value) => Math.floor(value)],
  round: [0, 1, (value, [digits]) => round(value, 10 ** places(digits))],
  toFixed: [0, 1, (value, [digits]) => value.toFixed(places(digits))],
};

function round(value: number, factor: number): number {
  return finite(Math.round(value * factor) / factor) ?? value;
}

function places(digits: Value | undefined): number {
  const count = Math.trunc(optionalNumber(digits) ?? 0);
  if (count < 0 || count > 100) throw new RowError('the number of decimal places must be from 0 to 100');
  return count;
}

/** The largest (1) or smallest (-1) number; failing any, the latest or earliest date. Other values do not count. */
export function extreme(values: List, sign: 1 | -1, query: QueryContext): Value {
  query.budget.spend(values.length * 3);
  const numbers = values.filter(isAmount);
  let best: Value = null;
  for (const value of numbers.length > 0 ? numbers : values.filter(isDate)) {
    if (best === null || sign * order(value, best, query) > 0) best = value;
  }
  return best;
}

function isAmount(value: Value): boolean {
  return typeof value === 'number' || value instanceof Duration;
}

function isDate(value: Value): boolean {
  return value instanceof DateValue;
}

function statistic(compute: (numbers: Float64Array) => number): Definition<List> {
  const run = (list: List, _: List, query: QueryContext) => {
    query.budget.spend(list.length * 8);
    return finite(compute(new Float64Array(list.filter(isAmount).map((item) => number(item)))));
  };
  return [0, 0, run];
}

const sum = (numbers: Float64Array) => numbers.reduce((total, each) => total + each, 0);
const mean = (numbers: Float64Array) => sum(numbers) / numbers.length;

function median(numbers: Float64Array): number {
  return mean(numbers.sort().subarray((numbers.length - 1) >> 1, (numbers.length >> 1) + 1));
}

function standardDeviation(numbers: Float64Array): number {
  const centre = mean(numbers);
  return Math.sqrt(mean(numbers.map((each) => (each - centre) ** 2)));
}

/** Functions of lists that summaries are written with. */
export const STATISTICS: Definitions<List> = {
  sum: statistic(sum),
  mean: statistic(mean),
  median: statistic(median),
  stddev: statistic(standardDeviation),
  min: [0, 0, (list, _, query) => extreme(list, -1, query)],
  max: [0, 0, (list, _, query) => extreme(list, 1, query)],
};
