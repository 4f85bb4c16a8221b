import { invalidArgument } from '../base/errors';
import { PluginSettings } from '../settings/plugin-settings';
import { counted, print } from './output';
import type { SettingsSource } from './settings-source';

export function restore({ file }: SettingsSource, { discard }: { discard?: boolean }): void {
  if (!(file instanceof PluginSettings))
    throw invalidArgument("Only the plugin's settings are kept. Give a vault folder.");
  if (!file.fault() && !file.hasRival() && file.losses().length === 0)
    return print('The settings are in order. Nothing was changed.');
  if (discard) file.startFromFile();
  else file.restore();
  print(
    `${discard ? 'Going on' : 'Restored the last good settings,'} with ${counted(file.settings().agents.length, 'agent')}.`,
  );
}
