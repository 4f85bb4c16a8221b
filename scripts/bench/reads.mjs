import { measureFilesystem, measureGate, measureMcpvault, measureRipgrep } from './measure-reads.mjs';
import { atLeast, atMost, printTable, printTargets, spread, YES } from './report.mjs';

const TIMES = ['ping', 'search', 'read', 'stat', 'list', 'backlinks', 'tags', 'query'];
const FIGURES = {
  start: 'Start to first search, ms',
  restart: 'Restart to first search, ms',
  rss: 'RSS after the run, MB',
  loadingStall: 'Longest stall before the handshake, ms',
  indexingStall: 'Longest stall while indexing, ms',
  stall: 'Longest stall in calls, ms',
};

/** The stand-in host's own start and memory would be counted as the plugin's. */
const outsideHost = (valueOf) => (door) => (door === 'plugin' ? undefined : valueOf(door));

async function measureDoors(bench, copy) {
  const results = {};
  for (const door of bench.doors) results[door] = await measureGate(bench, door, copy);
  return results;
}

/** The figures on the plain vault, which two sections need. */
async function plainResults(bench) {
  const copy = bench.copy(1);
  return (bench.plain ??= {
    ...(await measureDoors(bench, copy)),
    mcpvault: await measureMcpvault(bench, copy),
    'server-filesystem': await measureFilesystem(bench, copy),
    ripgrep: await measureRipgrep(bench, copy),
  });
}

function printFigures(title, results, figures) {
  const columns = Object.values(results);
  printTable(
    title,
    ['', ...Object.keys(results)],
    [
      ...TIMES.map((name) => [`${name}, p50 / p95 ms`, ...columns.map((column) => spread(column?.[name]))]),
      ...Object.entries(figures).map(([name, label]) => [label, ...columns.map((column) => column?.[name])]),
    ],
  );
}

export async function reads(bench) {
  const all = await plainResults(bench);
  const { mcpvault, ripgrep } = all;
  printFigures('Reads', all, { ...FIGURES, mrr: 'Known-item MRR@10', typoMrr: 'MRR@10 with a typo' });
  const inPings = (name) => (door) => all[door][name].p50 / all[door].ping.p50;
  printTargets('Targets for reads', bench.doors, [
    ['Search p50, times faster than mcpvault', atLeast(1000), (d) => mcpvault.search.p50 / all[d].search.p50],
    ['Search p95, times faster than mcpvault', atLeast(400), (d) => mcpvault.search.p95 / all[d].search.p95],
    ['Search p50, times faster than ripgrep', atLeast(20), (d) => ripgrep && ripgrep.search.p50 / all[d].search.p50],
    ['Known-item MRR@10', atLeast(0.99), (d) => all[d].mrr],
    ['MRR@10 with one typo in a title', atLeast(0.97), (d) => all[d].typoMrr],
    ...['read', 'stat', 'list', 'backlinks'].map((name) => [`${name}, in pings`, atMost(2), inPings(name)]),
    ["read, times server-filesystem's", atMost(1), (d) => all[d].beside.ours.p50 / all[d].beside.theirs.p50],
    ['All tags, times faster than mcpvault', atLeast(500), (d) => mcpvault.tags.p50 / all[d].tags.p50],
    ['Property filter with a sort, in pings', atMost(20), inPings('query')],
    ["Start to first search, times mcpvault's", atMost(2.5), outsideHost((d) => all[d].start / mcpvault.start)],
    ["Restart to first search, times mcpvault's start", atMost(1), outsideHost((d) => all[d].restart / mcpvault.start)],
    ['Restart, times the first start', atMost(0.33), outsideHost((d) => all[d].restart / all[d].start)],
    ['A restart answers as the first start did', YES, (d) => all[d].restartIsSame],
    ['read answers while indexing', YES, (d) => all[d].starts.every((start) => start.readFirst)],
    ['The first search is complete', YES, (d) => all[d].starts.every((start) => start.complete)],
    ["RSS, times mcpvault's", atMost(0.7), outsideHost((d) => all[d].rss / mcpvault.rss)],
    ['Longest stall, ms', atMost(50), (d) => Math.max(all[d].stall, all[d].indexingStall)],
  ]);
}

export async function large(bench) {
  const plain = await plainResults(bench);
  const all = await measureDoors(bench, bench.copy(10));
  printFigures('Reads on ten times the vault', all, FIGURES);
  printTargets('Targets for ten times the vault', bench.doors, [
    ["Start, times the plain vault's", atMost(12), outsideHost((d) => all[d].start / plain[d].start)],
    ["RSS, times the plain vault's", atMost(12), outsideHost((d) => all[d].rss / plain[d].rss)],
    [
      'Search p50, times faster than mcpvault on the plain vault',
      atLeast(50),
      (d) => plain.mcpvault.search.p50 / all[d].search.p50,
    ],
    ["Property filter with a sort, times the plain vault's", atMost(12), (d) => all[d].query.p50 / plain[d].query.p50],
    ['Longest stall, ms', atMost(50), (d) => Math.max(all[d].stall, all[d].indexingStall)],
  ]);
}
