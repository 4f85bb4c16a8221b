import { withRoom } from '../base/lists';
import type { Steps } from '../base/pace';
import { countOf, merge, nameLengthOf, slotOf } from './postings';
import type { Store } from './store';

/** BM25's saturation and length normalisation. */
const K1 = 1.2;
const B = 0.75;
/** A term in a title or alias adds this, and up to 1 more as the name gets shorter. Text alone gives under K1 + 1. */
const NAME_WEIGHT = 2;
const STEP_WORK = 50_000;

/** Working space by slot. Lookups run one at a time, so each uses the last one's. */
export class Scratch {
  scores = new Float64Array(0);
  /** How many of the query's terms are in a name that is no longer than the query. */
  named = new Int32Array(0);
  /** What `Scorer.read` last read. */
  postings = new Int32Array(0);
  places = new Int32Array(0);
  /** The merged posting of each slot in `slots`. All 0 between two groups. */
  merged = new Int32Array(0);
  slots = new Int32Array(0);

  clear(size: number): void {
    this.scores = withRoom(this.scores, size).fill(0, 0, size);
    this.named = withRoom(this.named, size).fill(0, 0, size);
    this.postings = withRoom(this.postings, size);
    this.places = withRoom(this.places, size);
    this.merged = withRoom(this.merged, size);
    this.slots = withRoom(this.slots, size);
  }
}

/**
 * BM25 over the files that one caller sees. This is the only reader of postings for a query, and it drops hidden ones
 * before anything is counted. Counts are integers, so the order of slots and terms cannot round a score differently.
 */
export class Scorer {
  /** 1 at each slot that the caller may see. */
  readonly visible: Uint8Array;
  readonly files: number;
  readonly averageLength: number;

  constructor(
    readonly store: Store,
    mask: Uint8Array,
    readonly scratch: Scratch,
    /** The number of terms in the query. */
    private readonly queryLength: number,
  ) {
    const { ids, lengths } = store;
    const visible = (this.visible = new Uint8Array(ids.length));
    let files = 0;
    let length = 0;
    for (let slot = 0; slot < ids.length; slot++) {
      const id = ids[slot] ?? -1;
      if (id < 0 || id >= mask.length || mask[id] !== 1) continue;
      visible[slot] = 1;
      files++;
      length += lengths[slot] ?? 0;
    }
    this.files = files;
    this.averageLength = length / files || 1;
    scratch.clear(ids.length);
  }

  /** Puts a term's visible postings and their places in the scratch, and returns the number of files that hold it. */
  read(term: number): number {
    const { postings, places } = this.scratch;
    const count = this.store.postings.read(term, postings, places);
    let files = 0;
    for (let at = 0; at < count; at++) {
      const posting = postings[at] ?? 0;
      postings[files] = posting;
      places[files] = places[at] ?? 0;
      files += this.visible[slotOf(posting)] ?? 0;
    }
    return files;
  }

  /** BM25's weight for a term that this many files hold. */
  rarity(frequency: number): number {
    return Math.log(1 + (this.files - frequency + 0.5) / (frequency + 0.5));
  }

  /**
   * Treats `terms` as one: sets `found` to `mark` for each visible file that holds any, and adds to its score.
   * `known` is the number of files that closer spellings found. They count as holding this term too, and score again only
   * if it is in one of their names.
   * Returns the number of files found by now.
   */
  *add(terms: readonly number[], weight: number, found: Uint8Array, mark: number, known = 0): Steps<number> {
    let size = 0;
    let work = 0;
    for (const term of terms) {
      const count = this.read(term);
      size = this.gather(count, size);
      work += count + 8;
      if (work > STEP_WORK) {
        work = 0;
        yield;
      }
    }
    return this.score(size, weight, found, mark, known);
  }

  private gather(count: number, size: number): number {
    const { postings, merged, slots } = this.scratch;
    for (let at = 0; at < count; at++) {
      const posting = postings[at] ?? 0;
      const slot = slotOf(posting);
      const earlier = merged[slot] ?? 0;
      if (earlier === 0) slots[size++] = slot;
      merged[slot] = earlier === 0 ? posting : merge(earlier, posting);
    }
    return size;
  }

  private score(size: number, weight: number, found: Uint8Array, mark: number, known: number): number {
    const { merged, slots, scores, named } = this.scratch;
    const { lengths } = this.store;
    let frequency = known;
    for (let at = 0; at < size; at++) if (found[slots[at] ?? 0] === 0) frequency++;
    const rarity = weight * this.rarity(frequency);
    for (let at = 0; at < size; at++) {
      const slot = slots[at] ?? 0;
      const posting = merged[slot] ?? 0;
      const count = found[slot] === 0 ? countOf(posting) : 0;
      const nameLength = nameLengthOf(posting);
      const inText = (count * (K1 + 1)) / (count + K1 * (1 - B + (B * (lengths[slot] ?? 0)) / this.averageLength));
      const inName = nameLength === 0 ? 0 : NAME_WEIGHT + 1 / nameLength;
      scores[slot] = (scores[slot] ?? 0) + rarity * (inText + inName);
      if (weight > 0 && nameLength > 0 && nameLength <= this.queryLength) named[slot] = (named[slot] ?? 0) + 1;
      found[slot] = mark;
      merged[slot] = 0;
    }
    return frequency;
  }
}
