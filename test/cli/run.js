import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { httpClient, until } from '../owner/client';
import { onCleanUp, tempFolder, writeFiles } from '../support/folders';
import { RAISED_LIMITS } from '../support/gate';

export const REPO = path.resolve(__dirname, '../..');
export const CLI = path.join(REPO, 'dist/cli.js');

process.env.VAULT_GATE_STATE = tempFolder();

/** Runs the built command to its end. */
export function run(args, { script = CLI, input = '', env } = {}) {
  return new Promise((resolve) => {
    const child = execFile(
      process.execPath,
      [script, ...args],
      { env: { ...process.env, ...env } },
      (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
    child.stdin.on('error', () => {}).end(input);
  });
}

/** Starts the built command, and waits until it prints an address. */
export async function serve(args, { script = CLI, env } = {}) {
  const child = spawn(process.execPath, [script, ...args], { env: { ...process.env, ...env } });
  const exited = once(child, 'close');
  const server = { stdout: '', stderr: '', stop: () => (child.kill(), exited) };
  for (const stream of ['stdout', 'stderr']) child[stream].on('data', (data) => (server[stream] += data));
  onCleanUp(server.stop);
  await until(() => {
    if (child.exitCode !== null) throw new Error(server.stderr);
    return (server.origin = server.stdout.match(/http:\/\/127\.0\.0\.1:\d+/)?.[0]);
  });
  return server;
}

/** A config file beside its vaults. `files` are named from there: `work/Plan.md`. */
export function configured(files, settings) {
  const folder = tempFolder(files);
  const config = path.join(folder, 'config.json');
  const base = {
    stateDir: 'state',
    rateLimits: RAISED_LIMITS,
    agents: [{ id: 'helper', scopes: ['*'] }],
    vaults: [{ id: 'work', path: 'work' }],
  };
  const save = (changed) => {
    const text = typeof changed === 'string' ? changed : JSON.stringify({ ...base, ...settings, ...changed });
    writeFiles(folder, { 'config.json': text });
  };
  save();
  const command = (name, ...args) => run([name, '--config', config, ...args]);
  const token = async (...args) => (await command('token', '--agent', 'helper', ...args)).stdout.trim();
  const start = async () => {
    const server = await serve(['serve', '--config', config]);
    return { server, call: httpClient(`${server.origin}/mcp`, await token()) };
  };
  return { folder, config, save, command, token, start };
}

export function rpc(method, params = {}) {
  return `${JSON.stringify({ jsonrpc: '2.0', id: 1, method, params })}\n`;
}
