import fs from 'node:fs';
import { join } from 'node:path';
import { clearTimeout, setTimeout } from 'node:timers';
import * as z from 'zod';
import { GateError } from '../base/errors';
import { Pacer } from '../base/pace';
import { readdir } from '../disk/disk';
import { flushFolder } from '../disk/flush';
import { ensureDir, readVersioned, writeAtomic } from '../state/files';
import { Lock } from '../state/lock';
import { RolledBack, type Applier } from './applier';
import type { Change, ChangeRef, Origin, Plan, Touch } from './change';
import { Ledger, refOf, type About, type Item } from './ledger';
import { decodeRecord, DONE, encodeRecord, lengthOf } from './record';
import { Segment } from './segment';
import { touchOf } from './steps';

const LATE_FLUSH_MS = 500;
const DAY = 86_400_000;
const SEGMENT_NAME = /^\d{6}\.log$/;
const storedCounters = z.object({ version: z.literal(1), counters: z.array(z.tuple([z.string(), z.int()])) });

export interface Retention {
  days: number;
  maxMegabytes: number;
}

/**
 * Records each change durably, then makes it. The journal is a series of files, a new one each day that sees a change,
 * shared by every process that serves the vault. All other methods are for use inside `locked`.
 */
export class Journal {
  ledger = new Ledger();
  private readonly dir: string;
  private readonly lock: Lock;
  private readonly segments = new Map<number, Segment>();
  private newest = 0;
  private lateFlush?: NodeJS.Timeout;
  private last: Promise<unknown> = Promise.resolve();

  constructor(
    stateDir: string,
    private readonly applier: Applier,
    private readonly now: () => number,
    /** Told of the files that any process, or recovery, may have changed. */
    private readonly touched: (files: readonly Touch[]) => void,
  ) {
    this.dir = join(stateDir, 'journal');
    ensureDir(this.dir);
    this.lock = new Lock(join(stateDir, 'lock'));
  }

  /** Runs `work` alone among all processes, after reading their changes and recovering one that a crash cut short. */
  locked<T>(work: () => T | Promise<T>): Promise<T> {
    return (this.last = this.lock.hold(async () => {
      await this.catchUp().catch((error: unknown) => {
        this.reset();
        throw error;
      });
      return work();
    }));
  }

  async commit(origin: Origin, plan: Plan, retention: Retention): Promise<ChangeRef> {
    const about = { ...origin, number: this.ledger.nextNumber(origin.agent), time: this.now() };
    const record = await encodeRecord(about, plan);
    const segment = await this.segmentForToday(retention);
    // A full journal must not stand in the way of taking a change back.
    if (!origin.mirrored) this.checkRoom(origin.agent, lengthOf(record), retention);
    await segment.append(record).catch(async (error: unknown) => {
      await segment.discard();
      throw error;
    });
    try {
      await this.applier.apply(plan, segment);
    } catch (error) {
      if (!(error instanceof RolledBack)) throw error;
      await segment.discard();
      throw error.cause;
    } finally {
      this.touched(plan.steps);
    }
    segment.mark(DONE);
    // If power fails before this mark is flushed, recovery sees from a single file that its change is done.
    if (plan.steps.length > 1) await segment.flush();
    else this.flushLater(segment);
    this.enter(about, segment, lengthOf(record));
    return refOf(about);
  }

  describe(item: Item): Change & Pick<Origin, 'cause'> {
    const { tool, steps, undoes, cause } = item.segment.description<About>(item.offset);
    const ref = refOf(item);
    return {
      ...ref,
      time: item.time,
      tool,
      files: steps.map(touchOf),
      undone: this.ledger.isUndone(ref),
      undoes,
      cause,
    };
  }

  async load(item: Item): Promise<About & Plan> {
    const record = await decodeRecord<About>(await item.segment.read(item.offset, item.bytes));
    if (!record) throw new GateError('internal', "The journal's copy of that change is damaged, so it cannot be used.");
    return record;
  }

