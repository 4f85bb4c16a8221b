import { randomUUID } from 'node:crypto';
import { invalidArgument } from '../base/errors';
import { normalizePath } from '../base/paths';
import { ANONYMOUS_AGENT, type MeaningSettings } from '../policy/schema';
import type { VaultPolicy } from '../policy/vault-policy';
import { editedAcl } from './acl-edit';
import { addAgent } from './agents';
import type { MeaningChoice, SettingsEdit } from './edits';
import { notServed, SettingsFile } from './settings-file';
import type { Stored } from './stored';

/** The plugin's `data.json`. The plugin and the command line both open it this way, and so share port and tokens. */
export function pluginSettings(path: string, onChange?: () => void): SettingsFile {
  return new SettingsFile(path, {
    onChange,
    check(settings) {
      // Ignoring the key would ignore the rules inside it.
      if (settings.vaults.length > 0) throw invalidArgument('"vaults" belongs in a config file for the command line.');
    },
  });
}

/** The id that names the vault's state and its tokens' audience. Chosen on first use. */
export function vaultIdOf(file: SettingsFile): string {
  return file.settings().vaultId ?? file.edit((stored) => (stored.vaultId = randomUUID()));
}

/** Throws once the file names another vault, whose tokens and journal are not the ones that are open. */
export function pluginPolicy(file: SettingsFile, vaultId: string): VaultPolicy {
  const policy = file.policy();
  if (policy.settings.vaultId !== vaultId) throw notServed();
  return policy;
}

/** The MCP address at the kept port, whether or not that is free just now. */
export function endpointOf(file: SettingsFile): string {
  return `http://127.0.0.1:${file.settings().port}/mcp`;
}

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

export function editSettings(stored: Stored, edit: SettingsEdit): void {
  const { port, acl, anonymous, rateLimits, commands, promptsFolder, journalDays, meaning } = edit;
  if (port !== undefined) stored.port = port;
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
