import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { runAtOnce, type Steps } from './pace';

const BLOCK = 4096;
/** Past this many bytes, a pass over them is worth keeping. They are decoded in pieces of this size. */
export const LONG_BYTES = 65_536;

// No file's bytes are changed once they have been read or made.
const digests = new WeakMap<Buffer, string>();
const texts = new WeakMap<Buffer, string>();

export const NOTHING: Buffer = Buffer.alloc(0);

/** A short hash: the same for the same content, wherever and whenever it was written. */
export function revisionOf(content: Buffer | string): string {
  return digestOf(content).slice(0, 16);
}

export function digestOf(content: Buffer | string): string {
  const isKept = typeof content !== 'string' && content.length > LONG_BYTES;
  const digest = (isKept && digests.get(content)) || createHash('sha256').update(content).digest('hex');
  if (isKept) digests.set(content, digest);
  return digest;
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
  const block = (bytes: Buffer): Buffer => bytes.subarray(bytes.length - shared - BLOCK, bytes.length - shared);
  while (shared + BLOCK <= most && block(a).equals(block(b))) shared += BLOCK;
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
  return isUtf8(bytes) ? decode(bytes) : undefined;
}

/** Undefined unless the bytes are UTF-8 free of NUL characters. */
export function plainText(bytes: Buffer): string | undefined {
  return bytes.includes(0) ? undefined : textOf(bytes);
}

export function* plainTextInSteps(bytes: Buffer): Steps<string | undefined> {
  if (bytes.length <= LONG_BYTES) return plainText(bytes);
  yield;
  return bytes.includes(0) || !isUtf8(bytes) ? undefined : yield* decodeInSteps(bytes);
}

/** Like `toString`, but long bytes are decoded only once. */
export function decode(bytes: Buffer): string {
  return bytes.length <= LONG_BYTES ? bytes.toString() : runAtOnce(decodeInSteps(bytes, Infinity));
}

export function* decodeInSteps(bytes: Buffer, piece = LONG_BYTES): Steps<string> {
  const known = texts.get(bytes);
  if (known !== undefined) return known;
  const pieces: string[] = [];
  for (let [start, end] = [0, 0]; start < bytes.length; start = end) {
    end = Math.min(start + piece, bytes.length);
    while (isInCharacter(bytes, end)) end++;
    pieces.push(bytes.toString('utf8', start, end));
    if (bytes.length > piece) yield;
  }
  return keepText(bytes, pieces.join(''));
}

/** Like `Buffer.from`, with pauses in a long text, whose bytes then need no decoding. */
export function* encodeInSteps(text: string): Steps<Buffer> {
  if (text.length <= LONG_BYTES) return Buffer.from(text);
  const pieces: string[] = [];
  let size = 0;
  for (let [start, end] = [0, 0]; start < text.length; start = end) {
    end = start + LONG_BYTES;
    if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end++;
    const piece = text.slice(start, end);
    pieces.push(piece);
    size += Buffer.byteLength(piece);
    yield;
  }
  const bytes = Buffer.allocUnsafe(size);
  let [written, isExact] = [0, true];
  for (const piece of pieces) {
    written += bytes.write(piece, written);
    isExact &&= piece.isWellFormed();
    yield;
  }
  if (isExact) keepText(bytes, text);
  return bytes;
}

/** Notes that `bytes` decode to `text`. */
export function keepText(bytes: Buffer, text: string): string {
  if (bytes.length > LONG_BYTES) texts.set(bytes, text);
  return text;
}

/** Whether the byte at `at` continues a character. */
export function isInCharacter(bytes: Buffer, at: number): boolean {
  return (bytes[at] ?? 0) >> 6 === 2;
}
