import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { GateError, systemCode } from '../../base/errors';
import { LIMITS } from '../../base/limits';
import type { Gate } from '../../gate/gate';
import { McpEndpoint } from '../mcp/endpoint';
import { OAuthDoor } from '../oauth/door';
import type { AskOwner } from '../oauth/pairings';
import { Connections } from './connections';
import { Router } from './router';

export interface ServerOptions {
  /** The bare paths serve the first. */
  gates: readonly Gate[];
  /** 0 picks a free one. */
  port: number;
  /** Asks the owner whether a client may have a token for the first vault. */
  pairing?: AskOwner;
}

export interface RunningServer {
  port: number;
  /** Serves one more gate, under its id, until the result is called. */
  add(gate: Gate): () => void;
  /** Frees the port at once and ends every connection. The gates stay open. */
  close(): Promise<void>;
}

/** Serves every door on 127.0.0.1. Rejects with `conflict` when the port cannot be had. */
export async function startServer({ gates, port, pairing }: ServerOptions): Promise<RunningServer> {
  const connections = new Connections();
  const oauth = new OAuthDoor(pairing, () => gates[0]?.now() ?? Date.now());
  const served = [...gates];
  const router = new Router(served, connections, oauth, await McpEndpoint.open());
  const server = createServer(
    {
      headersTimeout: LIMITS.headersMs,
      requestTimeout: LIMITS.requestMs,
      keepAliveTimeout: LIMITS.idleMs,
      connectionsCheckingInterval: 1000,
    },
    (request, response) => void router.handle(request, response),
  );
  server.timeout = LIMITS.idleMs;
  server.on('connection', (socket: Socket) => connections.add(socket));
  // A failed accept, as when descriptors run out, costs that one connection and must not end the process.
  server.on('error', () => {});

  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    const code = systemCode(error);
    if (code !== 'EADDRINUSE' && code !== 'EACCES') throw error;
    const cause = code === 'EADDRINUSE' ? 'is in use by another program or vault' : 'is reserved by the system';
    throw new GateError('conflict', `Port ${port} ${cause}. Choose another port.`, { port });
  }

  return {
    port: (server.address() as AddressInfo).port,
    add(gate) {
      served.push(gate);
      return () => void served.splice(served.indexOf(gate), 1);
    },
    close: () =>
      new Promise((resolve) => {
        oauth.close();
        server.close(() => resolve());
        server.closeAllConnections();
      }),
  };
}
