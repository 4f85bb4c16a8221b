import { GateError, invalidArgument } from '../base/errors';
import { foldCase, normalizePath } from '../base/paths';
import { Disk } from '../disk/disk';
import { look } from '../disk/scan';
import type { Gate } from '../gate/gate';
import { accountFor, straysOf, followMove } from '../hiding/follow-move';
import { callersOf, type VaultPolicy } from '../policy/vault-policy';
import type { SettingsFile } from '../settings/settings-file';
import type { Pause } from './api';

/** Looking for a folder may walk the whole vault, so it is done once for each pause. */
const lastFound = new WeakMap<Gate, Map<string, string | undefined>>();

export function pausesOf(gate: Gate, policy: VaultPolicy): Pause[] {
  const pauses = new Map<string, string[]>();
  for (const caller of callersOf(policy)) {
    const agent = policy.access(caller)?.agent;
    if (agent === undefined) continue;
    for (const path of gate.guard.vanished(policy, caller)) pauses.set(path, [...(pauses.get(path) ?? []), agent]);
  }
  const known = lastFound.get(gate);
  const find = (path: string) => (known?.has(path) ? known.get(path) : gate.guard.whereabouts(path));
  const found = new Map([...pauses.keys()].map((path) => [path, find(path)]));
  lastFound.set(gate, found);
  return [...pauses].map(([path, agents]) => ({ path, agents, foundAt: found.get(path) }));
}

/** The rules are saved before the pause ends, so no call falls between the two. */
export async function answerPause(
  { gate, file, root }: { gate: Gate; file: SettingsFile; root: string },
  asked: string,
  movedTo: string | undefined,
): Promise<void> {
  const before = gate.policy.reload();
  const folded = foldCase(normalizePath(asked));
  const from = pausesOf(gate, before).find(({ path }) => foldCase(path) === folded)?.path;
  if (from === undefined) throw new GateError('not_found', `No agent is paused over ${JSON.stringify(asked)}.`);
  // The index may still hold the vanished files, under any spelling, and their deny is about to go.
  gate.catalogue.stale('');
  const disk = new Disk(root);
  const to = movedTo && normalizePath(movedTo);
  const strays = straysOf(gate.guard, before, disk, from, to);
  if (to !== undefined) {
    if (to === '' || !disk.locateExactly(to)) {
      throw invalidArgument(`Nothing is at ${JSON.stringify(movedTo)}. Give the new place from the vault's root.`);
    }
    // In a config file, the same rules may serve other vaults, where nothing has moved.
    const { vaults } = before.settings;
    // Another folder may hold more than what moved, so it inherits nobody's access.
    const merged = look(disk, to)?.kind === 'folder' && gate.guard.whereabouts(from) !== to;
    await followMove(
      file,
      disk,
      { from, to },
      {
        vaultId: vaults.length > 0 ? gate.id : undefined,
        deniesOnly: merged || vaults.length > 1,
        unsettled: strays.length > 0,
      },
    );
  }
  accountFor(gate.guard, before, from, strays);
  gate.guard.observe(gate.policy.reload());
}
