import { invalidArgument } from '../base/errors';
import type { Gate } from '../gate/gate';
import { answerPause, pausesOf } from '../owner/pauses';
import { withGate } from './gates';
import { commandLine, print } from './output';
import { pickVault, type SettingsSource, type ConfiguredVault } from './settings-source';

export function resume(
  source: SettingsSource,
  options: { vault?: string; movedTo?: string },
  path?: string,
): Promise<void> {
  if (path === undefined && options.movedTo !== undefined) throw invalidArgument('--moved-to needs the old PATH too.');
  const vault = pickVault(source, options.vault);
  return withGate(vault, async (gate) => {
    await gate.catalogue.ready;
    if (path !== undefined) await answerPause({ gate, file: source.file, root: vault.root }, path, options.movedTo);
    print(pauseMessages(gate, vault).join('\n') || 'No agent is paused.');
  });
}

/** For each vanished path: who is paused, and how to go on. */
export function pauseMessages(gate: Gate, vault: ConfiguredVault): string[] {
  // With its leading slash, a name that starts with a dash is not taken for an option.
  const operand = (path: string) => (path.startsWith('-') ? `/${path}` : path);
  return pausesOf(gate, vault.policy()).map(({ path, agents, foundAt }) => {
    const command = (...more: string[]) => commandLine('resume', ...vault.words, operand(path), ...more);
    const place =
      foundAt === undefined ? 'may be in view under another name' : `seems to be ${JSON.stringify(foundAt)} now`;
    return [
      `Paused: ${agents.join(', ')}. The hidden path ${JSON.stringify(path)} has vanished, and ${place}.`,
      `  To keep it hidden where it is now: ${command('--moved-to', operand(foundAt ?? 'NEW_PATH'))}`,
      `  If it needs no more hiding:        ${command()}`,
    ].join('\n');
  });
}
