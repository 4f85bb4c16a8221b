import type { VaultConfig } from '../disk/config';

/** The types that the owner gave to properties, by name. */
export function propertyTypes(config: VaultConfig): Record<string, string> {
  const types = Object.entries(config.settings('types.json').types ?? {});
  return Object.fromEntries(types.filter((pair): pair is [string, string] => typeof pair[1] === 'string'));
}

export function textSetting(value: unknown): string | undefined {
  return typeof value === 'string' && value.trim() !== '' ? value.trim() : undefined;
}
