import { once } from 'node:events';
import http from 'node:http';
import { runBridge } from '../../src/server/mcp/bridge';
import { onCleanUp } from '../support/folders';
import { overLines, serve, serveGate, until } from './support';

const files = { 'Ping.md': 'pong\n' };
const read = { name: 'read', arguments: { path: 'Ping.md' } };
const hello = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
const bridgeTo = (url, token) => overLines((input, output) => runBridge(url, token, input, output));
const failureOf = ({ result }) => result.isError && JSON.parse(result.content[0].text);

async function mockServer(handler) {
  const server = http.createServer(handler).listen(0, '127.0.0.1');
  onCleanUp(() => server.close());
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}/mcp`;
}

test('starts while the server is closed, says so, and carries on when it opens', async () => {
  const { gate, server, url, token } = await serveGate({ files });
  const greeting = await bridgeTo(url, token).rpc('initialize', hello);
  await server.close();

  const { rpc, replies, input, done } = bridgeTo(url.replace('127.0.0.1', 'localhost'), ` ${token}\n`);
  expect(await rpc('initialize', hello)).toEqual(greeting);
  expect((await rpc('tools/list')).error.message).toContain('Open the vault in Obsidian');
  expect(failureOf(await rpc('tools/call', read))).toMatchObject({ code: 'unavailable' });

  await serve([gate], { port: server.port });
  await until(() => replies.some(({ method }) => method === 'notifications/tools/list_changed'));
  expect((await rpc('tools/call', read)).result.content[1].text).toBe('pong\n');
  input.end();
  await done;
});

test('a call made during a quick restart waits for it', async () => {
  const { gate, server, url, token } = await serveGate({ files });
  const { rpc } = bridgeTo(url, token);
  await rpc('ping');
  await server.close();
  const reply = rpc('tools/call', read);
  await new Promise((resolve) => setTimeout(resolve, 50));
  await serve([gate], { port: server.port });
  expect((await reply).result.content[1].text).toBe('pong\n');
});

test('a request that may have arrived is never sent again', async () => {
  let arrived = 0;
  const url = await mockServer((request) => request.resume().on('end', () => (arrived++, request.socket.destroy())));
  const reply = await bridgeTo(url, 'token').rpc('tools/call', { name: 'append' });
  expect(failureOf(reply)).toMatchObject({
    code: 'interrupted',
    message: expect.stringContaining('may have been applied'),
  });
  expect(arrived).toBe(1);
});

test('a redirect is not followed', async () => {
  let followed = false;
  const target = await mockServer((_request, response) => ((followed = true), response.end()));
  const url = await mockServer((_request, response) => response.writeHead(307, { Location: target }).end());
  expect((await bridgeTo(url, 'token').rpc('tools/list')).error.message).toContain('no usable reply');
  expect(followed).toBe(false);
});

test('a refused token passes on the remedy', async () => {
  const { url } = await serveGate();
  expect((await bridgeTo(url, 'wrong').rpc('initialize', hello)).error).toMatchObject({
    message: expect.stringMatching(/token/),
    data: { code: 'unauthorized' },
  });
});

// The input stays silent, so nothing would be sent even if the URL were accepted.
test.each([
  'http://example.invalid/mcp',
  'http://localhost.example.invalid/',
  'http://127.0.0.1@example.invalid/',
  'https://localhost/',
  'mcp',
  '',
])('%j is refused at the start', async (url) => {
  const { input, done } = bridgeTo(url, 'token');
  input.end();
  await expect(done).rejects.toThrow('this computer only');
});
