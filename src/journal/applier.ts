import { diskError, RetryCall, systemCode } from '../base/errors';
import type { HostApp } from '../base/host';
import { Pacer } from '../base/pace';
import { isPassing, patiently } from '../base/retry';
import type { Disk } from '../disk/disk';
import type { Siblings } from '../disk/siblings';
import { Writer } from '../disk/writer';
import { ensureDir } from '../state/files';
import { Intents } from '../state/intents';
import { LockLost, type Lock } from '../state/lock';
import type { Plan, Step, Touch } from './change';
import { DeferredSteps } from './deferred';
import type { Notices } from './notices';
import type { Segment } from './segment';
import { stateOf, type StepState } from './step-state';
import { inverse, pathsOf, phasesOf } from './steps';

const MOST_ATTEMPTS = 5;

export interface ApplierParts {
  disk: Disk;
  siblings: Siblings;
  app?: HostApp;
  notices: Notices;
  /** Told of the files that any process, or recovery, may have changed. */
  touched: (files: readonly Touch[]) => void;
}

/** Thrown when a change failed and the disk is as it was before. */
export class RolledBack extends Error {}

/** Makes a recorded plan happen on disk wholly, or not at all. The lock is checked before every write. */
export class Applier {
  readonly deferred: DeferredSteps;
  readonly intents: Intents;
  private readonly writer: Writer;
  private writes = 0;
  /** The step under way, until its first write. */
  private unannounced?: Step;

  /** @param dir Where processes tell each other which files they are writing. */
  constructor(
    private readonly parts: ApplierParts,
    private readonly lock: Lock,
    dir: string,
  ) {
    ensureDir(dir);
    this.deferred = new DeferredSteps(dir);
    this.intents = new Intents(dir);
    this.writer = new Writer(parts.disk, parts.siblings, parts.app, () => {
      if (this.unannounced) this.intents.announce(pathsOf(this.unannounced));
      lock.confirm();
      this.unannounced = undefined;
      this.writes++;
    });
  }

  /** Any other error than `RolledBack` leaves the record unfinished, for `recover`. */
  async apply(plan: Plan, record: Segment): Promise<void> {
    const pacer = new Pacer();
    const begun: Step[][] = [];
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
    const busy = this.intents.ofOthers();
    let complete = phase === phases.length - 1;
    for (const step of phases[phase] ?? []) {
      complete &&= (await this.state(step)).is === 'made';
      if (pacer.due()) await pacer.pause();
    }
    const begun = phases.slice(0, phase + 1);
    const unsafe = begun.at(-1)?.filter((step) => touches(step, busy)) ?? [];
    if (complete) this.writer.prune(plan.prune);
    else if (unsafe.length === 0) await this.rollBack(plan, begun, record);
    else {
      await this.rollBack(plan, [begun.pop()?.filter((step) => !unsafe.includes(step)) ?? []]);
      await this.deferred.add({ ...plan, steps: [...begun.flat(), ...unsafe] });
    }
    return complete;
  }

  /** Takes back the deferred steps whose process has since woken or ended. */
  takeBackDeferred(): Promise<void> {
    return this.deferred.retry(async (plan) => {
      const busy = this.intents.ofOthers();
      if (plan.steps.some((step) => touches(step, busy))) return false;
      await this.rollBack(plan, phasesOf(plan.steps)).finally(() => this.parts.touched(plan.steps));
      return true;
    });
  }

  /** Makes one step, with patience. It is in `begun` for as long as any of it may be on disk. */
  private make(step: Step, begun: Step[]): Promise<void> {
    return patiently(async () => {
      const writes = this.writes;
      try {
        await this.perform(step);
        begun.push(step);
      } catch (error) {
        if (this.writes === writes || error instanceof RetryCall) throw error;
        begun.push(step);
        if (isPassing(error)) await this.takeBack(step).then(() => begun.pop());
        throw error;
      }
    });
  }

  private async rollBack(plan: Plan, begun: Step[][], record?: Segment): Promise<void> {
    const pacer = new Pacer();
    for (let phase = begun.length - 1; phase >= 0; phase--) {
      if (record && phase < begun.length - 1) await mark(record, phase);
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
    const [{ path }, { bytes: before, restored: after }] = [step, state];
    if (step.kind === 'update' || after.length > 0) return this.perform({ kind: 'update', path, before, after });
    return this.perform(state.is === 'made' ? inverse(step) : { kind: 'delete', path, before, erase: true });
  }

  private async perform(step: Step): Promise<void> {
    this.unannounced = step;
    try {
      if (step.kind === 'update') this.writer.overwrite(step.path, step.before, step.after);
      else if (step.kind === 'create') this.writer.create(step.path, step.after, step);
      else if (step.kind === 'move') await this.writer.move(step.path, step.to, step.toSpelled);
      else if (step.erase) this.writer.erase(step.path, step.before);
      else await this.writer.trash(step.path, step.before);
    } finally {
      this.unannounced = undefined;
      this.intents.withdraw();
    }
  }

  private state(step: Step): Promise<StepState> {
    return patiently(() => stateOf(this.parts.disk, step));
  }

  private async pace(pacer: Pacer): Promise<void> {
    if (this.writer.full) await this.writer.flushAhead();
    if (pacer.due()) await pacer.pause();
  }
}

function touches(step: Step, paths: ReadonlySet<string>): boolean {
  return pathsOf(step).some((path) => paths.has(path));
}

async function mark(record: Segment, phase: number): Promise<void> {
  record.mark(phase);
  await record.flush();
}
