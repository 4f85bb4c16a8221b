import { setTimeout } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import type { Gate } from '../gate/gate';
import { serveStdio } from '../server/mcp/stdio';
import { inDetail } from '../settings/faults';
import { PluginSettings } from '../settings/plugin-settings';
import { openGate, withGate } from './gates';
import { hidingMessages } from './held';
import { commandLine, print, warn } from './output';
import { summaryOf } from './proposals';
import { diskMessages } from './review';
import { accessOf, pickVault, type ConfiguredVault, type SettingsSource } from './settings-source';

const POLL_MS = 250;
const MANY_FILES = 100;

/** Each gate reads its own rules. This follows changes of the port and of the list of vaults. */
export async function serve(source: SettingsSource, options: { port?: number }): Promise<void> {
  const stop = stopRequests();
  // Loaded only here, as each stdio client starts a process that has no use for HTTP.
  const runner = new (await import('../server/runner')).ServerRunner();
  let lastPort = 0;
  const follow = async (): Promise<ConfiguredVault[]> => {
    const vaults = source.vaults();
    const wanted = (options.port ?? source.file.port()) || lastPort;
    await runner.setGates(vaults, openGate);
    // The plugin picks a port once and keeps it.
    const { file } = source;
    const picking = wanted === 0 && options.port === undefined && file instanceof PluginSettings;
    const port = await (picking ? runner.listenAndKeepPort(file) : runner.listen(wanted));
    if (port !== lastPort) print(`listening on http://127.0.0.1:${port}`);
    lastPort = port;
    return vaults;
  };
  try {
    await follow();
    void saveMemoryOnceStarted(runner.gates);
    await keepOwnerInformed(source, stop.signal, async () =>
      (await follow()).flatMap((vault, index) => newsOf(runner.gates[index] as Gate, vault)),
    );
  } finally {
    await runner.close();
  }
}

export function stdio(source: SettingsSource, options: { vault?: string; agent?: string }): Promise<void> {
  const vault = pickVault(source, options.vault);
  accessOf(vault, options.agent);
  return withGate(vault, async (gate) => {
    const stop = stopRequests();
    const caller = gate.localCaller(options.agent);
    void saveMemoryOnceStarted([gate]);
    const informing = keepOwnerInformed(source, stop.signal, () => {
      if (pickVault(source, vault.id).key !== vault.key) throw new Error('The vault or its state moved. Start again.');
      return newsOf(gate, vault);
    });
    try {
      await Promise.race([serveStdio(gate, caller), informing]);
    } finally {
      stop.abort();
      process.stdin.destroy();
      // A short run may be the only one that sees a new hidden file before it moves.
      await gate.hiding.current().catch(() => undefined);
    }
  });
}

/**
 * Each stdio client starts a process of its own, and V8 would let each keep tens of megabytes of spare heap. Telling it
 * not to before the index is whole would slow the start.
 */
async function saveMemoryOnceStarted(gates: readonly Gate[]): Promise<void> {
  await Promise.allSettled(gates.map(({ catalogue, hiding }) => catalogue.ready.then(() => hiding.current())));
  setFlagsFromString('--optimize-for-size');
}

/** Aborts at the first request to stop. A second one ends the process at once. */
function stopRequests(): AbortController {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => controller.abort());
  return controller;
}

/** Calls `poll` until `stop` aborts. Each message or failure goes to standard error once, for as long as it lasts. */
async function keepOwnerInformed(
  source: SettingsSource,
  stop: AbortSignal,
  poll: () => string[] | Promise<string[]>,
): Promise<void> {
  // Every command starts by printing these.
  let told = new Set(source.warnings());
  while (!stop.aborted) {
    let messages: string[];
    try {
      messages = [...(await poll()), ...source.warnings()];
    } catch (error) {
      messages = [`Serving nothing until this is mended: ${inDetail(error)}`];
    }
    for (const message of messages) if (!told.has(message)) warn(message);
    told = new Set(messages);
    await setTimeout(POLL_MS, undefined, { signal: stop }).catch(() => undefined);
  }
}

/** What waits for the owner in one vault. */
function newsOf(gate: Gate, vault: ConfiguredVault): string[] {
  // Ends the tokens of an agent that has left the settings, even if no call comes before its id is used again.
  gate.policy.reload();
  const proposals = gate.review.proposals().map((proposal) => {
    const command = (name: string) => commandLine(name, ...vault.words, proposal.id);
    return `Waiting: ${summaryOf(proposal)}\n  To see it:    ${command('proposals')}\n  To accept it: ${command('accept')}`;
  });
  return [...hidingMessages(gate, vault), ...proposals, ...diskMessages(gate), ...followMeaning(gate)];
}

/** Keeps search by meaning in step with the settings, and says when it is not working or has much to do. */
function followMeaning({ meaning }: Gate): string[] {
  meaning.follow();
  const { status } = meaning;
  if (status.state === 'failed') return [`Searching by words alone. ${status.message}`];
  return status.state === 'indexing' && status.total >= MANY_FILES
    ? [`Bringing search by meaning up to date for ${status.total} files.`]
    : [];
}
