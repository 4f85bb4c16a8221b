import type * as api from 'obsidian';
import { ItemView } from './item-view';

/** The core plugin's list of files, with the undocumented `fileItems` that plugins decorate. It draws rows late. */
export class FileExplorer extends ItemView {
  fileItems: Record<string, { selfEl: HTMLElement }> = {};

  getViewType(): string {
    return 'file-explorer';
  }

  getDisplayText(): string {
    return 'Files';
  }

  override onload(): void {
    const later = (): void => void window.setTimeout(() => this.draw(), 20);
    this.registerEvent(this.app.vault.on('create', later));
    this.registerEvent(this.app.vault.on('delete', later));
    this.draw();
    this.app.workspace.trigger('layout-change');
  }

  private draw(): void {
    const files: api.TAbstractFile[] = this.app.vault.getAllLoadedFiles().filter(({ path }) => path !== '/');
    this.contentEl.empty();
    this.fileItems = {};
    for (const { path, name } of files.sort((a, b) => (a.path < b.path ? -1 : 1))) {
      const selfEl = this.contentEl.createDiv({ cls: 'tree-item-self', attr: { 'data-path': path } });
      selfEl.createDiv({ cls: 'tree-item-inner', text: '\u2003'.repeat(path.split('/').length) + name });
      this.fileItems[path] = { selfEl };
    }
  }
}
