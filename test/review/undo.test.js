import { openAsking, openVault, TEN } from './support';

const HELPER = (id) => ({ agent: 'helper', id });
const CONFLICT = { code: 'conflict' };

test('undo takes its own item out of a list, and leaves the owner’s in that property', async () => {
  const { call, owner, review, files } = openVault(
    { 'a.md': '---\naliases:\n  - Minutes\n---\ntext\n' },
    { acl: { hideTags: ['private'] } },
  );
  await call('set_properties', { path: 'a.md', add: { tags: ['meeting'] } });
  owner.edit('a.md', (text) => text.replace('- meeting\n', '- meeting\n  - private\n'));
  await review.undo(HELPER('c1'));
  expect(files()['a.md']).toBe('---\naliases:\n  - Minutes\ntags:\n  - private\n---\ntext\n');
  expect(await call('read', { path: 'a.md' })).toMatchObject({ code: 'not_found' });
});

test('a merge that would uncover a note is refused', async () => {
  const other = { acl: { hideTags: ['private'] } };
  const { call, owner, review } = openVault({ 'a.md': `${TEN}\`\`\`\ncode\n\nend\n` }, {}, { other });
  await call('edit', { path: 'a.md', old_text: 'code\n', new_text: 'code\n```\n' });
  owner.edit('a.md', (text) => `${text}#private\n`);
  await expect(review.undo(HELPER('c1'))).rejects.toThrow(/who may see/);
});

test.each([
  ['start', '\nowner', 'start\nowner'],
  ['start', '\nowner\n', 'start\nowner\n'],
  ['start\r\n', 'owner', 'start\r\nowner'],
])('an append to %j is undone after the owner adds %j', async (start, added, left) => {
  const { call, owner, files } = openVault({ 'a.md': start });
  await call('append', { path: 'a.md', content: 'agent' });
  owner.edit('a.md', (text) => (start.endsWith('\n') ? text : text.trimEnd()) + added);
  await call('undo', { change: 'c1' });
  expect(files()['a.md']).toBe(left);
});

test.each(['the owner', 'an agent'])('undo follows a note that %s renamed, not its namesake', async (who) => {
  const { call, owner, files } = openVault({ 'a.md': TEN });
  await call('append', { path: 'a.md', content: 'agent' });
  await call('write', { path: 'n.md', content: 'new\n' });
  for (const [from, to] of [
    ['a.md', 'Later/b.md'],
    ['n.md', 'm.md'],
  ])
    await (who === 'the owner' ? owner.rename(from, to) : call('move', { from, to }, 'other'));
  owner.write('a.md', `${TEN}agent\n`);
  expect(await call('undo', { change: 'c1' })).toMatchObject({ path: 'Later/b.md' });
  await call('undo', { change: 'c2' });
  expect(files()).toEqual({ 'Later/b.md': TEN, 'a.md': `${TEN}agent\n`, '.trash/m.md': 'new\n' });
});

test('undo follows a note only to where the agent may write, and says nothing of one that it cannot see', async () => {
  const acl = { readPaths: ['**', '!Private'], writePaths: ['*.md'] };
  const { call, owner } = openVault({ 'a.md': 'a\n', 'b.md': 'b\n', 'c.md': 'c\n' }, { acl });
  for (const path of ['a.md', 'b.md', 'c.md']) await call('append', { path, content: 'agent' });
  owner.rename('a.md', 'Ref/a.md');
  owner.rename('b.md', 'Private/b.md');
  owner.remove('c.md');
  expect(await call('undo', { change: 'c1' })).toMatchObject({ code: 'acl_denied' });
  const [hidden, deleted] = [await call('undo', { change: 'c2' }), await call('undo', { change: 'c3' })];
  expect(hidden).toEqual({ code: 'conflict', message: deleted.message.replace('c.md', 'b.md') });
});

