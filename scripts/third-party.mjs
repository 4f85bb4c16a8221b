// Runs other people's programs against the built command line: installed outside the project, with a throwaway
// home folder, in a network namespace that has only loopback. Needs Linux, `unshare` and `ip`.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));
export const cli = path.join(root, 'dist/cli.js');

/**
 * Installs `packages`, starts the calling script again in isolation, and returns only there.
 * VAULT_GATE_TOOLS names a folder in which to keep the packages between runs.
 */
export function isolate(name, packages) {
  if (process.argv[2] === '--isolated') return;
  const home = fs.mkdtempSync(path.join(os.tmpdir(), 'vault-gate-home-'));
  process.on('exit', () => fs.rmSync(home, { recursive: true, force: true }));
  const tools = path.resolve(process.env.VAULT_GATE_TOOLS ?? home, name);
  const install = ['install', '--prefix', tools, '--no-audit', '--no-fund', '--loglevel=error', ...packages];
  execFileSync('npm', install, { stdio: 'inherit' });

  const folders = [path.dirname(process.execPath), path.join(tools, 'node_modules/.bin'), process.env.PATH];
  const script = ['sh', '-c', 'ip link set lo up && exec "$@"', 'sh', process.execPath, process.argv[1], '--isolated'];
  const { status, error } = spawnSync('unshare', ['--net', '--map-root-user', ...script], {
    cwd: home,
    env: { HOME: home, TMPDIR: home, PATH: folders.join(path.delimiter), NO_COLOR: '1' },
    stdio: 'inherit',
  });
  if (error) throw error;
  process.exit(status ?? 1);
}

/** Serves a copy of the sample vault, with `files` added, until the script ends. */
export async function serveSample(settings, files = {}) {
  const vault = path.join(os.homedir(), 'vault');
  fs.cpSync(path.join(root, 'sample-vault'), vault, { recursive: true });
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(vault, name)), { recursive: true });
    fs.writeFileSync(path.join(vault, name), text);
  }
  const config = path.join(os.homedir(), 'config.json');
  fs.writeFileSync(
    config,
    JSON.stringify({ port: 0, stateDir: 'state', vaults: [{ id: 'sample', path: 'vault' }], ...settings }),
  );
  const server = spawn(process.execPath, [cli, 'serve', '--config', config], { stdio: ['ignore', 'pipe', 'inherit'] });
  process.on('exit', () => server.kill());
  const [line] = await once(createInterface({ input: server.stdout }), 'line');
  const tokenFor = (agent) =>
    String(execFileSync(process.execPath, [cli, 'token', '--config', config, '--agent', agent])).trim();
  return { url: `${line.replace('listening on ', '')}/mcp`, config, tokenFor };
}

/** An address that leads to `url`, and adds all that is sent to it to the file `log`. */
export async function recordingProxy(url, log) {
  const proxy = spawn(process.execPath, [path.join(root, 'scripts/recording-proxy.mjs'), new URL(url).port, log]);
  process.on('exit', () => proxy.kill());
  const [port] = await once(createInterface({ input: proxy.stdout }), 'line');
  return Object.assign(new URL(url), { port }).href;
}

/** What a shell command printed. Clients exit with 0 even when they fail to connect, so callers judge the text. */
export function run(command, options) {
  const { stdout, stderr } = spawnSync('sh', ['-c', command], { encoding: 'utf8', timeout: 180_000, ...options });
  return stdout + stderr;
}

/** Takes `{ name: [output, pattern that it must match] }`, prints the outcome and ends the script. */
export function report(checks) {
  const failed = Object.entries(checks).filter(([name, [output, pattern]]) => {
    const passed = pattern.test(output);
    console.log(passed ? `ok      ${name}` : `FAILED  ${name}\n${output}`);
    return !passed;
  });
  console.log(`${Object.keys(checks).length - failed.length} passed, ${failed.length} failed`);
  process.exit(failed.length > 0 ? 1 : 0);
}
