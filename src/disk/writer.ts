import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { dirname, sep } from 'node:path';
import { isAppend, startsWith } from '../base/bytes';
import { GateError, RetryCall, systemCode } from '../base/errors';
import type { HostApp } from '../base/host';
import { foldCase, joinPath, nameOf, numbered, parentOf } from '../base/paths';
import type { Disk, Located } from './disk';
import { Flusher } from './flush';
import { canKeep, grow, shrink } from './rewrite';
import type { Siblings } from './siblings';
import { close, lstatExactly, readBytes, readdir, writeBytes } from './system';

const { O_RDONLY, O_RDWR, O_WRONLY, O_APPEND, O_CREAT, O_EXCL } = fs.constants;
const TRASH = '.trash';
const MOST_ADDED_BYTES = 1 << 20;

interface Checked {
  located: Located;
  inode: string;
  size: number;
}

/**
 * Changes files by their real paths. An operation that does not find what it was told to expect throws `RetryCall`
 * and changes nothing. None is durable until `flush`.
 */
export class Writer {
  private readonly flusher = new Flusher();
  private readonly written: string[] = [];

  /** @param confirm Called before each write. Throws when this process may no longer change the vault. */
  constructor(
    private readonly disk: Disk,
    private readonly siblings: Siblings,
    private readonly app?: HostApp,
    private readonly confirm = (): void => undefined,
  ) {}

  /**
   * Writes in place, on the checked descriptor, so that mode, owner and creation time survive. Lines that another program
   * has appended to `before` stay.
   */
  overwrite(path: string, before: Buffer, after: Buffer): void {
    const appends = isAppend(before, after);
    const located = this.locate(path);
    // A descriptor that appends cannot write elsewhere, so a change that does both needs two.
    const appender = after.length > before.length && !appends ? this.open(located, O_RDWR | O_APPEND).fd : undefined;
    try {
      const flags = appends ? O_RDWR | O_APPEND : O_RDWR;
      const { fd, size } = this.open(located, flags, before, (added) => canKeep(added, before, after));
      this.flusher.file(fd);
      this.written.push(path);
      const rewrite = { fd, size, before, after, confirm: this.confirm };
      if (appender !== undefined) grow(rewrite, appender);
      else if (!appends) shrink(rewrite);
      else {
        this.confirm();
        writeBytes(fd, after.subarray(before.length));
      }
    } finally {
      if (appender !== undefined) close(appender);
    }
  }

  /** With the `inode` of a deleted file, takes that file back from the trash if it is still there unchanged. */
  create(
    path: string,
    bytes: Buffer,
    { mode, inode, spelled }: { mode?: number; inode?: string; spelled?: string },
  ): void {
    const { folder, located } = this.vacant(path, spelled);
    this.written.push(path);
    const trashed = inode === undefined ? undefined : this.inTrash(path, inode, bytes);
    if (trashed) return this.rename(trashed.file, located.file);
    this.confirm();
    const opened = this.siblings.adding(folder, nameOf(spelled ?? path), () =>
      unlessTaken(() => this.disk.open(located, O_WRONLY | O_APPEND | O_CREAT | O_EXCL, mode)),
    );
    if (typeof opened === 'string') throw new RetryCall();
    this.flusher.file(opened.fd);
    writeBytes(opened.fd, bytes);
    if (mode !== undefined) fs.fchmodSync(opened.fd, mode);
  }

  async move(from: string, to: string, spelled?: string): Promise<void> {
    const { located: source, inode, size } = this.check(from);
    const { located } = this.vacant(to, spelled, from);
    this.flusher.folder(dirname(source.file));
    if (this.app) this.confirm();
    if (!this.app || spelled !== undefined || !(await this.app.rename(from, to))) {
      if (this.app) this.vacant(to, spelled, this.check(from).located.path);
      this.rename(source.file, located.file);
    }
    // Node cannot rename relative to a descriptor, so what arrived is checked, and sent back if it is something else.
    const arrived = this.disk.locateExactly(to);
    const stats = arrived && lstatExactly(arrived.file);
    // FAT disks and some network drives number a file anew when it moves.
    if (stats?.isFile() && ((inode !== '0' && String(stats.ino) === inode) || Number(stats.size) === size)) return;
    if (!lstatExactly(source.file)) this.rename(located.file, source.file);
    else if (foldCase(from) === foldCase(to)) this.disk.skipsCaseRenames = true;
    throw new RetryCall();
  }

  async trash(path: string, before: Buffer): Promise<void> {
    const { located, inode } = this.check(path, before);
    this.flusher.folder(dirname(located.file));
    if (this.app) this.confirm();
    if (this.app && (await this.app.trash(path))) return;
    if (this.app) this.check(path, before);
    const trash = this.folder(TRASH);
    const name = trashNames(path, inode).find((candidate) => !lstatExactly(trash.file + sep + candidate));
    this.rename(located.file, trash.file + sep + (name ?? randomUUID()));
    this.flusher.folder(trash.file);
  }

