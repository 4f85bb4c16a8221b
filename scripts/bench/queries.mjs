import { atMost, figure, printTable, printTargets, progress, spread } from './report.mjs';
import { withGate } from './servers.mjs';
import { interleaved, nth, timed } from './timing.mjs';

const ROUNDS = 60;

/** The same table in Dataview's words. */
function inDataview({ filter, columns: [column], limit }) {
  const source = `TABLE ${column} WHERE ${filter} SORT ${column} DESC`.replaceAll('note[', 'row[');
  return { dataview: source, limit };
}

async function measure(server, { filters, searches }) {
  const size = (round) => 500 + 10 * round;
  await server.call('search', { query: searches[0].query });
  const before = await server.probe('collect');
  const first = await timed(() => server.call('query', inDataview(filters[0])));
  const after = await server.probe('collect');
  const times = await interleaved(ROUNDS, {
    search: (round) => server.call('search', { query: nth(searches, round).query }),
    'Bases, by property': (round) => server.call('query', nth(filters, round)),
    'Dataview, by property': (round) => server.call('query', inDataview(nth(filters, round))),
    'Bases, by size': (round) =>
      server.call('query', { filter: `file.size > ${size(round)}`, sort: ['file.name'], limit: 20 }),
    'Dataview, by size': (round) =>
      server.call('query', { dataview: `TABLE WHERE file.size > ${size(round)} SORT file.name`, limit: 20 }),
    backlinks: (round) => server.call('query', { filter: `file.backlinks.length > ${round % 10}`, limit: 20 }),
    unresolved: () => server.call('links', { kind: 'unresolved' }),
    orphans: () => server.call('links', { kind: 'orphans' }),
  });
  return { times, first: first.ms, memory: after.live / before.live };
}

export async function queries(bench) {
  const [plain, large] = [{}, {}];
  for (const door of bench.doors) {
    progress(`queries through ${door}`);
    const work = (server) => measure(server, bench.workload);
    plain[door] = await withGate(bench.scratch, door, bench.copy(1), work);
    large[door] = await withGate(bench.scratch, door, bench.copy(10), work);
  }
  const runs = bench.doors.flatMap((door) => [plain[door], large[door]]);
  printTable(
    'Queries: p50 / p95, ms',
    ['Call', ...bench.doors.flatMap((door) => [door, `${door}, ten times`])],
    [
      ...Object.keys(runs[0].times).map((name) => [name, ...runs.map(({ times }) => spread(times[name]))]),
      ['first Dataview query', ...runs.map(({ first }) => figure(first))],
    ],
  );
  const ratio = (name, other) => (door) => plain[door].times[name].p50 / plain[door].times[other].p50;
  const growth = (name) => (door) => large[door].times[name].p50 / plain[door].times[name].p50;
  printTargets('Queries', bench.doors, [
    ...['by property', 'by size'].flatMap((kind) => [
      [`Dataview ${kind}, times Bases`, atMost(2), ratio(`Dataview, ${kind}`, `Bases, ${kind}`)],
      [`Dataview ${kind} on ten times the vault`, atMost(12), growth(`Dataview, ${kind}`)],
    ]),
    ['Live memory with inline fields, times that without', atMost(1.1), (door) => plain[door].memory],
    ...['backlinks', 'unresolved', 'orphans'].map((name) => [
      `${name}, in searches`,
      atMost(10),
      ratio(name, 'search'),
    ]),
  ]);
}
