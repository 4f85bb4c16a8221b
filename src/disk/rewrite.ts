import fs from 'node:fs';
import { endsLine, sharedStart, startsWith } from '../base/bytes';
import { RetryCall } from '../base/errors';
import { readBytes, writeBytes } from './system';

/*
 * Changes a file in place while other programs may be appending to it. A file grows only through O_APPEND, so that the
 * system decides whose bytes go where, and only bytes that were read are ever written over. Room that is reserved, or
 * about to be cut off, holds NUL bytes, so that recovery can tell it from anyone's text.
 */

export interface Rewrite {
  fd: number;
  /** The file's size when it was seen to start with `before`. */
  size: number;
  before: Buffer;
  after: Buffer;
  /** Called before each write. Throws when this process may no longer change the vault. */
  confirm: () => void;
}

/** Whether what another program added to `before` since it was read can stay beside the change to `after`. */
export function canKeep(added: Buffer, before: Buffer, after: Buffer): boolean {
  return added.length === 0 || (endsLine(before) && endsLine(added) && (endsLine(after) || startsWith(after, before)));
}

/** Makes a file that starts with `before` start with the longer `after`. `appender` is that file, opened with O_APPEND. */
export function grow({ fd, size, before, after, confirm }: Rewrite, appender: number): void {
  const room = Buffer.alloc(after.length - before.length);
  const kept = sharedStart(before, after);
  confirm();
  writeBytes(appender, room);
  const tail = readBytes(fd, Math.max(0, fs.fstatSync(fd).size - before.length), before.length);
  const at = tail.indexOf(room, size - before.length);
  // Another program has replaced the file or cut it short, and the room went with it.
  if (at === -1) throw new RetryCall();
  const bytes = Buffer.concat([after.subarray(kept), tail.subarray(0, at)]);
  confirm();
  writeBytes(fd, bytes, kept);
}

/**
 * The same where `after` is no longer than `before`. No system can shorten a file only if it has not grown, so what is
 * appended between the last `fstat` and the `ftruncate` is lost. Nothing else runs between those two calls.
 */
export function shrink({ fd, before, after, confirm }: Rewrite): void {
  const room = Buffer.alloc(before.length - after.length);
  const kept = sharedStart(before, after);
  let end = before.length;
  for (let bytes = after.subarray(kept), at = kept; ;) {
    if (bytes.length > 0) {
      const padded = Buffer.concat([bytes, room]);
      confirm();
      writeBytes(fd, padded, at);
    }
    if (room.length === 0) return;
    confirm();
    const { size } = fs.fstatSync(fd);
    if (size === end) return fs.ftruncateSync(fd, end - room.length);
    if (size < end) throw new RetryCall();
    [bytes, at] = [readBytes(fd, size - end, end), end - room.length];
    end += bytes.length;
  }
}
