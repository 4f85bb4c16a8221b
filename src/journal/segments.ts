import fs from 'node:fs';
import { join } from 'node:path';
import { unlessFailing } from '../base/errors';
import { DAY_MS } from '../base/time';
import { flushFolder } from '../disk/flush';
import { ensureDir, listDir } from '../state/files';
import type { Lock } from '../state/lock';
import { Counters } from './counters';
import { Ledger, refOf, type About, type Item } from './ledger';
import { RecentRecords } from './recent-records';
import { decodeRecord, headerOf } from './record';
import { Segment } from './segment';
import { SegmentReader, type ReaderParts } from './segment-reader';
import { TrustedTime } from './trusted-time';

const SEGMENT_NAME = /^\d{6,}\.log$/;

/**
 * The journal's files, and the ledger that is read from them. Records go to the newest. A new one is begun each day
 * that sees a change, and after any crash or damage: a process that lost the lock holds only the old one open.
 */
export class Segments {
  ledger: Ledger;
  readonly counters: Counters;
  readonly recent = new RecentRecords();
  private readonly trusted: TrustedTime;
  private readonly all = new Map<number, Segment>();
  private newest = 0;

  constructor(
    private readonly dir: string,
    private readonly lock: Lock,
    private readonly parts: ReaderParts & { now: () => number },
  ) {
    ensureDir(dir);
    this.counters = new Counters(join(dir, 'counters.json'));
    this.trusted = new TrustedTime(join(dir, 'days.json'));
    this.ledger = new Ledger(this.counters);
  }

  get current(): Segment | undefined {
    return this.all.get(this.newest);
  }

  /** Reads what other processes have recorded, and recovers a change that one of them left unfinished. */
  async catchUp(): Promise<void> {
    try {
      await this.parts.applier.takeBackDeferred();
      const { current, ledger } = this;
      if (this.current?.wasReplaced()) await this.followRestore(this.current);
      else await this.readNew();
      if (!current || ledger !== this.ledger) this.reportMissing();
      if (this.lock.wasTakenOver) await this.begin();
      this.lock.wasTakenOver = false;
    } catch (error) {
      this.reset();
      throw error;
    }
  }

  /** The file for the next record. */
  async forWriting(): Promise<Segment> {
    const { current } = this;
    return current?.isSound && !this.isOld(current) ? current : this.begin();
  }

  /** Deletes the files whose changes are all older than `days` by a time that can be trusted. */
  deleteExpired(days: number): void {
    const time = this.trusted.at(this.parts.now()) - days * DAY_MS;
    for (const [number, segment] of this.all) {
      if (number === this.newest || segment.mustStay || this.ledger.holdsSince(segment, time)) continue;
      this.lock.confirm();
      this.counters.save({ flush: true });
      segment.close();
      fs.rmSync(segment.file, { force: true });
      this.all.delete(number);
      this.ledger.drop(segment);
    }
  }

  /** Leaves only the newest file open. */
  rest(): void {
    for (const segment of this.all.values()) if (segment !== this.current) segment.close();
  }

  /** The next use reads the files afresh. */
  reset(): void {
    for (const segment of this.all.values()) segment.close();
    this.all.clear();
    this.newest = 0;
    this.ledger = new Ledger(this.counters);
  }

  private async readNew(): Promise<void> {
    const { current } = this;
    const hasNext = (): boolean => fs.statSync(this.fileOf(this.newest + 1), { throwIfNoEntry: false }) !== undefined;
    const names = !current || this.isOld(current) || hasNext() ? listDir(this.dir) : [];
    const numbers = names.flatMap((name) => (SEGMENT_NAME.test(name) ? [parseInt(name)] : []));
    const later = numbers.filter((number) => number > this.newest).sort((a, b) => a - b);
    if (!current || later.length > 0) this.counters.load();
    for (const segment of [current ?? [], later.map((number) => this.add(number))].flat()) {
      await new SegmentReader(this.parts, this.ledger, segment, segment === this.current).read(current !== undefined);
      if (segment !== this.current) segment.close();
    }
  }

  /** Reads files that were put back from a copy, and records again the changes that only the replaced file holds. */
  private async followRestore(replaced: Segment): Promise<void> {
    await new SegmentReader(this.parts, this.ledger, replaced, true).read(true);
    const [number, items] = [this.newest, this.ledger.items.filter(({ segment }) => segment === replaced)];
    this.all.delete(number);
    try {
      this.reset();
      await this.readNew();
      // With no file left the journal was deleted, and with only later ones this one expired.
      if (this.newest === 0 || (this.newest > number && !this.all.has(number))) return;
      for (const item of items) if (!this.ledger.find(refOf(item))) await this.copy(item);
    } finally {
      replaced.close();
    }
  }

  private async copy(item: Item): Promise<void> {
    const record = this.recent.get(item) ?? (await item.segment.read(item.offset, item.bytes));
    const about = await decodeRecord<About>(record);
    if (about?.number !== item.number || about.agent !== item.agent) return;
    const segment = await this.forWriting();
    await segment.append([record]);
    this.recent.add(this.ledger.add(about, segment, headerOf([record])), [record]);
  }

  /** Damage has a notice of its own. */
  private reportMissing(): void {
    if ([...this.all.values()].some(({ isDamaged }) => isDamaged)) return;
    for (const run of this.ledger.missing(this.parts.now())) unlessFailing(() => this.parts.notices.reportMissing(run));
  }

  private async begin(): Promise<Segment> {
    await this.current?.flush();
    ensureDir(this.dir);
    const segment = this.segmentOf(this.newest + 1);
    segment.create();
    this.all.set(++this.newest, segment);
    await segment.flush();
    await flushFolder(this.dir);
    return segment;
  }

  private add(number: number): Segment {
    const segment = this.segmentOf(number);
    this.all.set((this.newest = number), segment);
    return segment;
  }

  private segmentOf(number: number): Segment {
    return new Segment(this.fileOf(number), 'r+', () => this.lock.confirm());
  }

  private isOld({ begun }: Segment): boolean {
    return begun !== undefined && Math.abs(this.parts.now() - begun) > DAY_MS;
  }

  private fileOf(number: number): string {
    return join(this.dir, `${String(number).padStart(6, '0')}.log`);
  }
}
