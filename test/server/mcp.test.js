import { McpEndpoint } from '../../src/server/mcp/endpoint';
import { readFiles } from '../support/folders';
import { callTool, connect, request, serve, serveGate, tokenFor } from './support';

const files = { 'Ping.md': 'pong\n' };

test('the SDK client connects, pings, writes and reads', async () => {
  const { url, token, root } = await serveGate({ files });
  const client = await connect(url, token);
  expect(client.getServerVersion().name).toBe('vault-gate');
  expect(client.getInstructions()).toContain('vault_info');
  expect(await client.ping()).toEqual({});
  expect(await callTool(client, 'write', { path: 'Long.md', content: 'é\n'.repeat(700_000) })).toMatchObject({
    path: 'Long.md',
  });
  expect(readFiles(root)['Long.md'] === 'é\n'.repeat(700_000)).toBe(true);
  const result = await client.callTool({ name: 'read', arguments: { path: 'Ping.md' } });
  expect(result).toEqual({
    content: [
      { type: 'text', text: expect.stringContaining('"revision"') },
      { type: 'text', text: 'pong\n' },
    ],
  });
});

test('an image arrives as an image block', async () => {
  const png = Buffer.from('89504e470d0a1a0a0000000d49484452', 'hex');
  const { url, token } = await serveGate({ files: { 'dot.png': png } });
  const { content } = await (await connect(url, token)).callTool({ name: 'read', arguments: { path: 'dot.png' } });
  expect(content[1]).toEqual({ type: 'image', mimeType: 'image/png', data: png.toString('base64') });
});

test('every tool schema is flat, and a bad argument is a readable error', async () => {
  const { url, token } = await serveGate({ files });
  const client = await connect(url, token);
  const { tools } = await client.listTools();
  expect(tools.length).toBeGreaterThan(15);
  const check = (schema) => {
    expect(typeof schema.type).toBe('string');
    if (schema.type === 'array') check(schema.items);
    if (schema.type !== 'object') return;
    expect(Object.keys(schema.properties)).toEqual(expect.arrayContaining(schema.required ?? []));
    Object.values(schema.properties).forEach(check);
  };
  for (const { name, inputSchema, outputSchema } of tools) {
    check(inputSchema);
    expect(JSON.stringify(inputSchema)).not.toMatch(/"(anyOf|oneOf|allOf|\$ref)"/);
    expect(outputSchema).toBeUndefined();
    const { isError, content } = await client.callTool({ name, arguments: { colour: 1 } });
    expect(isError).toBe(true);
    expect(JSON.parse(content[0].text)).toMatchObject({ code: 'invalid_argument', message: expect.any(String) });
  }
});

test('clients outlive a restart with no new handshake, and GET is 405', async () => {
  const { gate, server, url, token } = await serveGate({ files });
  const [a, b] = [await connect(url, token), await connect(url, token)];
  for (const client of [a, b]) expect((await callTool(client, 'read', { path: 'Ping.md' })).text).toBe('pong\n');
  await server.close();
  await new Promise((resolve) => setTimeout(resolve, 20));
  await serve([gate], { port: server.port });
  expect((await callTool(a, 'read', { path: 'Ping.md' })).text).toBe('pong\n');
  for (const method of ['GET', 'DELETE']) {
    expect(await request(url, { token, method })).toMatchObject({ status: 405, headers: { allow: 'POST' } });
  }
});

test('callers that choose the same id get their own replies, and cannot cancel each other', async () => {
  const agents = ['A', 'B'].map((name) => ({ id: name.toLowerCase(), scopes: ['read'], acl: { readPaths: [name] } }));
  const { gate } = await serveGate({ files: { 'A/a.md': '', 'B/b.md': '' }, settings: { agents } });
  const endpoint = await McpEndpoint.open();
  const send = (agent, message) => endpoint.answer(gate, gate.localCaller(agent), { jsonrpc: '2.0', ...message });
  const list = { id: 7, method: 'resources/list' };
  const [a, b, ...cancelled] = await Promise.all([
    send('a', list),
    send('b', list),
    ...[1, 2, 7].map((requestId) => send('b', { method: 'notifications/cancelled', params: { requestId } })),
  ]);
  expect(a).toMatchObject({ id: 7, result: { resources: [{ name: 'A/a.md' }] } });
  expect(b).toMatchObject({ id: 7, result: { resources: [{ name: 'B/b.md' }] } });
  expect(cancelled).toEqual([undefined, undefined, undefined]);
});

