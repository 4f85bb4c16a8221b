import { randomInt, randomUUID } from 'node:crypto';
import { GateError, invalidArgument } from '../base/errors';
import type { VaultPolicy } from '../policy/vault-policy';
import { notServed, SettingsFile } from './settings-file';

/** Below the ranges that systems lend to outgoing connections, so a kept port is still free after a restart. */
const PORTS = { first: 20_000, end: 32_000, attempts: 50 };

/** The plugin's `data.json`. The plugin and the command line both open it this way, and so share port and tokens. */
export function pluginSettings(path: string, onChange?: () => void): SettingsFile {
  return new SettingsFile(path, {
    onChange,
    check(settings) {
      // Ignoring the key would ignore the rules inside it.
      if (settings.vaults.length > 0) throw invalidArgument('"vaults" belongs in a config file for the command line.');
    },
  });
}

/** The id that names the vault's state and its tokens' audience. Chosen on first use. */
export function vaultIdOf(file: SettingsFile): string {
  return file.settings().vaultId ?? file.edit((stored) => (stored.vaultId = randomUUID()));
}

/** Throws once the file names another vault, whose tokens and journal are not the ones that are open. */
export function pluginPolicy(file: SettingsFile, vaultId: string): VaultPolicy {
  const policy = file.policy();
  if (policy.settings.vaultId !== vaultId) throw notServed();
  return policy;
}

/** Starts a server on a free port, and records that port in the settings. */
export async function listenAndKeepPort<Server extends { port: number; close(): Promise<void> }>(
  file: SettingsFile,
  listen: (port: number) => Promise<Server>,
): Promise<Server> {
  for (let attempt = 1; ; attempt++) {
    let server: Server | undefined;
    try {
      const { port } = (server = await listen(randomInt(PORTS.first, PORTS.end)));
      file.edit((stored) => (stored.port = port));
      return server;
    } catch (error) {
      await server?.close();
      if (!isPortTaken(error) || attempt === PORTS.attempts) throw error;
    }
  }
}

export function isPortTaken(error: unknown): boolean {
  return error instanceof GateError && error.code === 'conflict';
}
