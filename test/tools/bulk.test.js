import { openGate } from '../support/gate';
import { madeAndUndone, notesIn } from '../support/undone';

const made = (files, tool, args, settings) => madeAndUndone(openGate({ files, settings }), tool, args);

describe('replace', () => {
  const files = {
    'a.md': '#x Café\r\nshut Café',
    'b.md': '#x Cafe\u0301\nshut',
    'c.md': '#x cafe',
    'd.md': 'Café\nshut',
  };
  const args = { old_text: 'Café\nshut', new_text: 'Bar\nopen' };

  test('changes the notes that the query matches, and skips those without the text', async () => {
    const { reply, touched } = await made(files, 'replace', { ...args, query: 'tag:#x' });
    expect(touched).toEqual({ 'a.md': '#x Bar\r\nopen Café', 'b.md': '#x Bar\nopen' });
    expect(reply).toMatchObject({ notes_matched: 3, notes_changed: 2 });
  });

  test.each(['shut zebra', 'shutt'])('a partial or near match for %j changes nothing', async (query) => {
    expect((await made(files, 'replace', { ...args, query })).reply).toEqual({ notes_matched: 0, notes_changed: 0 });
  });

  test('leaves a note whose properties it would break, or that it would give code', async () => {
    const notes = {
      'a.md': '---\nk: x\n---\n',
      'b.md': 'x',
      '.obsidian/plugins/templater-obsidian/manifest.json': '{}',
    };
    const settings = { agents: [{ id: 'helper', scopes: ['read', 'write', 'bulk'] }] };
    const broke = await made(notes, 'replace', { old_text: 'x', new_text: 'y: [' }, settings);
    expect([broke.reply.left, broke.touched]).toMatchObject([[{ path: 'a.md' }], { 'b.md': 'y: [' }]);
    const coded = await made(notes, 'replace', { old_text: 'x', new_text: 'a <% 1 %>' }, settings);
    expect([coded.reply.notes_left, coded.touched]).toEqual([2, {}]);
  });

  test('in a batch, sees the steps before it', async () => {
    const operations = [
      { tool: 'write', arguments: { path: 'n.md', content: '#new old' } },
      { tool: 'replace', arguments: { query: 'tag:new', old_text: 'old', new_text: 'young' } },
    ];
    expect((await made({}, 'batch', { operations })).touched).toEqual({ 'n.md': '#new young' });
  });
});

describe('set_properties', () => {
  test('removes single items, and leaves the others as written', async () => {
    const files = { 'a.md': '---\ntags:\n  - "a" # first\n  - B\n  - c\nup: ["[[X]]", "[[Y]]"]\n---\n' };
    const args = { path: 'a.md', remove_items: { tags: ['#b', 'absent'], up: '[[X]]' }, add: { tags: ['d'] } };
    expect((await made(files, 'set_properties', args)).touched).toEqual({
      'a.md': '---\ntags:\n  - "a" # first\n  - c\n  - d\nup: ["[[Y]]"]\n---\n',
    });
  });

  test('applies to all notes that a query matches', async () => {
    const files = { 'a.md': '---\nold: 1\n---\n#x', 'b.md': '#x', 'c.md': '---\nok: true\n---\n#x', 'd.md': '' };
    const { reply, touched } = await made(files, 'set_properties', {
      query: 'tag:x',
      set: { ok: true },
      remove: ['old'],
    });
    expect(touched).toEqual({ 'a.md': files['c.md'], 'b.md': files['c.md'] });
    expect(reply).toMatchObject({ notes_matched: 3, notes_changed: 2 });
  });

  test('applies to a folder only when its path ends in a slash', async () => {
    const [files, set] = [{ 'Inbox/a.md': '', 'b.md': '' }, { n: 1 }];
    expect((await made(files, 'set_properties', { path: 'Inbox/', set })).reply.changed).toEqual(['Inbox/a.md']);
    expect((await made(files, 'set_properties', { path: 'Inbox', set })).reply.message).toContain('is a folder');
  });

  test.each([
    [{ tags: '#a, b' }, 'tags:\n  - a\n  - b'],
    [{ aliases: 'One, two' }, 'aliases:\n  - One, two'],
    [{ rating: '7' }, 'rating: 7'],
    [{ done: 'true' }, 'done: true'],
    [{ tags: ['two words'] }, undefined],
    [{ rating: 'high' }, undefined],
    [{ due: 'tomorrow' }, undefined],
  ])('%j is mended to %j, or refused', async (set, yaml) => {
    const types = JSON.stringify({ types: { rating: 'number', done: 'checkbox', due: 'date' } });
    const { reply, touched } = await made({ 'a.md': '', '.obsidian/types.json': types }, 'set_properties', {
      path: 'a.md',
      set,
    });
    expect(touched['a.md'] ?? reply.code).toBe(yaml ? `---\n${yaml}\n---\n` : 'invalid_argument');
  });
});

