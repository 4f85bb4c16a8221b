import { randomInt } from 'node:crypto';
import { GateError } from '../base/errors';
import type { Gate } from '../gate/gate';
import type { PluginSettings } from '../settings/plugin-settings';
import { startServer, type RunningServer } from './http/server';
import type { AskOwner } from './oauth/pairings';

/** Below the ranges that systems lend to outgoing connections, so a kept port is still free after a restart. */
const PORTS = { first: 20_000, end: 32_000, attempts: 50 };

/**
 * Runs one HTTP server and its gates, for the plugin and the command line alike. Asking for what is already so does
 * nothing, and a gate stays open while the server is down, so its index is not built again. Await each call before
 * making the next.
 */
export class ServerRunner {
  private readonly open = new Map<string, Gate>();
  private server?: RunningServer;

  constructor(private readonly pairing?: AskOwner) {}

  /** In the order given to `setGates`. */
  get gates(): Gate[] {
    return [...this.open.values()];
  }

  /** Has one gate open for each of `vaults`, and closes the rest. If that changes anything, the server stops. */
  async setGates<Vault extends { key: string }>(vaults: Vault[], openGate: (vault: Vault) => Gate): Promise<void> {
    const keys = vaults.map(({ key }) => key);
    if (keys.join() === [...this.open.keys()].join()) return;
    await this.close(keys);
    for (const vault of vaults) {
      const gate = this.open.get(vault.key) ?? openGate(vault);
      this.open.delete(vault.key);
      this.open.set(vault.key, gate);
    }
  }

  /** Gives the port, which the system picks if `port` is 0. */
  async listen(port: number): Promise<number> {
    if (this.server?.port !== port) await this.stopListening();
    this.server ??= await startServer({ gates: this.gates, port, pairing: this.pairing });
    return this.server.port;
  }

  /** Listens on a free port, and keeps that port for this computer. */
  async listenAndKeepPort(file: PluginSettings): Promise<number> {
    for (let attempt = 1; ; attempt++) {
      try {
        const port = await this.listen(randomInt(PORTS.first, PORTS.end));
        file.keepPort(port);
        return port;
      } catch (error) {
        await this.stopListening();
        if (!isPortTaken(error) || attempt === PORTS.attempts) throw error;
      }
    }
  }

  /** Serves one more gate during `work`, which gets its MCP address if the server is running. */
  async serving(gate: Gate, work: (url: string | undefined) => Promise<void>): Promise<void> {
    const { server } = this;
    const remove = server?.add(gate);
    await work(server && `http://127.0.0.1:${server.port}/vaults/${encodeURIComponent(gate.id)}/mcp`).finally(remove);
  }

  async stopListening(): Promise<void> {
    const { server } = this;
    this.server = undefined;
    await server?.close();
  }

  /** Stops listening, and closes every gate but those whose keys are in `keep`. */
  async close(keep: string[] = []): Promise<void> {
    const leaving = [...this.open].filter(([key]) => !keep.includes(key));
    for (const [key] of leaving) this.open.delete(key);
    await this.stopListening();
    await Promise.all(leaving.map(([, gate]) => gate.close()));
  }
}

export function isPortTaken(error: unknown): boolean {
  return error instanceof GateError && error.code === 'conflict';
}
