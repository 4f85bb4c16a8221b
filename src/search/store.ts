import type { Steps } from '../base/pace';
import type { Entry } from '../index/entry';
import { Dictionary } from './dictionary';
import { ANY_CASE, SHORT_TEXT } from './fold';
import { nameLength, namesOf } from './names';
import { PhraseFilter } from './phrase-filter';
import { IN_HEADING, movedTo, partWidth, postingOf, Postings, slotOf } from './postings';
import { readTerms, type TermSink } from './words';

/** What a word in a heading or tag counts for, besides its count in the text. */
const HEADING_WEIGHT = 2;
const TAG_WEIGHT = 3;
/** Less waste than this is never worth a compaction. */
const TOLERATED_WASTE = 20_000;
const STEP_WORK = 20_000;

/**
 * The inverted index of all files, hidden or not. Each added file takes the next slot. A removed file leaves its
 * postings behind, in a slot that no caller can see, until the store is compacted.
 */
export class Store {
  readonly dictionary = new Dictionary();
  readonly postings = new Postings();
  /** By slot: the file, its id (-1 once removed), its number of terms, its `partWidth` and its phrase filter. */
  readonly entries: (Entry | undefined)[] = [];
  readonly ids: number[] = [];
  readonly lengths: number[] = [];
  readonly widths: number[] = [];
  readonly filters: (PhraseFilter | undefined)[] = [];
  /** By slot: its number of postings, plus one for the slot itself. */
  private readonly costs: number[] = [];
  private readonly slots = new Map<number, number>();
  private waste = 0;

  *add(entry: Entry): Steps {
    yield* this.dictionary.makeRoom();
    const { text, note, path } = entry;
    const slot = this.entries.length;
    const postingsBefore = this.postings.size;
    const filter = new PhraseFilter(text.length + path.length);
    const recorder = new Recorder(this.dictionary, this.postings, filter);
    yield* recorder.read(text, postingOf(slot, 0, 1), true);
    const { terms: length, width } = recorder;
    const headings = note.headings.map(({ start, end }) => text.slice(start, end));
    yield* recorder.read(headings.join('\n'), postingOf(slot, 0, HEADING_WEIGHT) | IN_HEADING);
    yield* recorder.read(note.tags.join('\n'), postingOf(slot, 0, TAG_WEIGHT));
    for (const [position, name] of namesOf(entry).entries()) {
      yield* recorder.read(name, postingOf(slot, nameLength(name), 0));
      if (position % 64 === 63) yield;
    }
    this.occupy(entry, length, width, filter, this.postings.size - postingsBefore + 1);
  }

  remove({ id }: Entry): void {
    const slot = this.slots.get(id);
    if (slot === undefined) return;
    this.slots.delete(id);
    this.entries[slot] = this.filters[slot] = undefined;
    this.ids[slot] = -1;
    this.waste += this.costs[slot] ?? 0;
  }

  /** True once a third of the postings, or half of the slots, belong to removed files. */
  get isWasteful(): boolean {
    const emptySlots = this.entries.length - this.slots.size;
    if (emptySlots > Math.max(1000, this.slots.size)) return true;
    return this.waste > Math.max(TOLERATED_WASTE, this.postings.size / 3);
  }

  /** A copy without the removed files, and without the terms that only they held. */
  *compacted(): Steps<Store> {
    const store = new Store();
    const { lengths, widths, filters, costs } = this;
    const moved = new Int32Array(this.entries.length).fill(-1);
    for (const [slot, entry] of this.entries.entries()) {
      if (entry)
        moved[slot] = store.occupy(entry, lengths[slot] ?? 0, widths[slot] ?? 0, filters[slot], costs[slot] ?? 0);
      if (slot % 1024 === 0) yield;
    }
    const postings = new Int32Array(this.entries.length);
    const places = new Int32Array(this.entries.length);
    for (let term = 1, work = 0; term < this.dictionary.size; term++) {
      const count = this.postings.read(term, postings, places);
      for (let at = 0, kept = 0; at < count; at++) {
        const posting = postings[at] ?? 0;
        const slot = moved[slotOf(posting)] ?? -1;
        if (slot < 0) continue;
        kept ||= store.dictionary.adopt(this.dictionary, term);
        store.postings.add(kept, movedTo(slot, posting), places[at] ?? 0);
      }
      work += count + 8;
      if (work > STEP_WORK) {
        work = 0;
        yield* store.dictionary.makeRoom();
        yield;
      }
    }
    return store;
  }

  private occupy(entry: Entry, length: number, width: number, filter: PhraseFilter | undefined, cost: number): number {
    const slot = this.entries.push(entry) - 1;
    this.ids.push(entry.id);
    this.lengths.push(length);
    this.widths.push(width);
    this.filters.push(filter);
    this.costs.push(cost);
    this.slots.set(entry.id, slot);
    return slot;
  }
}

/** Enters the terms of one file's texts. */
class Recorder implements TermSink {
  terms = 0;
  /** The width of a part of the text being read; 0 for headings, tags and names, which have no places. */
  width = 0;
  private posting = 0;
  private length = 0;

  constructor(
    private readonly dictionary: Dictionary,
    private readonly postings: Postings,
    private readonly filter: PhraseFilter,
  ) {}

  *read(text: string, posting: number, hasPlaces = false): Steps {
    const folded = ANY_CASE.codes(text);
    this.posting = posting;
    this.length = folded.length;
    this.width = hasPlaces ? partWidth(folded.length) : 0;
    // A short text lies in the shared buffer, which would not outlast a pause.
    if (text.length <= SHORT_TEXT) readTerms(folded, 0, folded.length, this);
    else {
      for (let at = 0; at < folded.length; at = readTerms(folded, at, at + STEP_WORK, this)) {
        yield* this.dictionary.makeRoom();
        yield;
      }
    }
  }

  term(codes: Uint16Array, start: number, end: number): void {
    this.postings.add(this.dictionary.intern(codes, start, end), this.posting, this.width && 1 << (start / this.width));
    this.filter.add(codes, end, this.length);
    this.terms++;
  }
}
