import type { FileHandle } from 'node:fs/promises';
import * as z from 'zod';

const MOST_HEADER_BYTES = 10_000_000;
const PIECE_NUMBERS = 262_144;

const tensorSchema = z.object({
  dtype: z.string(),
  shape: z.array(z.int()),
  data_offsets: z.tuple([z.int(), z.int()]),
});

/** The tensors of a `.safetensors` file: a length, a JSON header of that length, and then the numbers. */
export class Safetensors {
  private constructor(
    private readonly file: FileHandle,
    private readonly header: Record<string, unknown>,
    private readonly dataStart: number,
  ) {}

  static async read(file: FileHandle): Promise<Safetensors> {
    const length = Number((await readBytes(file, 0, 8)).readBigUInt64LE());
    if (length > MOST_HEADER_BYTES) throw new Error('it is not a safetensors file');
    const header = JSON.parse((await readBytes(file, 8, length)).toString()) as Record<string, unknown>;
    return new Safetensors(file, header, 8 + length);
  }

  /** The first `rows` rows of a tensor, some at a time. Throws unless it has them, with `columns` numbers in each. */
  async *rows(name: string, rows: number, columns: number): AsyncGenerator<Float32Array> {
    const tensor = tensorSchema.safeParse(this.header[name]).data;
    if (!tensor) throw new Error(`it has no tensor ${name}`);
    const { dtype, shape, data_offsets: offsets } = tensor;
    if (dtype !== 'F32') throw new Error(`its numbers are ${dtype}, and only F32 is read`);
    if (shape.at(-1) !== columns || offsets[1] - offsets[0] < rows * columns * 4) {
      throw new Error(`the tensor ${name} does not have the shape that config.json gives`);
    }
    const step = Math.ceil(PIECE_NUMBERS / columns);
    for (let row = 0; row < rows; row += step) {
      const start = this.dataStart + offsets[0] + row * columns * 4;
      yield new Float32Array((await readBytes(this.file, start, Math.min(step, rows - row) * columns * 4)).buffer);
    }
  }
}

/** The result has an `ArrayBuffer` of its own. */
async function readBytes(file: FileHandle, start: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, start);
  if (bytesRead < length) throw new Error('it is cut short');
  return buffer;
}