describe.each([
  ['replace', { old_text: 'x', new_text: 'y' }],
  ['set_properties', { query: 'x', set: { a: 1 } }],
  ['rename', { kind: 'tag', from: 'x', to: 'y' }],
])('%s across notes', (tool, args) => {
  const files = { 'a.md': '#x' };

  test('needs bulk:notes', async () => {
    const { reply } = await made(files, tool, args, { agents: [{ id: 'helper', scopes: ['read', 'write'] }] });
    expect(reply).toMatchObject({ code: 'forbidden', message: expect.stringContaining('bulk:notes') });
  });

  test('shows only the first few notes in a dry run', async () => {
    const many = Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`Note ${n}.md`, '#x\n']));
    const reply = await openGate({ files: many }).call(tool, { ...args, dry_run: true });
    expect(reply).toMatchObject({ notes_changed: 60, diff: expect.stringMatching(/^[^]{900,1200}\(and \d+ more\)$/) });
  });

  test('draws on the bulk tier except in a dry run, and asks an owner who wants that', async () => {
    const agents = [{ id: 'helper', scopes: ['*'], ask: ['bulk'] }];
    const settings = { agents, rateLimits: { bulk: { perMinute: 1, burst: 1 } } };
    const { gate, call, root } = openGate({ files, settings, approvalWaitMs: 0 });
    await call(tool, { ...args, dry_run: true });
    const { proposal } = await call(tool, args);
    expect([notesIn(root), (await call(tool, args)).code]).toEqual([files, 'throttled']);
    await gate.review.accept(proposal);
    expect(notesIn(root)).not.toEqual(files);
  });
});

describe('a change that breaks links says so', () => {
  const files = {
    'Pond.md': 'Old name\n===\n\n## Plants\nIris ^iris\n',
    'a.md': '[[Pond#Plants]] [[Pond#^iris]] [[Pond#Gone]] [[Pond#Old name]]',
    'Deep/Pond.md': '',
    'Private/p.md': '[[Pond#Plants]]',
  };
  const settings = { acl: { readPaths: ['**', '!Private'] } };

  test.each([
    ['edit', { path: 'Pond.md', old_text: 'Plants', new_text: 'Flora' }, ['Pond#Plants']],
    ['edit', { path: 'Pond.md', heading: 'Plants', new_text: 'None' }, ['Pond#^iris']],
    ['edit', { path: 'Pond.md', old_text: 'Iris', new_text: 'Lily [[New]]' }, undefined],
    ['edit', { path: 'Pond.md', old_text: 'Old name', new_text: 'New name' }, ['Pond#Old name']],
    ['delete', { path: 'Pond.md' }, ['Pond#Plants', 'Pond#^iris', 'Pond#Old name']],
    ['replace', { old_text: 'Pond', new_text: 'Lake' }, ['Lake#Plants', 'Lake#^iris', 'Lake#Old name']],
    ['replace', { old_text: 'Plants', new_text: 'Flora' }, undefined],
  ])('%s %j', async (tool, args, links) => {
    const { reply } = await made(files, tool, args, settings);
    expect(reply).toHaveProperty('change');
    expect(reply.broken).toEqual(links?.map((link) => ({ source: 'a.md', link })));
  });
});

test('a base must be valid, unless it was broken before', async () => {
  const files = { 'good.base': 'views: []\n', 'bad.base': 'a: [\nb: [\n' };
  const codeOf = async (tool, args) => (await made(files, tool, args)).reply.code;
  expect(await codeOf('write', { path: 'new.base', content: 'filters: [' })).toBe('invalid_argument');
  expect(await codeOf('edit', { path: 'good.base', old_text: ']', new_text: '' })).toBe('invalid_argument');
  expect(await codeOf('edit', { path: 'bad.base', old_text: 'a: [', new_text: 'a: 1' })).toBeUndefined();
});

test.each([
  ['rename', { kind: 'tag', from: 'x', to: 'y' }],
  ['move', { from: 'Pond.md', to: 'Pool.md' }],
])('%s says which links it breaks by rewriting a part of a heading', async (tool, args) => {
  const { reply } = await made({ 'a.md': '## [[Pond]] #x\n', 'b.md': '[[a#Pond x]]', 'Pond.md': '' }, tool, args);
  expect(reply).toMatchObject({ links_broken: 1, broken: [{ source: 'b.md', link: 'a#Pond x' }] });
});

test.each([
  [{ set: { status: 'b' } }, 'Status: b\n'],
  [{ add: { status: 'b' } }, 'Status: [a, b]\n'],
  [{ remove_items: { status: 'a' } }, 'Status: []\n'],
  [{ remove: ['status'] }, ''],
  [{ set: { status: 'b' }, remove: ['Status'] }, 'status: b\n'],
])('%j finds a property that the note spells in another case', async (args, yaml) => {
  const { touched } = await made({ 'a.md': '---\nk: 1\nStatus: [a]\n---\n' }, 'set_properties', {
    query: '[status]',
    ...args,
  });
  expect(touched).toEqual({ 'a.md': `---\nk: 1\n${yaml}---\n` });
});

test('a tag follows in a base that names the property in brackets, and has no empty level', async () => {
  const files = { 'a.base': 'filters: note["tags"].contains("x")\n' };
  const rename = (to) => made(files, 'rename', { kind: 'tag', from: 'x', to });
  expect((await rename('z')).touched).toEqual({ 'a.base': 'filters: note["tags"].contains("z")\n' });
  expect((await rename('a//b')).reply.code).toBe('invalid_argument');
});
