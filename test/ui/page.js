// Runs in Chromium: the real interface in the stand-in host, with the owner's commands sent to Node.
import { registerUi } from '../../src/obsidian/ui/register';
import { App, installDomHelpers, Menu, Plugin } from '../host/obsidian';
import { FileExplorer } from '../host/ui/explorer';

function remoteOwner(first) {
  let latest = first;
  const listeners = new Set();
  const accept = (state) => (latest = state.sequence > latest.sequence ? state : latest);
  window.pushState = (json) => {
    accept(JSON.parse(json));
    for (const listener of listeners) listener();
  };
  const local = {
    snapshot: () => latest.snapshot,
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
  const command =
    (name) =>
    async (...args) => {
      const { result, error, state } = JSON.parse(
        await window.callOwner(name, JSON.stringify(args.filter((arg) => arg !== undefined))),
      );
      accept(state);
      if (error !== undefined) throw new Error(error);
      return result;
    };
  return new Proxy(local, { get: (_, name) => local[name] ?? command(name) });
}

window.startUi = (state, listed) => {
  installDomHelpers(window);
  const adapter = { getName: () => 'Vault' };
  const app = new App({ adapter });
  for (const [path, type] of listed) adapter.listing.found(path, { type });
  app.commands.commands['daily-notes'] = { id: 'daily-notes', name: 'Open today’s daily note' };
  const plugin = new Plugin(app, { id: 'vault-gate', name: 'Vault Gate' });
  plugin.load();
  registerUi(plugin, remoteOwner(JSON.parse(state)));
  app.workspace.finishLayout();
  const [tab] = app.settingTabs;
  window.host = {
    unload: () => plugin.unload(),
    command: (id) => app.commands.executeCommandById(`vault-gate:${id}`),
    openSettings() {
      app.containerEl.append(tab.containerEl);
      tab.display();
    },
    found: (path, type) => void adapter.listing.found(path, { type }),
    async openExplorer() {
      app.workspace.viewCreators.set('file-explorer', (leaf) => new FileExplorer(leaf));
      await app.workspace.ensureSideLeaf('file-explorer');
    },
    fileMenu(path) {
      const menu = new Menu();
      app.workspace.trigger('file-menu', menu, app.vault.getAbstractFileByPath(path), 'file-explorer');
      menu.showAtPosition({ x: 40, y: 40 });
    },
  };
};
