import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { GateError } from '../base/errors';
import { unlessMissing } from '../state/files';
import { vaultFolder, VaultState, type VaultFolder } from '../state/vault-state';
import { SettingsFault, SettingsLost } from './faults';
import { parseSettings } from './parse';
import { checkSettings, formatSettings, SettingsFile } from './settings-file';
import type { Stored } from './stored';

export interface LastGood {
  saved: number;
  agents: number;
}

/**
 * The plugin's `data.json`, which sync and other programs can replace, together with this computer's state, which they
 * cannot. The plugin and the command line both open it this way, and so share identity, port and tokens.
 *
 * `vaultId` in the file only tells which settings descend from which: a file with another id was begun elsewhere.
 */
export class PluginSettings extends SettingsFile {
  /** Set once the file has been usable. */
  private state?: VaultState;
  private rival?: string;
  /** The id in the latest valid file, which finds the state of a vault that has moved to another disk. */
  private namedId?: string;

  constructor(
    path: string,
    private readonly root: string,
    onChange?: () => void,
  ) {
    super(path, onChange);
  }

  /** Writes the first file of a vault that this computer has no settings for. */
  createIfNew(): void {
    if (!fs.lstatSync(this.path, { throwIfNoEntry: false }) && !this.lastGood()) this.write({ vaultId: randomUUID() });
  }

  /** The vault's identity on this computer, and its state folder. Throws the file's fault. */
  identify(): { id: string; stateDir: string } {
    const state = this.opened();
    return { id: state.record()?.vaultId as string, stateDir: state.dir };
  }

  /** 0 until one has been picked. */
  override port(): number {
    return this.opened().record()?.port ?? 0;
  }

  /** Changes the port on this computer alone. With 0, the next start of the server picks one. */
  keepPort(port: number, state = this.opened()): void {
    checkSettings({ port });
    const before = state.record()?.port;
    if (port !== before) state.update({ port, ...(before && { portChanged: Date.now() }) });
  }

  /** When the port last changed, unless the owner has taken note of it. */
  portChanged(): number | undefined {
    return this.opened().record()?.portChanged;
  }

  forgetPortChange(): void {
    this.opened().update({ portChanged: undefined });
  }

  /** The place of another state of this vault, which a sandbox keeps apart from this one. */
  twinState(): string | undefined {
    return this.opened().twinBase();
  }

  lastGood(): LastGood | undefined {
    const kept = keptSettings(this.findState());
    return kept && { saved: kept.saved, agents: kept.stored.agents?.length ?? 0 };
  }

  /** Whether the file holds another computer's settings, which do not apply here unless the owner takes them. */
  hasRival(): boolean {
    return this.fault() === undefined && this.rival !== undefined;
  }

  /** Puts the last good settings back. What the file held is kept in the state folder. */
  restore(): void {
    const state = this.fault() || this.hasRival() ? this.findState() : undefined;
    const kept = keptSettings(state)?.stored;
    if (!state || !kept) throw new GateError('conflict', 'There are no earlier settings to go back to.');
    const replaced = unlessMissing(() => fs.readFileSync(this.path));
    if (replaced?.length) state.keepAsReplaced(replaced);
    this.write(kept);
  }

  /** Takes another computer's settings or, in place of a lost file, none. The last good ones are kept aside. */
  startFromFile(): void {
    const isLost = this.fault() instanceof SettingsLost;
    if (!isLost && !this.hasRival()) throw this.fault() ?? new GateError('conflict', 'These settings already apply.');
    const found = this.findState();
    // The state of a vault that once lay at this path stays with that vault.
    const state = this.state ?? (found?.belongsTo(this.folder()) ? found : undefined);
    const vaultId = state?.record()?.settingsId ?? randomUUID();
    const stored = isLost ? { vaultId, agents: [] } : (JSON.parse(this.rival as string) as Stored);
    const earlier = state?.lastGood()?.text;
    if (earlier !== undefined) state?.keepAsReplaced(earlier);
    state?.keepAsLastGood(formatSettings(stored));
    this.write(stored);
  }

  protected override admit(text: string): string {
    const arrived = JSON.parse(text) as Stored;
    if (arrived.vaults?.length) {
      // Ignoring the key would ignore the rules inside it.
      const message = '"vaults" belongs in a config file for the command line.';
      throw new SettingsFault(message, message);
    }
    this.namedId = arrived.vaultId;
    const known = this.state ?? VaultState.find(this.folder(arrived.vaultId));
    const kept = keptSettings(known)?.stored;
    const vaultId = arrived.vaultId ?? kept?.vaultId ?? randomUUID();
    const isForeign = kept !== undefined && vaultId !== kept.vaultId;
    if (kept && !isForeign && isBlank(arrived) && !isBlank(kept)) {
      throw new SettingsLost('The settings file is empty.', 'The file holds no agent, rule or other setting.');
    }
    const state = (this.state = VaultState.claim({
      ...this.folder(),
      settingsId: known?.record()?.settingsId ?? vaultId,
    }));
    this.rival = undefined;
    if (isForeign && !includes(choicesOf(arrived), choicesOf(kept))) {
      // A file that adds nothing can go. One that does may be the only copy of what was chosen elsewhere.
      if (includes(choicesOf(kept), choicesOf(arrived))) this.write(kept);
      else state.keepAsReplaced((this.rival = text));
      return formatSettings(kept);
    }
    if (!isForeign && arrived.port !== undefined && arrived.port !== kept?.port) this.keepPort(arrived.port, state);
    const admitted = arrived.vaultId === undefined ? this.write({ ...arrived, vaultId }) : text;
    state.keepAsLastGood(admitted);
    state.update({ settingsId: vaultId });
    return admitted;
  }

  /** The state to offer settings from. There is none if the disk refuses to say. */
  private findState(): VaultState | undefined {
    try {
      return this.state ?? VaultState.find(this.folder(this.namedId));
    } catch {
      return undefined;
    }
  }

  private opened(): VaultState {
    this.settings();
    return this.state as VaultState;
  }

  private folder(settingsId?: string): VaultFolder {
    return vaultFolder(this.root, relative(this.root, this.path), settingsId);
  }
}

/** A copy that is itself damaged counts as none. */
function keptSettings(state: VaultState | undefined): { stored: Stored; saved: number } | undefined {
  try {
    const kept = state?.lastGood();
    return kept && parseSettings(kept.text) && { stored: JSON.parse(kept.text) as Stored, saved: kept.saved };
  } catch {
    return undefined;
  }
}

/** What the owner chose, as opposed to what a first start writes. */
function choicesOf(stored: Stored): object {
  return Object.fromEntries(Object.entries(stored).filter(([key]) => !['version', 'vaultId', 'port'].includes(key)));
}

function isBlank(stored: Stored): boolean {
  return Object.keys(choicesOf(stored)).length === 0;
}

/** Whether `whole` has every key and list item of `part`. A list's items must be equal, so no agent gains rights. */
function includes(whole: unknown, part: unknown): boolean {
  if (typeof part !== 'object' || part === null) return whole === part;
  if (Array.isArray(part)) {
    const items: unknown[] = Array.isArray(whole) ? whole : [];
    return part.every((item) => items.some((other) => isDeepStrictEqual(item, other)));
  }
  return Object.entries(part).every(([key, value]) =>
    includes((whole as Record<string, unknown> | undefined)?.[key], value),
  );
}
