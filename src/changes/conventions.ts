import moment from 'moment';
import { invalidArgument } from '../base/errors';
import { extensionOf, joinPath, normalizePath, stemOf } from '../base/paths';
import type { VaultConfig } from '../disk/config';
import { fillTemplate } from '../markdown/template';

const DAILY = /^@daily(?:\/(.*))?$/s;
const ISO_DAY = 'YYYY-MM-DD';

export interface DailyNote {
  path: string;
  date: number;

  template?: string;
}

/** The daily note that `@daily` or `@daily/DATE` names, by the vault's own settings and in local time. */
export function dailyNote(config: VaultConfig, raw: string, now: number): DailyNote | undefined {
  const match = DAILY.exec(raw);
  if (!match) return undefined;
  const day = match[1] === undefined ? moment(now) : moment(match[1], ISO_DAY, 'en', true).locale(moment.locale());
  if (!day.isValid()) throw invalidArgument('A daily note is named @daily or @daily/YYYY-MM-DD, with a real date.');
  const settings = config.settings('daily-notes.json');
  const format = textSetting(settings.format) ?? ISO_DAY;
  const path = normalizePath(joinPath(textSetting(settings.folder) ?? '', `${day.format(format)}.md`));
  const template = textSetting(settings.template);
  return { path, date: day.valueOf(), template: template && asNotePath(normalizePath(template)) };
}

/** Where a template of this name may be: in the vault's templates folder first, then as a path of its own. */
export function templatePaths(config: VaultConfig, name: string): string[] {
  const path = asNotePath(normalizePath(name));
  const folder = textSetting(config.settings('templates.json').folder);
  return folder === undefined ? [path] : [normalizePath(`${folder}/${path}`), path];
}

export function fillFor(config: VaultConfig, text: string, path: string, now: number, daily?: DailyNote): string {
  const settings = config.settings('templates.json');
  return fillTemplate(text, {
    title: stemOf(path),
    date: daily?.date ?? now,
    now,
    dateFormat: textSetting(settings.dateFormat),
    timeFormat: textSetting(settings.timeFormat),
  });
}

/** The types that the owner gave to properties, by name. */
export function propertyTypes(config: VaultConfig): Record<string, string> {
  const types = Object.entries(config.settings('types.json').types ?? {});
  return Object.fromEntries(types.filter((pair): pair is [string, string] => typeof pair[1] === 'string'));
}

function asNotePath(path: string): string {
  return extensionOf(path) === 'md' ? path : `${path}.md`;
}

function textSetting(value: unknown): string | undefined {
  return typeof value === 'string' && value.trim() !== '' ? value.trim() : undefined;
}
