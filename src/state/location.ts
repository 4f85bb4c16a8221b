import fs from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import envPaths from 'env-paths';
import * as z from 'zod';
import { invalidArgument } from '../base/errors';
import { hasDotSegment } from '../base/paths';
import { realpath } from '../disk/system';
import { listDir, readVersioned, safeName, writeAtomic } from './files';

/** Which folder a state belongs to. `identity` survives a move within one disk. */
const homeSchema = z.object({ version: z.literal(1), root: z.string(), identity: z.string() });
const HOME_FILE = 'vault.json';

function baseDir(): string {
  return resolve(process.env.VAULT_GATE_STATE || envPaths('vault-gate', { suffix: '' }).data);
}

/** Where downloaded models are kept for all of this user's vaults. */
export function sharedModelsDir(): string {
  return join(baseDir(), 'models');
}

/** The state folder of a config file that names none. */
export function defaultStateDir(configFile: string): string {
  return join(baseDir(), 'configs', safeName(realpath(configFile)));
}

/**
 * The state folder of the vault whose settings carry `vaultId`. A moved vault keeps its state. A copy carries the same
 * id but gets its own, so that the original's tokens do not open it and its undo never touches the original.
 */
export function pluginStateDir(vaultId: string, vaultRoot: string): string {
  const root = realpath(vaultRoot);
  const { dev, ino } = fs.statSync(root, { bigint: true });
  const identity = `${dev}:${ino}`;
  const family = join(baseDir(), 'vaults', safeName(vaultId));
  refuseInside(root, family, 'The state folder', 'Name another in the environment variable VAULT_GATE_STATE.');
  const homes = listDir(family)
    .filter((name) => !name.startsWith('.'))
    .flatMap((name) => {
      const home = readVersioned(join(family, name, HOME_FILE), homeSchema);
      return home ? [{ ...home, name }] : [];
    });
  const vanished = homes.filter((one) => !fs.existsSync(one.root));
  const home =
    // Some drives number every folder 0.
    homes.find((one) => one.identity === identity && Number(ino) !== 0) ??
    homes.find((one) => one.root === root) ??
    // Moved to another disk. With several to choose from, a guess could revive another copy's tokens.
    (vanished.length === 1 ? vanished[0] : undefined);
  // A new name depends on the vault alone, so processes that start together agree on it.
  const dir = join(family, home?.name ?? safeName(`${identity} ${root}`));
  if (home?.root !== root || home.identity !== identity) {
    writeAtomic(join(dir, HOME_FILE), JSON.stringify({ version: 1, root, identity }));
  }
  return dir;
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
