import { isAppend } from '../base/bytes';
import { diskError, RetryCall, systemCode } from '../base/errors';
import type { HostApp } from '../base/host';
import { Pacer } from '../base/pace';
import { isPassing, patiently } from '../base/retry';
import type { Disk } from '../disk/disk';
import type { Siblings } from '../disk/siblings';
import { Writer } from '../disk/writer';
import { LockLost, type Lock } from '../state/lock';
import type { Plan, Step } from './change';
import type { Notices } from './notices';
import type { Segment } from './segment';
import { stateOf, type StepState } from './step-state';
import { inverse, phasesOf } from './steps';

const MOST_ATTEMPTS = 5;

export interface ApplierParts {
  disk: Disk;
  siblings: Siblings;
  app?: HostApp;
  notices: Notices;
}

/** Thrown when a change failed and the disk is as it was before. */
export class RolledBack extends Error {}

/** Makes a recorded plan happen on disk wholly, or not at all. The lock is checked before every write. */
export class Applier {
  /** The step whose write was under way when the lock was lost. It may have landed after the successor's rollback. */
  stray?: Step;
  private readonly writer: Writer;
  private writes = 0;

  constructor(
    private readonly parts: ApplierParts,
    private readonly lock: Lock,
  ) {
    const confirm = (): void => {
      lock.confirm();
      this.writes++;
    };
    this.writer = new Writer(parts.disk, parts.siblings, parts.app, confirm);
  }

  /** Any other error than `RolledBack` leaves the record unfinished, for `recover`. */
  async apply(plan: Plan, record: Segment): Promise<void> {
    const pacer = new Pacer();
    const begun: Step[][] = [];
    this.stray = undefined;
    try {
      for (const phase of phasesOf(plan.steps)) {
        if (begun.length > 0) await mark(record, begun.length);
        const steps: Step[] = [];
        begun.push(steps);
        for (const step of phase) {
          await this.make(step, steps).catch((error: unknown) => {
            throw systemCode(error) ? diskError(error, `change ${JSON.stringify(step.asked ?? step.path)}`) : error;
          });
          await this.pace(pacer);
        }
        await this.writer.flush();
      }
    } catch (cause) {
      await this.writer.flush().catch(() => undefined);
      this.lock.confirm();
      await this.rollBack(plan, begun, record);
      throw new RolledBack('rolled back', { cause });
    }
    this.writer.prune(plan.prune);
  }

  /** Keeps a plan that was interrupted in `phase` if every step was made, and says so. Otherwise rolls it back. */
  async recover(plan: Plan, phase: number, record: Segment): Promise<boolean> {
    const pacer = new Pacer();
    const phases = phasesOf(plan.steps);
    let complete = phase === phases.length - 1;
    for (const step of phases[phase] ?? []) {
      complete &&= (await this.state(step)).is === 'made';
      if (pacer.due()) await pacer.pause();
    }
    if (complete) this.writer.prune(plan.prune);
    else await this.rollBack(plan, phases.slice(0, phase + 1), record);
    return complete;
  }

  /** Takes back a stray step, unless that could undo one of the `later` steps, which other processes made on its file. */
  async retract(step: Step, plan: Plan, later: readonly Step[]): Promise<void> {
    const addedBy = (one: Step): Buffer | undefined =>
      one.kind === 'update' && isAppend(one.before, one.after) ? one.after.subarray(one.before.length) : undefined;
    const own = addedBy(step);
    const isApart = (other: Step): boolean => (own ? !addedBy(other)?.equals(own) : addedBy(other) !== undefined);
    if (!later.every(isApart) || !['made', 'torn'].includes((await this.state(step)).is)) return;
    await this.takeBack(step);
    await this.writer.flush();
    this.writer.prune(plan.made);
  }

  /** Makes one step, with patience. It is in `begun` for as long as any of it may be on disk. */
  private make(step: Step, begun: Step[]): Promise<void> {
    return patiently(async () => {
      const writes = this.writes;
      try {
        await this.perform(step);
        this.lock.confirm();
        begun.push(step);
      } catch (error) {
        if (this.writes === writes) throw error;
        if (error instanceof LockLost || !this.lock.isHeld()) this.stray = step;
        else if (!(error instanceof RetryCall)) {
          begun.push(step);
          if (isPassing(error)) await this.takeBack(step).then(() => begun.pop());
        }
        throw error;
      }
    });
  }

  private async rollBack(plan: Plan, begun: Step[][], record: Segment): Promise<void> {
    const pacer = new Pacer();
    for (let phase = begun.length - 1; phase >= 0; phase--) {
      if (phase < begun.length - 1) await mark(record, phase);
      for (const step of [...(begun[phase] ?? [])].reverse()) {
        await this.takeBack(step);
        await this.pace(pacer);
      }
      await this.writer.flush();
      this.writer.prune(plan.made);
    }
  }

  /** A file that others have changed, or that may not be written, is left as it is, and the owner is told. */
  private async takeBack(step: Step): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await patiently(() => this.restore(step, stateOf(this.parts.disk, step)));
      } catch (error) {
        const isRefused = ['EACCES', 'EPERM'].includes(systemCode(error) ?? '');
        if (error instanceof LockLost || !(isRefused || error instanceof RetryCall)) throw error;
        if (isRefused || attempt === MOST_ATTEMPTS) return this.parts.notices.keep(step);
      }
    }
  }

  private async restore(step: Step, state: StepState): Promise<void> {
    if (state.is === 'absent') return;
    if (state.is === 'foreign') return this.parts.notices.keep(step);
    if (!state.restored) return this.perform(inverse(step));
    const { bytes, restored } = state;
    if (step.kind === 'update' || restored.length > 0) return this.writer.overwrite(step.path, bytes, restored);
    if (state.is === 'made') return this.perform(inverse(step));
    this.writer.erase(step.path, bytes);
  }

  private async perform(step: Step): Promise<void> {
    if (step.kind === 'update') this.writer.overwrite(step.path, step.before, step.after);
    else if (step.kind === 'create') this.writer.create(step.path, step.after, step);
    else if (step.kind === 'move') await this.writer.move(step.path, step.to, step.toSpelled);
    else if (step.erase) this.writer.erase(step.path, step.before);
    else await this.writer.trash(step.path, step.before);
  }

  private state(step: Step): Promise<StepState> {
    return patiently(() => stateOf(this.parts.disk, step));
  }

  private async pace(pacer: Pacer): Promise<void> {
    if (this.writer.full) await this.writer.flush();
    if (pacer.due()) await pacer.pause();
  }
}

async function mark(record: Segment, phase: number): Promise<void> {
  record.mark(phase);
  await record.flush();
}
