import type { Entry } from '../index/entry';
import { precedes, wouldPrecede, type Found, type Ranked } from './results';

/** Sorting is one step, so all are kept when more than this many are wanted. */
const MOST_SORTED = 1000;

/** Counts the files that match, and keeps the best few, so that a common word does not make an object for each file. */
export class Best {
  private readonly found: Found[] = [];
  private total = 0;
  /** Of all matches. Needed only to count those within a share of the best. */
  private readonly scores: number[] = [];
  /** A file that does not precede this one is not wanted. */
  private last?: Found;

  /** @param share A file that scores less than this share of the best one is no match. */
  constructor(
    private readonly wanted: number,
    private readonly share = 0,
  ) {}

  /** Counts a match. If it is true, `keep` the match. */
  count(entry: Entry, score: number): boolean {
    const { last } = this;
    this.total++;
    if (this.share > 0) this.scores.push(score);
    return !last || wouldPrecede(entry, score, last);
  }

  keep(match: Found): void {
    const { found, wanted } = this;
    if (found.push(match) < 2 * wanted || wanted > MOST_SORTED) return;
    found.sort((a, b) => (precedes(a, b) ? -1 : 1)).length = wanted;
    this.last = found.at(-1);
  }

  ranked(): Ranked {
    const { found, total, share, scores } = this;
    if (share === 0) return { found, total };
    const least = share * found.reduce((most, { score }) => Math.max(most, score), 0);
    const tooLow = scores.reduce((count, score) => count + Number(score < least), 0);
    return { found: found.filter(({ score }) => score >= least), total: total - tooLow };
  }
}
