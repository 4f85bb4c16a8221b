import { setImmediate } from 'node:timers';
import { setTimeout } from 'node:timers/promises';

/** All long work together gets this much of each turn of the event loop. */
const SLICE_MS = 6;
/** After this long with no call, an agent's burst of them is taken to be over. */
const LULL_MS = 100;

/** One call, or the work that nobody asked for. */
export interface Job {
  readonly agent: string;
  /** Jobs are numbered as they begin. */
  readonly number: number;
  usedMs: number;
}

const BACKGROUND: Job = { agent: '', number: 0, usedMs: 0 };

/**
 * Shares one slice of each turn of the event loop among all work, so that many calls at once freeze the editor no more
 * than one. The agent that has had least goes first. Of its calls, those that have not used up a slice go first, and
 * then the oldest.
 */
class Scheduler {
  /** The job that last began or went on. Work that starts now is taken for a part of it. */
  current = BACKGROUND;
  /** Undefined while nothing has run in this turn. */
  private deadline?: number;
  private charged = 0;
  private jobs = 0;
  private lastCall = -Infinity;
  private callsUnderWay = 0;
  /** Calls that arrive together begin one by one, or the work of each would be taken for the last one's. */
  private isBeginning = false;
  private readonly waiting: { job: Job; resume: () => void }[] = [];
  /** What each agent has had since the last time that nobody waited. */
  private readonly usedMs = new Map<string, number>();

  isSpent(): boolean {
    const now = performance.now();
    return now > (this.deadline ?? this.openSlice(now, false));
  }

  /** Call before an agent's call. Gives a promise only if the call has to wait. */
  begin(agent: string): Promise<void> | undefined {
    const job = { agent, number: ++this.jobs, usedMs: 0 };
    this.lastCall = performance.now();
    if (this.isSpent() || this.isBeginning || this.waiting.length > 0) return this.wait(job);
    this.switchTo(job);
    this.isBeginning = true;
    void Promise.resolve().then(() => (this.isBeginning = false));
    return undefined;
  }

  /** There is no lull until `call` has ended, however long it takes. */
  async during<Result>(call: () => Promise<Result>): Promise<Result> {
    this.callsUnderWay++;
    try {
      return await call();
    } finally {
      this.callsUnderWay--;
      this.lastCall = performance.now();
    }
  }

  /** For work that nobody waits for: resolves between bursts of calls, or else after `mostMs`. It keeps no process alive. */
  async lull(mostMs: number): Promise<void> {
    const end = performance.now() + mostMs;
    while (performance.now() < Math.min(end, this.callsUnderWay > 0 ? end : this.lastCall + LULL_MS))
      await setTimeout(LULL_MS, undefined, { ref: false });
  }

  wait(job: Job): Promise<void> {
    this.switchTo(this.current);
    setImmediate(this.resumeOne);
    return new Promise((resume) => this.waiting.push({ job, resume }));
  }

  /** Runs once for each waiting job. Between two immediates, the job that the first resumed runs as far as it can. */
  private readonly resumeOne = (): void => {
    const now = performance.now();
    if (now > (this.deadline ?? this.openSlice(now, true))) return void setImmediate(this.resumeOne);
    this.switchTo(this.current);
    const next = this.waiting.reduce((best, other) => (this.compare(other.job, best.job) < 0 ? other : best));
    this.waiting.splice(this.waiting.indexOf(next), 1);
    this.current = next.job;
    next.resume();
  };

  private compare(a: Job, b: Job): number {
    const had = ({ agent }: Job): number => this.usedMs.get(agent) ?? 0;
    return had(a) - had(b) || Number(a.usedMs > SLICE_MS) - Number(b.usedMs > SLICE_MS) || a.number - b.number;
  }

  private switchTo(job: Job): void {
    const { current } = this;
    const now = performance.now();
    const ms = this.deadline === undefined ? 0 : now - this.charged;
    current.usedMs += ms;
    if (this.waiting.length > 0) this.usedMs.set(current.agent, (this.usedMs.get(current.agent) ?? 0) + ms);
    [this.current, this.charged] = [job, now];
  }

  /** @param amongImmediates A slice that opens earlier in the turn would otherwise be followed at once by a second. */
  private openSlice(now: number, amongImmediates: boolean): number {
    const close = (): void => {
      this.switchTo(BACKGROUND);
      this.deadline = undefined;
      if (this.waiting.length === 0) this.usedMs.clear();
    };
    setImmediate(() => (amongImmediates || !this.isSpent() ? close() : setImmediate(close)));
    this.charged = now;
    return (this.deadline = now + SLICE_MS);
  }
}

/** There is one thread, so there is one of these, whatever the number of vaults. */
export const scheduler = new Scheduler();
