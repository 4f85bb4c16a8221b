import fs from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { Tokenizer } from '@huggingface/tokenizers';
import * as z from 'zod';
import { messageOf, systemCode } from '../base/errors';
import { JobQueue, Pacer } from '../base/pace';
import { Bert, bertConfigSchema, MOST_TOKENS } from './bert';
import type { Embed } from './embedder';
import { Safetensors } from './safetensors';

const poolingSchema = z.object({ pooling_mode_cls_token: z.boolean().optional() });

/** A BERT model in a folder laid out as on Hugging Face, run in this process. Only data is read from the folder. */
export async function openFolderModel(folder: string): Promise<Embed> {
  const read = async <Result>(name: string, use: (file: fs.FileHandle) => Promise<Result>, ifAbsent?: Result) => {
    let file: fs.FileHandle | undefined;
    try {
      return await use((file = await fs.open(join(folder, name))));
    } catch (error) {
      const absent = systemCode(error) === 'ENOENT';
      if (absent && ifAbsent) return ifAbsent;
      const cause = absent ? 'there is no such file' : causeOf(error);
      throw new Error(`${join(folder, name)} cannot be used: ${cause}.`);
    } finally {
      await file?.close();
    }
  };
  const config = await read('config.json', async (file) => bertConfigSchema.parse(await jsonOf(file)));
  const pooling = await read('1_Pooling/config.json', async (file) => poolingSchema.parse(await jsonOf(file)), {});
  const tokenizer = await read('tokenizer.json', async (file) => new Tokenizer(await jsonOf(file), {}));
  const bert = await read('model.safetensors', async (file) => Bert.load(config, await Safetensors.read(file)));
  const queue = new JobQueue();

  return async (texts, signal) => {
    const pacer = new Pacer();
    const vectors = [];
    for (const text of texts) {
      signal.throwIfAborted();
      const tokens: number[] = tokenizer.encode(text).ids;
      // The last token marks the end, and stays.
      tokens.splice(MOST_TOKENS - 1, tokens.length - MOST_TOKENS);
      vectors.push(await queue.run(bert.encode(tokens, pooling.pooling_mode_cls_token ? 1 : tokens.length)));
      if (vectors.length < texts.length && pacer.due()) await pacer.pause();
    }
    return vectors;
  };
}

async function jsonOf(file: fs.FileHandle): Promise<object> {
  const value = JSON.parse(new TextDecoder().decode(await file.readFile())) as object;
  // Parsing a vocabulary and building its tables each take most of what the editor can spare.
  await setImmediate();
  return value;
}

function causeOf(error: unknown): string {
  const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
  return issue ? `only BERT models run here (${[...issue.path, issue.message].join(': ')})` : messageOf(error);
}
