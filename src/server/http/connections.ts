import type { Socket } from 'node:net';
import { GateError } from '../../base/errors';
import { LIMITS } from '../../base/limits';

/** One request's part of what its agent may hold at once. */
export interface Lease {
  /** Counts bytes held in memory. Throws `throttled` past the agent's limit. */
  take(bytes: number): void;
  release(): void;
}

function busy(): GateError {
  const message = 'Too many requests of this agent are under way at once. Wait for some to finish.';
  return new GateError('throttled', message, { retry_after_seconds: 1 });
}

/** Bounds the open sockets so that neither callers without a token nor one greedy agent can crowd out the rest. */
export class Connections {
  private readonly open = new Map<Socket, Set<Lease>>();
  /** Sockets that never showed a good token, and sockets that did and have no request under way. Oldest first. */
  private readonly unauthenticated = new Set<Socket>();
  private readonly idle = new Set<Socket>();
  private readonly loads = new Map<string, { requests: number; bytes: number }>();

  add(socket: Socket): void {
    if (this.open.size >= LIMITS.connections) {
      const [oldest = socket] = this.unauthenticated.size > 0 ? this.unauthenticated : this.idle;
      this.drop(oldest);
      if (oldest === socket) return;
    }
    this.open.set(socket, new Set());
    this.unauthenticated.add(socket);
    socket.once('close', () => this.drop(socket));
  }

  /** Admits an authenticated request. The lease ends with the socket at the latest. */
  lease(socket: Socket, agent: string): Lease {
    const leases = this.open.get(socket);
    const load = this.loads.get(agent) ?? { requests: 0, bytes: 0 };
    if (!leases || load.requests >= LIMITS.agentRequests) throw busy();
    this.loads.set(agent, load);
    load.requests++;
    let held = 0;
    const lease: Lease = {
      take: (bytes) => {
        if (!leases.has(lease)) return;
        if (load.bytes + bytes > LIMITS.agentBytes) throw busy();
        load.bytes += bytes;
        held += bytes;
      },
      release: () => {
        if (!leases.delete(lease)) return;
        load.requests--;
        load.bytes -= held;
        if (leases.size === 0) this.idle.add(socket);
      },
    };
    leases.add(lease);
    this.unauthenticated.delete(socket);
    this.idle.delete(socket);
    return lease;
  }

  private drop(socket: Socket): void {
    for (const lease of this.open.get(socket) ?? []) lease.release();
    this.open.delete(socket);
    this.unauthenticated.delete(socket);
    this.idle.delete(socket);
    socket.destroy();
  }
}
