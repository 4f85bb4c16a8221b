import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { PEERS } from './peers.mjs';
import { progress } from './report.mjs';
import { withGate, withPeer } from './servers.mjs';
import { interleaved, nth, percentile, summary, timed, warmUp } from './timing.mjs';

const STARTS = 3;
const SMALL_CALLS = 500;

export const pathsOf = (reply) => JSON.parse(reply).matches.map((match) => match.path);

/** Times `search` on every query, and scores the known-item ones. `pathsOf` reads a reply, off the clock. */
export async function measureSearch({ searches, warmUp: spare, titles, rare, typos }, search, pathsOf) {
  await warmUp(spare.length, (round) => search(spare[round].query));
  const times = [];
  const ranks = new Map();
  for (const item of searches) {
    const { ms, result } = await timed(() => search(item.query));
    times.push(ms);
    ranks.set(item, pathsOf(result).slice(0, 10).indexOf(item.path) + 1);
  }
  const mrr = (items) => items.reduce((sum, item) => sum + (ranks.get(item) && 1 / ranks.get(item)), 0) / items.length;
  return { search: summary(times), mrr: mrr([...titles, ...rare]), typoMrr: mrr(typos) };
}

/** The median of several starts. */
export async function measureStart(start) {
  const runs = [];
  for (let run = 0; run < STARTS; run++) runs.push(await start());
  const times = runs.map((run) => run.ms);
  return { start: percentile(times, 0.5), starts: runs };
}

export async function measureGate({ scratch, vault, workload }, door, copy) {
  progress(`reads through ${door}${copy.times > 1 ? `, ${copy.times} times the vault` : ''}`);
  const note = (round) => ({ path: copy.prefix + nth(workload.notes, round) });
  const search = (server, query) => server.call('search', { query, limit: 10 });
  const firstSearch = async (server) => {
    const { query } = workload.common[0];
    const searching = search(server, query).then((reply) => ({ reply, at: performance.now() }));
    const [readAt, first] = await Promise.all([server.call('read', note(0)).then(() => performance.now()), searching]);
    const complete = first.reply === (await search(server, query));
    await server.remembered();
    const { stall } = await server.probe();
    return {
      ...first,
      ms: first.at - server.spawned,
      readFirst: readAt < first.at,
      complete,
      stall,
      home: server.home,
    };
  };
  const starts = await measureStart(() => withGate(scratch, door, copy, firstSearch));
  const [{ home, reply }] = starts.starts;
  const again = await measureStart(() => withGate(scratch, door, { ...copy, home }, firstSearch));
  const restarts = { restart: again.start, restartIsSame: again.starts.every((run) => run.reply === reply) };
  return withGate(scratch, door, copy, async (server) => {
    const { total } = JSON.parse(await server.call('list', { glob: '**/*.md', limit: 1 }));
    const expected = vault.visible.length * copy.times;
    if (total !== expected) throw new Error(`The ACL should leave ${expected} notes visible, not ${total}.`);
    const indexing = await server.probe();
    const searches = await measureSearch(workload, (query) => search(server, query), pathsOf);
    const small = await interleaved(SMALL_CALLS, {
      ping: () => server.ping(),
      read: (round) => server.call('read', note(round)),
      stat: (round) => server.call('stat', note(round + SMALL_CALLS * 2)),
      list: (round) => server.call('list', { path: copy.prefix + nth(workload.folders, round) }),
      backlinks: (round) => server.call('links', { ...note(round + SMALL_CALLS * 4), kind: 'incoming' }),
    });
    const whole = await interleaved(50, {
      tags: () => server.call('facets', { kind: 'tags' }),
      query: (round) => server.call('query', nth(workload.filters, round)),
    });
    const { rss, stall } = await server.probe();
    const beside = await withPeer(scratch, PEERS.filesystem, copy, (peer) =>
      interleaved(SMALL_CALLS, {
        ours: (round) => server.call('read', note(round)),
        theirs: (round) => peer.call('read_text_file', { path: path.join(copy.root, note(round).path) }),
      }),
    );
    const indexingStall = Math.max(indexing.stall, ...[...starts.starts, ...again.starts].map((start) => start.stall));
    const loadingStall = door === 'plugin' ? undefined : (await server.loading).stall;
    return { ...starts, ...restarts, ...searches, ...small, ...whole, beside, rss, stall, indexingStall, loadingStall };
  });
}

export async function measureMcpvault({ scratch, workload }, copy) {
  progress('reads through mcpvault');
  const search = (server, query) => server.call('search_notes', { query, limit: 10 });
  const starts = await measureStart(() =>
    withPeer(scratch, PEERS.mcpvault, copy, async (server) => {
      await search(server, workload.common[0].query);
      return { ms: performance.now() - server.spawned };
    }),
  );
  return withPeer(scratch, PEERS.mcpvault, copy, async (server) => {
    const pathsOf = (reply) => JSON.parse(reply).map((match) => match.p);
    const searches = await measureSearch(workload, (query) => search(server, query), pathsOf);
    const small = await interleaved(SMALL_CALLS, {
      ping: () => server.ping(),
      read: (round) => server.call('read_note', { path: nth(workload.notes, round) }),
      list: (round) => server.call('list_directory', { path: nth(workload.folders, round) }),
    });
    const whole = await interleaved(5, { tags: () => server.call('list_all_tags') });
    return { ...starts, ...searches, ...small, ...whole, ...(await server.probe()) };
  });
}

export function measureFilesystem({ scratch, workload }, copy) {
  progress('reads through server-filesystem');
  return withPeer(scratch, PEERS.filesystem, copy, async (server) => {
    const small = await interleaved(SMALL_CALLS, {
      ping: () => server.ping(),
      read: (round) => server.call('read_text_file', { path: path.join(copy.root, nth(workload.notes, round)) }),
      list: (round) => server.call('list_directory', { path: path.join(copy.root, nth(workload.folders, round)) }),
    });
    return { ...small, rss: (await server.probe()).rss };
  });
}

/** One process a query, listing the notes that hold it as a fixed string. Nothing where ripgrep is not installed. */
export async function measureRipgrep({ scratch, workload }, copy) {
  const options = { cwd: copy.root, env: { PATH: process.env.PATH, HOME: scratch }, maxBuffer: 2 ** 28 };
  if (spawnSync('rg', ['--version'], options).status !== 0) return undefined;
  progress('searches with ripgrep');
  const run = (query) => {
    const { status, stderr } = spawnSync('rg', ['-ilF', '--glob', '*.md', '--', query, '.'], options);
    if (status !== 0 && status !== 1) throw new Error(`ripgrep failed: ${stderr}`);
  };
  return { search: (await measureSearch(workload, run, () => [])).search };
}