test('undo tells a note that was saved by replacement from another of its name', async () => {
  const { call, owner, files } = openVault({ 'a.md': TEN, 'b.md': TEN, 'c.md': TEN, 'd.md': TEN });
  for (const path of ['a.md', 'b.md']) await call('append', { path, content: '- milk' });
  for (const from of ['c.md', 'd.md']) await call('move', { from, to: `Done/${from}` });
  await call('write', { path: 'n.md', content: 'same\n' });
  owner.replace('a.md', `top\n${TEN}- milk\n`);
  owner.replace('b.md', 'Shopping\n- milk\n');
  owner.replace('Done/c.md', `${TEN}more\n`);
  owner.replace('Done/d.md', 'my own\n');
  owner.replace('n.md', 'same\n');
  const codes = [];
  for (const change of ['c1', 'c2', 'c3', 'c4', 'c5']) codes.push((await call('undo', { change })).code);
  expect(codes).toEqual([undefined, 'conflict', undefined, 'conflict', 'conflict']);
  expect(Object.keys(files())).toEqual(['Done/d.md', 'a.md', 'b.md', 'c.md', 'n.md']);
});

test('undoing a move does not carry the agent’s text to where it may not write', async () => {
  const { call, files } = openVault({ 'Ref/Policy.md': TEN }, { acl: { writePaths: ['Notes'] } });
  await call('move', { from: 'Ref/Policy.md', to: 'Notes/' });
  await call('append', { path: 'Notes/Policy.md', content: 'agent' });
  expect(await call('undo', { change: 'c1' })).toMatchObject(CONFLICT);
  await call('undo', { change: 'c2' });
  await call('undo', { change: 'c1' });
  expect(files()).toEqual({ 'Ref/Policy.md': TEN });
});

test.each(['write', 'replace'])(
  'undoing a move does not carry off the note that the owner put there by %s',
  async (way) => {
    const { call, owner, files } = openVault({ 'Notes/Plan.md': 'plan\n' }, { acl: { deletePaths: ['Notes'] } });
    await call('move', { from: 'Notes/Plan.md', to: 'Archive/Plan.md' });
    owner[way]('Archive/Plan.md', 'the plan\nof the owner\n');
    expect(await call('undo', { change: 'c1' })).toMatchObject(CONFLICT);
    expect(Object.keys(files())).toEqual(['Archive/Plan.md']);
  },
);

test.each([[['read', 'write']], [['*']]])('with %j, an old undo does not erase the owner’s note', async (scopes) => {
  const { call, owner, files } = openVault({}, { scopes });
  await call('write', { path: 'n.md', content: 'first\n' });
  for (const change of ['c1', 'c2', 'c1']) expect(await call('undo', { change })).toHaveProperty('change');
  owner.write('n.md', 'the owner\n');
  const { revision } = await call('read', { path: 'n.md' });
  await call('write', { path: 'n.md', content: 'first\n', if_revision: revision });
  expect(await call('undo', { change: 'c3' })).toMatchObject(CONFLICT);
  expect(files()).toEqual({ 'n.md': 'first\n' });
});

test.each([
  [['read', 'write'], 'n.md'],
  [['*'], '.trash/n.md'],
])('with %j, a new note that the owner wrote in is not erased by writing it back', async (scopes, left) => {
  const { call, owner, files } = openVault({}, { scopes });
  await call('write', { path: 'n.md', content: 'first\n' });
  owner.write('n.md', 'the owner\n');
  await call('edit', { path: 'n.md', old_text: 'the owner', new_text: 'first' });
  await call('undo', { change: 'c1' });
  expect(Object.keys(files())).toEqual([left]);
});

