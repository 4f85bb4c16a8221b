import type { Entry } from '../index/entry';

const KEPT_COLUMNS = 32;
const kept = new Map<string, WeakRef<PropertyColumn>>();

/**
 * One property's stored values side by side, by entry id. In a large vault, reaching into each note for a property
 * costs several misses of the processor's cache; this costs none. A slot answers only for the very entry that filled
 * it, so it is never stale and gives no caller anything that it does not already hold.
 */
export class PropertyColumn {
  private readonly entries: (Entry | undefined)[] = [];
  private readonly values: unknown[] = [];

  private constructor(private readonly read: (entry: Entry) => unknown) {}

  /** Columns outlive a query only until the memory is wanted. `read` must depend on the name and the entry alone. */
  static of(name: string, read: (entry: Entry) => unknown): PropertyColumn {
    let column = kept.get(name)?.deref();
    if (!column) {
      if (kept.size >= KEPT_COLUMNS) kept.clear();
      kept.set(name, new WeakRef((column = new PropertyColumn(read))));
    }
    return column;
  }

  get(entry: Entry): unknown {
    const { id } = entry;
    if (id < 0) return this.read(entry);
    if (this.entries[id] !== entry) {
      while (this.entries.length <= id) {
        this.entries.push(undefined);
        this.values.push(undefined);
      }
      this.entries[id] = entry;
      this.values[id] = this.read(entry);
    }
    return this.values[id];
  }
}
