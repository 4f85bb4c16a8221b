import type { Steps } from './pace';

/**
 * Puts the items `0` to `count - 1` in order, a step at a time. It is a heap, so the first few items cost time linear in
 * the count, and the caller can pause between steps.
 */
export class Ranking {
  /** The first items, in order. */
  readonly ranked: number[] = [];
  private readonly heap: Int32Array;
  private size: number;
  /** The positions before this one are not yet in heap order. */
  private unordered: number;

  /** `precedes` must put any two items in one order, so that the result does not depend on the steps taken. */
  constructor(
    count: number,
    private readonly precedes: (a: number, b: number) => boolean,
  ) {
    this.heap = new Int32Array(count);
    for (let item = 0; item < count; item++) this.heap[item] = item;
    this.size = count;
    this.unordered = count >> 1;
  }

  /** Whether `ranked` holds the first `count` items, or all that there are. */
  has(count: number): boolean {
    return this.size === 0 || this.ranked.length >= count;
  }

  /** The first `count` items, or all that there are. */
  *first(count: number): Steps<number[]> {
    for (let steps = 1; !this.has(count); steps++) {
      this.step();
      if (steps % 1024 === 0) yield;
    }
    return this.ranked.slice(0, count);
  }

  step(): void {
    if (this.unordered > 0) return this.sink(--this.unordered);
    this.ranked.push(this.at(0));
    this.heap[0] = this.at(--this.size);
    this.sink(0);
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
}
