import { openGate } from '../support/gate';

const pathsOf = (reply) => reply.matches.map((match) => match.path);

test('short CJK queries and names find exactly their note', async () => {
  const files = { 'zh.md': '今天的天气很适合散步\n', 'ja.md': '黒い猫が寝ている\n', 'Lighthouse.md': 'tall\n' };
  const { call } = openGate({ files });
  expect(pathsOf(await call('search', { query: '天气' }))).toEqual(['zh.md']);
  expect(pathsOf(await call('search', { query: '猫' }))).toEqual(['ja.md']);
  expect(await call('search', { query: 'lighthouse' })).toEqual({
    matches: [{ path: 'Lighthouse.md', score: expect.any(Number), line: 1, text: 'tall' }],
    total: 1,
  });
});

test('a large result is cut short, and pages without gaps or repeats', async () => {
  const notes = Array.from({ length: 10_000 }, (_, i) => [`n/${i}.md`, `common word [[${(i + 1) % 10_000}]]\n`]);
  const { call } = openGate({ files: Object.fromEntries(notes) });
  expect(await call('search', { query: 'common' })).toMatchObject({ total: 10_000, next_cursor: '10' });
  const seen = [];
  let cursor;
  do {
    const reply = await call('search', { query: 'common', limit: 100_000, cursor });
    expect(JSON.stringify(reply).length).toBeLessThan(12_000);
    seen.push(...pathsOf(reply));
    cursor = reply.next_cursor;
  } while (cursor);
  expect(seen).toEqual(notes.map(([path]) => path).sort());
  expect(await call('search', { query: 'common', cursor: '99999' })).toEqual({ matches: [], total: 10_000 });
});

test('a hidden folder is not searched, and searching in it is like searching a missing one', async () => {
  const files = { 'Home/Bills.md': 'plum', 'Homework/Essay.md': 'plum' };
  const { call } = openGate({ files, settings: { acl: { readPaths: ['**', '!Home'] } } });
  expect(pathsOf(await call('search', { query: 'plum' }))).toEqual(['Homework/Essay.md']);
  expect(await call('search', { query: 'plum', path: 'Home' })).toMatchObject({ code: 'not_found' });
  expect(await call('search', { query: 'plum (' })).toMatchObject({ code: 'invalid_argument', position: 7 });
});

test('two agents that search in turn each get their own files', async () => {
  const agents = [
    { id: 'helper', scopes: ['*'] },
    { id: 'guest', scopes: ['*'], acl: { readPaths: ['a.md'] } },
  ];
  const { call } = openGate({ files: { 'a.md': 'plum', 'b.md': 'plum' }, settings: { agents } });
  expect(pathsOf(await call('search', { query: 'plum' }))).toEqual(['a.md', 'b.md']);
  expect(pathsOf(await call('search', { query: 'plum' }, 'guest'))).toEqual(['a.md']);
});

test('its listing is small', () => {
  const { gate } = openGate();
  const { description, inputSchema } = gate.tools(gate.localCaller('helper')).find(({ name }) => name === 'search');
  expect(JSON.stringify({ description, inputSchema }).length).toBeLessThan(1000);
});

test('a note that is all properties shows the first of them when only its name matches', async () => {
  const { call } = openGate({ files: { 'Blade Runner.md': '---\nyear: 1982\n---\n\n' } });
  expect((await call('search', { query: 'blade' })).matches).toMatchObject([{ line: 2, text: 'year: 1982' }]);
});
