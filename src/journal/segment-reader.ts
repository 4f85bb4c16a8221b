import { basename } from 'node:path';
import { Pacer } from '../base/pace';
import type { Applier, ApplierParts } from './applier';
import type { Plan } from './change';
import type { About, Ledger } from './ledger';
import type { Notices } from './notices';
import {
  decodeRecord,
  DONE,
  HEADER_BYTES,
  isIntact,
  MAGIC_START,
  WHOLE_COPY,
  type Description,
  type Header,
} from './record';
import { RecordChanged, type Segment } from './segment';

/** A longer record's checksum is compared only when the record is used. */
const CHECKED_BYTES = 16_384;
const SEARCH_BYTES = 1 << 20;

export interface ReaderParts extends Pick<ApplierParts, 'notices' | 'touched'> {
  applier: Applier;
}

/** Reads the rest of one journal file into the ledger. It recovers an unfinished change, and sets damage aside. */
export class SegmentReader {
  private size = 0;

  /** @param isNewest An unfinished record in an older file was given up when the next file was begun. */
  constructor(
    private readonly parts: ReaderParts,
    private readonly ledger: Ledger,
    private readonly segment: Segment,
    private readonly isNewest: boolean,
  ) {}

  async read(isNews: boolean): Promise<void> {
    const { segment } = this;
    const pacer = new Pacer();
    for (this.size = segment.size(); segment.end < this.size;) {
      const header = segment.header(segment.end);
      const length = header?.totalBytes ?? 0;
      const about = header && segment.end + length <= this.size ? await this.describe(length) : undefined;
      if (!header || !about) await this.skipDamage(header);
      else if (header.status === WHOLE_COPY) this.drop(length);
      else if (isUnfinished(header, about) && this.isLast(length)) await this.recover(header);
      else {
        if (isNews) this.parts.touched(about.steps);
        this.ledger.add(about, segment, header);
      }
      if (pacer.due()) await pacer.pause();
    }
  }

  private isLast(length: number): boolean {
    return (this.segment.header(this.segment.end + length)?.status ?? WHOLE_COPY) === WHOLE_COPY;
  }

  private async describe(length: number): Promise<Description<About> | undefined> {
    const { segment } = this;
    if (length <= CHECKED_BYTES && !(await isIntact(await segment.read(segment.end, length)))) return undefined;
    return this.description();
  }

  private description(): Description<About> | undefined {
    try {
      return this.segment.description<About>(this.segment.end);
    } catch (error) {
      if (error instanceof RecordChanged) return undefined;
      throw error;
    }
  }

  private async recover(header: Header): Promise<void> {
    const { segment, parts } = this;
    const record = this.isNewest ? await this.decodeAt(segment.end) : undefined;
    const plan = record?.hasCopy ? await this.decodeAt(segment.end + header.totalBytes) : record;
    // The process that began it may still be alive, so this file takes no further record.
    segment.isSound = false;
    // No file is touched before the whole record is flushed, so one that is cut short changed nothing.
    if (!record || !plan) return void (segment.end = this.size);
    const isDone = await parts.applier.recover(plan, header.status, segment).finally(() => parts.touched(plan.steps));
    if (!isDone) return segment.discard().then(() => void (this.size = segment.end));
    segment.mark(DONE);
    await segment.flush();
    this.ledger.add(record, segment, header);
  }

  /** Drops the whole copy that a finished change left behind. */
  private drop(length: number): void {
    const { segment } = this;
    if (!this.isNewest || segment.end + length < this.size) segment.end += length;
    else {
      segment.trim();
      this.size = segment.end;
    }
  }

  private async skipDamage(header: Header | undefined): Promise<void> {
    const { segment, size } = this;
    const start = segment.end;
    const lost = this.description();
    const known = lost ? header?.totalBytes : HEADER_BYTES + (header?.descriptionBytes ?? 0);
    // A crash leaves the start of a record whose change was never begun, which is nothing to report.
    const isTorn = (header?.status === 0 || header?.status === WHOLE_COPY) && start + (known ?? 0) >= size;
    segment.isSound = false;
    if (isTorn || size - start < HEADER_BYTES) return void (segment.end = size);
    if (lost) this.ledger.count(lost.agent, lost.number);
    const end = await this.nextRecord(start + 1);
    await setAside(this.parts.notices, segment, start, end);
    segment.end = end;
  }

  /** Where the next intact record starts, or the end of the file. */
  private async nextRecord(from: number): Promise<number> {
    const pacer = new Pacer();
    for (let start = from; start < this.size; start += SEARCH_BYTES) {
      const bytes = await this.segment.read(start, SEARCH_BYTES + MAGIC_START.length);
      for (let at = bytes.indexOf(MAGIC_START); at !== -1; at = bytes.indexOf(MAGIC_START, at + 1)) {
        if (await this.decodeAt(start + at)) return start + at;
        if (pacer.due()) await pacer.pause();
      }
    }
    return this.size;
  }

  private async decodeAt(offset: number): Promise<(About & Plan & { hasCopy?: true }) | undefined> {
    const length = this.segment.header(offset)?.totalBytes ?? Infinity;
    return offset + length <= this.size ? decodeRecord<About>(await this.segment.read(offset, length)) : undefined;
  }
}

/** No checksum covers the status. One that can be no phase of the change is damage, and takes nothing back. */
function isUnfinished({ status }: Header, { steps }: Description<About>): boolean {
  return status >= 0 && status < Math.max(1, steps.length);
}

/** Copies damaged bytes for the owner. If that fails, their file is never deleted. */
export async function setAside(notices: Notices, segment: Segment, start: number, end: number): Promise<void> {
  segment.isDamaged = true;
  await notices.setAside(segment.file, `${basename(segment.file)}.${start}-${end}`, start, end).catch(() => {
    segment.mustStay = true;
  });
}
