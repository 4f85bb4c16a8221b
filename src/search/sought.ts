import { isPartOfText } from './fields';
import type { Needle } from './needle';
import { soughtPatterns, type Operator, type Pattern, type Query } from './query';

/** One thing that a match may be shown by. */
export interface Clue {
  /** Any of these counts: the forms of one word. */
  patterns: readonly Pattern[];
  weight: number;
  /** The `line:`, `block:`, `section:` or task operator that it stands in. */
  operator?: Operator;
}

/** What to look for in a file's text, to show why it matched. */
export interface Sought {
  /** Heaviest first. */
  clues: readonly Clue[];
  /** A question is shown by a passage, and any other query by one line. */
  isQuestion: boolean;
}

export const NOTHING_SOUGHT: Sought = { clues: [], isQuestion: true };

/** For a query that is matched as written. Any two words outweigh one, and a rare word outweighs a common one. */
export function soughtBy(query: Query, frequencies: ReadonlyMap<Needle, number>): Sought {
  const clues = placedPatterns(query).map(({ pattern, operator }) => {
    const frequency = (pattern.kind === 'text' && frequencies.get(pattern.needle)) || 0;
    return { patterns: [pattern], weight: 1 + 0.1 / (1 + frequency), operator };
  });
  return { clues: clues.sort((a, b) => b.weight - a.weight), isQuestion: false };
}

/** For files that several rankings found. The clues of each ranking weigh the same together. */
export function allSought(parts: readonly (Sought | undefined)[]): Sought {
  const clues = parts.flatMap(({ clues: own } = NOTHING_SOUGHT) => {
    const total = own.reduce((sum, { weight }) => sum + weight, 0);
    return own.map((clue) => ({ ...clue, weight: clue.weight / total }));
  });
  return {
    clues: clues.sort((a, b) => b.weight - a.weight),
    isQuestion: parts.some((part) => part?.isQuestion ?? true),
  };
}

export function holdsRegex(clues: readonly Clue[]): boolean {
  return clues.some(({ patterns }) => patterns[0]?.kind === 'regex');
}

function placedPatterns(query: Query): { pattern: Pattern; operator?: Operator }[] {
  if (query.kind === 'and' || query.kind === 'or') return query.parts.flatMap(placedPatterns);
  const operator = query.kind === 'field' && isPartOfText(query.field) && query.field !== 'content' ? query : undefined;
  return soughtPatterns(query).map((pattern) => ({ pattern, operator }));
}
