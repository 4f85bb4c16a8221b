import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import type * as z from 'zod';
import { Pacer, Turns } from '../base/pace';
import { briefly } from '../base/retry';
import { close, readBytes } from '../disk/system';
import { ensureDir, FILE_MODE, unlessMissing } from './files';
import { replaceFile } from './replace-file';

/** The file is written anew once it holds this many lines more than one and a half for each key. */
const SPARE_LINES = 1000;
const LINES_AT_ONCE = 256;
const HEAD_BYTES = 14;
const PIECE_BYTES = 65_536;
const LINE_FEED = 10;
const NOT_READ = { identity: '', head: '', size: 0, offset: 0, lines: 0 };
const writeInBackground = promisify(fs.writev);

interface Item<Value> {
  /** Of two items with one key, the later wins. It is a time, moved on where a clock would not tell them apart. */
  order: number;
  /** Absent once deleted. */
  value?: Value;
}

/**
 * A map in a file that several processes keep with no lock. Each adds lines of `[order, key, value]`, and reads those of
 * the others. A line that cannot be understood is skipped. What a full disk refuses, or what a replaced file lacks, still
 * holds in this process and is written again.
 */
export class SharedMap<Value> {
  private readonly items = new Map<string, Item<Value>>();
  private readonly unsaved = new Set<string>();
  /** The file that has been read, how far, and its first bytes, as its inode number may be given to another file. */
  private read = NOT_READ;
  private readonly turns = new Turns();

  /** @param onChange Told of each value that changes, whoever changed it. */
  constructor(
    private readonly file: string,
    private readonly schema: z.ZodType<Value>,
    private readonly onChange?: (value: Value | undefined, old: Value | undefined) => void,
  ) {}

  get(key: string): Value | undefined {
    return this.items.get(key)?.value;
  }

  entries(): [string, Value][] {
    const entries: [string, Value][] = [];
    for (const [key, { value }] of this.items) if (value !== undefined) entries.push([key, value]);
    return entries;
  }

  values(): Value[] {
    const values: Value[] = [];
    for (const { value } of this.items.values()) if (value !== undefined) values.push(value);
    return values;
  }

  /** `undefined` deletes. Other processes learn of it after `save`. */
  set(key: string, value: Value | undefined): void {
    this.put(key, { order: Math.max(Date.now(), (this.items.get(key)?.order ?? 0) + 1), value });
    this.unsaved.add(key);
  }

  /** Whether `load` has anything to read. */
  isBehind(): boolean {
    const stats = briefly(() => fs.statSync(this.file, { throwIfNoEntry: false }));
    return identityOf(stats) !== this.read.identity || (stats?.size ?? 0) !== this.read.size;
  }

  /** Takes in what other processes have written. */
  load(): Promise<void> {
    return this.turns.run(() => this.loadNow());
  }

  /** False when the disk refused. What was not written is tried again next time. */
  save(): Promise<boolean> {
    return this.turns.run(() => this.saveNow());
  }

  private async loadNow(): Promise<void> {
    if (!this.isBehind()) return;
    const fd = unlessMissing(() => fs.openSync(this.file, 'r'));
    if (fd === undefined) {
      this.markAllUnsaved();
      this.read = NOT_READ;
    } else await this.readRest(fd).finally(() => close(fd));
  }

  private async saveNow(): Promise<boolean> {
    const keys = [...this.unsaved];
    if (keys.length === 0) return true;
    this.unsaved.clear();
    try {
      await this.append(await this.piecesOf(keys), keys.length);
      if (this.read.lines > this.items.size * 1.5 + SPARE_LINES) await this.compact().catch(() => undefined);
      return true;
    } catch {
      for (const key of keys) this.unsaved.add(key);
      return false;
    }
  }

  private markAllUnsaved(): void {
    for (const [key] of this.entries()) this.unsaved.add(key);
  }

