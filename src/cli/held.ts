import { invalidArgument } from '../base/errors';
import { describeHeld } from '../base/held-words';
import type { Gate } from '../gate/gate';
import { answerHeld, answerMovedGrant } from '../owner/held';
import { withGate } from './gates';
import { commandLine, counted, print } from './output';
import { pickVault, type ConfiguredVault, type SettingsSource } from './settings-source';

const PATHS_SHOWN = 20;

export function held(
  source: SettingsSource,
  options: { vault?: string; keepHidden?: boolean; show?: boolean },
  notice?: string,
): Promise<void> {
  const answered = Boolean(options.keepHidden ?? options.show);
  if (answered !== (notice !== undefined)) throw invalidArgument('Give a NOTICE with either --keep-hidden or --show.');
  const vault = pickVault(source, options.vault);
  return withGate(vault, async (gate) => {
    await gate.hiding.update();
    if (notice === undefined) return print(hidingMessages(gate, vault).join('\n') || 'Nothing is held.');
    const files = await answerHeld({ gate, file: source.file, id: vault.id }, notice, !!options.show);
    print(
      options.show ? `Agents can now see ${counted(files, 'file')}.` : `The rules now hide ${counted(files, 'file')}.`,
    );
  });
}

export function moved(
  source: SettingsSource,
  options: { vault?: string; to?: string; dismiss?: boolean },
  folder: string,
): Promise<void> {
  if (options.to === undefined && !options.dismiss) throw invalidArgument('Give either --to PATH or --dismiss.');
  const vault = pickVault(source, options.vault);
  return withGate(vault, async (gate) => {
    await answerMovedGrant({ gate, file: source.file, id: vault.id }, folder, options.to);
    print(
      options.to === undefined ? 'The rules stay as they are.' : `The rules now name ${JSON.stringify(options.to)}.`,
    );
  });
}

/** What is held, and which granted folders seem to have moved, each with the commands that answer. */
export function hidingMessages(gate: Gate, vault: ConfiguredVault): string[] {
  // With its leading slash, a name that starts with a dash is not taken for an option.
  const operand = (path: string): string => (path.startsWith('-') ? `/${path}` : path);
  const notices = gate.hiding.notices();
  const holds = notices.held.map((notice) => {
    const { id, paths, agents } = notice;
    const more = paths.length > PATHS_SHOWN ? [`and ${paths.length - PATHS_SHOWN} more`] : [];
    return [
      `Held from ${agents.join(', ') || 'every agent'}: ${describeHeld(notice, JSON.stringify)}`,
      ...[...paths.slice(0, PATHS_SHOWN), ...more].map((path) => `    ${path}`),
      `  Keep hidden:    ${commandLine('held', ...vault.words, id, '--keep-hidden')}`,
      `  Show to agents: ${commandLine('held', ...vault.words, id, '--show')}`,
    ].join('\n');
  });
  const grants = notices.movedGrants.map(({ from, to, agents }) => {
    const command = (...more: string[]): string => commandLine('moved', ...vault.words, operand(from), ...more);
    return [
      `Moved: ${JSON.stringify(from)} was open to ${agents.join(', ') || 'agents'}, and its files seem to be in ${JSON.stringify(to)} now.`,
      `  Open that folder in its place: ${command('--to', operand(to))}`,
      `  Leave the rules as they are:   ${command('--dismiss')}`,
    ].join('\n');
  });
  return [...holds, ...grants];
}
