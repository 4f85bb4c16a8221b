import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { clearTimeout, setTimeout } from 'node:timers';
import { GateError, toGateError, unlessFailing } from '../base/errors';
import { patiently } from '../base/retry';
import { DAY_MS } from '../base/time';
import { stateFault } from '../state/fault';
import { Lock, LockLost } from '../state/lock';
import { Applier, RolledBack, type ApplierParts } from './applier';
import type { Change, ChangeRef, Origin, Plan } from './change';
import { refOf, type About, type Item, type Ledger } from './ledger';
import { decodeRecord, DONE, encodeChange, headerOf, weightOf } from './record';
import { RecordChanged, type Segment } from './segment';
import { setAside } from './segment-reader';
import { Segments } from './segments';
import { touchOf } from './steps';

const LATE_FLUSH_MS = 500;

export interface Retention {
  days: number;
  maxMegabytes: number;
}

export interface JournalParts extends ApplierParts {
  now: () => number;
  /** Told when `fault` changes. */
  onChange: () => void;
  /** What the owner must be told if this change is made. */
  warningAbout: (origin: Origin, plan: Plan) => Promise<{ path: string; message: string } | undefined>;
}

/**
 * Records each change durably, then makes it. The journal is shared by every process that serves the vault. All other
 * methods are for use inside `locked`.
 */
export class Journal {
  /** For the owner, for as long as the disk refuses the journal's own files. */
  fault?: string;
  private readonly lock: Lock;
  private readonly applier: Applier;
  private readonly segments: Segments;
  private lateFlush?: NodeJS.Timeout;
  private last: Promise<unknown> = Promise.resolve();
  private made?: ChangeRef;

  constructor(
    private readonly stateDir: string,
    private readonly parts: JournalParts,
  ) {
    this.lock = new Lock(join(stateDir, 'lock'));
    this.applier = new Applier(parts, this.lock, join(stateDir, 'lock', 'writing'));
    this.segments = new Segments(join(stateDir, 'journal'), this.lock, { ...parts, applier: this.applier });
  }

  get ledger(): Ledger {
    return this.segments.ledger;
  }

  /**
   * Runs `work` alone among all processes, after reading their changes and recovering one that was cut short. It is run
   * again after a passing error, unless it has made a change.
   */
  locked<T>(work: () => T | Promise<T>): Promise<T> {
    const attempt = (): Promise<T> =>
      patiently(
        () => this.segments.catchUp().then(work),
        () => !this.made,
      );
    const result = this.lock.hold(async () => {
      this.made = undefined;
      try {
        return await attempt();
      } catch (error) {
        if (this.made) throw madeBut(this.made, error);
        if (!(error instanceof RecordChanged)) throw error;
        this.segments.reset();
        return await attempt();
      } finally {
        this.segments.rest();
        this.applier.intents.rest();
      }
    });
    this.last = result.then(
      () => this.noteFault(),
      (error: unknown) => this.noteFault(error),
    );
    return result;
  }

  /** Throws only if the change is wholly absent, or the error says otherwise. */
  async commit(origin: Origin, plan: Plan, retention: Retention): Promise<ChangeRef> {
    const { notices, warningAbout } = this.parts;
    this.applier.deferred.refuseBlocked(plan.steps);
    const warning = await warningAbout(origin, plan);
    if (!warning) return this.record(origin, plan, retention);
    // The notice is stored first, so that no crash can leave the change without it.
    const id = randomUUID();
    notices.add({ id, ...warning });
    return this.record(origin, plan, retention).catch((error: unknown) => {
      unlessFailing(() => notices.dismiss(id));
      throw error;
    });
  }

  describe(item: Item): Change & Pick<Origin, 'cause'> {
    const { tool, steps, undoes, alsoUndoes, cause } = item.segment.description<About>(item.offset);
    const ref = refOf(item);
    return {
      ...ref,
      time: item.time,
      tool,
      files: steps.map(touchOf),
      undone: this.ledger.isUndone(ref),
      undoes,
      alsoUndoes,
      cause,
    };
  }

