import compiled from './kernels.as';

/** The functions of `kernels.as`, which describes them, and the memory that their addresses point into. */
type Kernels = Record<
  'quantize' | 'restore' | 'linear' | 'attend' | 'gelu' | 'addAndNormalize' | 'dot',
  (...addressesAndSizes: number[]) => number
> & { memory: WebAssembly.Memory };

const PAGE_BYTES = 65_536;
/** The kernels take rows in steps of this many numbers. */
export const LANES = 16;

/** The kernels with a memory of their own, which is handed out piece by piece and freed only as a whole. */
export class Arena {
  private used = 0;

  private constructor(readonly kernels: Kernels) {}

  static async create(): Promise<Arena> {
    const { instance } = await WebAssembly.instantiate(Buffer.from(compiled, 'base64'));
    return new Arena(instance.exports as Kernels);
  }

  /** The address of `bytes` zeros. Arrays that were made over the memory before are no longer usable. */
  allocate(bytes: number): number {
    const { memory } = this.kernels;
    const address = this.used;
    const end = address + Math.ceil(bytes / LANES) * LANES;
    const lacking = end - memory.buffer.byteLength;
    if (lacking > 0) memory.grow(Math.ceil(Math.max(lacking, end / 4) / PAGE_BYTES));
    this.used = end;
    return address;
  }

  floats(address: number, count: number): Float32Array {
    return new Float32Array(this.kernels.memory.buffer, address, count);
  }

  bytes(address: number, count: number): Buffer {
    return Buffer.from(this.kernels.memory.buffer, address, count);
  }
}
