import { LIMITS } from '../../src/base/limits';
import { request } from '../server/support';
import { configured, rpc, serve } from './run';

let post;
beforeAll(async () => {
  const { config, token } = configured({ 'work/Plan.md': 'text\n' });
  const { origin } = await serve(['serve', '--config', config], { env: { NODE_OPTIONS: '--max-old-space-size=128' } });
  const bearer = await token();
  post = (body) => request(`${origin}/mcp`, { token: bearer, body });
});

const call = (name, args) => rpc('tools/call', { name, arguments: args });
const MANY = 3_000_000;

describe('with 128 MB of heap', () => {
  afterEach(async () => expect((await post(call('read', { path: 'Plan.md' }))).text).toContain('revision'));

  test.each([
    ['bytes', 'too_large', () => Buffer.alloc(4 * LIMITS.requestBytes, ' ')],
    ['depth', 'too_large', () => '['.repeat(MANY) + ']'.repeat(MANY)],
    ['values', 'too_large', () => `[${'{},'.repeat(MANY)}{}]`],
    ['depth in JSON text', 'too_large', () => call('query', { columns: '['.repeat(MANY) + ']'.repeat(MANY) })],
    ['values in JSON text', 'too_large', () => call('batch', { operations: `[${'{},'.repeat(MANY)}{}]` })],
    ['heading', 'too_large', () => call('read', { path: 'Plan.md', heading: 'a > '.repeat(MANY) })],
    ['task status', 'too_large', () => call('tasks', { status: '✓'.repeat(MANY) })],
    ['path', 'invalid_path', () => call('read', { path: 'a/'.repeat(MANY) })],
    ['glob', 'too_large', () => call('list', { glob: '*a'.repeat(MANY) })],
    ['search query', 'too_large', () => call('search', { query: 'a '.repeat(MANY) })],
    ['regular expression', 'too_large', () => call('search', { query: `/${'a{999}'.repeat(600)}/` })],
    ['expression', 'too_large', () => call('query', { filter: `${'1+'.repeat(MANY)}1` })],
    ['work', 'too_large', () => call('query', { columns: ['"abcdefgh".repeat(1000000000)'] })],
    ['properties', 'too_large', () => call('set_properties', { path: 'Plan.md', set: { a: 'x '.repeat(MANY) } })],
  ])('a request past the limit on %s is %s', async (_limit, code, body) => {
    expect((await post(body())).text).toContain(code);
  });

  test("large requests at once, past the agent's share, are each served or told to wait", async () => {
    // One character past Latin-1 doubles the memory that a text takes.
    const body = Buffer.from(rpc('ping', { filler: `✓${'a'.repeat(LIMITS.requestBytes - 100)}` }));
    const replies = await Promise.all(Array.from({ length: 16 }, () => post(body)));
    expect(replies.filter(({ status }) => status !== 200 && status !== 429)).toEqual([]);
    expect(replies.some(({ status }) => status === 200)).toBe(true);
  });
});
