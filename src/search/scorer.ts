import { withRoom } from '../base/lists';
import type { Steps } from '../base/pace';
import { comparePaths } from '../base/paths';
import { merge, slotOf } from './postings';
import type { Store } from './store';

/** BM25's saturation and length normalisation. */
const K1 = 1.2;
const B = 0.75;
const STEP_WORK = 50_000;

/** Working space by slot. Lookups run one at a time, so each uses the last one's. */
export class Scratch {
  scores = new Float64Array(0);
  /** How many of the query's terms are in a name that is no longer than the query. */
  named = new Int32Array(0);
  /** The places of all the terms that rank. */
  seen = new Int32Array(0);
  /** What `Scorer.read` last read. */
  postings = new Int32Array(0);
  places = new Int32Array(0);
  /** The merged posting and places of each slot in `slots`. All 0 between two groups. */
  merged = new Int32Array(0);
  mergedPlaces = new Int32Array(0);
  slots = new Int32Array(0);
  /** For the word of a question that is being scored. All 0 between two words. */
  word = {
    worths: new Float64Array(0),
    counts: new Float64Array(0),
    inNames: new Float64Array(0),
    places: new Int32Array(0),
  };

  clear(size: number): void {
    this.scores = withRoom(this.scores, size).fill(0, 0, size);
    this.named = withRoom(this.named, size).fill(0, 0, size);
    this.seen = withRoom(this.seen, size).fill(0, 0, size);
    this.postings = withRoom(this.postings, size);
    this.places = withRoom(this.places, size);
    this.merged = withRoom(this.merged, size);
    this.mergedPlaces = withRoom(this.mergedPlaces, size);
    this.slots = withRoom(this.slots, size);
    const { worths, counts, inNames, places } = this.word;
    this.word = {
      worths: withRoom(worths, size),
      counts: withRoom(counts, size),
      inNames: withRoom(inNames, size),
      places: withRoom(places, size),
    };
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

  /** BM25's score for a term that a file's text holds `count` times. It stays under `K1 + 1`. */
  inText(slot: number, count: number): number {
    return (count * (K1 + 1)) / (count + K1 * (1 - B + (B * (this.store.lengths[slot] ?? 0)) / this.averageLength));
  }

  /**
   * Those of `terms` that a visible file holds, commonest first. The dictionary holds hidden files' words too, so terms
   * must pass through here before they are ordered, capped or shown.
   */
  *visibleAmong(terms: readonly number[]): Steps<number[]> {
    const visible = [];
    for (const term of terms) {
      const frequency = this.read(term);
      if (frequency > 0) visible.push({ term, frequency, text: this.store.dictionary.textOf(term) });
      if (frequency > 1000 || visible.length % 256 === 255) yield;
    }
    return visible.sort((a, b) => b.frequency - a.frequency || comparePaths(a.text, b.text)).map(({ term }) => term);
  }

  /** Like `read`, for `terms` taken as one. The postings that it gives, and their places, last until the next read. */
  *merged(terms: readonly number[]): Steps<Int32Array> {
    const { postings, places, merged, mergedPlaces, slots } = this.scratch;
    if (terms.length < 2) return postings.subarray(0, this.read(terms[0] ?? 0));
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
    for (let at = 0; at < size; at++) {
      const slot = slots[at] ?? 0;
      postings[at] = merged[slot] ?? 0;
      places[at] = mergedPlaces[slot] ?? 0;
      merged[slot] = mergedPlaces[slot] = 0;
    }
    return postings.subarray(0, size);
  }

  private gather(count: number, size: number): number {
    const { postings, places, merged, mergedPlaces, slots } = this.scratch;
    for (let at = 0; at < count; at++) {
      const posting = postings[at] ?? 0;
      const slot = slotOf(posting);
      const earlier = merged[slot] ?? 0;
      if (earlier === 0) slots[size++] = slot;
      merged[slot] = earlier === 0 ? posting : merge(earlier, posting);
      mergedPlaces[slot] = (mergedPlaces[slot] ?? 0) | (places[at] ?? 0);
    }
    return size;
  }
}
