// Every use of what Obsidian does not document. Each still gives a safe answer if Obsidian takes the member away.
import type { App, Command, FileSystemAdapter, MarkdownFileInfo, TextFileView } from 'obsidian';

interface Templater {
  settings?: { trigger_on_file_creation?: boolean };
  templater?: { files_with_pending_templates?: Set<string> };
}

type InternalApp = App & {
  commands?: { commands?: Record<string, Command>; executeCommandById?(id: string): boolean };
  plugins?: { plugins?: Record<string, unknown> };
};

export function listCommands(app: InternalApp): { id: string; name: string }[] {
  return Object.values(app.commands?.commands ?? {}).map(({ id, name }) => ({ id, name }));
}

export function findCommand(app: InternalApp, id: string): Command | undefined {
  const commands = app.commands?.commands ?? {};
  return Object.hasOwn(commands, id) ? commands[id] : undefined;
}

/** Obsidian reports success for a command that does not apply just now, so the command's own check goes first. */
export function runCommand(app: InternalApp, id: string): boolean {
  const command = findCommand(app, id);
  if (!command || (command.checkCallback && !command.checkCallback(true))) return false;
  return app.commands?.executeCommandById?.(id) ?? false;
}

/** Whether the editor holds typing that is not on disk yet; undefined when Obsidian does not say. */
export function isUnsaved(view: TextFileView & { dirty?: boolean }): boolean | undefined {
  return view.dirty;
}

export function isSaving(view: (TextFileView | EmbeddedEditor) & { saving?: boolean }): boolean {
  return view.saving === true;
}

/** An editor outside a tab of its own, such as on a canvas or in a hover preview. */
export type EmbeddedEditor = MarkdownFileInfo & { saving?: boolean; requestSave?: { run?(): unknown } };

/** Has the editor do now what its autosave would do. False when it offers no way to. */
export async function runAutosave({ requestSave }: EmbeddedEditor): Promise<boolean> {
  await requestSave?.run?.();
  return requestSave?.run !== undefined;
}

/** For the installation check. */
export function missingMembers(app: InternalApp, adapter: FileSystemAdapter): string[] {
  const members = {
    reconcileInternalFile: 'reconcileInternalFile' in adapter,
    commands: app.commands?.commands && app.commands.executeCommandById !== undefined,
    plugins: app.plugins?.plugins,
  };
  return Object.entries(members).flatMap(([name, member]) => (member ? [] : name));
}

/** Has Obsidian look at a path now. Without this, or when it fails, Obsidian's own watcher does so a little later. */
export async function reconcile(
  adapter: FileSystemAdapter & { reconcileInternalFile?(path: string): Promise<void> },
  path: string,
): Promise<void> {
  await adapter.reconcileInternalFile?.(path).catch(() => undefined);
}

/** The rows of the file explorer, by Obsidian's path. None while it is closed or not loaded. */
export function* explorerRows({ workspace }: App): Generator<[string, HTMLElement]> {
  for (const { view } of workspace.getLeavesOfType('file-explorer')) {
    const { fileItems = {} } = view as { fileItems?: Record<string, { selfEl?: HTMLElement }> };
    for (const path of Object.keys(fileItems)) {
      const el = fileItems[path]?.selfEl;
      if (el) yield [path, el];
    }
  }
}

function templater(app: InternalApp): Templater | undefined {
  return app.plugins?.plugins?.['templater-obsidian'] as Templater | undefined;
}

/** Templater keeps this switch in local storage or, in its earlier versions, in its settings. */
export function templaterRewritesNewNotes(app: App): boolean | undefined {
  const plugin = templater(app);
  if (!plugin) return undefined;
  const local = app.loadLocalStorage('templater-local-settings') as Templater['settings'] | null;
  return local?.trigger_on_file_creation === true || plugin.settings?.trigger_on_file_creation === true;
}

export function templaterIsRewriting(app: App, path: string): boolean {
  return templater(app)?.templater?.files_with_pending_templates?.has(path) ?? false;
}
