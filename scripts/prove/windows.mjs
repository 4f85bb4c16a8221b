// Runs the tests that touch the disk with Windows' own Node under Wine, with a throwaway home folder and no network.
// Usage: node scripts/prove/windows.mjs PATH/TO/node.exe [TEST...]. Needs Linux, `wine`, `unshare` and `ip`.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import config from '../../jest.config.mjs';
import { wineFault } from './wine-faults.mjs';

const TESTS = ['test/disk', 'test/policy', 'test/journal', 'test/state', 'test/tools', 'test/index/healing'];

const root = fileURLToPath(new URL('../..', import.meta.url));
const [node, ...chosen] = process.argv.slice(2);
if (!node || !fs.existsSync(node)) throw new Error('Name the node.exe of a Node.js for Windows x64.');

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'vault-gate-wine-'));
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));
// VAULT_GATE_TOOLS names a folder in which to keep Wine's own folder, and esbuild, between runs.
const kept = path.resolve(process.env.VAULT_GATE_TOOLS ?? scratch, 'windows');
const onWindows = (...parts) => `Z:${path.resolve(...parts).replaceAll('/', '\\')}`;

const { version } = createRequire(import.meta.url)('esbuild/package.json');
execFileSync('npm', [
  'install',
  '--prefix',
  kept,
  '--no-audit',
  '--no-fund',
  '--loglevel=error',
  `esbuild-wasm@${version}`,
]);
const esbuild = onWindows(kept, 'node_modules/esbuild-wasm');

const inScratch = (name, text) => (fs.writeFileSync(path.join(scratch, name), text), onWindows(scratch, name));
const jestConfig = {
  ...config,
  rootDir: onWindows(root),
  testTimeout: 300_000,
  cacheDirectory: onWindows(kept, 'cache'),
  moduleNameMapper: { ...config.moduleNameMapper, '^esbuild$': esbuild },
};
const words = [
  onWindows(node),
  `--require=${onWindows(root, 'scripts/prove/wine-preload.cjs')}`,
  onWindows(root, 'node_modules/jest/bin/jest.js'),
  `--config=${inScratch('jest.json', JSON.stringify(jestConfig))}`,
  `--outputFile=${onWindows(scratch, 'results.json')}`,
  ...['--json', '--runInBand', '--forceExit', ...(chosen.length > 0 ? chosen : TESTS)],
];
// Node cannot use the streams that Wine hands on from Linux, so they are files.
const log = path.join(kept, 'jest.log');
const script = inScratch(
  'run.cmd',
  `@${words.map((word) => `"${word}"`).join(' ')} <NUL >"${onWindows(log)}" 2>&1\r\n`,
);

const commands = 'ip link set lo up && wine winecfg -v win10 && wine cmd /c "$1"; wineserver -k';
spawnSync('unshare', ['--net', '--map-root-user', 'sh', '-c', commands, 'sh', script], {
  cwd: root,
  stdio: 'inherit',
  env: {
    HOME: scratch,
    PATH: process.env.PATH,
    LANG: 'C.UTF-8',
    WINEPREFIX: path.join(kept, 'wine'),
    WINEPATH: onWindows(path.dirname(node)),
    WINEDEBUG: '-all',
    // Starting a process is slow under Wine.
    CRASH_KILLS: '6',
    FORCE_COLOR: '0',
    ESBUILD_WASM: esbuild,
    VAULT_GATE_TEST_VAULTS: onWindows(scratch, 'none'),
  },
});

const resultsFile = path.join(scratch, 'results.json');
if (!fs.existsSync(resultsFile)) throw new Error(`Jest gave no results:\n${fs.readFileSync(log, 'utf8')}`);
const results = JSON.parse(fs.readFileSync(resultsFile, 'utf8'));
const failures = results.testResults.flatMap(({ name, message, status, assertionResults }) => {
  const failed = assertionResults.filter((one) => one.status === 'failed');
  if (failed.length === 0) return status === 'failed' ? [{ test: name, message }] : [];
  return failed.map((one) => ({
    test: `${path.win32.basename(name)}: ${one.fullName}`,
    message: one.failureMessages.join('\n'),
  }));
});
const ours = failures.filter((failure) => !wineFault(failure));
for (const failure of failures) if (wineFault(failure)) console.log(`Wine (${wineFault(failure)}): ${failure.test}`);
for (const { test, message } of ours)
  console.log(`\nFAILED: ${test}\n${message.replace(/\n +at .*node_modules.*/g, '').slice(0, 900)}`);
const { numPassedTests: passed, numPendingTests: skipped } = results;
console.log(
  `\n${passed} passed, ${skipped} skipped, ${failures.length - ours.length} failed by Wine, ${ours.length} failed.`,
);
process.exitCode = ours.length > 0 || passed === 0 ? 1 : 0;
