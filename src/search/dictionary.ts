import { randomInt } from 'node:crypto';
import { withRoom } from '../base/lists';
import type { Steps } from '../base/pace';
import { allowedTypos, countTypos } from './near';
import { LONGEST_TERM } from './words';

/** The fields of a term's record. */
const HASH = 0;
const START = 1;
const LENGTH = 2;
/** The previous term with the same first three characters. */
const SIBLING = 3;
const RECORD = 4;

/** Random, so that no note can be written to make its words collide. Nothing but speed depends on it. */
const SEED = randomInt(2 ** 30);
const STEP_TERMS = 4096;

const asked = new Uint16Array(LONGEST_TERM);

/** Numbers terms from 1, without making a string of any. 0 stands for no term. */
export class Dictionary {
  /** One more than the last term's number. */
  size = 1;
  private table = new Int32Array(1024);
  private records = new Int32Array(1024);
  /** A bit for each letter of a term: few bits differ between a word and its misspelling. */
  private letters = new Int32Array(256);
  private characters = new Uint16Array(4096);
  private used = 0;
  /** The terms that may be only the beginning of a longer word. */
  private readonly cut: number[] = [];
  /** The last term that begins with each three characters: by the first two, and then by the third. */
  private readonly lastByStart = new Map<number, Map<number, number>>();

  /** The number of a term, which is added if it is new. */
  intern(codes: Uint16Array, start: number, end: number): number {
    const hash = hashOf(codes, start, end);
    const cell = this.cellOf(hash, codes, start, end);
    return this.table[cell] || this.add(cell, hash, codes, start, end);
  }

  /** Doubles a half-full table, with pauses. Call it between texts: `intern` would double a full one without pausing. */
  *makeRoom(): Steps {
    if (this.size * 2 <= this.table.length) return;
    const table = new Int32Array(this.table.length * 2);
    for (let from = 1; from < this.size; from += STEP_TERMS) {
      this.rehash(table, from, Math.min(this.size, from + STEP_TERMS));
      yield;
    }
    this.table = table;
  }

  internText(text: string): number {
    return this.intern(codesOf(text), 0, text.length);
  }

  find(text: string): number {
    const codes = codesOf(text);
    return this.table[this.cellOf(hashOf(codes, 0, text.length), codes, 0, text.length)] ?? 0;
  }

  textOf(term: number): string {
    const start = this.field(term, START);
    const codes: number[] = [];
    for (let at = start, end = start + this.field(term, LENGTH); at < end; at++) codes.push(this.characters[at] ?? 0);
    return String.fromCharCode(...codes);
  }

  /** Every longer term that begins with `text`, which has two characters or more. In no stable order. */
  extending(text: string): number[] {
    const codes = codesOf(text);
    const terms: number[] = [];
    const byThird = this.lastByStart.get(startKey(codes, 0));
    for (const last of text.length === 2 ? (byThird?.values() ?? []) : [byThird?.get(text.charCodeAt(2)) ?? 0]) {
      for (let term = last; term; term = this.field(term, SIBLING)) {
        if (this.field(term, LENGTH) > text.length && this.begins(term, codes, 0, text.length)) terms.push(term);
      }
    }
    return terms;
  }

  /** Every term that holds `text`, and with `orCut` those too long to tell. In no stable order. */
  *containing(text: string, orCut = false): Steps<number[]> {
    const found: number[] = [];
    for (let from = 1; from < this.size; from += STEP_TERMS * 4) {
      this.findHolders(text, from, Math.min(this.size, from + STEP_TERMS * 4), found);
      yield;
    }
    return orCut ? [...found, ...this.cut] : found;
  }

  /** Every other term that `text` may be a misspelling of. In no stable order. */
  *near(text: string): Steps<{ term: number; typos: number }[]> {
    const found: { term: number; typos: number }[] = [];
    const allowed = allowedTypos(text.length);
    const letters = lettersOf(codesOf(text), 0, text.length);
    for (let from = 1; allowed > 0 && from < this.size; from += STEP_TERMS) {
      for (const term of this.alike(letters, text.length, from)) {
        const typos = countTypos(text, this.textOf(term));
        if (typos > 0 && typos <= allowed) found.push({ term, typos });
      }
      yield;
    }
    return found;
  }

