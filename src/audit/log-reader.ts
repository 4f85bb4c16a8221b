import fs from 'node:fs';
import { remember } from '../base/lists';
import { Pacer, Turns } from '../base/pace';
import { close, readStretch } from '../disk/system';
import { unlessMissing } from '../state/files';
import { type AuditEntry, parseLine } from './entry';
import { NEWLINE, segmentFile, segmentNumbers } from './segments';

interface Segment {
  /** Bytes parsed so far; always whole lines. */
  offset: number;
  entries: AuditEntry[];
}

/** Follows the log that all processes write, parsing each line once. */
export class LogReader {
  private segments = new Map<number, Segment>();
  private all: readonly AuditEntry[] = [];
  private readonly queue = new Turns();

  constructor(private readonly dir: string) {}

  /** Oldest first. The same array for as long as the log is unchanged. */
  read(): Promise<readonly AuditEntry[]> {
    return this.queue.run(() => this.catchUp());
  }

  private async catchUp(): Promise<readonly AuditEntry[]> {
    const pacer = new Pacer();
    const segments = new Map<number, Segment>();
    for (const number of segmentNumbers(this.dir)) {
      const file = segmentFile(this.dir, number);
      const size = fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
      const known = this.segments.get(number);
      const segment = known && known.offset <= size ? known : { offset: 0, entries: [] };
      if (size > segment.offset) await parseInto(segment, await readRange(file, segment.offset, size), pacer);
      segments.set(number, segment);
    }
    this.segments = segments;
    const all = ([] as AuditEntry[]).concat(...[...segments.values()].map(({ entries }) => entries));
    if (all.length !== this.all.length || all.at(-1) !== this.all.at(-1)) this.all = all;
    return this.all;
  }
}

/** Empty when the file was pruned meanwhile. */
async function readRange(file: string, start: number, end: number): Promise<Buffer> {
  const fd = unlessMissing(() => fs.openSync(file, 'r'));
  if (fd === undefined) return Buffer.alloc(0);
  try {
    return await readStretch(fd, end - start, start);
  } finally {
    close(fd);
  }
}

/** A last line with no line break may still be growing, and is left for the next read. */
async function parseInto(segment: Segment, bytes: Buffer, pacer: Pacer): Promise<void> {
  // Replies name the same notes again and again, and one copy of each name is enough.
  const names = new Map<string, string>();
  const shared = (name: string): string => remember(names, name, () => name);
  let start = 0;
  for (let end = bytes.indexOf(NEWLINE); end >= 0; end = bytes.indexOf(NEWLINE, start)) {
    const entry = parseLine(bytes.toString('utf8', start, end));
    if (entry?.seen) entry.seen = entry.seen.map(shared);
    if (entry) segment.entries.push(entry);
    start = end + 1;
    if (pacer.due()) await pacer.pause();
  }
  segment.offset += start;
}
