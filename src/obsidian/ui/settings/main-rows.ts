import type { Owner } from '../../../owner/api';
import { findCommand, listCommands } from '../../internals';
import { openActivity } from '../activity/pane';
import { openAddAgent } from '../agents/agent-dialog';
import { agentList } from '../agents/agent-list';
import { alertList } from '../alerts';
import { exposedLine, hidePaths } from '../hiding';
import { button, copy, iconButton } from '../parts/buttons';
import { pick, pickPath } from '../parts/dialog';
import { adder, bodyOf, boundText, chips, type Row, toggleRow } from '../parts/rows';
import { statusOf } from '../status-bar';
import type { Ui } from '../ui';
import { plainSetting } from './advanced';

export const serverRow: Row = {
  name: 'Server',
  draw: (setting, ui) => {
    const address = (): string => ('url' in ui.snapshot.server ? ui.snapshot.server.url : '');
    const copyButton = button(ui, setting.controlEl, 'Copy address', () => copy(setting.settingEl, address()));
    button(ui, setting.controlEl, 'Open activity', () => openActivity(ui));
    setting.descEl.empty();
    const [statusEl, addressEl] = [setting.descEl.createDiv(), setting.descEl.createDiv('vault-gate-address')];
    ui.follow(
      (snapshot) => statusOf(snapshot).text,
      (text) => statusEl.setText(text),
    );
    ui.follow(address, (url) => {
      addressEl.setText(url);
      copyButton.buttonEl.toggle(url !== '');
    });
    alertList(ui, bodyOf(setting, ui));
  },
};

export function readOnlyRow(owner: Owner): Row {
  return toggleRow('Read-only', 'No agent can change anything, whatever else it is allowed.', {
    get: ({ settings }) => settings?.acl.readOnly,
    set: (readOnly) => owner.updateSettings({ acl: { readOnly } }),
  });
}

export const agentsRow: Row = {
  name: 'Agents',
  desc: 'Give each AI app its own agent, with its own folders.',
  draw: (setting, ui) => {
    button(ui, setting.controlEl, 'Add agent', () => openAddAgent(ui)).setCta();
    agentList(ui, bodyOf(setting, ui));
  },
};

export const hiddenPathsRow: Row = {
  name: 'Files and folders',
  desc: 'You can also hide them from their menu in the file explorer.',
  draw: (setting, ui) => {
    button(ui, setting.controlEl, 'Choose', () => pickPath(ui, 'file or folder', (path) => hidePaths(ui, [path])));
    const bodyEl = bodyOf(setting, ui);
    const remove = (path: string): Promise<void> => ui.owner.unhide(path);
    chips(ui, bodyEl, { label: 'Hidden files and folders', items: ({ hidden }) => hidden, remove });
    let exposed: Ui | undefined;
    const exposedEl = bodyEl.createDiv();
    ui.follow(
      ({ settings }) => settings !== undefined,
      (readable) => {
        exposed?.close();
        exposedEl.empty();
        if (readable) exposedLine((exposed = ui.part()), exposedEl);
      },
    );
  },
};

export const hiddenTagsRow: Row = {
  name: 'Tags',
  desc: 'Notes with one of these tags, or a tag nested under it.',
  draw: (setting, ui) => {
    adder(ui, setting.controlEl, 'Tag to hide', '#private', (tag) => ui.owner.hideTag(tag));
    chips(ui, bodyOf(setting, ui), {
      label: 'Hidden tags',
      items: ({ settings }) => settings?.acl.hideTags ?? [],
      text: (tag) => tag.replace(/^#?/, '#'),
      remove: (tag) => ui.owner.unhideTag(tag),
    });
  },
};

export const commandsRow: Row = {
  name: 'Allowed commands',
  desc: 'A command is not bound by an agent’s folders: it can read or change anything in the vault, hidden notes too, and cannot be undone here.',
  draw: (setting, ui) => {
    const allowed = (): string[] => ui.snapshot.settings?.commands ?? [];
    const save = (commands: string[]): Promise<void> => ui.owner.updateSettings({ commands });
    button(ui, setting.controlEl, 'Allow a command', () =>
      pick(ui, {
        placeholder: 'Choose a command that agents may run',
        // With this plugin's own commands, an agent could change its own rights.
        items: listCommands(ui.app).filter(({ id }) => !allowed().includes(id) && !id.startsWith('vault-gate:')),
        text: ({ name }) => name,
        chosen: ({ id }) => save([...allowed(), id]),
      }),
    );
    chips(ui, bodyOf(setting, ui), {
      label: 'Allowed commands',
      items: allowed,
      text: (id) => findCommand(ui.app, id)?.name ?? `${id} (not available)`,
      remove: (id) => save(allowed().filter((other) => other !== id)),
    });
  },
};

export const promptsRow: Row = {
  name: 'Prompts folder',
  desc: 'Its notes appear as ready-made prompts for agents that may read them.',
  draw: ({ controlEl }, ui) => {
    const folder = plainSetting(ui.owner, 'promptsFolder');
    boundText(ui, controlEl, 'Prompts folder', folder).setPlaceholder('None');
    iconButton(ui, controlEl, 'folder', 'Choose a folder', () => pickPath(ui, 'folder', folder.set));
  },
};
