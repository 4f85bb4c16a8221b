import { normalizePath } from '../base/paths';
import { ANONYMOUS_AGENT, type MeaningSettings } from '../policy/schema';
import { editedAcl } from './acl-edit';
import { addAgent } from './agents';
import type { MeaningChoice, SettingsEdit } from './edits';
import type { Stored } from './stored';

export function meaningChoiceOf(meaning: MeaningSettings | undefined): MeaningChoice {
  const { enabled = meaning !== undefined, model = 'default', url = '' } = meaning ?? {};
  return { enabled, model: model === 'default' ? '' : model, url };
}

/** Only the switch turns it on or off. Off, with nothing else to remember, is no setting at all. */
function editedMeaning(before: MeaningSettings | undefined, edit: Partial<MeaningChoice>): MeaningSettings | undefined {
  const { enabled, model, url } = { ...meaningChoiceOf(before), ...edit };
  if (!enabled && model.trim() === '' && url.trim() === '') return undefined;
  return {
    ...before,
    model: model.trim() || 'default',
    url: url.trim() || undefined,
    enabled: enabled ? undefined : false,
  };
}

/** Makes all of `edit` but the port, which belongs to one computer. */
export function editSettings(stored: Stored, edit: SettingsEdit): void {
  const { acl, anonymous, rateLimits, commands, promptsFolder, journalDays, meaning } = edit;
  if (acl) stored.acl = editedAcl(stored.acl, acl);
  if (rateLimits) stored.rateLimits = { ...stored.rateLimits, ...rateLimits };
  if (commands) stored.commands = [...new Set(commands)];
  if (promptsFolder !== undefined) stored.promptsFolder = normalizePath(promptsFolder.trim()) || undefined;
  if (journalDays !== undefined) stored.journal = { ...stored.journal, days: journalDays };
  if (meaning) stored.meaning = editedMeaning(stored.meaning, meaning);
  if (anonymous !== undefined) stored.auth = { ...stored.auth, required: !anonymous };
  if (anonymous && !stored.agents?.some(({ id }) => id === ANONYMOUS_AGENT))
    addAgent(stored, ANONYMOUS_AGENT).name = 'Anonymous';
}
