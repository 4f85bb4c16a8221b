import { append } from '../base/lists';
import { linkKey } from '../base/paths';
import { holdsBase } from '../markdown/bases';
import type { Link } from '../markdown/note';
import type { Entry } from './entry';

const NO_FILES: readonly Entry[] = [];
const NO_LINKERS: ReadonlyMap<Entry, readonly Link[]> = new Map();

/** Files and links by name. Links are kept unresolved, because where one leads depends on who is looking. */
export class LinkTable {
  /** The files that may name others in Bases expressions, which are not parsed until a change asks. */
  readonly bases = new Set<Entry>();
  private readonly files = new Map<string, Entry[]>();
  private readonly links = new Map<string, Map<Entry, Link[]>>();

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
    for (const link of entry.note.links) {
      if (link.target === '') continue;
      const key = linkKey(link.target);
      let linkers = this.links.get(key);
      // A key is copied, as a slice of a note's text would keep that whole text alive.
      if (!linkers)
        this.links.set(Buffer.from(key, 'utf16le').toString('utf16le'), (linkers = new Map<Entry, Link[]>()));
      append(linkers, entry, link);
    }
  }

  remove(entry: Entry): void {
    this.bases.delete(entry);
    const name = linkKey(entry.path);
    const others = this.named(name).filter((other) => other !== entry);
    if (others.length > 0) this.files.set(name, others);
    else this.files.delete(name);
    for (const link of entry.note.links) {
      const key = linkKey(link.target);
      const linkers = this.links.get(key);
      if (linkers?.delete(entry) && linkers.size === 0) this.links.delete(key);
    }
  }
}
