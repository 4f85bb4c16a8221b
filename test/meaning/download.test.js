import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { download, holdsModel } from '../../src/embedding/download';
import { configured, run } from '../cli/run';
import { eventually } from '../obsidian/support';
import { readFiles, tempFolder } from '../support/folders';
import { listen } from './support';

const CONTENTS = { 'config.json': '{}', 'model.safetensors': 'weights' };
const MODEL = {
  name: 'toy',
  host: 'unused.invalid',
  path: 'toy/resolve/abc',
  files: Object.entries(CONTENTS).map(([name, text]) => {
    return { name, bytes: text.length, sha256: createHash('sha256').update(text).digest('hex') };
  }),
};

/** Serves `contents` behind a redirect, as the hub does, and downloads them. */
async function fetchInto(folder, contents) {
  const [asked, progress] = [[], []];
  process.env.HF_ENDPOINT = await listen(({ url }, response) => {
    const name = path.basename(url);
    if (url.startsWith('/toy/resolve/abc/')) return response.writeHead(302, { location: `/cdn/${name}` }).end();
    asked.push(name);
    response.writeHead(name in contents ? 200 : 404).end(contents[name]);
  });
  await download(folder, MODEL, new AbortController().signal, (bytes) => progress.push(bytes));
  return { asked, progress };
}

test('a download fetches what is missing or damaged, and reports its progress', async () => {
  const folder = tempFolder();
  expect((await fetchInto(folder, CONTENTS)).progress.at(-1)).toEqual({ done: 9, total: 9 });
  fs.writeFileSync(path.join(folder, 'model.safetensors'), 'weighty');
  expect(await holdsModel(folder, MODEL)).toBe(false);
  expect((await fetchInto(folder, CONTENTS)).asked).toEqual(['model.safetensors']);
  expect([readFiles(folder), await holdsModel(folder, MODEL)]).toEqual([CONTENTS, true]);
});

test.each([
  [{ 'model.safetensors': 'weighty' }, /not the file that this release expects/],
  [{ 'model.safetensors': 'weights and more' }, /more than 7 bytes/],
  [{}, /answered 404/],
])('nothing is kept of a file that is not the pinned one: %j', async (served, cause) => {
  const folder = tempFolder();
  await expect(fetchInto(folder, { 'config.json': '{}', ...served })).rejects.toThrow(cause);
  expect(readFiles(folder)).toEqual({ 'config.json': '{}' });
});

test('on the command line only "model" downloads, and a server without the model says how to get it', async () => {
  const asked = [];
  process.env.HF_ENDPOINT = await listen(({ url }, response) => (asked.push(url), response.writeHead(403).end()));
  const { start, config } = configured({ 'work/Plan.md': 'plan the trip' }, { meaning: { model: 'default' } });
  const { server, call } = await start();
  await eventually(() => expect(server.stderr).toMatch(/words alone.*vault-gate model/));
  expect(await call('search', { query: 'plan a trip' })).toMatchObject({
    notice: expect.stringMatching(/words alone/),
    total: 1,
  });
  expect(asked).toEqual([]);
  expect(await run(['model', '--config', config])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/91 MB[^]*403/),
  });
  expect(asked).toEqual([expect.stringMatching(/all-MiniLM-L6-v2\/resolve\/[\da-f]{40}\/config\.json$/)]);
});
