import { openGate } from '../support/gate';
import { madeAndUndone, notesIn } from '../support/undone';

const rename = (files, args, settings) => madeAndUndone(openGate({ files, settings }), 'rename', args);
const canvasOf = (...nodes) =>
  JSON.stringify({ nodes: nodes.map((node, id) => ({ id: `${id}`, x: 0, y: 0, width: 9, height: 9, ...node })) });

describe('a tag', () => {
  const args = { kind: 'tag', from: '#lamp', to: 'light' };

  test.each([
    ['#lamp #Lamp/desk #lamps (#lamp2)', '#light #light/desk #lamps (#lamp2)'],
    ['#lamp#wick #wick#lamp', '#light#wick #wick#light'],
    [
      '#lamp `#lamp` https://a.test/#lamp [[A#lamp]]\n```\n#lamp\n```',
      '#light `#lamp` https://a.test/#lamp [[A#lamp]]\n```\n#lamp\n```',
    ],
    [
      '\uFEFF---\r\ntags: ["lamp", x] # c\r\nn: lamp\r\n---\r\n',
      '\uFEFF---\r\ntags: ["light", x] # c\r\nn: lamp\r\n---\r\n',
    ],
    ['---\ntags:\n  - light\n  - lamp\n---\n', '---\ntags:\n  - light\n---\n'],
    ['---\ntags: x, lamp/desk\n---\n', '---\ntags: x, light/desk\n---\n'],
    ['```base\nfilters: file.hasTag("lamp")\n```', '```base\nfilters: file.hasTag("light")\n```'],
  ])('%j', async (before, after) =>
    expect((await rename({ 'a.md': before }, args)).touched).toEqual({ 'a.md': after }),
  );

  test('follows into cards and bases', async () => {
    const files = (tag) => ({
      'a.canvas': canvasOf({ type: 'text', text: `"x"\n#${tag}` }),
      'b.base': `filters:\n  and:\n    - file.hasTag("${tag}", "x")\n    - kind == "lamp"\n`,
    });
    expect((await rename(files('lamp'), args)).touched).toEqual(files('light'));
  });

  test('names the visible notes that it had to leave, and no hidden one', async () => {
    const files = { 'a.md': '#lamp', 'Ref/b.md': '#lamp', 'Private/c.md': '#lamp', 'd.md': '---\ntags: [lamp\n---\n' };
    const { reply, touched } = await rename(files, args, { acl: { readPaths: ['**', '!Private'], writePaths: ['*'] } });
    expect(touched).toEqual({ 'a.md': '#light' });
    expect(reply).toMatchObject({ notes_changed: 1, left: [{ path: 'Ref/b.md' }, { path: 'd.md' }] });
  });

  test('needs bulk:notes, except in one note', async () => {
    const [files, settings] = [
      { 'a.md': '#lamp', 'b.md': '#lamp' },
      { agents: [{ id: 'helper', scopes: ['read', 'write'] }] },
    ];
    expect((await rename(files, args, settings)).reply.code).toBe('forbidden');
    expect((await rename(files, { ...args, path: 'b.md' }, settings)).touched).toEqual({ 'b.md': '#light' });
  });

  test.each([
    ['rename', { kind: 'tag', from: 'private', to: 'own' }, 'uncover'],
    ['rename', { kind: 'tag', from: 'private', to: 'own', path: 'a.md' }, 'uncover'],
    ['rename', { kind: 'tag', from: 'lamp', to: 'Private/lamp' }, 'hide'],
    ['rename', { kind: 'property', from: 'tags', to: 'labels' }, 'uncover'],
    ['replace', { old_text: '#lamp', new_text: '#private' }, 'hide'],
    ['set_properties', { query: 'tag:private', remove_items: { tags: 'private' } }, 'uncover'],
  ])('%s %j would %s a note for another agent, and is refused', async (tool, given, effect) => {
    const files = { 'a.md': '---\ntags: [private]\n---\n', 'b.md': '#lamp' };
    const agents = [
      { id: 'helper', scopes: ['*'] },
      { id: 'other', scopes: ['read'], acl: { hideTags: ['private'] } },
    ];
    const { reply } = await madeAndUndone(openGate({ files, settings: { agents } }), tool, given);
    expect(reply).toMatchObject({ code: 'acl_denied', message: expect.stringContaining(effect) });
  });

  test.each([[{ to: 'two words' }], [{ to: '2031' }], [{ from: 'wick' }], [{ occurrence: 1 }], [{ if_revision: '0' }]])(
    '%j is refused',
    async (more) =>
      expect((await rename({ 'a.md': '#lamp' }, { ...args, ...more })).reply.code).toBe('invalid_argument'),
  );
});

