import { Notice, type Plugin } from 'obsidian';
import type { Owner } from '../../owner/api';
import { diskPath } from '../disk-path';
import { addReadersItem } from './activity/notes';
import { ACTIVITY_VIEW, ActivityPane, openActivity } from './activity/pane';
import { openUndoSince } from './activity/undo-since';
import { openAddAgent } from './agents/agent-dialog';
import { openPreview } from './agents/preview';
import { announceAlerts } from './announce';
import { ExplorerMarks } from './explorer';
import { addHideItem, hidePaths } from './hiding';
import { pick } from './parts/dialog';
import { openCheck } from './settings/check';
import { SettingsTab } from './settings/tab';
import { drawStatusBar } from './status-bar';
import { Ui } from './ui';

/** Adds the owner's whole interface. It all goes, open dialogs too, when the plugin unloads. */
export function registerUi(plugin: Plugin, owner: Owner): void {
  const ui = new Ui(plugin.app, owner);
  const { workspace } = plugin.app;
  plugin.register(() => ui.close());
  plugin.addSettingTab(new SettingsTab(plugin, ui));
  plugin.registerView(ACTIVITY_VIEW, (leaf) => new ActivityPane(leaf, ui));
  const marks = new ExplorerMarks(plugin, ui);
  plugin.registerEvent(workspace.on('file-menu', (menu, file) => addHideItem(ui, marks, menu, [file])));
  plugin.registerEvent(workspace.on('file-menu', (menu, file) => addReadersItem(ui, menu, file)));
  plugin.registerEvent(workspace.on('files-menu', (menu, files) => addHideItem(ui, marks, menu, files)));
  drawStatusBar(ui, plugin.addStatusBarItem());
  announceAlerts(ui);
  addCommands(plugin, ui);
}

function addCommands(plugin: Plugin, ui: Ui): void {
  const { vault, workspace } = ui.app;
  const add = (id: string, name: string, command: () => unknown): void =>
    void plugin.addCommand({ id, name, callback: () => ui.run(command) });

  add('toggle-read-only', 'Toggle read-only', async () => {
    const readOnly = !ui.snapshot.settings?.acl.readOnly;
    await ui.owner.updateSettings({ acl: { readOnly } });
    new Notice(readOnly ? 'The vault is read-only for agents.' : 'Agents can make changes again.');
  });
  add('open-activity', 'Open agent activity', () => openActivity(ui));
  add('check-installation', 'Check this installation', () => openCheck(ui));
  add('add-agent', 'Add an agent', () => openAddAgent(ui));
  add('undo-since', 'Undo an agent’s changes', () => openUndoSince(ui));
  add('see-as-agent', 'See as an agent', () =>
    pick(ui, {
      placeholder: 'Choose an agent',
      items: ui.snapshot.agents,
      text: ({ name }) => name,
      chosen: ({ id }) => openPreview(ui, { agent: id }),
    }),
  );
  plugin.addCommand({
    id: 'hide-current-file',
    name: 'Hide current file from agents',
    checkCallback: (checking) => {
      const file = workspace.getActiveFile();
      // The active file may lie outside the vault.
      if (!file || vault.getFileByPath(file.path) !== file) return false;
      if (!checking) void ui.run(() => hidePaths(ui, [diskPath(vault, file.path)]));
      return true;
    },
  });
}
