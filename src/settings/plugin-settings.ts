import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { GateError } from '../base/errors';
import { unlessMissing } from '../state/files';
import { vaultFolder, VaultState, type VaultFolder } from '../state/vault-state';
import { SettingsFault, SettingsLost } from './faults';
import { lossesBetween } from './losses';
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
  /** The text of the file while it holds another computer's settings, which do not apply here. */
  private rival?: string;
  /** The id in the latest valid file, which finds the state of a vault that has moved to another disk. */
  private namedId?: string;
  /** What this process has written and not yet read back. */
  private written?: string;

  constructor(
    path: string,
    private readonly root: string,
    onChange?: () => void,
  ) {
    super(path, onChange);
  }

  /** Writes the first file of a vault that this computer has never served. */
  createIfNew(): void {
    if (!fs.lstatSync(this.path, { throwIfNoEntry: false }) && !this.findState()) this.write({ vaultId: randomUUID() });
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

  /** The hiding rules and agents that sync or an editor took out of the file, until the owner has answered. */
  losses(): string[] {
    const earlier = this.fault() || this.hasRival() ? undefined : storedIn(this.state?.earlier());
    return earlier ? lossesBetween(earlier, this.stored()) : [];
  }

  /** Puts back the last good settings, or those from before the losses. What the file held is kept in the state folder. */
  restore(): void {
    const isUsable = !this.fault() && !this.hasRival();
    const state = this.findState();
    const kept = isUsable ? storedIn(state?.earlier()) : keptSettings(state)?.stored;
    if (!state || !kept) throw new GateError('conflict', 'There are no earlier settings to go back to.');
    const replaced = unlessMissing(() => fs.readFileSync(this.path));
    if (replaced?.length) state.keepAsReplaced(replaced);
    this.write(kept);
  }

  /**
   * Accepts the losses, or takes another computer's settings or, in place of a lost file, none. The ones that they
   * replace are kept aside.
   */
  startFromFile(): void {
    if (this.losses().length > 0) return this.acceptLosses(this.opened());
    const isLost = this.fault() instanceof SettingsLost;
    if (!isLost && !this.hasRival()) throw this.fault() ?? new GateError('conflict', 'These settings already apply.');
    const found = this.findState();
    // The state of a vault that once lay at this path stays with that vault.
    const state = this.state ?? (found?.belongsTo(this.folder()) ? found : undefined);
    // With a new id, a fresh start that syncs to another desktop takes nothing away there.
    const stored = isLost ? { vaultId: randomUUID(), agents: [] } : (JSON.parse(this.rival as string) as Stored);
    const earlier = state?.lastGood()?.text;
    if (earlier !== undefined) state?.keepAsReplaced(earlier);
    state?.keepAsLastGood(formatSettings(stored));
    state?.forgetEarlier();
    state?.update({ settingsId: stored.vaultId });
    this.write(stored);
  }

  protected override write(stored: Stored): string {
    return (this.written = super.write(stored));
  }

  protected override admit(text: string): string {
    const arrived = JSON.parse(text) as Stored;
    if (arrived.vaults?.length) {
      // Ignoring the key would ignore the rules inside it.
      const message = '"vaults" belongs in a config file for the command line.';
      throw new SettingsFault(message, message);
    }
    const isOwnEdit = text === this.written;
    this.written = undefined;
    this.namedId = arrived.vaultId;
    const known = this.state ?? VaultState.find(this.folder(arrived.vaultId));
    const kept = keptSettings(known)?.stored;
    const vaultId = arrived.vaultId ?? kept?.vaultId ?? randomUUID();
    const isForeign = kept !== undefined && vaultId !== kept.vaultId;
    // A vault that was put back from a backup is a new folder, which only its path ties to its state.
    if (!known && isBlank(arrived)) this.namedId = undefined;
    const chosen = known ? kept : keptSettings(this.findState())?.stored;
    if (chosen && !isForeign && !isOwnEdit && isBlank(arrived) && !isBlank(chosen)) {
      throw new SettingsLost('The settings file is empty.', 'The file holds no agent, rule or other setting.');
    }
    const state = (this.state = VaultState.claim({
      ...this.folder(),
      settingsId: known?.record()?.settingsId ?? vaultId,
    }));
    this.rival = undefined;
    if (isForeign && !includes(arrived, kept)) {
      // A file that adds nothing can go. One that does may be the only copy of what was chosen elsewhere.
      if (includes(kept, arrived)) this.write(kept);
      else state.keepAsReplaced((this.rival = text));
      return formatSettings(kept);
    }
    if (!isForeign && arrived.port !== undefined && arrived.port !== kept?.port) this.keepPort(arrived.port, state);
    const admitted = arrived.vaultId === undefined ? this.write({ ...arrived, vaultId }) : text;
    noteLosses(state, isOwnEdit ? undefined : kept, arrived);
    state.keepAsLastGood(admitted);
    state.update({ settingsId: vaultId });
    return admitted;
  }

  private acceptLosses(state: VaultState): void {
    state.keepAsReplaced(state.earlier() ?? '');
    state.forgetEarlier();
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

/**
 * Keeps the settings that `losses` compares the file with. `replaced` takes their place if `arrived` loses something that
 * they do not have. They are forgotten once the file lacks nothing of theirs.
 */
function noteLosses(state: VaultState, replaced: Stored | undefined, arrived: Stored): void {
  const earlier = storedIn(state.earlier());
  const shown = earlier ? lossesBetween(earlier, arrived) : [];
  if (replaced && lossesBetween(replaced, arrived).some((loss) => !shown.includes(loss))) {
    if (earlier) state.keepAsReplaced(formatSettings(earlier));
    state.keepAsEarlier(formatSettings(replaced));
  } else if (shown.length === 0) state.forgetEarlier();
}

/** A copy that is itself damaged counts as none. */
function storedIn(text: string | undefined): Stored | undefined {
  try {
    return text !== undefined && parseSettings(text) ? (JSON.parse(text) as Stored) : undefined;
  } catch {
    return undefined;
  }
}

function keptSettings(state: VaultState | undefined): { stored: Stored; saved: number } | undefined {
  try {
    const kept = state?.lastGood();
    const stored = storedIn(kept?.text);
    return kept && stored && { stored, saved: kept.saved };
  } catch {
    return undefined;
  }
}

/** What the owner chose besides agents, as opposed to what a first start writes. */
function choicesOf(stored: Stored): [string, unknown][] {
  return Object.entries(stored).filter(([key]) => !['version', 'vaultId', 'port', 'agents'].includes(key));
}

/** An empty list of agents is a choice only in a file that the plugin wrote, as when its last agent is removed. */
function isBlank(stored: Stored): boolean {
  const hasNoAgents = stored.vaultId === undefined ? !stored.agents?.length : stored.agents === undefined;
  return hasNoAgents && choicesOf(stored).length === 0;
}

/** Whether `whole` has every agent and other choice of `part` unchanged. An addition to a rule could undo it. */
function includes(whole: Stored, part: Stored): boolean {
  const itemsOf = (stored: Stored): unknown[] => [...choicesOf(stored), ...(stored.agents ?? [])];
  const items = itemsOf(whole);
  return itemsOf(part).every((item) => items.some((other) => isDeepStrictEqual(item, other)));
}
