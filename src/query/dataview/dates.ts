import { DateTime, IANAZone, Duration as Units, type DurationLikeObject } from 'luxon';
import { quote } from '../../markdown/choose';
import { COST, type Budget } from '../budget';
import { FORMAT_LENGTH, UNITS } from '../dates';
import { RowError } from '../errors';
import { matchAt, type Read } from '../scan';
import { DateValue } from '../values';
import { UnitDuration, ZonedDate } from './values';

const DATE =
  /(\d{4})-(\d\d)(?:-(\d\d)(?:T(\d\d)(?::(\d\d)(?::(\d\d)(?:\.(\d{3}))?([+-]\d\d?(?::\d\d)?|Z|\[[\w+/-]{1,60}\])?)?)?)?)?/y;
const DURATION_PART =
  /(?:\s*,)?\s*(-?\d{1,300}(?:\.\d{1,300})?)\s*(?:(years?|yrs?)|(months?|mos?)|(weeks?|wks?|w)|(days?|d)|(hours?|hrs?|h)|(minutes?|mins?|m)|(seconds?|secs?|s))/y;
const NAMED_DATE = /now|today|yesterday|tomorrow|(start|end)-of-(week|month|year)|([se])o([wmy])/y;
const PERIODS = { w: 'week', m: 'month', y: 'year' } as const;

/** From `2031-03` to `2031-03-04T15:30:00.000+01:00`. As in Dataview, 30 February is a day in March. */
export function readDate(text: string, at: number, budget: Budget): Read<DateValue> {
  const match = text[at + 4] === '-' ? matchAt(DATE, text, at) : null;
  if (!match) return undefined;
  const [whole, year, month, day = 1, hour = 0, minute = 0, second = 0, millisecond = 0, zone] = match;
  if (Number(month) < 1 || Number(month) > 12) return undefined;
  budget.spend(COST.link);
  const local = new Date(2000, 0, 1);
  local.setFullYear(Number(year), Number(month) - 1, Number(day));
  const time = local.setHours(Number(hour), Number(minute), Number(second), Number(millisecond));
  const end = at + whole.length;
  if (zone === undefined) return { value: new DateValue(time, match[4] !== undefined), end };
  const named = zone.startsWith('[') ? zone.slice(1, -1) : undefined;
  budget.spend(named ? COST.regex : COST.date);
  if (named && !IANAZone.isValidZone(named)) return undefined;
  const zoned = DateTime.fromMillis(time).setZone(named ?? `UTC${zone.replace('Z', '')}`, { keepLocalTime: true });
  return zoned.isValid ? { value: new ZonedDate(zoned), end } : undefined;
}

/** Also `today`, `sow`, `end-of-month` and their like. Weeks begin on Monday. */
export function readDateOrName(text: string, at: number, now: number, budget: Budget): Read<DateValue> {
  const match = matchAt(NAMED_DATE, text, at);
  if (!match) return readDate(text, at, budget);
  budget.spend(COST.date * 2);
  const [name, edge = match[3], written = match[4]] = match;
  const period = written ? PERIODS[written[0] as keyof typeof PERIODS] : 'day';
  const day = DateTime.fromMillis(now).plus({ days: name === 'tomorrow' ? 1 : name === 'yesterday' ? -1 : 0 });
  const date = name === 'now' ? day : edge?.startsWith('e') ? day.endOf(period) : day.startOf(period);
  return { value: fromLuxon(date), end: at + name.length };
}

/** Such as `3 days`, `4h2m` or `1 hour, 30 mins`. */
export function readDuration(text: string, at: number, budget: Budget): Read<UnitDuration> {
  if (!/[-\d]/.test(text.charAt(at))) return undefined;
  const amounts: DurationLikeObject = {};
  let end = at;
  for (let match; (match = matchAt(DURATION_PART, text, end)); end += match[0].length) {
    const unit = UNITS[match.slice(2).findIndex(Boolean)] ?? 'seconds';
    amounts[unit] = (amounts[unit] ?? 0) + Number(match[1]);
  }
  if (end === at) return undefined;
  budget.spend(COST.date);
  return { value: new UnitDuration(Units.fromObject(amounts)), end };
}

