import { newCells } from '../base/cells';
import { ANY_CASE } from './fold';
import { readTerms } from './words';

/** A fingerprint is a hash of this many characters before and after the end of a term, so it tells what follows it. */
const BEFORE = 2;
const AFTER = 4;

/** The characters around `end` must all lie within the text. */
function fingerprintAt(codes: Uint16Array, end: number): number {
  let hash = 0;
  for (let at = end - BEFORE; at < end + AFTER; at++) hash = Math.imul(hash ^ (codes[at] as number), 0x9e3779b1);
  return hash >>> 2;
}

/** The fingerprints that every text containing `source` has. */
export function fingerprintsOf(source: string): number[] {
  const fingerprints: number[] = [];
  const folded = ANY_CASE.codes(source);
  readTerms(folded, 0, folded.length, {
    term(codes, _start, end) {
      if (end >= BEFORE && end + AFTER <= folded.length) fingerprints.push(fingerprintAt(codes, end));
    },
  });
  return fingerprints;
}

/**
 * A Bloom filter of one file's fingerprints, a bit or two for each character. It spares reading most files that have
 * a phrase's words but not the phrase, for far less memory than their positions would take.
 */
export type PhraseFilter = Uint32Array;

/** An empty filter for a text of this length. */
export function newFilter(characters: number): PhraseFilter {
  return newCells(2 ** Math.max(2, Math.ceil(Math.log2(characters / 32))));
}

/** Adds the term that ends at `end` of a folded text of this length. */
export function addToFilter(filter: PhraseFilter, codes: Uint16Array, end: number, length: number): void {
  if (end < BEFORE || end + AFTER > length) return;
  const fingerprint = fingerprintAt(codes, end);
  const cell = cellOf(filter, fingerprint);
  filter[cell] = (filter[cell] as number) | bitsOf(fingerprint);
}

export function mayHold(filter: PhraseFilter, fingerprints: readonly number[]): boolean {
  return fingerprints.every((one) => (~(filter[cellOf(filter, one)] as number) & bitsOf(one)) === 0);
}

function cellOf({ length }: PhraseFilter, fingerprint: number): number {
  return (fingerprint ^ (fingerprint >> 9)) & (length - 1);
}

function bitsOf(fingerprint: number): number {
  return (1 << (fingerprint >> 25)) | (1 << (fingerprint >> 20));
}
