import fs from 'node:fs';
import path from 'node:path';
import { clearInterval, setInterval } from 'node:timers';
import { setTimeout as sleep } from 'node:timers/promises';
import { GateError, RetryCall, systemCode } from '../base/errors';
import { Turns } from '../base/pace';
import { patiently } from '../base/retry';
import { ensureDir, FILE_MODE, listDir, unlessMissing } from './files';
import { hasEnded, newHolderName } from './holders';

const FREE = 'free';
const POLL_MS = 4;
const LONGEST_POLL_MS = 20;
/** After holding the lock this long with no break, a process leaves it free for one poll of the others. */
const TURN_MS = 100;

export interface LockTimes {
  /** A holder that shows no sign of life for this long loses the lock. */
  silenceMs: number;
  /** The longest wait for a living holder. */
  waitMs: number;
}

export const LOCK_TIMES: LockTimes = { silenceMs: 15_000, waitMs: 120_000 };

/** Another process has taken the lock from this one, which had been silent for too long. */
export class LockLost extends RetryCall {}

/**
 * First come, first served within a process, and exclusive across processes.
 *
 * The lock is one file whose name says who holds it, and is never the same twice. Taking, releasing and taking over
 * from a dead holder are each one rename of that file, so of several processes that try at once exactly one succeeds.
 */
export class Lock {
  /** Set when the lock came from a holder that did not release it, and that may still wake. Its user clears this. */
  wasTakenOver = false;
  private readonly dir: string;
  /** Starts every name that this object gives the lock. */
  private readonly prefix = newHolderName();
  private turns = 0;
  /** The lock's path while this object holds it. */
  private file: string;
  private readonly queue = new Turns();
  private turnStart = 0;
  private released = -Infinity;

  constructor(
    dir: string,
    private readonly times = LOCK_TIMES,
  ) {
    this.file = this.dir = path.join(dir, 'lock');
  }

  /** Not re-entrant: `work` must not wait for another `hold`. */
  hold<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.queue.run(() => this.run(work));
  }

  isHeld(): boolean {
    return fs.existsSync(this.file);
  }

  /** For use inside `hold`, as late as possible before a write. */
  confirm(): void {
    if (!this.isHeld() && !fs.statSync(this.file, { throwIfNoEntry: false })) throw new LockLost();
  }

  /** Waits for the lock again, inside the `hold` that lost it. */
  async regain(): Promise<void> {
    const name = `${this.prefix}-${++this.turns}`;
    this.file = path.join(this.dir, name);
    await patiently(() => (this.rename(FREE, name) ? undefined : this.wait(name)));
  }

  private async run<Result>(work: () => Promise<Result>): Promise<Result> {
    await this.giveWay();
    await this.regain();
    const heartbeat = setInterval(() => {
      fs.utimes(this.file, new Date(), new Date(), () => undefined);
    }, this.times.silenceMs / 10).unref();
    try {
      return await work();
    } finally {
      clearInterval(heartbeat);
      // The work's outcome stands. This process takes back at once a lock that it could not release; others must wait.
      const release = (): void => fs.renameSync(this.file, path.join(this.dir, FREE));
      await patiently(release).catch(() => undefined);
      this.released = performance.now();
    }
  }

  private async giveWay(): Promise<void> {
    const now = performance.now();
    if (now - this.released > POLL_MS) this.turnStart = now;
    else if (now - this.turnStart > TURN_MS) {
      await sleep(POLL_MS + 1);
      this.turnStart = performance.now();
    }
  }

  /** A long poll counts as a short one, so that a computer waking from sleep does not take every holder for dead. */
  private async wait(name: string): Promise<void> {
    let lastSign: string | undefined;
    let silent = 0;
    for (let waited = 0; waited < this.times.waitMs;) {
      const began = performance.now();
      if (this.rename(FREE, name)) return;
      const holder = listDir(this.dir).find((other) => other.startsWith('held-'));
      if (holder) {
        const sign = `${holder} ${unlessMissing(() => fs.statSync(path.join(this.dir, holder)))?.mtimeMs}`;
        if (sign !== lastSign) silent = 0;
        lastSign = sign;
        const isAbandoned = silent > this.times.silenceMs || holder.startsWith(this.prefix) || hasEnded(holder);
        if (isAbandoned && this.rename(holder, name)) return void (this.wasTakenOver = true);
      } else if (this.create(name)) return;
      await sleep(1 + Math.floor(Math.random() * POLL_MS));
      const passed = Math.min(performance.now() - began, LONGEST_POLL_MS);
      waited += passed;
      silent += passed;
    }
    throw new GateError('conflict', 'Another Vault Gate process is busy changing this vault. Try again shortly.');
  }

  /** The folder arrives with its file in one rename, which fails while a lock file exists, so there is never a second. */
  private create(name: string): boolean {
    ensureDir(path.dirname(this.dir));
    const draft = fs.mkdtempSync(`${this.dir}-`);
    try {
      fs.writeFileSync(path.join(draft, name), '', { mode: FILE_MODE });
      // Windows renames no folder onto another, even an empty one.
      unlessContended(() => fs.rmdirSync(this.dir));
      return unlessContended(() => fs.renameSync(draft, this.dir));
    } finally {
      fs.rmSync(draft, { recursive: true, force: true });
    }
  }

  private rename(from: string, to: string): boolean {
    return unlessContended(() => fs.renameSync(path.join(this.dir, from), path.join(this.dir, to)));
  }
}

/** False when another process got there first. */
function unlessContended(action: () => void): boolean {
  try {
    action();
    return true;
  } catch (error) {
    if (['ENOENT', 'ENOTEMPTY', 'EEXIST', 'EBUSY', 'EPERM'].includes(systemCode(error) ?? '')) return false;
    throw error;
  }
}
