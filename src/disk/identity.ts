import fs from 'node:fs';
import { lstatExactly } from './system';

/** Whether a descriptor, whose `fstat` gave `opened`, is the file whose `lstat` gave `named`. */
export function isSameFile(fd: number, opened: fs.BigIntStats, named: fs.BigIntStats | undefined): boolean {
  if (!named?.isFile()) return false;
  const bornTogether = named.birthtimeNs === opened.birthtimeNs;
  // On Windows, libuv 1.49 and 1.50 give the two calls different numbers for one volume.
  if (Number(opened.ino) !== 0 && named.ino === opened.ino) return named.dev === opened.dev || bornTogether;
  // Only a drive that gives no numbers, or two for one open file, is judged by times. No swap of links can feign that.
  if (Number(opened.ino) !== 0 && fs.fstatSync(fd, { bigint: true }).ino === opened.ino) return false;
  return bornTogether && named.ctimeNs === opened.ctimeNs && named.size === opened.size;
}

/** Notices when another folder has taken the place of the one at a path, of which no watcher tells. */
export class FolderIdentity {
  private known?: fs.BigIntStats;

  constructor(private readonly folder: string) {
    this.wasReplaced();
  }

  /** True once for each replacement, disappearance and return. */
  wasReplaced(): boolean {
    const [old, now] = [this.known, (this.known = this.look())];
    if (!old || !now) return old !== now;
    // Without creation times, Node gives the time of the last change instead.
    if (old.birthtimeNs !== now.birthtimeNs && now.birthtimeNs !== now.ctimeNs) return true;
    return old.ino !== now.ino && this.look()?.ino === now.ino;
  }

  private look(): fs.BigIntStats | undefined {
    try {
      return lstatExactly(this.folder);
    } catch {
      // An error says nothing of which folder is there.
      return this.known;
    }
  }
}
