import { Pacer } from '../base/pace';
import { foldCase, isWithin, ancestorsOf, nameOf, parentOf } from '../base/paths';
import type { Disk } from '../disk/disk';
import { look, scanFolder, type Found } from '../disk/scan';
import type { Access } from '../policy/access';
import type { Acl } from '../policy/schema';
import { callersOf, deniedToAnyone, type VaultPolicy, vaultPolicy } from '../policy/vault-policy';
import { withHidden } from '../settings/acl-edit';
import { findAgent, readsAllByDefault } from '../settings/agents';
import { parseSettings } from '../settings/parse';
import { movedPath, retargetRules, type RetargetOptions, type Move } from '../settings/retarget';
import type { SettingsFile } from '../settings/settings-file';
import { isDeny, type Stored } from '../settings/stored';
import type { HiddenGuard } from './hidden-guard';

/** A deny that was added so that a move shows nothing new. Without `agent`, it is the vault's own. */
export interface AddedDeny {
  agent?: string;
  path: string;
}

interface Options extends Pick<RetargetOptions, 'vaultId' | 'deniesOnly'> {
  /** Where the moved thing is, if it has moved again since. */
  now?: string;
  /** Keeps the denies of the old place, as something hidden there is not accounted for. */
  unsettled?: boolean;
  /** An agent moves a folder one file at a time, so this file may be the first of thousands. */
  piecemeal?: boolean;
}

/**
 * Makes the rules follow a move that has happened, in one write. Patterns that name the old place name the new one.
 * Whatever the move would still bring into an agent's view gets a deny of its own, with one exception: a single file
 * that no rule denied, filed in another folder, is shared like all else there.
 */
export async function followMove(
  file: SettingsFile,
  disk: Disk,
  move: Move,
  { now = move.to, unsettled, piecemeal, ...options }: Options,
): Promise<AddedDeny[]> {
  const top = look(disk, now);
  const leaves = (await leavesOf(top, now)).map((path) => movedPath(path, { from: now, to: move.to }));
  const filing = top?.kind === 'folder' ? leaves[0] === move.to : parentOf(move.from) !== parentOf(move.to);
  const manner = mannerOf(disk, move, { ...options, isFile: top?.kind === 'file' }, unsettled);
  for (;;) {
    const settings = file.settings();
    const stored = file.stored();
    const before = policyOf(filing ? withoutAllowLists(file.stored()) : stored, options.vaultId);
    retargetRules(stored, move, manner);
    let after = policyOf(stored, options.vaultId);
    const added: AddedDeny[] = [];
    for (const agent of callersOf(before)) {
      const [was, is] = [before.access(agent), after.access(agent)];
      if (!was || !is) continue;
      let paths = await revealed(leaves, move, was, is);
      if (paths.length === 0) continue;
      if (piecemeal) paths = [arrivingFolder(disk, move, was, is)];
      hide(stored, agent, paths, options.vaultId);
      after = policyOf(stored, options.vaultId);
      for (const path of paths) added.push({ agent, path });
    }
    // The settings may have been edited during a pause, and that edit must not be lost.
    if (file.settings() !== settings) continue;
    file.edit((current) => Object.assign(current, stored));
    return added;
  }
}

export function mannerOf(
  disk: Disk,
  move: Move,
  options: Omit<RetargetOptions, 'keepsOldDenies'>,
  unsettled = false,
): RetargetOptions {
  let inUse: boolean | undefined;
  return {
    ...options,
    keepsOldDenies: () => unsettled || (inUse ??= namesakesOf(disk, move.from).some(({ path }) => path !== move.to)),
  };
}

/** The highest folder that mirrors a hidden one, holds just this file and is none of the agent's own; or the file. */
function arrivingFolder(disk: Disk, { from, to }: Move, was: Access, is: Access): string {
  const above = { from: parentOf(from), to: parentOf(to) };
  const folder = nameOf(from) === nameOf(to) && above.to !== '' && look(disk, above.to);
  const mirrors = folder && !was.allows('read', above.from) && scanFolder(folder).length === 1;
  return mirrors && !is.namedFolders.includes(above.to) ? arrivingFolder(disk, above, was, is) : to;
}

