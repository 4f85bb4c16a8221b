import fs from 'node:fs';
import { join, resolve } from 'node:path';
import { id as PLUGIN_ID } from '../../manifest.json';
import { invalidArgument } from '../base/errors';
import { DEFAULT_CONFIG_DIR } from '../disk/config';
import { realpath } from '../disk/system';

/** The real path of a vault's folder. */
export function vaultRoot(folder: string): string {
  const path = resolve(folder);
  const stats = fs.statSync(path, { throwIfNoEntry: false });
  if (!stats) throw invalidArgument(`The vault folder ${path} does not exist.`);
  if (!stats.isDirectory()) throw invalidArgument(`${path} is not a folder. A config file goes after --config.`);
  return realpath(path);
}

export function pluginFolder(root: string, configDir: string): string {
  return join(root, configDir, 'plugins', PLUGIN_ID);
}

export function isInstalled(root: string, configDir: string): boolean {
  return fs.existsSync(pluginFolder(root, configDir));
}

/** The configuration folders that a vault has, with the default one first. */
export function configDirsOf(root: string): string[] {
  const isConfigDir = (name: string) =>
    name.startsWith('.') &&
    name !== '.trash' &&
    (name === DEFAULT_CONFIG_DIR || fs.existsSync(join(root, name, 'app.json')) || isInstalled(root, name));
  const names = fs.readdirSync(root).filter(isConfigDir).sort();
  return names.length === 0 || names.includes(DEFAULT_CONFIG_DIR)
    ? [...new Set([DEFAULT_CONFIG_DIR, ...names])]
    : names;
}

/** The configuration folder that holds the plugin, or should. Two copies may hold different rules, so it never guesses. */
export function pluginConfigDir(root: string, chosen?: string): string {
  if (chosen !== undefined) {
    if (/^\.[^\\/]*[^\\/.]$/.test(chosen)) return chosen;
    throw invalidArgument('--config-dir takes the name of a folder in the vault, which starts with a dot.');
  }
  const all = configDirsOf(root);
  const installed = all.filter((name) => isInstalled(root, name));
  const [only, other] =
    installed.length > 0 ? installed : all.includes(DEFAULT_CONFIG_DIR) ? [DEFAULT_CONFIG_DIR] : all;
  if (only !== undefined && other === undefined) return only;
  throw invalidArgument(`${root} has several configuration folders (${all.join(', ')}). Choose one with --config-dir.`);
}
