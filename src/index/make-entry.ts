import { LIMITS } from '../base/limits';
import { runPaced } from '../base/pace';
import { extensionOf, isNote } from '../base/paths';
import type { DiskFile } from '../disk/disk';
import { parseCanvas } from '../markdown/canvas';
import { withoutShapes } from '../markdown/drawing';
import { EMPTY_NOTE, parseNote, parseNoteInSteps } from '../markdown/parse';
import type { Entry } from './entry';

export type Content = Pick<Entry, 'text' | 'note'>;

const LONG_NOTE_BYTES = 65_536;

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

export function contentOf({ path, bytes }: Pick<DiskFile, 'path' | 'bytes'>, known: Content | undefined): Content {
  if (!bytes || bytes.length > LIMITS.noteBytes || !isNote(path)) return { text: '', note: EMPTY_NOTE };
  if (extensionOf(path) === 'canvas') return parseCanvas(bytes.toString());
  const text = withoutShapes(bytes.toString());
  return text === known?.text ? known : { text, note: parseNote(text) };
}

export function isLongNote({ path, bytes }: DiskFile): boolean {
  return bytes !== undefined && bytes.length > LONG_NOTE_BYTES && extensionOf(path) === 'md';
}

/** A long note's content, parsed with pauses. */
export async function parseLongNote({ bytes }: DiskFile, known: Content | undefined): Promise<Content> {
  const text = withoutShapes(bytes?.toString() ?? '');
  return text === known?.text ? known : { text, note: await runPaced(parseNoteInSteps(text)) };
}

/** Bytes that are not on disk, parsed as far as the rules and links need. */
export function parsedFile(path: string, bytes: Buffer, known?: Content): Content & Pick<Entry, 'path' | 'size'> {
  return { path, size: bytes.length, ...contentOf({ path, bytes }, known) };
}
