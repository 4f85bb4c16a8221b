import * as z from 'zod';
import { messageOf, systemCode } from '../base/errors';
import type { Embed } from './embedder';
import { bodyOf, send } from './request';

const MOST_REPLY_BYTES = 8_000_000;
const MOST_NUMBERS = 16_384;
const QUOTED_LENGTH = 200;

const replySchema = z.object({
  data: z.array(z.object({ index: z.int().optional(), embedding: z.array(z.number()).min(1).max(MOST_NUMBERS) })),
});

/** Embeds through an OpenAI-compatible server. `address` is the server's, its API's (`/v1`), or the route's own. */
export function endpointModel(address: string, model: string): Embed {
  const url = new URL(address);
  url.pathname = `${url.pathname.replace(/\/+$/, '').replace(/\/embeddings$/, '') || '/v1'}/embeddings`;

  return async (input, signal) => {
    try {
      const response = await send(url, signal, { model, input, encoding_format: 'float' });
      const pieces: Buffer[] = [];
      for await (const piece of bodyOf(response, MOST_REPLY_BYTES)) pieces.push(piece);
      const body = Buffer.concat(pieces).toString();
      if (response.statusCode !== 200) {
        throw new Error(`it answered ${response.statusCode} ${body.slice(0, QUOTED_LENGTH)}`.trim());
      }
      const rows = replySchema.safeParse(JSON.parse(body)).data?.data;
      if (rows?.length !== input.length) throw new Error('its answer is not one embedding for each text');
      if (new Set(rows.map(({ embedding }) => embedding.length)).size > 1)
        throw new Error('its embeddings differ in length');
      return rows.sort((a, b) => (a.index ?? 0) - (b.index ?? 0)).map(({ embedding }) => embedding);
    } catch (error) {
      const cause = systemCode(error) === 'ECONNREFUSED' ? 'nothing is listening there' : messageOf(error);
      throw new Error(`The endpoint ${url.href} failed: ${cause}.`);
    }
  };
}
