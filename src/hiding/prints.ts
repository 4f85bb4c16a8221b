import { setTimeout } from 'node:timers/promises';
import { Pacer } from '../base/pace';
import { scheduler } from '../base/scheduler';
import type { Disk, DiskFile } from '../disk/disk';
import { isSameVersion, type Entry } from '../index/entry';
import type { Tables } from '../index/tables';
import { fingerprintOf, SAMPLE_BYTES, type Fingerprint } from './fingerprint';
import { isKeptFromAnyone, isVersionOf, type FileRecord } from './records';
import type { HidingStore } from './store';

/** Files that no answer waits for are read in spells of `WORK_MS`. The rest after each is as long, or longer amid calls. */
const WORK_MS = 4;
const BUSY_REST_MS = 1000;

/** Takes the fingerprints of files: from the index where it has the text, and from the disk's first bytes otherwise. */
export class Prints {
  /** The paths to read at leisure. */
  private readonly later = new Set<string>();
  /** Fingerprints that are not in their records yet. */
  private readonly taken = new Map<Entry, Fingerprint>();
  private isReading = false;

  /** @param offered Files that have just been read whole, which may be the only way to one that was in the cloud. */
  constructor(
    private readonly disk: Disk,
    private readonly tables: Pick<Tables, 'get'>,
    private readonly store: HidingStore,
    private readonly offered: readonly DiskFile[],
  ) {}

  /** Undefined when that version of the file cannot be read. */
  async of(entry: Entry | undefined): Promise<Fingerprint | undefined> {
    if (!entry) return undefined;
    const { path, size } = entry;
    if (isWholeText(entry)) return fingerprintOf(entry.text, size);
    const bytes = this.offered.find((other) => other.path === path && isSameVersion(other, entry))?.bytes;
    if (bytes) return fingerprintOf(bytes, size);
    try {
      const place = this.disk.locateExactly(path);
      const start = place && (await this.disk.readStart(place, SAMPLE_BYTES));
      return typeof start === 'object' && start.bytes && isSameVersion(start, entry)
        ? fingerprintOf(start.bytes, size)
        : undefined;
    } catch {
      return undefined;
    }
  }

  /** Reads those of these files that have no fingerprint, the hidden ones first. Calls `keep` after every few. */
  readLater(records: FileRecord[], closing: AbortSignal, keep: () => Promise<void>): void {
    const unread = records.filter(({ print, gone, unread }) => !print && gone === undefined && !unread);
    for (const { path } of [...unread.filter(isKeptFromAnyone), ...unread]) this.later.add(path);
    if (this.isReading || this.later.size === 0) return;
    this.isReading = true;
    const read = async (): Promise<void> => {
      while (this.later.size > 0 && !closing.aborted) {
        await this.readSome();
        if (!closing.aborted) await keep();
        if (this.later.size === 0) return;
        await setTimeout(WORK_MS, undefined, { ref: false });
        await scheduler.lull(BUSY_REST_MS);
      }
    };
    // What is left unread is found again at the next start.
    void read()
      .catch(() => undefined)
      .finally(() => (this.isReading = false));
  }

  /** Takes the fingerprint of a note that was left for later, as the index is about to forget its text. */
  rescue(entry: Entry | undefined): void {
    if (entry && this.isLacking(entry.path) && !this.taken.has(entry) && isWholeText(entry))
      this.taken.set(entry, fingerprintOf(entry.text, entry.size));
  }

  /** Like `rescue`, for any file that a change is about to overwrite. `bytes` are what it holds. */
  rescueBytes(path: string, bytes: Buffer): void {
    const entry = this.isLacking(path) ? this.tables.get(path) : undefined;
    if (entry?.size === bytes.length) this.taken.set(entry, fingerprintOf(bytes, entry.size));
  }

  async rescueAll(): Promise<void> {
    const pacer = new Pacer();
    for (const path of this.later) {
      this.rescue(this.tables.get(path));
      if (pacer.due()) await pacer.pause();
    }
  }

  /** Puts the fingerprints that were taken into their records. Call between passes. */
  record(): void {
    for (const [entry, print] of this.taken) {
      const record = this.store.at(entry.path);
      if (record && !record.print && isVersionOf(record, entry))
        this.store.records.set(entry.path, { ...record, print });
    }
    this.taken.clear();
  }

  /** A pass may have taken a fingerprint that was left for later. */
  private isLacking(path: string): boolean {
    return this.later.has(path) && !this.store.at(path)?.print;
  }

  private async readSome(): Promise<void> {
    const end = performance.now() + WORK_MS;
    for (const path of this.later) {
      const entry = this.store.at(path)?.print ? undefined : this.tables.get(path);
      const print = await this.of(entry);
      if (entry && print) this.taken.set(entry, print);
      this.later.delete(path);
      if (performance.now() > end) return;
    }
  }
}

/** The index holds a canvas, a drawing or a very large note in another form, or not at all. */
function isWholeText({ path, text, size }: Entry): boolean {
  return path.endsWith('.md') && Buffer.byteLength(text) === size;
}
