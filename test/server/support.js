import http from 'node:http';
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { startServer } from '../../src/server/http/server';
import { onCleanUp } from '../support/folders';
import { openGate } from '../support/gate';

export const DAY = 86_400_000;

export async function tokenFor(gate, agent = 'helper', scopes = ['*']) {
  return (await gate.tokens.issue(agent, scopes, DAY)).token;
}

/** The official client, connected over `transport` until the test file ends. */
export async function connectOver(transport) {
  const client = new Client({ name: 'test', version: '1' });
  onCleanUp(() => client.close());
  await client.connect(transport);
  return client;
}

export function connect(url, token) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  return connectOver(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));
}

/** Calls a tool. Gives its JSON, which is `{code, message}` for an error, plus `text` when there is a second block. */
export async function callTool(client, name, args = {}) {
  const { content } = await client.callTool({ name, arguments: args });
  return { ...JSON.parse(content[0].text), ...(content[1] && { text: content[1].text }) };
}

/** One request on a new connection, with any headers. An object as `body` is sent as JSON. */
export function request(url, { token, body, method = body === undefined ? 'GET' : 'POST', headers } = {}) {
  const options = {
    method,
    agent: false,
    headers: { Connection: 'keep-alive', ...(token && { Authorization: `Bearer ${token}` }), ...headers },
  };
  return new Promise((resolve, reject) => {
    const sent = http.request(url, options, async (response) => {
      const bytes = await buffer(response);
      const text = bytes.toString();
      const json = response.headers['content-type'] === 'application/json' && text ? JSON.parse(text) : undefined;
      resolve({ status: response.statusCode, headers: response.headers, bytes, text, json });
      sent.destroy();
    });
    sent.on('error', reject).end(typeof body === 'object' && !Buffer.isBuffer(body) ? JSON.stringify(body) : body);
  });
}

/** Serves gates over real HTTP until the test file ends. */
export async function serve(gates, options) {
  const server = await startServer({ gates, port: 0, ...options });
  onCleanUp(() => server.close());
  const origin = `http://127.0.0.1:${server.port}`;
  return { server, origin, url: `${origin}/mcp` };
}

/** `openGate`, served. `ask(path, options)` and `rpc(method, params)` carry a token of `helper` with every scope. */
export async function serveGate({ pairing, ...options } = {}) {
  const opened = openGate(options);
  const served = await serve([opened.gate], { pairing });
  const token = await tokenFor(opened.gate);
  const ask = (path, more) => request(served.origin + path, { token, ...more });
  const rpc = async (method, params, more) =>
    (await ask('/mcp', { body: { jsonrpc: '2.0', id: 1, method, params }, ...more })).json;
  return { ...opened, ...served, token, ask, rpc };
}

/** Resolves once `condition` holds. The test's own time limit ends the wait. */
export async function until(condition) {
  while (!(await condition())) await new Promise((resolve) => setTimeout(resolve, 10));
}

/** Runs a door that speaks lines on a pair of streams. `replies` gathers what it writes. */
export function overLines(run) {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const replies = [];
  createInterface({ input: output })
    .on('line', (line) => replies.push(JSON.parse(line)))
    .on('error', () => {});
  const done = run(input, output);
  onCleanUp(() => input.end());
  const send = (message) => input.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  let lastId = 0;
  const rpc = async (method, params) => {
    const id = `call ${++lastId}`;
    send({ method, params, id });
    await until(() => replies.some((reply) => reply.id === id));
    return replies.find((reply) => reply.id === id);
  };
  return { input, output, replies, done, send, rpc };
}
