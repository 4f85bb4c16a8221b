import { withRoom } from '../base/lists';
import { PARTS } from './postings';

/** The fields of a record: the file's previous record, and the word's places in it. */
const PREVIOUS = 0;
const PLACES = 1;
const RECORD = 2;

/** Where each file holds each of a question's words, and so how much of the question one passage of it holds. */
export class Closeness {
  /** By slot: its newest record, or 0. */
  private readonly newest: Int32Array;
  private records = new Int32Array(256);
  private weights = new Float64Array(128);
  private size = 1;
  /** The words of the file being judged: their weights, and the parts from which a passage would reach them. */
  private readonly held: number[] = [];
  private readonly reaches: number[] = [];
  /** A bit for each part of the passage that `best` last chose. All of them, if no two words are close. */
  passage = -1;

  constructor(slots: number) {
    this.newest = new Int32Array(slots);
  }

  add(slot: number, places: number, weight: number): void {
    const record = this.size++;
    this.records = withRoom(this.records, this.size * RECORD);
    this.weights = withRoom(this.weights, this.size);
    this.records[record * RECORD + PREVIOUS] = this.newest[slot] ?? 0;
    this.records[record * RECORD + PLACES] = places;
    this.weights[record] = weight;
    this.newest[slot] = record;
  }

  /**
   * The greatest weight of words within `length` characters of each other, not counting the heaviest of them: one word
   * alone is close to nothing. In a long file a part is longer than that, and words that share one count for less.
   */
  best(slot: number, partWidth: number, length: number): number {
    const parts = Math.min(PARTS, Math.max(2, Math.round(length / partWidth)));
    const { held, reaches, records } = this;
    let words = 0;
    let anywhere = 0;
    // The parts that reach one of the words, two of them, and all.
    let once = 0;
    let twice = 0;
    let always = -1;
    for (let record = this.newest[slot] ?? 0; record !== 0; record = records[record * RECORD + PREVIOUS] ?? 0) {
      const places = records[record * RECORD + PLACES] ?? 0;
      let reach = places;
      for (let part = 1; part < parts; part++) reach |= places >>> part;
      held[words] = this.weights[record] ?? 0;
      reaches[words++] = reach;
      anywhere |= places;
      twice |= once & reach;
      once |= reach;
      always &= reach;
    }
    // A passage begins at a word. None beats the first that holds them all.
    const complete = always & anywhere;
    let best = 0;
    this.passage = -1;
    for (let starts = complete ? complete & -complete : twice & anywhere; starts !== 0; starts &= starts - 1) {
      const weight = this.weightAt(starts & -starts, words);
      if (weight <= best) continue;
      best = weight;
      this.passage = Math.imul(starts & -starts, 2 ** parts - 1);
    }
    return best * Math.sqrt(Math.min(1, length / (parts * partWidth)));
  }

  private weightAt(start: number, words: number): number {
    let sum = 0;
    let heaviest = 0;
    for (let word = 0; word < words; word++) {
      if (((this.reaches[word] ?? 0) & start) === 0) continue;
      sum += this.held[word] ?? 0;
      heaviest = Math.max(heaviest, this.held[word] ?? 0);
    }
    return sum - heaviest;
  }
}