export function toLuxon(date: DateValue, budget: Budget): DateTime {
  // A zone with a name is looked up in the system's tables at every step.
  budget.spend(date instanceof ZonedDate && !date.zoned.zone.isUniversal ? COST.regex : COST.date);
  return date instanceof ZonedDate ? date.zoned : DateTime.fromMillis(date.time);
}

export function fromLuxon(date: DateTime): DateValue {
  if (!date.isValid) throw new RowError('the date is out of range');
  return date.zone.type === 'system' ? new DateValue(date.toMillis(), true) : new ZonedDate(date);
}

/** Carries each unit over into the larger ones, with Luxon's rough rates: 4 weeks make a month. */
export function balanced(units: Units, budget: Budget): UnitDuration {
  budget.spend(COST.date * 2);
  return new UnitDuration(units.shiftToAll().normalize());
}

export function scaled({ units }: UnitDuration, change: (amount: number) => number, budget: Budget): UnitDuration {
  const finite = (amount: number) => {
    if (Math.abs(change(amount)) < 1e200) return change(amount);
    throw new RowError('the duration is out of range');
  };
  return balanced(units.mapUnits(finite), budget);
}

export function difference(later: DateValue, earlier: DateValue, budget: Budget): UnitDuration {
  budget.spend(COST.date * 4);
  const units = UNITS.filter((unit) => unit !== 'weeks');
  return balanced(toLuxon(later, budget).diff(toLuxon(earlier, budget), units), budget);
}

/** Such as `1 week, 3 days`. */
export function durationText({ units }: UnitDuration, budget: Budget): string {
  budget.spend(COST.date * 4);
  const amounts = Object.entries(balanced(units, budget).units.toObject()).filter(([, amount]) => amount !== 0);
  return Units.fromObject(Object.fromEntries(amounts)).toHuman();
}

/** Gives `format`, a Luxon format, once its length is checked and charged. */
export function checkedFormat(format: string, budget: Budget): string {
  if (format.length > FORMAT_LENGTH) throw new RowError(`a format holds at most ${FORMAT_LENGTH} characters`);
  // Luxon leaves these tokens, such as `DD` and `ZZZZ`, to the system, which takes far longer.
  const dear = format.match(/[DtTfFZ]+|G+/g)?.length ?? 0;
  budget.spend(format.length * COST.call + dear * COST.date * 10);
  return format;
}

/** `X` and `x` stand for Unix time, in seconds and milliseconds. */
export function parseWithFormat(text: string, format: string, budget: Budget): DateValue {
  budget.spend(COST.date * 10);
  budget.spendWorstCase(waysToMatch(checkedFormat(format, budget)) * COST.call);
  const date = /^x$/i.test(format)
    ? DateTime.fromMillis(Number(/-?\d{1,20}/.exec(text)?.[0]) * (format === 'X' ? 1000 : 1))
    : DateTime.fromFormat(text, format);
  if (!date.isValid) throw new RowError(`${quote(text)} is not a date in the format ${quote(format)}`);
  return fromLuxon(date);
}

/** Luxon reads a format with a backtracking pattern. Each token of varying width multiplies the ways that it may try. */
function waysToMatch(format: string): number {
  const widths = (format.replace(/'[^']*'/g, ' ').match(/([a-z])\1*/gi) ?? []).map((token) => {
    if (token === 'z' || /^[DtTfF]/.test(token)) return 512;
    return /^(y|u|Z+)$/.test(token) ? 9 : /^(dd|MM|HH|hh|mm|ss|yyyy)$/.test(token) ? 1 : 3;
  });
  return widths.reduce<number>((ways, width) => ways * width, 1);
}
