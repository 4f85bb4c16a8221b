import fs from 'node:fs';
import { sep } from 'node:path';
import { GateError, systemCode } from '../base/errors';
import { foldCase } from '../base/paths';
import { briefly } from '../base/retry';
import { identityOf, isSameFile } from './identity';
import { mayBePlaceholder, Placeholders } from './placeholders';
import {
  close,
  lstat,
  lstatExactly,
  openInBackground,
  readBytes,
  readBytesInBackground,
  readdir,
  unless,
  unlessAbsent,
  unlessOutOfReach,
} from './system';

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
  /** When the file was created. */
  ctime: number;
  /** When its content, name or attributes last changed, as the system records it. Programs cannot set this. */
  changed: number;
  mode: number;
  /** In digits, and `0` where unknown. Only a hint: disks use numbers again, and some number a file anew. */
  inode: string;
  /** Stays with a file when it is renamed or written in place. A file that takes its name has another. */
  identity?: string;
  /** Absent when the file is larger than the reader asked for. */
  bytes: Buffer | undefined;
}

/** Why a file is not served although its name is there. */
export type Refusal = 'hard link' | 'special' | 'gone';

interface Opened {
  fd: number;
  stats: fs.BigIntStats;
}

const { O_RDONLY, O_EXCL, O_NOFOLLOW = 0, O_NONBLOCK = 0 } = fs.constants;
const CAREFULLY = O_NOFOLLOW | O_NONBLOCK;
const NO_FILE = ['ENOENT', 'ENOTDIR', 'ELOOP', 'EISDIR', 'ENXIO'];

/** The gate to one vault's files. Nothing outside the vault, and nothing but a regular file with one name, passes. */
export class Disk {
  readonly root: string;
  /** Told of a file that was asked for and turned out to have a second name, which no watcher reports. */
  onHardLink?: (path: string) => void;
  /** Set once a rename that only changes letter case has done nothing, as both names were taken for one file. */
  skipsCaseRenames = false;
  private readonly prefix: string;
  /** False on a drive that makes up a new number each time it is asked. */
  private readonly keepsInodes: boolean;
  private readonly placeholders = new Placeholders<DiskFile>();
  private masks?: boolean;
  private readonly namesDescriptors = process.platform === 'linux' && fs.existsSync('/proc/self/fd');
  private resolve: (file: string) => string = (file) => fs.realpathSync.native(file);

  constructor(root: string) {
    if (!unlessAbsent(() => briefly(() => fs.statSync(root)))?.isDirectory()) {
      throw new GateError('invalid_argument', `The vault folder ${JSON.stringify(root)} does not exist.`);
    }
    try {
      this.root = this.resolve(root);
    } catch {
      // As on rclone's drives. Node's own realpath follows every link, but repeats the spelling that it is given.
      this.resolve = (file) => fs.realpathSync(file);
      this.masks = true;
      this.root = this.resolve(root);
    }
    this.prefix = this.root.endsWith(sep) ? this.root : this.root + sep;
    this.keepsInodes = briefly(() => lstatExactly(this.root)?.ino === lstatExactly(this.root)?.ino);
  }

  /** Where `path` really leads, if that is in the vault. Letter case counts, on every platform alike. */
  locate(path: string): Located | undefined {
    return unlessOutOfReach(() => this.follow(path));
  }

  /** Like `locate`, but through no symlink, and a folder that may not be entered is an error. */
  locateExactly(path: string): Located | undefined {
    const located = this.follow(path);
    return located?.path === path ? located : undefined;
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
    return (this.masks = this.realpath(this.prefix + swapped) === this.prefix + swapped);
  }

  /**
   * Opens a located file, and proves that the descriptor is the file at that path. The caller closes it. A file that
   * was created but is refused is removed again.
   */
  open(located: Located, flags: number, mode?: number): Opened | Refusal {
    const fd = unless(NO_FILE, () => fs.openSync(located.file, flags | CAREFULLY, mode));
    return fd === undefined ? 'gone' : this.check(located, fd, flags);
  }

