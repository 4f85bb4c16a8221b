import { invalidArgument } from '../../base/errors';
import type { Steps } from '../../base/pace';
import { foldCase } from '../../base/paths';
import { isDay } from '../../markdown/tasks/days';
import { type DateField, PRIORITIES, type Priority } from '../../markdown/tasks/fields';
import { ruleText } from '../../markdown/tasks/recurrence';
import { isOpen, STATES } from '../../markdown/tasks/settings';
import { type Budget, COST } from '../budget';
import { compilePattern, matches } from '../text-work';
import type { DateReader, DayRange } from './dates';
import { datesOf, priorityRank, PROPERTIES } from './properties';
import type { TaskRow } from './rows';

export type Filter = (row: TaskRow) => boolean;

/** Of the open tasks: the ids that they have, and the ids that they depend on. */
interface Dependencies {
  open: Set<string>;
  needed: Set<string>;
}

export interface FilterContext {
  budget: Budget;
  readDate: DateReader;
  dependencies: Dependencies;
}

type Maker = (parts: string[], context: FilterContext) => Filter | undefined;

const DATE = '(due|scheduled|start|created|done|cancelled|happens)';
const asDate = (name = '') => name.toLowerCase() as DateField | 'happens';
const unless = (negation: string | undefined, filter: Filter): Filter => (negation ? (row) => !filter(row) : filter);

const RELATIONS: Record<string, (day: string, range: DayRange) => boolean> = {
  before: (day, [first]) => day < first,
  after: (day, [, last]) => day > last,
  'or before': (day, [, last]) => day <= last,
  'or after': (day, [first]) => day >= first,
  on: (day, [first, last]) => day >= first && day <= last,
};

const onDate: Maker = ([written = '', words = ''], { readDate, budget }) => {
  const name = asDate(written.replace(/^starts$/i, 'start'));
  const [keyword = '', relation = 'on'] = /^(?:(?:on |in )?((?:or )?(?:before|after))|on|in) /i.exec(words) ?? [];
  budget.spend(COST.regex);
  // In "due in two weeks" the keyword belongs to the date.
  const range = readDate(words.slice(keyword.length)) ?? readDate(words);
  if (!range) throw invalidArgument(`${JSON.stringify(words)} is not a date.`);
  const holds = RELATIONS[relation.toLowerCase()];
  // A task with no start date has always started.
  const passes = (day: string | undefined) =>
    day === undefined ? name === 'start' : isDay(day) && holds?.(day, range);
  return (row) => datesOf(row, name).some(passes);
};

const onText: Maker = ([name = '', operator = '', wanted = ''], { budget }) => {
  const texts = PROPERTIES.get(name.toLowerCase().replace(/^tag$/, 'tags'))?.texts;
  if (!texts) return undefined;
  const folded = foldCase(wanted);
  let test = (text: string): boolean => {
    budget.spendText(text.length);
    return foldCase(text).includes(folded);
  };
  if (/^regex/i.test(operator)) {
    const [, source, flags = ''] = /^\/(.+)\/([a-z]*)$/.exec(wanted) ?? [];
    if (source === undefined) throw invalidArgument('A regular expression is written /pattern/ or /pattern/i.');
    const pattern = compilePattern(source, flags, budget);
    test = (text) => matches(pattern, text, budget);
  }
  return unless(/not/i.exec(operator)?.[0], (row) => texts(row).some(test));
};

const onPriority: Maker = ([relation = '', name = '']) => {
  const rank = PRIORITIES.indexOf(name.toLowerCase() as Priority);
  const sides = { above: [-1], below: [1], not: [-1, 1] }[relation.toLowerCase()] ?? [0];
  return rank < 0 ? undefined : (row) => sides.includes(Math.sign(priorityRank(row) - rank));
};

const idOf = ({ values }: TaskRow) => (values.id === undefined ? [] : [values.id]);
const needs = ({ values }: TaskRow) => values.dependsOn?.split(/ *, */) ?? [];

export function* dependenciesOf(tasks: readonly TaskRow[]): Steps<Dependencies> {
  const found: Dependencies = { open: new Set(), needed: new Set() };
  for (const row of tasks) {
    if (!isOpen(row.status)) continue;
    for (const id of idOf(row)) found.open.add(id);
    for (const id of needs(row)) found.needed.add(id);
    yield;
  }
  return found;
}

const onDependency: Maker = ([not, kind = ''], { dependencies: { open, needed } }) => {
  const [own, ids] = kind.toLowerCase() === 'blocked' ? [needs, open] : [idOf, needed];
  return unless(not, (row) => isOpen(row.status) && own(row).some((id) => ids.has(id)));
};

const onState: Maker = ([not, written = '']) => {
  const state = STATES.find((known) => known === written.toLowerCase());
  return state && unless(not, (row) => row.status.state === state);
};

/** The first form that fits a line decides. */
const FORMS: [pattern: string, make: Maker][] = [
  ['(not )?done', ([not]) => unless(not, (row) => !isOpen(row.status))],
  ['status\\.type is (not )?(\\w+)', onState],
  ['priority(?: is)?(?: (above|below|not))? (\\w+)', onPriority],
  ['is (not )?recurring', ([not]) => unless(not, (row) => ruleText(row.values.recurrence) !== undefined)],
  ['is (not )?(blocked|blocking)', onDependency],
  ['exclude sub-items', () => (row) => !row.isIndented],
  ['(?:has|(no)) tags?', ([no]) => unless(no, (row) => row.tags.length > 0)],
  ['(?:has|(no)) id', ([no]) => unless(no, (row) => row.values.id !== undefined)],
  ['(?:has|(no)) depends on', ([no]) => unless(no, (row) => row.values.dependsOn !== undefined)],
  [`(?:has|(no)) ${DATE} date`, ([no, name]) => unless(no, (row) => datesOf(row, asDate(name)).some(Boolean))],
  [
    `${DATE} date is invalid`,
    ([name]) =>
      (row) =>
        datesOf(row, asDate(name)).some((day) => day && !isDay(day)),
  ],
  [`${DATE.replace('start', 'starts')} (.+)`, onDate],
  ['([a-z.]+) (includes?|do(?:es)? not include|regex matches|regex does not match) (.+)', onText],
];

/** One filter that joins no others. Undefined when the text is none. */
export function plainFilter(text: string, context: FilterContext): Filter | undefined {
  for (const [pattern, make] of FORMS) {
    const match = new RegExp(`^${pattern}$`, 'is').exec(text);
    const filter = match && make(match.slice(1), context);
    if (!filter) continue;
    return (row) => {
      context.budget.spend(COST.call);
      return filter(row);
    };
  }
  return undefined;
}
