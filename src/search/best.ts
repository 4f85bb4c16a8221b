import type { Entry } from '../index/entry';
import { precedes, type Found, type Ranked } from './results';

/** Sorting is one step, so all are kept when more than this many are wanted. */
const MOST_SORTED = 1000;

/** Counts the files that match, and keeps the best few, so that a common word does not make an object for each file. */
export class Best {
  private readonly found: Found[] = [];
  private readonly scores: number[] = [];
  /** A file that does not precede this one is not wanted. */
  private last?: Found;

  constructor(private readonly wanted: number) {}

  /** Counts a match. If it is true, `keep` the match. */
  count(entry: Entry, score: number): boolean {
    const { last } = this;
    this.scores.push(score);
    return !last || score > last.score || (score === last.score && entry.path < last.entry.path);
  }

  keep(match: Found): void {
    const { found, wanted } = this;
    if (found.push(match) < 2 * wanted || wanted > MOST_SORTED) return;
    found.sort((a, b) => (precedes(a, b) ? -1 : 1)).length = wanted;
    this.last = found.at(-1);
  }

  /** Leaves out the matches that score less than `share` of the best. */
  ranked(share = 0): Ranked {
    const least = share * this.found.reduce((most, { score }) => Math.max(most, score), 0);
    const total = share > 0 ? this.scores.filter((score) => score >= least).length : this.scores.length;
    return { found: this.found.filter(({ score }) => score >= least), total };
  }
}
