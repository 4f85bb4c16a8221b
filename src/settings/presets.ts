export type Preset = 'read' | 'write' | 'ask';

export const PRESET_NAMES: Record<Preset, string> = {
  read: 'Read',
  write: 'Read and write',
  ask: 'Ask before changes',
};

interface Rights {
  scopes: string[];
  ask: string[];
}

const CHANGING = ['read:notes', 'write:notes', 'delete:notes', 'bulk:notes', 'execute:open', 'execute:command'];

/** Every preset asks before bulk changes and actions, and none lets an agent write code that a plugin would run. */
export const PRESETS: Record<Preset, Rights> = {
  read: { scopes: ['read:notes'], ask: ['bulk', 'execute'] },
  write: { scopes: CHANGING, ask: ['bulk', 'execute'] },
  ask: { scopes: CHANGING, ask: ['write', 'delete', 'bulk', 'execute'] },
};

export function presetOf({ scopes, ask }: Rights): Preset | 'custom' {
  // An agent that can only read has nothing to ask about.
  if (sameItems(scopes, PRESETS.read.scopes)) return 'read';
  const matches = (preset: Preset) => sameItems(scopes, PRESETS[preset].scopes) && sameItems(ask, PRESETS[preset].ask);
  return (['write', 'ask'] as const).find(matches) ?? 'custom';
}

export function sameItems(a: readonly string[], b: readonly string[]): boolean {
  return a.every((item) => b.includes(item)) && b.every((item) => a.includes(item));
}