describe('the error table', () => {
  const settings = {
    acl: { readPaths: ['**', '!Private'], writePaths: ['Open'] },
    agents: [
      { id: 'helper', scopes: ['*'] },
      { id: 'reader', scopes: ['read:notes'] },
    ],
  };
  const vault = { ...files, 'Private/Diary.md': 'secret' };

  test.each([
    ['reader', 'write', { path: 'Open/a.md', content: '' }, 'forbidden'],
    ['helper', 'read', { path: 'Private/Diary.md' }, 'not_found'],
    ['helper', 'read', { path: 'Nowhere.md' }, 'not_found'],
    ['helper', 'write', { path: 'Other.md', content: '' }, 'acl_denied'],
    ['helper', 'read', { path: '../Ping.md' }, 'invalid_path'],
    ['helper', 'read', {}, 'invalid_argument'],
  ])('%s: %s %j is %s', async (agent, tool, args, code) => {
    const { gate, url, root } = await serveGate({ files: vault, settings });
    expect(await callTool(await connect(url, await tokenFor(gate, agent)), tool, args)).toMatchObject({ code });
    expect(readFiles(root)).toEqual(vault);
  });

  test('read-only bites on the next call', async () => {
    const { url, token, configure } = await serveGate();
    const client = await connect(url, token);
    configure({ acl: { readOnly: true } });
    expect(await callTool(client, 'write', { path: 'a.md', content: '' })).toMatchObject({ code: 'forbidden' });
  });

  test('one bucket serves MCP and AFI', async () => {
    const now = Date.now();
    const rateLimits = { read: { perMinute: 6, burst: 2 } };
    const { url, token, ask } = await serveGate({ files, now: () => now, settings: { rateLimits } });
    const client = await connect(url, token);
    expect((await ask('/afi/stat?path=/')).status).toBe(200);
    expect((await callTool(client, 'read', { path: 'Ping.md' })).text).toBe('pong\n');
    expect(await callTool(client, 'read', { path: 'Ping.md' })).toMatchObject({
      code: 'throttled',
      retry_after_seconds: 10,
    });
    expect(await ask('/afi/stat?path=/')).toMatchObject({
      status: 429,
      headers: { 'retry-after': '10' },
      json: { code: 'rate_limited', retry_after: 10 },
    });
  });
});

describe('malformed messages', () => {
  let served;
  beforeAll(async () => (served = await serveGate({ files })));
  const call = (params) => JSON.stringify({ jsonrpc: '2.0', id: 4, method: 'tools/call', params });
  const badBytes = Buffer.from(call({ name: 'write', arguments: { path: 'New.md', content: 'caf\xe9' } }), 'latin1');

  test.each([
    ['empty', '', 400, -32700, null, /not valid JSON/],
    ['cut short', '{"jsonrpc":"2.0","id":4', 400, -32700, null, /not valid JSON/],
    ['not UTF-8', badBytes, 400, -32700, 4, /UTF-8/],
    ['null', 'null', 400, -32600, null, /JSON-RPC 2.0/],
    ['a batch', `[${call({ name: 'list' })}]`, 400, -32600, null, /batch/],
    ['another version', '{"jsonrpc":"1.0","id":4,"method":"ping"}', 400, -32600, 4, /jsonrpc/],
    ['no method', '{"jsonrpc":"2.0","id":4}', 400, -32600, 4, /method/],
    ['a null id', '{"jsonrpc":"2.0","id":null,"method":"ping"}', 400, -32600, null, /id/],
    ['params as text', call('x'), 400, -32600, 4, /params/],
    ['no tool name', call({}), 200, -32602, 4, /name/],
    ['an unknown tool', call({ name: 'constructor' }), 200, -32602, 4, /Unknown tool/],
    ['an unknown method', '{"jsonrpc":"2.0","id":4,"method":"__proto__"}', 200, -32601, 4, /__proto__/],
    ['a bare initialize', '{"jsonrpc":"2.0","id":4,"method":"initialize"}', 200, -32602, 4, /params/],
    [
      'deep nesting',
      call({ name: 'x' }).replace('"x"', '['.repeat(5000) + ']'.repeat(5000)),
      413,
      -32600,
      4,
      /64 levels/,
    ],
  ])('%s', async (_name, body, status, code, id, message) => {
    expect(await served.ask('/mcp', { body })).toMatchObject({
      status,
      json: { jsonrpc: '2.0', id, error: { code, message: expect.stringMatching(message) } },
    });
    expect(readFiles(served.root)).toEqual(files);
    expect(await served.rpc('ping')).toEqual({ jsonrpc: '2.0', id: 1, result: {} });
  });

  test.each([{ method: 'notifications/initialized' }, { id: 1, result: {} }])(
    '%j is accepted in silence',
    async (message) => {
      expect(await served.ask('/mcp', { body: { jsonrpc: '2.0', ...message } })).toMatchObject({
        status: 202,
        text: '',
      });
    },
  );
});
