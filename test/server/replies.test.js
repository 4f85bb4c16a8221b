import { once } from 'node:events';
import net from 'node:net';
import { PassThrough, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { LIMITS } from '../../src/base/limits';
import { scheduler } from '../../src/base/scheduler';
import { serveLines } from '../../src/server/mcp/lines';
import { onCleanUp } from '../support/folders';
import { stretchesOf } from '../support/pauses';
import { serveGate, tokenFor } from './support';

const MB = 1 << 20;

afterEach(() => jest.restoreAllMocks());

test('lists of the tools that are asked for together wait for their turns', async () => {
  const { gate, rpc } = await serveGate();
  const work = async () => {
    const replies = await Promise.all(Array.from({ length: 10 }, () => rpc('tools/list')));
    expect(replies.every(({ result }) => result.tools.length > 0)).toBe(true);
  };
  await gate.reader();
  await stretchesOf(work);
  expect(scheduler.wait.mock.calls.filter(([{ agent }]) => agent === 'helper')).toHaveLength(10);
});

test('replies that a client does not take count against its agent, and no other', async () => {
  jest.replaceProperty(LIMITS, 'agentBytes', 40 * MB);
  const agents = ['helper', 'other'].map((id) => ({ id, scopes: ['*'] }));
  const { gate, server, token, ask, rpc } = await serveGate({
    files: { 'a.bin': Buffer.alloc(16 * MB) },
    settings: { agents },
  });
  const dispatch = jest.spyOn(gate, 'dispatch');
  const sockets = Array.from({ length: 8 }, () => net.connect(server.port, '127.0.0.1'));
  onCleanUp(() => sockets.forEach((socket) => socket.destroy()));
  const statuses = await Promise.all(
    sockets.map(async (socket) => {
      socket.write(`GET /afi/read?path=/a.bin HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer ${token}\r\n\r\n`);
      await once(socket, 'readable');
      return socket.read(12).toString().slice(9);
    }),
  );
  expect(statuses.sort()).toEqual(['200', '200', ...Array(6).fill('429')]);
  // Once one reply has found no room, those that have not begun are refused before any work.
  expect(dispatch.mock.calls.length).toBeLessThan(sockets.length);
  dispatch.mockClear();
  expect((await ask('/afi/read?path=/a.bin')).status).toBe(429);
  expect(dispatch).not.toHaveBeenCalled();
  expect((await rpc('ping', {}, { token: await tokenFor(gate, 'other') })).result).toEqual({});
  for (const socket of sockets) socket.destroy();
  while (!(await rpc('ping')).result) await sleep(10);
});

test('over stdio, reading waits while too many bytes of replies are unread', async () => {
  jest.replaceProperty(LIMITS, 'agentBytes', 10_000);
  const [input, unread] = [new PassThrough(), []];
  const output = new Writable({ write: (_chunk, _encoding, taken) => unread.push(taken) });
  const answer = jest.fn(async ({ id }) => ({ id, result: 'x'.repeat(2000) }));
  const done = serveLines(input, output, answer);
  input.end(Array.from({ length: 20 }, (_, id) => `{"id":${id}}\n`).join(''));
  while (answer.mock.calls.length < 5) await sleep(5);
  await sleep(30);
  expect(answer).toHaveBeenCalledTimes(5);
  const taking = setInterval(() => unread.shift()?.(), 1);
  await done.finally(() => clearInterval(taking));
  expect(answer).toHaveBeenCalledTimes(20);
});
