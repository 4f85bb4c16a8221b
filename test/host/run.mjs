// Usage: node test/host/run.mjs VAULT [--check]
// Runs the built plugin in the stand-in host. Prints `token AGENT JWT` for each agent, then `listening on URL`.
// With --check, it prints the report of the installation check instead, and ends.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('../..', import.meta.url));
const [vault, option] = process.argv.slice(2);
if (!vault || !fs.statSync(vault, { throwIfNoEntry: false })?.isDirectory()) {
  console.error('Give the folder of a vault: node test/host/run.mjs VAULT');
  process.exit(2);
}

// Bundled by a process of its own, so that the bundler adds nothing to this one's memory.
const bundler = `process.stdout.write(require('esbuild').buildSync({
  entryPoints: ['test/host/node/serve.ts'], bundle: true, platform: 'node', packages: 'external', write: false,
}).outputFiles[0].text)`;
const code = execFileSync(process.execPath, ['-e', bundler], { cwd: root, encoding: 'utf8' });
const module = { exports: {} };
new Function('module', 'require', '__filename', code)(module, createRequire(import.meta.url), import.meta.url);
await module.exports.serve(path.resolve(vault), root, option === '--check');
