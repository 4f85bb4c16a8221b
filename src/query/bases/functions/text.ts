import type { Regex } from '../../../search/regex';
import { COST } from '../../budget';
import type { QueryContext } from '../../context';
import { RowError } from '../../errors';
import { RegexValue, type List, type Value } from '../../values';
import { containment, number, optionalNumber, text, type Definition, type Definitions } from './signature';

/** `findMethod` has already charged for reading the receiver once. */
export const TEXT_FUNCTIONS: Definitions<string> = {
  ...containment(textContains),
  startsWith: [1, 1, (whole, [part = null], query) => part !== null && whole.startsWith(text(part, query))],
  endsWith: [1, 1, (whole, [part = null], query) => part !== null && whole.endsWith(text(part, query))],
  lower: [0, 0, (whole) => whole.toLowerCase()],
  trim: [0, 0, (whole) => whole.trim()],
  title: byCharacter((whole) => whole.replace(/(?<!\S)\S/gu, (first) => first.toUpperCase())),
  reverse: byCharacter((whole) => [...whole].reverse().join('')),
  slice: [1, 2, (whole, [start, end]) => whole.slice(number(start), optionalNumber(end))],
  repeat: [1, 1, repeat],
  replace: [2, 2, replace],
  split: [1, 2, split],
};

export const REGEX_FUNCTIONS: Definitions<RegexValue> = {
  matches: [1, 1, (pattern, [value = null], query) => value !== null && matches(pattern, text(value, query), query)],
};

export function textContains(whole: string, part: Value, query: QueryContext): boolean {
  return part !== null && whole.includes(needle(whole, part, query));
}

function byCharacter(change: (whole: string) => string): Definition<string> {
  const run = (whole: string, _: List, query: QueryContext) => {
    query.budget.spend(whole.length * COST.call);
    return change(whole);
  };
  return [0, 0, run];
}

/** The text to look for. Charges for the worst case of looking for it. */
function needle(whole: string, part: Value, query: QueryContext): string {
  const wanted = text(part, query);
  if (wanted.length <= whole.length) query.budget.spend((whole.length - wanted.length) * (wanted.length / 64));
  return wanted;
}

/**
 * The compiled pattern; charges for its work on `whole`. One match takes linear time. Finding every match does not
 * when a longer alternative can read to the end before each one, as in `a*b|a`.
 */
function engine({ regex, source }: RegexValue, whole: string, query: QueryContext, everyMatch = false): Regex {
  const rereads = everyMatch && /[*+{]/.test(source) && /\||\)[*+?{]/.test(source);
  query.budget.spend(COST.link + whole.length * (everyMatch ? 8 : 1));
  query.budget.spendWorstCase(whole.length * regex.size * (3 + (rereads ? whole.length / 6 : 0)));
  return regex;
}

function matches(pattern: RegexValue, whole: string, query: QueryContext): boolean {
  return engine(pattern, whole, query).test(whole);
}

function repeat(whole: string, [count]: List, query: QueryContext): string {
  const times = number(count);
  if (times < 0 || !Number.isFinite(times)) throw new RowError('repeat() needs a count of 0 or more');
  query.budget.spendText(whole.length * times);
  return whole && whole.repeat(times);
}

function replace(whole: string, [pattern = null, replacement]: List, query: QueryContext): string {
  if (!(pattern instanceof RegexValue)) {
    const parts = split(whole, [pattern], query);
    const between = text(replacement, query);
    query.budget.spendText(parts.length * between.length);
    return pattern === null ? whole : parts.join(between);
  }
  const template = text(replacement, query);
  const places = pattern.flags.includes('g') ? whole.length + 1 : 1;
  // The longest result: each `$1` copies the text at most once in all, and each `$'` once at every place.
  const copies = template.split('$').length * (/\$[`']/.test(template) ? places : 1);
  query.budget.spendText(places * template.length + copies * whole.length);
  return engine(pattern, whole, query, places > 1).replace(whole, template);
}

function split(whole: string, [separator = null, count]: List, query: QueryContext): string[] {
  query.budget.spend(whole.length);
  const parts =
    separator instanceof RegexValue
      ? engine(separator, whole, query, true).split(whole)
      : whole.split(needle(whole, separator, query));
  const kept = optionalNumber(count);
  return kept === undefined || kept < 0 ? parts : parts.slice(0, kept);
}
