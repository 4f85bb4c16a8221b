import { isUtf8 } from 'node:buffer';
import { revisionOf, textOf } from '../base/bytes';
import { GateError, invalidArgument, toGateError } from '../base/errors';
import { LIMITS } from '../base/limits';
import type { Disk, DiskFile } from '../disk/disk';
import type { Access } from '../policy/access';
import { tagDenial } from '../policy/rights';
import type { Entry } from './entry';
import { makeEntry } from './make-entry';
import type { Tables } from './tables';

/** A visible file as it was read just now, under the path that the caller asked for. */
export class OpenFile {
  private made?: Entry;

  constructor(
    readonly path: string,
    private readonly file: DiskFile,
    private readonly known: Entry | undefined,
  ) {}

  get entry(): Entry {
    return (this.made ??= { ...makeEntry(this.file, this.known), path: this.path });
  }

  get isTooLarge(): boolean {
    return this.file.bytes === undefined;
  }

  get bytes(): Buffer {
    if (this.file.bytes) return this.file.bytes;
    const sizes = `${this.file.size} bytes; the limit is ${LIMITS.fileBytes}`;
    throw new GateError('too_large', `${JSON.stringify(this.path)} holds ${sizes}.`);
  }

  get revision(): string {
    return revisionOf(this.bytes);
  }

  /** Undefined when the bytes are not UTF-8 text. */
  get text(): string | undefined {
    return this.bytes.includes(0) ? undefined : textOf(this.bytes);
  }

  requireRevision(expected: string | undefined): void {
    if (expected === undefined || expected === this.revision) return;
    throw new GateError('conflict', `${JSON.stringify(this.path)} no longer has that revision. Read it again first.`);
  }

  /** The text of a file that is about to be edited or parsed. */
  requireText(): string {
    const { text, path } = this;
    if (text !== undefined) return text;
    const cause = isUtf8(this.bytes) ? 'holds a NUL character, which UTF-8 text does not' : 'is not UTF-8 text';
    throw invalidArgument(`${JSON.stringify(path)} ${cause}, so it cannot be handled as text.`);
  }
}

/** Why a path gave no file. `denial` is the rule that hid it, for the owner alone. */
export interface Absent {
  denial?: string;
}

export interface FileSource {
  /** Where `path` really leads. */
  realPath(path: string): string | undefined;
  /** The file at a real path. */
  read(path: string): DiskFile | undefined;
}

/** Reads from the disk as it is now. `realPath` and then `read` resolve the path once. */
export function diskSource(disk: Disk): FileSource {
  let last: ReturnType<Disk['locate']>;
  return {
    realPath: (path) => (last = disk.locate(path))?.path,
    read(path) {
      const place = last?.path === path ? last : disk.locateExactly(path);
      last = undefined;
      const file = place && disk.read(place, LIMITS.fileBytes);
      return typeof file === 'object' ? file : undefined;
    },
  };
}

/** The one way to a file's bytes: the path as asked and its real path must both be readable, and its tags too. */
export function openVisible(
  source: FileSource,
  tables: Tables,
  access: Access,
  path: string,
): { opened: OpenFile; file: DiskFile } | Absent {
  if (!access.allows('read', path)) return { denial: access.decide('read', path).reason };
  const real = source.realPath(path);
  if (real === undefined) return {};
  if (real !== path && !access.allows('read', real)) {
    return { denial: `it is a link to a denied path: ${access.decide('read', real).reason}` };
  }
  let file: DiskFile | undefined;
  try {
    file = source.read(real);
  } catch (error) {
    // A file that cannot be read may carry a hidden tag, and then even its presence is a secret.
    if (access.hideTags.length > 0) return { denial: 'hideTags is set, and this file cannot be read' };
    throw toGateError(error);
  }
  if (!file) return {};
  const opened = new OpenFile(path, file, tables.get(real));
  const denial = access.hideTags.length > 0 ? tagDenial(access, { ...opened.entry, path: real }) : undefined;
  return denial === undefined ? { opened, file } : { denial };
}
