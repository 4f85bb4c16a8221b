import fs from 'node:fs';
import { systemCode } from '../base/errors';
import { briefly } from '../base/retry';
import { identityOf, isSameFile } from './identity';
import { Locator, type Located } from './locator';
import { mayBePlaceholder, Placeholders } from './placeholders';
import {
  close,
  lstat,
  lstatExactly,
  openInBackground,
  readBytes,
  readBytesInBackground,
  unless,
  unlessOutOfReach,
} from './system';

export type { Located };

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
  private readonly locator: Locator;
  /** False on a drive that makes up a new number each time it is asked. */
  private readonly keepsInodes: boolean;
  private readonly placeholders = new Placeholders<DiskFile>();
  private readonly namesDescriptors = process.platform === 'linux' && fs.existsSync('/proc/self/fd');

  constructor(root: string) {
    this.locator = new Locator(root);
    this.root = this.locator.root;
    this.keepsInodes = new Set([1, 2].map(() => briefly(() => lstatExactly(this.root)?.ino))).size === 1;
  }

  /** Where `path` really leads, if that is in the vault. Letter case counts, on every platform alike. */
  locate(path: string): Located | undefined {
    return unlessOutOfReach(() => this.locator.follow(path));
  }

  /** Like `locate`, but through no symlink, and a folder that may not be entered is an error. */
  locateExactly(path: string): Located | undefined {
    const located = this.locator.follow(path);
    return located?.path === path ? located : undefined;
  }

  get masksCase(): boolean {
    return this.locator.masksCase;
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

  /** A file without its bytes, and without opening it. Undefined for all that `open` would refuse. */
  look(located: Located): DiskFile | undefined {
    const stats = lstatExactly(located.file);
    const isPlain = stats !== undefined && stats.isFile() && stats.nlink <= 1;
    return isPlain && this.locator.leadsToItself(located.file) ? this.describe(located, stats, undefined) : undefined;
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
    if (!this.locator.leadsToItself(located.file)) return undefined;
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
    const spelled = this.locator.relative(file);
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

  private isAt(fd: number, stats: fs.BigIntStats, file: string): boolean {
    // Linux gives the path of an open descriptor, so a link swapped in after the check cannot deceive this.
    if (this.namesDescriptors) return this.locator.isSamePath(fs.readlinkSync(`/proc/self/fd/${fd}`), file);
    return isSameFile(fd, stats, lstatExactly(file)) && this.locator.leadsToItself(file);
  }

  private removeCreated(fd: number, stats: fs.BigIntStats, file: string): void {
    const created = this.namesDescriptors ? fs.readlinkSync(`/proc/self/fd/${fd}`) : file;
    const now = lstatExactly(created);
    if (Number(now?.size) === 0 && isSameFile(fd, stats, now)) fs.unlinkSync(created);
  }
}

/** The `ctime` of the file with this identity. */
export function birthOf(identity: string): number {
  return Number(identity.slice(identity.indexOf(' ') + 1, -6));
}
