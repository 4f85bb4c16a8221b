import type { Acl, SettingsInput } from '../policy/schema';

/** A valid settings file as it is written, with no default filled in, so that an edit changes only what it names. */
export type Stored = Omit<SettingsInput, 'agents'> & { agents?: StoredAgent[] };

export interface StoredAgent {
  id: string;
  name?: string;
  scopes?: string[];
  ask?: string[];
  acl?: Acl;
}

export const PATH_LISTS = ['readPaths', 'writePaths', 'deletePaths'] as const;
