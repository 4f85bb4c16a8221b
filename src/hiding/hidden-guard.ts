import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { foldCase } from '../base/paths';
import type { Identity } from '../disk/siblings';
import { deniedToAnyone, type VaultPolicy } from '../policy/vault-policy';
import { listDir, readVersioned, safeName, writeAtomic } from '../state/files';

/**
 * A deny protects a name. When the thing that had that name is renamed behind our back it is no longer denied, so the
 * agents concerned are paused until it returns, the deny is changed or the owner says that it is gone for good.
 */
export class HiddenGuard {
  private readonly sightings: Sightings;
  /** Paths found in place under the current policy. While they stay so, the state folder is not read. */
  private readonly confirmed = new Map<string, Identity>();
  /** Where each missing folder was last found, by inode. */
  private readonly strays = new Map<number, string>();
  private policy: VaultPolicy | undefined;

  /**
   * @param identify What is on disk at a path now, in any letter case.
   * @param findFolder The path of the vault's folder with this inode now.
   */
  constructor(
    stateDir: string,
    private readonly identify: (path: string) => Identity | undefined,
    private readonly findFolder: (inode: number) => string | undefined,
  ) {
    this.sightings = new Sightings(stateDir);
  }

  /** The paths denied to this agent that were seen and are gone. While there are any, the agent is paused. */
  vanished(policy: VaultPolicy, agent: string | undefined): string[] {
    if (policy !== this.policy) this.observe(policy);
    return policy.deniedPaths(agent).filter((path) => this.hasVanished(path));
  }

  /** Notes the denied paths that exist now, and forgets those that are no longer denied to anyone. */
  observe(policy: VaultPolicy): void {
    const paths = deniedToAnyone(policy);
    if (policy !== this.policy) {
      if (this.policy) this.carryOver(deniedToAnyone(this.policy), paths);
      this.sightings.keepOnly(paths);
      this.confirmed.clear();
      this.policy = policy;
    }
    for (const path of paths) this.hasVanished(path);
  }

  /** Where the vanished folder that was at this path lives now, if it is still in the vault. */
  whereabouts(path: string): string | undefined {
    const seen = this.sightings.get(path);
    if (!seen?.folder) return undefined;
    const last = this.strays.get(seen.inode);
    const found = last !== undefined && this.identify(last)?.inode === seen.inode ? last : this.findFolder(seen.inode);
    if (found === undefined || foldCase(found) === foldCase(path)) return undefined;
    this.strays.set(seen.inode, found);
    return found;
  }

  /** The owner's answer: what was at this path needs no more hiding. Whatever is there now is guarded in its place. */
  forget(path: string): void {
    this.confirmed.clear();
    const present = this.identify(path);
    if (present) this.sightings.set(path, present);
    else this.sightings.delete(path);
  }

  /**
   * Synced settings can run ahead of a rename, or lag behind it: they stop denying a name that exists and deny one that
   * does not. The new name then counts as vanished.
   */
  private carryOver(before: string[], after: string[]): void {
    const [earlier, later] = [new Set(before.map(foldCase)), new Set(after.map(foldCase))];
    const [exposed] = before.flatMap((path) => (later.has(foldCase(path)) ? [] : (this.identify(path) ?? [])));
    if (!exposed) return;
    for (const path of after) {
      // The spelling of a pattern such as `{A,B}` is rarely a name, so its absence says nothing.
      if (/[{?]/.test(path)) continue;
      if (!earlier.has(foldCase(path)) && !this.identify(path)) this.sightings.set(path, exposed);
    }
  }

  private hasVanished(path: string): boolean {
    const present = this.identify(path);
    if (present && isSame(present, this.confirmed.get(path))) return false;
    this.confirmed.delete(path);
    const seen = this.sightings.get(path);
    if (!present) return seen !== undefined;
    if (!isSame(present, seen)) {
      // A new folder may have taken the name of one that was renamed, as when an app recreates its missing folder.
      if (this.whereabouts(path) !== undefined) return true;
      this.sightings.set(path, present);
    }
    this.confirmed.set(path, present);
    return false;
  }
}

/** An atomic save gives a file a new inode, so only folders are told apart by theirs. */
function isSame(present: Identity, seen: Identity | undefined): boolean {
  return present.folder === seen?.folder && (!present.folder || present.inode === seen.inode);
}

const sightingSchema = z.object({ version: z.literal(1), path: z.string(), inode: z.number(), folder: z.boolean() });

/** Stands in for a record that cannot be read: something was there, though not which folder. */
const UNKNOWN: Identity = { inode: 0, folder: false };

/** The denied paths that were seen on disk. One file for each, so that processes share them with no lock. */
export class Sightings {
  private readonly dir: string;
  /** What a full or read-only disk refused. It still guards this process. */
  private readonly unsaved = new Map<string, Identity>();

  constructor(stateDir: string) {
    this.dir = path.join(stateDir, 'guard');
  }

  get(vaultPath: string): Identity | undefined {
    const name = fileName(vaultPath);
    const file = path.join(this.dir, name);
    try {
      return this.unsaved.get(name) ?? (fs.existsSync(file) ? readVersioned(file, sightingSchema) : undefined);
    } catch {
      return UNKNOWN;
    }
  }

  set(vaultPath: string, { inode, folder }: Identity): void {
    const name = fileName(vaultPath);
    try {
      writeAtomic(path.join(this.dir, name), JSON.stringify({ version: 1, path: vaultPath, inode, folder }));
      this.unsaved.delete(name);
    } catch {
      this.unsaved.set(name, { inode, folder });
    }
  }

  delete(vaultPath: string): void {
    this.remove(fileName(vaultPath));
  }

  keepOnly(vaultPaths: readonly string[]): void {
    const kept = new Set(vaultPaths.map(fileName));
    const names = [...listDir(this.dir), ...this.unsaved.keys()];
    for (const name of names) if (name.endsWith('.json') && !kept.has(name)) this.remove(name);
  }

  private remove(name: string): void {
    this.unsaved.delete(name);
    fs.rmSync(path.join(this.dir, name), { force: true });
  }
}

/** Denies ignore letter case, so their sightings do too. */
function fileName(vaultPath: string): string {
  return `${safeName(foldCase(vaultPath))}.json`;
}
