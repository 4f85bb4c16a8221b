import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';

/** A server that sends nothing for this long has failed. */
const SILENCE_MS = 120_000;

/**
 * Sends one request: a POST of `json`, or else a GET. It follows no redirect and uses no proxy.
 * Obsidian's `fetch` would obey CORS, and its `requestUrl` can neither stream nor be stopped.
 */
export function send(url: URL, signal: AbortSignal, json?: object): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const post = json && { method: 'POST', headers: { 'content-type': 'application/json' } };
    // A connection that is kept open may be closed by the server just as it is used again.
    const options = { ...post, agent: false, timeout: SILENCE_MS };
    const request = (url.protocol === 'https:' ? https : http).request(url, options, resolve);
    // Node does not take the signals of Obsidian's window for its own.
    const stop = () => request.destroy(new Error('it was stopped'));
    signal.addEventListener('abort', stop);
    request.on('close', () => signal.removeEventListener('abort', stop));
    request.on('timeout', () => request.destroy(new Error('it stopped answering')));
    request.on('error', reject).end(json && JSON.stringify(json));
  });
}

/** The body, piece by piece. Throws once it is longer than `limit` bytes. */
export async function* bodyOf(response: IncomingMessage, limit: number): AsyncGenerator<Buffer> {
  let length = 0;
  for await (const piece of response as AsyncIterable<Buffer>) {
    if ((length += piece.length) > limit) throw new Error(`it sent more than ${limit} bytes`);
    yield piece;
  }
}
