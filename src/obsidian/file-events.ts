import type { Plugin, TAbstractFile } from 'obsidian';
import { Pacer } from '../base/pace';
import type { VaultService } from '../owner/service';
import { diskPath } from './disk-path';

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
