import type { Steps } from '../base/pace';
import { Closeness } from './closeness';
import { KINDS, type Forms } from './forms';
import { countOf, IN_HEADING, nameLengthOf, PARTS, slotOf } from './postings';
import type { Scorer } from './scorer';

/** What each kind of form counts for. */
const FORM_WEIGHTS = { own: 1, inflected: 0.8, longer: 0.3, respelled: 0.6 } satisfies Record<keyof Forms, number>;
/** A word in a title or alias adds `weight`, and its part of what all the words of that name share. */
const NAME = { weight: 0.5, shared: 1.5 };
/** A word that is in no name but in a heading adds this. */
const HEADING_WEIGHT = 0.3;
/** A word in the opening of a file, which tends to say what the file is about, adds this. */
const OPENING = { characters: 1000, weight: 0.4 };

/**
 * Adds the words of a question to the scores of the visible files, one at a time. A word scores by BM25, and more in a
 * name, a heading or the opening.
 */
export class WordScores {
  readonly closeness: Closeness;
  /** The files that hold a telling word, in no order. */
  readonly slots: number[] = [];
  /** By slot: how many of the telling words it holds, and how many of them as they were typed. */
  readonly held: Uint16Array;
  readonly heldAsTyped: Uint16Array;
  /** The number of files that hold the commonest of them as it was typed. */
  commonest = 1;
  private words = 0;

  constructor(
    private readonly scorer: Scorer,
    /** The number of terms in the question, as a name's are counted. */
    private readonly length: number,
  ) {
    const slots = scorer.visible.length;
    this.closeness = new Closeness(slots);
    this.held = new Uint16Array(slots);
    this.heldAsTyped = new Uint16Array(slots);
  }

  /** Returns what the word's closest form is worth. A word that does not tell makes no file a match, so those come last. */
  *add(forms: Partial<Forms>, weight: number, tells: boolean): Steps<number> {
    const { scorer } = this;
    const holders: number[] = [];
    // A word is as common as all its inflections together. A more distant form is as common as all closer ones too.
    const { own = [], inflected = [] } = forms;
    const frequency = inflected.length > 0 ? (yield* scorer.merged([...own, ...inflected])).length : 0;
    let closest = 0;
    for (const kind of KINDS.filter((one) => forms[one]?.length)) {
      const postings = yield* scorer.merged(forms[kind] ?? []);
      const files = Math.max(frequency, holders.length + this.newAmong(postings));
      const worth = weight * FORM_WEIGHTS[kind] * scorer.rarity(files);
      closest ||= worth;
      if (tells && kind === 'own') this.countAsTyped(postings);
      this.gather(postings, worth, holders, tells);
      yield;
    }
    this.score(holders, tells);
    this.words++;
    return closest;
  }

  private newAmong(postings: Int32Array): number {
    const { worths } = this.scorer.scratch.word;
    let count = 0;
    for (let at = 0; at < postings.length; at++) if (worths[slotOf(postings[at] ?? 0)] === 0) count++;
    return count;
  }

  private countAsTyped(postings: Int32Array): void {
    const { heldAsTyped } = this;
    for (let at = 0; at < postings.length; at++) {
      const slot = slotOf(postings[at] ?? 0);
      heldAsTyped[slot] = (heldAsTyped[slot] ?? 0) + 1;
    }
    this.commonest = Math.max(this.commonest, postings.length);
  }

  /** In each file the word is worth what its closest form is, and the other forms add to its count. */
  private gather(postings: Int32Array, worth: number, holders: number[], tells: boolean): void {
    const { word, named, places } = this.scorer.scratch;
    const { worths, counts, inNames } = word;
    for (let at = 0; at < postings.length; at++) {
      const posting = postings[at] ?? 0;
      const slot = slotOf(posting);
      if (!tells && this.held[slot] === 0) continue;
      if (worths[slot] === 0) {
        holders.push(slot);
        worths[slot] = worth;
      }
      counts[slot] = (counts[slot] ?? 0) + (countOf(posting) * worth) / (worths[slot] ?? worth);
      word.places[slot] = (word.places[slot] ?? 0) | (places[at] ?? 0);
      const nameLength = nameLengthOf(posting);
      const inName = nameLength > 0 ? NAME.weight + NAME.shared / nameLength : posting & IN_HEADING && HEADING_WEIGHT;
      inNames[slot] = Math.max(inNames[slot] ?? 0, worth * inName);
      if (nameLength > 0 && nameLength <= this.length && named[slot] === this.words) named[slot] = this.words + 1;
    }
  }

  private score(holders: readonly number[], tells: boolean): void {
    const { scorer, held } = this;
    const { scores, seen, word } = scorer.scratch;
    const { worths, counts, inNames, places } = word;
    for (const slot of holders) {
      const worth = worths[slot] ?? 0;
      const at = places[slot] ?? 0;
      let score = worth * scorer.inText(slot, counts[slot] ?? 0) + (inNames[slot] ?? 0);
      if (tells) {
        score += worth * this.inOpening(slot, at);
        if (held[slot] === 0) this.slots.push(slot);
        held[slot] = (held[slot] ?? 0) + 1;
        seen[slot] = (seen[slot] ?? 0) | at;
        this.closeness.add(slot, at, worth);
      }
      scores[slot] = (scores[slot] ?? 0) + score;
      worths[slot] = counts[slot] = inNames[slot] = places[slot] = 0;
    }
  }

  private inOpening(slot: number, places: number): number {
    const { bodyStarts, widths } = this.scorer.store;
    const width = widths[slot] ?? 1;
    const parts = Math.ceil(((bodyStarts[slot] ?? 0) + OPENING.characters) / width);
    const isThere = places << Math.max(0, PARTS - parts) !== 0;
    return isThere ? OPENING.weight * Math.min(1, OPENING.characters / width) : 0;
  }
}
