import { GateError, invalidArgument } from '../base/errors';
import { isWithin, normalizePath } from '../base/paths';
import type { Reason } from '../base/reason';
import type { Gate } from '../gate/gate';
import type { Hiding } from '../hiding/hiding';
import { EVERYONE } from '../hiding/records';
import { readDenial } from '../index/open-file';
import { EMPTY_NOTE } from '../markdown/parse';
import { withHidden } from '../settings/acl-edit';
import { readsAllByDefault } from '../settings/agents';
import { retargetRules } from '../settings/retarget';
import type { SettingsFile } from '../settings/settings-file';
import type { Stored } from '../settings/stored';
import type { HiddenState } from './api';

interface Vault {
  hiding: Hiding;
  file: SettingsFile;
  /** Picks from a config file's `vaults`. */
  id?: string;
}

/**
 * Ends the holds of one notice, or those at or below one path. Unless `show`, rules that hide the files take over.
 * Gives the number of files.
 */
export async function answerHeld({ hiding, file, id }: Vault, noticeOrPath: string, show: boolean): Promise<number> {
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
  for (const path of paths) {
    const { agents = [], folder: whole } = hiding.recordAt(path)?.hold ?? {};
    const asWhole = whole && (isWithin(whole.to, folder) || !isWithin(path, folder));
    for (const agent of agents) denies.set(agent, (denies.get(agent) ?? new Set()).add(asWhole ? whole.to : path));
  }
  file.edit((stored) => denies.forEach((hidden, agent) => hide(stored, id, agent, [...hidden])));
  await hiding.update();
  return paths.length;
}

/** Points the rules that name a granted folder at `to` or, without one, leaves them and stops asking. */
export async function answerMovedGrant({ hiding, file, id }: Vault, folder: string, to?: string): Promise<void> {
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

/** Agrees with the agents' own calls as of the last pass. */
export function hiddenState(gate: Gate, path: string): HiddenState | undefined {
  const { hiding } = gate;
  const record = hiding.recordAt(path);
  const notice = record
    ? undefined
    : hiding.notices().held.find(({ wholeFolder, to }) => wholeFolder && isWithin(path, to));
  const heldFrom = record?.hold?.agents ?? (notice && (notice.agents.length > 0 ? notice.agents : [EVERYONE]));
  const agents = heldFrom ?? record?.hiddenFrom ?? hiding.hiddenFolder(path);
  if (agents.length === 0) return undefined;
  const reason = (): Reason | undefined => {
    if (notice) return { kind: 'held', from: notice.from };
    const access = gate.policy
      .reload()
      .callers()
      .find(({ agent }) => agent === agents[0]);
    const file = gate.catalogue.get(path) ?? { path: `${path}/\0`, size: 0, text: '', note: EMPTY_NOTE };
    return access && (hiding.denial(access, path) ?? readDenial(access, hiding, file));
  };
  return { held: heldFrom !== undefined, agents: agents.filter((agent) => agent !== EVERYONE), reason };
}

function hide(stored: Stored, vaultId: string | undefined, agentId: string, paths: string[]): void {
  const agent = stored.agents?.find(({ id }) => id === agentId);
  if (agent) agent.acl = withHidden(agent.acl, paths, readsAllByDefault(agent));
  if (agentId !== EVERYONE) return;
  const holder = stored.vaults?.find(({ id, acl }) => id === vaultId && acl) ?? stored;
  holder.acl = withHidden(holder.acl, paths);
}
