import fs from 'node:fs';
import { sep } from 'node:path';
import { GateError } from '../base/errors';
import { foldCase } from '../base/paths';
import { briefly } from '../base/retry';
import { lstatExactly, readdir, unlessAbsent } from './system';

/** A file or folder inside the vault, with every link resolved. */
export interface Located {
  /** Vault-relative and in NFC: what the ACL judges. */
  path: string;
  /** Absolute, as the disk spells it. */
  file: string;
}

/** Turns a vault's paths into the disk's, through links, letter case and Unicode forms. It opens nothing. */
export class Locator {
  readonly root: string;
  private readonly prefix: string;
  private masks?: boolean;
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

  /** Where `path` really leads, if that is in the vault. A folder that may not be entered is an error. */
  follow(path: string): Located | undefined {
    if (path === '') return { path, file: this.root };
    // On Windows a colon names a stream of another file.
    if (sep === '\\' && path.includes(':')) return undefined;
    const file = this.realpath(this.prefix + path) ?? this.locateOtherForm(path);
    if (!file?.startsWith(this.prefix)) return undefined;
    const real = this.relative(file).normalize('NFC');
    if (real !== path && (real.includes('\\') || foldCase(real) === foldCase(path))) return undefined;
    return this.masksCase && !this.isSpelledSo(file) ? undefined : { path: real, file };
  }

  relative(file: string): string {
    return file.slice(this.prefix.length).replaceAll(sep, '/');
  }

  /** Some disks store a name in another Unicode form than the one that it was created with. */
  isSamePath(real: string | undefined, file: string): boolean {
    return real === file || (!!real?.startsWith(this.prefix) && real.normalize('NFC') === file.normalize('NFC'));
  }

  /** Whether no link lies on the way to `file`. */
  leadsToItself(file: string): boolean {
    return this.isSamePath(this.realpath(file), file);
  }

  private isSpelledSo(file: string): boolean {
    const names = this.relative(file).split('/');
    return names.every((name, depth) => {
      const listed = unlessAbsent(() => fs.readdirSync(this.prefix + names.slice(0, depth).join(sep))) ?? [];
      return listed.includes(name) || listed.includes(name.normalize('NFD'));
    });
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
