import type { Steps } from '../base/pace';
import { ANY_CASE, SAME_CASE, type Folding } from './fold';
import { fingerprintsOf } from './phrase-filter';
import { isInWord, LONGEST_TERM, termsOf } from './words';

/** Characters compared between two chances to pause. */
const STEP_WORK = 100_000;

/** A word or phrase to find. It starts where a word starts; unless quoted, its last word may go on. */
export class Needle {
  readonly folding: Folding;
  readonly text: string;
  /** What the index holds for every text that contains it. */
  readonly terms: readonly string[];
  readonly fingerprints: readonly number[];
  /** Whether its last word also matches longer words that begin so. A single letter does not. */
  readonly isPrefix: boolean;
  /** Whether the index alone can tell that a file contains it. */
  readonly isOneTerm: boolean;
  /** Whether it holds no white space. */
  readonly isOneWord: boolean;
  /** Whether it was typed with no quotes and no demand on letter case. */
  readonly plain: boolean;

  constructor(
    /** As it was typed. */
    readonly source: string,
    readonly quoted: boolean,
    matchCase = false,
  ) {
    this.folding = matchCase ? SAME_CASE : ANY_CASE;
    const text = (this.text = this.folding.text(source));
    this.terms = termsOf(matchCase ? ANY_CASE.text(source) : text);
    this.fingerprints = fingerprintsOf(source);
    this.isPrefix = !quoted && isInWord(text, text.length - 1) && isInWord(text, text.length - 2);
    this.isOneWord = !/\s/.test(text);
    this.plain = !quoted && !matchCase;
    this.isOneTerm = !matchCase && this.terms[0] === text && text.length < LONGEST_TERM;
  }

  /** Its first offset in folded text, or -1. */
  *search(folded: string, from = 0): Steps<number> {
    const { text } = this;
    const startsWord = isInWord(text, 0);
    const endsWord = !this.isPrefix && isInWord(text, text.length - 1);
    let work = 0;
    for (let at = folded.indexOf(text, from); at >= 0; at = folded.indexOf(text, at + 1)) {
      if (!(startsWord && isInWord(folded, at - 1)) && !(endsWord && isInWord(folded, at + text.length))) return at;
      work += text.length;
      if (work > STEP_WORK) {
        work = 0;
        yield;
      }
    }
    return -1;
  }
}
