import fs from 'node:fs';
import os from 'node:os';
import { lstatExactly, unless } from './system';

let inventsBirth: boolean | undefined;

/**
 * When a file was created, or 0 where that is not kept. Under Wine, and on Linux without `statx`, Node gives the time of
 * the last change instead. That shows in folders which have long been in use.
 */
function bornAt({ birthtimeNs }: fs.BigIntStats): bigint {
  inventsBirth ??= [os.tmpdir(), os.homedir(), process.execPath].every((path) => {
    const stats = unless(['EACCES', 'EPERM'], () => lstatExactly(path));
    return !stats || stats.birthtimeNs === stats.ctimeNs || stats.birthtimeNs === stats.mtimeNs;
  });
  return inventsBirth ? BigInt(0) : birthtimeNs;
}

/** Stays the same while a file is edited or moved. Undefined without a number and a creation time, as numbers come again. */
export function identityOf(stats: fs.BigIntStats): string | undefined {
  const born = bornAt(stats);
  return stats.ino && born ? `${stats.ino} ${born}` : undefined;
}

/** Whether a descriptor, whose `fstat` gave `opened`, is the file whose `lstat` gave `named`. */
export function isSameFile(fd: number, opened: fs.BigIntStats, named: fs.BigIntStats | undefined): boolean {
  if (!named?.isFile()) return false;
  const bornTogether =
    named.birthtimeNs === opened.birthtimeNs && (named.birthtimeNs > 0 || named.ctimeNs === opened.ctimeNs);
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
    if (bornAt(old) !== bornAt(now)) return true;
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
