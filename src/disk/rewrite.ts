import fs from 'node:fs';
import { endsLine, sharedStart, startsWith } from '../base/bytes';
import { RetryCall } from '../base/errors';
import { readBytes, writeBytes } from './system';

/*
 * Changes a file in place while other programs may be appending to it. A file grows only through O_APPEND, so that the
 * system decides whose bytes go where, and only bytes that were read are ever written over.
 */

/** Whether what another program added to `before` since it was read can stay beside the change to `after`. */
export function canKeep(added: Buffer, before: Buffer, after: Buffer): boolean {
  return added.length === 0 || (endsLine(before) && endsLine(added) && (endsLine(after) || startsWith(after, before)));
}

/**
 * Makes a file that starts with `before` start with `after`, which is at least as long. `appender` is the same file,
 * opened with O_APPEND; `size` is its size as last seen.
 */
export function grow(fd: number, appender: number, size: number, before: Buffer, after: Buffer): void {
  const growth = after.subarray(before.length);
  writeBytes(appender, growth);
  const at = fs.fstatSync(fd).size === size + growth.length ? size : positionOf(appender) - growth.length;
  // Another program has replaced the file or cut it short, and what was appended went with it.
  if (at < size || !readBytes(fd, growth.length, at).equals(growth)) throw new RetryCall();
  const kept = sharedStart(before, after);
  writeBytes(fd, Buffer.concat([after.subarray(kept), readBytes(fd, at - before.length, before.length)]), kept);
}

/**
 * The same where `after` is no longer than `before`. No system can shorten a file only if it has not grown, so what is
 * appended between the last `fstat` and the `ftruncate` is lost. Nothing else runs between those two calls.
 */
export function shrink(fd: number, before: Buffer, after: Buffer): void {
  const kept = sharedStart(before, after);
  writeBytes(fd, after.subarray(kept), kept);
  const cut = before.length - after.length;
  if (cut === 0) return;
  let end = before.length;
  for (let { size } = fs.fstatSync(fd); size > end; { size } = fs.fstatSync(fd)) {
    const added = readBytes(fd, size - end, end);
    writeBytes(fd, added, end - cut);
    end += added.length;
  }
  fs.ftruncateSync(fd, end - cut);
}

/** Where a descriptor stands, which Node does not tell: the file's size, less what can be read from there on. */
function positionOf(fd: number): number {
  const scrap = Buffer.allocUnsafe(65_536);
  for (let ahead = 0; ;) {
    const { size } = fs.fstatSync(fd);
    const got = fs.readSync(fd, scrap, 0, scrap.length, null);
    if (got === 0) return size - ahead;
    ahead += got;
  }
}
