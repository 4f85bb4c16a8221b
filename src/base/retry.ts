import { clearTimeout, setTimeout } from 'node:timers';
import { setTimeout as sleep } from 'node:timers/promises';
import { GateError, systemCode } from './errors';

/**
 * What a system reports while a virus scanner, an indexer or a sync client holds a file. Windows gives EPERM for that
 * too, and UNKNOWN for a cloud file that it could not fetch.
 */
const PASSING = new Set(['EBUSY', 'EPERM', 'EAGAIN', 'ETIMEDOUT', 'EMFILE', 'ENFILE', 'UNKNOWN']);
const DELAYS_MS = [1, 5, 25, 100, 300, 900];
/** Work that cannot pause holds up the editor, so it gets the first delays only. */
const QUICK_DELAYS_MS = DELAYS_MS.slice(0, 3);

/** How long a call waits for its files to be downloaded. */
export const DOWNLOAD_WAIT_MS = 30_000;

/** A file whose bytes are in the cloud, so that reading it would block. `patiently` downloads it and tries again. */
export class NotDownloaded extends GateError {
  /** `download` never rejects: the next read of the file reports a failure. */
  constructor(readonly download: () => Promise<void>) {
    super('conflict', 'A file is still being downloaded from the cloud. Nothing was changed; try again shortly.');
  }
}

/** Errors that outlasted one `patiently`, so that another around it does not begin again. */
const lasting = new WeakSet<object>();

/** Whether the same attempt may well succeed in a moment. */
export function isPassing(error: unknown): boolean {
  const cause = causeOf(error);
  return PASSING.has(systemCode(cause) ?? '') && !lasting.has(cause as object);
}

/** Runs `work` again after a passing error, for over a second. A failed run of `work` must have changed nothing. */
export async function patiently<T>(work: () => T | Promise<T>, mayRepeat = (): boolean => true): Promise<T> {
  const deadline = performance.now() + DOWNLOAD_WAIT_MS;
  for (let failures = 0; ;) {
    try {
      return await work();
    } catch (error) {
      if (!mayRepeat()) throw error;
      if (error instanceof NotDownloaded && performance.now() < deadline) await error.download();
      else if (!isPassing(error)) throw error;
      else if (failures < DELAYS_MS.length) await sleep(DELAYS_MS[failures++]);
      else {
        lasting.add(causeOf(error) as object);
        throw error;
      }
    }
  }
}

/** Like `patiently`, for work that cannot pause. It gives up after 31 ms. */
export function briefly<T>(work: () => T): T {
  for (const delay of QUICK_DELAYS_MS) {
    try {
      return work();
    } catch (error) {
      if (!isPassing(error)) throw error;
      // A browser's main thread may not call Atomics.wait.
      for (const end = performance.now() + delay; performance.now() < end;);
    }
  }
  return work();
}

/** What `promise` gives, or undefined after `ms`. */
export async function within<T>(ms: number, promise: Promise<T>): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => (timer = setTimeout(() => resolve(undefined), ms)));
  return Promise.race([promise, late]).finally(() => clearTimeout(timer));
}

function causeOf(error: unknown): unknown {
  return error instanceof GateError ? error.cause : error;
}
