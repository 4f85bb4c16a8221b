import type { Steps } from '../base/pace';
import type { Entry } from '../index/entry';
import { needOfRegex, type Need } from './fragments';
import { judgeByLabels } from './labels';
import { Needle } from './needle';
import { mayHold } from './phrase-filter';
import { countOf, nameLengthOf, slotOf } from './postings';
import type { Query } from './query';
import type { Scorer } from './scorer';
import type { Store } from './store';
import { combine, MAYBE, NO, YES, type Verdict } from './verdicts';
import { isInWord } from './words';

/** What a longer word, and a word one or two typos away, count for beside the word itself. */
const PREFIX_WEIGHT = 0.3;
const ONE_TYPO_WEIGHT = 0.6;
const TWO_TYPOS_WEIGHT = 0.35;
/** The commonest respellings of a word that are tried, for each number of typos. */
const RESPELLINGS = 8;
/** A shorter word is in the middle of too many others. */
const SHORTEST_INNER = 4;
/** A term in a title or alias adds this, and up to 1 more as the name gets shorter. */
const NAME_WEIGHT = 2;
const STEP_FILES = 64;

/** The files that a lookup found, in columns. They stay true when the index changes. */
export interface Hits {
  entries: Entry[];
  scores: Float64Array;
  places: Int32Array;
  widths: Int32Array;
  /** `MAYBE` where only the file's text can tell whether it matches. */
  verdicts: Uint8Array;
  /** 1 where the query may be one of the file's names. */
  named: Uint8Array;
}

interface Context {
  /** Inside an operator, where a term that is in the file may still be in the wrong place. */
  scoped: boolean;
  excluded: boolean;
}

/** Answers a query as far as the index can, without reading any text. */
export class Lookup {
  /** For each needle that ranks, the number of visible files that hold its rarest term. */
  readonly frequencies = new Map<Needle, number>();
  /** The words that a near match was found by, in place of the query's. */
  readonly respellings: string[] = [];
  private termsRanked = 0;

  constructor(
    private readonly scorer: Scorer,
    /** The number of terms in the query. */
    private readonly queryLength: number,
  ) {}

  /** Every visible file that matches, and some that may not. */
  *candidates(query: Query): Steps<Hits> {
    return this.hits(yield* this.verdicts(query, { scoped: false, excluded: false }));
  }

  /** Every visible file that meets the need, and some that may not. */
  *holders(need: Need): Steps<Entry[]> {
    return this.hits(yield* this.meeting(need)).entries;
  }

  /** Every visible file with one of the words' terms or a near spelling, scored by how many of them it has. */
  *nearest(words: readonly Needle[]): Steps<Hits> {
    const { visible, scratch } = this.scorer;
    const terms = new Set(words.flatMap((word) => word.terms));
    const held = new Uint16Array(visible.length);
    for (const term of terms) {
      const found = new Uint8Array(visible.length);
      const needle = new Needle(term, false);
      const known = yield* this.findTerm(term, needle.isPrefix, 1, found, 1);
      if (known > 0) this.frequencies.set(needle, known);
      if (isInWord(term, 0) && /\D/.test(term)) yield* this.findRespellings(term, found, known);
      for (let slot = 0; slot < held.length; slot++) held[slot] = (held[slot] ?? 0) + (found[slot] ?? 0);
      yield;
    }
    const verdicts = new Uint8Array(held.length);
    for (let slot = 0; slot < held.length; slot++) {
      if (held[slot] === 0) continue;
      scratch.scores[slot] = ((scratch.scores[slot] ?? 0) * (held[slot] ?? 0)) / terms.size;
      verdicts[slot] = YES;
    }
    return this.hits(verdicts);
  }

