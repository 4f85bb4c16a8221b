import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { atMost, printTable, printTargets, progress, spread, YES } from './report.mjs';
import { withGate } from './servers.mjs';
import { percentile, summary, timed } from './timing.mjs';

const WRITES = 200;
const BACKLINKS = 1000;
const MOVES = 3;
const FLUSHES_AT_ONCE = 64;

const flush = promisify(fs.fdatasync);
const noteText = (word) => `# A note\n\n${'A line of ordinary text.\n'.repeat(20)}${word}\n`;

/** The time that the disk alone takes to flush what a durable new note needs: a log, the file and its folder. */
function diskFlushes(log, folder, name, text) {
  const files = [fs.openSync(log, 'a'), fs.openSync(path.join(folder, name), 'wx')];
  const parent = fs.openSync(folder, 'r');
  let ms = 0;
  for (const descriptor of [...files, parent]) {
    if (descriptor !== parent) fs.writeSync(descriptor, text);
    const start = performance.now();
    (descriptor === parent ? fs.fsyncSync : fs.fdatasyncSync)(descriptor);
    ms += performance.now() - start;
    fs.closeSync(descriptor);
  }
  return ms;
}

async function measureWrites(server, folder) {
  const times = { ping: [], flushes: [], write: [] };
  let found = true;
  // The first half warms up.
  for (let round = -WRITES; round < WRITES; round++) {
    const word = `written${round + WRITES}in${folder.replace(/\W/g, '')}`;
    const note = { path: `${folder}/${word}.md`, content: noteText(`fresh${word}`) };
    const flushes = diskFlushes(path.join(server.home, 'log'), server.home, word, note.content);
    const ping = (await timed(() => server.ping())).ms;
    const write = (await timed(() => server.call('write', note))).ms;
    const { matches } = JSON.parse(await server.call('search', { query: `"fresh${word}"` }));
    found &&= matches[0]?.path === note.path;
    if (round >= 0) for (const [name, ms] of Object.entries({ ping, flushes, write })) times[name].push(ms);
  }
  return { ping: summary(times.ping), flushes: summary(times.flushes), write: summary(times.write), found };
}

/** Notes that each link to `name`, all on disk before anything is timed. */
function makeLinkers(folder, name) {
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(path.join(folder, `${name}.md`), noteText(''));
  const files = Array.from({ length: BACKLINKS }, (_, number) => path.join(folder, `${number}.md`));
  for (const file of files) fs.writeFileSync(file, noteText(`[[${name}]]`), { flush: true });
  return files;
}

/** The least that a move must do to the linking files. They are flushed many at a time. */
async function rewrite(files, from, to) {
  for (let first = 0; first < files.length; first += FLUSHES_AT_ONCE) {
    const descriptors = files.slice(first, first + FLUSHES_AT_ONCE).map((file) => {
      const descriptor = fs.openSync(file, 'r+');
      fs.writeSync(descriptor, fs.readFileSync(descriptor, 'utf8').replace(from, to), 0);
      return descriptor;
    });
    await Promise.all(descriptors.map((descriptor) => flush(descriptor)));
    for (const descriptor of descriptors) fs.closeSync(descriptor);
  }
}

async function measureMoves(server, folder, linkers, name) {
  const twins = makeLinkers(path.join(server.home, 'twins'), name(0));
  const runs = [];
  for (let round = 0; round < MOVES; round++) {
    const [from, to] = [name(round), name(round + 1)];
    const flushed = (await timed(() => rewrite(twins, from, to))).ms;
    await server.probe();
    const move = (await timed(() => server.call('move', { from: `${folder}/${from}.md`, to: `${folder}/${to}.md` })))
      .ms;
    if (!linkers.every((file) => fs.readFileSync(file, 'utf8').includes(`[[${to}]]`))) {
      throw new Error('The move left links unrepaired.');
    }
    runs.push({ flushed, move, stall: (await server.probe()).stall });
  }
  const across = (key, share) =>
    percentile(
      runs.map((run) => run[key]),
      share,
    );
  return { flushed: across('flushed', 0.5), move: across('move', 0.5), stall: across('stall', 1) };
}

export async function writes(bench) {
  const all = {};
  for (const door of bench.doors) {
    progress(`writes through ${door}`);
    const copy = bench.copy(1);
    const folder = `Bench writes ${door}`;
    const name = (round) => `Moved note ${round}`;
    const linkers = makeLinkers(path.join(copy.root, folder), name(0));
    all[door] = await withGate(bench.scratch, door, copy, async (server) => {
      await server.call('facets');
      return { ...(await measureWrites(server, folder)), ...(await measureMoves(server, folder, linkers, name)) };
    });
    fs.rmSync(path.join(copy.root, folder), { recursive: true });
  }
  const row = (label, valueOf) => [label, ...bench.doors.map((door) => valueOf(all[door]))];
  printTable(
    'Writes',
    ['ms', ...bench.doors],
    [
      row('ping, p50 / p95', (one) => spread(one.ping)),
      row("The disk's three flushes, p50 / p95", (one) => spread(one.flushes)),
      row('write, p50 / p95', (one) => spread(one.write)),
      row('Move with 1,000 backlinks', (one) => one.move),
      row('Read, rewrite and flush those files', (one) => one.flushed),
    ],
  );
  const budget = ({ ping, flushes }) => 3 * ping.p50 + flushes.p50;
  printTargets('Targets for writes', bench.doors, [
    ['write, times three pings plus the flushes', atMost(1), (d) => all[d].write.p50 / budget(all[d])],
    ['Found by the very next search', YES, (d) => all[d].found],
    ['Move, times reading, rewriting and flushing', atMost(2), (d) => all[d].move / all[d].flushed],
    ['Longest stall in a move, ms', atMost(50), (d) => all[d].stall],
  ]);
}
