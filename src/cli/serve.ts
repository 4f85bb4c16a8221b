import type { Gate } from '../gate/gate';
import { startServer } from '../server/http/server';
import { listenAndKeepPort } from '../settings/plugin-settings';
import { openGate } from './gates';
import { print } from './output';
import { keepOwnerInformed, newsOf, stopRequests } from './running';
import type { Source, VaultSpec } from './source';

export async function serve(source: Source, options: { port?: number }): Promise<void> {
  const stop = stopRequests();
  const site = new Site(source, options.port);
  try {
    await site.follow();
    await keepOwnerInformed(stop.signal, async () => {
      await site.follow();
      return site.news();
    });
  } finally {
    await site.close();
  }
}

/** One server with a gate for each vault. Gates read their own rules; this follows changes of port and vaults. */
class Site {
  private readonly open = new Map<string, { gate: Gate; vault: VaultSpec }>();
  private server?: Awaited<ReturnType<typeof startServer>>;
  private layout?: string;
  private lastPort?: number;

  constructor(
    private readonly source: Source,
    private readonly chosenPort: number | undefined,
  ) {}

  async follow(): Promise<void> {
    const vaults = this.source.vaults();
    const keys = vaults.map(({ key }) => key);
    const port = this.chosenPort ?? this.source.file.settings().port ?? 0;
    if (this.server && [0, this.server.port].includes(port) && this.layout === keys.join()) return;
    await this.close(keys);
    const gates = vaults.map((vault) => this.gateFor(vault));
    const listen = (port: number) => startServer({ gates, port });
    const picking = port === 0 && this.lastPort === undefined && this.chosenPort === undefined && this.source.keepsPort;
    this.server = await (picking ? listenAndKeepPort(this.source.file, listen) : listen(port || (this.lastPort ?? 0)));
    this.layout = keys.join();
    if (this.server.port !== this.lastPort) print(`listening on http://127.0.0.1:${this.server.port}`);
    this.lastPort = this.server.port;
  }

  news(): string[] {
    return [...this.open.values()].flatMap(({ gate, vault }) => newsOf(gate, vault));
  }

  /** Stops listening, and closes every gate but those in `keep`. */
  async close(keep: string[] = []): Promise<void> {
    await this.server?.close();
    this.server = undefined;
    for (const [key, { gate }] of this.open) {
      if (keep.includes(key)) continue;
      this.open.delete(key);
      await gate.close();
    }
  }

  private gateFor(vault: VaultSpec): Gate {
    const gate = this.open.get(vault.key)?.gate ?? openGate(vault);
    this.open.set(vault.key, { gate, vault });
    return gate;
  }
}
