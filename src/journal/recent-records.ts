import type { Item } from './ledger';
import { DONE, STATUS_AT } from './record';

const MOST_BYTES = 2 << 20;

/** This process's latest records. A backup that is copied over the journal's file in place leaves no other copy. */
export class RecentRecords {
  private readonly records = new Map<Item, Buffer>();
  private bytes = 0;

  add(item: Item, parts: readonly Buffer[]): void {
    if (item.bytes > MOST_BYTES) return;
    const joined = Buffer.concat(parts);
    // A small buffer is a part of Node's pool, and would keep all 8 KB of that alive.
    const record = Buffer.alloc(joined.length, joined);
    record.writeInt32LE(DONE, STATUS_AT);
    this.records.set(item, record);
    this.bytes += item.bytes;
    for (const oldest of this.records.keys()) {
      if (this.bytes <= MOST_BYTES) return;
      this.records.delete(oldest);
      this.bytes -= oldest.bytes;
    }
  }

  get(item: Item): Buffer | undefined {
    return this.records.get(item);
  }
}
