import { runPaced, type Steps } from '../base/pace';
import { Ranking } from '../base/ranking';
import type { Entry } from '../index/entry';
import { matchingLines, type LinesWanted, type MatchingLine } from './matching-lines';
import { snippetOf, type Snippet, type Whereabouts } from './snippet';

export interface Found extends Whereabouts {
  entry: Entry;
  score: number;
}

/** What one way of searching found, in no order. */
export interface Ranked {
  found: Found[];
  /** How many files matched, if `found` may hold only the best of them. */
  total?: number;
  /** Present when the matches are only partial or near ones, and says so. */
  notice?: string;
}

export type Match = Snippet & {
  path: string;
  score: number;
  /** On request: some of the lines that match, and how many do. */
  lines?: MatchingLine[];
  total_lines?: number;
};

export function nearNotice(words: number, respellings: readonly string[]): string {
  const missed = words > 1 ? 'all of these words' : 'this word';
  const tried = respellings.length > 0 ? ` Also tried: ${respellings.join(', ')}.` : '';
  return `No file has ${missed}. These are the best partial and near matches.${tried}`;
}

export function precedes(a: Found, b: Found): boolean {
  return wouldPrecede(a.entry, a.score, b);
}

/** `precedes`, for a file that has not been made a `Found`. */
export function wouldPrecede(entry: Entry, score: number, other: Found): boolean {
  return score > other.score || (score === other.score && entry.path < other.entry.path);
}

/** The files that matched, best first and then in path order. Only the ranks asked for are sorted and read. */
export class Results {
  private readonly ranking: Ranking;

  private readonly found: Found[];
  readonly total: number;
  readonly notice?: string;
  /** Whether no file matched as written, so that these are partial or near matches. */
  readonly areNear: boolean;

  constructor({ found, total = found.length, notice }: Ranked, ...moreNotices: (string | undefined)[]) {
    this.found = found;
    this.total = total;
    this.areNear = notice !== undefined;
    this.notice = [notice, ...moreNotices].filter(Boolean).join(' ') || undefined;
    this.ranking = new Ranking(found.length, (a, b) => precedes(found[a] as Found, found[b] as Found));
  }

  /** Up to `count` matches, from rank `first` (counted from 0). With `lines`, no more than their characters allow. */
  matches(first: number, count: number, lines?: LinesWanted): Promise<Match[]> {
    return runPaced(this.render(first, Math.min(this.total, first + count), lines));
  }

  private *render(first: number, end: number, wanted?: LinesWanted): Steps<Match[]> {
    const matches: Match[] = [];
    let characters = wanted?.characters ?? Infinity;
    for (const item of (yield* this.ranking.first(end)).slice(first)) {
      const found = this.found[item] as Found;
      const { entry, score, sought } = found;
      const match: Match = {
        path: entry.path,
        score: Number(score.toPrecision(4)),
        ...(yield* snippetOf(entry, found)),
      };
      if (wanted) {
        const { lines, total } = yield* matchingLines(entry, sought?.clues ?? [], wanted);
        Object.assign(match, { lines, total_lines: total });
        characters -= JSON.stringify(match).length;
      }
      // A file that does not fit is left whole for the next page.
      if (characters < 0 && matches.length > 0) break;
      matches.push(match);
      yield;
    }
    return matches;
  }
}
