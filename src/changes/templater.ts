import { ancestorsOf } from '../base/paths';
import { toNfc } from '../base/unicode';
import type { VaultConfig } from '../disk/config';
import type { Json } from '../disk/json';
import { compileRegex } from '../search/regex';
import { textSetting } from './conventions';

export const TEMPLATER = 'templater-obsidian';

/** What Templater would give an empty new note: the template of the nearest folder, or of the first matching pattern. */
export function templaterTemplate(config: VaultConfig, path: string): string | undefined {
  const settings = config.plugins.enabled(TEMPLATER);
  if (!settings) return undefined;
  const rows = (key: string) => (Array.isArray(settings[key]) ? settings[key] : []) as (Json | null)[];
  const folderOf = (value: unknown) => textSetting(value)?.replace(/^\/+|\/+$/g, '');
  // Templater compares these two as plain text, and not as folders.
  const own = folderOf(settings.templates_folder);
  const ignored = rows('ignore_folders_on_creation').map((row) => folderOf(row?.folder));
  if ((own && path.includes(own)) || ignored.some((folder) => folder && path.startsWith(toNfc(folder))))
    return undefined;

  const mode = modeOf(settings);
  if (mode === 'regex') {
    const matches = (source: unknown) => typeof source === 'string' && compileRegex(source).test(path);
    return textSetting(rows('file_templates').find((row) => matches(row?.regex))?.template);
  }
  if (mode !== 'folder') return undefined;
  const templateOf = (folder: string) =>
    textSetting(rows('folder_templates').find((row) => folderOf(row?.folder)?.normalize() === folder)?.template);
  return ['', ...ancestorsOf(path)].map(templateOf).findLast(Boolean);
}

/** Earlier versions have three switches in place of the mode. */
function modeOf(settings: Json): unknown {
  if (settings.trigger_on_file_creation_mode !== undefined) return settings.trigger_on_file_creation_mode;
  if (settings.trigger_on_file_creation !== true) return 'none';
  if (settings.enable_file_templates === true) return 'regex';
  return settings.enable_folder_templates === false ? 'none' : 'folder';
}
