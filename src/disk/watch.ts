import fs from 'node:fs';
import { basename, sep } from 'node:path';
import { hasDotSegment, joinPath } from '../base/paths';
import type { Located } from './disk';

/** Linux watches one folder at a time. Elsewhere one watch covers the tree, and Windows would lock watched folders. */
const PER_FOLDER = process.platform === 'linux';

export interface WatchListener {
  /** Something happened at `path`. `renamed` is false when only its content or attributes changed. */
  changed(path: string, renamed: boolean): void;
  /** Events may be missing from now on. */
  blind(): void;
}

/** Reports changes below the folders that it is given. It never keeps the process alive. */
export class Watcher {
  private readonly watches = new Map<string, fs.FSWatcher>();

  constructor(private readonly listener: WatchListener) {}

  /** Call before listing the folder, so that no change falls between the two. */
  watch(folder: Located): void {
    if (!PER_FOLDER && (folder.path !== '' || this.watches.has(''))) return;
    // A renamed folder's watch is shared by its inode, so the new one opens before the old one closes.
    const earlier = this.watches.get(folder.path);
    try {
      const watch = fs.watch(folder.file, { persistent: false, recursive: !PER_FOLDER }, (event, name) => {
        const path = name === null ? folder.path : joinPath(folder.path, name.replaceAll(sep, '/').normalize('NFC'));
        // An event of the folder itself comes under the folder's own name.
        if (folder.path === '' && event === 'rename' && name === basename(folder.file)) this.listener.changed('', true);
        if (!hasDotSegment(path)) this.listener.changed(path, event === 'rename' || name === null);
      });
      watch.on('error', () => this.listener.blind());
      this.watches.set(folder.path, watch);
      earlier?.close();
    } catch {
      this.listener.blind();
    }
  }

  unwatch(path: string): void {
    this.watches.get(path)?.close();
    this.watches.delete(path);
  }

  close(): void {
    for (const path of [...this.watches.keys()]) this.unwatch(path);
  }
}
