import moment from 'moment';
import { type Options, RRule } from 'rrule';
import { LIMITS } from '../../base/limits';

export interface Recurrence {
  rule: Partial<Options>;
  /** Whether it counts from the day of completion. */
  whenDone: boolean;
}

/** Reads a rule such as `every 2 weeks on Monday when done`. Undefined when it is no rule. */
export function parseRecurrence(text: string | undefined): Recurrence | undefined {
  if (text === undefined || text.length > LIMITS.recurrenceLength) return undefined;
  const words = text.replace(/ when done$/i, '');
  try {
    const rule = RRule.parseText(words) as Partial<Options> | null;
    // The constructor and `toText` refuse some of what the parser lets through.
    return rule && new RRule(rule).toText() ? { rule, whenDone: words !== text } : undefined;
  } catch {
    return undefined;
  }
}

const KEPT_RULES = 1000;
const ruleTexts = new Map<string, string | undefined>();

/** A rule in the library's own words, as the Tasks plugin shows it. Undefined when it is no rule. */
export function ruleText(text: string | undefined): string | undefined {
  if (text === undefined || text.length > LIMITS.recurrenceLength) return undefined;
  if (!ruleTexts.has(text)) {
    if (ruleTexts.size >= KEPT_RULES) ruleTexts.clear();
    const recurrence = parseRecurrence(text);
    ruleTexts.set(text, recurrence && new RRule(recurrence.rule).toText() + (recurrence.whenDone ? ' when done' : ''));
  }
  return ruleTexts.get(text);
}

/** The calendar repeats after this many years. */
const CYCLE = 400;

/** The rule's first day after `from`, or undefined when it has none. */
export function nextDay({ rule }: Recurrence, from: moment.Moment): moment.Moment | undefined {
  const { freq = RRule.YEARLY, interval = 1, ...rest } = rule;
  if (freq > RRule.DAILY || interval < 1) return undefined;
  // A plain "every month" stops at the end of a short month, where the library would skip that month.
  if (freq <= RRule.MONTHLY && Object.keys(rest).length === 0)
    return from.clone().add(interval, freq === RRule.YEARLY ? 'years' : 'months');
  // The library seeks a day that never comes until the year 9999, so the search starts in the last whole cycle.
  const shift = Math.max(0, Math.floor((9900 - from.year()) / CYCLE)) * CYCLE;
  const start = from.clone().add(shift, 'years');
  const until = rule.until && moment.utc(rule.until).add(shift, 'years').toDate();
  const next = new RRule({ ...rule, dtstart: start.toDate(), until }, true).after(start.endOf('day').toDate());
  return next ? moment.utc(next).locale('en').subtract(shift, 'years').startOf('day') : undefined;
}