test('an agent undoes its own work since a time, as one change, or none of it', async () => {
  let now = Date.UTC(2031, 2, 4, 9);
  const { call, owner, files } = openVault(
    { 'a.md': TEN },
    { scopes: ['read', 'write'] },
    { gate: { now: () => now } },
  );
  const since = '2031-03-04T10:00Z';
  await call('append', { path: 'a.md', content: 'early' });
  now += 7_200_000;
  await call('edit', { path: 'a.md', old_text: 'line 1', new_text: 'late' });
  await call('edit', { path: 'a.md', old_text: 'line 5', new_text: 'other' }, 'other');
  await call('write', { path: 'New/n.md', content: 'n\n' });
  await call('append', { path: 'New/n.md', content: 'more' });
  await call('append', { path: 'a.md', content: 'slip' });
  await call('undo', { change: 'c5' });
  const late = files();

  owner.edit('a.md', (text) => text.replace('late', 'later'));
  expect(await call('undo', { since })).toMatchObject({ ...CONFLICT, message: expect.stringMatching(/^Change c2 /) });
  expect(files()).toHaveProperty(['New/n.md']);
  owner.write('a.md', late['a.md']);
  expect(await call('undo', { since })).toMatchObject({ change: 'c7', undone: ['c4', 'c3', 'c2'] });
  expect(files()).toEqual({ 'a.md': `${TEN.replace('line 5', 'other')}early\n` });
  expect(await call('undo', { since })).toMatchObject({ undone: [] });
  await call('undo', { change: 'c7' });
  expect(files()).toEqual(late);
  for (const args of [{}, { since, change: 'c1' }, { since: 'soon' }])
    expect(await call('undo', args)).toMatchObject({ code: 'invalid_argument' });
});

test('a proposal still finds a short note that was edited and saved by replacement', async () => {
  const { call, owner, review, waiting, files } = openAsking({ 'a.md': '---\nrating: 4\n---\nA book.\n' });
  await call('rename', { kind: 'property', from: 'rating', to: 'score' });
  owner.replace('a.md', '---\nrating: 4\n---\nA book.\nRead twice.\n');
  await review.accept(waiting()[0]);
  expect(files()).toEqual({ 'a.md': '---\nscore: 4\n---\nA book.\nRead twice.\n' });
});

test('a proposal to rewrite a paragraph still finds its note when the title was changed by replacement', async () => {
  const text = 'We plant plums along the south fence in March';
  const { call, owner, review, waiting, files } = openAsking({ 'a.md': `# Draft\n\n${text}\n` });
  await call('edit', {
    path: 'a.md',
    old_text: text,
    new_text: `Pears go by a north wall, once frost has ended at last`,
  });
  owner.replace('a.md', `# Garden\n\n${text}\n`);
  await review.accept(waiting()[0]);
  expect(files()['a.md']).toMatch(/^# Garden\n\nPears/);
});

describe('a canvas merges by card', () => {
  const card = (id, x = 0) => ({ id, type: 'text', text: `card ${id}`, x, y: 0, width: 90, height: 50 });
  const lines = (items) => items.map((item) => `\n\t\t${JSON.stringify(item)}`).join(',') + (items[0] ? '\n\t' : '');
  const saved = (nodes, edges = []) => `{\n\t"nodes":[${lines(nodes)}],\n\t"edges":[${lines(edges)}]\n}`;
  const added = (files) => JSON.parse(files()['b.canvas']).nodes.find(({ text }) => text === 'agent');

  test('when a card is accepted, and undone, after the owner added and moved others', async () => {
    const { call, owner, review, waiting, files } = openAsking({ 'b.canvas': saved([card('2')]) });
    await call('append', { path: 'b.canvas', content: 'agent' });
    owner.write('b.canvas', saved([card('2', 500), card('1')]));
    await review.accept(waiting()[0]);
    expect(files()['b.canvas']).toBe(saved([card('2', 500), card('1'), added(files)]));
    owner.write('b.canvas', saved([card('2', 700), card('1'), added(files), card('3')]));
    await review.undo(HELPER('c1'));
    expect(files()['b.canvas']).toBe(saved([card('2', 700), card('1'), card('3')]));
  });

  test.each([
    ['wrote in', (own) => saved([card('1'), { ...own, text: 'mine now' }])],
    ['drew an edge to', (own) => saved([card('1'), own], [{ id: 'e', fromNode: '1', toNode: own.id }])],
  ])('but not to remove one that the owner %s', async (_, change) => {
    const { call, owner, files } = openVault({ 'b.canvas': saved([card('1')]) });
    await call('append', { path: 'b.canvas', content: 'agent' });
    const text = change(added(files));
    owner.write('b.canvas', text);
    expect(await call('undo', { change: 'c1' })).toMatchObject(CONFLICT);
    expect(files()['b.canvas']).toBe(text);
  });
});
