import fs from 'node:fs';
import { GateError } from '../base/errors';
import { flushDescriptor } from '../disk/flush';
import { close, QUICK_BYTES, readBytes, readStretch, writeBytes, writeBytesInBackground } from '../disk/system';
import { FILE_MODE } from '../state/files';
import {
  decodeDescription,
  decodeHeader,
  HEADER_BYTES,
  lengthOf,
  STATUS_AT,
  type Description,
  type Header,
} from './record';

/** The header and description of most records come in one read of this length. */
const START_BYTES = 1024;

/** A record is no longer as it was when its file was read. The journal reads its files again. */
export class RecordChanged extends GateError {
  constructor() {
    super('internal', "The journal's copy of that change is damaged, so it cannot be used.");
  }
}

/** One file of the journal: records, end to end. Only the last can be unfinished. Used under the vault's lock. */
export class Segment {
  /** Where the records that this process has read end. */
  end = 0;
  /** The time of its first change. */
  begun?: number;
  /** False once it holds bytes that are no record. Nothing is written after those, or over them. */
  isSound = true;
  /** Set when it holds damaged bytes, of which the owner is told. */
  isDamaged = false;
  /** Set when it holds damaged bytes of which there is no other copy. */
  mustStay = false;
  private descriptor?: number;

  /** @param confirm Called before each write. Throws when this process may no longer write. */
  constructor(
    readonly file: string,
    private readonly flags: 'r' | 'r+' = 'r+',
    private readonly confirm = (): void => undefined,
  ) {}

  private get fd(): number {
    return (this.descriptor ??= fs.openSync(this.file, this.flags));
  }

  create(): void {
    this.confirm();
    this.descriptor = fs.openSync(this.file, fs.constants.O_RDWR | fs.constants.O_CREAT, FILE_MODE);
  }

  size(): number {
    return fs.fstatSync(this.fd).size;
  }

  /** Whether the name now leads to another file than the open one, or to a shorter one, as after a restore. */
  wasReplaced(): boolean {
    const named = fs.statSync(this.file, { bigint: true, throwIfNoEntry: false });
    return !named || named.size < this.end || named.ino !== fs.fstatSync(this.fd, { bigint: true }).ino;
  }

  header(offset: number): Header | undefined {
    return decodeHeader(readBytes(this.fd, HEADER_BYTES, offset));
  }

  description<About>(offset: number): Description<About> {
    const start = readBytes(this.fd, START_BYTES, offset);
    const header = decodeHeader(start);
    const end = HEADER_BYTES + (header?.descriptionBytes ?? 0);
    const bytes = end <= start.length ? start : readBytes(this.fd, Math.min(end, this.size()), offset);
    const description = header && decodeDescription<About>(header, bytes.subarray(HEADER_BYTES, end));
    if (description) return description;
    throw new RecordChanged();
  }

  read(offset: number, length: number): Promise<Buffer> {
    return readStretch(this.fd, length, offset);
  }

  /** Puts a record at `end`, durably. `end` moves past it only when its change is done. */
  async append(parts: Buffer[]): Promise<void> {
    let at = this.end;
    for (const part of lengthOf(parts) <= QUICK_BYTES ? [Buffer.concat(parts)] : parts) {
      this.confirm();
      if (part.length <= QUICK_BYTES) writeBytes(this.fd, part, at);
      else await writeBytesInBackground(this.fd, part, at);
      at += part.length;
    }
    await this.flush();
  }

  /** Rewrites the status of the record at `end` in place, which needs no free space. */
  mark(status: number): void {
    const field = Buffer.allocUnsafe(4);
    field.writeInt32LE(status);
    this.confirm();
    writeBytes(this.fd, field, this.end + STATUS_AT);
  }

  /** Drops what follows the finished records. */
  trim(): void {
    this.confirm();
    fs.ftruncateSync(this.fd, this.end);
  }

  /** Drops the record at `end`, whose change is wholly absent. */
  async discard(): Promise<void> {
    this.trim();
    await this.flush();
  }

  flush(): Promise<void> {
    return flushDescriptor(this.fd);
  }

  /** The next use opens it again. */
  close(): void {
    if (this.descriptor !== undefined) close(this.descriptor);
    this.descriptor = undefined;
  }
}
