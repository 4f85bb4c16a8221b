import { type FileSystemAdapter, normalizePath, type Plugin, type TAbstractFile, TFile, type Vault } from 'obsidian';
import { Pacer } from '../base/pace';
import { parentOf } from '../base/paths';
import { lstatExactly } from '../disk/system';
import type { VaultService } from '../owner/service';
import { diskPath } from './disk-path';
import { reconcile } from './internals';
import { until } from './lifetime';

/** How long Obsidian's file list is given to notice a change on disk. */
export const NOTICE_MS = 2000;

/**
 * Obsidian's file list, by our paths. That list lags the disk, and it spells a no-break space as a space, so that two
 * files can have one path in it. A file is handed out only when it is the very one that was named.
 */
export class ListedFiles {
  constructor(
    private readonly vault: Vault,
    private readonly adapter: FileSystemAdapter,
    private readonly lifetime: AbortSignal,
  ) {}

  /** Our path for a listed file; undefined for one from outside the vault, whatever path it claims. */
  pathOf(file: TAbstractFile): string | undefined {
    if ('getRealPath' in file || this.vault.getAbstractFileByPath(file.path) !== file) return undefined;
    return diskPath(this.vault, file.path);
  }

  /** Waits up to `ms` for a new file to be listed. */
  async file(path: string, ms = NOTICE_MS): Promise<TFile | undefined> {
    const file = await this.find(path, ms);
    return file instanceof TFile ? file : undefined;
  }

  /** False, with nothing done, when Obsidian cannot name both ends. A file that it has not listed yet has no tab. */
  async rename(from: string, to: string): Promise<boolean> {
    const file = await this.file(from, 0);
    const folder = parentOf(to);
    if (!file || (folder && !(await this.find(folder, NOTICE_MS)))) return false;
    const target = normalizePath(to);
    await reconcile(this.adapter, target);
    if (diskPath(this.vault, target) !== to || this.pathOf(file) !== from) return false;
    // Unlike `FileManager.renameFile`, this opens no dialog and rewrites no link.
    await this.vault.rename(file, target);
    return true;
  }

  /** `FileManager.trashFile` would follow a preference that can mean deleting for good. */
  async trash(path: string): Promise<boolean> {
    const file = await this.file(path, 0);
    if (file) await this.adapter.trashLocal(file.path);
    return file !== undefined;
  }

  private async find(path: string, ms: number): Promise<TAbstractFile | undefined> {
    const listedPath = normalizePath(path);
    const listed = (): TAbstractFile | null => this.vault.getAbstractFileByPath(listedPath);
    if (!listed()) await reconcile(this.adapter, listedPath);
    await until(() => listed() !== null, ms, this.lifetime);
    const file = listed();
    return file && this.pathOf(file) === path && !hasNfcTwin(this.adapter.getFullPath(file.path)) ? file : undefined;
  }
}

/**
 * Passes Obsidian's file events on, in our spelling. By the time of an event Obsidian has forgotten how the old path
 * was spelled on disk, so the few paths that it spells differently are remembered here.
 */
export async function forwardFileEvents(plugin: Plugin, service: VaultService): Promise<void> {
  const { vault } = plugin.app;
  const spellings = new Map<string, string>();
  const arrived = ({ path }: TAbstractFile): string => {
    const ours = diskPath(vault, path);
    if (ours !== path) spellings.set(path, ours);
    return ours;
  };
  const left = (path: string): string => {
    const ours = spellings.get(path) ?? diskPath(vault, path);
    spellings.delete(path);
    return ours;
  };
  plugin.registerEvent(vault.on('create', (file) => service.fileChanged(arrived(file))));
  plugin.registerEvent(vault.on('modify', (file) => service.fileChanged(arrived(file))));
  plugin.registerEvent(vault.on('delete', (file) => service.fileChanged(left(file.path))));
  plugin.registerEvent(vault.on('rename', (file, oldPath) => service.fileRenamed(left(oldPath), arrived(file))));

  const pacer = new Pacer();
  for (const file of vault.getAllLoadedFiles()) {
    if (file.path.includes(' ')) arrived(file);
    if (pacer.due()) await pacer.pause();
  }
}

/** Linux lets the NFC and NFD spellings of one name be two files. Only the NFC one is served. */
function hasNfcTwin(onDisk: string): boolean {
  const composed = onDisk.normalize('NFC');
  const twin = composed === onDisk ? undefined : lstatExactly(composed);
  return twin !== undefined && twin.ino !== lstatExactly(onDisk)?.ino;
}
