import { setImmediate } from 'node:timers/promises';
import { LIMITS } from '../../src/base/limits';
import { serveLines } from '../../src/server/mcp/lines';
import { serveStdio } from '../../src/server/mcp/stdio';
import { readFiles } from '../support/folders';
import { openGate } from '../support/gate';
import { overLines, until } from './support';

function open(agent, settings) {
  const { gate, root } = openGate({ files: { 'Ping.md': 'pong\n', 'Private/a.md': '' }, settings });
  return { root, ...overLines((input, output) => serveStdio(gate, gate.localCaller(agent), input, output)) };
}

const write = (content) => ({ name: 'write', arguments: { path: 'New.md', content } });

test("trusted stdio has every scope under the vault's ACL, and an agent its own", async () => {
  const settings = { acl: { readPaths: ['**', '!Private'] }, agents: [{ id: 'reader', scopes: ['read'] }] };
  const trusted = open(undefined, settings);
  expect((await trusted.rpc('tools/call', write('x'))).result.isError).toBeUndefined();
  expect((await trusted.rpc('resources/read', { uri: 'vault:///Private/a.md' })).error.data.code).toBe('not_found');
  expect((await open('reader', settings).rpc('tools/call', write('x'))).result.content[0].text).toContain('forbidden');
});

test('a bad line gets an error under its id, and the next is served', async () => {
  const { input, replies, send, rpc, root } = open();
  input.write('\r\n\nnot json\n');
  input.write(
    Buffer.from(
      `${JSON.stringify({ jsonrpc: '2.0', method: 'tools/call', params: write('\xff'), id: 1 })}\n`,
      'latin1',
    ),
  );
  input.write(`{"jsonrpc":"2.0","method":"ping","params":${'['.repeat(1e5)}${']'.repeat(1e5)},"id":2}\r\n`);
  send({ method: 'tools/call', params: write('x'.repeat(LIMITS.requestBytes)), id: 3 });
  expect((await rpc('ping')).result).toEqual({});
  expect(replies.slice(0, 4).map(({ id, error }) => [id, error.code, error.data.code])).toEqual([
    [null, -32700, 'invalid_argument'],
    [1, -32700, 'invalid_argument'],
    [2, -32600, 'too_large'],
    [3, -32600, 'too_large'],
  ]);
  expect(readFiles(root)['New.md']).toBeUndefined();
});

test('every call is answered before the end, but for a cancelled one', async () => {
  const { input, replies, done, send } = open();
  const count = LIMITS.agentRequests + 50;
  send({ method: 'tools/call', params: { name: 'list' }, id: 'cancelled' });
  send({ method: 'notifications/cancelled', params: { requestId: 'cancelled' } });
  for (let id = 0; id < count; id++) send({ method: 'tools/call', params: { name: 'list' }, id });
  input.end(`${' '.repeat(2000)}{"jsonrpc":"2.0","id":"unterminated","method":"ping"}`);
  await done;
  expect(new Set(replies.map(({ id }) => id))).toEqual(new Set([...Array(count).keys(), 'unterminated']));
});

test('reading waits while the requests under way hold too many bytes', async () => {
  const limit = jest.replaceProperty(LIMITS, 'agentBytes', 2500);
  const waiting = [];
  const answer = ({ id }) => new Promise((resolve) => waiting.push(() => resolve({ id })));
  const { input, send, done, replies } = overLines((input, output) => serveLines(input, output, answer));
  for (let id = 0; id < 5; id++) send({ id, params: 'x'.repeat(1000) });
  input.end();
  await until(() => waiting.length > 0);
  await setImmediate();
  const started = waiting.length;
  await until(() => (waiting.shift()?.(), replies.length === 5));
  await done;
  limit.restore();
  expect(started).toBe(3);
});

test('a client that goes away ends the session quietly', async () => {
  const { output, done, rpc } = open();
  await rpc('ping');
  output.destroy(new Error('EPIPE'));
  await expect(done).resolves.toBeUndefined();
});
