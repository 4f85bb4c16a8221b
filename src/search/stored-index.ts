import { isDeepStrictEqual } from 'node:util';
import { bytesOfCells, copyOfCells } from '../base/cells';
import { withRoom } from '../base/lists';
import { Pacer, runPaced } from '../base/pace';
import type { Entry } from '../index/entry';
import type { Memory, Remembered } from '../index/memory';
import type { Note } from '../markdown/note';
import { EMPTY_NOTE } from '../markdown/parse';
import { Store, type Figures, type Snapshot } from './store';

/** One file, in the order of the slots. Its section's bytes hold its phrase filter, and then its text. */
interface StoredFile extends Omit<Remembered, 'text' | 'note'>, Omit<Figures, 'filter'> {
  note?: Note;
  /** Both keep any string exactly, and are quicker to read than UTF-8. */
  encoding: 'latin1' | 'utf16le';
  filterBytes: number;
  textBytes: number;
}

/** All files come before all terms. For each term, the bytes hold its `count` postings and then their places. */
export type Part = { files: StoredFile[] } | { terms: string[]; counts: number[] };

interface Section {
  json: Part;
  bytes: Buffer;
}

/** A section ends at either, so that it is made, and read, within a slice. */
const SECTION_BYTES = 256 * 1024;
const SECTION_ITEMS = 2048;
/** A note with more links, headings, tasks and tags than this is parsed at each start, as that can pause and JSON cannot. */
const MOST_PARTS = 10_000;

/** Whether a file's structure can be stored quickly, and comes back the same. JSON has no -0, for one. */
export function isStorable({ note }: Entry): boolean {
  const { links, headings, tasks, tags, properties } = note;
  if (links.length + headings.length + tasks.length + tags.length > MOST_PARTS) return false;
  return isDeepStrictEqual(JSON.parse(JSON.stringify(properties)), properties);
}

/** The files of a snapshot and their terms. Nothing of a removed file is among them. */
export async function* sectionsOf(snapshot: Snapshot, memory: Memory): AsyncGenerator<Section> {
  const [bytes, pacer] = [new Bytes(), new Pacer()];
  const moved = new Int32Array(snapshot.slots.length).fill(-1);
  let files: StoredFile[] = [];
  let [kept, items] = [0, 0];
  for (const [slot, held] of snapshot.slots.entries()) {
    if (pacer.due()) await pacer.pause();
    if (!held || !isStorable(held.entry)) continue;
    moved[slot] = kept++;
    const { filter, ...figures } = held.figures;
    const { text, note, ...file } = memory.of(held.entry);
    const encoding = /[\u0100-\uffff]/.test(text) ? 'utf16le' : 'latin1';
    const [filterBytes, textBytes] = [bytes.addCells(filter), bytes.addText(text, encoding)];
    files.push({ ...file, ...figures, note: note === EMPTY_NOTE ? undefined : note, encoding, filterBytes, textBytes });
    items += 1 + note.links.length + note.headings.length + note.tasks.length;
    if (bytes.length < SECTION_BYTES && items < SECTION_ITEMS) continue;
    yield { json: { files }, bytes: bytes.take() };
    [files, items] = [[], 0];
  }
  yield { json: { files }, bytes: bytes.take() };

  let [terms, counts]: [string[], number[]] = [[], []];
  for (const { term, postings, places } of snapshot.terms(moved)) {
    if (pacer.due()) await pacer.pause();
    if (postings.length === 0) continue;
    terms.push(term);
    counts.push(postings.length);
    bytes.addCells(postings);
    bytes.addCells(places);
    if (bytes.length < SECTION_BYTES && terms.length < SECTION_ITEMS) continue;
    yield { json: { terms, counts }, bytes: bytes.take() };
    [terms, counts] = [[], []];
  }
  yield { json: { terms, counts }, bytes: bytes.take() };
}

/** The files in those sections, and a store with a spare slot for each. */
export async function restore(sections: AsyncIterable<Section>, closing: AbortSignal) {
  const [store, pacer] = [new Store(), new Pacer()];
  const files: Remembered[] = [];
  for await (const { json, bytes } of sections) {
    closing.throwIfAborted();
    if (pacer.due()) await pacer.pause();
    if ('files' in json) restoreFiles(json.files, bytes, store, files);
    else {
      await runPaced(store.dictionary.makeRoom());
      restoreTerms(json.terms, json.counts, new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4), store);
    }
  }
  return { files, store };
}

function restoreFiles(stored: StoredFile[], bytes: Buffer, store: Store, files: Remembered[]): void {
  let at = 0;
  for (const {
    path,
    stamp,
    lack,
    note = EMPTY_NOTE,
    length,
    width,
    cost,
    filterBytes,
    textBytes,
    encoding,
  } of stored) {
    const filter = copyOfCells(bytes.subarray(at, (at += filterBytes)));
    const file = { path, stamp, lack, note, text: bytes.toString(encoding, at, (at += textBytes)) };
    files.push(file);
    store.addSpare(file, { length, width, cost, filter });
  }
}

function restoreTerms(terms: string[], counts: number[], cells: Int32Array, store: Store): void {
  let at = 0;
  terms.forEach((term, position) => {
    const count = counts[position] ?? 0;
    store.addTerm(term, cells.subarray(at, (at += count)), cells.subarray(at, (at += count)));
  });
}

/** Gathers each section's bytes in the same memory. */
class Bytes {
  length = 0;
  private memory = new Uint8Array(SECTION_BYTES * 2);

  /** Returns the number of bytes added, as `addText` does. */
  addCells(cells: Int32Array | Uint32Array): number {
    return bytesOfCells(cells).copy(this.next(cells.byteLength));
  }

  addText(text: string, encoding: BufferEncoding): number {
    return this.next(Buffer.byteLength(text, encoding)).write(text, encoding);
  }

  take(): Buffer {
    const bytes = Buffer.from(this.memory.buffer, 0, this.length);
    this.length = 0;
    return bytes;
  }

  private next(length: number): Buffer {
    this.memory = withRoom(this.memory, (this.length += length));
    return Buffer.from(this.memory.buffer, this.length - length, length);
  }
}
