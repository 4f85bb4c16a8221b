import fs from 'node:fs';
import { promisify } from 'node:util';
import { close } from './system';

/** One batch is gathered while another is flushed, so twice as many files may be open. */
const BATCH = 32;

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
  private underWay: Promise<PromiseSettledResult<void>[]> = Promise.resolve([]);

  /** Closes `fd` once it is flushed; the caller must not. */
  file(fd: number): void {
    this.descriptors.push(fd);
  }

  folder(folder: string): void {
    this.folders.add(folder);
  }

  get full(): boolean {
    return this.descriptors.length + this.folders.size >= BATCH;
  }

  /** Begins to flush what is gathered, and waits only for the batch before. So the disk works while the caller writes. */
  async flushAhead(): Promise<void> {
    const earlier = this.underWay;
    const files = this.descriptors.splice(0).map((fd) => flushDescriptor(fd).finally(() => close(fd)));
    const folders = [...this.folders].map(flushFolder);
    this.folders.clear();
    this.underWay = Promise.allSettled([...files, ...folders]);
    for (const result of await earlier) if (result.status === 'rejected') throw result.reason;
  }

  /** Leaves nothing open or under way, even when it throws. */
  flush(): Promise<void> {
    return this.flushAhead().finally(() => this.flushAhead());
  }
}
