import { join } from 'node:path';
import { DEFAULT_MODEL, describeDownload } from '../embedding/default-model';
import { download, holdsModel } from '../embedding/download';
import { sharedModelsDir } from '../state/location';
import { print, warn } from './output';
import { pickVault, type SettingsSource } from './settings-source';

/** Fetches the default model: for the vaults of `source`, or else for all of this user's. */
export async function model(source?: SettingsSource): Promise<void> {
  const folder = join(source ? pickVault(source).modelsDir : sharedModelsDir(), DEFAULT_MODEL.name);
  if (!(await holdsModel(folder, DEFAULT_MODEL))) {
    warn(`Downloading ${describeDownload()}`);
    const stop = new AbortController();
    process.once('SIGINT', () => stop.abort());
    let shown = 0;
    await download(folder, DEFAULT_MODEL, stop.signal, ({ done, total }) => {
      const tenths = Math.floor((10 * done) / total);
      if (tenths > shown) warn(`${(shown = tenths) * 10}%`);
    });
  }
  print(folder);
  if (!source?.file.settings().meaning) warn('To use it, add to the settings: "meaning": { "model": "default" }');
}
