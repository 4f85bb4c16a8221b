import moment from 'moment';
import { DAY_MS } from '../base/time';
import { quote } from '../markdown/choose';
import { RowError } from './errors';
import { DateValue, Duration } from './values';

const DATE = /^(\d{4}-\d\d-(\d\d))(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/;
const DURATION_PART = /\s*([-+]?\d+(?:\.\d+)?)\s*([a-z]+)\s*/iy;

/** The most characters in a date format. */
export const FORMAT_LENGTH = 200;

/** The units of a duration, from large to small. */
export const UNITS = ['years', 'months', 'weeks', 'days', 'hours', 'minutes', 'seconds', 'milliseconds'] as const;

/** Months, days and milliseconds in each unit. */
const UNIT_SIZES = new Map<string, [number, number, number]>([
  ['year', [12, 0, 0]],
  ['month', [1, 0, 0]],
  ['week', [0, 7, 0]],
  ['day', [0, 1, 0]],
  ['hour', [0, 0, 3_600_000]],
  ['minute', [0, 0, 60_000]],
  ['second', [0, 0, 1000]],
  ['millisecond', [0, 0, 1]],
]);
const AVERAGE_MONTH = (365.2425 / 12) * DAY_MS;

/** An ISO date, with or without a time; local unless it names an offset. Runs for every row, so without Moment. */
export function parseDate(text: string): DateValue | undefined {
  const [, date, day, time, offset = ''] = DATE.exec(text) ?? [];
  if (!date) return undefined;
  // JavaScript would read 30 February as a day in March.
  if (Number(day) > 28 && new Date(date).getUTCDate() !== Number(day)) return undefined;
  const parsed = Date.parse(`${date}T${time ?? '00:00'}${offset}`);
  return Number.isNaN(parsed) ? undefined : new DateValue(parsed, time !== undefined);
}

/** Such as `1d`, `2 weeks` or `1h 30m`. */
export function parseDuration(text: string): Duration | undefined {
  let [months, days, milliseconds] = [0, 0, 0];
  if (text.length > 100) return undefined;
  DURATION_PART.lastIndex = 0;
  do {
    const [, amount, name] = DURATION_PART.exec(text) ?? [];
    const unit = UNIT_SIZES.get(moment.normalizeUnits(name as moment.unitOfTime.All));
    if (!unit) return undefined;
    months += Number(amount) * unit[0];
    days += Number(amount) * unit[1];
    milliseconds += Number(amount) * unit[2];
  } while (DURATION_PART.lastIndex < text.length);
  return new Duration(months, days, milliseconds);
}

export function requireDuration(text: string): Duration {
  const duration = parseDuration(text);
  if (!duration) throw new RowError(`${quote(text)} is not a duration such as "3d" or "2 weeks"`);
  return duration;
}

export function scale({ months, days, milliseconds }: Duration, change: (amount: number) => number): Duration | null {
  const scaled = new Duration(change(months), change(days), change(milliseconds));
  return Number.isFinite(lengthOf(scaled)) ? scaled : null;
}

/** In milliseconds. */
export function lengthOf({ months, days, milliseconds }: Duration): number {
  return months * AVERAGE_MONTH + days * DAY_MS + milliseconds;
}

/** The whole duration in one unit. Between two dates, calendar units are exact: a birthday makes a whole year. */
export function lengthIn(duration: Duration, unit: moment.unitOfTime.Base): number {
  const { since, milliseconds } = duration;
  if (since !== undefined) return moment(since + milliseconds).diff(since, unit, true);
  if (unit === 'years' || unit === 'months') return lengthOf(duration) / AVERAGE_MONTH / (unit === 'years' ? 12 : 1);
  return moment.duration(lengthOf(duration)).as(unit);
}

/** Whole months and days follow the local calendar, so that midnight stays midnight when the clocks change. */
export function shift(date: DateValue, duration: Duration, sign: 1 | -1): DateValue {
  const months = Math.trunc(duration.months);
  const days = Math.trunc(duration.days);
  const rest = Math.round(
    lengthOf(new Duration(duration.months - months, duration.days - days, duration.milliseconds)),
  );
  const shifted = moment(date.time).add({ months: sign * months, days: sign * days, milliseconds: sign * rest });
  if (Number.isNaN(shifted.valueOf())) throw new RowError('the date is out of range');
  return new DateValue(shifted.valueOf(), date.hasTime || rest !== 0);
}

export function startOfDay(time: number): DateValue {
  return new DateValue(new Date(time).setHours(0, 0, 0, 0), false);
}

/** As Obsidian writes dates in properties, whatever the app's language. */
export function dateText({ time, hasTime }: DateValue): string {
  return moment(time)
    .locale('en')
    .format(hasTime ? 'YYYY-MM-DDTHH:mm:ss' : 'YYYY-MM-DD');
}
