import fs from 'node:fs';
import { clearImmediate, setImmediate } from 'node:timers';
import { readBytes } from '../disk/system';
import { ensureDir, FILE_MODE } from '../state/files';
import { type AuditEntry, formatLine } from './entry';
import { NEWLINE, pruneSegments, type Retention, segmentFile, segmentNumbers } from './segments';

/** The most entries that one write takes, and that wait in memory while the disk refuses them. */
const BATCH = 2000;

/** Appends entries once the reply has gone. A batch is one write in append mode, so processes never mix their lines. */
export class LogWriter {
  /** Entries that were dropped because the log could not be written. */
  lost = 0;
  private pending: AuditEntry[] = [];
  private scheduled: NodeJS.Immediate | undefined;
  private descriptor: number | undefined;
  /** The file's size after our last write. Any other size means that someone else wrote. */
  private end = 0;
  private pruning = Promise.resolve();

  constructor(
    private readonly dir: string,
    private readonly retention: Retention,
  ) {}

  append(entry: AuditEntry): void {
    if (this.pending.length === BATCH) this.flush();
    this.pending.push(entry);
    this.scheduled ??= setImmediate(() => this.flush());
  }

  /** Never throws: what cannot be written waits for the next flush. */
  flush(): void {
    clearImmediate(this.scheduled);
    this.scheduled = undefined;
    if (this.pending.length === 0) return;
    try {
      this.write(this.pending.map(formatLine).join(''));
      this.pending = [];
    } catch {
      if (this.pending.length === BATCH) this.lost += this.pending.splice(0, BATCH / 2).length;
    }
  }

  /** Resolves when all that was appended can be read, and old files are gone. */
  settled(): Promise<void> {
    this.flush();
    return this.pruning;
  }

  close(): void {
    this.flush();
    this.closeFile();
  }

  private write(lines: string): void {
    const { descriptor, size } = this.currentFile();
    const torn = size > 0 && size !== this.end && readBytes(descriptor, 1, size - 1)[0] !== NEWLINE;
    const bytes = Buffer.from(torn ? `\n${lines}` : lines);
    fs.appendFileSync(descriptor, bytes);
    this.end = size + bytes.length;
  }

  private currentFile(): { descriptor: number; size: number } {
    if (this.descriptor !== undefined) {
      const { size, nlink } = fs.fstatSync(this.descriptor);
      if (nlink > 0 && size < this.retention.segmentBytes) return { descriptor: this.descriptor, size };
      this.closeFile();
    }
    ensureDir(this.dir);
    let number = segmentNumbers(this.dir).at(-1) ?? 1;
    const latest = fs.statSync(segmentFile(this.dir, number), { throwIfNoEntry: false });
    if (latest && latest.size >= this.retention.segmentBytes) {
      number++;
      // A prune that fails, as when another process is at it too, is made up for at the next rotation.
      this.pruning = this.pruning.then(() => pruneSegments(this.dir, this.retention.entries)).catch(() => undefined);
    }
    this.descriptor = fs.openSync(segmentFile(this.dir, number), 'a+', FILE_MODE);
    return { descriptor: this.descriptor, size: fs.fstatSync(this.descriptor).size };
  }

  private closeFile(): void {
    if (this.descriptor !== undefined) fs.closeSync(this.descriptor);
    this.descriptor = undefined;
    this.end = 0;
  }
}
