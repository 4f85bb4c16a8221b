import { request } from 'node:http';
import type { Readable, Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { clearInterval, setInterval } from 'node:timers';
import { setTimeout } from 'node:timers/promises';
import { invalidArgument, systemCode } from '../../base/errors';
import { LIMITS } from '../../base/limits';
import { isLoopbackUrl } from '../http/loopback';
import { CAPABILITIES, INSTRUCTIONS, PROTOCOL_VERSION, SERVER_INFO } from './identity';
import { errorReply, idOf, memberOf, REFUSED, type Reply } from './json-rpc';
import { serveLines, writeLine } from './lines';

const RETRY_MS = 250;
const RETRIES = 8;
const WATCH_MS = 1000;
const LISTS = ['tools', 'resources', 'prompts'];

/** The bridge itself tells the client when the lists can be had again. */
const BRIDGE_CAPABILITIES = {
  ...CAPABILITIES,
  ...Object.fromEntries(LISTS.map((list) => [list, { listChanged: true }])),
};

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
  const bridge = new Bridge(new URL(url), bearer, output);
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
    private readonly output: Writable,
  ) {}

  async answer(message: unknown): Promise<Reply | undefined> {
    const id = idOf(message);
    const method = memberOf(message, 'method');
    // The server keeps no session, so it has no use for notifications.
    if (typeof method === 'string' && memberOf(message, 'id') === undefined) return undefined;
    const outcome = await this.forward(message);
    if (!outcome || 'jsonrpc' in outcome) {
      if (method === 'initialize' && outcome?.result)
        outcome.result = { ...outcome.result, capabilities: BRIDGE_CAPABILITIES };
      return outcome && { ...outcome, id };
    }
    if (outcome.code === 'unavailable') {
      this.watch();
      // A client gives up for good on a server that fails these two.
      if (method === 'initialize') return { jsonrpc: '2.0', id, result: greeting(memberOf(message, 'params')) };
      if (method === 'ping') return { jsonrpc: '2.0', id, result: {} };
    }
    if (method !== 'tools/call') return errorReply(id, REFUSED, outcome.message, outcome);
    return {
      jsonrpc: '2.0',
      id,
      result: { isError: true, content: [{ type: 'text', text: JSON.stringify(outcome) }] },
    };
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
    const headers = {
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
      for (const list of LISTS)
        void writeLine(this.output, { jsonrpc: '2.0', method: `notifications/${list}/list_changed` });
    };
    this.watcher ??= setInterval(() => {
      this.post({ jsonrpc: '2.0', id: 0, method: 'ping' }).then(announce, () => {});
    }, WATCH_MS);
  }
}

/** What the server would answer to `initialize`. Revisions are dates, and it speaks every earlier one. */
function greeting(params: unknown): object {
  const asked = memberOf(params, 'protocolVersion');
  const protocolVersion = typeof asked === 'string' && asked < PROTOCOL_VERSION ? asked : PROTOCOL_VERSION;
  return { protocolVersion, capabilities: BRIDGE_CAPABILITIES, serverInfo: SERVER_INFO, instructions: INSTRUCTIONS };
}
