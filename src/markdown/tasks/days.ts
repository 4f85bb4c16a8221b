// A task's dates are days, written as YYYY-MM-DD. They have no time of day and no zone.
import moment from 'moment';

export const ISO_DAY = 'YYYY-MM-DD';

/** A day as midnight in UTC, where no day is longer than another. */
export function dayOf(text: string): moment.Moment {
  return moment.utc(text, ISO_DAY, 'en', true);
}

export function isoDay(day: moment.Moment): string {
  return day.locale('en').format(ISO_DAY);
}

/** The day that it is at `time`, here. */
export function localDay(time: number): string {
  return isoDay(moment(time));
}

/** Whether there is such a day. */
export function isDay(text: string | undefined): text is string {
  if (text === undefined || !/^\d{4}-\d\d-\d\d$/.test(text)) return false;
  return new Date(text).getUTCDate() === Number(text.slice(-2));
}

/** The day that `text` spells in one of `formats`, in the owner's language. */
export function dayIn(text: string, formats: string[]): string | undefined {
  const day = moment(text, formats, true);
  return day.isValid() ? isoDay(day) : undefined;
}
