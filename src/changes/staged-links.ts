import { append } from '../base/lists';
import { Pacer } from '../base/pace';
import { isNote, isWithin, linkKey } from '../base/paths';
import type { Entry } from '../index/entry';
import { makeEntry } from '../index/make-entry';
import { LinkResolver } from '../index/resolve';
import type { VisibleIndex } from '../index/visible-index';
import type { Transaction } from './transaction';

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
    const world = new StagedLinks(transaction, await transaction.index());
    const { tables } = transaction;
    const pacer = new Pacer();
    for (const [path, staged] of transaction.stage.overlay) {
      const moved = typeof staged === 'string' ? tables.get(staged) : undefined;
      const file = moved && isNote(moved.path) === isNote(path) ? undefined : transaction.stage.read(path);
      const entry = file ? makeEntry(file, tables.get(path)) : moved && { ...moved, id: -1, path };
      if (entry) world.staged.set(path, entry);
      if (entry) append(world.stagedByKey, linkKey(path), entry);
      if (pacer.due()) await pacer.pause();
    }
    return world;
  }

  get(path: string): Entry | undefined {
    return this.replaced.has(path) ? this.staged.get(path) : this.transaction.tables.get(path);
  }

  sees(entry: Entry): boolean {
    return entry.id === -1 ? this.transaction.sees(entry) : this.index.get(entry.path) !== undefined;
  }

  visibleBelow(folder: string): string[] {
    const staged = [...this.staged.values()].filter((entry) => entry.path !== folder && isWithin(entry.path, folder));
    const files = [...this.index.files(folder).filter(({ path }) => !this.replaced.has(path)), ...staged];
    return files.flatMap((entry) => (this.sees(entry) ? entry.path : [])).sort();
  }

  /** The notes, hidden ones too, that hold a link to one of these names. */
  linkers(keys: ReadonlySet<string>): Set<Entry> {
    const linkers = new Set<Entry>();
    for (const key of keys) {
      for (const entry of this.transaction.tables.links.linkers(key).keys()) {
        if (!this.replaced.has(entry.path)) linkers.add(entry);
      }
    }
    for (const entry of this.staged.values()) {
      if (entry.note.links.some((link) => keys.has(linkKey(link.target)))) linkers.add(entry);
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
      return [...staying.map(({ path }) => path), ...(arrivals.get(key) ?? [])];
    });
  }
}
