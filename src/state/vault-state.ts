import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import * as z from 'zod';
import { realpath } from '../disk/system';
import { listDir, readIntact, safeName, unlessMissing, writeAtomic } from './files';
import { refuseInside, stateBases } from './location';

const RECORD_FILE = 'vault.json';
const LAST_GOOD_FILE = 'settings.json';
const EARLIER_FILE = 'settings-earlier.json';
const REPLACED_FILE = 'settings-replaced.json';

const recordSchema = z.object({
  version: z.literal(1),
  root: z.string(),
  /** The folder's device and inode, which survive a move within one disk. */
  identity: z.string(),
  /** The folder's creation time, where the disk keeps one. It tells a reused inode from the same folder. */
  born: z.string().optional(),
  /** From the root. A vault with two configuration folders has two states. */
  settingsPath: z.string().optional(),
  /** The `vaultId` that the settings file had last. Sync can change it. */
  settingsId: z.string().optional(),
  /** The audience of this computer's tokens, which never changes. */
  vaultId: z.string().optional(),
  port: z.number().optional(),
  /** When the port last changed, until the owner has taken note. */
  portChanged: z.number().optional(),
});

export type VaultRecord = z.output<typeof recordSchema>;

/** A vault as it is on disk now. `settingsId` is absent while its settings file names none. */
export type VaultFolder = Pick<VaultRecord, 'root' | 'identity' | 'born' | 'settingsPath' | 'settingsId'>;

interface Candidate extends VaultRecord {
  base: string;
  dir: string;
}

export function vaultFolder(vaultRoot: string, settingsPath: string, settingsId: string | undefined): VaultFolder {
  const root = realpath(vaultRoot);
  const { dev, ino, birthtimeNs } = fs.statSync(root, { bigint: true });
  return {
    root,
    identity: `${dev}:${ino}`,
    born: birthtimeNs ? String(birthtimeNs) : undefined,
    settingsPath,
    settingsId,
  };
}

/** The state folder of a vault that has the plugin: what belongs to this computer, and its last good settings. */
export class VaultState {
  private lastRecord?: VaultRecord;

  private constructor(readonly dir: string) {}

  /**
   * A moved vault keeps its state, and so does one whose settings are lost or replaced. A copy gets its own, so that
   * the original's tokens do not open it and its undo never touches the original.
   */
  static find(vault: VaultFolder): VaultState | undefined {
    const all = candidates();
    const withId = all.filter((one) => hasSettingsId(one, vault));
    const withPath = all.filter((one) => one.settingsPath === vault.settingsPath);
    const vanished = withId.filter(({ root }) => !fs.existsSync(root));
    const found =
      withPath.find((one) => isSameFolder(one, vault)) ??
      withId.find(({ identity }) => identity === vault.identity && isNumbered(vault)) ??
      (vault.settingsId === undefined ? withPath : withId).find(({ root }) => root === vault.root) ??
      // Version 1 did not record where the settings lie.
      all.find((one) => !one.settingsPath && !vault.settingsId && isSameFolder(one, vault)) ??
      // Moved to another disk. With several to choose from, a guess could revive another copy's tokens.
      (vanished.length === 1 ? vanished[0] : undefined);
    return found && new VaultState(found.dir);
  }

  /** Finds or makes the state, and records that it is this folder's. */
  static claim(vault: VaultFolder & { settingsId: string }): VaultState {
    const { root, identity, settingsId } = vault;
    // A new name depends on the vault alone, so processes that start together agree on it.
    const fresh = join(stateBases()[0], 'vaults', safeName(settingsId), safeName(`${identity} ${root}`));
    const state = VaultState.find(vault) ?? new VaultState(fresh);
    refuseInside(root, state.dir, 'The state folder', 'Name another in the environment variable VAULT_GATE_STATE.');
    const known = state.record();
    state.update({ ...vault, settingsId: known?.settingsId ?? settingsId, vaultId: known?.vaultId ?? settingsId });
    return state;
  }

  /** If the file goes missing, as while the folder is being restored, this is what it last held. */
  record(): VaultRecord | undefined {
    return (this.lastRecord = readIntact(join(this.dir, RECORD_FILE), recordSchema) ?? this.lastRecord);
  }

  update(change: Partial<VaultRecord>): void {
    const before = this.record();
    const text = JSON.stringify({ version: 1, ...before, ...change });
    if (text !== JSON.stringify(before)) writeAtomic(join(this.dir, RECORD_FILE), text);
    this.record();
  }

  /** False when another folder now lies at the path of the one that this state belongs to. */
  belongsTo(vault: VaultFolder): boolean {
    const record = this.record();
    return record !== undefined && isSameFolder(record, vault);
  }

  lastGood(): { text: string; saved: number } | undefined {
    const file = join(this.dir, LAST_GOOD_FILE);
    return unlessMissing(() => ({ text: fs.readFileSync(file, 'utf8'), saved: fs.statSync(file).mtimeMs }));
  }

  keepAsLastGood(text: string): void {
    if (text !== this.lastGood()?.text) writeAtomic(join(this.dir, LAST_GOOD_FILE), text);
  }

  /** The settings from before another program took something out of them, until the owner has answered. */
  earlier(): string | undefined {
    return unlessMissing(() => fs.readFileSync(join(this.dir, EARLIER_FILE), 'utf8'));
  }

  keepAsEarlier(text: string): void {
    writeAtomic(join(this.dir, EARLIER_FILE), text);
  }

  forgetEarlier(): void {
    fs.rmSync(join(this.dir, EARLIER_FILE), { force: true });
  }

  /** Keeps the settings that the owner chose against, in case that was a mistake. */
  keepAsReplaced(content: string | Uint8Array): void {
    writeAtomic(join(this.dir, REPLACED_FILE), content);
  }

  /** Another state of the same vault, on the other side of a sandbox: the place that holds it. */
  twinBase(): string | undefined {
    const all = candidates();
    const own = all.find(({ dir }) => dir === this.dir);
    return all.find((one) => own && one.base !== own.base && (one.root === own.root || hasSettingsId(one, own)))?.base;
  }
}

/** The state of every vault, those in this program's own place first. */
function candidates(): Candidate[] {
  const inside = (dir: string): string[] => {
    const isFolder = fs.statSync(dir, { throwIfNoEntry: false })?.isDirectory();
    return isFolder ? listDir(dir).flatMap((name) => (name.startsWith('.') ? [] : join(dir, name))) : [];
  };
  return stateBases().flatMap((base) =>
    inside(join(base, 'vaults'))
      .flatMap(inside)
      .flatMap((dir) => {
        const record = inside(dir).length > 0 && readIntact(join(dir, RECORD_FILE), recordSchema);
        return record ? { ...record, base, dir } : [];
      }),
  );
}

/** A state lies in a folder that is named after the first id of its settings. */
function hasSettingsId(candidate: Candidate, { settingsId }: VaultFolder): boolean {
  if (settingsId === undefined) return false;
  return candidate.settingsId === settingsId || basename(dirname(candidate.dir)) === safeName(settingsId);
}

function isSameFolder(a: VaultFolder, b: VaultFolder): boolean {
  return (
    a.identity === b.identity && (a.root === b.root || (isNumbered(a) && a.born !== undefined && a.born === b.born))
  );
}

/** Some drives number every folder 0. */
function isNumbered({ identity }: VaultFolder): boolean {
  return !identity.endsWith(':0');
}
