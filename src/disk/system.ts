import fs from 'node:fs';
import { promisify } from 'node:util';
import { systemCode, unlessFailing } from '../base/errors';

const MISSING = ['ENOENT', 'ENOTDIR', 'ELOOP', 'ENAMETOOLONG', 'EINVAL'];
/** Up to this length, reading or writing on the main thread is quicker than a trip through the thread pool. */
export const QUICK_BYTES = 1 << 20;

/** Undefined when nothing is at the path. Any other error is thrown: a file that cannot be looked at is not absent. */
export function unlessAbsent<T>(look: () => T): T | undefined {
  return unless(MISSING, look);
}

/** Also undefined behind a folder that this user may not enter, so that no error tells a caller what lies there. */
export function unlessOutOfReach<T>(look: () => T): T | undefined {
  return unless(['EACCES'], () => unlessAbsent(look));
}

/** Undefined when `action` fails with one of these system codes. */
export function unless<T>(codes: readonly string[], action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (codes.includes(systemCode(error) ?? '')) return undefined;
    throw error;
  }
}

export function lstat(file: string): fs.Stats | undefined {
  return unlessOutOfReach(() => fs.lstatSync(file, { throwIfNoEntry: false }));
}

/** With whole numbers: NTFS and network drives give inodes that a double would round. Throws on EACCES too. */
export function lstatExactly(file: string): fs.BigIntStats | undefined {
  return unlessAbsent(() => fs.lstatSync(file, { bigint: true, throwIfNoEntry: false }));
}

/** Names in code-unit order. */
export function readdir(folder: string): string[] {
  return unlessOutOfReach(() => fs.readdirSync(folder).sort()) ?? [];
}

/** The system's own realpath fails on some drives, such as rclone's and RAM disks. Node's follows the links by hand. */
export function realpath(file: string): string {
  try {
    return fs.realpathSync.native(file);
  } catch {
    return fs.realpathSync(file);
  }
}

export function readBytes(fd: number, size: number, position = 0): Buffer {
  const bytes = Buffer.allocUnsafe(size);
  let filled = 0;
  for (let got = 1; filled < size && got > 0; filled += got) {
    got = fs.readSync(fd, bytes, filled, size - filled, position + filled);
  }
  return filled === size ? bytes : bytes.subarray(0, filled);
}

const read = promisify((fd: number, bytes: Buffer, at: number, done: (error: Error | null, got: number) => void) =>
  fs.read(fd, bytes, 0, bytes.length, at, done),
);

/** Like `readBytes`, off the main thread. */
export async function readBytesInBackground(fd: number, size: number, position = 0): Promise<Buffer> {
  const bytes = Buffer.allocUnsafe(size);
  let filled = 0;
  for (let got = 1; filled < size && got > 0; filled += got) {
    got = await read(fd, bytes.subarray(filled), position + filled);
  }
  return bytes.subarray(0, filled);
}

/** Reads a short stretch at once, and a long one off the main thread. */
export async function readStretch(fd: number, size: number, position: number): Promise<Buffer> {
  return size <= QUICK_BYTES ? readBytes(fd, size, position) : readBytesInBackground(fd, size, position);
}

/** With no `position`, writes where the descriptor stands, which is the end for one opened with O_APPEND. */
export function writeBytes(fd: number, bytes: Buffer, position?: number): void {
  for (let done = 0; done < bytes.length;) {
    done += fs.writeSync(fd, bytes, done, bytes.length - done, position === undefined ? null : position + done);
  }
}

const write = promisify((fd: number, bytes: Buffer, at: number, done: (error: Error | null, put: number) => void) =>
  fs.write(fd, bytes, 0, bytes.length, at, done),
);

export async function writeBytesInBackground(fd: number, bytes: Buffer, position: number): Promise<void> {
  for (let done = 0; done < bytes.length;) done += await write(fd, bytes.subarray(done), position + done);
}

export const openInBackground = promisify(
  (file: string, flags: number, done: (error: Error | null, fd: number) => void) => fs.open(file, flags, done),
);

/** A descriptor is gone after `close`, whatever that reports, and `flush` is what tells whether bytes were stored. */
export function close(fd: number): void {
  unlessFailing(() => fs.closeSync(fd));
}
