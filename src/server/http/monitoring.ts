import { clearInterval, setInterval } from 'node:timers';
import * as z from 'zod';
import { LIMITS } from '../../base/limits';
import { defineOperation } from '../../tools/tool';
import { send, type AgentExchange } from './exchange';

const SCOPE = 'admin:audit';
const RECHECK_MS = 1000;
const RECHECKS_PER_HEARTBEAT = 15;

/** Reads nothing from the vault: it is dispatched for the scope check, the rate tier and the audit entry. */
function permission(name: string) {
  return defineOperation({ name, scopes: [SCOPE], input: z.object({}), run: () => ({}) });
}

const metrics = permission('metrics');
const events = permission('events');

export async function serveMetrics({ gate, caller, response }: AgentExchange): Promise<void> {
  await gate.dispatch(caller, metrics, {});
  send(response, 200, { 'Content-Type': 'text/plain; version=0.0.4; charset=utf-8' }, gate.audit.metrics());
}

/** The token and scope are checked again before each write, so no event follows a revocation. */
export async function serveEvents({ gate, caller, token, request, response }: AgentExchange): Promise<void> {
  await gate.dispatch(caller, events, {});
  if (request.socket.destroyed) return;
  response.writeHead(200, { 'Content-Type': 'text/event-stream', 'Cache-Control': 'no-store', Connection: 'close' });
  response.write(': listening\n\n');

  let unsent = '';
  let flushing = false;
  let rechecks = 0;
  let stopped = false;

  async function flush(): Promise<void> {
    if (flushing) return;
    flushing = true;
    do {
      const batch = unsent;
      unsent = '';
      const allowed = await isStillAllowed();
      if (stopped) return;
      if (!allowed || response.writableLength + batch.length > LIMITS.unreadEventBytes) return stop();
      if (batch) response.write(batch);
    } while (unsent);
    flushing = false;
  }

  async function isStillAllowed(): Promise<boolean> {
    try {
      return gate.access(await gate.authenticate(token)).holds(SCOPE);
    } catch {
      return false;
    }
  }

  function stop(): void {
    stopped = true;
    unsubscribe();
    clearInterval(timer);
    if (response.writableLength > 0) request.socket.destroy();
    else response.end();
  }

  const unsubscribe = gate.audit.subscribe((event) => {
    unsent += `id: ${event.id}\nevent: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`;
    void flush();
  });
  const timer = setInterval(() => {
    if (++rechecks % RECHECKS_PER_HEARTBEAT === 0) unsent += ': listening\n\n';
    void flush();
  }, RECHECK_MS);
  request.socket.once('close', stop);
}
