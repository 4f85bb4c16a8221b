import { normalizePath } from '../base/paths';
import { ANONYMOUS_AGENT } from '../policy/schema';
import { editedAcl } from './acl-edit';
import { addAgent } from './agents';
import type { SettingsEdit } from './edits';
import type { Stored } from './stored';

export function editSettings(stored: Stored, edit: SettingsEdit): void {
  const { port, acl, anonymous, rateLimits, commands, promptsFolder, journalDays } = edit;
  if (port !== undefined) stored.port = port;
  if (acl) stored.acl = editedAcl(stored.acl, acl);
  if (rateLimits) stored.rateLimits = { ...stored.rateLimits, ...rateLimits };
  if (commands) stored.commands = [...new Set(commands)];
  if (promptsFolder !== undefined) stored.promptsFolder = normalizePath(promptsFolder.trim()) || undefined;
  if (journalDays !== undefined) stored.journal = { ...stored.journal, days: journalDays };
  if (anonymous !== undefined) stored.auth = { ...stored.auth, required: !anonymous };
  if (anonymous && !stored.agents?.some(({ id }) => id === ANONYMOUS_AGENT))
    addAgent(stored, ANONYMOUS_AGENT).name = 'Anonymous';
}
