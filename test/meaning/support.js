import { createHash } from 'node:crypto';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { DEFAULT_MODEL } from '../../src/embedding/default-model';
import { onCleanUp } from '../support/folders';
import { MODELS, openGate } from '../support/gate';

export const MODEL_FOLDER = path.join(MODELS, DEFAULT_MODEL.name);

/** `describe` for tests that run the default model; reported as skipped until `vault-gate model` has fetched it. */
export const describeWithModel = fs.existsSync(path.join(MODEL_FOLDER, 'model.safetensors'))
  ? describe
  : (name, body) => describe.skip(`${name} (skipped: no model, run "node dist/cli.js model")`, body);

const SYNONYMS = { automobile: 'car', vehicle: 'car', physician: 'doctor', puppy: 'dog', mending: 'repair' };

/** A toy model: each word has a direction of its own, which its synonyms share. Another `seed` is another model. */
export function toyVector(text, { seed = '', width = 250, same = {} } = {}) {
  const vector = Array(width).fill(0);
  for (const word of text.toLowerCase().match(/\p{L}+/gu) ?? []) {
    const hash = createHash('shake128', { outputLength: width }).update(seed + (same[word] ?? SYNONYMS[word] ?? word));
    hash.digest().forEach((byte, at) => (vector[at] += byte - 127.5));
  }
  return vector;
}

/** An HTTP server on a free loopback port. */
export async function listen(handle) {
  const server = http.createServer(handle);
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  onCleanUp(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** An OpenAI-compatible server with the toy model. Set `answer` to reply `[status, body]` in its place, or to wait. */
export async function toyEndpoint() {
  const endpoint = { requests: [], model: {}, sent: () => endpoint.requests.flatMap(({ input }) => input).join('\n') };
  const url = await listen(async (request, response) => {
    const { input, model } = await json(request);
    endpoint.requests.push({ input, model, route: request.url });
    const data = input.map((text, index) => ({ index, embedding: toyVector(text, endpoint.model) })).reverse();
    const [status, body, headers] = (await endpoint.answer?.(input)) ?? [200, JSON.stringify({ data })];
    response.writeHead(status, headers).end(body);
  });
  return Object.assign(endpoint, { url, meaning: { url, model: 'toy' } });
}

export const FILES = {
  'Garage.md': 'Rent is due monthly.\n\n## Jobs\n\nCar repair: new brakes.\n',
  'Health.md': 'Doctor visit about my knee.\n',
  'Pets.md': 'Dog food and dog walks.\n',
  'Tyres.md': 'Car tyres and brakes.\n',
};

/** A gate whose meaning comes from a toy endpoint, unless `settings` say otherwise. */
export async function openMeaning({ files = FILES, endpoint, settings, ...options } = {}) {
  endpoint ??= await toyEndpoint();
  const opened = openGate({ files, settings: { meaning: endpoint.meaning, ...settings }, ...options });
  const state = async (agent) => (await opened.call('vault_info', {}, agent)).meaning;
  const found = async (args, agent) => (await opened.call('search', args, agent)).matches.map((match) => match.path);
  /** Resolves once the background work has come to this end. */
  const settles = async (end = 'ready') => {
    opened.gate.meaning.follow();
    while (!['ready', 'failed'].includes(opened.gate.meaning.status.state)) await setTimeout(2);
    expect(opened.gate.meaning.status).toMatchObject({ state: end });
    return opened.gate.meaning.status;
  };
  return { ...opened, endpoint, state, found, settles };
}