  /** Forgets what is older than the stated days, and deletes the files that hold nothing else. */
  expire({ days }: Retention): void {
    this.ledger.expire(this.now() - days * DAY);
    const oldest = this.ledger.items[0]?.segment;
    for (const [number, segment] of this.segments) {
      if (segment === oldest || number === this.newest) break;
      writeAtomic(join(this.dir, 'counters.json'), JSON.stringify({ version: 1, counters: [...this.ledger.counters] }));
      segment.close();
      fs.rmSync(segment.file, { force: true });
      this.segments.delete(number);
    }
  }

  /** Lets the changes under way finish, then closes the files. */
  async close(): Promise<void> {
    await this.last.catch(() => undefined);
    clearTimeout(this.lateFlush);
    this.reset();
  }

  /** The next use reads the files afresh. */
  private reset(): void {
    for (const segment of this.segments.values()) segment.close();
    this.segments.clear();
    this.newest = 0;
    this.ledger = new Ledger();
  }

  private async catchUp(): Promise<void> {
    const current = this.segments.get(this.newest);
    if (current) await this.readNew(current, true);
    if (current && !this.isOld(current) && !fs.existsSync(this.fileOf(this.newest + 1))) return;
    const numbers = readdir(this.dir).flatMap((name) => (SEGMENT_NAME.test(name) ? [parseInt(name)] : []));
    for (const number of numbers.filter((other) => other > this.newest))
      await this.readNew(this.open(number), !!current);
    const counters = readVersioned(join(this.dir, 'counters.json'), storedCounters)?.counters ?? [];
    for (const [agent, number] of counters) this.ledger.count(agent, number);
  }

  private async readNew(segment: Segment, isNews: boolean): Promise<void> {
    const pacer = new Pacer();
    for (const size = segment.size(); segment.end < size;) {
      const header = segment.nextHeader(size);
      if (!header) return segment.discard();
      if (header.status !== DONE) {
        const plan = await decodeRecord<About>(await segment.read(segment.end, header.totalBytes));
        const last = segment.end + header.totalBytes === size;
        if (!plan && !last) throw segment.damaged();
        const done = plan && (!last || (await this.applier.recover(plan, header.status, segment)));
        if (plan) this.touched(plan.steps);
        if (!done) return segment.discard();
        segment.mark(DONE);
      }
      const about = segment.description<About>(segment.end);
      if (isNews) this.touched(about.steps);
      this.enter(about, segment, header.totalBytes);
      if (pacer.due()) await pacer.pause();
    }
  }

  private flushLater(segment: Segment): void {
    this.lateFlush ??= setTimeout(() => {
      this.lateFlush = undefined;
      this.locked(() => (this.segments.get(this.newest) === segment ? segment.flush() : undefined)).catch(
        () => undefined,
      );
    }, LATE_FLUSH_MS).unref();
  }

  private enter(about: About, segment: Segment, bytes: number): void {
    segment.begun ??= about.time;
    this.ledger.add(about, segment, segment.end, bytes);
    segment.end += bytes;
  }

  private async segmentForToday(retention: Retention): Promise<Segment> {
    const current = this.segments.get(this.newest);
    if (current && !this.isOld(current)) return current;
    await current?.flush();
    const segment = this.open(this.newest + 1);
    await segment.flush();
    await flushFolder(this.dir);
    this.expire(retention);
    return segment;
  }

  private checkRoom(agent: string, bytes: number, retention: Retention): void {
    const fits = (): boolean => this.ledger.bytesOf(agent) + bytes <= retention.maxMegabytes * 1024 * 1024;
    if (!fits()) this.expire(retention);
    if (fits()) return;
    throw new GateError(
      'too_large',
      `The undo journal is full: it keeps ${retention.maxMegabytes} MB of your changes for ${retention.days} days. ` +
        "Nothing was changed. Ask the vault's owner to raise journal.maxMegabytes.",
    );
  }

  private isOld(segment: Segment): boolean {
    return segment.begun !== undefined && this.now() - segment.begun > DAY;
  }

  private open(number: number): Segment {
    const segment = new Segment(this.fileOf(number));
    this.segments.set(number, segment);
    this.newest = number;
    return segment;
  }

  private fileOf(number: number): string {
    return join(this.dir, `${String(number).padStart(6, '0')}.log`);
  }
}