  private hits(verdicts: Uint8Array): Hits {
    const { visible, store, scratch } = this.scorer;
    const { slots } = scratch;
    let count = 0;
    for (let slot = 0; slot < verdicts.length; slot++) {
      if (verdicts[slot] !== NO && visible[slot] === 1) slots[count++] = slot;
    }
    const hits: Hits = {
      entries: new Array<Entry>(count),
      scores: new Float64Array(count),
      places: new Int32Array(count),
      widths: new Int32Array(count),
      verdicts: new Uint8Array(count),
      named: new Uint8Array(count),
    };
    for (let at = 0; at < count; at++) {
      const slot = slots[at] ?? 0;
      hits.entries[at] = store.entries[slot] as Entry;
      hits.scores[at] = scratch.scores[slot] ?? 0;
      hits.places[at] = scratch.seen[slot] ?? 0;
      hits.widths[at] = store.widths[slot] ?? 0;
      hits.verdicts[at] = verdicts[slot] ?? NO;
      hits.named[at] = Number(this.termsRanked > 0 && (scratch.named[slot] ?? 0) >= this.termsRanked);
    }
    return hits;
  }

  private *verdicts(query: Query, context: Context): Steps<Uint8Array> {
    yield;
    switch (query.kind) {
      case 'text':
        return yield* this.findNeedle(query.needle, context);
      case 'and':
      case 'or': {
        let verdicts: Uint8Array | undefined;
        for (const part of query.parts) verdicts = combine(query.kind, yield* this.verdicts(part, context), verdicts);
        return verdicts ?? this.unknown();
      }
      case 'not': {
        const verdicts = yield* this.verdicts(query.query, { ...context, excluded: !context.excluded });
        return verdicts.map((verdict) => YES - verdict);
      }
      case 'regex':
        return yield* this.meeting(needOfRegex(query.regex.source));
      default: {
        const verdicts = this.unknown();
        if (query.kind === 'field' && query.field !== 'file' && query.field !== 'path') {
          combine('and', verdicts, yield* this.verdicts(query.query, { ...context, scoped: true }));
        }
        const judge = judgeByLabels(query);
        for (let from = 0; judge && from < verdicts.length; from += STEP_FILES) {
          this.settle(verdicts, from, judge);
          yield;
        }
        return verdicts;
      }
    }
  }

  /** `MAYBE` for each visible file that meets the need. */
  private *meeting(need: Need): Steps<Uint8Array> {
    const { store, visible } = this.scorer;
    if (typeof need !== 'string') {
      let verdicts: Uint8Array | undefined;
      for (const part of need.parts) verdicts = combine(need.kind, yield* this.meeting(part), verdicts);
      return verdicts ?? this.unknown();
    }
    const verdicts = new Uint8Array(visible.length);
    const terms = isInWord(need, 0) ? yield* store.dictionary.containing(need, true) : [store.dictionary.find(need)];
    for (const posting of yield* this.scorer.merged(terms)) verdicts[slotOf(posting)] = MAYBE;
    return verdicts;
  }

  private settle(verdicts: Uint8Array, from: number, judge: (entry: Entry) => Verdict): void {
    const { store, visible } = this.scorer;
    for (let slot = from; slot < Math.min(verdicts.length, from + STEP_FILES); slot++) {
      if (verdicts[slot] === MAYBE && visible[slot] === 1) verdicts[slot] = judge(store.entries[slot] as Entry);
    }
  }

  private unknown(): Uint8Array {
    return new Uint8Array(this.scorer.visible.length).fill(MAYBE);
  }

  private *findNeedle(needle: Needle, { scoped, excluded }: Context): Steps<Uint8Array> {
    const mark = needle.isOneTerm && !scoped ? YES : MAYBE;
    let verdicts: Uint8Array | undefined;
    let rarest = Infinity;
    for (const [position, term] of needle.terms.entries()) {
      const found = new Uint8Array(this.scorer.visible.length);
      const isPrefix = needle.isPrefix && position === needle.terms.length - 1;
      rarest = Math.min(rarest, yield* this.findTerm(term, isPrefix, excluded ? 0 : 1, found, mark));
      verdicts = combine('and', found, verdicts);
      yield;
    }
    if (verdicts && needle.fingerprints.length > 0) applyPhraseFilters(verdicts, needle, this.scorer.store);
    if (!excluded) this.frequencies.set(needle, rarest);
    return verdicts ?? this.unknown();
  }

