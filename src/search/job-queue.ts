import { runPaced, type Steps } from '../base/pace';

/** Runs jobs one at a time, in order, so that a paused job finds everything as it left it. */
export class JobQueue {
  private readonly jobs = new Set<Steps>();

  /** On an idle queue, a short job is over before this returns. */
  run<Result>(steps: Steps<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.jobs.add(settle(steps, resolve, reject));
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

function* settle<Result>(steps: Steps<Result>, resolve: (result: Result) => void, reject: (error: unknown) => void) {
  try {
    resolve(yield* steps);
  } catch (error) {
    reject(error);
  }
}
