import type { Entry } from '../../index/entry';
import type { Span } from '../../markdown/note';
import type { Found, Ranked } from '../results';

/** Every file is somewhat near to any query, so a ranking by meaning is only this many. */
const NEAREST = 50;
/** Texts that are less alike than this are unrelated. Some models never go so low. */
const UNRELATED = 0.15;

/** Collects the similarities of files to one query, and keeps the nearest. */
export class Nearest {
  private found: Found[] = [];
  /** The similarity of the nearest file that is left out. */
  private floor = UNRELATED;

  offer(entry: Entry, score: number, focus: Span | undefined): void {
    if (score > this.floor && this.found.push({ entry, score, focus }) % (4 * NEAREST) === 0) this.trim();
  }

  /**
   * Each scores how far it stands above the nearest one that is left out, which makes the scores of models alike,
   * whether their similarities spread widely or crowd together.
   */
  ranked(): Ranked {
    this.trim();
    return { found: this.found.map((one) => ({ ...one, score: one.score - this.floor })) };
  }

  /** Files that tie for the last place all stay. */
  private trim(): void {
    const scores = Float64Array.from(this.found, ({ score }) => score).sort();
    const last = scores.at(-NEAREST) ?? this.floor;
    this.floor = scores.findLast((score) => score < last) ?? this.floor;
    this.found = this.found.filter(({ score }) => score > this.floor);
  }
}
