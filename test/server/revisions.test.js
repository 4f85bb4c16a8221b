import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { SUPPORTED_PROTOCOL_VERSIONS } from '@modelcontextprotocol/sdk/types.js';
import fc from 'fast-check';
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { runBridge } from '../../src/server/mcp/bridge';
import { decodeHeader, encodeHeader, LEGACY_REVISIONS } from '../../src/server/mcp/revisions';
import { serveStdio } from '../../src/server/mcp/stdio';
import { onCleanUp, readFiles } from '../support/folders';
import { callTool, connect, overLines, serve, serveGate, until } from './support';

const MODERN = '2026-07-28';
const [VERSION, CAPABILITIES] = ['protocolVersion', 'clientCapabilities'].map(
  (key) => `io.modelcontextprotocol/${key}`,
);
const _meta = { [VERSION]: MODERN, [CAPABILITIES]: {} };
const files = { 'Ping.md': 'pong\n', 'Prompts/Grüße.md': 'Hallo', 'Private/Diary.md': 'secret' };
const settings = { promptsFolder: 'Prompts', acl: { readPaths: ['**', '!Private'] } };

/** A client's transport to a door that speaks lines. */
function lineTransport(run) {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const transport = {
    start: async () => {
      createInterface({ input: output }).on('line', (line) => transport.onmessage(JSON.parse(line)));
      void run(input, output);
    },
    send: async (message) => void input.write(`${JSON.stringify(message)}\n`),
    close: async () => void input.end(),
  };
  return transport;
}

const TRANSPORTS = {
  HTTP: ({ url, token }) =>
    new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: { Authorization: `Bearer ${token}` } } }),
  stdio: ({ gate }) => lineTransport((...streams) => serveStdio(gate, gate.localCaller('helper'), ...streams)),
  'the bridge': ({ url, token }) => lineTransport((...streams) => runBridge(url, token, ...streams)),
};

async function pinned(transport) {
  const client = new Client({ name: 'Modern app', version: '2' }, { versionNegotiation: { mode: { pin: MODERN } } });
  onCleanUp(() => client.close());
  await client.connect(transport);
  return client;
}

test.each(Object.keys(TRANSPORTS))('the v2 client, pinned to 2026-07-28, works over %s', async (name) => {
  const served = await serveGate({ files, settings });
  const client = await pinned(TRANSPORTS[name](served));
  expect(client.getNegotiatedProtocolVersion()).toBe(MODERN);
  expect([client.getServerVersion().name, client.getInstructions()]).toEqual([
    'vault-gate',
    expect.stringContaining('vault_info'),
  ]);
  expect((await client.listTools()).tools.map((tool) => tool.name)).toContain('search');
  await callTool(client, 'write', { path: 'New.md', content: 'é\n' });
  expect(readFiles(served.root)['New.md']).toBe('é\n');
  expect(await callTool(client, 'read', { path: 'Private/Diary.md' })).toMatchObject({ code: 'not_found' });
  expect((await client.listResources()).resources).toHaveLength(3);
  expect((await client.listResourceTemplates()).resourceTemplates).toHaveLength(1);
  expect((await client.readResource({ uri: 'vault:///Ping.md' })).contents[0].text).toBe('pong\n');
  await expect(client.readResource({ uri: 'vault:///Private/Diary.md' })).rejects.toMatchObject({ code: -32602 });
  const [prompt] = (await client.listPrompts()).prompts;
  expect((await client.getPrompt({ name: prompt.name })).messages[0].content.text).toBe('Hallo');
});

test('every earlier revision is still agreed to, and its replies have no modern member', async () => {
  const { rpc } = await serveGate();
  expect(LEGACY_REVISIONS).toEqual(SUPPORTED_PROTOCOL_VERSIONS);
  for (const protocolVersion of LEGACY_REVISIONS) {
    const hello = { protocolVersion, capabilities: {}, clientInfo: { name: 'a', version: '1' } };
    expect((await rpc('initialize', hello)).result.protocolVersion).toBe(protocolVersion);
    const { result } = await rpc('tools/list', {}, { headers: { 'MCP-Protocol-Version': protocolVersion } });
    expect(Object.keys(result)).toEqual(['tools']);
  }
});

test('a token shows the apps of either era that use it', async () => {
  const served = await serveGate();
  await connect(served.url, served.token);
  await pinned(TRANSPORTS['the bridge'](served));
  expect(served.gate.tokens.list()[0].apps).toEqual(['test', 'Modern app']);
});

