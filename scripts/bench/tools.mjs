import fs from 'node:fs';
import path from 'node:path';
import { figure, printTable, progress, spread } from './report.mjs';
import { withGate } from './servers.mjs';
import { nth, summary, timed } from './timing.mjs';

const ROUNDS = 30;
const WARM_UP = 5;
const FOLDER = 'Bench tools';

/** `[label, run(round)]`. The first word of a label is its tool. The changing tools each go on from the one before. */
function mcpCalls(server, workload, prefix, door) {
  const note = (round) => prefix + nth(workload.notes, round);
  const own = (round, name = 'note') => `${FOLDER}/${name} ${round}.md`;
  const word = (round) => nth(workload.common, round).query.split(' ')[0];
  const tag = (round) => (round === 0 ? 'bench' : `bench/${round}`);
  const deletions = [];
  const tool = (label, argsOf = () => ({})) => [label, (round) => server.call(label.split(' ')[0], argsOf(round))];
  const search = (label, queryOf) => tool(`search ${label}`, (round) => ({ query: queryOf(round) }));
  const sixtieth = (round) => server.call('search', { query: `the ${word(round)}` });
  const step = (round, name) => ({ tool: 'append', arguments: { path: own(round, name), content: 'Step' } });
  const [client] = server.clients;
  return [
    ['ping', () => server.ping()],
    ['tools/list', () => client.listTools()],
    ['resources/list', () => client.listResources()],
    tool('vault_info'),
    tool('stat', (round) => ({ path: note(round) })),
    tool('read', (round) => ({ path: note(round) })),
    tool('read ten paths', (round) => ({ paths: Array.from({ length: 10 }, (_, at) => note(round + at)) })),
    tool('read rendered', (round) => ({ path: note(round), render: true })),
    tool('read with embeds', (round) => ({ path: note(round), expand_embeds: true })),
    tool('list', (round) => ({ path: prefix + nth(workload.folders, round) })),
    tool('list recursive', () => ({ recursive: true })),
    tool('list by glob', (round) => ({ glob: `**/*${word(round)}*` })),
    tool('list by recency', () => ({ recursive: true, sort: 'modified' })),
    search('words', (round) => nth(workload.searches, round).query),
    search('phrase', (round) => `"the ${word(round)}"`),
    search('line:', (round) => `line:(${word(round)} the)`),
    search('path:', (round) => `path:${word(round)}`),
    search('[property]', (round) => `[aliases:${word(round)}]`),
    search('/regex/', (round) => `/${word(round)}\\s+\\d+/`),
    ['search sixty at once', (round) => Promise.all(Array.from({ length: 60 }, (_, at) => sixtieth(round + at)))],
    tool('links incoming', (round) => ({ path: note(round) })),
    tool('links outgoing', (round) => ({ path: note(round), kind: 'outgoing' })),
    tool('links mentions', (round) => ({ path: note(round), kind: 'mentions' })),
    tool('links unresolved', () => ({ kind: 'unresolved' })),
    tool('links orphans', () => ({ kind: 'orphans' })),
    tool('facets tags'),
    tool('facets properties', () => ({ kind: 'properties' })),
    tool('tasks'),
    tool('query', (round) => nth(workload.filters, round)),
    tool('query over backlinks', (round) => ({ filter: `file.backlinks.length > ${round % 10}`, limit: 20 })),
    tool('write', (round) => ({ path: own(round), content: '- [ ] Mow\n\n# Log\n\nFirst line #bench\n' })),
    tool('set_task', (round) => ({ path: own(round), line: 1, status: 'x' })),
    tool('append', (round) => ({ path: own(round), heading: 'Log', content: 'Second line' })),
    tool('edit', (round) => ({ path: own(round), old_text: 'First', new_text: 'Opening' })),
    tool('set_properties', (round) => ({ path: own(round), set: { round } })),
    tool('rename a heading', (round) => ({ kind: 'heading', path: own(round), from: 'Log', to: 'Days' })),
    tool(`rename a tag in ${WARM_UP + ROUNDS} notes`, (round) => ({
      kind: 'tag',
      from: tag(round),
      to: tag(round + 1),
    })),
    tool(`replace in ${WARM_UP + ROUNDS} notes`, () => ({
      query: 'tag:bench',
      old_text: 'Opening',
      new_text: 'Opening!',
    })),
    tool('move', (round) => ({ from: own(round), to: own(round, 'moved') })),
    ['delete', async (round) => deletions.push(await server.call('delete', { path: own(round, 'moved') }))],
    tool('undo', (round) => ({ change: JSON.parse(deletions[round]).change })),
    tool('batch of three', (round) => ({ operations: ['a', 'b', 'c'].map((name) => step(round, name)) })),
    tool('history'),
    tool('activity'),
    // The command line has no Obsidian to do these in.
    ...(door === 'plugin' ? [tool('open', (round) => ({ path: note(round) })), tool('run_command')] : []),
  ];
}

function httpCalls({ url, headers }, workload, prefix) {
  const request = async (route, body) => {
    const post = body && { method: 'POST', body: JSON.stringify(body) };
    const response = await fetch(url + route, { headers: { ...headers, 'Content-Type': 'application/json' }, ...post });
    const text = await response.text();
    if (!response.ok) throw new Error(`${route} failed: ${text}`);
  };
  const get = (route, paths) => [
    `GET ${route}`,
    (round) => request(`${route}?path=${encodeURIComponent(`/${prefix}${nth(paths, round)}`)}`),
  ];
  return [
    get('/afi/stat', workload.notes),
    get('/afi/read', workload.notes),
    get('/afi/list', workload.folders),
    ['POST /afi/search', (round) => request('/afi/search', { query: nth(workload.common, round).query, path: '/' })],
    ['GET /metrics', () => request('/metrics')],
  ];
}

async function measureCalls(server, workload, prefix, door) {
  const calls = [
    ...mcpCalls(server, workload, prefix, door),
    ...(server.url ? httpCalls(server, workload, prefix) : []),
  ];
  const covered = new Set([...calls.map(([label]) => label.split(' ')[0]), 'open', 'run_command']);
  const missed = (await server.clients[0].listTools()).tools.find(({ name }) => !covered.has(name));
  if (missed) throw new Error(`The benchmark has no call for the tool ${missed.name}.`);
  await server.call('facets');
  const cells = new Map();
  for (const [label, run] of calls) {
    await server.probe();
    const times = [];
    for (let round = 0; round < WARM_UP + ROUNDS; round++) times.push((await timed(() => run(round))).ms);
    cells.set(label, `${spread(summary(times.slice(WARM_UP)))} (${figure(Math.round((await server.probe()).stall))})`);
  }
  return cells;
}

export async function tools(bench, times = 1) {
  const copy = bench.copy(times);
  const columns = [];
  for (const door of bench.doors) {
    progress(`every tool through ${door}`);
    const work = (server) => measureCalls(server, bench.workload, copy.prefix, door);
    columns.push(await withGate(bench.scratch, door, copy, work));
    fs.rmSync(path.join(copy.root, FOLDER), { recursive: true });
  }
  const labels = new Set(columns.flatMap((cells) => [...cells.keys()]));
  printTable(
    `Every tool${times > 1 ? ` on ${times} times the vault` : ''}: p50 / p95 (longest stall), ms`,
    ['Call', ...bench.doors],
    [...labels].map((label) => [label, ...columns.map((cells) => cells.get(label))]),
  );
}
