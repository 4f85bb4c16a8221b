import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';

const BLOCK = 4096;

export const NOTHING: Buffer = Buffer.alloc(0);

/** A short hash: the same for the same content, wherever and whenever it was written. */
export function revisionOf(content: Buffer | string): string {
  return createHash('sha256').update(content).digest('hex').slice(0, 16);
}

/** How many bytes `a` and `b` share at their start. */
export function sharedStart(a: Buffer, b: Buffer): number {
  const most = Math.min(a.length, b.length);
  let shared = 0;
  while (shared + BLOCK <= most && a.compare(b, shared, shared + BLOCK, shared, shared + BLOCK) === 0) shared += BLOCK;
  while (shared < most && a[shared] === b[shared]) shared++;
  return shared;
}

/** How many bytes `a` and `b` share at their end, not counting the first `skip` of either. */
export function sharedEnd(a: Buffer, b: Buffer, skip: number): number {
  const most = Math.min(a.length, b.length) - skip;
  let shared = 0;
  while (shared < most && a[a.length - 1 - shared] === b[b.length - 1 - shared]) shared++;
  return shared;
}

export function startsWith(bytes: Buffer, start: Buffer): boolean {
  return bytes.subarray(0, start.length).equals(start);
}

export function isAppend(before: Buffer, after: Buffer): boolean {
  return after.length > before.length && startsWith(after, before);
}

/** Whether what follows `bytes` starts a line. */
export function endsLine(bytes: Buffer): boolean {
  return bytes.length === 0 || bytes.at(-1) === 10;
}

/** The text that `bytes` spell, BOM included; undefined unless writing it back would give the same bytes. */
export function textOf(bytes: Buffer): string | undefined {
  return isUtf8(bytes) ? bytes.toString() : undefined;
}

/** Undefined unless the bytes are UTF-8 free of NUL characters. */
export function plainText(bytes: Buffer): string | undefined {
  return bytes.includes(0) ? undefined : textOf(bytes);
}
