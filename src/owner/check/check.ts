import { join } from 'node:path';
import { toGateError } from '../../base/errors';
import type { Host, HostApp } from '../../base/host';
import { ScratchFolder } from '../../disk/scratch';
import { modelOpener } from '../../embedding/model';
import { Gate } from '../../gate/gate';
import { settingsSchema } from '../../policy/schema';
import { vaultPolicy } from '../../policy/vault-policy';
import { SERVER_INFO } from '../../server/mcp/identity';
import { stateBases } from '../../state/location';
import type { CheckReport, CheckResult } from '../api';
import { CheckFailure, type Probe } from './probe';
import { CHECK_AGENT, STEPS } from './steps';

interface CheckOptions {
  root: string;
  host: Host;
  probe: Probe;
  /** More lines for the report. */
  facts: string[];
  /** Serves a gate at the vault's own port during `work`, which gets its MCP address unless the port is not served. */
  serving(gate: Gate, work: (url: string | undefined) => Promise<void>): Promise<void>;
}

/**
 * Runs the host's contract in a scratch folder of the vault. The folder has a gate, an agent and a state of its own,
 * so the vault's rules play no part, and its settings, tokens, history and log stay as they are.
 */
export async function checkInstallation(options: CheckOptions): Promise<CheckReport> {
  const results: CheckResult[] = [];
  const attempt = async (name: string, run: () => Promise<string | void>): Promise<void> => {
    // A system's own message may hold a path, so only our own words go into the report.
    const reasonOf = (error: unknown) => (error instanceof CheckFailure ? error : toGateError(error)).message;
    const outcome = await run().then(
      (remark) => ({ passed: true, remark: remark ?? undefined }),
      (error: unknown) => ({ passed: false, remark: reasonOf(error) }),
    );
    results.push({ name, ...outcome });
  };
  await attempt('Make a scratch folder, and remove it again', async () => {
    const folder = new ScratchFolder(options.root);
    const stateDir = join(stateBases()[0], folder.name);
    let gate: Gate | undefined;
    try {
      const context = { gate: (gate = scratchGate(folder, stateDir, options.host)), folder, probe: options.probe };
      await options.serving(gate, async (url) => {
        for (const [name, run] of STEPS) await attempt(name, () => run({ ...context, url }));
      });
    } finally {
      await Promise.resolve(gate?.close()).finally(() => folder.remove(stateDir));
    }
  });
  return { results, text: reportOf(results, [...options.probe.facts(), ...options.facts]) };
}

function scratchGate({ name, root }: ScratchFolder, stateDir: string, host: Host): Gate {
  const rateLimits = { read: { burst: 10_000 } };
  const policy = vaultPolicy(settingsSchema.parse({ agents: [{ id: CHECK_AGENT, scopes: ['*'] }], rateLimits }));
  return new Gate({
    id: name,
    name,
    root,
    stateDir,
    loadPolicy: () => policy,
    host: { ...host, app: host.app && below(name, host.app) },
    openModel: modelOpener({ stateDir, base: root, models: [stateDir] }),
  });
}

/** Obsidian, for a gate whose paths start at `folder`. */
function below(folder: string, app: HostApp): HostApp {
  const full = (path: string): string => `${folder}/${path}`;
  return {
    ...app,
    written: (paths) => app.written(paths.map(full)),
    rename: (from, to) => app.rename(full(from), full(to)),
    trash: (path) => app.trash(full(path)),
    settle: (path, text) => app.settle(full(path), text),
    isBeingFilledIn: (path) => app.isBeingFilledIn(full(path)),
    activePath: () => undefined,
  };
}

function reportOf(results: CheckResult[], facts: string[]): string {
  const { electron = 'none', node } = process.versions;
  const sandbox = process.env.FLATPAK_ID ? ', in Flatpak' : '';
  return [
    `${SERVER_INFO.title} ${SERVER_INFO.version}`,
    `Electron ${electron}, Node ${node}, ${process.platform} ${process.arch}${sandbox}`,
    ...facts,
    '',
    ...results.map(
      ({ name, passed, remark }) => `${passed ? 'ok    ' : 'FAILED'} ${name}${remark ? `: ${remark}` : ''}`,
    ),
  ].join('\n');
}
