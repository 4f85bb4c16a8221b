import { decodeInSteps, digestOf, keepText, LONG_BYTES } from '../base/bytes';
import { LIMITS } from '../base/limits';
import { runAtOnce, runPaced, type Steps } from '../base/pace';
import { extensionOf, isNote } from '../base/paths';
import type { DiskFile } from '../disk/disk';
import { parseCanvas, parseLongCanvas } from '../markdown/canvas';
import { withoutShapes } from '../markdown/drawing';
import { prepareTags } from '../markdown/hidden-tags';
import type { Note } from '../markdown/note';
import { EMPTY_NOTE, parseNote, parseNoteInSteps } from '../markdown/parse';
import type { Entry } from './entry';

export type Content = Pick<Entry, 'text' | 'note'>;

type Read = Pick<DiskFile, 'path' | 'bytes'>;

/** The content of long notes, for as long as their bytes are in use. */
const contents = new WeakMap<Buffer, Content>();
/** The digest of the bytes that a long note's text spells. Hashing them again is far quicker than decoding them. */
const digests = new WeakMap<Note, string>();

/** The entry for a file as it was just read. The structure of `known` is reused when its text is the same. */
export function makeEntry(file: DiskFile, known: Content | undefined): Entry {
  return entryOf(file, contentOf(file, known), -1);
}

export function entryOf(file: DiskFile, { text, note }: Content, id: number): Entry {
  return {
    id,
    path: file.path,
    size: file.size,
    mtime: file.mtime,
    ctime: file.ctime,
    changed: file.changed,
    inode: file.inode,
    text,
    note,
  };
}

export function contentOf(file: Read, known: Content | undefined): Content {
  const { path, bytes } = file;
  if (isLongNote(file)) return runAtOnce(contentInSteps(file, known));
  if (!bytes || bytes.length > LIMITS.noteBytes || !isNote(path)) return { text: '', note: EMPTY_NOTE };
  if (extensionOf(path) === 'canvas') return parseCanvas(bytes.toString());
  const text = withoutShapes(bytes.toString());
  return text === known?.text ? known : { text, note: parseNote(text) };
}

/** `contentOf`, with pauses in a long note. Afterwards `contentOf` has nothing to do for the same bytes. */
export function* contentInSteps(file: Read, known: Content | undefined): Steps<Content> {
  if (!isLongNote(file)) return contentOf(file, known);
  const { bytes } = file;
  if (extensionOf(file.path) === 'canvas') return yield* parseLongCanvas(bytes, known);
  let content = contents.get(bytes);
  if (content) return content;
  yield;
  recallText(bytes, known);
  const whole = yield* decodeInSteps(bytes);
  const text = withoutShapes(whole);
  content = text === known?.text ? known : yield* prepareTags({ text, note: yield* parseNoteInSteps(text) });
  contents.set(bytes, content);
  if (text === whole) digests.set(content.note, digestOf(bytes));
  return content;
}

/** Spares the decoding of bytes that `known` was made from. */
export function recallText(bytes: Buffer, known: Content | undefined): void {
  const digest = known && digests.get(known.note);
  if (known && digest !== undefined && digest === digestOf(bytes)) keepText(bytes, known.text);
}

export function isLongNote(file: Read): file is Read & { bytes: Buffer } {
  const length = file.bytes?.length ?? 0;
  return length > LONG_BYTES && length <= LIMITS.noteBytes && isNote(file.path);
}

/** A long note's content, parsed with pauses. */
export function parseLongNote(file: Read, known: Content | undefined): Promise<Content> {
  return runPaced(contentInSteps(file, known));
}

/** Bytes that are not on disk, parsed as far as the rules and links need. */
export function* parsedFile(
  path: string,
  bytes: Buffer,
  known?: Content,
): Steps<Content & Pick<Entry, 'path' | 'size'>> {
  const { text, note } = yield* contentInSteps({ path, bytes }, known);
  return { path, size: bytes.length, text, note };
}
