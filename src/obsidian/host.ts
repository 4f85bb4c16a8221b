import type { App, FileSystemAdapter } from 'obsidian';
import { GateError } from '../base/errors';
import type { Host } from '../base/host';
import { Editors } from './editors';
import { ListedFiles } from './files';
import { findCommand, runCommand } from './internals';
import { pdfText } from './pdf';
import { TemplatePlugins } from './templates';

/** Obsidian, as the core sees it. Every wait in it ends when `lifetime` does. */
export function obsidianHost(app: App, adapter: FileSystemAdapter, lifetime: AbortSignal): Host {
  const files = new ListedFiles(app.vault, adapter, lifetime);
  const editors = new Editors(app, adapter, files, lifetime);
  const templates = new TemplatePlugins(app, adapter, files, lifetime);
  return {
    configDir: app.vault.configDir,
    pdfText,
    app: {
      saveEditors: () => editors.saveAll(),
      written: (paths) => editors.takeIn(paths),
      rename: (from, to) => files.rename(from, to),
      trash: (path) => files.trash(path),
      settle: (path, text) => templates.settle(path, text),
      isBeingFilledIn: (path) => templates.isFillingIn(path),
      activePath() {
        const file = app.workspace.getActiveFile();
        return file ? files.pathOf(file) : undefined;
      },
      async open(path) {
        const file = await files.file(path);
        if (!file) throw new GateError('conflict', `Obsidian does not list ${JSON.stringify(path)} yet. Try again.`);
        await editors.show(file);
      },
      commandName: (id) => findCommand(app, id)?.name,
      runCommand: (id) => runCommand(app, id),
    },
  };
}
