import * as z from 'zod';
import type { Steps } from '../base/pace';
import { Arena, LANES } from './kernels';
import type { Safetensors } from './safetensors';

/** Longer texts are cut to this many tokens. It is a multiple of four, as the kernels take rows in such steps. */
export const MOST_TOKENS = 256;

const size = z.int().positive();

/** The part of a model's `config.json` that this encoder obeys. */
export const bertConfigSchema = z
  .object({
    model_type: z.literal('bert'),
    hidden_act: z.literal('gelu'),
    position_embedding_type: z.literal('absolute').optional(),
    hidden_size: size,
    intermediate_size: size.multipleOf(LANES),
    num_attention_heads: size,
    num_hidden_layers: size,
    vocab_size: size,
  })
  .refine((config) => (config.hidden_size / config.num_attention_heads) % LANES === 0, {
    error: `each attention head must have a multiple of ${LANES} columns`,
  });

type BertConfig = z.output<typeof bertConfigSchema>;

/** Reads a row for each of `count` tokens at one address, and writes a row for each at another. */
type Operation = (from: number, count: number, to: number) => void;
type Layer = (count: number) => Steps;

/** The addresses of rows that were rounded to 16-bit integers, as `quantize` leaves them. */
interface Quantized {
  rows: number;
  scales: number;
}

/**
 * A BERT encoder. Its output depends on the tokens alone, and is the same on every processor.
 * It has one working space, so each `encode` must end before the next begins.
 */
export class Bert {
  private readonly width: number;
  private readonly space: Record<'state' | 'result' | 'queries' | 'keys' | 'values' | 'wide' | 'attention', number>;
  private readonly input: Quantized;
  private readonly layers: Layer[] = [];
  private lookUp?: (tokens: readonly number[]) => void;

  private constructor(
    private readonly arena: Arena,
    private readonly config: BertConfig,
  ) {
    const width = (this.width = config.hidden_size);
    const widest = Math.max(config.intermediate_size, width);
    const rows = (columns = width) => arena.allocate(MOST_TOKENS * columns * 4);
    const [state, result, queries, keys, values] = [rows(), rows(), rows(), rows(), rows()];
    this.space = { state, result, queries, keys, values, wide: rows(widest), attention: rows(2) };
    this.input = this.allocate(MOST_TOKENS, widest);
  }

  static async load(config: BertConfig, weights: Safetensors): Promise<Bert> {
    const bert = new Bert(await Arena.create(), config);
    bert.lookUp = await bert.loadEmbeddings(weights);
    for (let layer = 0; layer < config.num_hidden_layers; layer++) {
      bert.layers.push(await bert.loadLayer(weights, `encoder.layer.${layer}`));
    }
    return bert;
  }

  /** The sum of the last states of the first `pooled` tokens. */
  *encode(tokens: readonly number[], pooled: number): Steps<Float32Array> {
    const { width } = this;
    this.lookUp?.(tokens);
    for (const layer of this.layers) yield* layer(tokens.length);
    const states = this.arena.floats(this.space.state, pooled * width);
    const total = new Float32Array(width);
    for (let row = 0; row < states.length; row += width) {
      for (let at = 0; at < width; at++) total[at] = (total[at] ?? 0) + (states[row + at] ?? 0);
    }
    return total;
  }

  private async loadEmbeddings(weights: Safetensors): Promise<(tokens: readonly number[]) => void> {
    const { width, arena, config } = this;
    const { state } = this.space;
    const words = await this.loadQuantized(weights, 'embeddings.word_embeddings.weight', config.vocab_size, width);
    const positions = await this.loadFloats(weights, 'embeddings.position_embeddings.weight', MOST_TOKENS, width);
    const type = arena.floats(
      await this.loadFloats(weights, 'embeddings.token_type_embeddings.weight', 1, width),
      width,
    );
    const added = arena.floats(positions, MOST_TOKENS * width);
    added.set(added.map((value, at) => value + (type[at % width] ?? 0)));
    const normalize = await this.loadNormalization(weights, 'embeddings');
    return (tokens) => {
      for (const [row, token] of tokens.entries()) {
        if (token >= config.vocab_size) throw new Error('The tokenizer belongs to another model.');
        arena.kernels.restore(words.rows + token * width * 2, words.scales + token * 4, width, state + row * width * 4);
      }
      normalize(positions, tokens.length, state);
    };
  }

