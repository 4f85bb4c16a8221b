// Usage: npm run prove [-- PART...], where a part is one of the names in PARTS.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { GUARDS, LEAKS } from './faults.mjs';

const TWIN = 'test/twin/twin';

process.chdir(fileURLToPath(new URL('../..', import.meta.url)));

function jest(tests, env, stdio = 'inherit') {
  const args = ['node_modules/jest/bin/jest.js', '--runInBand', '--forceExit', ...tests];
  return spawnSync(process.execPath, args, {
    env: { ...process.env, ...env },
    stdio,
    encoding: 'utf8',
    maxBuffer: 1e9,
  });
}

/** Seeds each fault alone, and expects an assertion to fail. That shows something only if none fails without it. */
function allCaught(faults) {
  const env = { TWIN_VAULTS: '150' };
  if (jest([...new Set(faults.flatMap(({ tests = [TWIN] }) => tests))], env).status !== 0) return false;
  const results = faults.map(({ name, tests = [TWIN], ...fault }) => {
    if (!fs.readFileSync(fault.file, 'utf8').includes(fault.find))
      throw new Error(`"${name}" no longer fits ${fault.file}.`);
    const { status, stderr } = jest(tests, { ...env, SEEDED_FAULT: JSON.stringify(fault) }, 'pipe');
    const caught =
      status !== 0 && /expect\(|Counterexample/.test(stderr) && !stderr.includes('Test suite failed to run');
    console.log(`${caught ? 'caught' : 'MISSED'}: ${name}`);
    return caught;
  });
  return results.every(Boolean);
}

const PARTS = {
  twin: () => jest([TWIN, 'test/twin/agents'], { TWIN_VAULTS: '750' }).status === 0,
  hiding: () => jest(['test/hiding/model'], { HIDING_RUNS: '300' }).status === 0,
  review: () => jest(['test/review/properties'], { REVIEW_RUNS: '40' }).status === 0,
  leaks: () => allCaught(LEAKS),
  guards: () => allCaught(GUARDS),
  race: () => jest(['test/disk/race'], { RACE_CALLS: '100000' }).status === 0,
  crash: () => jest(['test/journal/crash'], { CRASH_KILLS: '200' }).status === 0,
  injection: () => jest(['test/journal/injection'], { FAULT_TRIALS: 'all' }).status === 0,
  storm: () => jest(['test/journal/storm'], { STORM_BLOWS: '1000' }).status === 0,
  windows: () => {
    const node = process.env.WINDOWS_NODE;
    if (node)
      return spawnSync(process.execPath, ['scripts/prove/windows.mjs', node], { stdio: 'inherit' }).status === 0;
    console.log('Skipped: set WINDOWS_NODE to the path of a node.exe.');
    return !process.argv.includes('windows');
  },
  structure: () => jest(['test/markdown/structure', 'test/tools/real-jobs'], { STRUCTURE_RUNS: '30000' }).status === 0,
  soak: () => spawnSync(process.execPath, ['scripts/prove/soak.mjs'], { stdio: 'inherit' }).status === 0,
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
const unknown = names.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) throw new Error(`There is no part "${unknown}". Choose from: ${Object.keys(PARTS).join(', ')}.`);
const failed = names.filter((name) => (console.log(`\n== ${name}`), !PARTS[name]()));
console.log(failed.length > 0 ? `\nFailed: ${failed.join(', ')}` : '\nAll hold.');
process.exitCode = failed.length > 0 ? 1 : 0;
