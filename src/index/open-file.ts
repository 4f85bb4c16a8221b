import { isUtf8 } from 'node:buffer';
import { plainText, plainTextInSteps, revisionOf } from '../base/bytes';
import { diskError, GateError, invalidArgument } from '../base/errors';
import { LIMITS } from '../base/limits';
import { runPaced } from '../base/pace';
import type { Reason } from '../base/reason';
import { briefly, NotDownloaded } from '../base/retry';
import type { Disk, DiskFile } from '../disk/disk';
import type { Access } from '../policy/access';
import { tagDenial, type Judged } from '../policy/rights';
import type { Entry } from './entry';
import { isLongNote, makeEntry, parseLongNote, recallText } from './make-entry';

const TAGS_UNKNOWN: Reason = { kind: 'tags-unknown' };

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

  /** Parses a long note with pauses, so that `entry` need not parse it in one go. */
  async parsed(): Promise<this> {
    if (isLongNote(this.file)) await parseLongNote(this.file, this.known);
    return this;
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
    recallText(this.bytes, this.known);
    return plainText(this.bytes);
  }

  /** `text`, with pauses in a long file. */
  textPaced(): Promise<string | undefined> {
    recallText(this.bytes, this.known);
    return runPaced(plainTextInSteps(this.bytes));
  }

  requireRevision(expected: string | undefined): void {
    if (expected === undefined || expected === this.revision) return;
    const message = `${JSON.stringify(this.path)} no longer has that revision. Read it again first.`;
    throw Object.assign(new GateError('conflict', message), { subject: this.path });
  }

  /** `requireText`, with pauses in a long file. */
  async readText(): Promise<string> {
    return (await this.textPaced()) ?? this.requireText();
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
  denial?: Reason;
}

export interface Found {
  opened: OpenFile;
  file: DiskFile;
}

export type Opening = Found | Absent;

export interface FileSource {
  /** Where `path` really leads. */
  realPath(path: string): string | undefined;
  /** The file at a real path. */
  read(path: string): DiskFile | undefined;
}

/** What keeps files from a caller though no rule names them. */
export interface Holds {
  denial(access: Access, path: string): Reason | undefined;
  /** Notes a version that came from the disk, so that it is judged before any answer leaves. */
  wasRead(file: DiskFile): void;
  /** Resolves once every file in the index has been judged. */
  current(): Promise<void>;
}

/** Reads from the disk as it is now. `realPath` and then `read` resolve the path once. */
export function diskSource(disk: Disk, holds: Holds): FileSource {
  let last: ReturnType<Disk['locate']>;
  return {
    realPath: (path) => (last = disk.locate(path))?.path,
    read(path) {
      const place = last?.path === path ? last : disk.locateExactly(path);
      last = undefined;
      const file = place && disk.read(place, LIMITS.fileBytes);
      if (typeof file !== 'object') return undefined;
      holds.wasRead(file);
      return file;
    },
  };
}

/** The one read decision: why `access` may not read this version of the file at this real path, if it may not. */
export function readDenial(access: Access, holds: Holds, file: Judged): Reason | undefined {
  return pathDenial(access, file.path) ?? holds.denial(access, file.path) ?? tagDenial(access, file);
}

function pathDenial(access: Access, path: string): Reason | undefined {
  return access.allows('read', path) ? undefined : access.decide('read', path).reason;
}

/**
 * The one way to a file's bytes. It makes the read decision in steps, so that a denied path is never opened.
 * @param indexed The index's entry at a real path, which spares a parse.
 */
export function openVisible(
  source: FileSource,
  access: Access,
  holds: Holds,
  path: string,
  indexed?: (path: string) => Entry | undefined,
): Opening {
  const asAsked = pathDenial(access, path);
  const real = asAsked || path === '' ? undefined : source.realPath(path);
  if (real === undefined) return { denial: asAsked };
  const because = real === path ? undefined : pathDenial(access, real);
  if (because) return { denial: { kind: 'link', target: real, because } };
  let file: DiskFile | undefined;
  try {
    // Below, an error must look like absence, so the dispatch will not try again.
    file = access.hideTags.length > 0 ? briefly(() => source.read(real)) : source.read(real);
  } catch (error) {
    if (error instanceof NotDownloaded) throw error;
    // A file that cannot be read may carry a hidden tag, and then even its presence is a secret.
    const denial = holds.denial(access, real) ?? (access.hideTags.length > 0 ? TAGS_UNKNOWN : undefined);
    if (denial) return { denial };
    throw diskError(error, `read ${JSON.stringify(path)}`);
  }
  if (!file) return {};
  // A hold is asked for after the read, which has it judged anew if another file has taken the held one's place.
  const held = holds.denial(access, real);
  if (held) return { denial: held };
  const opened = new OpenFile(path, file, indexed?.(real));
  const denial = access.hideTags.length > 0 ? tagDenial(access, { ...opened.entry, path: real }) : undefined;
  return denial ? { denial } : { opened, file };
}
