import fs from 'node:fs';
import path from 'node:path';
import { openGate } from '../support/gate';
import { standInApp } from '../support/host';

const pathsOf = (rows) => rows.map((row) => row.path);

async function allPages(call, tool, args, pick) {
  const items = [];
  let cursor;
  do {
    const reply = await call(tool, { ...args, cursor });
    expect(JSON.stringify(reply).length).toBeLessThan(50_000);
    items.push(...pick(reply));
    cursor = reply.next_cursor;
  } while (cursor);
  return items;
}

describe('read', () => {
  const text = '---\na: 1\n---\n# Top\nintro ^one\n\n## Log\nfirst\n### Deep\nsecond\n## End\nlast\n';

  test.each([
    [{}, text],
    [{ heading: 'Log' }, '## Log\nfirst\n### Deep\nsecond\n'],
    [{ heading: 'Top > Log > Deep' }, '### Deep\nsecond\n'],
    [{ block: 'one' }, 'intro'],
    [{ start_line: 8, end_line: 8 }, 'first\n'],
    [{ start_line: 11 }, '## End\nlast\n'],
  ])('%j', async (args, expected) => {
    expect(await openGate({ files: { 'a.md': text } }).call('read', { path: 'a.md', ...args })).toMatchObject({
      text: expected,
    });
  });

  test('pages of a long note join up to it, without a split character', async () => {
    const long = `\uFEFF${'line é\r\n'.repeat(3000)}x${'🧭'.repeat(20_000)}`;
    const { call } = openGate({ files: { 'a.md': long } });
    expect((await allPages(call, 'read', { path: 'a.md' }, (reply) => [reply.text])).join('')).toBe(long);
  });

  test('embeds are written out, but not hidden, missing or circular ones', async () => {
    const files = {
      'a.md': '![[b]]|![[b#H]]|![[b#^k]]|![[s]]|![[none]]|![[a]]',
      'b.md': '---\nx: 1\n---\nB ^k\n\n# H\nh\n',
      's.md': 'secret',
    };
    const { call } = openGate({ files, settings: { acl: { readPaths: ['**', '!s.md'] } } });
    expect((await call('read', { path: 'a.md', expand_embeds: true })).text).toBe(
      'B ^k\n\n# H\nh|# H\nh|B|![[s]]|![[none]]|![[a]]',
    );
  });

  test('an embed that multiplies stays bounded', async () => {
    const files = Object.fromEntries(
      [0, 1, 2, 3, 4].map((level) => [`n${level}.md`, `![[n${level + 1}]]\n`.repeat(200)]),
    );
    const reply = await openGate({ files }).call('read', { path: 'n0.md', expand_embeds: true });
    expect(reply.total_characters).toBeLessThan(1_100_000);
  });

  test('an attachment is never lossy text', async () => {
    const bytes = Buffer.from('00fffe80410d0a', 'hex');
    const { call, root } = openGate({
      files: { 'clip.bin': bytes, 'p.png': bytes, 'latin.md': Buffer.from('caf\xe9', 'latin1') },
    });
    expect(await call('read', { path: 'clip.bin' })).toEqual(
      expect.objectContaining({ size: 7, type: 'application/octet-stream' }),
    );
    expect(await call('read', { path: 'clip.bin', encoding: 'base64' })).toMatchObject({
      text: bytes.toString('base64'),
    });
    expect(await call('read', { path: 'p.png' })).toMatchObject({
      image: { mimeType: 'image/png', data: bytes.toString('base64') },
    });
    for (const name of ['clip.bin', 'latin.md']) {
      expect(await call('append', { path: name, content: 'x' })).toMatchObject({
        code: 'invalid_argument',
        message: expect.stringContaining('UTF-8'),
      });
    }
    await call('move', { from: 'clip.bin', to: 'media/clip.bin' });
    expect(fs.readFileSync(path.join(root, 'media/clip.bin'))).toEqual(bytes);
  });

  test('a file over the limit is refused unread, yet can be seen and moved', async () => {
    const { call, root } = openGate({ files: { 'big.mp4': '' } });
    fs.truncateSync(path.join(root, 'big.mp4'), 65 * 1024 * 1024);
    expect(await call('read', { path: 'big.mp4' })).toMatchObject({ code: 'too_large' });
    expect(await call('stat', { path: 'big.mp4' })).toMatchObject({ size: 65 * 1024 * 1024 });
    expect(await call('move', { from: 'big.mp4', to: 'film.mp4' })).toMatchObject({ path: 'film.mp4' });
  });

  test('answers while the index is still being built', async () => {
    const { gate, call } = openGate({ files: { 'a.md': 'a' } });
    jest.spyOn(gate.catalogue, 'current').mockReturnValue(new Promise(() => undefined));
    expect(await call('read', { path: 'a.md' })).toMatchObject({ text: 'a' });
  });

  test('a canvas reads as cards, is searched and links', async () => {
    const box = { x: 0, y: 0, width: 9, height: 9 };
    const json = JSON.stringify({
      nodes: [
        { id: 'a', type: 'text', text: 'zebra', ...box },
        { id: 'b', type: 'file', file: 'n.md', ...box },
      ],
      edges: [{ id: 'e', fromNode: 'a', toNode: 'b', label: 'feeds' }],
    });
    const { call } = openGate({ files: { 'c.canvas': json, 'n.md': '' } });
    expect((await call('read', { path: 'c.canvas' })).text).toMatch(/zebra[^]*feeds/);
    expect((await call('read', { path: 'c.canvas', encoding: 'utf8' })).text).toBe(json);
    expect(pathsOf((await call('search', { query: 'zebra' })).matches)).toEqual(['c.canvas']);
    expect((await call('links', { path: 'n.md' })).links).toMatchObject([{ source: 'c.canvas' }]);
    expect(await call('edit', { path: 'c.canvas', old_text: '"toNode":"b"', new_text: '"toNode":"z"' })).toMatchObject({
      code: 'invalid_argument',
    });
  });
});

