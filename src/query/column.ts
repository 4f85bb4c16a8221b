import type { Entry } from '../index/entry';

const KEPT_COLUMNS = 32;
const kept = new Map<string, WeakRef<Column<unknown>>>();

/** To bound memory, only this many names of one query get a column. */
export const COLUMNS_PER_QUERY = 8;

/**
 * One fact about each file, side by side, by entry id. In a large vault, reaching into each note for a property costs
 * several misses of the processor's cache; this costs none. A slot is used only for the entry object that filled it, so
 * it is never stale, and a caller gets facts only of entries that it can see.
 */
export class Column<Fact> {
  private readonly entries: (Entry | undefined)[] = [];
  private readonly facts: (Fact | undefined)[] = [];

  private constructor(private readonly read: (entry: Entry) => Fact) {}

  /**
   * Later queries share the column, unless the garbage collector has taken it. So `read` must depend on nothing but
   * `key` and the entry.
   */
  static of<Fact>(key: string, read: (entry: Entry) => Fact): Column<Fact> {
    let column = kept.get(key)?.deref();
    if (!column) {
      if (kept.size >= KEPT_COLUMNS) kept.clear();
      kept.set(key, new WeakRef((column = new Column(read))));
    }
    return column as Column<Fact>;
  }

  get(entry: Entry): Fact {
    const { id } = entry;
    if (id < 0) return this.read(entry);
    if (this.entries[id] !== entry) {
      while (this.entries.length <= id) {
        this.entries.push(undefined);
        this.facts.push(undefined);
      }
      this.entries[id] = entry;
      this.facts[id] = this.read(entry);
    }
    return this.facts[id] as Fact;
  }
}
