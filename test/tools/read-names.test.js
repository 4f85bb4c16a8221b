import { openGate } from '../support/gate';

describe('read by name', () => {
  const files = {
    'Garden/Pond.md': '---\naliases: [Lily pool]\n---\nIntro\n\n## Plants\nIris ^iris\n\n## Fish\nCarp\n',
    'Garden/Plan v1.2.md': 'Dig',
    'Garden/Shed.md': 'One',
    'Work/Shed.md': 'Two',
    'Private/Pond.md': 'Secret',
  };
  const { call } = openGate({ files, settings: { acl: { readPaths: ['**', '!Private'] } } });

  test.each([
    ['Pond', 'Carp'],
    ['pond', 'Carp'],
    ['lily POOL', 'Carp'],
    ['[[Pond|the pond]]', 'Carp'],
    ['Plan v1.2', 'Dig'],
    ['Work/Shed', 'Two'],
  ])('%s', async (path, text) => expect((await call('read', { path })).text).toContain(text));

  test.each([
    ['[[Pond#Plants]]', '## Plants\nIris ^iris\n\n'],
    ['Pond#Fish', '## Fish\nCarp\n'],
    ['![[Pond#^iris]]', 'Iris'],
  ])('%s gives that part', async (path, text) => {
    expect(await call('read', { path })).toMatchObject({ path: 'Garden/Pond.md', text });
  });

  test('a name that fits two visible notes is refused with both', async () => {
    const candidates = ['Garden/Shed.md', 'Work/Shed.md'];
    expect(await call('read', { path: '[[Shed]]' })).toMatchObject({ code: 'invalid_argument', candidates });
  });

  test('each of paths has its own result or error', async () => {
    const { results } = await call('read', { paths: ['Work/', 'Private/Pond.md', 'Shed', '[[Pond#Fish]]'] });
    expect(results).toMatchObject([
      { path: 'Work/Shed.md', text: 'Two', revision: expect.any(String) },
      { path: 'Private/Pond.md', code: 'not_found', did_you_mean: ['Garden/Pond.md'] },
      { path: 'Shed', code: 'invalid_argument' },
      { path: 'Garden/Pond.md', text: '## Fish\nCarp\n' },
    ]);
  });

  test.each([
    [{}],
    [{ path: 'Pond', paths: ['Pond'] }],
    [{ path: 'Pond', page: 1 }],
    [{ path: 'Pond', occurrence: 2 }],
  ])('%j is refused', async (args) => expect((await call('read', args)).code).toBe('invalid_argument'));
});

test('the pages of many notes join up to their whole texts', async () => {
  const sizes = [10, 3000, 3000, 25_000, 10, 9000, 9000];
  const files = Object.fromEntries(sizes.map((size, at) => [`Inbox/${at}.md`, `${at} word\n`.repeat(size / 5)]));
  const { call } = openGate({ files });
  const texts = {};
  let cursor;
  do {
    const reply = await call('read', { paths: ['Inbox/'], cursor });
    expect(JSON.stringify(reply).length).toBeLessThan(13_000);
    for (const { path, text } of reply.results) texts[path] = (texts[path] ?? '') + text;
    cursor = reply.next_cursor;
  } while (cursor);
  expect(texts).toEqual(files);
});

describe('a PDF', () => {
  const all = ['one', 'two', 'three'];
  const pdfText = async (_bytes, first, enough) => {
    const rest = all.slice(first - 1);
    return { pageCount: all.length, pages: rest.slice(0, rest.findIndex(enough) + 1 || undefined) };
  };
  const { call } = openGate({ files: { 'a.pdf': '%PDF' }, host: { configDir: '.obsidian', pdfText } });

  test.each([[{ path: 'a.pdf', page: 2 }], [{ path: '[[a.pdf#page=2]]' }]])('%j gives one page', async (args) => {
    expect(await call('read', args)).toMatchObject({ pages: 3, text: '## Page 2\ntwo\n' });
  });

  test.each([[{ heading: 'x' }], [{ start_line: 2 }], [{ expand_embeds: true }], [{ page: 4 }]])(
    'refuses %j',
    async (args) => expect((await call('read', { path: 'a.pdf', ...args })).code).toBe('invalid_argument'),
  );
});
