import type { Steps } from '../base/pace';
import type { Entry } from '../index/entry';
import { Best } from './best';
import { formsOf, isFiller, KINDS, languagesOf, type Forms } from './forms';
import { nameBonus } from './names';
import { Needle } from './needle';
import type { Places } from './postings';
import { wordsOf, type Word } from './question';
import { nearNotice, type Ranked } from './results';
import type { Scorer } from './scorer';
import type { Clue } from './sought';
import { WordScores } from './word-scores';

/** What a filler counts for, beside a word that tells. */
const FILLER_WEIGHT = 0.1;
/** Words that share a sentence add this, and so do words that share a paragraph. */
const CLOSE_WEIGHT = 0.7;
const SENTENCE = 120;
const PARAGRAPH = 400;
/**
 * Rare words are not together by chance. When each word is in less than this share of the files, one that has them all
 * as they were typed scores for them again, however long it is: once at half of this share, twice at a third.
 */
const RARE_SHARE = 0.03;
/** A file whose parts are wider than this is shown from its best passage, and is not read for a better one. */
const WIDE_PART = 256;
/** The forms of a word that are looked for when a match is shown. */
const SHOWN_FORMS = 12;
/** A form this short is looked for as a whole word. A longer one also stands for the forms that begin with it. */
const SHORT_FORM = 3;
const STEP_WORK = 8192;

/**
 * Ranks the visible files by how well they answer a question. Every file with one of its telling words is a match.
 * Each word scores by itself, and words score again for standing close together.
 */
export class Relevance {
  private readonly words: readonly Word[];
  private readonly telling: readonly Word[];
  private readonly languages: ReturnType<typeof languagesOf>;
  /** The number of its terms, as a name's are counted. */
  private readonly length: number;
  private readonly scores: WordScores;

  constructor(
    private readonly scorer: Scorer,
    private readonly question: string,
    needles: readonly Needle[],
  ) {
    this.words = wordsOf(needles);
    this.languages = languagesOf(this.words, scorer);
    const telling = this.words.filter((word) => !isFiller(word, this.languages));
    this.telling = telling.length > 0 ? telling : this.words;
    this.length = needles.reduce((sum, { terms }) => sum + terms.length, 0);
    this.scores = new WordScores(scorer, this.length);
  }

  *rank(covers: (entry: Entry) => boolean, wanted: number): Steps<Ranked> {
    const { words, telling, scorer, scores } = this;
    const { dictionary, entries } = scorer.store;
    const clues: Clue[] = [];
    const respellings: string[] = [];
    for (const word of telling) {
      const forms = yield* formsOf(word, this.languages, scorer);
      const weight = yield* scores.add(forms, word.weight, true);
      if (weight > 0) clues.push({ patterns: this.patternsOf(forms), weight });
      if (forms.respelled[0]) respellings.push(dictionary.textOf(forms.respelled[0]));
    }
    for (const { term, weight } of words.filter((word) => !telling.includes(word))) {
      yield* scores.add({ own: [dictionary.find(term)] }, weight * FILLER_WEIGHT, false);
    }

    const sought = { clues: clues.sort((a, b) => b.weight - a.weight), isQuestion: true };
    const rareness = Math.max(0, (RARE_SHARE * scorer.files) / scores.commonest - 1);
    const together = rareness * clues.reduce((sum, { weight }) => sum + weight, 0);
    const best = new Best(wanted);
    let [most, work] = [0, 0];
    for (const slot of scores.slots) {
      const entry = entries[slot] as Entry;
      if (!covers(entry)) continue;
      const score = this.scoreOf(slot, entry, together);
      if (best.count(entry, score)) best.keep({ entry, score, sought, ...this.placesOf(slot) });
      most = Math.max(most, scores.held[slot] ?? 0);
      if ((work += scores.held[slot] ?? 0) < STEP_WORK) continue;
      work = 0;
      yield;
    }
    const isPartial = most < telling.filter(({ weight }) => weight === 1).length || respellings.length > 0;
    return { ...best.ranked(), notice: isPartial && most > 0 ? nearNotice(words.length, respellings) : undefined };
  }

  private scoreOf(slot: number, entry: Entry, together: number): number {
    const { closeness, held, heldAsTyped } = this.scores;
    const { scratch, store } = this.scorer;
    const width = store.widths[slot] ?? 1;
    let score = scratch.scores[slot] ?? 0;
    if (held[slot] !== 1) {
      score += CLOSE_WEIGHT * (closeness.best(slot, width, SENTENCE) + closeness.best(slot, width, PARAGRAPH));
    }
    if (scratch.named[slot] === this.words.length) score *= nameBonus(entry, this.question, this.length);
    return heldAsTyped[slot] === this.telling.length ? score + together : score;
  }

  /** Of the file that was scored last. */
  private placesOf(slot: number): Places {
    const { closeness, held } = this.scores;
    const width = this.scorer.store.widths[slot] ?? 1;
    const places = this.scorer.scratch.seen[slot] ?? 0;
    return { places: held[slot] !== 1 && width > WIDE_PART ? places & closeness.passage : places, width };
  }

  private patternsOf(forms: Forms): Clue['patterns'] {
    const texts: string[] = [];
    for (const term of KINDS.flatMap((kind) => forms[kind])) {
      const text = this.scorer.store.dictionary.textOf(term);
      const isCovered = texts.some((start) => start.length > SHORT_FORM && text.startsWith(start));
      if (!isCovered && texts.push(text) === SHOWN_FORMS) break;
    }
    return texts.map((text) => ({ kind: 'text', needle: new Needle(text, text.length <= SHORT_FORM) }));
  }
}
