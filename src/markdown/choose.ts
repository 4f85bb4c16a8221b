import { invalidArgument } from '../base/errors';
import { LIMITS } from '../base/limits';
import { cutShort } from '../base/unicode';

/** Quotes a caller's text in a message, cut short. */
export function quote(text: string): string {
  return JSON.stringify(shorten(text));
}

export function shorten(text: string): string {
  return cutShort(text, 120);
}

/** The only match, or the one that `occurrence` names. Anything else is refused with the candidates. */
export function choose<T>(
  matches: readonly T[],
  occurrence: number | undefined,
  what: string,
  remedy: string,
  describe: (match: T) => object,
): T {
  const chosen = occurrence === undefined && matches.length > 1 ? undefined : matches[(occurrence ?? 1) - 1];
  if (chosen !== undefined) return chosen;
  const count = `${what} occurs ${matches.length === 1 ? 'once' : `${matches.length} times`}`;
  const message =
    occurrence === undefined
      ? `${count}. Give occurrence (from 1)${remedy}.`
      : `${count}, so there is no occurrence ${occurrence}.`;
  const candidates = matches.slice(0, LIMITS.candidates).map((match, i) => ({ occurrence: i + 1, ...describe(match) }));
  throw invalidArgument(message, { candidates });
}

/** Refuses a target that is not there, naming those that are. */
export function missing<T>(what: string, kind: string, others: readonly T[], describe: (other: T) => object): Error {
  const shown = others.length > LIMITS.candidates ? ` (${LIMITS.candidates} of ${others.length})` : '';
  const remedy = others.length === 0 ? `The note has no ${kind}.` : `Choose one of the candidates${shown}.`;
  const candidates = others.slice(0, LIMITS.candidates).map(describe);
  return invalidArgument(`${what} is not in the note. ${remedy}`, { candidates });
}
