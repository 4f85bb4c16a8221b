import { type App, type FileSystemAdapter, normalizePath } from 'obsidian';
import type { ListedFiles } from './files';
import { templaterIsRewriting, templaterRewritesNewNotes } from './internals';
import { until } from './lifetime';

/** Templater starts 300 ms after Obsidian has listed a new note. */
const START_MS = { withCommands: 2000, without: 800 };
/** Other changes wait meanwhile, so a template that asks the owner something is not waited out. */
const FINISH_MS = 3000;
/** A rewrite can take several writes. */
const QUIET_MS = 100;

/** A template plugin reads a new note and later writes back its own copy, which erases what was added in between. */
export class TemplatePlugins {
  constructor(
    private readonly app: App,
    private readonly adapter: FileSystemAdapter,
    private readonly files: ListedFiles,
    private readonly lifetime: AbortSignal,
  ) {}

  isFillingIn(path: string): boolean {
    return templaterIsRewriting(this.app, normalizePath(path));
  }

  async settle(path: string, text: string): Promise<void> {
    const hasCommands = text.includes('<%');
    if (!hasCommands && !templaterRewritesNewNotes(this.app)) return;
    const file = await this.files.file(path);
    if (!file) return;

    const version = async (): Promise<string> => JSON.stringify(await this.adapter.stat(file.path));
    const rewriting = (): boolean => this.isFillingIn(file.path);
    let seen = await version();
    const changed = async (): Promise<boolean> => seen !== (seen = await version());

    if ((await this.adapter.read(file.path).catch(() => undefined)) === text) {
      const ms = hasCommands ? START_MS.withCommands : START_MS.without;
      await until(async () => rewriting() || (await changed()), ms, this.lifetime);
    }
    const quiet = async (): Promise<boolean> => !rewriting() && !(await until(changed, QUIET_MS, this.lifetime));
    await until(quiet, FINISH_MS, this.lifetime);
  }
}
