import { withRoom } from '../base/lists';
import type { Steps } from '../base/pace';
import type { Entry } from '../index/entry';
import { Dictionary } from './dictionary';
import { ANY_CASE, SHORT_TEXT } from './fold';
import { nameLength, namesOf } from './names';
import { addToFilter, newFilter, type PhraseFilter } from './phrase-filter';
import { IN_HEADING, movedTo, partWidth, postingOf, Postings, slotOf } from './postings';
import { readTerms, type TermSink } from './words';

/** What a word in a heading or tag counts for, besides its count in the text. */
const HEADING_WEIGHT = 2;
const TAG_WEIGHT = 3;
/** Less waste than this is never worth a compaction. */
const TOLERATED_WASTE = 20_000;
const STEP_WORK = 20_000;

/** What a slot holds besides its file. */
export interface Figures {
  length: number;
  width: number;
  filter: PhraseFilter;
  cost: number;
}

/** The arrays are valid until the next term is asked for. */
interface Term {
  term: string;
  postings: Int32Array;
  places: Int32Array;
  /** The number of postings that were looked at. */
  read: number;
}

/** The files of a store at one moment, by slot, and their terms. */
export interface Snapshot {
  slots: ({ entry: Entry; figures: Figures } | undefined)[];
  terms: (moved: Int32Array) => Iterable<Term>;
}

/** All that a file's postings depend on. */
type Indexed = Pick<Entry, 'path' | 'text' | 'note'>;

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
  /** By slot: where its body begins. Ranking reads it for each word, and the files lie scattered in memory. */
  readonly bodyStarts: number[] = [];
  /** By slot: its number of postings, plus one for the slot itself. */
  private readonly costs: number[] = [];
  private readonly slots = new Map<number, number>();
  /** By path: the slots that an earlier run filled. No caller sees one until the same file is added again. */
  private readonly spares = new Map<string, { slot: number; file: Indexed }>();
  private waste = 0;

  *add(entry: Entry): Steps {
    const { text, note, path } = entry;
    const spare = this.spares.get(path);
    if (spare?.file.note === note && spare.file.text === text) {
      this.spares.delete(path);
      return this.occupy(spare.slot, entry);
    }
    yield* this.dictionary.makeRoom();
    const slot = this.entries.length;
    const postingsBefore = this.postings.size;
    const filter = newFilter(text.length + path.length);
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
    this.occupy(this.addSlot({ length, width, filter, cost: this.postings.size - postingsBefore + 1 }), entry);
  }

  /** Gives the next slot to a file whose postings an earlier run made. */
  addSpare(file: Indexed, figures: Figures): void {
    this.spares.set(file.path, { slot: this.addSlot(figures), file });
  }

  /** Enters a term that the store does not have yet. */
  addTerm(term: string, postings: Int32Array, places: Int32Array): void {
    this.postings.addAll(this.dictionary.internText(term), postings, places);
  }

  /** Counts the files that have not come back as removed. True if there were any. */
  dropSpares(): boolean {
    const hadAny = this.spares.size > 0;
    for (const { slot } of this.spares.values()) this.vacate(slot);
    this.spares.clear();
    return hadAny;
  }

  remove({ id }: Entry): void {
    const slot = this.slots.get(id);
    if (slot === undefined) return;
    this.slots.delete(id);
    this.vacate(slot);
  }

  /** True once a third of the postings, or half of the slots, belong to removed files. */
  get isWasteful(): boolean {
    if (this.spares.size > 0) return false;
    const emptySlots = this.entries.length - this.slots.size;
    if (emptySlots > Math.max(1000, this.slots.size)) return true;
    return this.waste > Math.max(TOLERATED_WASTE, this.postings.size / 3);
  }

  /** A copy without the removed files, and without the terms that only they held. */
  *compacted(): Steps<Store> {
    const store = new Store();
    const moved = new Int32Array(this.entries.length).fill(-1);
    for (const [slot, entry] of this.entries.entries()) {
      if (entry) store.occupy((moved[slot] = store.addSlot(this.figuresOf(slot))), entry);
      if (slot % 1024 === 0) yield;
    }
    let work = 0;
    for (const { term, postings, places, read } of this.terms(moved)) {
      if (postings.length > 0) store.addTerm(term, postings, places);
      work += read + 32;
      if (work > STEP_WORK) {
        work = 0;
        yield* store.dictionary.makeRoom();
        yield;
      }
    }
    return store;
  }

  /** It stays true while the store changes, since a file's postings are never altered. */
  *snapshot(): Steps<Snapshot> {
    const slots: Snapshot['slots'] = [];
    for (const [slot, entry] of this.entries.entries()) {
      slots.push(entry && { entry, figures: this.figuresOf(slot) });
      if (slot % 1024 === 0) yield;
    }
    return { slots, terms: (moved) => this.terms(moved) };
  }

  /** Each term with the postings of the slots that `moved` gives a new number, under that number. */
  private *terms(moved: Int32Array): Generator<Term> {
    let [postings, places] = [new Int32Array(0), new Int32Array(0)];
    for (let term = 1, { size } = this.dictionary; term < size; term++) {
      // A file that is being added has postings before it has a slot.
      postings = withRoom(postings, this.entries.length + 1);
      places = withRoom(places, postings.length);
      const read = this.postings.read(term, postings, places);
      let kept = 0;
      for (let at = 0; at < read; at++) {
        const posting = postings[at] ?? 0;
        const slot = moved[slotOf(posting)] ?? -1;
        if (slot < 0) continue;
        places[kept] = places[at] ?? 0;
        postings[kept++] = movedTo(slot, posting);
      }
      const text = this.dictionary.textOf(term);
      yield { term: text, postings: postings.subarray(0, kept), places: places.subarray(0, kept), read };
    }
  }

  private figuresOf(slot: number): Figures {
    const [length = 0, width = 0, cost = 0] = [this.lengths[slot], this.widths[slot], this.costs[slot]];
    return { length, width, cost, filter: this.filters[slot] as PhraseFilter };
  }

  private addSlot({ length, width, filter, cost }: Figures): number {
    this.ids.push(-1);
    this.lengths.push(length);
    this.widths.push(width);
    this.bodyStarts.push(0);
    this.filters.push(filter);
    this.costs.push(cost);
    return this.entries.push(undefined) - 1;
  }

  private occupy(slot: number, entry: Entry): void {
    this.entries[slot] = entry;
    this.ids[slot] = entry.id;
    this.bodyStarts[slot] = entry.note.bodyStart;
    this.slots.set(entry.id, slot);
  }

  private vacate(slot: number): void {
    this.entries[slot] = this.filters[slot] = undefined;
    this.ids[slot] = -1;
    this.waste += this.costs[slot] ?? 0;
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
    const folded = yield* ANY_CASE.codesInSteps(text);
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
    addToFilter(this.filter, codes, end, this.length);
    this.terms++;
  }
}
