import fs from 'node:fs';
import { join } from 'node:path';
import { invalidArgument } from '../base/errors';
import { writeAtomic } from '../state/files';
import { print } from './output';
import { pluginConfigDir, pluginFolder, vaultRoot } from './vault-folder';

const ASSETS = ['main.js', 'styles.css', 'manifest.json'];
/** Less the umask, as for any file. Obsidian may run as another user than the one who installs. */
const ORDINARY_MODE = 0o666;

/** Replaces the plugin's own files and nothing else, so `data.json` and the list of enabled plugins stay. */
export function install(vault: string, configDir?: string): void {
  const root = vaultRoot(vault);
  const folder = pluginFolder(root, pluginConfigDir(root, configDir));
  const assets = ASSETS.map((name) => {
    const file = join(__dirname, '..', name);
    if (!fs.existsSync(file)) throw invalidArgument(`${file} is missing. Run "npm run build" first.`);
    return { name, text: fs.readFileSync(file, 'utf8') };
  });
  const updating = fs.existsSync(join(folder, 'manifest.json'));
  fs.mkdirSync(folder, { recursive: true });
  for (const { name, text } of assets) writeAtomic(join(folder, name), text, ORDINARY_MODE);
  print(`${updating ? 'Updated' : 'Installed'} Vault Gate in ${folder}`);
  print(`Restart Obsidian${updating ? ' to load it' : ', then turn it on under Settings > Community plugins'}.`);
}
