import fs from 'node:fs';
import { sep } from 'node:path';
import { GateError, systemCode } from '../base/errors';
import { foldCase } from '../base/paths';

/** A file or folder inside the vault, with every link resolved. */
export interface Located {
  /** Vault-relative and in NFC: what the ACL judges. */
  path: string;
  /** Absolute, as the disk spells it. */
  file: string;
}

export interface DiskFile {
  /** The real path, which differs from the one asked for when that leads through a symlink. */
  path: string;
  /** The disk's own spelling of `path`, where that is not NFC. */
  spelled?: string;
  size: number;
  mtime: number;
  ctime: number;
  mode: number;
  inode: number;
  /** Absent when the file is larger than the reader asked for. */
  bytes: Buffer | undefined;
}

/** Why a file is not served although its name is there. */
export type Refusal = 'hard link' | 'special' | 'gone';

const { O_RDONLY, O_NOFOLLOW = 0, O_NONBLOCK = 0 } = fs.constants;

/** The gate to one vault's files. Nothing outside the vault, and nothing but a regular file with one name, passes. */
export class Disk {
  readonly root: string;
  private readonly prefix: string;
  private masks?: boolean;
  private readonly namesDescriptors = fs.existsSync('/proc/self/fd');

  constructor(root: string) {
    const real = realpath(root);
    if (real === undefined || !fs.statSync(real).isDirectory()) {
      throw new GateError('invalid_argument', `The vault folder ${JSON.stringify(root)} does not exist.`);
    }
    this.root = real;
    this.prefix = real.endsWith(sep) ? real : real + sep;
  }

  /** Where `path` really leads, if that is in the vault. Letter case counts, on every platform alike. */
  locate(path: string): Located | undefined {
    if (path === '') return { path, file: this.root };
    // On Windows a colon names a stream of another file.
    if (sep === '\\' && path.includes(':')) return undefined;
    const file = realpath(this.prefix + path) ?? this.locateOtherForm(path);
    if (!file?.startsWith(this.prefix)) return undefined;
    const real = this.relative(file).normalize('NFC');
    if (real !== path && (real.includes('\\') || foldCase(real) === foldCase(path))) return undefined;
    return this.masksCase && !this.isSpelledSo(file) ? undefined : { path: real, file };
  }

  /** True on a disk that ignores case but whose `realpath` repeats the spelling asked for: exFAT and NTFS under Linux. */
  get masksCase(): boolean {
    if (this.masks !== undefined) return this.masks;
    const names = readdir(this.root);
    const swapped = names
      .flatMap((name) => [name.toUpperCase(), name.toLowerCase()])
      .find((name) => !names.includes(name));
    // A vault with no letter in any name yet cannot tell.
    if (swapped === undefined) return false;
    return (this.masks = realpath(this.prefix + swapped) === this.prefix + swapped);
  }

  /** Like `locate`, but through no symlink. */
  locateExactly(path: string): Located | undefined {
    const located = this.locate(path);
    return located?.path === path ? located : undefined;
  }

  /** Opens a located file, and proves that the descriptor is the file at that path. The caller closes it. */
  open(located: Located, flags: number, mode?: number): { fd: number; stats: fs.Stats } | Refusal {
    let fd: number;
    try {
      fd = fs.openSync(located.file, flags | O_NOFOLLOW | O_NONBLOCK, mode);
    } catch (error) {
      if (['ENOENT', 'ENOTDIR', 'ELOOP', 'EISDIR', 'ENXIO'].includes(systemCode(error) ?? '')) return 'gone';
      throw error;
    }
    let refusal: Refusal | undefined = 'gone';
    try {
      const stats = fs.fstatSync(fd);
      if (!stats.isFile()) refusal = 'special';
      else if (stats.nlink > 1) refusal = 'hard link';
      else if (this.isAt(fd, stats, located.file)) refusal = undefined;
      return refusal ?? { fd, stats };
    } finally {
      if (refusal) fs.closeSync(fd);
    }
  }

  /** Reads on the checked descriptor. A file of more than `maxBytes` comes without its bytes. */
  read(located: Located, maxBytes: number): DiskFile | Refusal {
    const opened = this.open(located, O_RDONLY);
    if (typeof opened === 'string') return opened;
    const { fd, stats } = opened;
    try {
      const spelled = this.relative(located.file);
      const bytes = stats.size <= maxBytes ? readBytes(fd, stats.size) : undefined;
      return {
        path: located.path,
        spelled: spelled === located.path ? undefined : spelled,
        size: bytes?.length ?? stats.size,
        mtime: Math.floor(stats.mtimeMs),
        ctime: Math.floor(stats.birthtimeMs || stats.mtimeMs),
        mode: stats.mode & 0o7777,
        inode: stats.ino,
        bytes,
      };
    } finally {
      fs.closeSync(fd);
    }
  }

  private relative(file: string): string {
    return file.slice(this.prefix.length).replaceAll(sep, '/');
  }

  private isSpelledSo(file: string): boolean {
    const names = this.relative(file).split('/');
    return names.every((name, depth) => readdir(this.prefix + names.slice(0, depth).join(sep)).includes(name));
  }

  private isAt(fd: number, stats: fs.Stats, file: string): boolean {
    // Linux gives the path of an open descriptor, so a link swapped in after the check cannot deceive this.
    if (this.namesDescriptors) return readlink(`/proc/self/fd/${fd}`) === file;
    const now = lstat(file);
    return now?.ino === stats.ino && now.dev === stats.dev && realpath(file) === file;
  }

  /** Finds a name that the disk holds in another Unicode form. */
  private locateOtherForm(path: string): string | undefined {
    if (/^[ -~]*$/.test(path)) return undefined;
    let file = this.root;
    for (const segment of path.split('/')) {
      const usual = [segment, segment.normalize('NFD')].find((form) => lstat(file + sep + form));
      const name = usual ?? readdir(file).find((other) => other.normalize('NFC') === segment);
      if (name === undefined) return undefined;
      file += sep + name;
    }
    return realpath(file);
  }
}

export function readBytes(fd: number, size: number, position = 0): Buffer {
  const bytes = Buffer.allocUnsafe(size);
  let filled = 0;
  for (let got = 1; filled < size && got > 0; filled += got) {
    got = fs.readSync(fd, bytes, filled, size - filled, position + filled);
  }
  return filled === size ? bytes : bytes.subarray(0, filled);
}

export function writeBytes(fd: number, bytes: Buffer, position: number): void {
  for (let done = 0; done < bytes.length;) done += fs.writeSync(fd, bytes, done, bytes.length - done, position + done);
}

/** What cannot be looked at is not there: no error may tell a caller about a path that it may not see. */
function orAbsent<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

export function lstat(file: string): fs.Stats | undefined {
  return orAbsent(() => fs.lstatSync(file, { throwIfNoEntry: false }));
}

/** Names in code-unit order. */
export function readdir(folder: string): string[] {
  return orAbsent(() => fs.readdirSync(folder).sort()) ?? [];
}

function readlink(file: string): string | undefined {
  return orAbsent(() => fs.readlinkSync(file));
}

function realpath(file: string): string | undefined {
  // `existsSync` is cheaper than the exception that `realpathSync` throws for a missing file.
  return fs.existsSync(file) ? orAbsent(() => fs.realpathSync.native(file)) : undefined;
}
