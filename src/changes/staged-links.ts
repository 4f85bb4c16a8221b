import { append } from '../base/lists';
import { letWatcherReport, Pacer } from '../base/pace';
import { comparePaths, isNote, isWithin, linkKey } from '../base/paths';
import { patiently } from '../base/retry';
import type { Entry } from '../index/entry';
import { makeEntry } from '../index/make-entry';
import { LinkResolver } from '../index/resolve';
import type { VisibleIndex } from '../index/visible-index';
import { holdsBase } from '../markdown/bases';
import { baseLinks, type Address } from '../markdown/relink';
import type { Transaction } from './transaction';

/** A draft's notes stay on the stage from call to call, and are parsed once. */
const parsed = new WeakMap<Buffer, Entry>();
const linksInBases = new WeakMap<Entry, Address[]>();

/** The files and links of a stage at one moment, both as they are and as the caller sees them. */
export class StagedLinks {
  private readonly staged = new Map<string, Entry>();
  private readonly stagedByKey = new Map<string, Entry[]>();
  private readonly replaced: Set<string>;

  private constructor(
    private readonly transaction: Transaction,
    private readonly index: VisibleIndex,
  ) {
    this.replaced = new Set(transaction.stage.overlay.keys());
  }

  static async of(transaction: Transaction): Promise<StagedLinks> {
    const links = new StagedLinks(transaction, await transaction.index());
    const { tables } = transaction;
    const pacer = new Pacer();
    for (const [path, staged] of transaction.stage.overlay) {
      const moved = typeof staged === 'string' ? tables.get(staged) : undefined;
      const file = moved && isNote(moved.path) === isNote(path) ? undefined : transaction.stage.read(path);
      const known = (file?.bytes && parsed.get(file.bytes)) ?? tables.get(path);
      const entry = file
        ? makeEntry(file, known?.path === path ? known : undefined)
        : moved && { ...moved, id: -1, path };
      if (file?.bytes && entry) parsed.set(file.bytes, entry);
      if (entry) links.staged.set(path, entry);
      if (entry) append(links.stagedByKey, linkKey(path), entry);
      if (pacer.due()) await pacer.pause();
    }
    return links;
  }

  /** Like `of`, for a change that must not miss a note that was saved just now. */
  static async current(transaction: Transaction): Promise<StagedLinks> {
    await letWatcherReport();
    return StagedLinks.of(transaction);
  }

  get(path: string): Entry | undefined {
    return this.replaced.has(path) ? this.staged.get(path) : this.transaction.tables.get(path);
  }

  sees(entry: Entry): boolean {
    return entry.id === -1 ? this.transaction.sees(entry) : this.index.get(entry.path) !== undefined;
  }

  /** The visible files below a folder, or the one at `path`, in path order. */
  visibleAt(path: string): Entry[] {
    const own = this.index.get(path);
    const indexed = (own ? [own] : []).concat(this.index.files(path)).filter((entry) => !this.replaced.has(entry.path));
    const staged = [...this.staged.values()].filter((entry) => isWithin(entry.path, path) && this.sees(entry));
    return staged.length > 0 ? indexed.concat(staged).sort((a, b) => comparePaths(a.path, b.path)) : indexed;
  }

  visibleBelow(folder: string): string[] {
    return this.visibleAt(folder)
      .map(({ path }) => path)
      .filter((path) => path !== folder);
  }

  /** A file's links, and after them the files that its bases name, as in `link("Books")`. */
  linksOf(entry: Entry): Address[] {
    const links = entry.note.links.map(({ target, subpath = '' }) => ({ target, subpath }));
    try {
      return holdsBase(entry) ? [...links, ...this.linksInBase(entry)] : links;
    } catch {
      // The base may be a hidden one, so that it cannot be read must not show in a reply.
      return links;
    }
  }

  private linksInBase(entry: Entry): Address[] {
    const text = (): string => entry.text || (this.transaction.stage.read(entry.path)?.bytes?.toString() ?? '');
    const links = linksInBases.get(entry) ?? baseLinks(entry.path, text());
    linksInBases.set(entry, links);
    return links;
  }

  private bases(): Entry[] {
    return [...this.transaction.tables.links.bases].filter(({ path }) => !this.replaced.has(path));
  }

  /** The notes, hidden ones too, that hold a link to one of these names. */
  async linkers(keys: ReadonlySet<string>): Promise<Set<Entry>> {
    const pacer = new Pacer();
    // The index does not hold the text of a base file, which may be busy or in the cloud, and `linksOf` cannot wait.
    for (const base of this.bases().filter((entry) => !linksInBases.has(entry))) {
      await patiently(() => this.linksInBase(base)).catch(() => undefined);
      if (pacer.due()) await pacer.pause();
    }
    const linkers = new Set<Entry>();
    for (const key of keys) {
      for (const entry of this.transaction.tables.links.linkers(key).keys()) {
        if (!this.replaced.has(entry.path)) linkers.add(entry);
      }
    }
    for (const entry of [...this.bases(), ...this.staged.values()]) {
      if (this.linksOf(entry).some((link) => keys.has(linkKey(link.target)))) linkers.add(entry);
    }
    return linkers;
  }

  /** Resolves links among the caller's files or among all, as they will be after `moves`. */
  resolver(whose: 'seen' | 'real', moves: ReadonlyMap<string, string> = new Map()): LinkResolver {
    const arrivals = new Map<string, string[]>();
    for (const to of moves.values()) append(arrivals, linkKey(to), to);
    return new LinkResolver((key) => {
      const indexed = this.transaction.tables.links.named(key).filter(({ path }) => !this.replaced.has(path));
      const entries = [...indexed, ...(this.stagedByKey.get(key) ?? [])];
      const staying = entries.filter((entry) => !moves.has(entry.path) && (whose === 'real' || this.sees(entry)));
      return [...new Set([...staying.map(({ path }) => path), ...(arrivals.get(key) ?? [])])];
    });
  }
}
