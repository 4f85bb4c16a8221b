import { type App, type FileSystemAdapter, loadPdfJs } from 'obsidian';
import { GateError } from '../base/errors';
import type { Host } from '../base/host';
import { type PdfDocument, pdfPages } from '../base/pdf';
import { Editors } from './editors';
import { ListedFiles } from './files';
import { findCommand, runCommand, templaterRewritesNewNotes } from './internals';
import { TemplatePlugins } from './templates';

interface PdfJs {
  getDocument(options: object): { promise: Promise<PdfDocument>; destroy(): Promise<void> };
}

/** Where Obsidian keeps the character maps that Chinese, Japanese and Korean fonts need. */
const CHARACTER_MAPS = { cMapUrl: '/lib/pdfjs/cmaps/', cMapPacked: true };

const pdfText: Host['pdfText'] = async (bytes, first, enough) => {
  const pdfJs = (await loadPdfJs()) as PdfJs;
  const task = pdfJs.getDocument({ data: bytes, isEvalSupported: false, verbosity: 0, ...CHARACTER_MAPS });
  try {
    return await pdfPages(await task.promise, first, enough);
  } finally {
    await task.destroy();
  }
};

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
      templaterRunsOnNewNotes: () => templaterRewritesNewNotes(app),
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
