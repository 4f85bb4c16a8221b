import { once } from 'node:events';
import net from 'node:net';
import { LIMITS } from '../../src/base/limits';
import { notServed } from '../../src/settings/settings-file';
import { startServer } from '../../src/server/http/server';
import { onCleanUp } from '../support/folders';
import { openGate } from '../support/gate';
import { callTool, connect, DAY, request, serve, serveGate, tokenFor, until } from './support';

const files = { 'Ping.md': 'pong\n' };
const DOORS = ['/mcp', '/afi/stat', '/afi/list', '/afi/read?path=Ping.md', '/afi/search', '/metrics', '/events'];

/** A socket that has sent `text`, and gathers what comes back in `received`. */
async function rawSocket(port, text = '') {
  const socket = Object.assign(net.connect(port, '127.0.0.1'), { received: '' });
  socket.on('data', (chunk) => (socket.received += chunk)).on('error', () => {});
  onCleanUp(() => socket.destroy());
  await once(socket, 'connect');
  socket.write(text);
  return socket;
}

const postHead = (token, length) =>
  `POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${token}\r\nContent-Length: ${length}\r\n\r\n`;

describe('web pages', () => {
  let served;
  beforeAll(async () => (served = await serveGate({ files })));

  test.each([
    { Host: 'example.com' },
    { Host: '127.0.0.1.example.com' },
    { Host: 'localhost:80@example.com' },
    { Host: 'host.docker.internal.example.com' },
    { Host: 'host.docker.internal:9', Origin: 'http://host.docker.internal:9' },
    { Origin: 'http://example.com' },
    { Origin: 'http://localhost:1' },
    { Origin: 'null' },
    { Origin: 'app://obsidian.md' },
    { 'Sec-Fetch-Site': 'cross-site' },
    { 'Sec-Fetch-Site': 'same-site' },
  ])('%j is refused everywhere, with no CORS', async (headers) => {
    for (const path of [...DOORS, '/.afi/manifest.json', '/authorize', '/elsewhere']) {
      const reply = await served.ask(path, { headers });
      expect(reply).toMatchObject({ status: 403, json: { code: 'forbidden' } });
      expect(Object.keys(reply.headers).join()).not.toContain('access-control');
    }
  });

  test('our own origin and a tunnelled port pass', async () => {
    for (const headers of [{ Origin: served.origin }, { Host: 'LocalHost:9' }, { 'Sec-Fetch-Site': 'none' }]) {
      expect((await served.ask('/afi/stat', { headers })).status).toBe(200);
    }
  });
});

test.each(['host.docker.internal:8123', 'host.containers.internal'])('%s is served with a token only', async (Host) => {
  const agents = [{ id: 'helper' }, { id: 'anonymous', acl: { readPaths: ['**'] } }];
  const pairing = jest.fn();
  const { ask } = await serveGate({ files, pairing, settings: { auth: { required: false }, agents } });
  const body = { jsonrpc: '2.0', id: 1, method: 'tools/list' };
  for (const [path, more] of [['/mcp', { body }], ['/afi/stat'], ['/.afi/manifest.json']]) {
    expect((await ask(path, { ...more, headers: { Host } })).status).toBe(200);
    expect((await ask(path, { ...more, token: undefined })).status).toBe(200);
    const refused = await ask(path, { ...more, token: undefined, headers: { Host } });
    expect([refused.status, refused.headers['www-authenticate']]).toEqual([401, 'Bearer realm="vault-gate"']);
  }
  for (const path of ['/register', '/authorize', '/.well-known/oauth-authorization-server']) {
    expect((await ask(path, { headers: { Host } })).status).toBe(404);
  }
});

test('a missing, bad, expired or revoked token is 401 with the remedy at every door', async () => {
  let now = Date.now();
  const { gate, ask, token: expired } = await serveGate({ files, now: () => now });
  now += 2 * DAY;
  const { token: revoked, info } = await gate.tokens.issue('helper', ['*'], DAY);
  expect((await ask('/afi/stat', { token: revoked })).status).toBe(200);
  gate.tokens.revoke(info.id);
  for (const token of [undefined, 'nonsense', expired, revoked]) {
    for (const door of DOORS) {
      expect(await ask(door, { token })).toMatchObject({
        status: 401,
        headers: { 'www-authenticate': expect.stringMatching(/^Bearer /) },
        json: { code: 'unauthorized', error_description: expect.stringMatching(/token/) },
      });
    }
  }
});

test('anonymous access admits no token, but never a bad one', async () => {
  const settings = {
    auth: { required: false },
    agents: [{ id: 'anonymous', scopes: ['read'], acl: { readPaths: ['Ping.md'] } }],
  };
  const { ask } = await serveGate({ files, settings });
  const read = (headers) => ask('/afi/read?path=Ping.md', { token: undefined, headers });
  expect((await read()).text).toBe('pong\n');
  for (const Authorization of ['Bearer x', 'Bearer', '', 'Basic eDp5'])
    expect((await read({ Authorization })).status).toBe(401);
  expect((await ask('/.afi/manifest.json')).json.auth.required).toBe(false);
});

