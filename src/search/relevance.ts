import type { Steps } from '../base/pace';
import type { Entry } from '../index/entry';
import { Closeness } from './closeness';
import { formsOf, isFiller, languagesOf, type Forms } from './forms';
import { nameBonus } from './names';
import { Needle } from './needle';
import { countOf, IN_HEADING, nameLengthOf, PARTS, slotOf } from './postings';
import { wordsOf, type Word } from './question';
import { nearNotice, type Found, type Ranked } from './results';
import type { Scorer } from './scorer';
import type { Clue } from './sought';

/** What a filler counts for, beside a word that tells. */
const FILLER_WEIGHT = 0.1;
/** What each kind of form counts for, closest first. */
const FORM_WEIGHTS = { own: 1, inflected: 0.8, longer: 0.3, respelled: 0.6 } satisfies Record<keyof Forms, number>;
const KINDS = Object.keys(FORM_WEIGHTS) as (keyof Forms)[];
/** A word in a title or alias adds `weight`, and its part of what all the words of that name share. */
const NAME = { weight: 0.5, shared: 1.5 };
/** A word that is in no name but in a heading adds this. */
const HEADING_WEIGHT = 0.3;
/** A word in the opening of a file, which tends to say what the file is about, adds this. */
const OPENING = { characters: 1000, weight: 0.4 };
/** Words that share a sentence add this, and so do words that share a paragraph. */
const CLOSE_WEIGHT = 0.4;
const SENTENCE = 120;
const PARAGRAPH = 400;
/**
 * Rare words are not together by chance. When each word is in less than this share of the files, one that has them all
 * as they were typed scores for them again, however long it is: once at half of this share, twice at a third.
 */
const RARE_SHARE = 0.03;
/** The forms of a word that are looked for when a match is shown. */
const SHOWN_FORMS = 12;
const STEP_FILES = 2048;

/**
 * Ranks the visible files by how well they answer a question. Every file with one of its telling words is a match.
 * A word scores by BM25, and more in a name or in the opening; words score again for standing close together.
 */
export class Relevance {
  private readonly words: readonly Word[];
  /** The number of its terms, as a name's are counted. */
  private readonly length: number;
  private readonly closeness: Closeness;
  /** By slot: how many of the telling words it holds. */
  private readonly held: Uint16Array;
  /** By slot: how many of them it holds as they were typed. */
  private readonly heldAsTyped: Uint16Array;
  /** The number of files that hold the commonest of them so. */
  private commonest = 1;
  /** The number of words scored so far. */
  private scored = 0;
  private readonly clues: Clue[] = [];
  private readonly respellings: string[] = [];

  constructor(
    private readonly scorer: Scorer,
    private readonly question: string,
    needles: readonly Needle[],
  ) {
    this.words = wordsOf(needles);
    this.length = needles.reduce((sum, { terms }) => sum + terms.length, 0);
    const slots = scorer.visible.length;
    this.closeness = new Closeness(slots);
    this.held = new Uint16Array(slots);
    this.heldAsTyped = new Uint16Array(slots);
  }

  *rank(covers: (entry: Entry) => boolean): Steps<Ranked> {
    const { words, scorer } = this;
    const languages = languagesOf(words, scorer);
    const fillers = words.filter((word) => isFiller(word, languages));
    const telling = fillers.length < words.length ? words.filter((word) => !fillers.includes(word)) : fillers.splice(0);
    for (const word of telling) {
      const forms = yield* formsOf(word, languages, scorer);
      const weight = yield* this.score(forms, word.weight, true);
      if (weight > 0) this.clues.push({ patterns: this.patternsOf(forms), weight });
      if (forms.respelled[0]) this.respellings.push(scorer.store.dictionary.textOf(forms.respelled[0]));
    }
    for (const { term, weight } of fillers) {
      yield* this.score({ own: [scorer.store.dictionary.find(term)] }, weight * FILLER_WEIGHT, false);
    }
    return yield* this.matches(covers, telling);
  }

