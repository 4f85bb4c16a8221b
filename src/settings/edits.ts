import type { Acl } from '../policy/schema';
import type { Tier } from '../policy/scopes';
import type { FolderLevel } from './levels';

/** Names the fields to replace. `null` removes one. */
export type AclEdit = { [Field in keyof Acl]?: Acl[Field] | null };

export interface Rate {
  perMinute: number;
  burst: number;
}

/** Search by meaning. `''` stands for the default model, and for no endpoint. */
export interface MeaningChoice {
  enabled: boolean;
  model: string;
  url: string;
}

export interface VaultSettings {
  port: number;
  acl: Acl;
  /** Admits callers with no token as the agent `anonymous`: read-only, and seeing only the folders given to it. */
  anonymous: boolean;
  rateLimits: Record<Tier, Rate>;
  /** The ids of the commands that agents may run. */
  commands: string[];
  /** `''` when there is none. */
  promptsFolder: string;
  journalDays: number;
  meaning: MeaningChoice;
}

export type SettingsEdit = Partial<Omit<VaultSettings, 'acl' | 'rateLimits' | 'meaning'>> & {
  meaning?: Partial<MeaningChoice>;
  acl?: AclEdit;
  rateLimits?: Partial<Record<Tier, Rate>>;
};

/** Every scope that some tool needs, and what it lets an agent do. */
export const SCOPE_DESCRIPTIONS: Record<string, string> = {
  'read:notes': 'List, read and search',
  'write:notes': 'Create and edit notes',
  'delete:notes': 'Delete and move notes',
  'bulk:notes': 'Make many changes at once',
  'execute:open': 'Open a note in Obsidian',
  'execute:command': 'Run the commands that you listed',
  'execute:code': 'Write code that other plugins run',
  'admin:audit': 'Read the activity log and metrics',
};

/** The scope families that `ask` may list. */
export const ASK_FAMILIES = ['write', 'delete', 'bulk', 'execute'];

/** What is left out stays as it is. `levels` and `asksFirst` are applied last, over `scopes`, `ask` and `acl`. */
export interface AgentEdit {
  name?: string;
  /** The folders whose levels change. `''` is the whole vault, and `null` makes a folder follow its parent. */
  levels?: Record<string, FolderLevel | null>;
  /** Whether each change waits for the owner. */
  asksFirst?: boolean;
  scopes?: string[];
  ask?: string[];
  acl?: AclEdit;
}

/** A saved agent, a saved agent with unsaved edits, or a new one. */
export interface Subject {
  agent?: string;
  edit?: AgentEdit;
}