/** The fewest paths that cover every newly visible leaf and no leaf that was visible before. */
async function revealed(leaves: string[], { from, to }: Move, was: Access, is: Access): Promise<string[]> {
  const pacer = new Pacer();
  const fresh: string[] = [];
  const open = new Set<string>();
  for (const path of leaves) {
    if (was.allows('read', movedPath(path, { from: to, to: from }))) {
      for (let folder = parentOf(path); folder && !open.has(folder); folder = parentOf(folder)) open.add(folder);
    } else if (is.allows('read', path)) fresh.push(path);
    if (pacer.due()) await pacer.pause();
  }
  const tops = new Set<string>();
  for (const path of fresh) {
    tops.add(ancestorsOf(path).find((folder) => isWithin(folder, to) && !open.has(folder)) ?? path);
    if (pacer.due()) await pacer.pause();
  }
  return [...tops];
}

/** The files and empty folders at or below `top`. */
async function leavesOf(top: Found | undefined, path: string): Promise<string[]> {
  if (!top) return [path];
  const pacer = new Pacer();
  const leaves: string[] = [];
  const stack = [top];
  for (let next = stack.pop(); next; next = stack.pop()) {
    const children = next.kind === 'folder' ? scanFolder(next) : [];
    if (children.length === 0) leaves.push(next.path);
    for (const child of children) stack.push(child);
    if (pacer.due()) await pacer.pause();
  }
  return leaves;
}

/** What is at `path` in any letter case. */
function namesakesOf(disk: Disk, path: string): Found[] {
  if (path === '') return [{ path, file: disk.root, kind: 'folder' }];
  const name = foldCase(nameOf(path));
  return namesakesOf(disk, parentOf(path))
    .flatMap((parent) => (parent.kind === 'folder' ? scanFolder(parent) : []))
    .filter((child) => foldCase(nameOf(child.path)) === name);
}

function hide(stored: Stored, agentId: string | undefined, paths: string[], vaultId?: string): void {
  if (agentId === undefined) {
    const holder = stored.vaults?.find(({ id, acl }) => id === vaultId && acl) ?? stored;
    holder.acl = withHidden(holder.acl, paths);
  } else {
    const agent = findAgent(stored, agentId);
    agent.acl = withHidden(agent.acl, paths, readsAllByDefault(agent));
  }
}

/** The same settings, hiding only what some rule denies. */
function withoutAllowLists(stored: Stored): Stored {
  for (const { acl } of [stored, ...(stored.vaults ?? []), ...(stored.agents ?? [])] as { acl?: Acl }[]) {
    if (!acl) continue;
    acl.readPaths = ['**', ...(acl.readPaths ?? []).filter(isDeny)];
    delete acl.defaultScopes;
  }
  return stored;
}

/** With `anonymous` admitted, as what is hidden from it must be so when it is next let in. */
function policyOf(stored: Stored, vaultId?: string): VaultPolicy {
  return vaultPolicy(parseSettings(JSON.stringify({ ...stored, auth: { required: false } })), vaultId);
}

/**
 * The hidden paths inside the folder `from` that went their own way: they are not at `to` with the rest or, if it was
 * deleted, they are still in the vault. Agents stay paused over these.
 */
export function straysOf(guard: HiddenGuard, policy: VaultPolicy, disk: Disk, from: string, to?: string): string[] {
  const inside = deniedWithin(policy, from).filter((path) => path.length > from.length);
  if (inside.length === 0) return [];
  const vanished = new Set(callersOf(policy).flatMap((caller) => guard.vanished(policy, caller)));
  return inside.filter((path) => {
    if (!vanished.has(path)) return false;
    const found = guard.whereabouts(path);
    if (to === undefined) return found !== undefined;
    const arrivals = namesakesOf(disk, movedPath(path, { from, to }));
    return !arrivals.some((arrival) => found === undefined || arrival.path === found);
  });
}

/** Tells the guard that the hidden paths at or below `from` are accounted for, but for `strays`. */
export function accountFor(guard: HiddenGuard, before: VaultPolicy, from: string, strays: string[]): void {
  for (const path of deniedWithin(before, from)) if (!strays.includes(path)) guard.forget(path);
}

function deniedWithin(policy: VaultPolicy, folder: string): string[] {
  return deniedToAnyone(policy).filter((path) => isWithin(foldCase(path), foldCase(folder)));
}
