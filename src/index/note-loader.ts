import { LIMITS } from '../base/limits';
import { isNote } from '../base/paths';
import { NotDownloaded, patiently, within } from '../base/retry';
import type { Disk, DiskFile, Located, Refusal } from '../disk/disk';
import { look, scanFolder } from '../disk/scan';
import { lstat } from '../disk/system';
import type { Skipped } from './skipped';

/** After a read that took this long, the next is made off the main thread. */
const SLOW_READ_MS = 25;
/** How long one pass waits, in all, for files that are busy or in the cloud. It then goes on without them. */
const PATIENCE_MS = 5000;

/** Reads files for one pass of the catalogue: on the main thread while that is quick, and never for long. */
export class NoteLoader {
  private isSlow = false;
  private patience = PATIENCE_MS;

  constructor(private readonly disk: Disk) {}

  /** Throws rather than wait for a busy file or a download. */
  async read(located: Located): Promise<DiskFile | Refusal> {
    const began = performance.now();
    const limit = limitOf(located);
    const file = this.isSlow ? await this.disk.readLocal(located, limit) : this.disk.read(located, limit);
    // An attachment's bytes are not read, so it tells nothing of the speed.
    if (limit > 0) this.isSlow = performance.now() - began > SLOW_READ_MS;
    return file;
  }

  /** Undefined when patience has run out. */
  async readPatiently(located: Located): Promise<DiskFile | Refusal | undefined> {
    if (this.patience <= 0) return undefined;
    const began = performance.now();
    const reading = patiently(() => this.disk.read(located, limitOf(located)));
    return within(this.patience, reading).finally(() => {
      const ms = performance.now() - began;
      if (ms > SLOW_READ_MS) this.patience -= ms;
    });
  }
}

/** Whether a skipped path is worth reading again. It downloads a placeholder, and throws what still goes wrong. */
export async function hasPassed(disk: Disk, { path, reason, code }: Skipped): Promise<boolean> {
  const found = look(disk, path);
  if (!found) return code !== 'ENOENT';
  if (found.kind === 'folder') scanFolder(found);
  if (found.kind !== 'file') return found.kind === 'folder' || path !== '';
  if (reason === 'hard link') return lstat(found.file)?.nlink === 1;
  try {
    await disk.readLocal(found, limitOf(found));
  } catch (error) {
    if (!(error instanceof NotDownloaded)) throw error;
    await error.download();
    await disk.readLocal(found, limitOf(found));
  }
  return true;
}

function limitOf({ path }: Located): number {
  return isNote(path) ? LIMITS.noteBytes : -1;
}