  erase(path: string, before: Buffer): void {
    const { located } = this.check(path, before);
    this.confirm();
    fs.unlinkSync(located.file);
    this.written.push(path);
    this.flusher.folder(dirname(located.file));
  }

  /** Whether so many files are open that it is time to flush. */
  get full(): boolean {
    return this.flusher.full;
  }

  /** Makes room for more writes. Only `flush` tells that they are all durable. */
  flushAhead(): Promise<void> {
    return this.tellApp().finally(() => this.flusher.flushAhead());
  }

  flush(): Promise<void> {
    return this.tellApp().finally(() => this.flusher.flush());
  }

  /** Removes those of `folders` that are empty, innermost first. */
  prune(folders: readonly string[]): void {
    for (const folder of [...folders].sort().reverse()) {
      try {
        const located = this.disk.locateExactly(folder);
        this.confirm();
        if (located && folder) fs.rmdirSync(located.file);
      } catch {
        // It holds something, or cannot be removed now, so it stays.
      }
    }
  }

  private async tellApp(): Promise<void> {
    const paths = this.written.splice(0);
    if (paths.length > 0) await this.app?.written(paths);
  }

  private rename(from: string, to: string): void {
    this.confirm();
    fs.renameSync(from, to);
  }

  private locate(path: string): Located {
    const located = this.disk.locateExactly(path);
    if (!located) throw new RetryCall();
    return located;
  }

  /** The file must hold `expected`, and after it nothing but what `accepts` allows. */
  private open(
    located: Located,
    flags: number,
    expected?: Buffer,
    accepts = (added: Buffer): boolean => added.length === 0,
  ): Checked & { fd: number } {
    const opened = this.disk.open(located, flags);
    if (typeof opened === 'string') throw new RetryCall();
    const { fd, stats } = opened;
    const size = Number(stats.size);
    const holds = (start: Buffer): boolean => {
      const bytes = size <= start.length + MOST_ADDED_BYTES && readBytes(fd, size);
      return bytes && startsWith(bytes, start) && accepts(bytes.subarray(start.length));
    };
    try {
      if (expected && !holds(expected)) throw new RetryCall();
    } catch (error) {
      close(fd);
      throw error;
    }
    return { fd, located, inode: String(stats.ino), size };
  }

  private check(path: string, expected?: Buffer): Checked {
    const opened = this.open(this.locate(path), O_RDONLY, expected);
    close(opened.fd);
    return opened;
  }

  /** Makes the folders of `path`, and checks that its name is free or only another spelling of the path `self`. */
  private vacant(path: string, spelled = path, self?: string): { folder: Located; located: Located } {
    const folder = this.folder(parentOf(path), parentOf(spelled));
    const located = { path, file: folder.file + sep + nameOf(spelled) };
    const isSelf = (): boolean =>
      foldCase(path) === foldCase(self ?? '') &&
      !readdir(folder.file).some((name) => name.normalize('NFC') === nameOf(path));
    if (lstatExactly(located.file) && !isSelf()) throw new RetryCall();
    this.flusher.folder(folder.file);
    return { folder, located };
  }

  private folder(path: string, spelled?: string): Located {
    const found = this.disk.locateExactly(path);
    if (path === '' && !(found && lstatExactly(found.file)))
      throw new GateError(
        'internal',
        "The vault's folder is missing. Its owner needs to put it back, or connect its drive.",
      );
    if (found) return found;
    const { located } = this.vacant(path, spelled);
    this.confirm();
    unlessTaken(() => fs.mkdirSync(located.file));
    const made = this.disk.locateExactly(path);
    if (!made) throw new RetryCall();
    return made;
  }

  /** A file that one batch both made and deleted has inode 0, as it had none when the change was recorded. */
  private inTrash(path: string, inode: string, bytes: Buffer): Located | undefined {
    for (const name of trashNames(path, inode)) {
      const located = this.disk.locateExactly(joinPath(TRASH, name));
      const file =
        located &&
        (inode === '0' || String(lstatExactly(located.file)?.ino) === inode) &&
        this.disk.read(located, bytes.length);
      if (typeof file === 'object' && file.bytes?.equals(bytes)) return located;
    }
    return undefined;
  }
}

function trashNames(path: string, inode: string): string[] {
  const name = nameOf(path);
  return [name, ...[1, 2, 3, 4, 5, 6, 7, 8, 9, Number(inode)].map((number) => numbered(name, number))];
}

function unlessTaken<T>(make: () => T): T {
  try {
    return make();
  } catch (error) {
    throw systemCode(error) === 'EEXIST' ? new RetryCall() : error;
  }
}