  /** Reads in pieces: once a buffer of megabytes has been freed, the C allocator holds on to far more memory. */
  private async readRest(fd: number): Promise<void> {
    const stats = briefly(() => fs.fstatSync(fd));
    const [identity, head] = [identityOf(stats), briefly(() => readBytes(fd, HEAD_BYTES)).toString('latin1')];
    const isSame = identity === this.read.identity && head === this.read.head && stats.size >= this.read.size;
    let { offset, lines } = isSame ? this.read : NOT_READ;
    if (offset === 0) this.markAllUnsaved();
    const pacer = new Pacer();
    let size = offset;
    for (let length = PIECE_BYTES; size < stats.size;) {
      const wanted = Math.min(length, stats.size - offset);
      const bytes = briefly(() => readBytes(fd, wanted, offset));
      let at = 0;
      for (let end; (end = bytes.indexOf(LINE_FEED, at)) !== -1; at = end + 1) {
        if (end === at) continue;
        this.take(bytes.toString('utf8', at, end));
        if (++lines % 64 === 0 && pacer.due()) await pacer.pause();
      }
      [size, offset] = [offset + bytes.length, offset + at];
      if (bytes.length < wanted) break;
      // The next piece starts with the line that this one cut, and is longer if that line filled it.
      length = at === 0 ? length * 2 : PIECE_BYTES;
    }
    this.read = { identity, head, size, offset, lines };
  }

  private take(line: string): void {
    let order: unknown, key: unknown, stored: unknown;
    try {
      [order, key, stored] = JSON.parse(line) as unknown[];
    } catch {
      return;
    }
    if (typeof order !== 'number' || typeof key !== 'string' || order < (this.items.get(key)?.order ?? 0)) return;
    const value = stored === null ? undefined : this.schema.safeParse(stored).data;
    if (value === undefined && stored !== null) return;
    this.unsaved.delete(key);
    this.put(key, { order, value });
  }

  private put(key: string, item: Item<Value>): void {
    const old = this.get(key);
    this.items.set(key, item);
    this.onChange?.(item.value, old);
  }

  /** The lines of these keys. One text of megabytes could not be encoded with pauses. */
  private async piecesOf(keys: string[]): Promise<Buffer[]> {
    const pacer = new Pacer();
    const pieces: Buffer[] = [];
    for (let at = 0; at < keys.length; at += LINES_AT_ONCE) {
      let text = '';
      for (const key of keys.slice(at, at + LINES_AT_ONCE)) {
        const item = this.items.get(key);
        if (item) text += `${JSON.stringify([item.order, key, item.value ?? null])}\n`;
        if (pacer.due()) await pacer.pause();
      }
      pieces.push(Buffer.from(text));
    }
    return pieces;
  }

  /** With one system call, so that a process that ends leaves no save half made. */
  private async append(pieces: Buffer[], lines: number): Promise<void> {
    if (this.read.identity === '') ensureDir(path.dirname(this.file));
    const fd = fs.openSync(this.file, 'a', FILE_MODE);
    try {
      // The first line feed ends a line that a killed process left unfinished.
      const all = [Buffer.of(LINE_FEED), ...pieces];
      const length = all.reduce((sum, piece) => sum + piece.length, 0);
      if (pieces.length === 1) fs.writeFileSync(fd, Buffer.concat(all));
      else if ((await writeInBackground(fd, all)).bytesWritten < length) throw new Error('The disk is full.');
      const stats = fs.fstatSync(fd);
      const identity = identityOf(stats);
      const alone = [identity, ''].includes(this.read.identity) && stats.size === this.read.offset + length;
      const head = this.read.offset === 0 ? Buffer.concat(all, HEAD_BYTES).toString('latin1') : this.read.head;
      if (alone) this.read = { identity, head, size: stats.size, offset: stats.size, lines: this.read.lines + lines };
    } finally {
      fs.closeSync(fd);
    }
  }

  /** Gives way to another process that writes meanwhile. Nothing is lost if it fails, and a later save tries again. */
  private async compact(): Promise<void> {
    if (this.isBehind()) return;
    const keys = this.entries().map(([key]) => key);
    // The first line is no item. It tells this file from the one that it replaces.
    const first = `${randomUUID()}\n`;
    let written: fs.Stats | undefined;
    await replaceFile(this.file, async (temporary) => {
      const handle = await fs.promises.open(temporary, 'wx', FILE_MODE);
      try {
        for (const piece of [first, ...(await this.piecesOf(keys))]) await handle.appendFile(piece);
        await handle.datasync();
      } finally {
        await handle.close();
      }
      written = fs.statSync(temporary);
      if (this.isBehind()) throw new Error('Another process has written to the file.');
    });
    // A key that was deleted just now may be in the new file, so its deletion is still to be written.
    for (const [key, { value }] of this.items)
      if (value === undefined && !this.unsaved.has(key)) this.items.delete(key);
    const size = written?.size ?? 0;
    this.read = {
      identity: identityOf(written),
      head: first.slice(0, HEAD_BYTES),
      size,
      offset: size,
      lines: keys.length,
    };
  }
}

function identityOf(stats: fs.Stats | undefined): string {
  return stats ? String(stats.ino) : '';
}
