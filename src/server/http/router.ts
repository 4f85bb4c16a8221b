import type { IncomingMessage, ServerResponse } from 'node:http';
import { GateError } from '../../base/errors';
import type { Gate } from '../../gate/gate';
import { afiManifest, serveList, serveRead, serveSearch, serveStat } from '../afi/door';
import { appName } from '../app-name';
import { serveMcp } from '../mcp/door';
import type { McpEndpoint } from '../mcp/endpoint';
import { isOAuthPath, type OAuthDoor } from '../oauth/door';
import type { Connections } from './connections';
import { expectMethod, sendError, sendJson, sendUnder, type Exchange, type AgentExchange } from './exchange';
import { checkSource, isFromContainer } from './loopback';
import { serveEvents, serveMetrics } from './monitoring';

interface Door {
  method: 'GET' | 'POST';
  serve: (exchange: AgentExchange) => void | Promise<void>;
}

const MANIFEST = '/.afi/manifest.json';

function serveManifest(exchange: Exchange & { gate: Gate }): void {
  expectMethod(exchange, 'GET');
  sendJson(exchange.response, 200, afiManifest(exchange.gate));
}

/** Leads a request to its vault and door. Source and token are checked before any of the body is read. */
export class Router {
  private readonly doors: Map<string, Door>;

  constructor(
    private readonly gates: readonly Gate[],
    private readonly connections: Connections,
    private readonly oauth: OAuthDoor,
    endpoint: McpEndpoint,
  ) {
    this.doors = new Map<string, Door>([
      [MANIFEST, { method: 'GET', serve: serveManifest }],
      ['/mcp', { method: 'POST', serve: (exchange) => serveMcp(endpoint, exchange) }],
      ['/afi/stat', { method: 'GET', serve: serveStat }],
      ['/afi/list', { method: 'GET', serve: serveList }],
      ['/afi/read', { method: 'GET', serve: serveRead }],
      ['/afi/search', { method: 'POST', serve: serveSearch }],
      ['/metrics', { method: 'GET', serve: serveMetrics }],
      ['/events', { method: 'GET', serve: serveEvents }],
    ]);
  }

  /** Never rejects. */
  async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [, address = '', query = ''] = /^([^?]*)\??(.*)$/s.exec(request.url ?? '') ?? [];
    const exchange = { request, response, query };
    try {
      checkSource(request);
      if (isOAuthPath(address)) await this.oauth.serve(address, exchange);
      else await this.enter(address, exchange);
    } catch (error) {
      sendError(response, error);
    }
  }

  private async enter(address: string, exchange: Exchange): Promise<void> {
    const { request, response, query } = exchange;
    const [, prefix = '', id, path = ''] = /^(\/vaults\/([^/]+))?(.*?)\/?$/s.exec(address) ?? [];
    const gate = id === undefined ? this.gates[0] : this.gates.find((each) => encodeURIComponent(each.id) === id);
    if (!gate) throw new GateError('not_found', 'No vault with this id is served here.');
    const fromContainer = isFromContainer(request);
    if (path === MANIFEST && !fromContainer) return serveManifest({ ...exchange, gate });
    const door = this.doors.get(path);
    if (!door && path.startsWith('/afi/'))
      throw new GateError('unsupported', 'AFI here is stat, list, read and search.');
    if (!door) throw new GateError('not_found', `Nothing is served at this address. MCP clients use ${prefix}/mcp.`);

    // A header of another scheme is a bad token, never the absence of one.
    const token = request.headers.authorization?.replace(/^Bearer +/i, '');
    let caller;
    try {
      caller = await gate.authenticate(token, { needsToken: fromContainer });
    } catch (error) {
      if (!(error instanceof GateError) || error.code !== 'unauthorized') throw error;
      return this.oauth.challenge(exchange, error, gate === this.gates[0] ? `${prefix}/mcp` : undefined);
    }
    gate.tokens.noteUserAgent(token, () => appName(request.headers['user-agent']));
    expectMethod(exchange, door.method);
    const lease = this.connections.lease(request.socket, `${gate.id}/${caller.agent}`);
    sendUnder(lease, response);
    await lease.turn();
    await door.serve({ request, response, query, gate, caller, token, lease });
  }
}
