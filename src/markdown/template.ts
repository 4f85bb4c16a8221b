import moment from 'moment';
import { GateError, invalidArgument } from '../base/errors';
import type { Steps } from '../base/pace';
import { appendText } from './edit';
import { findFrontmatter, keepingProperties, readProperties } from './frontmatter';
import { lineBreakAt, splice, textStart, withLineBreaks } from './lines';
import { editProperties } from './properties-edit';

export const WEEKDAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];

/** The language of dates, and Moment's rule for weeks: their first day, and which one is the first of a year. */
export interface Calendar {
  locale: string;
  week: { dow: number; doy: number };
}

export function startOfWeek(day: moment.Moment, { week }: Calendar): moment.Moment {
  return day
    .clone()
    .startOf('day')
    .subtract((day.day() - week.dow + 7) % 7, 'days');
}

/** Moment takes the rule for weeks from the language, which Obsidian shares with us. So weeks are counted here. */
export function formatDate(date: moment.Moment, format: string, calendar?: Calendar): string {
  if (!calendar) return date.format(format);
  const local = date.clone().locale([calendar.locale, 'en']);
  if (!/[gw]/.test(format)) return local.format(format);
  const deciding = startOfWeek(date, calendar).add(calendar.week.doy - calendar.week.dow, 'days');
  const [year, week] = [deciding.year(), Math.ceil(deciding.dayOfYear() / 7)];
  const pad = (number: number): string => String(number).padStart(2, '0');
  const spelled: Record<string, string | number> = { gggg: year, gg: pad(year % 100), ww: pad(week), w: week };
  const own = (token: string): string => (token in spelled ? `[${spelled[token]}]` : token);
  return local.format(format.replace(/\[[^[\]]*\]|\\.|gggg|gg|w[wo]?/g, own));
}

export interface TemplateValues {
  title: string;
  /** The note's day, or the first day of its period. */
  date: number;
  now: number;
  dateFormat?: string;
  timeFormat?: string;
  /** Given for a periodic note. */
  calendar?: Calendar;
}

const VARIABLE = /\{\{ *([a-z]+) *(?:([+-]\d{1,5})([yqmwdhs]) *)?(?::([^{}\n]*))?\}\}/gi;

/**
 * Fills `{{title}}`, `{{date}}`, `{{time}}`, `{{yesterday}}` and `{{tomorrow}}`; in a periodic note also `{{monday}}`,
 * `{{month}}` and their like. Each may have an offset and a format, as in `{{date+1d:dddd}}`, and means its day at the
 * present local time of day.
 */
export function fillTemplate(text: string, values: TemplateValues): string {
  const { title, dateFormat, timeFormat, calendar } = values;
  const clock = moment(values.now);
  return text.replace(VARIABLE, (whole, written: string, amount?: string, unit?: string, format?: string) => {
    const name = written.toLowerCase();
    if (name === 'title') return amount === undefined && format === undefined ? title : whole;
    const when = dayNamed(name, moment(values.date), calendar);
    if (!when) return whole;
    when.set({ hour: clock.hour(), minute: clock.minute(), second: clock.second() });
    if (amount) when.add(Number(amount), (unit === 'q' ? 'Q' : unit) as moment.unitOfTime.DurationConstructor);
    const usual = name === 'time' ? timeFormat || 'HH:mm' : dateFormat || 'YYYY-MM-DD';
    return formatDate(when, format?.trim() || usual, calendar);
  });
}

function dayNamed(name: string, day: moment.Moment, calendar: Calendar | undefined): moment.Moment | undefined {
  if (name === 'date' || name === 'time') return day;
  if (name === 'yesterday' || name === 'tomorrow') return day.add(name === 'tomorrow' ? 1 : -1, 'day');
  if (!calendar) return undefined;
  if (name === 'month' || name === 'quarter' || name === 'year') return day.startOf(name);
  const weekday = WEEKDAYS.indexOf(name);
  return weekday < 0 ? undefined : startOfWeek(day, calendar).add((weekday - calendar.week.dow + 7) % 7, 'days');
}

const QUOTED = `["']([^"'\\\\\\n]{1,100})["']`;
const DATE_ARGUMENTS = `(?:${QUOTED}(?:, *(-?\\d{1,5})(?:, *tp\\.file\\.title, *${QUOTED})?)?)?`;
const PLAIN_COMMAND = new RegExp(
  `<% *tp\\.(?:file\\.title|(?:date|file)\\.(now|yesterday|tomorrow|creation_date)\\(${DATE_ARGUMENTS}\\)) *%>`,
  'g',
);

/** Fills the Templater commands that only spell the note's title or a date. Nothing is run, and the rest stay. */
export function fillPlainCommands(text: string, { title, now, calendar }: TemplateValues): string {
  return text.replace(PLAIN_COMMAND, (whole, name?: string, format?: string, days = '0', titleFormat?: string) => {
    if (name === undefined) return title;
    const from = titleFormat === undefined ? moment(now) : moment(title, titleFormat, calendar?.locale);
    const when = (dayNamed(name, from, undefined) ?? from).add(Number(days), 'days');
    const usual = name === 'creation_date' ? 'YYYY-MM-DD HH:mm' : 'YYYY-MM-DD';
    return when.isValid() ? formatDate(when, format ?? usual, calendar) : whole;
  });
}

/** A note that begins with `template`. The properties of `content` join the template's, and its text follows. */
export function* startWith(template: string, content: string): Steps<string> {
  if (template === '' || content === '') return template + content;
  const given = findFrontmatter(content);
  if (!given) return yield* appendText(template, content);
  try {
    return yield* appendText(
      withProperties(template, content.slice(0, given.bodyStart)),
      content.slice(given.bodyStart),
    );
  } catch (error) {
    if (!(error instanceof GateError)) throw error;
    throw invalidArgument(`The properties in content cannot join the template's. Leave them out. ${error.message}`);
  }
}

/** Lists are joined, and other values replace the template's. `head` is a note's properties with their `---` lines. */
function withProperties(template: string, head: string): string {
  const [own, given] = [findFrontmatter(template), findFrontmatter(head) ?? { start: 0, end: 0 }];
  const lineBreak = lineBreakAt(template, 0);
  const yaml = withLineBreaks(head.slice(given.start, given.end), lineBreak);
  if (!own) {
    const top = textStart(template);
    if (/^<%[^]*?%>\s*---\s/.test(template.slice(top))) throw invalidArgument('Those are made by a command.');
    return splice(template, [{ start: top, end: top, text: `---${lineBreak}${yaml}---${lineBreak}` }]);
  }
  const entries = Object.entries(readProperties(head, given).values);
  const declared = template.slice(own.start, own.end).toLowerCase();
  // Plain insertion also suits a template whose YAML is not valid until its commands have run.
  if (!entries.some(([name]) => declared.includes(name.toLowerCase())))
    return keepingProperties(template, splice(template, [{ start: own.end, end: own.end, text: yaml }]));
  const isList = ([name, value]: [string, unknown]): boolean =>
    Array.isArray(value) || (typeof value === 'string' && /^(?:tags|aliases)$/i.test(name));
  const [add, set] = [entries.filter(isList), entries.filter((entry) => !isList(entry))].map((part) =>
    Object.fromEntries(part),
  );
  return editProperties(template, { add, set });
}
