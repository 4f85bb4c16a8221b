import { describeReason } from '../base/reason';
import { Disk } from '../disk/disk';
import { explainPath } from '../owner/preview/explain';
import { withGate } from './gates';
import { print, warn } from './output';
import { accessOf, pickVault, type SettingsSource } from './settings-source';

export async function explain(
  source: SettingsSource,
  options: { agent?: string; vault?: string },
  path: string,
): Promise<void> {
  const vault = pickVault(source, options.vault);
  const disk = new Disk(vault.root);
  const access = accessOf(vault, options.agent);
  const explanation = await withGate(vault, (gate) => explainPath(gate, access, disk, path));
  // A shell completes paths from the working folder, and a hidden file named that way would look allowed.
  if (!disk.locate(explanation.path)) {
    warn(`Nothing is at ${JSON.stringify(explanation.path)} in the vault. Paths start at the vault's root.`);
  }
  for (const operation of ['read', 'write', 'delete'] as const) {
    const { allowed, reason } = explanation[operation];
    print(`${`${operation}:`.padEnd(8)}${allowed ? 'allowed' : 'denied '}  ${describeReason(reason)}`);
  }
}