  /** An update to a long note comes abridged. */
  async load({ segment, offset, bytes }: Item): Promise<About & Plan> {
    const record = await decodeRecord<About>(await segment.read(offset, bytes));
    if (record) return record;
    await setAside(this.parts.notices, segment, offset, offset + bytes);
    throw new GateError('internal', "The journal's copy of that change is damaged, so it cannot be used.");
  }

  /** Leaves out of the ledger what the clock says is older than the stated days. It returns if the clock goes back. */
  expire({ days }: Retention): void {
    const now = this.parts.now();
    this.ledger.showBetween(now - days * DAY_MS, now);
    unlessFailing(() => this.segments.deleteExpired(days));
  }

  /** Lets the changes under way finish, then closes the files. */
  async close(): Promise<void> {
    await this.last;
    clearTimeout(this.lateFlush);
    this.applier.intents.close();
    this.segments.reset();
  }

  private noteFault(error?: unknown): void {
    const fault = stateFault(this.stateDir, error);
    if (fault === this.fault) return;
    this.fault = fault;
    this.parts.onChange();
  }

  private async record(origin: Origin, plan: Plan, retention: Retention): Promise<ChangeRef> {
    const about = { ...origin, number: this.ledger.nextNumber(origin.agent), time: this.parts.now() };
    const { record, copy } = await encodeChange(about, plan);
    const earlier = this.segments.current;
    const segment = await this.segments.forWriting();
    if (segment !== earlier) this.expire(retention);
    // A full journal must not stand in the way of taking a change back.
    if (!origin.mirrored) this.checkRoom(origin.agent, weightOf(headerOf(record), plan.steps), retention);
    try {
      await this.make(segment, [...record, ...copy], plan);
      // If power fails before this mark is flushed, recovery sees from a single file that its change is done.
      await this.finish(segment, plan.steps.length > 1 || copy.length > 0);
      this.segments.recent.add(this.ledger.add({ ...about, ...plan }, segment, headerOf(record)), record);
      if (copy.length > 0) unlessFailing(() => segment.trim());
    } catch (error) {
      if (error instanceof RolledBack) throw error.cause;
      await this.resolve(error, about);
    } finally {
      this.parts.touched(plan.steps);
    }
    unlessFailing(() => this.segments.counters.save({ flush: false }));
    return (this.made = refOf(about));
  }

  private async make(segment: Segment, record: Buffer[], plan: Plan): Promise<void> {
    try {
      await segment.append(record).catch((cause: unknown) => Promise.reject(new RolledBack('not begun', { cause })));
      await this.applier.apply(plan, segment);
    } catch (error) {
      // A record that stays is dropped by recovery, which finds nothing of it on disk.
      if (error instanceof RolledBack) await segment.discard().catch(() => undefined);
      throw error;
    }
  }

  private async finish(segment: Segment, flushNow: boolean): Promise<void> {
    segment.mark(DONE);
    if (flushNow) await segment.flush();
    else this.recoverLater();
    this.lock.confirm();
  }

  /**
   * Finds out what became of a change that lost the lock, or that could be neither finished nor taken back. Returns
   * only if recovery, here or in another process, has kept it whole.
   */
  private async resolve(failure: unknown, about: About): Promise<void> {
    try {
      if (!this.lock.isHeld()) await this.lock.regain();
      await patiently(() => this.segments.catchUp());
      if (this.ledger.find(refOf(about))?.time === about.time) return;
    } catch (error) {
      this.recoverLater();
      const outlook = 'The change was interrupted, and will be finished or taken back as soon as the disk allows.';
      throw new GateError('internal', `${toGateError(error).message} ${outlook} Check history before you repeat it.`);
    }
    if (!(failure instanceof LockLost)) throw failure;
    const cause = 'This process was held up for so long that another took over the vault';
    throw new GateError('conflict', `${cause}. Nothing was changed; try again.`);
  }

  /** Soon takes the lock again, which recovers what is unfinished, and flushes the newest file. */
  private recoverLater(): void {
    this.lateFlush ??= setTimeout(() => {
      this.lateFlush = undefined;
      this.locked(() => this.segments.current?.flush()).catch(() => undefined);
    }, LATE_FLUSH_MS).unref();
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
}

function madeBut({ id }: ChangeRef, error: unknown): GateError {
  return new GateError('internal', `Change ${id} was made, but then: ${toGateError(error).message}`, { change: id });
}
