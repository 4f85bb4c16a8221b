import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { StandIn } from '../host/node/stand-in';
import { onCleanUp, readFiles, tempFolder } from '../support/folders';
import { RAISED_LIMITS } from '../support/gate';

export const BUILD = path.resolve(__dirname, '../..');

/** A lag that no test outlasts: Obsidian notices a change only when it is made to. */
export const NEVER = 3_600_000;

export const HELPER = { rateLimits: RAISED_LIMITS, agents: [{ id: 'helper', scopes: ['*'] }] };

process.env.VAULT_GATE_STATE = tempFolder();
// Each vault here stands for a process of its own, and listens for that process to exit.
process.setMaxListeners(30);

/** Resolves with the first result of `check` that does not throw. */
export async function eventually(check, ms = 20_000) {
  for (const deadline = Date.now() + ms; ; await setTimeout(10)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** The stand-in on a vault, not yet launched. `settings` is an object, the file's text, or absent. */
export function standIn({ files, root = tempFolder(files), settings, ...options } = {}) {
  const host = new StandIn(root, { build: BUILD, ...options });
  if (settings) fs.writeFileSync(host.settingsFile, typeof settings === 'string' ? settings : JSON.stringify(settings));
  onCleanUp(() => host.quit());
  return Object.assign(host, { root });
}

/** The server's status, once it is in `state`. */
export function reaches(host, state) {
  return eventually(() => {
    const server = host.owner?.snapshot().server;
    expect(server).toMatchObject({ state });
    return server;
  });
}

/** The built plugin serving a vault, and `call` for an agent, `helper`, that holds every scope. */
export async function launch({ settings, ...options } = {}) {
  const host = standIn({ ...options, settings: { ...HELPER, ...settings } });
  host.launch();
  const { url, port } = await reaches(host, 'serving');
  const { token } = await host.owner.issueToken('helper', 1);
  const { root, app } = host;
  return { host, app, root, url, port, token, ...(await connect(url, token)), files: () => vaultFiles(root) };
}

/** The official client. `call` gives a tool's JSON, which is `{code, message}` for an error, plus its `text`. */
export async function connect(url, token) {
  const client = new Client({ name: 'test', version: '1' });
  const requestInit = { headers: { Authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  onCleanUp(() => client.close());
  const call = async (name, args = {}) => {
    const [json, more] = (await client.callTool({ name, arguments: args })).content;
    return { ...JSON.parse(json.text), ...(more?.type === 'text' && { text: more.text }) };
  };
  return { client, call };
}

/** After a restart. Sharing the server's event loop, the client may not have seen its old connection close yet. */
export function reconnect(url, token) {
  return eventually(() => connect(url, token));
}

/** The vault's files, with the trash and without the configuration. */
export function vaultFiles(root) {
  return Object.fromEntries(Object.entries(readFiles(root)).filter(([name]) => !name.startsWith('.obsidian/')));
}

export function paths(items) {
  return items.map((item) => item.path).sort();
}

/** Takes a port of the loopback interface, or rejects when it is taken. */
export function occupy(port) {
  return new Promise((resolve, reject) => {
    const server = net.createServer().on('error', reject);
    const release = () => new Promise((closed) => server.close(closed));
    server.listen(port, '127.0.0.1', () => resolve({ port: server.address().port, release }));
  });
}

export async function expectFree(port) {
  const taken = await occupy(port);
  expect(taken.port).toBe(port);
  await taken.release();
}
