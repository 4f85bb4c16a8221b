import { append } from '../base/lists';
import { mapInSteps, runAtOnce, type Steps } from '../base/pace';
import { linkKey } from '../base/paths';
import { ownCopy } from '../base/unicode';
import { holdsBase } from '../markdown/bases';
import type { Link, Note } from '../markdown/note';
import type { Entry } from './entry';

const NO_FILES: readonly Entry[] = [];
const NO_LINKERS: ReadonlyMap<Entry, readonly Link[]> = new Map();

const MANY_LINKS = 1000;

type LinksByKey = ReadonlyMap<string, readonly Link[]>;

const kept = new WeakMap<Note, LinksByKey>();

/** A note's links to other files, by `linkKey`. */
export function linksByKey(note: Note): LinksByKey {
  return runAtOnce(linksByKeyInSteps(note));
}

/** Those of a note with many links are kept, so that a table can then take the note in or out in one short step. */
export function* linksByKeyInSteps(note: Note): Steps<LinksByKey> {
  const known = kept.get(note);
  if (known) return known;
  const byKey = new Map<string, Link[]>();
  yield* mapInSteps(note.links, (link) => {
    if (link.target !== '') append(byKey, linkKey(link.target), link);
  });
  if (note.links.length > MANY_LINKS) kept.set(note, byKey);
  return byKey;
}

/** Files and links by name. Links are kept unresolved, because where one leads depends on who is looking. */
export class LinkTable {
  /** The files that may name others in Bases expressions, which are not parsed until a change asks. */
  readonly bases = new Set<Entry>();
  private readonly files = new Map<string, Entry[]>();
  private readonly links = new Map<string, Map<Entry, readonly Link[]>>();

  named(key: string): readonly Entry[] {
    return this.files.get(key) ?? NO_FILES;
  }

  /** The notes that link to that name, each with those links. */
  linkers(key: string): ReadonlyMap<Entry, readonly Link[]> {
    return this.links.get(key) ?? NO_LINKERS;
  }

  add(entry: Entry): void {
    append(this.files, linkKey(entry.path), entry);
    if (holdsBase(entry)) this.bases.add(entry);
    for (const [key, links] of linksByKey(entry.note)) {
      let linkers = this.links.get(key);
      if (!linkers) this.links.set(ownCopy(key), (linkers = new Map<Entry, readonly Link[]>()));
      linkers.set(entry, links);
    }
  }

  remove(entry: Entry): void {
    this.bases.delete(entry);
    const name = linkKey(entry.path);
    const others = this.named(name).filter((other) => other !== entry);
    if (others.length > 0) this.files.set(name, others);
    else this.files.delete(name);
    for (const key of linksByKey(entry.note).keys()) {
      const linkers = this.links.get(key);
      if (linkers?.delete(entry) && linkers.size === 0) this.links.delete(key);
    }
  }
}
