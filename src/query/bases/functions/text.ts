import { COST } from '../../budget';
import type { QueryContext } from '../../context';
import { RowError } from '../../errors';
import { matches, needle, replaceText, splitText } from '../../text-work';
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
  matches: [
    1,
    1,
    (pattern, [value = null], query) => value !== null && matches(pattern, text(value, query), query.budget),
  ],
};

export function textContains(whole: string, part: Value, query: QueryContext): boolean {
  return part !== null && whole.includes(needle(whole, text(part, query), query.budget));
}

function byCharacter(change: (whole: string) => string): Definition<string> {
  const run = (whole: string, _: List, query: QueryContext) => {
    query.budget.spend(whole.length * COST.call);
    return change(whole);
  };
  return [0, 0, run];
}

function repeat(whole: string, [count]: List, query: QueryContext): string {
  const times = number(count);
  if (times < 0 || !Number.isFinite(times)) throw new RowError('repeat() needs a count of 0 or more');
  query.budget.spendText(whole.length * times);
  return whole && whole.repeat(times);
}

function replace(whole: string, [pattern = null, replacement]: List, query: QueryContext): string {
  const template = text(replacement, query);
  return pattern === null ? whole : replaceText(whole, textOrPattern(pattern, query), template, query.budget);
}

function textOrPattern(value: Value, query: QueryContext): string | RegexValue {
  return value instanceof RegexValue ? value : text(value, query);
}

function split(whole: string, [separator = null, count]: List, query: QueryContext): string[] {
  const parts = splitText(whole, textOrPattern(separator, query), query.budget);
  const kept = optionalNumber(count);
  return kept === undefined || kept < 0 ? parts : parts.slice(0, kept);
}
