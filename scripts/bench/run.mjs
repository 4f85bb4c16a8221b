// Usage: npm run bench -- VAULT [--only SECTIONS] [--doors DOORS] [--queries N] [--questions FILE] [--seed TEXT]
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { InvalidArgumentError, program } from 'commander';
import { agents } from './agents.mjs';
import { meaning } from './meaning.mjs';
import { installPeers, isolation, PEERS } from './peers.mjs';
import { queries as querySection } from './queries.mjs';
import { ranking } from './questions.mjs';
import { large, reads } from './reads.mjs';
import { figure } from './report.mjs';
import { DOORS } from './servers.mjs';
import { stalls } from './stalls.mjs';
import { tools } from './tools.mjs';
import { Vault } from './vault.mjs';
import { workloadOf } from './workload.mjs';
import { writes } from './writes.mjs';

const SECTIONS = {
  reads,
  writes,
  agents,
  queries: querySection,
  tools,
  stalls,
  ranking,
  meaning,
  large,
  'large-tools': (bench) => tools(bench, 10),
  'large-stalls': (bench) => stalls(bench, 10),
};

const someOf = (choices) => (text) => {
  const asked = text.toLowerCase().split(',');
  const chosen = choices.filter((choice) => asked.includes(choice.toLowerCase()));
  if (chosen.length < new Set(asked).size) throw new InvalidArgumentError(`Choose from ${choices.join(', ')}.`);
  return chosen;
};

function positive(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

function readJson(file) {
  return JSON.parse(fs.readFileSync(path.resolve(process.env.INIT_CWD ?? '', file), 'utf8'));
}

async function measure(source, { only, doors, queries, questions, seed }) {
  const vault = new Vault(source);
  const workload = workloadOf(vault, seed, queries);
  const peers = Object.values(PEERS).map(({ name, version }) => `${name} ${version}`);
  console.log(
    `${path.basename(source)}: ${figure(vault.notes.length)} notes, ${figure(vault.visible.length)} visible. ` +
      `${workload.searches.length} queries, seed ${seed}. Node ${process.versions.node} on ${os.type()}, ` +
      `${os.availableParallelism()} cores (${os.cpus()[0]?.model}), load ${figure(os.loadavg()[0])}. ` +
      `Peers: ${peers.join(', ')}. Network: ${process.env.BENCH_ISOLATED ? 'loopback only' : 'not isolated'}.`,
  );
  const scratch = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'vg-bench-')));
  process.once('exit', () => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }));
  process.once('SIGINT', () => process.exit(130));
  const copies = {};
  const copy = (times) => (copies[times] ??= vault.copy(path.join(scratch, `vault-${times}`), times));
  const bench = { scratch, vault, workload, questions, doors, copy };
  for (const section of only) await SECTIONS[section](bench);
}

program
  .name('npm run bench --')
  .argument('<vault>', 'a folder of notes, which is only read')
  .option('--only <sections>', Object.keys(SECTIONS).join(', '), someOf(Object.keys(SECTIONS)), [
    'reads',
    'writes',
    'agents',
    'tools',
    'large',
  ])
  .option('--doors <doors>', DOORS.join(', '), someOf(DOORS), DOORS)
  .option('--queries <count>', 'queries of each of the four kinds', positive, 50)
  .option('--questions <file>', 'a JSON list of {"q", "paths"}: questions, and the notes that answer them', readJson)
  .option('--seed <text>', 'picks the queries', '1')
  .parse();

const source = path.resolve(process.env.INIT_CWD ?? '', program.args[0]);
if (!fs.statSync(source, { throwIfNoEntry: false })?.isDirectory()) program.error(`${source} is not a folder.`);
installPeers();
// The whole run moves into the namespace, so that entering it is part of no server's time.
const [command, ...prefix] = (!process.env.BENCH_ISOLATED && isolation()) || [];
if (command) {
  const options = { stdio: 'inherit', env: { ...process.env, BENCH_ISOLATED: '1' } };
  process.exitCode = spawnSync(command, [...prefix, process.execPath, ...process.argv.slice(1)], options).status ?? 1;
} else await measure(source, program.opts());
