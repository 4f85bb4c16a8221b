import { runPaced, type Steps } from '../base/pace';
import type { Entry } from '../index/entry';
import type { Span } from '../markdown/note';
import type { Pattern } from './query';
import { snippetOf, type Snippet } from './snippet';

export interface Found {
  entry: Entry;
  score: number;
  focus?: Span;
}

export interface Match extends Snippet {
  path: string;
  score: number;
}

/** The files that matched, best first and then in path order. Only the ranks asked for are sorted and read. */
export class Results {
  /** 1 at each rank whose file is in place, with all better ones before it. */
  private readonly placed: Uint8Array;

  constructor(
    private readonly found: Found[],
    private readonly patterns: readonly Pattern[],
    /** Present when the matches are only partial or near ones, and says so. */
    readonly notice?: string,
  ) {
    this.placed = new Uint8Array(found.length);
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
    for (let rank = first; rank < end; rank++) {
      while (this.placed[rank] === 0) {
        this.partitionAround(rank);
        yield;
      }
      const { entry, score, focus } = this.at(rank);
      const snippet = yield* snippetOf(entry, this.patterns, focus);
      matches.push({ path: entry.path, score: Number(score.toPrecision(4)), ...snippet });
    }
    return matches;
  }

  /** One round of quickselect. The order is total, so the random pivot changes only the time taken. */
  private partitionAround(rank: number): void {
    const start = this.placed.lastIndexOf(1, rank) + 1;
    const after = this.placed.indexOf(1, rank);
    const last = (after < 0 ? this.total : after) - 1;
    this.swap(start + Math.floor(Math.random() * (last - start + 1)), last);
    const pivot = this.at(last);
    let better = start;
    for (let at = start; at < last; at++) {
      const { score, entry } = this.at(at);
      if (score > pivot.score || (score === pivot.score && entry.path < pivot.entry.path)) this.swap(at, better++);
    }
    this.swap(better, last);
    this.placed[better] = 1;
  }

  private at(position: number): Found {
    return this.found[position] as Found;
  }

  private swap(a: number, b: number): void {
    const first = this.at(a);
    this.found[a] = this.at(b);
    this.found[b] = first;
  }
}
