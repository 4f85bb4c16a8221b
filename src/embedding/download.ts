import { createHash } from 'node:crypto';
import fs from 'node:fs';
import type { IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { messageOf } from '../base/errors';
import { ensureDir, FILE_MODE } from '../state/files';
import { replaceFile } from '../state/replace-file';
import { bytesOf, type PinnedModel } from './default-model';
import type { Progress } from './embedder';
import { bodyOf, send } from './request';

const MOST_REDIRECTS = 5;

type PinnedFile = PinnedModel['files'][number];

/** Whether `folder` holds every file of the model, unchanged. */
export async function holdsModel(folder: string, { files }: PinnedModel): Promise<boolean> {
  for (const file of files) if (!(await isPinned(join(folder, file.name), file))) return false;
  return true;
}

/**
 * Fetches the files that `folder` lacks or has damaged. A file takes its name only once its hash is the pinned one.
 * `HF_ENDPOINT` names a mirror, as it does for Hugging Face's own programs.
 */
export async function download(
  folder: string,
  model: PinnedModel,
  signal: AbortSignal,
  onProgress: (bytes: Progress) => void,
): Promise<void> {
  const origin = (process.env.HF_ENDPOINT || `https://${model.host}`).replace(/\/+$/, '');
  const total = bytesOf(model);
  let done = 0;
  const advance = (bytes: number) => onProgress({ done: (done += bytes), total });
  try {
    ensureDir(folder);
    for (const file of model.files) {
      const target = join(folder, file.name);
      if (await isPinned(target, file)) done += file.bytes;
      else await save(await get(new URL(`${origin}/${model.path}/${file.name}`), signal), file, target, advance);
    }
  } catch (error) {
    throw new Error(`The model could not be downloaded from ${origin}: ${messageOf(error)}.`);
  }
}

async function get(url: URL, signal: AbortSignal, redirects = 0): Promise<IncomingMessage> {
  const response = await send(url, signal);
  const { statusCode, headers } = response;
  if (statusCode === 200) return response;
  response.destroy();
  if (!headers.location || redirects === MOST_REDIRECTS) throw new Error(`it answered ${statusCode}`);
  return get(new URL(headers.location, url), signal, redirects + 1);
}

async function save(response: IncomingMessage, file: PinnedFile, target: string, advance: (bytes: number) => void) {
  async function* counted() {
    for await (const piece of bodyOf(response, file.bytes)) {
      yield piece;
      advance(piece.length);
    }
  }
  try {
    await replaceFile(target, async (temporary) => {
      await fs.promises.writeFile(temporary, counted(), { mode: FILE_MODE });
      if (!(await isPinned(temporary, file)))
        throw new Error(`its ${file.name} is not the file that this release expects`);
    });
  } finally {
    response.destroy();
  }
}

async function isPinned(path: string, { bytes, sha256 }: PinnedFile): Promise<boolean> {
  if (fs.statSync(path, { throwIfNoEntry: false })?.size !== bytes) return false;
  const hash = createHash('sha256');
  for await (const piece of fs.createReadStream(path, { highWaterMark: 1 << 20 })) hash.update(piece as Buffer);
  return hash.digest('hex') === sha256;
}
