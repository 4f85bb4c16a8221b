import { clearTimeout, setTimeout } from 'node:timers';
import { diskFault, diskRemedy, systemCode } from '../base/errors';
import { append } from '../base/lists';
import { Pacer } from '../base/pace';
import { NotDownloaded } from '../base/retry';

export interface Skipped {
  path: string;
  reason: 'symlink' | 'hard link' | 'unreadable' | 'downloading' | 'special';
  /** The system's error code, for what is unreadable. */
  code?: string;
}

const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 2000;

/** What is in the vault and not in the catalogue. A cause that can pass with no event is looked at again and again. */
export class SkippedFiles {
  version = 0;
  private readonly byPath = new Map<string, Skipped>();
  private timer?: NodeJS.Timeout;
  private delay = FIRST_RETRY_MS;
  private closed = false;

  /** @param retry Finds out whether the cause has passed, and has the catalogue read the path again if so. */
  constructor(private readonly retry: (skipped: Skipped) => Promise<void>) {}

  get(path: string): Skipped | undefined {
    return this.byPath.get(path);
  }

  all(): Skipped[] {
    return [...this.byPath.values()];
  }

  /** Those that are meant to be served. */
  unserved(): Skipped[] {
    return this.all().filter(mayPass);
  }

  set(skipped: Skipped): void {
    const known = this.byPath.get(skipped.path);
    if (known?.reason === skipped.reason && known.code === skipped.code) return;
    this.byPath.set(skipped.path, skipped);
    this.version++;
    this.delay = FIRST_RETRY_MS;
    if (mayPass(skipped)) this.retryLater();
  }

  delete(path: string): void {
    if (this.byPath.delete(path)) this.version++;
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.timer);
  }

  /** For the owner: one message for each cause, with its remedy. */
  warnings(): { cause: string; message: string }[] {
    const byCause = new Map<string, Skipped[]>();
    for (const skipped of this.unserved()) append(byCause, skipped.code ?? skipped.reason, skipped);
    return [...byCause].map(([cause, some]) => ({ cause, message: warningOf(some[0] as Skipped, some.length) }));
  }

  private retryLater(busyMs = 0): void {
    if (!this.closed) this.timer ??= setTimeout(() => void this.retryAll(), this.delay + busyMs).unref();
  }

  private async retryAll(): Promise<void> {
    const pacer = new Pacer();
    const unserved = this.unserved();
    this.delay = Math.min(this.delay * 2, LAST_RETRY_MS);
    for (const skipped of unserved) {
      if (!this.closed && this.byPath.get(skipped.path) === skipped) await this.retry(skipped);
      if (pacer.due()) await pacer.pause();
    }
    this.timer = undefined;
    // Many files are looked at less often, so that this never takes more than a few hundredths of the time.
    if (this.unserved().length > 0) this.retryLater(unserved.length / 2);
  }
}

/** A path whose reading failed with `error`. */
export function failure(path: string, error: unknown): Skipped {
  if (error instanceof NotDownloaded) return { path, reason: 'downloading' };
  return { path, reason: 'unreadable', code: systemCode(error) };
}

function mayPass({ reason }: Skipped): boolean {
  return reason !== 'symlink' && reason !== 'special';
}

function warningOf({ path, reason, code }: Skipped, count: number): string {
  if (reason === 'downloading') {
    return 'Notes are being downloaded from the cloud. Until each has arrived, agents cannot list or search it.';
  }
  const name = path === '' ? "The vault's folder" : JSON.stringify(path);
  const subject = count > 1 ? `${name} and other files are not served` : `${name} is not served`;
  const outlook = 'Serving then resumes by itself.';
  if (reason === 'hard link') {
    const cause = 'a file with a second name (a hard link) could belong outside the vault';
    return `${subject}: ${cause}. Backups made with "cp -al" do this. Delete the other name, or replace the file with a copy. ${outlook}`;
  }
  if (code === 'ENOENT') return `${subject}: it is missing. Put it back, or connect its drive. ${outlook}`;
  const cause = code ? `the disk refused, as ${diskFault(code)}` : 'it could not be read';
  return `${subject}: ${cause}. You need to ${diskRemedy(code)}. ${outlook}`;
}
