import { diffLines } from 'diff';
import type * as api from 'obsidian';
import { Component } from './events';

const AUTOSAVE_MS = 2000;

type Implemented = 'file' | 'data' | 'requestSave' | 'save' | 'getViewData' | 'onLoadFile' | 'onUnloadFile';

/** An open note. Saving writes over whatever is on disk; a change is merged in only once the vault reports it. */
export class TextFileView extends Component implements Pick<api.TextFileView, Implemented> {
  file: api.TFile | null = null;
  data = '';
  /** Not in Obsidian's public API. */
  dirty?: boolean;
  saving?: boolean;
  private unsaved = false;
  private writing = false;
  private lastSaved = '';
  private autosave?: number;

  constructor(
    private readonly vault: api.Vault,
    private readonly internals: boolean,
  ) {
    super();
    this.mark(false, false);
  }

  override onload(): void {
    this.registerEvent(this.vault.on('modify', (file) => file === this.file && !this.writing && this.takeIn()));
    this.register(() => window.clearTimeout(this.autosave));
  }

  getViewType(): string {
    return 'markdown';
  }

  /** The editor keeps no carriage returns, so saving a note that nobody touched can change it. */
  getViewData(): string {
    return this.data.replaceAll('\r\n', '\n');
  }

  /** The owner types. */
  type(edit: (text: string) => string): void {
    this.data = edit(this.getViewData());
    this.requestSave();
  }

  /** The timer runs from the first keystroke, and neither later ones nor `save` stop it. */
  requestSave = (): void => {
    this.mark(true, this.writing);
    this.autosave ??= window.setTimeout(() => {
      this.autosave = undefined;
      void this.save();
    }, AUTOSAVE_MS);
  };

  /** Returns at once while an earlier save is under way. */
  async save(): Promise<void> {
    if (this.writing) return this.requestSave();
    const text = this.getViewData();
    this.mark(false, false);
    if (!this.file || text === this.lastSaved) return;
    this.lastSaved = text;
    this.mark(false, true);
    await this.vault.modify(this.file, text).finally(() => this.mark(this.unsaved, false));
  }

  async onLoadFile(file: api.TFile): Promise<void> {
    this.data = this.lastSaved = await this.vault.read(file);
    this.file = file;
  }

  async onUnloadFile(): Promise<void> {
    if (this.unsaved) await this.save();
    this.file = null;
  }

  private async takeIn(): Promise<void> {
    const onDisk = this.file && (await this.vault.read(this.file).catch(() => null));
    if (onDisk === null || onDisk === this.lastSaved) return;
    this.data = this.unsaved ? merge(this.getViewData(), this.lastSaved, onDisk) : onDisk;
    this.lastSaved = onDisk;
  }

  private mark(unsaved: boolean, writing: boolean): void {
    this.unsaved = unsaved;
    this.writing = writing;
    if (this.internals) Object.assign(this, { dirty: unsaved, saving: writing });
  }
}

export class MarkdownView extends TextFileView {
  readonly editor = { replaceRange: (text: string): void => this.type((rest) => text + rest) };
}

/** An editor on a canvas or in a hover preview. It is in no tab, and tells the workspace only of its typing. */
export class EmbeddedEditor {
  /** Not in Obsidian's public API. */
  readonly requestSave?: { run(): void };

  constructor(
    private readonly workspace: api.Events,
    private readonly text: TextFileView,
    internals: boolean,
  ) {
    if (internals) this.requestSave = { run: () => void text.save() };
  }

  get file(): api.TFile | null {
    return this.text.file;
  }

  getViewData(): string {
    return this.text.getViewData();
  }

  type(edit: (text: string) => string): void {
    this.text.type(edit);
    this.workspace.trigger('editor-change', undefined, this);
  }
}

/** Where both sides changed one place, both versions stay. */
function merge(typed: string, base: string, onDisk: string): string {
  const kept = [...base.split(/(?<=\n)/), ''];
  const added = kept.map(() => '');
  for (const side of [onDisk, typed]) {
    let line = 0;
    for (const change of diffLines(base, side)) {
      if (change.added) added[line] += change.value;
      else if (change.removed) kept.fill('', line, (line += change.count));
      else line += change.count;
    }
  }
  return kept.map((text, line) => `${added[line]}${text}`).join('');
}
