import { serveStdio } from '../server/mcp/stdio';
import { withGate } from './gates';
import { keepOwnerInformed, newsOf, stopRequests } from './running';
import { accessOf, pickVault, type Source } from './source';

export function stdio(source: Source, options: { vault?: string; agent?: string }): Promise<void> {
  const vault = pickVault(source, options.vault);
  accessOf(vault, options.agent);
  return withGate(vault, async (gate) => {
    const stop = stopRequests();
    const informing = keepOwnerInformed(stop.signal, () => {
      if (pickVault(source, vault.id).key !== vault.key) throw new Error('The vault or its state moved. Start again.');
      return newsOf(gate, vault);
    });
    try {
      await Promise.race([serveStdio(gate, gate.localCaller(options.agent)), informing]);
    } finally {
      stop.abort();
      process.stdin.destroy();
    }
  });
}
