import { withRoom } from '../base/lists';
import type { Span } from '../markdown/note';

/**
 * A posting says, in 31 bits, how one file holds one term: the file's slot; whether a heading has the term; the
 * number of words in its shortest name (title or alias) with the term, or 0; and the term's weighted count in its text.
 */
export const LONGEST_NAME = 15;
const LARGEST_COUNT = 63;
export const IN_HEADING = 1 << 10;
const SLOT_SHIFT = 11;

export const slotOf = (posting: number): number => posting >> SLOT_SHIFT;
export const nameLengthOf = (posting: number): number => (posting >> 6) & LONGEST_NAME;
export const countOf = (posting: number): number => posting & LARGEST_COUNT;

export function postingOf(slot: number, nameLength: number, count: number): number {
  return (slot << SLOT_SHIFT) | (nameLength << 6) | count;
}

/** Two postings of one file as one. The order in which several are merged does not matter. */
export function merge(a: number, b: number): number {
  const nameA = nameLengthOf(a);
  const nameB = nameLengthOf(b);
  const nameLength = nameA === 0 || (nameB !== 0 && nameB < nameA) ? nameB : nameA;
  return postingOf(slotOf(a), nameLength, Math.min(LARGEST_COUNT, countOf(a) + countOf(b))) | ((a | b) & IN_HEADING);
}

export function movedTo(slot: number, posting: number): number {
  return (slot << SLOT_SHIFT) | (posting & ((1 << SLOT_SHIFT) - 1));
}

/**
 * Beside each posting lie its places: the text is cut into `PARTS` equal parts, with a bit for each that holds the term.
 * They tell which terms are close together, with no need to read the text or to store every position.
 */
export const PARTS = 32;
const SHORTEST_PART = 32;

/** The characters in each part of a folded text of this length. */
export function partWidth(length: number): number {
  return Math.max(SHORTEST_PART, Math.ceil(length / PARTS));
}

/** Some parts of one file's text. */
export interface Places {
  /** A bit for each. */
  places: number;
  width: number;
}

/**
 * About where the parts lie in a text of this length, as it is saved. Folding drops spaces and accents, so a part may lie
 * later than its number says, by up to all that was dropped.
 */
export function spansOfPlaces({ places, width }: Places, length: number): Span[] {
  const dropped = Math.max(0, length - PARTS * (width - 1));
  const spans: Span[] = [];
  for (let part = 0; part < PARTS; part++) {
    if (((places >>> part) & 1) === 0) continue;
    const [last, start, end] = [spans.at(-1), part * width, Math.min(length, (part + 1) * width + dropped)];
    if (last && start <= last.end) last.end = end;
    else if (start < end) spans.push({ start, end });
  }
  return spans;
}

/** A page holds this many postings, and then the places of each. */
const PAGE_BITS = 15;
const PAGE = 1 << PAGE_BITS;
const LARGEST_BLOCK = 256;

/** The fields of a term's record: where its newest posting is, the cells free below that, and its block's size. */
const HEAD = 0;
const ROOM = 1;
const BLOCK = 2;
const RECORD = 3;

/**
 * Each term's postings, newest first, as a chain of ever larger blocks in fixed pages, so that growing copies nothing.
 * A block fills downwards, and ends with the complement of the previous block's address. Address 0 ends the chain.
 */
export class Postings {
  size = 0;
  private records = new Int32Array(1024);
  private page = new Int32Array(PAGE * 2);
  private readonly pages = [this.page];
  private used = 1;

  /** All the postings of one file must be added before any of the next. */
  add(term: number, posting: number, places: number): void {
    const record = term * RECORD;
    if (record + RECORD > this.records.length) this.records = withRoom(this.records, record + RECORD);
    const { records } = this;
    const head = records[record + HEAD] ?? 0;
    const page = this.pageAt(head);
    const offset = head & (PAGE - 1);
    const newest = page[offset] ?? 0;
    if (head !== 0 && slotOf(newest) === slotOf(posting)) {
      page[offset] = merge(newest, posting);
      page[offset + PAGE] = (page[offset + PAGE] ?? 0) | places;
      return;
    }
    this.size++;
    const room = records[record + ROOM] ?? 0;
    if (room === 0) {
      return this.addBlock(record, Math.min(LARGEST_BLOCK, (records[record + BLOCK] || 1) * 2), posting, places);
    }
    page[offset - 1] = posting;
    page[offset - 1 + PAGE] = places;
    records[record + HEAD] = head - 1;
    records[record + ROOM] = room - 1;
  }

  /** Gives a new term all its postings, in blocks with no room to spare. */
  addAll(term: number, postings: Int32Array, places: Int32Array): void {
    const record = term * RECORD;
    const records = (this.records = withRoom(this.records, record + RECORD));
    for (let at = 0; at < postings.length;) {
      const count = Math.min(LARGEST_BLOCK - 1, postings.length - at);
      this.addBlock(record, count + 1, postings[at] ?? 0, places[at++] ?? 0);
      const { page, used } = this;
      for (let offset = used - 3; offset >= used - 1 - count; offset--) {
        page[offset] = postings[at] ?? 0;
        page[offset + PAGE] = places[at++] ?? 0;
      }
      records[record + HEAD] = (records[record + HEAD] ?? 0) - (count - 1);
      records[record + ROOM] = 0;
    }
    this.size += postings.length;
  }

  /** Copies a term's postings and their places, and returns how many they are. */
  read(term: number, postings: Int32Array, places: Int32Array): number {
    let count = 0;
    for (let address = this.records[term * RECORD + HEAD] ?? 0; address !== 0;) {
      const page = this.pageAt(address);
      let cell: number;
      for (let offset = address & (PAGE - 1); (cell = page[offset] ?? -1) >= 0; offset++) {
        places[count] = page[offset + PAGE] ?? 0;
        postings[count++] = cell;
      }
      address = ~cell;
    }
    return count;
  }

  private pageAt(address: number): Int32Array {
    return this.pages[address >> PAGE_BITS] ?? this.page;
  }

  private addBlock(record: number, size: number, posting: number, places: number): void {
    const { records } = this;
    if (this.used + size > PAGE) {
      this.pages.push((this.page = new Int32Array(PAGE * 2)));
      this.used = 0;
    }
    this.used += size;
    this.page[this.used - 1] = ~(records[record + HEAD] ?? 0);
    this.page[this.used - 2] = posting;
    this.page[this.used - 2 + PAGE] = places;
    records[record + HEAD] = (this.pages.length - 1) * PAGE + this.used - 2;
    records[record + ROOM] = size - 2;
    records[record + BLOCK] = size;
  }
}