test('a property keeps its place and quoting, and bases follow', async () => {
  const files = (name) => ({
    'a.md': `---\nfirst: 1\n"${name}": 07 # c\nlast: rating\n---\nrating: 3\n`,
    'b.base': `filters: ${name} > 3 && note.${name} != "rating"\nviews:\n  - type: table\n    order:\n      - ${name}\n`,
  });
  const both = { 'c.md': '---\nrating: 1\nscore: 2\n---\n' };
  const { reply, touched } = await rename(
    { ...files('rating'), ...both },
    { kind: 'property', from: 'rating', to: 'score' },
  );
  expect(touched).toEqual(files('score'));
  expect(reply.left).toEqual([{ path: 'c.md', reason: expect.stringContaining('already has') }]);
});

describe('a heading or block', () => {
  const files = (name) => ({
    'Pond.md': `# Top\n## ${name}\n[[#${name}]] [[#Top]]\n`,
    'a.md': `---\nup: "[[Pond#${name}]]"\n---\n![[pond#Top#${name}|x]] [m](Pond.md#${encodeURI(name)}) [[b#Plants]] \`[[Pond#Plants]]\`\n`,
    'c.canvas': canvasOf({ type: 'file', file: 'Pond.md', subpath: `#${name}` }),
  });
  const args = { kind: 'heading', path: 'Pond.md', from: 'Plants', to: 'Water plants' };

  test('is followed by every link to it', async () => {
    const { reply, touched } = await rename({ ...files('Plants'), 'b.md': '## Plants' }, args);
    expect(touched).toEqual(files('Water plants'));
    expect(reply.notes_relinked).toBe(2);
  });

  test('a block id is followed too', async () => {
    const { touched } = await rename(
      { 'a.md': 'x ^one\n', 'b.md': '![[a#^ONE]]' },
      { kind: 'block', path: 'a.md', from: '^one', to: 'two' },
    );
    expect(touched).toEqual({ 'a.md': 'x ^two\n', 'b.md': '![[a#^two]]' });
  });

  test('links in hidden and read-only notes wait for the owner, even through a move in the same batch', async () => {
    const links = { 'Private/p.md': '[[Pond#Plants]] [[Pond]]', 'Ref/r.md': '[[Pond#Plants|x]]' };
    const acl = { readPaths: ['**', '!Private'], writePaths: ['*'] };
    const { gate, call, root } = openGate({ files: { 'Pond.md': '## Plants\n', ...links }, settings: { acl } });
    const operations = [
      { tool: 'rename', arguments: args },
      { tool: 'move', arguments: { from: 'Pond.md', to: 'Lake.md' } },
    ];
    expect((await call('batch', { operations })).results[0].links_left_to_owner).toEqual(['Ref/r.md']);
    expect(notesIn(root)).toMatchObject(links);
    await gate.review.accept(gate.review.proposals()[0].id);
    expect(notesIn(root)).toMatchObject({
      'Private/p.md': '[[Lake#Water plants]] [[Lake]]',
      'Ref/r.md': '[[Lake#Water plants|x]]',
    });
  });

  test.each([
    ['b.md', 'invalid_argument'],
    ['Private/b.md', undefined],
  ])('a link in %s that could not follow gives %s', async (path, code) => {
    const twins = { 'Pond.md': '## Fish\n## Plants\n', [path]: '[[Pond#Plants]]' };
    const { reply } = await rename(twins, { ...args, to: 'Fish' }, { acl: { readPaths: ['**', '!Private'] } });
    expect(reply.code).toBe(code);
  });
});

test.each([
  ['rename', { kind: 'heading', path: 'a.md', from: 'Old', to: 'New' }],
  ['move', { from: 'a.md', to: 'b.md', heading: 'Old' }],
  ['move', { from: 'a.md', to: 'b.md', merge: true }],
])('undoing %s with %j proposes to take back the repairs that the owner accepted', async (tool, args) => {
  const files = { 'a.md': '## Old\n', 'b.md': 'b\n', 'Private/p.md': '[[b]] [[a#Old]] [[a]]' };
  const { gate, call, root } = openGate({ files, settings: { acl: { readPaths: ['**', '!Private'] } } });
  const { change } = await call(tool, args);
  await gate.review.accept(gate.review.proposals()[0].id);
  expect(notesIn(root)['Private/p.md']).not.toBe(files['Private/p.md']);
  expect(JSON.stringify(await call('undo', { change }))).not.toContain('Private');
  await gate.review.accept(gate.review.proposals()[0].id);
  expect(notesIn(root)).toEqual(files);
});

test('in a long note, an undo proposes no repair of a link that may always have read so', async () => {
  const text = `${'Text\n'.repeat(2000)}[[b]]\n${'More\n'.repeat(2000)}[[a]]\n`;
  const files = { 'a.md': 'a\n', 'b.md': 'b\n', 'Private/p.md': text };
  const { gate, call } = openGate({ files, settings: { acl: { readPaths: ['**', '!Private'] } } });
  const { change } = await call('move', { from: 'a.md', to: 'b.md', merge: true });
  await gate.review.accept(gate.review.proposals()[0].id);
  await call('undo', { change });
  expect(gate.review.proposals()).toEqual([]);
});