test('stat gives properties, tags and headings, and names a note whose YAML is invalid', async () => {
  const { call } = openGate({
    files: { 'a.md': '---\ntags: [x]\nn: 2\n---\n# H\n#y\n', 'Soup.md': "---\ntitle: 'Soup for six\nserves: 6\n---\n" },
  });
  expect(await call('stat', { path: 'a.md' })).toMatchObject({
    type: 'file',
    properties: { n: 2 },
    tags: ['x', 'y'],
    headings: [{ level: 1, text: 'H', line: 5 }],
  });
  expect((await call('stat', { path: 'Soup.md' })).properties_error).toMatch(/Soup\.md.*YAML/);
  expect((await call('set_properties', { path: 'Soup.md', remove: ['title'] })).message).toMatch(/Soup\.md.*YAML/);
  expect(await call('stat', { path: '/' })).toEqual({ path: '', type: 'directory' });
});

describe('list', () => {
  test('by depth, glob and recency', async () => {
    const { gate, call, root } = openGate({ files: { 'a.md': '', 'a/b.md': '', 'a/c/d.md': '', 'a/e.png': '' } });
    fs.utimesSync(path.join(root, 'a/b.md'), new Date('2040-01-02'), new Date('2040-01-02'));
    await gate.catalogue.refresh('');
    const list = async (args) => pathsOf((await call('list', args)).entries);
    expect(await list({})).toEqual(['a', 'a.md']);
    expect(await list({ depth: 2 })).toEqual(['a', 'a.md', 'a/b.md', 'a/c', 'a/e.png']);
    expect(await list({ glob: '**/*.md' })).toEqual(['a.md', 'a/b.md', 'a/c/d.md']);
    expect(await list({ path: 'a', glob: '*.md' })).toEqual(['a/b.md']);
    expect(await list({ recursive: true, sort: 'modified', limit: 1 })).toEqual(['a/b.md']);
    expect(await list({ recursive: true, modified_since: '2040-01-01' })).toEqual(['a/b.md']);
  });

  test('a folder exists when it holds a visible file, or when an allow names it', async () => {
    const { call } = openGate({
      files: { 'Only/s.md': '' },
      settings: { acl: { readPaths: ['Only/*.txt', 'Absent', 'gone.md'] } },
    });
    expect((await call('list')).entries).toEqual([]);
    expect(await call('list', { path: 'Only' })).toMatchObject({ code: 'not_found' });
    expect(await call('list', { path: 'Absent' })).toMatchObject({ entries: [] });
    expect(await call('stat', { path: 'gone.md' })).toMatchObject({ code: 'not_found' });
  });

  test('by time, all files below count unless depth says otherwise', async () => {
    const { call } = openGate({ files: { 'a.md': '', 'x/y/b.md': '' } });
    for (const args of [{ sort: 'modified' }, { modified_since: '2001-01-01' }]) {
      expect(pathsOf((await call('list', args)).entries).sort()).toEqual(['a.md', 'x/y/b.md']);
      expect(pathsOf((await call('list', { ...args, depth: 1 })).entries)).toEqual(['a.md']);
    }
  });

  test('an allowed but absent folder lists, though its name ends like a file', async () => {
    const { call } = openGate({ files: {}, settings: { acl: { readPaths: ['Node.js', 'Pay.pdf'] } } });
    expect(await call('list', { path: 'Node.js' })).toEqual({ entries: [], total: 0 });
    expect((await call('read', { path: 'Node.js' })).code).toBe('not_found');
    expect((await call('list', { path: 'Pay.pdf' })).code).toBe('not_found');
  });

  test('a large vault is paged without gaps or repeats', async () => {
    const files = Object.fromEntries(
      Array.from({ length: 10_000 }, (_, i) => [`n/${i}.md`, `common word [[${(i + 1) % 10_000}]]\n`.repeat(100)]),
    );
    const { call } = openGate({ files });
    const names = Object.keys(files).sort();
    expect(await allPages(call, 'list', { recursive: true }, (reply) => pathsOf(reply.entries))).toEqual([
      'n',
      ...names,
    ]);
    expect(
      (await allPages(call, 'search', { query: 'common', limit: 100_000 }, (reply) => pathsOf(reply.matches))).sort(),
    ).toEqual(names);
  }, 240_000);
});

