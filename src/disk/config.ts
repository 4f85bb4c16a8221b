import fs from 'node:fs';
import { join } from 'node:path';
import { GateError } from '../base/errors';
import type { Disk } from './disk';
import { stampOf } from './siblings';
import { readdir, realpath } from './system';

/** What Obsidian calls the configuration folder unless the owner chose another name. */
export const DEFAULT_CONFIG_DIR = '.obsidian';

type Json = Record<string, unknown>;

/** Obsidian's own settings for a vault. They steer what tools do, and never reach a caller as they are. */
export class VaultConfig {
  private readonly listings = new Map<string, { stamp: string; names: string[] }>();
  private readonly pluginIds = new Map<string, { stamp: string; id: string }>();

  constructor(
    private readonly disk: Disk,
    private readonly configDir = DEFAULT_CONFIG_DIR,
  ) {}

  /** One of the configuration folder's JSON files; empty when it is absent. */
  settings(name: string): Json {
    const file = join(this.disk.root, this.configDir, name);
    const json = fs.existsSync(file) ? readJson(file) : {};
    if (!json) throw new GateError('internal', `The vault's settings file ${name} is damaged. Tell the vault's owner.`);
    return json;
  }

  /**
   * Which of `ids` are installed, on or off, each with its settings. Every configuration folder counts, since another
   * device may open the same notes with another one.
   */
  plugins(ids: readonly string[]): Map<string, unknown> {
    const installed = new Map<string, unknown>();
    const dotFolders = this.names(this.disk.root, (name) => name.startsWith('.') && name !== '.trash');
    for (const configDir of new Set([this.configDir, ...dotFolders])) {
      const plugins = join(this.disk.root, configDir, 'plugins');
      for (const name of fs.existsSync(plugins) ? this.names(realpath(plugins)) : []) {
        const id = ids.includes(name) ? name : this.pluginId(join(plugins, name));
        if (ids.includes(id) && !installed.get(id)) installed.set(id, readJson(join(plugins, name, 'data.json')));
      }
    }
    return installed;
  }

  /** A plugin that was installed by hand may sit in a folder of any name. */
  private pluginId(folder: string): string {
    const manifest = join(folder, 'manifest.json');
    const stamp = stampOf(manifest);
    let known = this.pluginIds.get(folder);
    if (known?.stamp !== stamp) this.pluginIds.set(folder, (known = { stamp, id: String(readJson(manifest)?.id) }));
    return known.id;
  }

  private names(folder: string, keep: (name: string) => boolean = () => true): string[] {
    const stamp = stampOf(folder);
    let known = this.listings.get(folder);
    if (known?.stamp !== stamp) this.listings.set(folder, (known = { stamp, names: readdir(folder).filter(keep) }));
    return known.names;
  }
}

function readJson(file: string): Json | undefined {
  try {
    const json: unknown = JSON.parse(new TextDecoder().decode(fs.readFileSync(file)));
    return typeof json === 'object' && json !== null ? (json as Json) : undefined;
  } catch {
    return undefined;
  }
}
