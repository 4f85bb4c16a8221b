import { compileRegex } from '../search/regex';
import { COST, type Budget } from './budget';
import { RegexValue } from './values';

// Work on text that can take more than linear time, or make a longer text. Each is charged before it is done.

export function compilePattern(source: string, flags: string, budget: Budget): RegexValue {
  budget.spend(COST.regex);
  const regex = compileRegex(source, flags);
  budget.spend(regex.size * COST.date);
  return new RegexValue(source, flags, regex);
}

/** Gives `part` back, having charged for the worst case of looking for it in `whole`. */
export function needle(whole: string, part: string, budget: Budget): string {
  if (part.length <= whole.length) budget.spend((whole.length - part.length) * (part.length / 64));
  return part;
}

export function matches(pattern: RegexValue, whole: string, budget: Budget): boolean {
  chargeMatching(pattern, whole, budget, false);
  return pattern.regex.test(whole);
}

export function splitText(whole: string, separator: string | RegexValue, budget: Budget, groups = false): string[] {
  budget.spend(whole.length);
  if (typeof separator === 'string') return whole.split(needle(whole, separator, budget));
  chargeMatching(separator, whole, budget, true);
  return separator.regex.split(whole, groups);
}

export function replaceText(whole: string, pattern: string | RegexValue, template: string, budget: Budget): string {
  if (typeof pattern === 'string') {
    const parts = splitText(whole, pattern, budget);
    budget.spendText(parts.length * template.length);
    return parts.join(template);
  }
  const places = pattern.flags.includes('g') ? whole.length + 1 : 1;
  // The longest result: each `$1` copies the text at most once in all, and each `$'` once at every place.
  const copies = template.split('$').length * (/\$[`']/.test(template) ? places : 1);
  budget.spendText(places * template.length + copies * whole.length);
  chargeMatching(pattern, whole, budget, places > 1);
  return pattern.regex.replace(whole, template);
}

/**
 * One match takes linear time. Finding every match does not when a longer alternative can read to the end before each
 * one, as in `a*b|a`.
 */
function chargeMatching({ regex, source }: RegexValue, whole: string, budget: Budget, everyMatch: boolean): void {
  const rereads = everyMatch && /[*+{]/.test(source) && /\||\)[*+?{]/.test(source);
  budget.spend(COST.link + whole.length * (everyMatch ? 8 : 1));
  budget.spendWorstCase(whole.length * regex.size * (3 + (rereads ? whole.length / 6 : 0)));
}
