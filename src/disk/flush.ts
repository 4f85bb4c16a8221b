import fs from 'node:fs';
import { promisify } from 'node:util';
import { close } from './system';

const OPEN_AT_ONCE = 64;

export const flushDescriptor = promisify((fd: number, done: fs.NoParamCallback) => fs.fdatasync(fd, done));
const fsync = promisify((fd: number, done: fs.NoParamCallback) => fs.fsync(fd, done));

/** Makes a folder's list of names durable, where the system lets a program do that. */
export async function flushFolder(folder: string): Promise<void> {
  let fd: number | undefined;
  try {
    fd = fs.openSync(folder, 'r');
    await fsync(fd);
  } catch {
    // Windows and some network disks cannot flush a folder.
  } finally {
    if (fd !== undefined) close(fd);
  }
}

/** Gathers written files and folders, and flushes them together, off the main thread. */
export class Flusher {
  private readonly descriptors: number[] = [];
  private readonly folders = new Set<string>();

  /** Closes `fd` once it is flushed; the caller must not. */
  file(fd: number): void {
    this.descriptors.push(fd);
  }

  folder(folder: string): void {
    this.folders.add(folder);
  }

  get full(): boolean {
    return this.descriptors.length + this.folders.size >= OPEN_AT_ONCE;
  }

  async flush(): Promise<void> {
    const files = this.descriptors.splice(0).map((fd) => flushDescriptor(fd).finally(() => close(fd)));
    const folders = [...this.folders].map(flushFolder);
    this.folders.clear();
    for (const result of await Promise.allSettled([...files, ...folders])) {
      if (result.status === 'rejected') throw result.reason;
    }
  }
}
