import { setTimeout } from 'node:timers/promises';
import type { Disk, DiskFile } from '../disk/disk';
import { isSameVersion, type Entry } from '../index/entry';
import type { Tables } from '../index/tables';
import { fingerprintOf, SAMPLE_BYTES, type Fingerprint } from './fingerprint';
import { isKeptFromAnyone, isVersionOf, type FileRecord } from './records';

/** Files that no answer waits for are read for this long at a time, with a longer rest in between. */
const WORK_MS = 2;
const REST_MS = 18;

/** Takes the fingerprints of files: from the index where it has the text, and from the disk's first bytes otherwise. */
export class Prints {
  private readonly later = new Map<string, FileRecord>();
  private isReading = false;

  /** @param offered Files that have just been read whole, which may be the only way to one that was in the cloud. */
  constructor(
    private readonly disk: Disk,
    private readonly tables: Pick<Tables, 'get'>,
    private readonly offered: readonly DiskFile[],
  ) {}

  /** Undefined when that version of the file cannot be read. */
  async of(entry: Entry | undefined): Promise<Fingerprint | undefined> {
    if (!entry) return undefined;
    const { path, size, text } = entry;
    if (path.endsWith('.md') && Buffer.byteLength(text) === size) return fingerprintOf(text, size);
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

  /** Reads these files at leisure, the hidden ones first, and hands over their fingerprints a few at a time. */
  readLater(
    records: FileRecord[],
    closing: AbortSignal,
    keep: (prints: Map<FileRecord, Fingerprint>) => Promise<void>,
  ): void {
    for (const record of [...records.filter(isKeptFromAnyone), ...records]) this.later.set(record.path, record);
    if (this.isReading || this.later.size === 0) return;
    this.isReading = true;
    const read = async (): Promise<void> => {
      while (this.later.size > 0 && !closing.aborted) {
        const prints = await this.readSome();
        if (!closing.aborted) await keep(prints);
        if (this.later.size > 0) await setTimeout(REST_MS, undefined, { ref: false });
      }
    };
    // What is left unread is found again at the next start.
    void read()
      .catch(() => undefined)
      .finally(() => (this.isReading = false));
  }

  private async readSome(): Promise<Map<FileRecord, Fingerprint>> {
    const prints = new Map<FileRecord, Fingerprint>();
    const end = performance.now() + WORK_MS;
    for (const [path, record] of this.later) {
      this.later.delete(path);
      const entry = this.tables.get(path);
      const print = entry && isVersionOf(record, entry) ? await this.of(entry) : undefined;
      if (print) prints.set(record, print);
      if (performance.now() > end) break;
    }
    return prints;
  }
}
