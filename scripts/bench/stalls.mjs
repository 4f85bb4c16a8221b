import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { atMost, printTable, printTargets, progress } from './report.mjs';
import { withGate } from './servers.mjs';
import { nth } from './timing.mjs';
import { everyCall, FOLDER, ownNote } from './tools.mjs';

const MB = 2 ** 20;
/** Just under the size up to which a note is indexed, with room for what the calls add. */
const LONG_BYTES = 4 * MB - 8192;
const HUGE_BYTES = 20 * MB;
const AT_ONCE = 60;
const SINGLE_ROUNDS = 5;
/** The long notes that are read. As many of the changes made at once are to long notes: changes take turns anyway. */
const LONG_NOTES = 2;
/** Long enough for the host to hear of a change, and to tell the plugin. */
const ECHO_MS = 100;

/** The bodies of the vault's notes one after another, each with a heading, a tag and two tasks, up to `bytes`. */
export function longText({ visible }, bytes, first = 0) {
  const isClosed = (body) => ['```', '%%', '$$'].every((mark) => body.split(mark).length % 2 === 1);
  const parts = [];
  for (let [at, size] = [first, 0]; ; at++) {
    const { path: file, text } = nth(visible, at * 7);
    const [name, body] = [path.posix.basename(file, '.md'), text.replace(/^---\r?\n.*?\n---/s, '')];
    const tasks = `- [ ] Read [[${name}]] 📅 2031-03-04\n- [x] File it #part/${at % 50}\n`;
    const part = `## Part ${at}\n\n${tasks}\n${isClosed(body) ? body : ''}\n\n`;
    if ((size += Buffer.byteLength(part)) > bytes) return parts.join('');
    parts.push(part);
  }
}

/** The longest stall from the start of `work` until the index has caught up with it. */
async function stallOf(server, work) {
  await server.probe();
  await work();
  await setTimeout(ECHO_MS);
  await server.call('search', { query: 'bench' });
  return (await server.probe()).stall;
}

/** By call, the longest stall in `rounds`, which run one after another or all at once. */
async function measure(server, calls, rounds, atOnce) {
  const stalls = new Map();
  for (const [label, run] of calls) {
    const inTurn = async () => {
      for (const round of rounds) await run(round);
    };
    // That call is sixty already.
    const isParallel = atOnce && !label.endsWith('at once');
    const work = isParallel ? () => Promise.all(rounds.map(run)) : atOnce ? () => run(0) : inTurn;
    stalls.set(label, await stallOf(server, work));
  }
  return stalls;
}

async function measureAll(server, { vault, workload }, { root, prefix }) {
  let used = 0;
  const pass = async (what, count, atOnce, note, body) => {
    progress(`stalls: ${what}`);
    const first = (used += count) - count;
    const content = (round) => ownNote(round) + body(round - first);
    const subject = { note, content, folder: (round) => `${FOLDER}/${round}` };
    const calls = await everyCall(server, workload, prefix, 'plugin', subject);
    const rounds = Array.from({ length: count }, (_, at) => first + at);
    return [what, await measure(server, calls, rounds, atOnce)];
  };
  const place = (name, text) => {
    fs.writeFileSync(path.join(root, FOLDER, name), `---\ntags: [long]\n---\n${text}`);
    return `${FOLDER}/${name}`;
  };
  await server.call('search', { query: 'bench' });
  await server.remembered();

  const ordinary = [(round) => prefix + nth(workload.notes, round), () => ''];
  const columns = [
    await pass('Ordinary notes', SINGLE_ROUNDS, false, ...ordinary),
    await pass(`Ordinary notes, ${AT_ONCE} at once`, AT_ONCE, true, ...ordinary),
  ];
  const texts = Array.from({ length: LONG_NOTES }, (_, at) => longText(vault, LONG_BYTES, at * 1000));
  const notes = [];
  const others = new Map();
  const placeAll = () => notes.push(...texts.map((text, at) => place(`long ${at}.md`, text)));
  others.set('4 MB notes arrive on the disk', await stallOf(server, placeAll));
  const long = [(round) => nth(notes, round), (at) => texts[at] ?? ''];
  columns.push(await pass('4 MB notes', 1, false, ...long));
  columns.push(await pass(`4 MB notes, ${AT_ONCE} at once`, AT_ONCE, true, ...long));

  const huge = place('huge.md', ownNote(0) + longText(vault, HUGE_BYTES));
  await stallOf(server, () => undefined);
  const edit = () => server.call('edit', { path: huge, old_text: 'Bench opening', new_text: 'Bench start' });
  return { columns, others, huge: await stallOf(server, edit) };
}

export async function stalls(bench, times = 1) {
  const copy = bench.copy(times);
  const work = (server) => measureAll(server, bench, copy);
  const { columns, others, huge } = await withGate(bench.scratch, 'plugin', copy, work);
  fs.rmSync(path.join(copy.root, FOLDER), { recursive: true });
  const where = times > 1 ? ` on ${times} times the vault` : '';
  printTable(
    `Longest stall in the plugin${where}, ms`,
    ['Call', ...columns.map(([what]) => what)],
    [...columns[0][1].keys()].map((label) => [label, ...columns.map(([, cells]) => Math.round(cells.get(label)))]),
  );
  const worst = ([what, cells], column) => {
    const single = [...cells].filter(([label]) => column > 0 || !label.endsWith('at once'));
    const [label, stall] = single.reduce((most, cell) => (cell[1] > most[1] ? cell : most));
    return [`${what} (worst: ${label})`, atMost(column === 0 && times === 1 ? 16 : 50), () => stall];
  };
  printTargets(
    `Targets for stalls${where}, ms`,
    ['plugin'],
    [
      ...columns.map(worst),
      ...[...others].map(([what, stall]) => [what, atMost(50), () => stall]),
      ['One edit of a 20 MB note', atMost(250), () => huge],
    ],
  );
}
