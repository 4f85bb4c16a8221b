// What a Tasks query can filter, sort and group by.
import { nameOf, parentOf, shownName } from '../../base/paths';
import { DAY_MS } from '../../base/time';
import { dayOf, isDay } from '../../markdown/tasks/days';
import { DATE_FIELDS, type DateField, PRIORITIES } from '../../markdown/tasks/fields';
import { ruleText } from '../../markdown/tasks/recurrence';
import { isOpen, STATES } from '../../markdown/tasks/settings';
import { spellLink } from '../link-text';
import type { SortKey } from '../sort-key';
import type { TaskRow } from './rows';

export interface Property {
  /** What `includes` and `regex matches` look in. */
  texts?: (row: TaskRow) => string[];
  /** Lower comes first, and null last. Text is compared as a reader would. */
  key?: (row: TaskRow, today: string) => SortKey;
  /** The headings that the task stands under. */
  groups?: (row: TaskRow, today: string) => string[];
  /** Whether groups come in the order of `key`, and not of their headings. */
  groupsByKey?: true;
}

/** A folder has a closing slash, and the vault's root is `/`. */
export const FILE_PARTS = {
  path: (path: string) => path,
  folder: (path: string) => `${parentOf(path)}/`,
  root: (path: string) => (path.includes('/') ? path.slice(0, path.indexOf('/') + 1) : '/'),
  filename: nameOf,
};

/** The dates that a filter on `name` looks at. */
export function datesOf(row: TaskRow, name: DateField | 'happens'): (string | undefined)[] {
  return name === 'happens' ? [row.date('start'), row.date('scheduled'), row.date('due')] : [row.date(name)];
}

function date(name: DateField | 'happens'): Property {
  const dayFor = (row: TaskRow): string | undefined =>
    name === 'happens' ? datesOf(row, name).filter(isDay).sort()[0] : row.date(name);
  const heading = (day: string | undefined): string =>
    isDay(day) ? dayOf(day).format('YYYY-MM-DD dddd') : `${day === undefined ? 'No' : 'Invalid'} ${name} date`;
  const key = (day: string | undefined): SortKey =>
    day === undefined ? null : isDay(day) ? Date.parse(day) : -Infinity;
  return { key: (row) => key(dayFor(row)), groups: (row) => [heading(dayFor(row))], groupsByKey: true };
}

function text(of: (row: TaskRow) => string, heading = of): Property {
  return { texts: (row) => [of(row)], key: of, groups: (row) => [heading(row)] };
}

function ranked(rank: (row: TaskRow) => number, heading: (row: TaskRow) => string): Property {
  return { key: rank, groups: (row) => [heading(row)], groupsByKey: true };
}

export const priorityRank = (row: TaskRow): number => PRIORITIES.indexOf(row.priority);
const PRIORITY_URGENCY = [9, 6, 3.9, 1.95, 0, -1.8];

/** The score that the Tasks plugin's documentation defines, and that it sorts by unless told otherwise. */
export function urgency(row: TaskRow, today: string): number {
  const [start, scheduled, due] = datesOf(row, 'happens').map((day) => (isDay(day) ? day : undefined));
  const overdue = due && Math.max(-14, Math.min(7, (Date.parse(today) - Date.parse(due)) / DAY_MS));
  const fromDue = typeof overdue === 'number' ? 2.4 + ((overdue + 14) * 9.6) / 21 : 0;
  const fromOthers = (scheduled && scheduled <= today ? 5 : 0) - (start && start > today ? 3 : 0);
  return fromDue + fromOthers + (PRIORITY_URGENCY[priorityRank(row)] ?? 0);
}

const PRIORITY_NAMES = ['Highest', 'High', 'Medium', 'Normal', 'Low', 'Lowest'];
const ruleOf = (row: TaskRow): string | undefined => ruleText(row.values.recurrence);
const filePart = (name: keyof typeof FILE_PARTS) => (row: TaskRow) => FILE_PARTS[name](row.entry.path);
/** Sorting passes over the marks of a link or of emphasis at the start. */
const LEADING_MARKS = /^(?:\[\[[^\]|]*\||[[*=_]+)/;

export const PROPERTIES = new Map<string, Property>([
  ...[...DATE_FIELDS, 'happens' as const].map((name): [string, Property] => [name, date(name)]),
  ['status', { key: (row) => Number(!isOpen(row.status)), groups: (row) => [isOpen(row.status) ? 'Todo' : 'Done'] }],
  ['status.name', text((row) => row.status.name)],
  [
    'status.type',
    ranked(
      (row) => STATES.indexOf(row.status.state),
      (row) => row.status.state.toUpperCase(),
    ),
  ],
  ['priority', ranked(priorityRank, (row) => `${PRIORITY_NAMES[priorityRank(row)]} priority`)],
  [
    'urgency',
    {
      key: (row, today) => -urgency(row, today),
      groups: (row, today) => [urgency(row, today).toFixed(2)],
      groupsByKey: true,
    },
  ],
  ['recurring', { key: (row) => Number(!ruleOf(row)), groups: (row) => [ruleOf(row) ? 'Recurring' : 'Not Recurring'] }],
  [
    'recurrence',
    text(
      (row) => ruleOf(row) ?? '',
      (row) => ruleOf(row) ?? 'None',
    ),
  ],
  ['id', text((row) => row.values.id ?? '')],
  ['description', { texts: (row) => [row.description], key: (row) => row.description.replace(LEADING_MARKS, '') }],
  [
    'heading',
    text(
      (row) => row.heading ?? '',
      (row) => row.heading || '(No heading)',
    ),
  ],
  [
    'tags',
    {
      texts: (row) => row.tags,
      key: (row) => row.tags[0] ?? null,
      groups: (row) => (row.tags.length > 0 ? row.tags : ['(No tags)']),
    },
  ],
  ['path', text(filePart('path'), (row) => row.entry.path.replace(/\.md$/, ''))],
  ['folder', text(filePart('folder'))],
  ['root', text(filePart('root'))],
  ['filename', text(filePart('filename'), (row) => spellLink(shownName(row.entry.path)))],
  ['backlink', { groups: (row) => [spellLink(shownName(row.entry.path), row.heading)] }],
]);
