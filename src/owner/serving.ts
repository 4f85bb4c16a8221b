import { messageOf } from '../base/errors';
import { Gate } from '../gate/gate';
import type { VaultOptions } from '../gate/vault';
import { startServer, type Pairing, type RunningServer } from '../server/http/server';
import { isPortTaken, listenAndKeepPort, pluginPolicy, vaultIdOf } from '../settings/plugin-settings';
import type { SettingsFile } from '../settings/settings-file';
import { pluginStateDir } from '../state/location';
import type { ServerStatus } from './api';

export interface ServingOptions extends Pick<VaultOptions, 'root' | 'name' | 'host' | 'now' | 'approvalWaitMs'> {
  file: SettingsFile;
  pairing: Pairing;
  /** Runs before each request's rules are read, and throws to refuse it. */
  beforePolicy: () => void;
  onGate: (gate: Gate) => void;
  onStatus: () => void;
}

/** Keeps the plugin's gate and server in step with its settings file, one step at a time. */
export class Serving {
  status: ServerStatus = { state: 'stopped' };
  /** Stays open while the port is taken or the settings are damaged, so the index need not be built again. */
  gate?: Gate;
  private server?: RunningServer;
  private wanted = false;
  private steps = Promise.resolve();

  constructor(private readonly options: ServingOptions) {}

  start(): Promise<void> {
    this.wanted = true;
    if (!this.server) this.status = { state: 'starting' };
    return this.follow({ create: true });
  }

  stop(): Promise<void> {
    this.wanted = false;
    return this.follow();
  }

  /** Never rejects: a failure becomes the status. */
  follow({ create = false } = {}): Promise<void> {
    return (this.steps = this.steps.then(async () => {
      this.status = await this.step(create).catch((error: unknown) => this.failure(error));
      this.options.onStatus();
    }));
  }

  private async step(create: boolean): Promise<ServerStatus> {
    const { file, pairing } = this.options;
    if (!this.wanted) {
      await this.closeGate();
      return { state: 'stopped' };
    }
    if (create) file.createIfMissing();
    const id = vaultIdOf(file);
    if (this.gate?.id !== id) await this.closeGate();
    const gate = (this.gate ??= this.openGate(id));
    // A newly hidden path is watched from now, not from the next call.
    gate.guard.observe(file.policy());
    const { port = 0 } = file.settings();
    if (this.server?.port !== port) await this.closeServer();
    const listen = (port: number) => startServer({ gates: [gate], port, pairing });
    try {
      this.server ??= await (port === 0 ? listenAndKeepPort(file, listen) : listen(port));
    } catch (error) {
      if (!isPortTaken(error)) throw error;
      return { state: 'port-taken', port, message: messageOf(error) };
    }
    return { state: 'serving', port: this.server.port, url: endpointOf(file) };
  }

  private async failure(error: unknown): Promise<ServerStatus> {
    await this.closeServer();
    const message = messageOf(error);
    return { state: message === this.options.file.fault() ? 'damaged' : 'failed', message };
  }

  private openGate(id: string): Gate {
    const { file, root, name, host, now, approvalWaitMs, beforePolicy, onGate } = this.options;
    const policy = () => {
      beforePolicy();
      return pluginPolicy(file, id);
    };
    const gate = new Gate({ id, name, root, stateDir: pluginStateDir(id, root), policy, host, now, approvalWaitMs });
    onGate(gate);
    return gate;
  }

  private async closeServer(): Promise<void> {
    const { server } = this;
    this.server = undefined;
    await server?.close();
  }

  private async closeGate(): Promise<void> {
    const { gate } = this;
    this.gate = undefined;
    await this.closeServer();
    await gate?.close();
  }
}

/** The MCP address at the kept port, whether or not that is free just now. */
export function endpointOf(file: SettingsFile): string {
  return `http://127.0.0.1:${file.settings().port}/mcp`;
}