  private *findTerm(term: string, isPrefix: boolean, weight: number, found: Uint8Array, mark: number): Steps<number> {
    const { dictionary } = this.scorer.store;
    if (weight > 0) this.termsRanked++;
    const whole = yield* this.add([dictionary.find(term)], weight, found, mark);
    if (!isPrefix) return whole;
    return yield* this.add(dictionary.extending(term), weight * PREFIX_WEIGHT, found, mark, whole);
  }

  /** Words a typo or two away and, when no file has the word, compounds that hold it. */
  private *findRespellings(word: string, found: Uint8Array, known: number): Steps {
    const { dictionary } = this.scorer.store;
    const near = yield* dictionary.near(word);
    const [oneAway, twoAway] = [1, 2].map((apart) => near.flatMap(({ term, typos }) => (typos === apart ? term : [])));
    const inner = known === 0 && word.length >= SHORTEST_INNER ? yield* dictionary.containing(word) : [];
    const groups = [
      { terms: oneAway, weight: ONE_TYPO_WEIGHT, most: RESPELLINGS },
      { terms: inner, weight: ONE_TYPO_WEIGHT, most: Infinity },
      { terms: twoAway, weight: TWO_TYPOS_WEIGHT, most: RESPELLINGS },
    ];
    for (const { terms = [], weight, most } of groups) {
      const chosen = (yield* this.scorer.visibleAmong(terms)).slice(0, most);
      const isFirst = known === 0;
      if (isFirst && chosen[0]) this.respellings.push(dictionary.textOf(chosen[0]));
      for (const term of isFirst || terms === inner ? chosen.slice(0, RESPELLINGS * 4) : []) {
        this.frequencies.set(new Needle(dictionary.textOf(term), true), this.scorer.read(term));
      }
      known = yield* this.add(chosen, isFirst ? weight : weight * PREFIX_WEIGHT, found, 1, known);
    }
  }

  /**
   * Treats `terms` as one: sets `found` to `mark` for each visible file that holds any, and adds to its score.
   * `known` is the number of files that closer spellings found. They count as holding this term too, and score again only
   * if it is in one of their names.
   * Returns the number of files found by now.
   */
  private *add(terms: readonly number[], weight: number, found: Uint8Array, mark: number, known = 0): Steps<number> {
    return this.score(yield* this.scorer.merged(terms), weight, found, mark, known);
  }

  private score(postings: Int32Array, weight: number, found: Uint8Array, mark: number, known: number): number {
    const { scorer } = this;
    const { scores, named, seen, places } = scorer.scratch;
    let frequency = known;
    for (let at = 0; at < postings.length; at++) if (found[slotOf(postings[at] ?? 0)] === 0) frequency++;
    const rarity = weight * scorer.rarity(frequency);
    for (let at = 0; at < postings.length; at++) {
      const posting = postings[at] ?? 0;
      const slot = slotOf(posting);
      const nameLength = nameLengthOf(posting);
      const inText = found[slot] === 0 ? scorer.inText(slot, countOf(posting)) : 0;
      const inName = nameLength === 0 ? 0 : NAME_WEIGHT + 1 / nameLength;
      scores[slot] = (scores[slot] ?? 0) + rarity * (inText + inName);
      if (weight > 0 && nameLength > 0 && nameLength <= this.queryLength) named[slot] = (named[slot] ?? 0) + 1;
      if (weight > 0) seen[slot] = (seen[slot] ?? 0) | (places[at] ?? 0);
      found[slot] = mark;
    }
    return frequency;
  }
}

function applyPhraseFilters(verdicts: Uint8Array, needle: Needle, { filters }: Store): void {
  for (let slot = 0; slot < verdicts.length; slot++) {
    const filter = verdicts[slot] === MAYBE && filters[slot];
    if (filter && !mayHold(filter, needle.fingerprints)) verdicts[slot] = NO;
  }
}
