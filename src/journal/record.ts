import { NOTHING, sharedEnd, sharedStart } from '../base/bytes';
import { Pacer, runPaced } from '../base/pace';
import { checksumOf } from '../state/checksum';
import { abridge } from './abridge';
import type { Plan, Step, Touch } from './change';

/*
 * A record, format 2: a header, a JSON description, then the steps' bytes one after another.
 *
 *   0  'VGR2'
 *   4  int32   status: the phase under way, DONE or WHOLE_COPY. The only field that is ever rewritten.
 *   8  uint32  length of the description
 *  12  uint32  length of the bytes
 *  16  8 bytes start of the SHA-256 of description and bytes
 *
 * An update stores its old bytes, and of the new ones only the middle that differs. Format 1 is the same with 'VGR1', no
 * abridged updates, and inodes as numbers.
 */
export const HEADER_BYTES = 24;
export const STATUS_AT = 4;
export const DONE = -1;
/** Marks the unabridged copy that follows an abridged record until its change is done. */
export const WHOLE_COPY = -2;
export const MAGIC_START = 'VGR';
const MAGICS = ['VGR2', 'VGR1'] as const;
const STEP_BYTES = 200;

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

export type Description<About> = About & Omit<Plan, 'steps'> & { steps: StoredStep[]; hasCopy?: true };

/** The parts of a record, to be written one after another. */
export async function encodeRecord(about: object, plan: Plan, status = 0): Promise<Buffer[]> {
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
  header.write(MAGICS[0], 'latin1');
  header.writeInt32LE(status, STATUS_AT);
  header.writeUInt32LE(description.length, 8);
  header.writeUInt32LE(lengthOf(bytes), 12);
  (await checksum([description, ...bytes])).copy(header, 16);
  return [header, description, ...bytes];
}

/** A write in place can tear a whole file, so an abridged record is followed by a whole copy until its change is done. */
export async function encodeChange(about: object, plan: Plan): Promise<{ record: Buffer[]; copy: Buffer[] }> {
  const pacer = new Pacer();
  const steps: Step[] = [];
  for (const step of plan.steps) {
    steps.push(step.kind === 'update' ? await runPaced(abridge(step)) : step);
    if (pacer.due()) await pacer.pause();
  }
  if (steps.every((step, at) => step === plan.steps[at])) return { record: await encodeRecord(about, plan), copy: [] };
  const record = await encodeRecord({ ...about, hasCopy: true }, { ...plan, steps });
  return { record, copy: await encodeRecord(about, plan, WHOLE_COPY) };
}

export function lengthOf(parts: readonly Buffer[]): number {
  return parts.reduce((sum, part) => sum + part.length, 0);
}

/**
 * What a record counts against its agent's room: its bytes, and an allowance for each step. It depends only on what the
 * agent asked for, not on the numbered name that a drop box chose nor on the folders that were missing.
 */
export function weightOf({ totalBytes, descriptionBytes }: Header, steps: readonly Touch[]): number {
  const names = steps.reduce(
    (sum, { asked, path, to = '' }) => sum + STEP_BYTES + (asked ?? path).length + to.length,
    0,
  );
  return totalBytes - descriptionBytes + names;
}

export function headerOf([header = NOTHING]: readonly Buffer[]): Header {
  return decodeHeader(header) as Header;
}

export function decodeHeader(bytes: Buffer): Header | undefined {
  if (bytes.length < HEADER_BYTES || !MAGICS.some((magic) => magic === bytes.toString('latin1', 0, 4)))
    return undefined;
  const descriptionBytes = bytes.readUInt32LE(8);
  const totalBytes = HEADER_BYTES + descriptionBytes + bytes.readUInt32LE(12);
  return { status: bytes.readInt32LE(STATUS_AT), descriptionBytes, totalBytes };
}

/** Undefined unless the bytes are a description that agrees with the header. */
export function decodeDescription<About>(header: Header, bytes: Buffer): Description<About> | undefined {
  try {
    const description = JSON.parse(bytes.toString()) as Description<About>;
    const stored = description.steps.reduce((sum, { before = 0, after = 0 }) => sum + before + after, 0);
    return HEADER_BYTES + bytes.length + stored === header.totalBytes ? description : undefined;
  } catch {
    return undefined;
  }
}

export async function isIntact(record: Buffer): Promise<boolean> {
  if (decodeHeader(record)?.totalBytes !== record.length) return false;
  return (await checksum([record.subarray(HEADER_BYTES)])).equals(record.subarray(16, HEADER_BYTES));
}

/** Undefined when the record is cut short or damaged. */
export async function decodeRecord<About>(record: Buffer): Promise<(About & Plan) | undefined> {
  const header = decodeHeader(record);
  if (!header || !(await isIntact(record))) return undefined;
  let at = HEADER_BYTES;
  const take = (length: number): Buffer => record.subarray(at, (at += length));
  const description = decodeDescription<About>(header, take(header.descriptionBytes));
  if (!description) return undefined;
  const steps = description.steps.map(({ shared, ...stored }) => {
    const before = stored.before === undefined ? undefined : take(stored.before);
    let after = stored.after === undefined ? undefined : take(stored.after);
    if (shared && before && after) {
      after = Buffer.concat([before.subarray(0, shared[0]), after, before.subarray(before.length - shared[1])]);
    }
    const inode = stored.inode === undefined ? undefined : String(stored.inode);
    return { ...stored, before, after, inode } as Step;
  });
  return { ...description, steps };
}

async function checksum(parts: readonly Buffer[]): Promise<Buffer> {
  return (await checksumOf('sha256', parts)).subarray(0, 8);
}
