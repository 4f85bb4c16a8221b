import fs from 'node:fs';
import { remember } from '../base/lists';
import { Pacer, Turns } from '../base/pace';
import { readBytes } from '../disk/system';
import { FILE_MODE, safeName, unlessMissing, writeAtomic } from '../state/files';
import { replaceFile } from '../state/replace-file';
import { Vectors, type Slot, type Vector } from './vectors';

const HEADER = /^vectors 1 (\S+)\n/;
const LINE = /^([\da-f]{24}) ([\da-f]{24}) ([\w+/]+=*)$/;
const MOST_HEADER_BYTES = 65_536;
const PIECE_BYTES = 262_144;
/** One model's answers to one text differ a little between runs and processors, but not by this much. */
const SAME_MODEL = 0.99;
/** Fewer outdated lines than this are never worth a rewrite. */
const TOLERATED_WASTE = 200;

/**
 * The vectors of one model, in memory and in a file that any number of processes add to. The first line holds the
 * model's answer to a sample text, and each other one a hash of a path, a hash of a text, and a vector.
 * A vector belongs to its path, so one file's text never spares the work for another's, which would show that it exists.
 * The file is only a cache: what is damaged or lost in it is computed again.
 */
export class VectorStore {
  /** By the hash of a path, and then of a text. */
  private readonly slots = new Map<string, Map<string, Slot>>();
  private read = { inode: 0, bytes: 0, lines: 0 };
  private readonly reading = new Turns();

  private constructor(
    private readonly file: string,
    readonly vectors: Vectors,
    private readonly sample: Slot,
    /** The sample in base64. It is part of each text's hash, so a line from another model is never used. */
    private readonly model: string,
  ) {}

  /** Starts the file afresh unless it is from a model that gives `sample`. */
  static async open(file: string, sample: Vector): Promise<VectorStore> {
    const vectors = await Vectors.create(sample.length);
    const [, stored = ''] = HEADER.exec(readPiece(file, 0, MOST_HEADER_BYTES)) ?? [];
    const bytes = Buffer.from(stored, 'base64');
    let store = bytes.length === vectors.width && new VectorStore(file, vectors, vectors.putBytes(bytes), stored);
    if (!store || !store.isFrom(sample)) {
      const slot = vectors.put(sample);
      store = new VectorStore(file, vectors, slot, vectors.bytesOf(slot).toString('base64'));
      writeAtomic(file, store.header);
    }
    await store.takeInNewLines();
    return store;
  }

  isFrom(sample: Vector): boolean {
    const { vectors } = this;
    if (sample.length > vectors.width) return false;
    const slot = vectors.put(sample);
    vectors.free(slot);
    return vectors.similarity(slot, this.sample) >= SAME_MODEL;
  }

  get(path: string, text: string): Slot | undefined {
    return this.slots.get(safeName(path))?.get(safeName(this.model + text));
  }

  add(path: string, text: string, vector: Vector): void {
    const [pathHash, textHash] = [safeName(path), safeName(this.model + text)];
    const slot = this.enter(pathHash, textHash, () => this.vectors.put(vector));
    fs.appendFileSync(this.file, this.line(pathHash, textHash, slot), { mode: FILE_MODE });
  }

  /** Frees the path's other vectors. */
  keepOnly(path: string, kept: readonly Slot[]): void {
    this.drop(safeName(path), new Set(kept));
  }

  /** Learns what other processes have added. */
  takeInNewLines(): Promise<void> {
    return this.reading.run(() => this.readOn());
  }

  /** Frees the vectors of all paths but these. */
  async keepPaths(paths: readonly string[]): Promise<void> {
    const pacer = new Pacer();
    const gone = new Set(this.slots.keys());
    for (const path of paths) {
      gone.delete(safeName(path));
      if (pacer.due()) await pacer.pause();
    }
    for (const pathHash of gone) this.drop(pathHash);
  }

  /** Rewrites the file once a fifth of it is outdated. */
  async compact(): Promise<void> {
    await this.takeInNewLines();
    const kept = [...this.slots.values()].reduce((count, texts) => count + texts.size, 0);
    if (this.read.lines - kept <= Math.max(TOLERATED_WASTE, kept / 4)) return;
    await replaceFile(this.file, (temporary) => fs.promises.writeFile(temporary, this.content(), { mode: FILE_MODE }));
  }

  private async readOn(): Promise<void> {
    const { ino: inode = 0, size = 0 } = fs.statSync(this.file, { throwIfNoEntry: false }) ?? {};
    if (inode !== this.read.inode || size < this.read.bytes) this.read = { inode, bytes: 0, lines: 0 };
    for (const pacer = new Pacer(); this.read.bytes < size;) {
      const piece = readPiece(this.file, this.read.bytes, Math.min(PIECE_BYTES, size - this.read.bytes));
      const whole = piece.slice(0, piece.lastIndexOf('\n') + 1 || undefined);
      if (whole === '') return;
      for (const line of whole.split('\n')) if (line !== '') this.takeIn(line);
      this.read.bytes += whole.length;
      if (pacer.due()) await pacer.pause();
    }
  }

  private takeIn(line: string): void {
    const [, pathHash = '', textHash = '', base64 = ''] = LINE.exec(line) ?? [];
    const bytes = Buffer.from(base64, 'base64');
    if (bytes.length === this.vectors.width) this.enter(pathHash, textHash, () => this.vectors.putBytes(bytes));
    this.read.lines++;
  }

  private enter(pathHash: string, textHash: string, put: () => Slot): Slot {
    const texts = remember(this.slots, pathHash, () => new Map<string, Slot>());
    return remember(texts, textHash, put);
  }

  private drop(pathHash: string, kept?: Set<Slot>): void {
    const texts = this.slots.get(pathHash);
    for (const [textHash, slot] of texts ?? []) {
      if (kept?.has(slot)) continue;
      texts?.delete(textHash);
      this.vectors.free(slot);
    }
    if (texts?.size === 0) this.slots.delete(pathHash);
  }

  private *content(): Generator<string> {
    yield this.header;
    for (const [pathHash, texts] of this.slots) {
      yield Array.from(texts, ([textHash, slot]) => this.line(pathHash, textHash, slot)).join('');
    }
  }

  private get header(): string {
    return `vectors 1 ${this.model}\n`;
  }

  /** The break before it parts it from a line that a crash cut short. */
  private line(pathHash: string, textHash: string, slot: Slot): string {
    return `\n${pathHash} ${textHash} ${this.vectors.bytesOf(slot).toString('base64')}\n`;
  }
}

/** One character for each byte. Empty when there is no such file. */
function readPiece(file: string, start: number, length: number): string {
  const descriptor = unlessMissing(() => fs.openSync(file, 'r'));
  if (descriptor === undefined) return '';
  try {
    return readBytes(descriptor, length, start).toString('latin1');
  } finally {
    fs.closeSync(descriptor);
  }
}