  private findHolders(text: string, from: number, until: number, found: number[]): void {
    const { letters } = this;
    const codes = codesOf(text);
    const wanted = lettersOf(codes, 0, text.length);
    for (let term = from; term < until; term++) {
      if ((wanted & ~(letters[term] ?? 0)) !== 0) continue;
      let skipped = this.field(term, LENGTH) - text.length;
      while (skipped >= 0 && !this.begins(term, codes, 0, text.length, skipped)) skipped--;
      if (skipped >= 0) found.push(term);
    }
  }

  /** One typo adds at most one letter, drops at most one, and changes the length by at most one. */
  private alike(letters: number, length: number, from: number): number[] {
    const terms: number[] = [];
    const allowed = allowedTypos(length);
    const all = this.letters;
    for (let term = from, until = Math.min(this.size, from + STEP_TERMS); term < until; term++) {
      const other = all[term] as number;
      const dropped = withoutOneBit(letters & ~other);
      const added = withoutOneBit(other & ~letters);
      if ((allowed === 1 ? dropped | added : withoutOneBit(dropped) | withoutOneBit(added)) !== 0) continue;
      if (Math.abs(this.field(term, LENGTH) - length) <= allowed) terms.push(term);
    }
    return terms;
  }

  private field(term: number, field: number): number {
    return this.records[term * RECORD + field] ?? 0;
  }

  private begins(term: number, codes: Uint16Array, start: number, end: number, skipped = 0): boolean {
    const { characters } = this;
    for (let at = start, own = this.field(term, START) + skipped; at < end; at++, own++) {
      if (characters[own] !== codes[at]) return false;
    }
    return true;
  }

  /** The cell that holds this term, or the empty one where it belongs. */
  private cellOf(hash: number, codes: Uint16Array, start: number, end: number): number {
    const last = this.table.length - 1;
    for (let cell = hash & last; ; cell = (cell + 1) & last) {
      const term = this.table[cell] ?? 0;
      if (term === 0) return cell;
      const alike = this.field(term, HASH) === hash && this.field(term, LENGTH) === end - start;
      if (alike && this.begins(term, codes, start, end)) return cell;
    }
  }

  private add(cell: number, hash: number, codes: Uint16Array, start: number, end: number): number {
    const term = (this.table[cell] = this.size++);
    const records = (this.records = withRoom(this.records, this.size * RECORD));
    records[term * RECORD + HASH] = hash;
    records[term * RECORD + START] = this.used;
    records[term * RECORD + LENGTH] = end - start;
    this.letters = withRoom(this.letters, this.size);
    this.letters[term] = lettersOf(codes, start, end);
    this.characters = withRoom(this.characters, this.used + end - start);
    for (let at = start; at < end; at++) this.characters[this.used++] = codes[at] ?? 0;
    if (end - start === LONGEST_TERM) this.cut.push(term);
    if (end - start > 2) {
      const byThird = this.lastByStart.get(startKey(codes, start)) ?? new Map<number, number>();
      const third = codes[start + 2] ?? 0;
      records[term * RECORD + SIBLING] = byThird.get(third) ?? 0;
      this.lastByStart.set(startKey(codes, start), byThird.set(third, term));
    }
    if (this.size * 8 > this.table.length * 7)
      this.table = this.rehash(new Int32Array(this.table.length * 2), 1, this.size);
    return term;
  }

  private rehash(table: Int32Array<ArrayBuffer>, from: number, until: number): Int32Array<ArrayBuffer> {
    const last = table.length - 1;
    for (let term = from; term < until; term++) {
      let cell = this.field(term, HASH) & last;
      while (table[cell]) cell = (cell + 1) & last;
      table[cell] = term;
    }
    return table;
  }
}

function codesOf(text: string): Uint16Array {
  for (let at = 0; at < text.length; at++) asked[at] = text.charCodeAt(at);
  return asked;
}

function hashOf(codes: Uint16Array, start: number, end: number): number {
  let hash = SEED;
  for (let at = start; at < end; at++) hash = Math.imul(hash ^ (codes[at] ?? 0), 0x9e3779b1);
  return (hash ^ (hash >>> 15)) & 0x3fffffff;
}

function startKey(codes: Uint16Array, start: number): number {
  return ((codes[start] ?? 0) << 14) ^ (codes[start + 1] ?? 0);
}

function lettersOf(codes: Uint16Array, start: number, end: number): number {
  let letters = 0;
  for (let at = start; at < end; at++) letters |= 1 << ((codes[at] ?? 0) & 31);
  return letters;
}

function withoutOneBit(bits: number): number {
  return bits & (bits - 1);
}
