import fs from 'node:fs';
import { basename } from 'node:path';
import { promisify } from 'node:util';
import { GateError } from '../base/errors';
import { flushDescriptor } from '../disk/flush';
import { readBytes, writeBytes } from '../disk/system';
import { decodeHeader, DONE, HEADER_BYTES, lengthOf, STATUS_AT, type Description, type Header } from './record';

/** Larger records are written off the main thread. */
const QUICK_BYTES = 1 << 20;

/** One file of the journal: records, end to end. Only the last can be unfinished. Used under the vault's lock. */
export class Segment {
  /** Where the records that this process has read end. */
  end = 0;
  /** The time of its first change. */
  begun?: number;
  private descriptor?: number;

  constructor(
    readonly file: string,
    private readonly flags: number | 'r' = fs.constants.O_RDWR | fs.constants.O_CREAT,
  ) {}

  private get fd(): number {
    return (this.descriptor ??= fs.openSync(this.file, this.flags, 0o600));
  }

  size(): number {
    return fs.fstatSync(this.fd).size;
  }

  /** The header at `end`; undefined when a crash left only the start of a record, or zeros, there. */
  nextHeader(size: number): Header | undefined {
    const bytes = readBytes(this.fd, HEADER_BYTES, this.end);
    const header = decodeHeader(bytes);
    if (header && this.end + header.totalBytes <= size) return header;
    if (header ? header.status !== DONE : bytes.length < HEADER_BYTES || bytes.every((byte) => byte === 0))
      return undefined;
    throw this.damaged();
  }

  description<About>(offset: number): Description<About> {
    const header = decodeHeader(readBytes(this.fd, HEADER_BYTES, offset));
    try {
      const json = readBytes(this.fd, header?.descriptionBytes ?? 0, offset + HEADER_BYTES).toString();
      return JSON.parse(json) as Description<About>;
    } catch {
      throw this.damaged();
    }
  }

  async read(offset: number, length: number): Promise<Buffer> {
    if (length <= QUICK_BYTES) return readBytes(this.fd, length, offset);
    const { buffer, bytesRead } = await promisify(fs.read)(this.fd, Buffer.allocUnsafe(length), 0, length, offset);
    return buffer.subarray(0, bytesRead);
  }

  /** Puts a record at `end`, durably. `end` moves past it only when its change is done. */
  async append(parts: Buffer[]): Promise<void> {
    if (lengthOf(parts) <= QUICK_BYTES) writeBytes(this.fd, Buffer.concat(parts), this.end);
    else {
      let at = this.end;
      for (const part of parts) {
        const isLong = part.length > QUICK_BYTES / 16;
        const written = isLong ? (await promisify(fs.write)(this.fd, part, 0, part.length, at)).bytesWritten : 0;
        writeBytes(this.fd, part.subarray(written), at + written);
        at += part.length;
      }
    }
    await this.flush();
  }

  /** Rewrites the status of the record at `end` in place, which needs no free space. */
  mark(status: number): void {
    const field = Buffer.allocUnsafe(4);
    field.writeInt32LE(status);
    writeBytes(this.fd, field, this.end + STATUS_AT);
  }

  /** Drops the record at `end`, whose change is wholly absent. */
  async discard(): Promise<void> {
    fs.ftruncateSync(this.fd, this.end);
    await this.flush();
  }

  flush(): Promise<void> {
    return flushDescriptor(this.fd);
  }

  close(): void {
    if (this.descriptor !== undefined) fs.closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  damaged(): GateError {
    const remedy =
      "The vault's owner must move that file out of the state folder's journal; no change is made until then.";
    return new GateError(
      'internal',
      `The journal file ${basename(this.file)} is damaged or from a newer version. ${remedy}`,
    );
  }
}
