import { createHash } from 'node:crypto';
import * as z from 'zod';
import { bytesOfCells, copyOfCells } from '../base/cells';

/** A file is known by this many of its first bytes. */
export const SAMPLE_BYTES = 65_536;
const HASH_BYTES = 12;
const MOST_PIECES = 256;
const BLOCK_BYTES = 4096;
const LINE_FEED = 10;
const FNV_BASIS = 0x811c9dc5;
const FNV_PRIME = 0x01000193;

/**
 * Enough to recognise a file again, without its text. The pieces of a text are its pairs of neighbouring words, so that
 * line endings, letter case and Unicode form make no difference. Those of any other file are its blocks.
 */
export class Fingerprint {
  constructor(
    /** The same for the same content. Empty for a file with nothing in it but white space. */
    readonly hash: string,
    /** The lowest hashes of its pieces, ascending. */
    readonly pieces: Uint32Array,
  ) {}

  get isBlank(): boolean {
    return this.hash === '';
  }

  /** Up to this hash, `pieces` lacks none of the file's. Two files can be compared up to the lower of their reaches. */
  get reach(): number {
    return this.pieces[MOST_PIECES - 1] ?? Infinity;
  }

  has(piece: number): boolean {
    let low = 0;
    for (let high = this.pieces.length; low < high;) {
      const middle = (low + high) >>> 1;
      if ((this.pieces[middle] as number) < piece) low = middle + 1;
      else high = middle;
    }
    return this.pieces[low] === piece;
  }

  /** Whether most of `other` is in this file. */
  holdsMostOf(other: Fingerprint): boolean {
    const compared = other.pieces.filter((piece) => piece <= this.reach);
    return this.hash === other.hash || compared.filter((piece) => this.has(piece)).length * 2 > compared.length;
  }

  toJSON(): [string, string] {
    return [this.hash, bytesOfCells(this.pieces).toString('base64')];
  }
}

export const fingerprintSchema = z
  .tuple([z.string(), z.string()])
  .transform(([hash, pieces]) => new Fingerprint(hash, copyOfCells(Buffer.from(pieces, 'base64'))));

/** @param content The file, or at least its first `SAMPLE_BYTES`. */
export function fingerprintOf(content: Buffer | string, size: number): Fingerprint {
  const bytes = typeof content === 'string' ? Buffer.from(content.slice(0, SAMPLE_BYTES)) : content;
  const sample = bytes.subarray(0, SAMPLE_BYTES);
  const text = textOf(sample);
  if (text?.trim() === '' && size <= SAMPLE_BYTES) return new Fingerprint('', new Uint32Array());
  const pieces = text === undefined ? blocksOf(sample) : wordPairsOf(text.normalize('NFC').toLowerCase());
  const hash = createHash('sha256')
    .update(pieces.length > 0 ? pieces : sample)
    .update(size > SAMPLE_BYTES ? String(size) : '');
  return new Fingerprint(hash.digest().toString('base64url', 0, HASH_BYTES), lowest(pieces));
}

/** Undefined for a file that is not text. A tar file counts as text, since it holds its files as they are. */
function textOf(bytes: Buffer): string | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return bytes.toString('utf16le');
  return !bytes.includes(0) || bytes.toString('latin1', 257, 262) === 'ustar' ? bytes.toString() : undefined;
}

function blocksOf(bytes: Buffer): Uint32Array {
  return Uint32Array.from({ length: Math.ceil(bytes.length / BLOCK_BYTES) }, (_, block) => {
    const hash = createHash('sha256').update(bytes.subarray(block * BLOCK_BYTES, (block + 1) * BLOCK_BYTES));
    return hash.digest().readUInt32LE();
  });
}

/** One pass over the characters, several times quicker than a regular expression. A line's first word is a pair alone. */
function wordPairsOf(text: string): Uint32Array {
  const pairs = new Uint32Array(text.length);
  let [count, previous, word] = [0, 0, FNV_BASIS];
  for (let at = 0; at <= text.length; at++) {
    const code = at < text.length ? text.charCodeAt(at) : LINE_FEED;
    const inWord = isWordCharacter(code);
    if (inWord) word = Math.imul(word ^ code, FNV_PRIME);
    if (word === FNV_BASIS || (inWord && !isWordByItself(code))) {
      if (code === LINE_FEED) previous = 0;
      continue;
    }
    pairs[count++] = mix(mix(previous) ^ word);
    [previous, word] = [code === LINE_FEED ? 0 : word, FNV_BASIS];
  }
  return pairs.subarray(0, count);
}

/** In lower case. Beyond Latin-1, all counts but general punctuation and the byte order mark. */
function isWordCharacter(code: number): boolean {
  if (code < 0xc0) return (code >= 0x61 && code <= 0x7a) || (code >= 0x30 && code <= 0x39);
  return (code < 0x2000 || code > 0x206f) && code !== 0xfeff;
}

/** From Thai to Myanmar, and from the Chinese radicals on, scripts put no spaces between words. */
function isWordByItself(code: number): boolean {
  return (code >= 0x0e00 && code <= 0x109f) || code >= 0x2e80;
}

/** Spreads a hash evenly, so that the lowest ones are a fair sample. */
function mix(hash: number): number {
  const once = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}

/** Reorders `pieces`. */
function lowest(pieces: Uint32Array): Uint32Array {
  let count = 0;
  for (const piece of pieces.sort()) {
    if (count === 0 || piece !== pieces[count - 1]) pieces[count++] = piece;
    if (count === MOST_PIECES) break;
  }
  return copyOfCells(bytesOfCells(pieces.subarray(0, count)));
}
