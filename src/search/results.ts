import { runPaced, type Steps } from '../base/pace';
import { Ranking } from '../base/ranking';
import type { Entry } from '../index/entry';
import type { Span } from '../markdown/note';
import type { Pattern } from './query';
import { snippetOf, type Snippet } from './snippet';

export interface Found {
  entry: Entry;
  score: number;
  /** The part of its text that it was found by. */
  focus?: Span;
  /** What to look for in its text, to show it. Without any, it is shown by the start of `focus`. */
  sought?: readonly Pattern[];
}

/** What one way of searching found, in no order. */
export interface Ranked {
  found: Found[];
  /** Present when the matches are only partial or near ones, and says so. */
  notice?: string;
}

export interface Match extends Snippet {
  path: string;
  score: number;
}

/** The files that matched, best first and then in path order. Only the ranks asked for are sorted and read. */
export class Results {
  private readonly ranking: Ranking;

  private readonly found: Found[];
  readonly notice?: string;

  constructor({ found, notice }: Ranked, ...moreNotices: (string | undefined)[]) {
    this.found = found;
    this.notice = [notice, ...moreNotices].filter(Boolean).join(' ') || undefined;
    this.ranking = new Ranking(found.length, (a, b) => {
      const first = found[a] as Found;
      const second = found[b] as Found;
      return first.score > second.score || (first.score === second.score && first.entry.path < second.entry.path);
    });
  }

  get total(): number {
    return this.found.length;
  }

  /** Up to `count` matches, from rank `first` (counted from 0). */
  matches(first: number, count: number): Promise<Match[]> {
    return runPaced(this.render(first, Math.min(this.total, first + count)));
  }

  private *render(first: number, end: number): Steps<Match[]> {
    const matches: Match[] = [];
    for (let steps = 1; !this.ranking.has(end); steps++) {
      this.ranking.step();
      if (steps % 1024 === 0) yield;
    }
    for (const item of this.ranking.ranked.slice(first, end)) {
      const { entry, score, focus, sought = [] } = this.found[item] as Found;
      const snippet = yield* snippetOf(entry, sought, focus);
      matches.push({ path: entry.path, score: Number(score.toPrecision(4)), ...snippet });
    }
    return matches;
  }
}
