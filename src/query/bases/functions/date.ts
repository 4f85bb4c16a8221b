import moment from 'moment';
import { COST } from '../../budget';
import type { QueryContext } from '../../context';
import { FORMAT_LENGTH, startOfDay } from '../../dates';
import { RowError } from '../../errors';
import type { DateValue } from '../../values';
import { text, type Definitions } from './signature';

export const DATE_FUNCTIONS: Definitions<DateValue> = {
  date: [0, 0, ({ time }) => startOfDay(time)],
  format: [1, 1, (date, [pattern], query) => format(date, text(pattern, query), query)],
  time: [0, 0, (date, _, query) => format(date, 'HH:mm:ss', query)],
  relative: [0, 0, (date, _, query) => local(date, query).from(query.now)],
};

function local({ time }: DateValue, query: QueryContext): moment.Moment {
  query.budget.spend(COST.date);
  return moment(time);
}

function format(date: DateValue, pattern: string, query: QueryContext): string {
  if (pattern.length > FORMAT_LENGTH) throw new RowError(`a date format holds at most ${FORMAT_LENGTH} characters`);
  query.budget.spend(pattern.length * COST.link);
  // Moment never frees a format that it has compiled, so a query can afford only a few new ones.
  if (!query.dateFormats.has(pattern)) query.budget.spend(COST.dateFormat);
  query.dateFormats.add(pattern);
  // Moment may cache formats in a plain object. The empty literal `[]` keeps `constructor` from being found there.
  return local(date, query).format(`${pattern}[]`);
}