describe('a modern request over HTTP', () => {
  let served;
  beforeAll(async () => (served = await serveGate({ files })));
  const write = { name: 'write', arguments: { path: 'New.md', content: '' } };
  const post = (method, params, changed) => {
    const all = { 'MCP-Protocol-Version': MODERN, 'Mcp-Method': method, 'Mcp-Name': params.name, ...changed };
    const headers = Object.fromEntries(Object.entries(all).filter(([, value]) => value));
    return served.ask('/mcp', { headers, body: { jsonrpc: '2.0', id: 5, method, params: { _meta, ...params } } });
  };
  const later = { _meta: { ..._meta, [VERSION]: '2099-01-01' } };

  test.each([
    ['no _meta', 'tools/call', { _meta: undefined }, {}, 400, -32602],
    ['no capabilities', 'tools/call', { _meta: { [VERSION]: MODERN } }, {}, 400, -32602],
    ['no version header', 'tools/call', {}, { 'MCP-Protocol-Version': '' }, 400, -32020],
    ['another version in the header', 'tools/call', later, {}, 400, -32020],
    ['another method in the header', 'tools/call', {}, { 'Mcp-Method': 'tools/list' }, 400, -32020],
    ['another name in the header', 'tools/call', {}, { 'Mcp-Name': 'read' }, 400, -32020],
    ['no name in the header', 'tools/call', {}, { 'Mcp-Name': '' }, 400, -32020],
    ['a later revision', 'tools/call', later, { 'MCP-Protocol-Version': '2099-01-01' }, 400, -32022],
    ['a legacy method', 'ping', {}, {}, 404, -32601],
    ['an unknown method', 'subscriptions/listen', {}, {}, 404, -32601],
  ])('with %s is refused', async (_name, method, params, headers, status, code) => {
    expect(await post(method, { ...write, ...params }, headers)).toMatchObject({
      status,
      json: { id: 5, error: { code } },
    });
    expect(readFiles(served.root)).toEqual(files);
  });

  test('is told the revisions, and that nothing may be cached', async () => {
    const { result } = (await post('server/discover', {})).json;
    expect(result).toMatchObject({ resultType: 'complete', ttlMs: 0, cacheScope: 'private' });
    const { error } = (await post('tools/list', later, { 'MCP-Protocol-Version': '2099-01-01' })).json;
    expect(error.data).toEqual({ supported: result.supportedVersions, requested: '2099-01-01' });
    expect(result.supportedVersions).toEqual([MODERN, ...LEGACY_REVISIONS]);
  });
});

test('modern replies are the same in a vault without the hidden files', async () => {
  const visible = Object.fromEntries(Object.entries(files).filter(([name]) => !name.startsWith('Private/')));
  const completion = { ref: { type: 'ref/resource', uri: 'vault:///{path}' }, argument: { name: 'path', value: 'Pr' } };
  const requests = [
    ['server/discover'],
    ['resources/list'],
    ['prompts/list'],
    ['resources/read', { uri: 'vault:///Private/Diary.md' }],
    ['completion/complete', completion],
    ['tools/call', { name: 'read', arguments: { path: 'Private/Diary.md' } }],
  ];
  const replies = [];
  for (const vault of [files, visible]) {
    const { url, token } = await serveGate({ files: vault, settings });
    const { rpc } = overLines((input, output) => runBridge(url, token, input, output));
    replies.push(await Promise.all(requests.map(([method, params]) => rpc(method, { _meta, ...params }))));
  }
  expect(replies[0]).toEqual(replies[1]);
  expect(replies[0].flatMap(({ error }) => error?.code ?? [])).toEqual([-32602]);
});

test('any name crosses a header unchanged', () => {
  const names = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.base64String().map((text) => `=?base64?${text}?=`),
  );
  fc.assert(
    fc.property(names, (name) => /^[!-~]+$/.test(encodeHeader(name)) && decodeHeader(encodeHeader(name)) === name),
  );
});

test('the bridge greets a modern client while the server is closed, and tells its subscriptions when it is back', async () => {
  const { gate, server, url, token } = await serveGate({ files });
  const open = () => overLines((input, output) => runBridge(url, token, input, output));
  const greeting = await open().rpc('server/discover', { _meta });
  await server.close();

  const { rpc, send, replies } = open();
  expect(await rpc('server/discover', { _meta })).toEqual(greeting);
  const listen = (id, notifications) => send({ id, method: 'subscriptions/listen', params: { _meta, notifications } });
  listen('kept', { toolsListChanged: true, resourceSubscriptions: ['vault:///Ping.md'] });
  listen('ended', { promptsListChanged: true });
  send({ method: 'notifications/cancelled', params: { requestId: 'ended' } });
  const { result } = await rpc('tools/call', { _meta, name: 'list' });
  expect(result).toMatchObject({ isError: true, resultType: 'complete' });

  await serve([gate], { port: server.port });
  await until(() => replies.some(({ method }) => method?.endsWith('list_changed')));
  await rpc('tools/list', { _meta });
  const tag = (id) => ({ _meta: { 'io.modelcontextprotocol/subscriptionId': id } });
  expect(replies.filter(({ method }) => method).map(({ method, params }) => [method, params])).toEqual([
    ['notifications/subscriptions/acknowledged', { ...tag('kept'), notifications: { toolsListChanged: true } }],
    ['notifications/subscriptions/acknowledged', { ...tag('ended'), notifications: { promptsListChanged: true } }],
    ['notifications/tools/list_changed', tag('kept')],
  ]);
});
