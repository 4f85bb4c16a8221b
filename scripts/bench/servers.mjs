import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { scriptOf } from './peers.mjs';

const project = fileURLToPath(new URL('../..', import.meta.url));
const CLI = path.join(project, 'dist/cli.js');
const HOST = path.join(project, 'test/host/run.mjs');
const PROBE = path.join(project, 'scripts/bench/probe.cjs');
const TIERS = ['read', 'write', 'delete', 'bulk', 'execute', 'admin'];
const PATIENCE = { timeout: 600_000 };

export const DOORS = ['stdio', 'HTTP', 'plugin'];

/** The SDK gives every request the same signal, on which `fetch` piles up listeners and then warns of each. */
const fetchWithoutSignal = (url, init) => fetch(url, { ...init, signal: undefined });

/** One server process, with a throwaway home folder and the probe loaded. */
class Server {
  clients = [];

  /** `home` is that of an earlier server, for a restart. */
  constructor(scratch, home = fs.mkdtempSync(path.join(scratch, 'home-'))) {
    this.home = home;
    const { PATH } = process.env;
    const state = path.join(this.home, 'state');
    this.env = { PATH, HOME: this.home, VAULT_GATE_STATE: state, BENCH_PROBE: path.join(this.home, 'probe') };
    fs.rmSync(this.env.BENCH_PROBE, { force: true });
  }

  async overStdio(args) {
    this.spawned = performance.now();
    const options = { command: process.execPath, args: ['--require', PROBE, ...args], env: this.env, cwd: this.home };
    await this.connect(new StdioClientTransport({ ...options, stderr: 'ignore' }));
  }

  /** `tokens` are added to those that the process prints. */
  async overHttp(args, tokens) {
    this.spawned = performance.now();
    const options = { env: this.env, cwd: this.home, stdio: ['ignore', 'pipe', 'inherit'] };
    this.child = spawn(process.execPath, ['--require', PROBE, ...args], options);
    this.exited = once(this.child, 'exit');
    for await (const line of createInterface(this.child.stdout)) {
      if (line.startsWith('token ')) tokens.push(line.split(' ')[2]);
      this.url = /^listening on (\S+)/.exec(line)?.[1];
      if (this.url) break;
    }
    if (!this.url) throw new Error(`${args[0]} ended without listening.`);
    this.child.stdout.resume();
    for (const token of tokens) {
      const headers = { Authorization: `Bearer ${token}` };
      this.headers ??= headers;
      const options = { requestInit: { headers }, fetch: fetchWithoutSignal };
      await this.connect(new StreamableHTTPClientTransport(new URL('/mcp', this.url), options));
    }
  }

  async connect(transport) {
    const client = new Client({ name: 'bench', version: '1' });
    this.clients.push(client);
    await client.connect(transport, PATIENCE);
  }

  ping() {
    return this.clients[0].ping();
  }

  /** The first block of the reply. A refusal throws, so that it is never timed as an answer. */
  async call(name, args = {}, agent = 0) {
    const { content, isError } = await this.clients[agent].callTool({ name, arguments: args }, undefined, PATIENCE);
    if (isError) throw new Error(`${name} ${JSON.stringify(args)} failed: ${content[0].text}`);
    return content[0].text;
  }

  /** `{ stall, rss, live }` in ms and MB. The stall is the longest since the last probe. */
  async probe(request = 'report') {
    await this.loading;
    const socket = net.connect(this.env.BENCH_PROBE);
    socket.write(request);
    return json(socket);
  }

  /** Resolves once the index has been saved in the background. */
  async remembered() {
    const isSaved = () => fs.readdirSync(this.home, { recursive: true }).some((name) => /index-\w+\.bin$/.test(name));
    for (const deadline = Date.now() + PATIENCE.timeout; !isSaved(); await setTimeout(100)) {
      if (Date.now() > deadline) throw new Error('The index was not saved.');
    }
  }

  async close() {
    await this.loading;
    for (const client of this.clients) await client.close();
    this.child?.kill();
    await this.exited;
  }
}

async function using(server, work) {
  try {
    return await work(server);
  } finally {
    await server.close();
  }
}

/** Throws unless the model has been fetched, where the network is isolated. */
export function defaultModelFolder() {
  return execFileSync(process.execPath, [CLI, 'model'], { encoding: 'utf8', stdio: 'pipe' }).trim();
}

export function withPeer(scratch, peer, copy, work) {
  return using(new Server(scratch), async (server) => {
    await server.overStdio([scriptOf(peer), copy.root]);
    return work(server);
  });
}

/** Runs `work` against Vault Gate behind one of `DOORS`. Each of `acls` makes an agent; stdio serves the first. */
export function withGate(scratch, door, copy, work, acls = [{}]) {
  const agents = acls.map((acl, number) => ({ id: `agent-${number}`, scopes: ['*'], acl }));
  const rateLimits = Object.fromEntries(TIERS.map((tier) => [tier, { perMinute: 1e9, burst: 1e9 }]));
  const settings = { port: 0, acl: { readPaths: copy.readPaths }, rateLimits, agents, meaning: copy.meaning };
  return using(new Server(scratch, copy.home), async (server) => {
    const config = path.join(server.home, 'config.json');
    const vaults = [{ id: 'bench', path: copy.root }];
    fs.writeFileSync(config, JSON.stringify({ ...settings, stateDir: 'state', vaults }));
    const cli = (command, ...rest) => [CLI, command, '--config', config, ...rest];
    if (door === 'stdio') await server.overStdio(cli('stdio', '--agent', agents[0].id));
    else if (door === 'HTTP') {
      const issue = ({ id }) => execFileSync(process.execPath, cli('token', '--agent', id), { env: server.env });
      const tokens = agents.map((agent) => String(issue(agent)).trim());
      await server.overHttp(cli('serve'), tokens);
    } else {
      const folder = path.join(copy.root, '.obsidian/plugins/vault-gate');
      fs.mkdirSync(folder, { recursive: true });
      fs.writeFileSync(path.join(folder, 'data.json'), JSON.stringify(settings));
      await server.overHttp([HOST, copy.root], []);
    }
    // What came before the handshake is the loading of modules, or of the host, and is reported by itself.
    server.loading = server.probe();
    return work(server);
  });
}