test('links: each kind, resolved within the view', async () => {
  const files = {
    'a.md': '[[b]] [[s]]\n[[none]]',
    'd/b.md': '---\nup: "[[c]]"\n---\n',
    'c.md': '',
    'Private/s.md': '[[a]]',
    'b.md': '',
  };
  const { call } = openGate({ files, settings: { acl: { readPaths: ['**', '!Private', '!/b.md'] } } });
  const links = async (args) =>
    (await call('links', args)).links.map(({ source, target, line }) => [source, target, line].join(' ').trim());
  expect(await links({ path: 'a.md', kind: 'outgoing' })).toEqual(['a.md d/b.md 1', 'a.md s 1', 'a.md none 2']);
  expect(await links({ kind: 'unresolved' })).toEqual(['a.md s 1', 'a.md none 2']);
  expect(await links({ path: 'c.md', depth: 2 })).toEqual(['d/b.md c.md 2', 'a.md d/b.md 1']);
  expect(await links({ kind: 'orphans' })).toEqual(['a.md']);
});

test('facets count notes, whatever the case, and skip what only looks like a tag', async () => {
  const tags =
    '#idea #idea/big #日記 #2040 [[#idea]] https://example.com/p#idea `#idea`\n\n```css\na { color: #c0ffee }\n```\n';
  const { call } = openGate({
    files: { 'Tags.md': tags, 'u.md': '---\ntags: IDEA\nkind: [a, b]\n---\n', 'v.md': '---\nKind: a\n---\n' },
  });
  const facets = async (args) => (await call('facets', args)).facets.map(({ name, count }) => `${name} ${count}`);
  expect(await facets({ kind: 'tags' })).toEqual(['idea 2', 'idea/big 1', '日記 1']);
  expect(await facets({ kind: 'properties' })).toEqual(['kind 2', 'tags 1']);
  expect(await facets({ property: 'kind' })).toEqual(['a 2', 'b 1']);
});

test('tasks by status, words and due date', async () => {
  const { call } = openGate({
    files: {
      't.md':
        '- [ ] Pay rent 📅 2031-03-01\r\n- [x] Pay tax\r\n- [/] Paint [due:: 2031-04-01]\r\n```\r\n- [ ] code\r\n```\r\n',
    },
  });
  const lines = async (args) => (await call('tasks', args)).tasks.map((task) => task.line);
  expect((await call('tasks')).tasks[1]).toEqual({ path: 't.md', line: 2, status: 'x', text: 'Pay tax' });
  expect([
    await lines({}),
    await lines({ status: ' ' }),
    await lines({ status: 'done' }),
    await lines({ query: 'PAY' }),
  ]).toEqual([[1, 2, 3], [1], [2, 3], [1, 2]]);
  expect([await lines({ due_before: '2031-04-01' }), await lines({ due_before: '2031-04-02' })]).toEqual([[1], [1, 3]]);
});

