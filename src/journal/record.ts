import { createHash } from 'node:crypto';
import { sharedEnd, sharedStart } from '../base/bytes';
import { Pacer } from '../base/pace';
import type { Plan, Step, Touch } from './change';

/*
 * A record, format 1: a header, a JSON description, then the steps' bytes one after another.
 *
 *   0  'VGR1'
 *   4  int32   status: the phase under way, or DONE. The only field that is ever rewritten.
 *   8  uint32  length of the description
 *  12  uint32  length of the bytes
 *  16  8 bytes start of the SHA-256 of description and bytes
 *
 * An update stores its old bytes whole, and of the new ones only the middle that differs.
 */
export const HEADER_BYTES = 24;
export const STATUS_AT = 4;
export const DONE = -1;
const MAGIC = 'VGR1';
const HASH_SLICE = 1 << 20;

export interface Header {
  status: number;
  descriptionBytes: number;
  totalBytes: number;
}

interface StoredStep extends Touch {
  before?: number;
  after?: number;
  inode?: string | number;
  shared?: [start: number, end: number];
}

export type Description<About> = About & Omit<Plan, 'steps'> & { steps: StoredStep[] };

/** The parts of a record, to be written one after another. */
export async function encodeRecord(about: object, plan: Plan): Promise<Buffer[]> {
  const pacer = new Pacer();
  const bytes: Buffer[] = [];
  const store = (buffer: Buffer): number => (bytes.push(buffer), buffer.length);
  const steps: StoredStep[] = [];
  for (const step of plan.steps) {
    if (step.kind === 'update') {
      const start = sharedStart(step.before, step.after);
      const end = sharedEnd(step.before, step.after, start);
      const middle = step.after.subarray(start, step.after.length - end);
      steps.push({ ...step, before: store(step.before), after: store(middle), shared: [start, end] });
    } else if (step.kind === 'create') steps.push({ ...step, after: store(step.after) });
    else steps.push(step.kind === 'delete' ? { ...step, before: store(step.before) } : step);
    if (pacer.due()) await pacer.pause();
  }
  const description = Buffer.from(JSON.stringify({ ...about, ...plan, steps }));
  const header = Buffer.alloc(HEADER_BYTES);
  header.write(MAGIC, 'latin1');
  header.writeUInt32LE(description.length, 8);
  header.writeUInt32LE(lengthOf(bytes), 12);
  (await checksum([description, ...bytes])).copy(header, 16);
  return [header, description, ...bytes];
}

export function lengthOf(parts: readonly Buffer[]): number {
  return parts.reduce((sum, part) => sum + part.length, 0);
}

export function decodeHeader(bytes: Buffer): Header | undefined {
  if (bytes.length < HEADER_BYTES || bytes.toString('latin1', 0, 4) !== MAGIC) return undefined;
  const descriptionBytes = bytes.readUInt32LE(8);
  const totalBytes = HEADER_BYTES + descriptionBytes + bytes.readUInt32LE(12);
  return { status: bytes.readInt32LE(STATUS_AT), descriptionBytes, totalBytes };
}

/** Undefined when the record is cut short or damaged. */
export async function decodeRecord<About>(record: Buffer): Promise<(About & Plan) | undefined> {
  const header = decodeHeader(record);
  if (header?.totalBytes !== record.length) return undefined;
  if (!(await checksum([record.subarray(HEADER_BYTES)])).equals(record.subarray(16, HEADER_BYTES))) return undefined;
  let at = HEADER_BYTES;
  const take = (length: number): Buffer => record.subarray(at, (at += length));
  const description = JSON.parse(take(header.descriptionBytes).toString()) as Description<About>;
  const steps = description.steps.map(({ shared, ...stored }) => {
    const before = stored.before === undefined ? undefined : take(stored.before);
    let after = stored.after === undefined ? undefined : take(stored.after);
    if (shared && before && after) {
      after = Buffer.concat([before.subarray(0, shared[0]), after, before.subarray(before.length - shared[1])]);
    }
    // Version 1 stored an inode as a number.
    const inode = stored.inode === undefined ? undefined : String(stored.inode);
    return { ...stored, before, after, inode } as Step;
  });
  return { ...description, steps };
}

async function checksum(parts: readonly Buffer[]): Promise<Buffer> {
  const pacer = new Pacer();
  const hash = createHash('sha256');
  for (const part of parts) {
    for (let at = 0; at < part.length; at += HASH_SLICE) {
      hash.update(part.subarray(at, at + HASH_SLICE));
      if (pacer.due()) await pacer.pause();
    }
  }
  return hash.digest().subarray(0, 8);
}
