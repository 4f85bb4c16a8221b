/** An array that outlives its neighbours keeps this many cells alive. */
const SLAB = 2048;

let slab = new Uint32Array(0);
let used = 0;

/**
 * Zeros, for a small array that is kept for each file. Several share one buffer, as a buffer of its own costs hundreds of
 * bytes and work at every garbage collection.
 */
export function newCells(length: number): Uint32Array {
  if (length > SLAB / 4) return new Uint32Array(length);
  if (used + length > slab.length) [slab, used] = [new Uint32Array(SLAB), 0];
  return slab.subarray(used, (used += length));
}

/** The same memory, as bytes in this machine's order. */
export function bytesOfCells({ buffer, byteOffset, byteLength }: Uint32Array | Int32Array): Buffer {
  return Buffer.from(buffer, byteOffset, byteLength);
}

export function copyOfCells(bytes: Uint8Array): Uint32Array {
  const cells = newCells(bytes.length >> 2);
  bytesOfCells(cells).set(bytes.subarray(0, cells.byteLength));
  return cells;
}
