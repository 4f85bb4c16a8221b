import { request } from 'node:http';
import type { Readable, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { clearInterval, setInterval } from 'node:timers';
import { setTimeout } from 'node:timers/promises';
import { invalidArgument, systemCode } from '../../base/errors';
import { LIMITS } from '../../base/limits';
import { isLoopbackUrl } from '../../base/loopback';
import { INSTRUCTIONS, SERVER_INFO } from './identity';
import { errorReply, idOf, memberOf, paramOf, REFUSED, type Reply } from './json-rpc';
import { serveLines } from './lines';
import { BRIDGE_CAPABILITIES, ListChanges } from './list-changes';
import {
  DISCOVER,
  discovery,
  encodeHeader,
  isLegacyRevision,
  isModern,
  LEGACY_REVISIONS,
  mirroredHeaders,
  modernRefusal,
  modernReply,
} from './revisions';

const RETRY_MS = 250;
const RETRIES = 8;
const WATCH_MS = 1000;

interface Failure {
  code: string;
  message: string;
}

/** Carries MCP between stdio and a server on this computer, which may stop and start, until the input ends. */
export async function runBridge(
  url: string,
  token: string | undefined,
  input: Readable = process.stdin,
  output: Writable = process.stdout,
): Promise<void> {
  if (!isLoopbackUrl(url)) {
    throw invalidArgument(
      'The bridge sends its token to this computer only. Give a URL like http://127.0.0.1:PORT/mcp.',
    );
  }
  const bearer = token?.trim().replace(/^Bearer +/i, '');
  if (bearer && !/^[!-~]+$/.test(bearer))
    throw invalidArgument('The token holds spaces or other stray characters. Copy it again.');
  const bridge = new Bridge(new URL(url), bearer, new ListChanges(output));
  try {
    await serveLines(input, output, (message) => bridge.answer(message));
  } finally {
    bridge.stopWatching();
  }
}

class Bridge {
  private watcher?: NodeJS.Timeout;

  constructor(
    private readonly url: URL,
    private readonly token: string | undefined,
    private readonly listChanges: ListChanges,
  ) {}

  async answer(message: unknown): Promise<Reply | undefined> {
    const method = memberOf(message, 'method');
    if (method === 'notifications/cancelled') this.listChanges.unsubscribe(paramOf(message, 'requestId'));
    // The server keeps no session, so it has no use for notifications.
    if (typeof method === 'string' && memberOf(message, 'id') === undefined) return undefined;
    const modern = (this.listChanges.isModern = isModern(message));
    const refusal = modern && modernRefusal(message);
    if (refusal) return refusal;
    if (modern && method === 'subscriptions/listen') return void (await this.listChanges.subscribe(message));

    const outcome = await this.forward(message);
    if (outcome && !('jsonrpc' in outcome)) {
      if (outcome.code === 'unavailable') this.watch();
      const reply = ownReply(message, outcome);
      return modern ? modernReply(message, reply) : reply;
    }
    if (outcome?.result && (method === 'initialize' || method === DISCOVER)) {
      outcome.result = { ...outcome.result, capabilities: BRIDGE_CAPABILITIES };
    }
    return outcome && { ...outcome, id: idOf(message) };
  }

  stopWatching(): void {
    clearInterval(this.watcher);
    this.watcher = undefined;
  }

  /** Tries again only while the connection is refused, which proves that nothing was sent. */
  private async forward(message: unknown): Promise<Reply | Failure | undefined> {
    for (let retries = this.watcher ? 0 : RETRIES; ; retries--) {
      try {
        return await this.post(message);
      } catch (error) {
        if (systemCode(error) !== 'ECONNREFUSED') {
          const advice = 'The call may have been applied: check before you repeat a change.';
          return { code: 'interrupted', message: `${this.url.href} gave no usable reply. ${advice}` };
        }
      }
      if (retries === 0) {
        const advice = 'Nothing was sent. Open the vault in Obsidian with Vault Gate on, then try again.';
        return { code: 'unavailable', message: `Vault Gate is not running at ${this.url.href}. ${advice}` };
      }
      await setTimeout(RETRY_MS);
    }
  }

  /** Each message has its own connection: a kept one that fails leaves in doubt whether the message arrived. */
  private async post(message: unknown): Promise<Reply | Failure | undefined> {
    const mirrored = isModern(message) ? mirroredHeaders(message) : [];
    const headers = {
      ...Object.fromEntries(mirrored.map(([name, value]) => [name, encodeHeader(value)])),
      'Content-Type': 'application/json',
      Accept: 'application/json, text/event-stream',
      ...(this.token && { Authorization: `Bearer ${this.token}` }),
    };
    // The server listens on IPv4, and no name lookup may steer the token.
    const options = { method: 'POST', hostname: '127.0.0.1', agent: false, headers, timeout: LIMITS.idleMs };
    const body = await new Promise<string>((resolve, reject) => {
      const sent = request(this.url, options, (response) => {
        if (response.statusCode === 202) response.resume().on('end', () => resolve('null'));
        else text(response).then(resolve, reject);
      });
      sent.on('error', reject).on('timeout', () => sent.destroy());
      sent.end(JSON.stringify(message));
    });
    const reply: unknown = JSON.parse(body);
    if (reply === null) return undefined;
    if (memberOf(reply, 'jsonrpc') === '2.0') return reply as Reply;
    if (typeof memberOf(reply, 'code') === 'string' && typeof memberOf(reply, 'message') === 'string')
      return reply as Failure;
    throw new Error('Not a Vault Gate server.');
  }

  /** Waits for the server to return, then has the client fetch its lists again. */
  private watch(): void {
    const announce = () => {
      if (!this.watcher) return;
      this.stopWatching();
      this.listChanges.announce();
    };
    this.watcher ??= setInterval(() => {
      this.post({ jsonrpc: '2.0', id: 0, method: 'ping' }).then(announce, () => {});
    }, WATCH_MS);
  }
}

/** The reply to a request that the server did not serve. A client gives up for good on one that fails its greeting. */
function ownReply(request: unknown, failure: Failure): Reply {
  const id = idOf(request);
  const method = memberOf(request, 'method');
  const reply = (result: object): Reply => ({ jsonrpc: '2.0', id, result });
  if (failure.code === 'unavailable') {
    if (method === 'initialize') return reply(greeting(paramOf(request, 'protocolVersion')));
    if (method === DISCOVER) return reply(discovery(BRIDGE_CAPABILITIES));
    if (method === 'ping') return reply({});
  }
  if (method !== 'tools/call') return errorReply(id, REFUSED, failure.message, failure);
  return reply({ isError: true, content: [{ type: 'text', text: JSON.stringify(failure) }] });
}

/** What the server would answer to `initialize`. */
function greeting(asked: unknown): object {
  const protocolVersion = isLegacyRevision(asked) ? asked : LEGACY_REVISIONS[0];
  return { protocolVersion, capabilities: BRIDGE_CAPABILITIES, serverInfo: SERVER_INFO, instructions: INSTRUCTIONS };
}