test('an allow rule inside a hidden folder shows only its own part', async () => {
  const files = { 'Home/deep/Bills.md': 'plum #due\n', 'Home/Shared/List.md': 'plum\n', 'Homework/Essay.md': 'plum\n' };
  const { call } = openGate({
    files,
    settings: {
      acl: {
        rules: [
          { glob: 'Home', scopes: [] },
          { glob: 'Home/Shared', scopes: ['read:notes'] },
        ],
      },
    },
  });
  expect(pathsOf((await call('list', { recursive: true })).entries)).toEqual([
    'Home',
    'Home/Shared',
    'Home/Shared/List.md',
    'Homework',
    'Homework/Essay.md',
  ]);
  expect(pathsOf((await call('search', { query: 'plum' })).matches).sort()).toEqual([
    'Home/Shared/List.md',
    'Homework/Essay.md',
  ]);
  expect((await call('facets')).facets).toEqual([]);
  expect(await call('read', { path: 'Home/deep/Bills.md' })).toMatchObject({ code: 'not_found' });
});

test('hideTags is judged on the bytes read, and hides a note whose tags cannot be made out', async () => {
  const files = {
    'a.md': 'plain',
    'utf16.md': Buffer.from('\uFEFF#secret', 'utf16le'),
    'huge.md': `${'x '.repeat(2_200_000)}#secret`,
    'bad.canvas': '{"#secret',
  };
  const { call, root } = openGate({ files, settings: { acl: { hideTags: ['secret'] } } });
  expect(pathsOf((await call('list')).entries)).toEqual(['a.md']);
  fs.writeFileSync(path.join(root, 'a.md'), 'now #Secret/diary');
  for (const name of Object.keys(files))
    expect(await call('read', { path: name })).toMatchObject({ code: 'not_found' });
  const taken = await call('write', { path: 'A.md', content: '' });
  expect(taken.code).toBe('conflict');
  expect(taken.message).not.toContain('a.md');
});

test('a hidden active note looks like none, and only listed commands run', async () => {
  const app = standInApp();
  const settings = { acl: { readPaths: ['**', '!s.md'] }, commands: ['app:fold'] };
  const { call } = openGate({ files: { 'a.md': 'a', 's.md': 's' }, host: { app }, settings });
  const none = await call('read', { path: '@active' });
  app.active = 's.md';
  expect(await call('read', { path: '@active' })).toEqual(none);
  app.active = 'a.md';
  expect(await call('read', { path: '@active' })).toMatchObject({ path: 'a.md', text: 'a' });
  expect(await call('open', { path: 's.md' })).toMatchObject({ code: 'not_found' });
  expect(await call('run_command', { id: 'app:quit' })).toMatchObject({ code: 'forbidden' });
  expect(await call('run_command')).toEqual({ commands: [{ id: 'app:fold', name: 'Command app:fold' }] });
  await call('open', { path: 'a.md' });
  await call('run_command', { id: 'app:fold' });
  expect(app.asked).toEqual(['open a.md', 'run app:fold']);
});

test('a note that cannot be taken apart gets a message naming the cause', async () => {
  const { call } = openGate({ files: { 'mac.md': '# Day\r- [ ] call\r', 'nul.md': 'a\0b\n', 'ok.md': '- [ ] pay\n' } });
  expect(await call('tasks')).toMatchObject({ total: 1, notice: expect.stringMatching(/"mac.md".*CR alone/) });
  expect((await call('append', { path: 'nul.md', content: 'x' })).message).toContain('NUL');
});

test('a bare name leads to the namesake in each linking note’s own folder', async () => {
  const files = { 'a/from.md': '[[N]]', 'a/N.md': '', 'b/from.md': '[[N]]', 'b/N.md': '', 'c/N.md': '[[N]]' };
  const { call } = openGate({ files });
  const sources = async (args) => (await call('links', args)).links.map(({ source }) => source);
  expect(await sources({ path: 'b/N.md' })).toEqual(['b/from.md']);
  expect(await sources({ kind: 'orphans' })).toEqual(['a/from.md', 'b/from.md', 'c/N.md']);
});

test.each(['png', 'a.constructor'])('the binary file %s is of no known type', async (path) => {
  const { call } = openGate({ files: { [path]: Buffer.from([0, 255]) } });
  expect(await call('read', { path })).toMatchObject({ size: 2, type: 'application/octet-stream' });
});

test('query does not call a folder missing', async () => {
  const { call } = openGate({ files: { 'Books/a.md': '' } });
  for (const args of [{ base: 'Books' }, { this: 'Books' }]) {
    expect((await call('query', args)).message).toContain('is a folder');
  }
});
