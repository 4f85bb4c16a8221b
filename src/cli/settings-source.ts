import { basename, dirname, join, resolve } from 'node:path';
import { invalidArgument } from '../base/errors';
import type { Access } from '../policy/access';
import type { Settings } from '../policy/schema';
import type { VaultPolicy } from '../policy/vault-policy';
import { SettingsFault, SettingsLost } from '../settings/faults';
import { PluginSettings } from '../settings/plugin-settings';
import { notServed, SettingsFile } from '../settings/settings-file';
import { defaultStateDir, refuseInside, sharedModelsDir } from '../state/location';
import { commandLine } from './output';
import { configDirsOf, isInstalled, pluginConfigDir, pluginFolder, vaultRoot } from './vault-folder';

/** A vault as the settings describe it, with all that is needed to open its gate. */
export interface ConfiguredVault {
  id: string;
  name: string;
  root: string;
  stateDir: string;
  configDir: string;
  /** Where the default model is downloaded to. */
  modelsDir: string;
  /** Where a relative path in the settings starts. */
  base: string;
  /** Changes when the vault's gate must be opened anew: with its id, its folder or its state folder. */
  key: string;
  /** Throws while the settings are damaged, or no longer describe this vault. */
  policy: () => VaultPolicy;
  /** The arguments that name this vault in a command. */
  words: string[];
}

/** Where settings come from: a config file, or the plugin's own file in a vault. */
export interface SettingsSource {
  file: SettingsFile;
  /** As the file describes them now; at least one. Throws its fault. */
  vaults(): ConfiguredVault[];
  /** What the owner should know about settings that are in use. */
  warnings(): string[];
}

export function pluginSource(folder: string, chosenConfigDir?: string): SettingsSource {
  const root = vaultRoot(folder);
  const configDir = pluginConfigDir(root, chosenConfigDir);
  if (!isInstalled(root, configDir)) {
    throw invalidArgument(
      `Vault Gate is not installed in ${root}. Use --config, or run: ${commandLine('install', root)}`,
    );
  }
  const file = new PluginSettings(join(pluginFolder(root, configDir), 'data.json'), root);
  file.createIfNew();
  const words = chosenConfigDir === undefined ? [root] : [root, '--config-dir', configDir];
  const vaults = (): ConfiguredVault[] => {
    const { id, stateDir } = file.identify();
    const policy = () => file.policy();
    const folders = { root, stateDir, configDir, modelsDir: sharedModelsDir(), base: root };
    return [{ id, key: stateDir, name: basename(root), ...folders, policy, words }];
  };
  const known = perSettings(file, vaults);
  const twin = perSettings(file, () => file.twinState());
  const restoring = commandLine('restore', ...words);
  return {
    file,
    vaults() {
      const fault = file.fault();
      if (fault instanceof SettingsLost && !file.lastGood())
        throw new SettingsFault(
          fault.message,
          `${fault.detail} Put it back or, to start afresh, run: ${restoring} --discard`,
        );
      if (!fault || !file.lastGood()) return known();
      throw new SettingsFault(fault.message, `${fault.detail} To put the last good settings back, run: ${restoring}`);
    },
    warnings() {
      if (file.fault()) return [];
      const rival = `${file.path} holds settings from another computer, which do not apply here. To keep this computer's, run: ${restoring}\nTo take the others, add --discard.`;
      const apart = `This vault has other tokens and history in ${twin()}, as a sandboxed Obsidian keeps its own. To use those, set VAULT_GATE_STATE to that folder.`;
      const losses = file.losses().join(', ');
      const lost = `A change to ${file.path} removed ${losses}. To go back, run: ${restoring}\nTo keep the change, add --discard.`;
      return [...(file.hasRival() ? [rival] : []), ...(losses ? [lost] : []), ...(twin() === undefined ? [] : [apart])];
    },
  };
}

export function configSource(configFile: string): SettingsSource {
  const path = resolve(configFile);
  const file = new SettingsFile(path);
  const describe = ({ vaults, stateDir }: Settings): ConfiguredVault[] => {
    if (vaults.length === 0) {
      throw invalidArgument(`${path} names no vault. Add: "vaults": [{ "id": "notes", "path": "path/to/vault" }]`);
    }
    const state = stateDir === undefined ? defaultStateDir(path) : resolve(dirname(path), stateDir);
    // No vault's id starts with a dot.
    const modelsDir = stateDir === undefined ? sharedModelsDir() : join(state, '.models');
    return vaults.map(({ id, path: folder }) => {
      const root = vaultRoot(resolve(dirname(path), folder));
      refuseInside(root, path, 'The config file', 'Move it out.');
      refuseInside(root, state, 'The state folder', 'Name another with "stateDir".');
      const key = JSON.stringify([id, root, state]);
      const policy = () => {
        const current = servedPolicy(id, key);
        if (!current) throw notServed();
        return current;
      };
      const words = ['--config', path, ...(vaults.length > 1 ? ['--vault', id] : [])];
      const configDir = configDirsOf(root)[0] ?? '';
      const folders = { root, stateDir: join(state, id), configDir, modelsDir, base: dirname(path) };
      return { id, key, name: basename(root), ...folders, policy, words };
    });
  };
  const vaults = perSettings(file, describe);
  const servedPolicy = (id: string, key: string): VaultPolicy | undefined => {
    try {
      const policy = file.policy(id);
      return vaults(policy.settings).some((vault) => vault.key === key) ? policy : undefined;
    } catch {
      return undefined;
    }
  };
  return { file, vaults, warnings: () => [] };
}

/** The named vault, or the first. */
export function pickVault(source: SettingsSource, id?: string): ConfiguredVault {
  const vaults = source.vaults();
  const vault = vaults.find((candidate) => id === undefined || candidate.id === id);
  if (vault) return vault;
  throw invalidArgument(`There is no vault "${id}". The vaults are: ${vaults.map((known) => known.id).join(', ')}.`);
}

/** An agent's rights or, without one, those of trusted stdio. */
export function accessOf(vault: ConfiguredVault, agent: string | undefined): Access {
  const policy = vault.policy();
  const access = policy.access(agent);
  if (access) return access;
  const ids = policy.settings.agents.map(({ id }) => id);
  if (agent !== undefined && ids.includes(agent)) throw invalidArgument('Anonymous access is off.');
  const known = ids.length > 0 ? `The agents are: ${ids.join(', ')}.` : 'The settings name no agent yet.';
  throw invalidArgument(`There is no agent "${agent}". ${known}`);
}

/** Computes again only when the settings have changed. */
function perSettings<Value>(
  file: SettingsFile,
  compute: (settings: Settings) => Value,
): (settings?: Settings) => Value {
  let known: { settings: Settings; value: Value } | undefined;
  return (settings = file.settings()) => {
    if (known?.settings !== settings) known = { settings, value: compute(settings) };
    return known.value;
  };
}
