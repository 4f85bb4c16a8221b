import type { Socket } from 'node:net';
import { setImmediate } from 'node:timers/promises';
import { GateError } from '../../base/errors';
import { LIMITS } from '../../base/limits';
import { scheduler } from '../../base/scheduler';

/** One request's part of what its agent may hold at once. */
export interface Lease {
  /** Counts bytes held in memory. Throws `throttled` past the agent's limit. */
  take(bytes: number): void;
  /** The same for a reply. A short one is never refused, as it may tell of a change that was made. */
  takeReply(bytes: number): void;
  /**
   * Lets an agent's requests begin one turn of the event loop apart, so that each finds the replies of those before it
   * counted, and other agents get their turns. Throws `throttled` while there was no room for the last long reply.
   */
  turn(): Promise<void>;
  release(): void;
}

interface Load {
  requests: number;
  bytes: number;
  isFull: boolean;
  turns: Promise<void>;
}

const SHORT_REPLY_BYTES = 1 << 18;

function busy(): GateError {
  const message =
    'Too many requests of this agent are under way at once, or their replies are unread. Wait for some to finish.';
  return new GateError('throttled', message, { retry_after_seconds: 1 });
}

/** Bounds the open sockets so that neither callers without a token nor one greedy agent can crowd out the rest. */
export class Connections {
  private readonly open = new Map<Socket, Set<Lease>>();
  /** Sockets that never showed a good token, and sockets that did and have no request under way. Oldest first. */
  private readonly unauthenticated = new Set<Socket>();
  private readonly idle = new Set<Socket>();
  private readonly loads = new Map<string, Load>();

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
    const load = this.loads.get(agent) ?? { requests: 0, bytes: 0, isFull: false, turns: Promise.resolve() };
    if (!leases || load.requests >= LIMITS.agentRequests) throw busy();
    this.loads.set(agent, load);
    load.requests++;
    let held = 0;
    const hold = (bytes: number): void => {
      if (!leases.has(lease)) return;
      load.bytes += bytes;
      held += bytes;
    };
    const fits = (bytes: number): boolean => !leases.has(lease) || load.bytes + bytes <= LIMITS.agentBytes;
    const lease: Lease = {
      take: (bytes) => {
        if (!fits(bytes)) throw busy();
        hold(bytes);
      },
      takeReply: (bytes) => {
        if (bytes <= SHORT_REPLY_BYTES || fits(bytes)) return hold(bytes);
        load.isFull = true;
        throw busy();
      },
      turn: async () => {
        if (load.requests > 1)
          await (load.turns = load.turns.then(() => setImmediate()).then(() => scheduler.begin(agent)));
        if (load.isFull) throw busy();
      },
      release: () => {
        if (!leases.delete(lease)) return;
        load.requests--;
        load.bytes -= held;
        if (held > SHORT_REPLY_BYTES || load.bytes < LIMITS.agentBytes / 2) load.isFull = false;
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