test('damaged settings open nothing', async () => {
  const { gate, root } = openGate({ files });
  let damaged = false;
  const loadPolicy = () => {
    if (damaged) throw notServed();
    return gate.policy.reload();
  };
  const { ask } = await serveGate({ root, loadPolicy });
  damaged = true;
  for (const door of [...DOORS, '/.afi/manifest.json']) {
    expect(await ask(door)).toMatchObject({ status: 500, json: notServed().toJSON() });
  }
});

test('each vault has its doors, and a token opens one vault', async () => {
  const gates = ['one', 'two'].map((id) => openGate({ id, files: { 'Who.md': id } }).gate);
  const { origin } = await serve(gates);
  const [one, two] = await Promise.all(gates.map((gate) => tokenFor(gate)));
  const read = (prefix, token) => request(`${origin}${prefix}/afi/read?path=/Who.md`, { token });
  expect((await read('', one)).text).toBe('one');
  expect((await read('/vaults/one', one)).text).toBe('one');
  expect((await callTool(await connect(`${origin}/vaults/two/mcp`, two), 'read', { path: 'Who.md' })).text).toBe('two');
  expect((await read('/vaults/two', one)).status).toBe(401);
  expect((await read('', two)).status).toBe(401);
  expect((await read('/vaults/three', one)).status).toBe(404);
});

test('a taken port is named, and closing frees it with connections open', async () => {
  const { gate, server, token } = await serveGate();
  const { port } = server;
  await expect(startServer({ gates: [gate], port })).rejects.toMatchObject({
    code: 'conflict',
    message: expect.stringContaining(`${port}`),
  });
  const sockets = [
    await rawSocket(port),
    await rawSocket(port, `${postHead(token, 100)}{`),
    await rawSocket(port, `GET /events HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer ${token}\r\n\r\n`),
  ];
  await until(() => sockets[2].received.includes('listening'));
  await server.close();
  expect((await serve([gate], { port })).server.port).toBe(port);
  await until(() => sockets.every((socket) => socket.destroyed));
});

describe('limits', () => {
  const defaults = { ...LIMITS };
  afterEach(() => Object.assign(LIMITS, defaults));

  test('token and size are judged before any of the body comes', async () => {
    const { server, token } = await serveGate();
    const sockets = [
      await rawSocket(server.port, postHead('bad', 10)),
      await rawSocket(server.port, postHead(token, 1e12)),
    ];
    await until(() => sockets.every(({ received }) => received));
    expect(sockets.map(({ received }) => received.slice(9, 12))).toEqual(['401', '413']);
  });

  test.each([{}, { 'Transfer-Encoding': 'chunked' }])('an oversized body gets its refusal (%j)', async (headers) => {
    const { ask } = await serveGate();
    const body = Buffer.alloc(LIMITS.requestBytes + 1, ' ');
    expect(await ask('/mcp', { body, headers })).toMatchObject({
      status: 413,
      json: { error: { data: { code: 'too_large' } } },
    });
    expect(await ask('/afi/search', { body, headers })).toMatchObject({ status: 413, json: { code: 'too_large' } });
  });

  test('idle and tokenless sockets make room, and a working one is kept', async () => {
    LIMITS.connections = 5;
    const { server, token, rpc } = await serveGate();
    const ping = '{"jsonrpc":"2.0","id":1,"method":"ping"}';
    const working = await rawSocket(server.port, postHead(token, ping.length) + ping);
    await until(() => working.received);
    const crowd = [];
    for (let count = 0; count < 20; count++)
      crowd.push(await rawSocket(server.port, count % 2 ? postHead('bad', 10) : ''));
    expect((await rpc('ping')).result).toEqual({});
    await until(() => crowd.filter((socket) => !socket.destroyed).length < LIMITS.connections);
    expect(working.destroyed).toBe(false);
  });

  test('silent and slow sockets are closed', async () => {
    Object.assign(LIMITS, { headersMs: 50, requestMs: 100 });
    const { server, token } = await serveGate();
    const sockets = [await rawSocket(server.port, 'GET /'), await rawSocket(server.port, `${postHead(token, 9)}{`)];
    await until(() => sockets.every((socket) => socket.destroyed));
    for (const { received } of sockets) expect(received).toContain('408');
  });

  test('a connection that falls silent is closed', async () => {
    LIMITS.idleMs = 50;
    const { server, token } = await serveGate();
    const ping = '{"jsonrpc":"2.0","id":1,"method":"ping"}';
    const socket = await rawSocket(server.port, postHead(token, ping.length) + ping);
    await until(() => socket.destroyed);
    expect(socket.received).toContain('200 OK');
  });

  test.each([
    ['requests', { agentRequests: 2 }],
    ['bytes', { agentBytes: 210 }],
  ])('an agent that holds too many %s waits, and others do not', async (_name, limits) => {
    Object.assign(LIMITS, limits);
    const agents = ['helper', 'other'].map((id) => ({ id, scopes: ['*'] }));
    const { gate, server, token, rpc } = await serveGate({ settings: { agents } });
    await rpc('ping');
    const stalled = await Promise.all([1, 2].map(() => rawSocket(server.port, postHead(token, 200) + ' '.repeat(100))));
    await until(async () => (await rpc('ping')).code === 'rate_limited');
    expect((await rpc('ping', {}, { token: await tokenFor(gate, 'other') })).result).toEqual({});
    for (const socket of stalled) socket.destroy();
    await until(async () => (await rpc('ping')).result);
  });
});
