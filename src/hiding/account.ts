import { foldCase, isWithin } from '../base/paths';
import type { Disk } from '../disk/disk';
import { callersOf, deniedToAnyone, type VaultPolicy } from '../policy/vault-policy';
import { movedPath } from '../settings/retarget';
import { namesakesOf } from './follow-move';
import type { HiddenGuard } from './hidden-guard';

/**
 * The hidden paths inside the folder `from` that went their own way: they are not at `to` with the rest or, if it was
 * deleted, they are still in the vault. Their pause must outlast whatever accounts for the folder.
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