  private async loadLayer(weights: Safetensors, name: string): Promise<Layer> {
    const { width } = this;
    const { intermediate_size: wideWidth, num_attention_heads: heads } = this.config;
    const { state, result, queries, keys, values, wide, attention } = this.space;
    const { attend, gelu } = this.arena.kernels;
    const query = await this.loadLinear(weights, `${name}.attention.self.query`, width, width);
    const key = await this.loadLinear(weights, `${name}.attention.self.key`, width, width);
    const value = await this.loadLinear(weights, `${name}.attention.self.value`, width, width);
    const mix = await this.loadLinear(weights, `${name}.attention.output.dense`, width, width);
    const addMixed = await this.loadNormalization(weights, `${name}.attention.output`);
    const widen = await this.loadLinear(weights, `${name}.intermediate.dense`, width, wideWidth);
    const narrow = await this.loadLinear(weights, `${name}.output.dense`, wideWidth, width);
    const addNarrowed = await this.loadNormalization(weights, `${name}.output`);
    return function* (count) {
      query(state, count, queries);
      key(state, count, keys);
      value(state, count, values);
      yield;
      for (let head = 0; head < width * 4; head += (width / heads) * 4) {
        attend(queries + head, keys + head, values + head, count, width, width / heads, attention, wide + head);
      }
      mix(wide, count, result);
      addMixed(result, count, state);
      yield;
      widen(state, count, wide);
      gelu(wide, count * wideWidth);
      yield;
      narrow(wide, count, result);
      addNarrowed(result, count, state);
      yield;
    };
  }

  private async loadLinear(weights: Safetensors, name: string, inputs: number, outputs: number): Promise<Operation> {
    const { quantize, linear } = this.arena.kernels;
    const { rows, scales } = this.input;
    const matrix = await this.loadQuantized(weights, `${name}.weight`, outputs, inputs);
    const biases = await this.loadFloats(weights, `${name}.bias`, 1, outputs);
    return (from, count, to) => {
      quantize(from, count, inputs, rows, scales);
      linear(rows, scales, count, inputs, matrix.rows, matrix.scales, biases, outputs, to);
    };
  }

  private async loadNormalization(weights: Safetensors, name: string): Promise<Operation> {
    const gains = await this.loadFloats(weights, `${name}.LayerNorm.weight`, 1, this.width);
    const biases = await this.loadFloats(weights, `${name}.LayerNorm.bias`, 1, this.width);
    return (from, count, to) => this.arena.kernels.addAndNormalize(to, from, count, this.width, gains, biases);
  }

  private async loadFloats(weights: Safetensors, name: string, rows: number, columns: number): Promise<number> {
    const address = this.arena.allocate(rows * columns * 4);
    let end = address;
    for await (const piece of weights.rows(name, rows, columns)) {
      this.arena.floats(end, piece.length).set(piece);
      end += piece.byteLength;
    }
    return address;
  }

  private async loadQuantized(weights: Safetensors, name: string, count: number, columns: number): Promise<Quantized> {
    const { arena } = this;
    const { wide } = this.space;
    const { rows, scales } = this.allocate(count, columns);
    let row = 0;
    for await (const piece of weights.rows(name, count, columns)) {
      for (let at = 0; at < piece.length; at += columns, row++) {
        arena.floats(wide, columns).set(piece.subarray(at, at + columns));
        arena.kernels.quantize(wide, 1, columns, rows + row * columns * 2, scales + row * 4);
      }
    }
    return { rows, scales };
  }

  private allocate(rows: number, columns: number): Quantized {
    const each = (bytes: number) => this.arena.allocate(rows * bytes);
    return { rows: each(columns * 2), scales: each(4) };
  }
}
