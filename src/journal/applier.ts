import { NOTHING, sharedStart } from '../base/bytes';
import { RetryCall } from '../base/errors';
import { LIMITS } from '../base/limits';
import { Pacer } from '../base/pace';
import type { Disk } from '../disk/disk';
import type { Writer } from '../disk/writer';
import type { Plan, Step } from './change';
import type { Notices } from './notices';
import type { Segment } from './segment';
import { inverse, phasesOf, type Versions } from './steps';

type State = { is: 'absent' | 'made' | 'foreign' } | { is: 'torn'; bytes: Buffer };

/** Thrown when a change failed and the disk is as it was before. */
export class RolledBack extends Error {}

/** Makes a recorded plan happen on disk wholly, or not at all. */
export class Applier {
  constructor(
    private readonly disk: Disk,
    private readonly writer: Writer,
    private readonly notices: Notices,
  ) {}

  /** Any other error than `RolledBack` leaves the record unfinished, for `recover`. */
  async apply(plan: Plan, record: Segment): Promise<void> {
    const pacer = new Pacer();
    const phases = phasesOf(plan.steps);
    const begun: Step[][] = [];
    try {
      for (const phase of phases) {
        if (begun.length > 0) await mark(record, begun.length);
        const steps: Step[] = [];
        begun.push(steps);
        for (const step of phase) {
          steps.push(step);
          await this.perform(step, pacer).catch((error: unknown) => {
            if (error instanceof RetryCall) steps.pop();
            throw error;
          });
        }
        await this.writer.flush();
      }
    } catch (cause) {
      await this.rollBack(plan, begun, record);
      throw new RolledBack('rolled back', { cause });
    }
    this.writer.prune(plan.prune);
  }

  /** Keeps a plan that a crash interrupted in `phase` if every step was made, and says so. Otherwise rolls it back. */
  async recover(plan: Plan, phase: number, record: Segment): Promise<boolean> {
    const phases = phasesOf(plan.steps);
    const complete = phase === phases.length - 1 && phases[phase]?.every((step) => this.state(step).is === 'made');
    if (complete) this.writer.prune(plan.prune);
    else await this.rollBack(plan, phases.slice(0, phase + 1), record);
    return complete === true;
  }

  private async rollBack(plan: Plan, begun: Step[][], record: Segment): Promise<void> {
    const pacer = new Pacer();
    await this.writer.flush().catch(() => undefined);
    for (let phase = begun.length - 1; phase >= 0; phase--) {
      if (phase < begun.length - 1) await mark(record, phase);
      for (const step of [...(begun[phase] ?? [])].reverse()) await this.takeBack(step, pacer);
      await this.writer.flush();
      this.writer.prune(plan.made);
    }
  }

  private async takeBack(step: Step, pacer: Pacer): Promise<void> {
    const state = this.state(step);
    if (state.is === 'absent') return;
    if (state.is === 'foreign') return this.notices.keep(step);
    if (state.is !== 'torn' || step.kind === 'move') return this.perform(inverse(step), pacer);
    const { path } = step;
    if (step.kind === 'create') return this.perform({ kind: 'delete', path, before: state.bytes, erase: true }, pacer);
    return this.perform({ kind: 'update', path, before: state.bytes, after: step.before }, pacer);
  }

  private async perform(step: Step, pacer: Pacer): Promise<void> {
    if (step.kind === 'update') this.writer.overwrite(step.path, step.before, step.after);
    else if (step.kind === 'create') this.writer.create(step.path, step.after, step);
    else if (step.kind === 'move') await this.writer.move(step.path, step.to, step.toSpelled);
    else if (step.erase) this.writer.erase(step.path, step.before);
    else await this.writer.trash(step.path, step.before);
    if (this.writer.full) await this.writer.flush();
    if (pacer.due()) await pacer.pause();
  }

  /** How much of a step the disk shows. `foreign` means bytes that neither the step nor a crash in it could leave. */
  private state(step: Step): State {
    if (step.kind === 'move') {
      const [source, target] = [step.path, step.to].map((path) => this.disk.locateExactly(path));
      return { is: !source === !target ? 'foreign' : source ? 'absent' : 'made' };
    }
    const located = this.disk.locateExactly(step.path);
    if (!located) return { is: step.kind === 'create' ? 'absent' : step.kind === 'delete' ? 'made' : 'foreign' };
    const file = this.disk.read(located, LIMITS.fileBytes);
    const bytes = typeof file === 'object' ? file.bytes : undefined;
    if (!bytes) return { is: 'foreign' };
    if (step.kind !== 'delete' && bytes.equals(step.after)) return { is: 'made' };
    if (step.kind !== 'create' && bytes.equals(step.before)) return { is: 'absent' };
    const { before = NOTHING, after = NOTHING }: Versions = step;
    return isMixture(bytes, before, after) ? { is: 'torn', bytes } : { is: 'foreign' };
  }
}

async function mark(record: Segment, phase: number): Promise<void> {
  record.mark(phase);
  await record.flush();
}

/** Whether writing `after` over `before` in place, or the reverse, and stopping part-way could leave `bytes`. */
function isMixture(bytes: Buffer, before: Buffer, after: Buffer): boolean {
  if (bytes.length < Math.min(before.length, after.length)) return false;
  for (let at = sharedStart(bytes, after); at < bytes.length; at++) {
    if (bytes[at] !== before[at] && bytes[at] !== after[at]) return false;
  }
  return true;
}
