import { ANY_CASE } from './fold';
import { readTerms } from './words';

/** A joint is the few characters around the end of a term, so it says what comes next. */
const BEFORE = 2;
const AFTER = 4;

/** A hash of the joint at `end`, which must lie wholly within the text. */
function jointAt(codes: Uint16Array, end: number): number {
  let hash = 0;
  for (let at = end - BEFORE; at < end + AFTER; at++) hash = Math.imul(hash ^ (codes[at] as number), 0x9e3779b1);
  return hash >>> 2;
}

/** The joints that every text containing `source` has. */
export function jointsOf(source: string): number[] {
  const joints: number[] = [];
  const folded = ANY_CASE.codes(source);
  readTerms(folded, 0, folded.length, {
    term(codes, _start, end) {
      if (end >= BEFORE && end + AFTER <= folded.length) joints.push(jointAt(codes, end));
    },
  });
  return joints;
}

/**
 * A Bloom filter of one file's joints, a bit or two for each character. It spares reading most files that have
 * a phrase's words but not the phrase, for far less memory than their positions would take.
 */
export class Joints {
  private readonly bits: Int32Array;

  constructor(characters: number) {
    this.bits = new Int32Array(2 ** Math.max(2, Math.ceil(Math.log2(characters / 32))));
  }

  add(codes: Uint16Array, end: number, length: number): void {
    if (end < BEFORE || end + AFTER > length) return;
    const joint = jointAt(codes, end);
    const cell = this.cellOf(joint);
    this.bits[cell] = (this.bits[cell] as number) | bitsOf(joint);
  }

  mayHold(joints: readonly number[]): boolean {
    return joints.every((joint) => (~(this.bits[this.cellOf(joint)] as number) & bitsOf(joint)) === 0);
  }

  private cellOf(joint: number): number {
    return (joint ^ (joint >> 9)) & (this.bits.length - 1);
  }
}

function bitsOf(joint: number): number {
  return (1 << (joint >> 25)) | (1 << (joint >> 20));
}
