import type { Readable, Writable } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { JsonMessage } from '../../base/json-message';
import { LIMITS } from '../../base/limits';
import { idOf, memberOf, paramOf, unreadableReply, type Reply } from './json-rpc';

const LINE_FEED = 0x0a;
/** Further requests begin a turn of the event loop apart, so that each finds the replies before it counted. */
const BEGUN_AT_ONCE = 4;

/** Never rejects. Gives nothing for a notification. */
export type Answer = (message: unknown) => Promise<Reply | undefined>;

/** Only the encoded bytes wait for the reader, and those are what the stream counts. */
export function writeLine(output: Writable, message: object): Promise<void> {
  const bytes = Buffer.from(`${JSON.stringify(message)}\n`);
  return new Promise((resolve) => output.write(bytes, () => resolve()));
}

/**
 * JSON-RPC, one message a line, until the input ends and every reply is written, or the output breaks.
 * A bad line gets an error and the next is served. Reading waits while too many requests, or too many of
 * their bytes and of unread replies, are under way.
 */
export async function serveLines(input: Readable, output: Writable, answer: Answer): Promise<void> {
  const running = new Set<Promise<void>>();
  const wanted = new Map<unknown, { cancelled: boolean }>();
  let heldBytes = 0;
  let broken = false;
  output.on('error', () => {
    broken = true;
    input.destroy();
  });

  async function serve(line: JsonMessage): Promise<void> {
    let message: unknown;
    try {
      message = line.parse();
    } catch (error) {
      return writeLine(output, unreadableReply(idOf(line.envelope()), error));
    }
    if (memberOf(message, 'method') === 'notifications/cancelled') {
      const request = wanted.get(paramOf(message, 'requestId'));
      if (request) request.cancelled = true;
    }
    const id = idOf(message);
    const request = { cancelled: false };
    if (id !== null) wanted.set(id, request);
    const reply = await answer(message);
    wanted.delete(id);
    if (reply && !request.cancelled) return writeLine(output, reply);
  }

  function start(line: JsonMessage): void {
    if (line.isBlank()) return;
    heldBytes += line.size;
    const served = serve(line).finally(() => {
      running.delete(served);
      heldBytes -= line.size;
    });
    running.add(served);
  }

  const isFull = (): boolean =>
    running.size >= LIMITS.agentRequests || (running.size > 0 && heldBytes + output.writableLength > LIMITS.agentBytes);
  let line = new JsonMessage();
  try {
    for await (let chunk of input as AsyncIterable<Buffer>) {
      for (let end = chunk.indexOf(LINE_FEED); end >= 0; end = chunk.indexOf(LINE_FEED)) {
        line.push(chunk.subarray(0, end));
        start(line);
        line = new JsonMessage();
        chunk = chunk.subarray(end + 1);
        if (running.size >= BEGUN_AT_ONCE) await setImmediate();
        while (isFull()) await Promise.race(running);
      }
      line.push(chunk);
    }
    start(line);
  } catch (error) {
    if (!broken) throw error;
  } finally {
    await Promise.all(running);
  }
}
