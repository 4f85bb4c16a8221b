// Which note stands for a day, week, month, quarter or year, by the settings of Obsidian and of its plugins.
import moment from 'moment';
import { invalidArgument } from '../base/errors';
import { comparePaths, extensionOf, foldCase, isWithin, joinPath, nameOf, normalizePath } from '../base/paths';
import type { VaultConfig } from '../disk/config';
import type { Json } from '../disk/json';
import type { Entry } from '../index/entry';
import type { Reader } from '../index/visible-index';
import { type Calendar, formatDate, startOfWeek, WEEKDAYS } from '../markdown/template';
import { textSetting } from './conventions';

/** Each period's unit, its default format, and the short way in which a caller may name one. */
const PERIODS = {
  daily: { unit: 'day', format: 'YYYY-MM-DD', short: 'YYYY-MM-DD' },
  weekly: { unit: 'week', format: 'gggg-[W]ww', short: 'YYYY-Www' },
  monthly: { unit: 'month', format: 'YYYY-MM', short: 'YYYY-MM' },
  quarterly: { unit: 'quarter', format: 'YYYY-[Q]Q', short: 'YYYY-Qq' },
  yearly: { unit: 'year', format: 'YYYY', short: 'YYYY' },
} as const;

export type Period = keyof typeof PERIODS;
export const PERIOD_NAMES = Object.keys(PERIODS) as Period[];
const ALIAS = new RegExp(`^@(${PERIOD_NAMES.join('|')})(?:/(.*))?$`, 's');
const MENTION = new RegExp(`(?:^|")@(?:${PERIOD_NAMES.join('|')})|\\\\u00[4-7]`);

/** How many of a folder's newest notes tell the language of its names. */
const SAMPLE = 12;

export interface PeriodSettings {
  period: Period;
  folder: string;
  format: string;
  template?: string;
  /** False where Obsidian's own Daily notes, or nothing, makes these notes. */
  isByPlugin: boolean;
  /** What the owner chose in Calendar, if anything. */
  locale?: string;
  weekStart?: number;
}

export interface PeriodicNote {
  path: string;
  settings: PeriodSettings;
  /** The first day of its period. */
  date: number;
  calendar: Calendar;
}

/** Periodic Notes decides for each period that is on in it; else Calendar for weeks, and Daily notes for days. */
export function periodSettings(config: VaultConfig, period: Period): PeriodSettings {
  const calendar = config.plugins.enabled('calendar');
  const own = ownSettings(config.plugins.enabled('periodic-notes'), period);
  const { weeklyNoteFolder: folder, weeklyNoteFormat: format, weeklyNoteTemplate: template } = calendar ?? {};
  const byPlugin: Json | undefined =
    own ?? (period === 'weekly' && calendar ? { folder, format, template } : undefined);
  const chosen = byPlugin ?? (period === 'daily' ? config.settings('daily-notes.json') : {});
  const weekStart = WEEKDAYS.indexOf(String(calendar?.weekStart));
  return {
    period,
    folder: normalizePath(textSetting(chosen.folder) ?? ''),
    format: textSetting(chosen.format) ?? PERIODS[period].format,
    template: textSetting(chosen.templatePath) ?? textSetting(chosen.template),
    isByPlugin: byPlugin !== undefined,
    locale: calendar?.localeOverride === 'system-default' ? undefined : textSetting(calendar?.localeOverride),
    weekStart: weekStart < 0 ? undefined : weekStart,
  };
}

/** Version 1 of Periodic Notes keeps sets of settings, which override the keys that earlier versions left. */
function ownSettings(stored: Json | undefined, period: Period): Json | undefined {
  const sets = Array.isArray(stored?.calendarSets) ? (stored.calendarSets as (Json | null)[]) : [];
  const active = sets.find((set) => set?.id === stored?.activeCalendarSet) ?? sets[0];
  const own = (active ? active[PERIODS[period].unit] : stored?.[period]) as Json | null | undefined;
  return own?.enabled === true ? own : undefined;
}