  /**
   * Reads on the checked descriptor. A file of more than `maxBytes` comes without its bytes. Throws `NotDownloaded`
   * rather than wait for the cloud.
   */
  read(located: Located, maxBytes: number): DiskFile | Refusal {
    const remote = this.placeholder(located, maxBytes);
    if (remote) return remote;
    const opened = this.open(located, O_RDONLY);
    if (typeof opened === 'string') return opened;
    const { fd, stats } = opened;
    try {
      return this.describe(located, stats, stats.size > maxBytes ? undefined : readBytes(fd, Number(stats.size)));
    } finally {
      close(fd);
    }
  }

  /** Like `read`, off the main thread. */
  async readLocal(located: Located, maxBytes: number): Promise<DiskFile | Refusal> {
    return this.placeholder(located, maxBytes) ?? this.readInBackground(located, maxBytes);
  }

  /** Like `readLocal`, but it downloads a placeholder, however long that takes. */
  readInBackground(located: Located, maxBytes: number): Promise<DiskFile | Refusal> {
    const began = performance.now();
    return this.inBackground(located, async ({ fd, stats }) => {
      if (stats.size > maxBytes) return this.describe(located, stats, undefined);
      const file = this.describe(located, stats, await readBytesInBackground(fd, Number(stats.size)));
      const now = mayBePlaceholder(stats) ? lstat(located.file) : undefined;
      if (now) this.placeholders.wasRead(located.file, now, file, performance.now() - began);
      return file;
    });
  }

  /**
   * The first `length` bytes, read off the main thread, with the whole file's `size`. What may be a placeholder is not
   * downloaded, and comes without bytes.
   */
  async readStart(located: Located, length: number): Promise<DiskFile | Refusal> {
    return (
      this.placeholder(located, -1) ??
      this.inBackground(located, async ({ fd, stats }) => {
        const file = this.describe(located, stats, undefined);
        return { ...file, bytes: await readBytesInBackground(fd, Math.min(length, file.size)) };
      })
    );
  }

  /** Closes a descriptor that it refuses. */
  private check(located: Located, fd: number, flags: number): Opened | Refusal {
    let refusal: Refusal | undefined = 'gone';
    try {
      const stats = fs.fstatSync(fd, { bigint: true });
      if (!stats.isFile()) refusal = 'special';
      else if (stats.nlink > 1) refusal = 'hard link';
      else if (this.isAt(fd, stats, located.file)) refusal = undefined;
      if (refusal === 'hard link') this.onHardLink?.(located.path);
      if (refusal && flags & O_EXCL) this.removeCreated(fd, stats, located.file);
      return refusal ?? { fd, stats };
    } finally {
      if (refusal) close(fd);
    }
  }

  private async inBackground(
    located: Located,
    use: (opened: Opened) => Promise<DiskFile>,
  ): Promise<DiskFile | Refusal> {
    const fd = await openInBackground(located.file, O_RDONLY | CAREFULLY).catch((error: unknown) => {
      if (!NO_FILE.includes(systemCode(error) ?? '')) throw error;
    });
    const opened = fd === undefined ? 'gone' : this.check(located, fd, O_RDONLY);
    return typeof opened === 'string' ? opened : use(opened).finally(() => close(opened.fd));
  }

  /** What may be a placeholder, without opening it, since that can start its download. Undefined for any other file. */
  private placeholder(located: Located, maxBytes: number): DiskFile | undefined {
    const named = lstat(located.file);
    if (!named?.isFile() || named.nlink !== 1 || !mayBePlaceholder(named)) return undefined;
    if (!this.isSamePath(this.realpath(located.file), located.file)) return undefined;
    const stats = named.size > maxBytes ? lstatExactly(located.file) : undefined;
    if (stats) return this.describe(located, stats, undefined);
    return this.placeholders.downloaded(located.file, named, () => this.readInBackground(located, maxBytes));
  }

  /** Changes with whatever is at a real path. */
  stampOf(path: string): string {
    const stats = this.statsAt(path);
    return stats ? `${stats.ino} ${stats.size} ${stats.mtimeNs} ${stats.ctimeNs}` : '';
  }

