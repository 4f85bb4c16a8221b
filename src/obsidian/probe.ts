import { apiVersion, type App, type FileSystemAdapter, MarkdownView } from 'obsidian';
import { CheckFailure, type Probe } from '../owner/check/probe';
import { isUnsaved, missingMembers } from './internals';
import { until } from './lifetime';

const WAIT_MS = 5000;

/** Lets the installation check open and type in a tab, as the owner would. */
export function obsidianProbe(app: App, adapter: FileSystemAdapter, lifetime: AbortSignal): Probe {
  const { vault, workspace } = app;
  return {
    facts: () => [
      `Obsidian ${apiVersion}`,
      `Missing undocumented members: ${missingMembers(app, adapter).join(', ') || 'none'}`,
    ],
    isListed: (path) => vault.getFileByPath(path) !== null,
    until: (condition) => until(condition, WAIT_MS, lifetime),
    async edit(path) {
      const file = vault.getFileByPath(path);
      const leaf = workspace.getLeaf('tab');
      if (file) await leaf.openFile(file, { state: { mode: 'source' } });
      const { view } = leaf;
      if (!(view instanceof MarkdownView)) {
        leaf.detach();
        throw new CheckFailure('Obsidian opened no editor for the note.');
      }
      return {
        type: (text) => view.editor.replaceRange(text, { line: 0, ch: 0 }),
        text: () => view.getViewData(),
        path: () => view.file?.path,
        reportsTyping: isUnsaved(view) !== undefined,
        close: () => leaf.detach(),
      };
    },
  };
}
