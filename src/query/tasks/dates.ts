import moment from 'moment';
import { isoDay } from '../../markdown/tasks/days';

/** The first and the last day, as YYYY-MM-DD. */
export type DayRange = [first: string, last: string];

/** Reads what follows `due before` and the like. Undefined when that is no date. */
export type DateReader = (text: string) => DayRange | undefined;

/** Longer text is no date. The library's patterns take time on long text. */
const DATE_CHARACTERS = 100;

const NUMBERED: [pattern: RegExp, format: string, unit: moment.unitOfTime.StartOf][] = [
  [/^\d{4}$/, 'YYYY', 'year'],
  [/^\d{4}-Q[1-4]$/i, 'YYYY-[Q]Q', 'quarter'],
  [/^\d{4}-\d\d$/, 'YYYY-MM', 'month'],
  [/^\d{4}-W\d\d$/i, 'GGGG-[W]WW', 'isoWeek'],
];

/** Weeks begin on Monday, as for the Tasks plugin. Dates in words are read by the library that it uses. */
export async function dateReader(now: number): Promise<DateReader> {
  const chrono = await import('chrono-node/en');
  return (text) => {
    if (text.length > DATE_CHARACTERS || /<%|\{\{/.test(text)) return undefined;
    const [, step, period] = /(last|this|next) (week|month|quarter|year)\b/.exec(text.toLowerCase()) ?? [];
    if (step !== undefined) {
      const day = moment(now).add(['last', 'this', 'next'].indexOf(step) - 1, period as 'week');
      return whole(day, period === 'week' ? 'isoWeek' : (period as 'month'));
    }
    const [, format, unit] = NUMBERED.find(([pattern]) => pattern.test(text)) ?? [];
    if (unit) return whole(moment(text.toUpperCase(), format, 'en', true), unit);
    const days = chrono.parse(text, new Date(now)).slice(0, 2);
    const [first, last = first] = days.map(({ start }) => isoDay(moment(start.date()))).sort();
    return first === undefined || last === undefined ? undefined : [first, last];
  };
}

function whole(day: moment.Moment, unit: moment.unitOfTime.StartOf): DayRange | undefined {
  return day.isValid() ? [isoDay(day.clone().startOf(unit)), isoDay(day.endOf(unit))] : undefined;
}
