import { isUtf8 } from 'node:buffer';
import { NOTHING } from './bytes';
import { GateError, invalidArgument, messageOf } from './errors';
import { LIMITS } from './limits';

const QUOTE = 0x22;
const COMMA = 0x2c;
const BACKSLASH = 0x5c;
const OUTLINE_BYTES = 1024;
const utf8 = new TextDecoder();

export function requestTooLarge(limit: number): GateError {
  return new GateError('too_large', `A request holds at most ${limit} bytes. Send the content in smaller parts.`);
}

/**
 * Collects one JSON text as its bytes arrive. Size, depth and the number of values are measured on the way, so that
 * the parser never meets a text that would stall it, and a refused text is not kept.
 */
export class JsonMessage {
  fault?: GateError;
  size = 0;
  /** Bytes until the end, which keeps unfinished requests out of the JavaScript heap. The first `size` are in use. */
  private bytes = NOTHING;
  private depth = 0;
  private values = 0;
  private inString = false;
  private escaped = false;
  /** The text with its nested values emptied: enough to find the id of a request that cannot be parsed. */
  private readonly outline: number[] = [];

  push(chunk: Buffer): void {
    this.size += chunk.length;
    if (this.size > LIMITS.requestBytes) this.fault ??= requestTooLarge(LIMITS.requestBytes);
    this.measure(chunk);
    if (this.fault) this.bytes = NOTHING;
    else this.keep(chunk);
  }

  isBlank(): boolean {
    return !this.fault && this.bytes.subarray(0, this.size).every((byte) => byte <= 0x20);
  }

  /** Ends the message, and lets go of its bytes. */
  parse(): unknown {
    if (this.fault) throw this.fault;
    const bytes = this.bytes.subarray(0, this.size);
    this.bytes = NOTHING;
    if (!isUtf8(bytes)) throw invalidArgument('The request is not valid UTF-8.');
    try {
      return JSON.parse(utf8.decode(bytes));
    } catch (error) {
      throw invalidArgument(`The request is not valid JSON: ${messageOf(error).toWellFormed()}`);
    }
  }

  /** The top level of the message, if that much is sound. */
  envelope(): unknown {
    try {
      return JSON.parse(Buffer.from(this.outline).toString());
    } catch {
      return undefined;
    }
  }

  private keep(chunk: Buffer): void {
    if (this.size > this.bytes.length) {
      const room = Math.min(LIMITS.requestBytes, Math.max(this.size, 2 * this.bytes.length));
      this.bytes = Buffer.concat([this.bytes], room);
    }
    chunk.copy(this.bytes, this.size - chunk.length);
  }

  private measure(chunk: Buffer): void {
    let { depth, values, inString, escaped } = this;
    let deepest = depth;
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at] as number;
      const before = depth;
      if (escaped) escaped = false;
      else if (byte === QUOTE) inString = !inString;
      else if (inString) escaped = byte === BACKSLASH;
      else if (byte === COMMA) values++;
      else if (byte === 0x5d || byte === 0x7d) depth--;
      else if (byte === 0x5b || byte === 0x7b) {
        values++;
        deepest = Math.max(deepest, ++depth);
      }
      if ((before <= 1 || depth <= 1) && this.outline.length < OUTLINE_BYTES) this.outline.push(byte);
    }
    this.depth = depth;
    this.values = values;
    this.inString = inString;
    this.escaped = escaped;
    if (deepest > LIMITS.nesting) {
      this.fault ??= new GateError('too_large', `A request's JSON nests at most ${LIMITS.nesting} levels deep.`);
    } else if (values > LIMITS.requestValues) {
      this.fault ??= new GateError('too_large', `A request's JSON holds at most ${LIMITS.requestValues} values.`);
    }
  }
}
