import fs from 'node:fs';
import path from 'node:path';
import { figure, printTable, progress, spread } from './report.mjs';
import { withGate } from './servers.mjs';
import { nth, summary, timed } from './timing.mjs';

const ROUNDS = 30;
const WARM_UP = 5;
export const FOLDER = 'Bench tools';
/** The command line has no Obsidian to do these in. */
const IN_OBSIDIAN = ['open', 'run_command'];

/** The start of each note that the benchmark writes. The changing tools aim at its parts. */
export function ownNote(round) {
  const log = `# Bench log\n\nBench opening #bench/${round} ^bench-block\n`;
  return `---\nkind: bench\n---\n- [ ] Mow\n\n${log}\n# Bench aside\n\nAside\n\n# Bench rest\n\n`;
}

/**
 * `[label, run(round)]`. The first word of a label is its tool. The changing tools each go on from the one before.
 * @param subject For a round, the `note` to read and the `content` to write. With a `folder` for each round, no round
 * touches the notes of another, so that all can run at once.
 */
function mcpCalls(server, workload, prefix, door, subject) {
  const { note, content, folder = () => undefined } = subject;
  const own = (round, name = 'note') => `${folder(round) ?? FOLDER}/${name} ${round}.md`;
  const word = (round) => nth(workload.common, round).query.split(' ')[0];
  const many = subject.folder ? 'a folder' : `${WARM_UP + ROUNDS} notes`;
  const edits = [];
  const deletions = [];
  const tool = (label, argsOf = () => ({})) => [label, (round) => server.call(label.split(' ')[0], argsOf(round))];
  const search = (label, queryOf) => tool(`search ${label}`, (round) => ({ query: queryOf(round) }));
  const sixtieth = (round) => server.call('search', { query: `the ${word(round)}` });
  const step = (round, name) => ({ tool: 'append', arguments: { path: own(round, name), content: 'Step' } });
  const kept = (changes, [label, run]) => [
    label,
    async (round) => (changes[round] = JSON.parse(await run(round)).change),
  ];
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
    tool('query in Dataview', (round) => ({ dataview: `TASK WHERE contains(text, "${word(round)}")`, limit: 20 })),
    tool('write', (round) => ({ path: own(round), content: content(round) })),
    tool('read a heading', (round) => ({ path: own(round), heading: 'Bench log' })),
    tool('read a block', (round) => ({ path: own(round), block: 'bench-block' })),
    tool('set_task', (round) => ({ path: own(round), line: 4, status: 'x' })),
    tool('edit dry run', (round) => ({ path: own(round), old_text: 'Bench opening', new_text: 'Dry', dry_run: true })),
    kept(
      edits,
      tool('edit', (round) => ({
        path: own(round),
        old_text: 'Bench aside\n\nAside',
        new_text: 'Bench aside\n\nApart',
      })),
    ),
    tool('edit a block', (round) => ({
      path: own(round),
      block: 'bench-block',
      new_text: `Bench start #bench/${subject.folder ? round : 0}`,
    })),
    tool('append', (round) => ({ path: own(round), content: 'Last line' })),
    tool('append under a heading', (round) => ({ path: own(round), heading: 'Bench log', content: 'Second line' })),
    tool('set_properties', (round) => ({ path: own(round), set: { round } })),
    tool('undo an earlier edit', (round) => ({ change: edits[round] })),
    tool('edit a section', (round) => ({ path: own(round), heading: 'Bench aside', new_text: 'Beside' })),
    tool('rename a heading', (round) => ({ kind: 'heading', path: own(round), from: 'Bench log', to: 'Bench days' })),
    tool(`rename a tag in ${many}`, (round) => ({
      kind: 'tag',
      path: folder(round),
      from: `bench/${round}`,
      to: `bench/${round + 1}`,
    })),
    tool(`replace in ${many}`, (round) => ({
      query: 'tag:bench',
      path: folder(round),
      old_text: 'Bench start',
      new_text: 'Bench start!',
    })),
    tool('move a section', (round) => ({ from: own(round), heading: 'Bench aside', to: own(round, 'aside') })),
    tool('move to merge', (round) => ({ from: own(round, 'aside'), to: own(round), merge: true })),
    tool('move', (round) => ({ from: own(round), to: own(round, 'moved') })),
    kept(
      deletions,
      tool('delete', (round) => ({ path: own(round, 'moved') })),
    ),
    tool('undo a delete', (round) => ({ change: deletions[round] })),
    tool('batch of three', (round) => ({ operations: ['a', 'b', 'moved'].map((name) => step(round, name)) })),
    tool('history'),
    tool('activity'),
    ...(door === 'plugin' ? [tool('open', (round) => ({ path: note(round) })), tool('run_command')] : []),
  ];
}

function httpCalls({ url, headers }, workload, prefix, { note }) {
  const request = async (route, body) => {
    const post = body && { method: 'POST', body: JSON.stringify(body) };
    const response = await fetch(url + route, { headers: { ...headers, 'Content-Type': 'application/json' }, ...post });
    const text = await response.text();
    if (!response.ok) throw new Error(`${route} failed: ${text}`);
  };
  const get = (route, pathOf) => [
    `GET ${route}`,
    (round) => request(`${route}?path=${encodeURIComponent(`/${pathOf(round)}`)}`),
  ];
  return [
    get('/afi/stat', note),
    get('/afi/read', note),
    get('/afi/list', (round) => prefix + nth(workload.folders, round)),
    ['POST /afi/search', (round) => request('/afi/search', { query: nth(workload.common, round).query, path: '/' })],
    ['GET /metrics', () => request('/metrics')],
  ];
}

/** The calls of every tool and route. Throws if the server has a tool that none of them calls. */
export async function everyCall(server, workload, prefix, door, subject) {
  const calls = [
    ...mcpCalls(server, workload, prefix, door, subject),
    ...(server.url ? httpCalls(server, workload, prefix, subject) : []),
  ];
  const covered = new Set([...calls.map(([label]) => label.split(' ')[0]), ...(door === 'plugin' ? [] : IN_OBSIDIAN)]);
  const missed = (await server.clients[0].listTools()).tools.find(({ name }) => !covered.has(name));
  if (missed) throw new Error(`The benchmark has no call for the tool ${missed.name}.`);
  return calls;
}

async function measureCalls(server, workload, prefix, door) {
  const subject = { note: (round) => prefix + nth(workload.notes, round), content: () => ownNote(0) };
  const calls = await everyCall(server, workload, prefix, door, subject);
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
