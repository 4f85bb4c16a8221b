import fs from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import envPaths from 'env-paths';
import { invalidArgument } from '../base/errors';
import { hasDotSegment } from '../base/paths';
import { realpath } from '../disk/system';
import { safeName } from './files';

const NAME = 'vault-gate';
const FLATPAK_DATA = '.var/app/md.obsidian.Obsidian/data';

/**
 * Where state may lie. New state goes to the first. Flatpak gives Obsidian a data folder of its own, so on Linux each
 * side of that sandbox also looks in the other's, as far as it may.
 */
export function stateBases(): [string, ...string[]] {
  const { VAULT_GATE_STATE: named, HOST_XDG_DATA_HOME: outside } = process.env;
  const own = resolve(named || envPaths(NAME, { suffix: '' }).data);
  if (named || process.platform !== 'linux') return [own];
  const others = [join(homedir(), FLATPAK_DATA, NAME), join(outside || join(homedir(), '.local/share'), NAME)];
  return [own, ...others.filter((base) => base !== own && isUsable(base))];
}

function isUsable(dir: string): boolean {
  try {
    fs.accessSync(dir, fs.constants.R_OK | fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

/** Where downloaded models are kept for all of this user's vaults. */
export function sharedModelsDir(): string {
  return join(stateBases()[0], 'models');
}

/** The state folder of a config file that names none. */
export function defaultStateDir(configFile: string): string {
  return join(stateBases()[0], 'configs', safeName(realpath(configFile)));
}

/** Rules and state name hidden files, and the journal holds their text, so neither may lie where an agent can look. */
export function refuseInside(root: string, path: string, what: string, remedy: string): void {
  const inner = relative(root, realPathOf(path)).replaceAll(sep, '/');
  // A path outside the vault starts with "..", which is a dot segment too.
  if (isAbsolute(inner) || hasDotSegment(inner)) return;
  throw invalidArgument(`${what} ${path} lies inside the vault ${root}, where agents could reach it. ${remedy}`);
}

/** With links resolved as far as the path exists. */
function realPathOf(path: string): string {
  if (fs.existsSync(path)) return realpath(path);
  return dirname(path) === path ? path : join(realPathOf(dirname(path)), basename(path));
}
