import fs from 'node:fs';
import { join } from 'node:path';
import type { Disk } from './disk';
import { type Json, readJson, readSettings } from './json';
import { stampOf } from './siblings';
import { readdir, realpath } from './system';

const ENABLED_LIST = 'community-plugins.json';

export interface InstalledPlugin {
  id: string;
  /** Its `data.json`, unless that is absent or damaged. */
  settings(): Json | undefined;
  /** What `study` makes of its `main.js`, kept until that changes. `study` gets undefined when it cannot be read. */
  source<Result>(study: (source: string | undefined) => Result): Result;
}

/** The community plugins of a vault. Nothing of them is ever run. */
export class Plugins {
  /** What was made of a file or folder, for as long as its stamp stays. */
  private readonly known = new Map<string, { stamp: string; value: unknown }>();

  constructor(
    private readonly disk: Pick<Disk, 'root'>,
    private readonly configDir: string,
  ) {}

  /** On or off, and in any configuration folder, since another device may open the same notes with another one. */
  all(): InstalledPlugin[] {
    const dotFolders = this.remembered(this.disk.root, () =>
      readdir(this.disk.root).filter((name) => name.startsWith('.') && name !== '.trash'),
    );
    return [...new Set([this.configDir, ...dotFolders])]
      .flatMap((configDir) => this.foldersIn(configDir))
      .flatMap(({ folder, ids }) =>
        ids.map((id) => ({
          id,
          settings: () => readJson(join(folder, 'data.json')),
          source: (study) => this.remembered(join(folder, 'main.js'), (file) => study(readSource(file))),
        })),
      );
  }

  /** The settings of a plugin that is installed, on or off. Empty while it has saved none. */
  installed(id: string): Json | undefined {
    const usual = join(this.disk.root, this.configDir, 'plugins', id);
    const named = (): string | undefined => this.foldersIn(this.configDir).find(({ ids }) => ids.includes(id))?.folder;
    const folder = fs.existsSync(usual) ? usual : named();
    return folder === undefined ? undefined : readSettings(join(folder, 'data.json'), `of the plugin ${id}`);
  }

  /** The settings of a plugin that is switched on. */
  enabled(id: string): Json | undefined {
    const ids = readSettings(join(this.disk.root, this.configDir, ENABLED_LIST), ENABLED_LIST);
    return Object.values(ids).includes(id) ? this.installed(id) : undefined;
  }

  /** A plugin that was installed by hand may sit in a folder of any name, so its manifest names it too. */
  private foldersIn(configDir: string): { folder: string; ids: string[] }[] {
    const plugins = join(this.disk.root, configDir, 'plugins');
    if (!fs.existsSync(plugins)) return [];
    return this.remembered(realpath(plugins), (folder) => readdir(folder)).map((name) => {
      const folder = join(plugins, name);
      const id = this.remembered(join(folder, 'manifest.json'), (file) => readJson(file)?.id);
      return { folder, ids: typeof id === 'string' && id !== name ? [name, id] : [name] };
    });
  }

  private remembered<Value>(path: string, make: (path: string) => Value): Value {
    const stamp = stampOf(path);
    let known = this.known.get(path);
    if (known?.stamp !== stamp) this.known.set(path, (known = { stamp, value: make(path) }));
    return known.value as Value;
  }
}

function readSource(file: string): string | undefined {
  try {
    return fs.existsSync(file) ? fs.readFileSync(file, 'latin1') : '';
  } catch {
    return undefined;
  }
}
