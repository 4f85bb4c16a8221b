import type { Link, Note } from '../markdown/note';

/** What is known of one file at one moment. Never changed: a new version of the file is a new entry. */
export interface Entry {
  /** A small number, reused after the file is gone; -1 outside the catalogue. No reply may depend on it. */
  readonly id: number;
  readonly path: string;
  readonly size: number;
  /** Milliseconds since the epoch. */
  readonly mtime: number;
  /** Creation time, likewise. */
  readonly ctime: number;
  /** When its content, name or attributes last changed. Unlike `mtime`, no program can set it. Never shown. */
  readonly changed: number;
  /** As in `DiskFile`. Never shown. */
  readonly inode: string;
  /** A note's text as saved, a drawing's without its shapes, or a canvas as cards and edges. Empty for other and over-large files. */
  readonly text: string;
  /** The structure of `text`. Empty where `text` is. */
  readonly note: Note;
}

/** Tells one version of a file from another without reading either. */
export type Version = Pick<Entry, 'size' | 'mtime' | 'changed'>;

export function isSameVersion(a: Version, b: Version): boolean {
  return a.size === b.size && a.mtime === b.mtime && a.changed === b.changed;
}

export interface Backlink {
  source: Entry;
  link: Link;
}
