import { availableParallelism } from 'node:os';
import { clearTimeout, setTimeout } from 'node:timers';
import { parentPort, Worker, workerData } from 'node:worker_threads';
import type { Embed } from '../embedding/embedder';
import { openFolderModel } from '../embedding/folder-model';
import type { Vector } from '../embedding/vectors';

/** This thread keeps this many jobs for itself, so that a few edits never start the other. */
const OWN_JOBS = 2;
const IDLE_MS = 3000;

/** Gives the jobs that `own` is too busy for to a second thread with the same model. Undefined with one processor. */
export function withSecondThread(folder: string, own: Embed): Embed | undefined {
  if (availableParallelism() < 2) return undefined;
  const thread = new ModelThread(folder);
  let jobs = 0;
  return async (texts, signal) => {
    const vectors = jobs < OWN_JOBS ? undefined : await thread.embed(texts);
    if (vectors) return vectors;
    jobs++;
    return own(texts, signal).finally(() => jobs--);
  };
}

/** A thread that runs while it has work. It answers in the order of asking. */
class ModelThread {
  private worker?: Worker;
  private readonly waiting: ((vectors?: Vector[]) => void)[] = [];
  private idle?: NodeJS.Timeout;
  private hasFailed = false;

  constructor(private readonly folder: string) {}

  /** Undefined once the thread has failed. */
  async embed(texts: readonly string[]): Promise<Vector[] | undefined> {
    if (this.hasFailed) return undefined;
    clearTimeout(this.idle);
    this.worker ??= this.start();
    this.worker.ref();
    this.worker.postMessage(texts);
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  private start(): Worker {
    // The thread runs this same bundle, whose `main.ts` then calls `runModelThread`.
    const worker = new Worker(__filename, { workerData: this.folder, execArgv: [] });
    worker.on('message', (vectors: Vector[]) => {
      this.waiting.shift()?.(vectors);
      if (this.waiting.length > 0) return;
      worker.unref();
      this.idle = setTimeout(() => {
        this.worker = undefined;
        void worker.terminate();
      }, IDLE_MS).unref();
    });
    return worker.on('error', () => {
      this.hasFailed = true;
      for (const resolve of this.waiting.splice(0)) resolve();
    });
  }
}

/** The thread's side. A failure ends it. */
export async function runModelThread(): Promise<void> {
  const embed = await openFolderModel(workerData as string);
  const { signal } = new AbortController();
  let turn = Promise.resolve();
  parentPort?.on('message', (texts: string[]) => {
    turn = turn.then(async () => parentPort?.postMessage(await embed(texts, signal)));
  });
}