  /** The `identity` of the file at a real path. */
  identify(path: string): string | undefined {
    const stats = this.statsAt(path);
    return stats && this.keepsInodes ? identityOf(stats) : undefined;
  }

  private statsAt(path: string): fs.BigIntStats | undefined {
    const located = this.locateExactly(path);
    return located && lstatExactly(located.file);
  }

  private describe({ path, file }: Located, stats: fs.BigIntStats, bytes: Buffer | undefined): DiskFile {
    const spelled = this.relative(file);
    return {
      path,
      spelled: spelled === path ? undefined : spelled,
      size: bytes?.length ?? Number(stats.size),
      mtime: Number(stats.mtimeMs),
      ctime: Number(stats.birthtimeMs || stats.mtimeMs),
      changed: Number(stats.ctimeMs),
      mode: Number(stats.mode) & 0o7777,
      inode: this.keepsInodes ? String(stats.ino) : '0',
      identity: this.keepsInodes ? identityOf(stats) : undefined,
      bytes,
    };
  }

  private follow(path: string): Located | undefined {
    if (path === '') return { path, file: this.root };
    // On Windows a colon names a stream of another file.
    if (sep === '\\' && path.includes(':')) return undefined;
    const file = this.realpath(this.prefix + path) ?? this.locateOtherForm(path);
    if (!file?.startsWith(this.prefix)) return undefined;
    const real = this.relative(file).normalize('NFC');
    if (real !== path && (real.includes('\\') || foldCase(real) === foldCase(path))) return undefined;
    return this.masksCase && !this.isSpelledSo(file) ? undefined : { path: real, file };
  }

  private relative(file: string): string {
    return file.slice(this.prefix.length).replaceAll(sep, '/');
  }

  private isSpelledSo(file: string): boolean {
    const names = this.relative(file).split('/');
    return names.every((name, depth) => {
      const listed = unlessAbsent(() => fs.readdirSync(this.prefix + names.slice(0, depth).join(sep))) ?? [];
      return listed.includes(name) || listed.includes(name.normalize('NFD'));
    });
  }

  private isAt(fd: number, stats: fs.BigIntStats, file: string): boolean {
    // Linux gives the path of an open descriptor, so a link swapped in after the check cannot deceive this.
    if (this.namesDescriptors) return this.isSamePath(fs.readlinkSync(`/proc/self/fd/${fd}`), file);
    return isSameFile(fd, stats, lstatExactly(file)) && this.isSamePath(this.realpath(file), file);
  }

  /** Some disks store a name in another Unicode form than the one that it was created with. */
  private isSamePath(real: string | undefined, file: string): boolean {
    return real === file || (!!real?.startsWith(this.prefix) && real.normalize('NFC') === file.normalize('NFC'));
  }

  private removeCreated(fd: number, stats: fs.BigIntStats, file: string): void {
    const created = this.namesDescriptors ? fs.readlinkSync(`/proc/self/fd/${fd}`) : file;
    const now = lstatExactly(created);
    if (Number(now?.size) === 0 && isSameFile(fd, stats, now)) fs.unlinkSync(created);
  }

  /** Finds a name that the disk holds in another Unicode form. */
  private locateOtherForm(path: string): string | undefined {
    if (/^[ -~]*$/.test(path)) return undefined;
    let file = this.root;
    for (const segment of path.split('/')) {
      const usual = [segment, segment.normalize('NFD')].find((form) => lstatExactly(file + sep + form));
      const name = usual ?? readdir(file).find((other) => other.normalize('NFC') === segment);
      if (name === undefined) return undefined;
      file += sep + name;
    }
    return this.realpath(file);
  }

  private realpath(file: string): string | undefined {
    // Both tests are cheaper than the exception of `realpath`. The second throws what the first takes for absence.
    return unlessAbsent(() =>
      fs.existsSync(file) || fs.statSync(file, { throwIfNoEntry: false }) ? this.resolve(file) : undefined,
    );
  }
}

/** The `ctime` of the file with this identity; 0 on a disk that keeps none. */
export function birthOf(identity: string): number {
  return Number(identity.slice(identity.indexOf(' ') + 1, -6));
}
