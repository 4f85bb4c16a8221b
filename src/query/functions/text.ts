import type { Regex } from '../../search/regex';
import { COST } from '../budget';
import type { Vault } from '../context';
import { Fault } from '../fault';
import { RegexValue, type List, type Value } from '../values';
import { containment, number, optionalNumber, text, type Definition, type Definitions } from './signature';

/** The call has already paid to read the receiver once. */
export const TEXT_FUNCTIONS: Definitions<string> = {
  ...containment(textContains),
  startsWith: [1, 1, (whole, [part = null], vault) => part !== null && whole.startsWith(text(part, vault))],
  endsWith: [1, 1, (whole, [part = null], vault) => part !== null && whole.endsWith(text(part, vault))],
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
  matches: [1, 1, (pattern, [value = null], vault) => value !== null && matches(pattern, text(value, vault), vault)],
};

export function textContains(whole: string, part: Value, vault: Vault): boolean {
  return part !== null && whole.includes(needle(whole, part, vault));
}

function byCharacter(change: (whole: string) => string): Definition<string> {
  const run = (whole: string, _: List, vault: Vault) => {
    vault.budget.spend(whole.length * COST.call);
    return change(whole);
  };
  return [0, 0, run];
}

/** The text to look for, once the worst case of looking for it is paid. */
function needle(whole: string, part: Value, vault: Vault): string {
  const wanted = text(part, vault);
  if (wanted.length <= whole.length) vault.budget.spend((whole.length - wanted.length) * (wanted.length / 64));
  return wanted;
}

/**
 * The pattern's engine, once its work on `whole` is paid. One match takes linear time. Finding every match does not
 * when a longer alternative can read to the end before each one, as in `a*b|a`.
 */
function engine({ regex, source }: RegexValue, whole: string, vault: Vault, everyMatch = false): Regex {
  const rereads = everyMatch && /[*+{]/.test(source) && /\||\)[*+?{]/.test(source);
  vault.budget.spend(COST.link + whole.length * (everyMatch ? 8 : 1));
  vault.budget.risk(whole.length * regex.size * (3 + (rereads ? whole.length / 6 : 0)));
  return regex;
}

function matches(pattern: RegexValue, whole: string, vault: Vault): boolean {
  return engine(pattern, whole, vault).test(whole);
}

function repeat(whole: string, [count]: List, vault: Vault): string {
  const times = number(count);
  if (times < 0 || !Number.isFinite(times)) throw new Fault('repeat() needs a count of 0 or more');
  vault.budget.spendText(whole.length * times);
  return whole && whole.repeat(times);
}

function replace(whole: string, [pattern = null, replacement]: List, vault: Vault): string {
  if (!(pattern instanceof RegexValue)) {
    const parts = split(whole, [pattern], vault);
    const between = text(replacement, vault);
    vault.budget.spendText(parts.length * between.length);
    return pattern === null ? whole : parts.join(between);
  }
  const template = text(replacement, vault);
  const places = pattern.flags.includes('g') ? whole.length + 1 : 1;
  // The longest result: each `$1` copies the text at most once in all, and each `$'` once at every place.
  const copies = template.split('$').length * (/\$[`']/.test(template) ? places : 1);
  vault.budget.spendText(places * template.length + copies * whole.length);
  return engine(pattern, whole, vault, places > 1).replace(whole, template);
}

function split(whole: string, [separator = null, count]: List, vault: Vault): string[] {
  vault.budget.spend(whole.length);
  const parts =
    separator instanceof RegexValue
      ? engine(separator, whole, vault, true).split(whole)
      : whole.split(needle(whole, separator, vault));
  const kept = optionalNumber(count);
  return kept === undefined || kept < 0 ? parts : parts.slice(0, kept);
}
