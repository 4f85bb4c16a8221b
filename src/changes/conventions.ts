import type { VaultConfig } from '../disk/config';
import { TASKS_PLUGIN, TaskSettings } from '../markdown/tasks/settings';

/** The types that the owner gave to properties, by name. */
export function propertyTypes(config: VaultConfig): Record<string, string> {
  const types = Object.entries(config.settings('types.json').types ?? {});
  return Object.fromEntries(types.filter((pair): pair is [string, string] => typeof pair[1] === 'string'));
}

export function taskSettings(config: VaultConfig): TaskSettings {
  return new TaskSettings(config.plugins.installed(TASKS_PLUGIN));
}

/** Kanban's settings for a board that has none of its own. Its date format is that of daily notes unless it is set. */
export function boardSettings(config: VaultConfig): object {
  const format =
    textSetting(config.settings('daily-notes.json').format) ?? config.settings('templates.json').dateFormat;
  return { 'date-format': format, ...config.plugins.installed('obsidian-kanban') };
}

export function textSetting(value: unknown): string | undefined {
  return typeof value === 'string' && value.trim() !== '' ? value.trim() : undefined;
}
