import {
  type App,
  type FileSystemAdapter,
  normalizePath,
  TextFileView,
  type TFile,
  type WorkspaceLeaf,
} from 'obsidian';
import { type ListedFiles, NOTICE_MS } from './files';
import { type EmbeddedEditor, isSaving, isUnsaved, reconcile, runAutosave } from './internals';
import { until } from './lifetime';

/** Obsidian saves 2 seconds after a keystroke. */
const AUTOSAVE_MS = 2100;

interface Editor {
  view: TextFileView;
  file: TFile;
  path: string;
}

/**
 * Keeps typing and agents' changes from overwriting each other. An editor saves over whatever is on disk, and merges a
 * change on disk into its text only once Obsidian has noticed that change. So it must notice before it saves.
 */
export class Editors {
  /** No list holds embedded editors, so they are known by their typing: each with the time of its last keystroke. */
  private readonly typing = new Map<EmbeddedEditor, number>();
  private readonly embeddedFiles = new WeakSet<TFile>();

  constructor(
    private readonly app: App,
    private readonly adapter: FileSystemAdapter,
    private readonly files: ListedFiles,
    private readonly lifetime: AbortSignal,
  ) {
    const { workspace } = app;
    const listener = workspace.on('editor-change', (_, info) => info instanceof TextFileView || this.noteTyping(info));
    lifetime.addEventListener('abort', () => workspace.offref(listener));
  }

  /** An editor with no typing is left alone: saving it could change the file's line endings. */
  async saveAll(): Promise<void> {
    // These go first, as a card's text reaches its canvas only when the card saves.
    for (const [editor, time] of [...this.typing]) await this.saveEmbedded(editor, time).catch(() => undefined);
    const busy = (view: TextFileView): boolean => isUnsaved(view) !== false || isSaving(view);
    // Obsidian tells the owner of a save that fails, and that must not stop changes to other files.
    for (const editor of this.open(busy)) await this.save(editor).catch(() => undefined);
  }

  /** Has the editors of these files take in their new text, ahead of the next autosave. */
  async takeIn(paths: readonly string[]): Promise<void> {
    const changed = new Set(paths);
    const editors = this.open().filter(({ path }) => changed.has(path));
    const listed = paths.flatMap((path) => this.app.vault.getFileByPath(normalizePath(path)) ?? []);
    const files = [...editors.map(({ file }) => file), ...listed.filter((file) => this.embeddedFiles.has(file))];
    await Promise.allSettled(files.map((file) => this.catchUp(file)));
  }

  /** Shows the tab that has the file, or else a new tab: the note that the owner is in stays where it is. */
  async show(file: TFile): Promise<void> {
    const { workspace } = this.app;
    let leaf: WorkspaceLeaf | undefined;
    workspace.iterateRootLeaves((each) => {
      if (each.getViewState().state?.file === file.path) leaf ??= each;
    });
    if (!leaf) await (leaf = workspace.getLeaf('tab')).openFile(file);
    await workspace.revealLeaf(leaf);
    workspace.setActiveLeaf(leaf, { focus: true });
  }

  /** A deferred tab has no editor, and so no typing. */
  private open(wanted: (view: TextFileView) => boolean = () => true): Editor[] {
    const editors: Editor[] = [];
    this.app.workspace.iterateAllLeaves((leaf) => {
      const { view } = leaf;
      if (!(view instanceof TextFileView) || !view.file || !wanted(view)) return;
      const path = this.files.pathOf(view.file);
      if (path !== undefined) editors.push({ view, file: view.file, path });
    });
    return editors;
  }

  private async save({ view, file }: Editor): Promise<void> {
    await until(() => !isSaving(view), NOTICE_MS, this.lifetime);
    if (isUnsaved(view) === false || !(await this.catchUp(file)) || view.file !== file) return;
    await view.save();
    // An autosave may have got in first, in which case `save` did not wait for it.
    await until(() => !isSaving(view), NOTICE_MS, this.lifetime);
  }

  private noteTyping(editor: EmbeddedEditor): void {
    const now = performance.now();
    for (const [other, time] of this.typing) if (now - time > AUTOSAVE_MS) this.typing.delete(other);
    this.typing.set(editor, now);
    if (editor.file) this.embeddedFiles.add(editor.file);
  }

  /** It may hold one section of its note, so only it can save its text. If it cannot be made to, its autosave is awaited. */
  private async saveEmbedded(editor: EmbeddedEditor, typed: number): Promise<void> {
    const { file } = editor;
    this.typing.delete(editor);
    if (file && !(await this.catchUp(file))) return;
    const saved = await runAutosave(editor);
    if (!file) return;
    const isDone = (): boolean => !isSaving(editor) && (saved || performance.now() - typed > AUTOSAVE_MS);
    await until(isDone, AUTOSAVE_MS + NOTICE_MS, this.lifetime);
    await this.catchUp(file);
  }

  /** Whether the file's editors now hold what is on disk, merged with their typing. */
  private async catchUp(file: TFile): Promise<boolean> {
    let gone = false;
    const noticed = async (): Promise<boolean> => {
      const stat = await this.adapter.stat(file.path);
      gone = stat === null;
      return !stat || (stat.mtime === file.stat.mtime && stat.size === file.stat.size);
    };
    await reconcile(this.adapter, file.path);
    if (!(await until(noticed, NOTICE_MS, this.lifetime)) || gone) return false;
    // Obsidian's file operations take turns, so this read ends after the one in which an editor takes the change in.
    await this.app.vault.read(file);
    return true;
  }
}
