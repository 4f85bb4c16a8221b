import { setImmediate } from 'node:timers/promises';
import { scheduler } from './scheduler';

/** Keeps long work from freezing the editor: `if (pacer.due()) await pacer.pause()` inside the loop. */
export class Pacer {
  private readonly job = scheduler.current;

  constructor() {
    // The slice is counted from the first work in a turn.
    scheduler.isSpent();
  }

  due(): boolean {
    return scheduler.isSpent();
  }

  pause(): Promise<void> {
    return scheduler.wait(this.job);
  }
}

/** Work that yields wherever it may be paused. It stays synchronous, and so cheap, unless it runs long. */
export type Steps<Result = void> = Generator<void, Result, void>;

export async function runPaced<Result>(steps: Steps<Result>): Promise<Result> {
  const pacer = new Pacer();
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
    if (pacer.due()) await pacer.pause();
  }
}

export function runAtOnce<Result>(steps: Steps<Result>): Result {
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
  }
}

/** For a long list of items that each take next to no time. */
const ITEMS_BETWEEN_PAUSES = 256;

export function* mapInSteps<Item, Result>(
  items: readonly Item[],
  map: (item: Item, at: number) => Result,
): Steps<Result[]> {
  const results: Result[] = [];
  for (const item of items) if (results.push(map(item, results.length)) % ITEMS_BETWEEN_PAUSES === 0) yield;
  return results;
}

export function* filterInSteps<Item>(items: readonly Item[], test: (item: Item) => boolean): Steps<Item[]> {
  const passes = yield* mapInSteps(items, test);
  return items.filter((_, at) => passes[at]);
}

export function* findInSteps<Item>(items: readonly Item[], test: (item: Item) => boolean): Steps<Item | undefined> {
  let seen = 0;
  for (const item of items) {
    if (test(item)) return item;
    if (++seen % ITEMS_BETWEEN_PAUSES === 0) yield;
  }
  return undefined;
}

/** Runs jobs one at a time, in order, so that a paused job finds everything as it left it. */
export class JobQueue {
  private readonly jobs = new Set<Steps>();

  /** On an idle queue, a short job is over before this returns. */
  run<Result>(steps: Steps<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.jobs.add(reporting(steps, resolve, reject));
      if (this.jobs.size === 1) void runPaced(this.drain());
    });
  }

  private *drain(): Steps {
    for (const job of this.jobs) {
      yield* job;
      this.jobs.delete(job);
      if (this.jobs.size > 0) yield;
    }
  }
}

function* reporting<Result>(steps: Steps<Result>, resolve: (result: Result) => void, reject: (error: unknown) => void) {
  try {
    resolve(yield* steps);
  } catch (error) {
    reject(error);
  }
}

/** Runs asynchronous work one piece at a time, in order. A failure is its own caller's alone. */
export class Turns {
  private last: Promise<unknown> = Promise.resolve();

  run<Result>(work: () => Promise<Result>): Promise<Result> {
    const done = this.last.then(work);
    this.last = done.catch(() => undefined);
    return done;
  }
}

/** Two turns of the event loop span one poll, in which the watcher reports what happened on disk just now. */
export async function letWatcherReport(): Promise<void> {
  await setImmediate();
  await setImmediate();
}
