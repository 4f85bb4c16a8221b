import { join } from 'node:path';
import type { Disk } from './disk';
import { type Json, readSettings } from './json';
import { Plugins } from './plugins';

/** What Obsidian calls the configuration folder unless the owner chose another name. */
export const DEFAULT_CONFIG_DIR = '.obsidian';

/** Obsidian's own settings for a vault. They steer what tools do, and never reach a caller as they are. */
export class VaultConfig {
  readonly plugins: Plugins;

  constructor(
    private readonly disk: Disk,
    private readonly configDir = DEFAULT_CONFIG_DIR,
  ) {
    this.plugins = new Plugins(disk, configDir);
  }

  /** One of the configuration folder's JSON files; empty when it is absent. */
  settings(name: string): Json {
    return readSettings(join(this.disk.root, this.configDir, name), name);
  }
}
