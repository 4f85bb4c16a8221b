import { COST, type Budget } from './budget';
import { compareKeys, type SortKey } from './sort-key';

export interface KeyColumn {
  /** By item. */
  keys: SortKey[];
  descending: boolean;
}

/**
 * Puts the items `0` to `count - 1` in order, ties by number. A heap, so that the first page costs time linear in the
 * count, and so that sorting can pause.
 */
export class Ranking {
  private readonly ranked: number[] = [];
  private readonly heap: Int32Array;
  private size: number;
  private unheaped: number;

  constructor(
    count: number,
    private readonly columns: readonly KeyColumn[],
    private readonly budget: Budget,
  ) {
    this.heap = new Int32Array(count);
    for (let item = 0; item < count; item++) this.heap[item] = item;
    this.size = count;
    this.unheaped = count >> 1;
  }

  /** The items in order: the first `count` of them at least, or all that there are. */
  async first(count: number): Promise<readonly number[]> {
    while (this.size > 0 && this.ranked.length < count) {
      this.budget.startRow();
      this.budget.spend(COST.call * this.columns.length);
      if (this.unheaped > 0) this.sink(--this.unheaped);
      else {
        this.ranked.push(this.at(0));
        this.heap[0] = this.at(--this.size);
        this.sink(0);
      }
      if (this.budget.due()) await this.budget.pause();
    }
    return this.ranked;
  }

  private sink(start: number): void {
    const item = this.at(start);
    let position = start;
    for (let child = 2 * position + 1; child < this.size; child = 2 * position + 1) {
      if (child + 1 < this.size && this.precedes(this.at(child + 1), this.at(child))) child++;
      if (this.precedes(item, this.at(child))) break;
      this.heap[position] = this.at(child);
      position = child;
    }
    this.heap[position] = item;
  }

  private at(position: number): number {
    return this.heap[position] ?? 0;
  }

  private precedes(a: number, b: number): boolean {
    for (const { keys, descending } of this.columns) {
      const order = compareKeys(keys[a] ?? null, keys[b] ?? null, descending);
      if (order !== 0) return order < 0;
    }
    return a < b;
  }
}