/** Whether a call's arguments may name a periodic note. A batch holds those of its steps as JSON text. */
export function mentionsPeriod(value: unknown): boolean {
  if (typeof value === 'string') return MENTION.test(value);
  return typeof value === 'object' && value !== null && Object.values(value).some(mentionsPeriod);
}

export function isPeriodAlias(raw: string): boolean {
  return ALIAS.test(raw);
}

let languages: Promise<unknown> | undefined;

/** Obsidian's Moment has every language already. Elsewhere they are loaded when first needed. */
export function loadLanguages(): Promise<unknown> {
  const current = moment.locale();
  return (languages ??= import('moment/min/locales').then(() => moment.locale(current)));
}

export interface Surroundings {
  config: VaultConfig;
  now: number;
  /** Whether Moment's language and weeks are those of the owner's Obsidian. */
  isInObsidian: boolean;
  /** The files that the caller can see. */
  index: Pick<Reader, 'get' | 'files'>;
}

/**
 * The note that `@weekly` or `@weekly/DATE` and their like name, in local time: the one that the period has, under a
 * name in any language and in any subfolder, or else the one that the owner would make.
 */
export function periodicNote(raw: string, surroundings: Surroundings): PeriodicNote {
  const [, period, when] = ALIAS.exec(raw) ?? [];
  const settings = periodSettings(surroundings.config, period as Period);
  const { folder, format } = settings;
  const { index } = surroundings;
  const calendar = calendarOf(settings, surroundings.isInObsidian, () => index.files(folder));
  const date = firstDay(settings, when, surroundings.now, calendar);
  const pathIn = (locale: string): string =>
    normalizePath(joinPath(folder, `${formatDate(date, format, { ...calendar, locale })}.md`));
  const usual = pathIn(calendar.locale);
  const note = { path: usual, settings, date: date.valueOf(), calendar };
  if (index.get(usual)) return note;

  const notes = index.files(folder);
  const locales = notes.some(mayBeTranslated(settings)) ? moment.locales() : ['en'];
  // A name that the vault's own language can read stands for another period: "listopad" is October or November.
  const others = [...new Set(locales.map(pathIn))].filter((path) => !dateIn(path, settings, calendar.locale));
  const paths = new Set([usual, ...others].map(foldCase));
  const names = new Set([...paths].map(nameOf));
  // Obsidian's own notes in the root are no reason to look through the whole vault, nor is a name such as "04".
  const mayBeMoved = (settings.isByPlugin || folder !== '') && /[YgG]/.test(tokensOf(nameOf(format)));
  const found =
    notes.find(({ path }) => paths.has(foldCase(path))) ??
    notes.find(({ path }) => mayBeMoved && names.has(foldCase(nameOf(path))));
  return found ? { ...note, path: found.path } : note;
}

/** The period whose note a new file at `path` would be. */
export async function periodicNoteAt(
  path: string,
  settings: PeriodSettings,
  isInObsidian: boolean,
): Promise<PeriodicNote | undefined> {
  if (!isWithin(foldCase(path), foldCase(settings.folder))) return undefined;
  const isTranslated = mayBeTranslated(settings)({ path });
  if (isTranslated) await loadLanguages();
  const own = calendarOf(settings, isInObsidian, () => []);
  const locale = [own.locale, ...(isTranslated ? moment.locales() : [])].find((language) =>
    dateIn(path, settings, language),
  );
  const date = locale === undefined ? undefined : dateIn(path, settings, locale);
  return locale && date ? { path, settings, date: date.valueOf(), calendar: { ...own, locale } } : undefined;
}

function firstDay(
  { period }: PeriodSettings,
  when: string | undefined,
  now: number,
  calendar: Calendar,
): moment.Moment {
  const { unit, format, short } = PERIODS[period];
  const [, year, week] = (period === 'weekly' && /^(\d{4})-W(\d\d)$/.exec(when ?? '')) || [];
  const firstWeek = moment([Number(year), 0]).add(6 + calendar.week.dow - calendar.week.doy, 'days');
  const day =
    week !== undefined
      ? firstWeek.add(Number(week) - 1, 'weeks')
      : when === undefined
        ? moment(now)
        : moment(when, unit === 'week' ? 'YYYY-MM-DD' : ['YYYY-MM-DD', format], 'en', true);
  if (!day.isValid() || (week !== undefined && formatDate(day, format, { ...calendar, locale: 'en' }) !== when)) {
    const forms = [...new Set(['', '/YYYY-MM-DD', `/${short}`])].map((form) => `@${period}${form}`);
    throw invalidArgument(`A ${period} note is named ${forms.join(' or ')}, with a real date.`);
  }
  return unit === 'week' ? startOfWeek(day, calendar) : day.startOf(unit);
}

