import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const cleanUps = [];

/** Runs `action` when the test file ends, latest first. */
export function onCleanUp(action) {
  cleanUps.push(action);
}

export async function cleanUp() {
  for (const action of cleanUps.splice(0).reverse()) await action();
}

/** A temporary folder holding `files`: `{ 'a/b.md': text or Buffer }`. */
export function tempFolder(files = {}) {
  const root = fs.realpathSync.native(fs.mkdtempSync(path.join(os.tmpdir(), 'vault-gate-')));
  onCleanUp(() => fs.rmSync(root, { recursive: true, force: true }));
  writeFiles(root, files);
  return root;
}

export function writeFiles(root, files) {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    fs.writeFileSync(path.join(root, name), content);
  }
}

/** Every regular file below `root`, dot folders included, as `{ path: text }`. */
export function readFiles(root, encoding = 'utf8') {
  const names = fs.readdirSync(root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const files = names.map((entry) => path.join(entry.parentPath, entry.name)).sort();
  return Object.fromEntries(
    files.map((file) => [path.relative(root, file).replaceAll(path.sep, '/'), fs.readFileSync(file, encoding)]),
  );
}

const archives = process.env.VAULT_GATE_TEST_VAULTS ?? path.resolve(__dirname, '../../../shared/vaults');

/** `describe` for tests on the public vaults; reported as skipped when their archives are absent. */
export const describeRealVaults = fs.existsSync(archives)
  ? describe
  : (name, body) => describe.skip(`${name} (skipped: no vault archives, see VAULT_GATE_TEST_VAULTS)`, body);

/** A temporary copy of `hub`, `help`, `kepano` or `developer-docs`. */
export function realVault(name) {
  const root = tempFolder();
  execFileSync('tar', ['xzf', path.join(archives, `${name}.tar.gz`), '-C', root]);
  return root;
}

/** A file of answers that were recorded from other programs, in `recorded/` beside the archives' folder. */
export function recorded(name) {
  return JSON.parse(fs.readFileSync(path.join(archives, '../recorded', `${name}.json`), 'utf8'));
}
