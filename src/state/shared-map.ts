import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import type * as z from 'zod';
import { Pacer, Turns } from '../base/pace';
import { briefly } from '../base/retry';
import { ensureDir, FILE_MODE, unlessMissing } from './files';
import { replaceFile } from './replace-file';

/** The file is written anew once it holds this many lines more than one and a half for each key. */
const SPARE_LINES = 1000;
const LINES_AT_ONCE = 256;
const HEAD_BYTES = 14;
const LINE_FEED = 10;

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
  /** The file that has been read, how far, and its first bytes: a number may be given to another file. */
  private read = { identity: '', size: 0, offset: 0, lines: 0 };
  private head = '';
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
    const { identity, start, bytes } = briefly(() => this.readRest());
    if (start === 0) for (const [key] of this.entries()) this.unsaved.add(key);
    let lines = start === 0 ? 0 : this.read.lines;
    let at = 0;
    const pacer = new Pacer();
    for (let end; (end = bytes.indexOf(LINE_FEED, at)) !== -1; at = end + 1) {
      if (end === at) continue;
      this.take(bytes.toString('utf8', at, end));
      if (++lines % 64 === 0 && pacer.due()) await pacer.pause();
    }
    this.read = { identity, size: start + bytes.length, offset: start + at, lines };
  }

  private async saveNow(): Promise<boolean> {
    const keys = [...this.unsaved];
    if (keys.length === 0) return true;
    this.unsaved.clear();
    try {
      // The first line feed ends a line that a killed process left unfinished.
      this.append(`\n${await this.linesOf(keys)}`, keys.length);
      if (this.read.lines > this.items.size * 1.5 + SPARE_LINES) await this.compact().catch(() => undefined);
      return true;
    } catch {
      for (const key of keys) this.unsaved.add(key);
      return false;
    }
  }

  private readRest(): { identity: string; start: number; bytes: Buffer } {
    const fd = unlessMissing(() => fs.openSync(this.file, 'r'));
    if (fd === undefined) return { identity: '', start: 0, bytes: Buffer.alloc(0) };
    try {
      const stats = fs.fstatSync(fd);
      const identity = identityOf(stats);
      const head = Buffer.alloc(HEAD_BYTES);
      const first = head.toString('latin1', 0, fs.readSync(fd, head, 0, HEAD_BYTES, 0));
      const isSame = identity === this.read.identity && first === this.head;
      const start = isSame && stats.size >= this.read.size ? this.read.offset : 0;
      const bytes = Buffer.allocUnsafe(stats.size - start);
      const got = fs.readSync(fd, bytes, 0, bytes.length, start);
      this.head = first;
      return { identity, start, bytes: bytes.subarray(0, got) };
    } finally {
      fs.closeSync(fd);
    }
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

  private async linesOf(keys: string[]): Promise<string> {
    const pacer = new Pacer();
    let text = '';
    for (const key of keys) {
      const item = this.items.get(key);
      if (item) text += `${JSON.stringify([item.order, key, item.value ?? null])}\n`;
      if (pacer.due()) await pacer.pause();
    }
    return text;
  }

  private append(text: string, lines: number): void {
    if (this.read.identity === '') ensureDir(path.dirname(this.file));
    const fd = fs.openSync(this.file, 'a', FILE_MODE);
    try {
      const bytes = Buffer.from(text);
      fs.writeFileSync(fd, bytes);
      const stats = fs.fstatSync(fd);
      const identity = identityOf(stats);
      const alone = [identity, ''].includes(this.read.identity) && stats.size === this.read.offset + bytes.length;
      if (alone && this.read.offset === 0) this.head = bytes.toString('latin1', 0, HEAD_BYTES);
      if (alone) this.read = { identity, size: stats.size, offset: stats.size, lines: this.read.lines + lines };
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
        await handle.appendFile(first);
        for (let at = 0; at < keys.length; at += LINES_AT_ONCE)
          await handle.appendFile(await this.linesOf(keys.slice(at, at + LINES_AT_ONCE)));
        await handle.datasync();
      } finally {
        await handle.close();
      }
      written = fs.statSync(temporary);
      if (this.isBehind()) throw new Error('Another process has written to the file.');
    });
    this.head = first.slice(0, HEAD_BYTES);
    // A key that was deleted just now may be in the new file, so its deletion is still to be written.
    for (const [key, { value }] of this.items)
      if (value === undefined && !this.unsaved.has(key)) this.items.delete(key);
    const size = written?.size ?? 0;
    this.read = { identity: identityOf(written), size, offset: size, lines: keys.length };
  }
}

function identityOf(stats: fs.Stats | undefined): string {
  return stats ? String(stats.ino) : '';
}