let systemLocale: string | undefined;

/**
 * The language of names and the rule for weeks. With Obsidian closed its language is not known, so it is the one that
 * reads most of the newest notes, and weeks begin on the day that their names show, or else as in that language or
 * on this computer.
 */
function calendarOf(settings: PeriodSettings, isInObsidian: boolean, notes: () => Entry[]): Calendar {
  const chosen = settings.locale ?? (isInObsidian ? moment.locale() : undefined);
  const locale = chosen ?? (hasWords(settings.format) ? languageOf(notes(), settings) : 'en');
  const hasWeeks = settings.period === 'weekly' || /[gw]/.test(tokensOf(settings.format));
  const ofWeeks =
    chosen ??
    (locale === 'en' && hasWeeks ? (systemLocale ??= new Intl.DateTimeFormat().resolvedOptions().locale) : locale);
  const data = moment().locale([ofWeeks, 'en']).localeData();
  const isIso = /[WG]/.test(tokensOf(settings.format));
  const namesFirstDay = !chosen && settings.period === 'weekly' && tokensOf(settings.format).includes('D');
  const named = namesFirstDay ? newest(notes()).map(({ path }) => dateIn(path, settings, locale)) : [];
  const dow = settings.weekStart ?? named.find(Boolean)?.day() ?? (isIso ? 1 : data.firstDayOfWeek());
  return { locale, week: { dow, doy: isIso ? 4 : data.firstDayOfYear() } };
}

function newest(notes: readonly Entry[]): Entry[] {
  return notes.toSorted((a, b) => b.mtime - a.mtime || comparePaths(b.path, a.path)).slice(0, SAMPLE);
}

function languageOf(notes: readonly Entry[], settings: PeriodSettings): string {
  const sample = newest(notes.filter(mayBeTranslated(settings)));
  let best = { locale: 'en', count: 0 };
  for (const locale of ['en', ...moment.locales()]) {
    if (best.count === sample.length) break;
    const count = sample.filter(({ path }) => dateIn(path, settings, locale)).length;
    if (count > best.count) best = { locale, count };
  }
  return best.locale;
}

/** A quick test that a name has the format's numbers, and words or digits that differ between languages. */
function mayBeTranslated({ folder, format }: PeriodSettings): (note: { path: string }) => boolean {
  const numbers = (text: string): number => text.match(/\p{Nd}+/gu)?.length ?? 0;
  const [least = 0, most = 0] = [nameOf(format), format].map((part) => numbers(moment(0).locale('en').format(part)));
  const isWorded = hasWords(format);
  return ({ path }) => {
    if (!isWorded && !/(?!\d)\p{Nd}/u.test(path)) return false;
    // The note may have left the format's subfolders, and some languages write a month as a number.
    const count = numbers(path.slice(folder.length));
    return count >= least && count <= most + 2;
  };
}

/** The date that a note's path spells in one language. */
function dateIn(path: string, { folder, format }: PeriodSettings, locale: string): moment.Moment | undefined {
  if (extensionOf(path) !== 'md' || !isWithin(foldCase(path), foldCase(folder))) return undefined;
  const date = moment(path.slice(folder === '' ? 0 : folder.length + 1, -3), format, locale, true);
  return date.isValid() ? date : undefined;
}

function hasWords(format: string): boolean {
  return /MMM|dd|[A-Za-z]o|[Ll]/.test(tokensOf(format));
}

/** A format without its literal text. */
function tokensOf(format: string): string {
  return format.replace(/\[[^\]]*\]/g, '');
}