  /** Adds one word to the scores, and returns what its closest form is worth. */
  private *score(forms: Partial<Forms>, weight: number, tells: boolean): Steps<number> {
    const { scorer } = this;
    // By slot: the worth of the closest form that the file holds, its count, its score as a name, and its places.
    const { worths, counts, inNames, places } = scorer.scratch.word;
    const { scores, named } = scorer.scratch;
    const slots: number[] = [];
    // A word is as common as all its inflections together. A more distant form is as common as all closer ones too.
    const { own = [], inflected = [] } = forms;
    const frequency = inflected.length > 0 ? (yield* scorer.merged([...own, ...inflected])).length : 0;
    let closest = 0;
    for (const kind of KINDS) {
      const postings = yield* scorer.merged(forms[kind] ?? []);
      const files = slots.length + postings.reduce((sum, posting) => sum + Number(worths[slotOf(posting)] === 0), 0);
      const worth = weight * FORM_WEIGHTS[kind] * scorer.rarity(Math.max(frequency, files));
      if (postings.length > 0) closest ||= worth;
      if (tells && kind === 'own') this.countAsTyped(postings);
      for (let at = 0; at < postings.length; at++) {
        const posting = postings[at] ?? 0;
        const slot = slotOf(posting);
        if (worths[slot] === 0) {
          slots.push(slot);
          worths[slot] = worth;
        }
        counts[slot] = (counts[slot] ?? 0) + (countOf(posting) * worth) / (worths[slot] ?? worth);
        places[slot] = (places[slot] ?? 0) | (scorer.scratch.places[at] ?? 0);
        const nameLength = nameLengthOf(posting);
        const inName = nameLength > 0 ? NAME.weight + NAME.shared / nameLength : posting & IN_HEADING && HEADING_WEIGHT;
        inNames[slot] = Math.max(inNames[slot] ?? 0, worth * inName);
        if (nameLength > 0 && nameLength <= this.length && named[slot] === this.scored) named[slot] = this.scored + 1;
      }
      yield;
    }
    for (const slot of slots) {
      const worth = worths[slot] ?? 0;
      let score = worth * scorer.inText(slot, counts[slot] ?? 0) + (inNames[slot] ?? 0);
      if (tells) {
        score += worth * this.inOpening(slot, places[slot] ?? 0);
        this.held[slot] = (this.held[slot] ?? 0) + 1;
        this.closeness.add(slot, places[slot] ?? 0, worth);
      }
      scores[slot] = (scores[slot] ?? 0) + score;
      worths[slot] = counts[slot] = inNames[slot] = places[slot] = 0;
    }
    this.scored++;
    return closest;
  }

  private countAsTyped(postings: Int32Array): void {
    const { heldAsTyped } = this;
    for (const posting of postings) heldAsTyped[slotOf(posting)] = (heldAsTyped[slotOf(posting)] ?? 0) + 1;
    this.commonest = Math.max(this.commonest, postings.length);
  }

  private inOpening(slot: number, places: number): number {
    const { entries, widths } = this.scorer.store;
    const width = widths[slot] ?? 1;
    const parts = Math.ceil(((entries[slot]?.note.bodyStart ?? 0) + OPENING.characters) / width);
    const isThere = places << Math.max(0, PARTS - parts) !== 0;
    return isThere ? OPENING.weight * Math.min(1, OPENING.characters / width) : 0;
  }

  private *matches(covers: (entry: Entry) => boolean, telling: readonly Word[]): Steps<Ranked> {
    const { closeness, held, words } = this;
    const { store, scratch, files } = this.scorer;
    const sought = { clues: this.clues.sort((a, b) => b.weight - a.weight), isQuestion: true };
    const rareness = Math.max(0, (RARE_SHARE * files) / this.commonest - 1);
    const together = rareness * this.clues.reduce((sum, { weight }) => sum + weight, 0);
    const found: Found[] = [];
    let most = 0;
    for (let slot = 0; slot < held.length; slot++) {
      if (slot % STEP_FILES === 0) yield;
      const entry = held[slot] === 0 ? undefined : store.entries[slot];
      if (!entry || !covers(entry)) continue;
      let score = scratch.scores[slot] ?? 0;
      const width = store.widths[slot] ?? 1;
      if (held[slot] !== 1) score += CLOSE_WEIGHT * closeness.best(slot, width, SENTENCE);
      score += CLOSE_WEIGHT * closeness.best(slot, width, PARAGRAPH);
      if ((scratch.named[slot] ?? 0) >= words.length) score *= nameBonus(entry, this.question, this.length);
      if (this.heldAsTyped[slot] === telling.length) score += together;
      most = Math.max(most, held[slot] ?? 0);
      found.push({ entry, score, sought, near: Math.floor((entry.text.length * closeness.part) / PARTS) });
    }
    const isPartial = most < telling.filter(({ weight }) => weight === 1).length || this.respellings.length > 0;
    return { found, notice: isPartial && found.length > 0 ? nearNotice(words.length, this.respellings) : undefined };
  }

  /** A form that begins with another needs no pattern of its own. */
  private patternsOf(forms: Forms): Clue['patterns'] {
    const texts: string[] = [];
    for (const term of KINDS.flatMap((kind) => forms[kind])) {
      const text = this.scorer.store.dictionary.textOf(term);
      if (texts.length < SHOWN_FORMS && !texts.some((start) => start.length > 3 && text.startsWith(start)))
        texts.push(text);
    }
    return texts.map((text) => ({ kind: 'text', needle: new Needle(text, text.length <= 3) }));
  }
}
