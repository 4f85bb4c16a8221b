import { GateError, invalidArgument } from '../base/errors';
import { isWithin, normalizePath } from '../base/paths';
import type { Gate } from '../gate/gate';
import { EVERYONE } from '../hiding/records';
import { withHidden } from '../settings/acl-edit';
import { readsAllByDefault } from '../settings/agents';
import { retargetRules } from '../settings/retarget';
import type { SettingsFile } from '../settings/settings-file';
import type { Stored } from '../settings/stored';

interface Vault {
  gate: Pick<Gate, 'hiding' | 'catalogue'>;
  file: SettingsFile;
  /** Picks from a config file's `vaults`. */
  id?: string;
}

/**
 * Ends the holds of one notice, or those at or below one path. Unless `show`, rules that hide the files take over.
 * Gives the number of files.
 */
export async function answerHeld({ gate, file, id }: Vault, noticeOrPath: string, show: boolean): Promise<number> {
  const { hiding, catalogue } = gate;
  await hiding.update();
  const { held } = hiding.notices();
  const folder = normalizePath(noticeOrPath);
  const paths =
    held.find((notice) => notice.id === noticeOrPath)?.paths ??
    held.flatMap((notice) => notice.paths).filter((path) => folder !== '' && isWithin(path, folder));
  if (paths.length === 0) throw new GateError('not_found', `Nothing is held under ${JSON.stringify(noticeOrPath)}.`);
  if (show) {
    await hiding.show(paths);
    return paths.length;
  }
  const denies = new Map<string, Set<string>>();
  const kept = new Set(paths);
  const isWhole = new Map<string, boolean>();
  for (const path of paths) {
    const { agents = [], folder: whole } = hiding.recordAt(path)?.hold ?? {};
    // A folder is hidden by its name only if that takes nothing else out of view.
    if (whole && !isWhole.has(whole.to))
      isWhole.set(
        whole.to,
        catalogue.files().every((other) => kept.has(other.path) || !isWithin(other.path, whole.to)),
      );
    const name = whole && isWhole.get(whole.to) ? whole.to : path;
    for (const agent of agents) denies.set(agent, (denies.get(agent) ?? new Set()).add(name));
  }
  file.edit((stored) => denies.forEach((hidden, agent) => hide(stored, id, agent, [...hidden])));
  await hiding.update();
  return paths.length;
}

/** Points the rules that name a granted folder at `to` or, without one, leaves them and stops asking. */
export async function answerMovedGrant({ gate, file, id }: Vault, folder: string, to?: string): Promise<void> {
  const { hiding } = gate;
  await hiding.update();
  const from = normalizePath(folder);
  if (!hiding.notices().movedGrants.some((grant) => grant.from === from)) {
    throw new GateError('not_found', `${JSON.stringify(folder)} is not an agent's folder that seems to have moved.`);
  }
  if (to !== undefined) {
    if (file.settings().vaults.length > 1) {
      throw invalidArgument("The agents' rules serve several vaults. Change the folder in the config file instead.");
    }
    const move = { from, to: normalizePath(to) };
    if (move.to === '') throw invalidArgument("Give the folder's new place from the vault's root.");
    file.edit((stored) => retargetRules(stored, move, { vaultId: id, deniesOnly: false, isFile: false }));
  }
  await hiding.settleGrant(from);
  await hiding.update();
}

function hide(stored: Stored, vaultId: string | undefined, agentId: string, paths: string[]): void {
  const agent = stored.agents?.find(({ id }) => id === agentId);
  if (agent) agent.acl = withHidden(agent.acl, paths, readsAllByDefault(agent));
  if (agentId !== EVERYONE) return;
  const holder = stored.vaults?.find(({ id, acl }) => id === vaultId && acl) ?? stored;
  holder.acl = withHidden(holder.acl, paths);
}
