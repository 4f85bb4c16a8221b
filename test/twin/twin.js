import fs from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { setTimeout } from 'node:timers/promises';
import { Model } from '../../src/embedding/model';
import { startServer } from '../../src/server/http/server';
import { serveStdio } from '../../src/server/mcp/stdio';
import { toyVector } from '../meaning/support';
import { plugins } from '../plugins/support';
import { request, tokenFor } from '../server/support';
import { tempFolder, writeFiles } from '../support/folders';
import { openGate } from '../support/gate';
import { standInApp, standInPdfText } from '../support/host';

const NOW = Date.UTC(2031, 2, 4, 12);
const DAILY = { '.obsidian/daily-notes.json': JSON.stringify({ folder: 'Daily', template: 'Work/Private/Log' }) };
const PLUGINS = plugins({
  'obsidian-tasks-plugin': {},
  'periodic-notes': { weekly: { enabled: true, folder: 'Work', format: 'gggg-[W]ww MMMM', template: 'Map' } },
  'templater-obsidian': {
    trigger_on_file_creation: true,
    folder_templates: [
      { folder: 'Notes/Deep', template: 'Archive/Pond.md' },
      { folder: 'Inbox', template: 'Private/Diary.md' },
    ],
  },
});
const EXCLUDED = { '.obsidian/app.json': JSON.stringify({ userIgnoreFilters: ['Notes/Deep/', 'Work/Private/'] }) };

/** As with real servers, a text's vector varies a little with the other texts of its request. */
async function embed(texts) {
  const noise = toyVector(texts.join('').replace(/\P{L}/gu, ''), { width: 32 });
  return texts.map((text) => toyVector(text, { width: 32 }).map((value, at) => value + noise[at] / 20));
}

/** Leaves in `stateDir` the index of an earlier run, since which one note has changed and another has gone. */
async function rememberIndex(root, stateDir, host, world) {
  const changed = Object.entries(world.visible).find(([name]) => name.endsWith('.md')) ?? ['Gone.md'];
  writeFiles(root, { [changed[0]]: 'plum tide [[Map]] #idea', 'Gone.md': 'pear garden [[Pond]]' });
  // A file that was written a moment ago would be read again.
  await setTimeout(60);
  const earlier = openGate({ root, host });
  await earlier.call('search', { query: 'plum' });
  await earlier.gate.close();
  fs.cpSync(path.join(earlier.stateDir, 'index-plugin.bin'), path.join(stateDir, 'index-plugin.bin'));
  writeFiles(root, { [changed[0]]: changed[1] ?? '' });
  fs.rmSync(path.join(root, 'Gone.md'));
}

/** One of the two vaults, served through every door. The one with hidden files starts from a remembered index. */
export async function openTwin(world, withHidden) {
  const folder = tempFolder();
  const root = path.join(folder, 'vault');
  const at = (name) => path.join(root, name);
  writeFiles(root, { ...DAILY, ...PLUGINS, ...EXCLUDED, ...world.visible, ...(withHidden && world.hidden) });
  if (withHidden) {
    fs.mkdirSync(at('Archive'), { recursive: true });
    for (const [name, target] of Object.entries(world.symlinks)) fs.symlinkSync(at(target), at(name));
    for (const [name, target] of Object.entries(world.hardLinks)) fs.linkSync(at(target), at(name));
  }
  const app = standInApp();
  const settings = {
    commands: ['app:fold'],
    promptsFolder: 'Prompts',
    ...(world.meaning && { meaning: { model: 'toy' } }),
    agents: [
      { id: 'helper', scopes: ['*'], acl: world.acl, ask: world.ask },
      { id: 'diarist', scopes: ['*'] },
    ],
  };
  const host = { configDir: '.obsidian', pdfText: standInPdfText, app };
  const stateDir = path.join(folder, 'state');
  if (withHidden) await rememberIndex(root, stateDir, host, world);
  const { gate, call } = openGate({
    root,
    stateDir,
    settings,
    host,
    openModel: (meaning) => Model.open({ single: embed }, meaning, path.join(folder, 'vectors.txt')),
    now: () => NOW,
    approvalWaitMs: 0,
  });
  // How far the first embedding has come is a matter of time, which is not equalised.
  gate.meaning.follow();
  while (['loading', 'indexing'].includes(gate.meaning.status.state)) await setTimeout(5);
  const server = await startServer({ gates: [gate], port: 0 });
  const token = await tokenFor(gate);
  const [input, output] = [new PassThrough(), new PassThrough()];
  const served = serveStdio(gate, gate.localCaller('helper'), input, output);
  const lines = createInterface({ input: output })[Symbol.asyncIterator]();

  /** A refusal that only one of the twins meets shows in the agent's later replies. */
  async function answerOldest(answer) {
    const asked = gate.review.proposals().filter(({ kind }) => kind === 'ask');
    await gate.review[answer](asked.slice(0, answer === 'accept' ? 3 : 1).map(({ id }) => id)).catch(() => undefined);
  }

  /** The whole reply, byte for byte. */
  async function send({
    door,
    url = '/mcp',
    method,
    params,
    body = method && { jsonrpc: '2.0', id: 1, method, params },
    ...owner
  }) {
    if (door === 'owner') {
      if (owner.answer) await answerOldest(owner.answer);
      else if (owner.focus) app.active = fs.existsSync(at(owner.focus)) ? owner.focus : undefined;
      else if (withHidden) await call('append', { path: 'Private/Other.md', content: owner.append }, 'diarist');
      return '';
    }
    if (door === 'stdio') {
      input.write(`${JSON.stringify(body)}\n`);
      return (await lines.next()).value;
    }
    const { status, headers, bytes } = await request(`http://127.0.0.1:${server.port}${url}`, { token, body });
    return `${status} ${JSON.stringify({ ...headers, date: undefined })}\n${bytes.toString('latin1')}`;
  }

  async function close() {
    input.end();
    await served;
    await server.close();
    await gate.close();
    fs.rmSync(folder, { recursive: true });
  }
  return { root, send, close };
}

/** Two folders cannot be given the same creation times, so files report times that follow from their size. */
export function equaliseFileTimes() {
  const { fstatSync, lstatSync } = fs;
  const equalised = (stats) =>
    Object.assign(stats, { mtimeMs: NOW - (Number(stats.size) % 7) * 1000, birthtimeMs: NOW - 9000 });
  fs.fstatSync = (...args) => equalised(fstatSync(...args));
  fs.lstatSync = (file, options) => {
    const stats = lstatSync(file, options);
    return options?.bigint && stats?.isFile() ? equalised(stats) : stats;
  };
  return () => Object.assign(fs, { fstatSync, lstatSync });
}
