import { Arena, LANES } from './kernels';

export type Vector = Float32Array | readonly number[];

/** Where a vector lies in a `Vectors`. It may name another once it is freed. */
export type Slot = number;

/** Directions of one width, as a signed byte for each number. Comparing them is exact, so it depends on nothing else. */
export class Vectors {
  private readonly addresses: number[] = [];
  private readonly lengths: number[] = [];
  private readonly freed: Slot[] = [];

  private constructor(
    private readonly arena: Arena,
    /** Bytes in each vector. */
    readonly width: number,
  ) {}

  static async create(numbers: number): Promise<Vectors> {
    return new Vectors(await Arena.create(), Math.ceil(numbers / LANES) * LANES);
  }

  put(vector: Vector): Slot {
    let peak = Number.MIN_VALUE;
    for (const value of vector) peak = Math.max(peak, Math.abs(value));
    const bytes = new Int8Array(this.width);
    vector.forEach((value, at) => (bytes[at] = Math.round((value / peak) * 127)));
    return this.putBytes(bytes);
  }

  /** Takes `width` bytes, as `bytesOf` gives them. */
  putBytes(bytes: Int8Array | Uint8Array): Slot {
    const slot = this.freed.pop() ?? this.addresses.push(this.arena.allocate(this.width)) - 1;
    this.bytesOf(slot).set(bytes);
    this.lengths[slot] = Math.sqrt(this.dot(slot, slot)) || 1;
    return slot;
  }

  /** Valid until the next vector is put. */
  bytesOf(slot: Slot): Buffer {
    return this.arena.bytes(this.addresses[slot] ?? 0, this.width);
  }

  free(slot: Slot): void {
    this.freed.push(slot);
  }

  /** The cosine of their angle: 1 for the same direction, and about 0 for unrelated ones. */
  similarity(a: Slot, b: Slot): number {
    return this.dot(a, b) / ((this.lengths[a] ?? 1) * (this.lengths[b] ?? 1));
  }

  /** The similarity of two vectors that are not kept. */
  compare(a: Vector, b: Vector): number {
    const slots = [this.put(a), this.put(b)] as const;
    this.freed.push(...slots);
    return this.similarity(...slots);
  }

  mean(slots: readonly Slot[]): Vector {
    const total = new Float32Array(this.width);
    for (const slot of slots) {
      const length = this.lengths[slot] ?? 1;
      new Int8Array(this.bytesOf(slot)).forEach((value, at) => (total[at] = (total[at] ?? 0) + value / length));
    }
    return total;
  }

  private dot(a: Slot, b: Slot): number {
    return this.arena.kernels.dot(this.addresses[a] ?? 0, this.addresses[b] ?? 0, this.width);
  }
}
