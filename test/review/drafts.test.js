import fs from 'node:fs';
import path from 'node:path';
import { afiRead } from '../../src/tools/afi/files';
import { until } from '../server/support';
import { openAsking, openVault, TEN } from './support';

const INCLUDED = expect.stringMatching(/^This includes your proposals/);
const edit = (path, n) => ['edit', { path, old_text: `line ${n}`, new_text: `agent ${n}` }];
const append = (path, content) => ['append', { path, content }];
const paths = ({ entries }) => entries.map(({ path }) => path);

async function propose(call, calls) {
  const ids = [];
  for (const [tool, args] of calls) {
    const reply = await call(tool, args);
    expect(reply).toMatchObject({ status: 'pending' });
    ids.push(reply.proposal);
  }
  return ids;
}

test('read, stat and list see the draft and say so; the index, the disk and other agents do not', async () => {
  const start = { 'a.md': TEN, 'Old/b.md': 'b\n', 'c.md': 'c\n', 'Keep/k.md': 'k\n' };
  const { gate, call, files } = openAsking(start);
  await propose(call, [
    edit('a.md', 1),
    ['write', { path: 'New/Deep/n.md', content: '#fresh quince\n' }],
    ['delete', { path: 'Old/b.md' }],
    ['move', { from: 'c.md', to: 'New/c.md' }],
  ]);
  expect(await call('read', { path: 'a.md' })).toMatchObject({
    text: expect.stringContaining('agent 1'),
    draft: INCLUDED,
  });
  expect(await call('stat', { path: 'New/Deep/n.md' })).toMatchObject({ tags: ['fresh'], draft: INCLUDED });
  expect(await call('stat', { path: 'New' })).toMatchObject({ type: 'directory', draft: INCLUDED });
  for (const path of ['Old/b.md', 'Old', 'c.md'])
    expect(await call('stat', { path })).toMatchObject({ code: 'not_found', draft: INCLUDED });
  expect(await call('list')).toMatchObject({ draft: INCLUDED });
  expect(paths(await call('list'))).toEqual(['Keep', 'New', 'a.md']);
  expect(paths(await call('list', { path: 'New', recursive: true }))).toEqual([
    'New/Deep',
    'New/Deep/n.md',
    'New/c.md',
  ]);
  for (const tool of ['read', 'list'])
    expect(await call(tool, { path: tool === 'read' ? 'Keep/k.md' : 'Keep' })).not.toHaveProperty('draft');
  const afi = await gate.dispatch(gate.localCaller('helper'), afiRead, { path: 'New/c.md' });
  expect([afi.bytes.toString(), afi.draft]).toEqual(['c\n', INCLUDED]);

  for (const [tool, args] of [
    ['search', { query: 'quince' }],
    ['query'],
    ['tasks'],
    ['facets'],
    ['links', { path: 'a.md' }],
  ])
    expect((await call(tool, args)).draft).toMatch(/does not include your proposals/);
  expect(await call('read', { path: 'a.md' }, 'other')).toEqual({
    path: 'a.md',
    revision: expect.any(String),
    text: TEN,
  });
  expect(paths(await call('list', {}, 'other'))).toEqual(['Keep', 'Old', 'a.md', 'c.md']);
  expect(files()).toEqual(start);
});

test('the draft follows what the owner writes, and leaves out what no longer applies', async () => {
  const { call, owner } = openAsking({ 'a.md': TEN });
  const [first] = await propose(call, [edit('a.md', 1), edit('a.md', 8)]);
  owner.edit('a.md', (text) => text.replace('line 4', 'the owner'));
  expect((await call('read', { path: 'a.md' })).text).toMatch(/agent 1[^]*the owner[^]*agent 8/);
  owner.edit('a.md', (text) => text.replace('line 1', 'mine'));
  expect((await call('read', { path: 'a.md' })).text).toMatch(/mine[^]*agent 8/);
  const left = (await call('history')).pending.filter(({ notice }) => notice);
  expect(left).toMatchObject([{ proposal: first }]);
});

test('a draft shows nothing of a note that has since been hidden', async () => {
  const { call, owner } = openAsking({ 'a.md': TEN }, { acl: { hideTags: ['private'] } });
  await propose(call, [edit('a.md', 1), ['move', { from: 'a.md', to: 'b.md' }]]);
  await call('read', { path: 'b.md' });
  owner.edit('a.md', (text) => `${text}#private\n`);
  for (const path of ['a.md', 'b.md']) expect(await call('read', { path })).toMatchObject({ code: 'not_found' });
});

test('only a call with nothing before it waits for the owner', async () => {
  const { call, review, waiting } = openAsking({ 'a.md': TEN }, {}, { gate: { approvalWaitMs: 600_000 } });
  const first = call(...edit('a.md', 1));
  await until(() => waiting().length === 1);
  await propose(call, [edit('a.md', 5)]);
  await review.reject(waiting()[0], 'Not that line.');
  expect(await first).toMatchObject({ code: 'declined', reason: 'Not that line.' });
});

test('a pending reply has the revision for the next write', async () => {
  const { call } = openAsking({});
  const { revision } = await call('write', { path: 'n.md', content: 'one\n' });
  expect(await call('write', { path: 'n.md', content: 'one\n' })).toMatchObject({ revision, status: 'pending' });
  await propose(call, [['write', { path: 'n.md', content: 'two\n', if_revision: revision }]]);
  expect((await call('history')).pending).toHaveLength(2);
});

const RUNS = {
  'four edits of one note': [0, 3, 6, 9].map((n) => edit('a.md', n)),
  'three appends to a missing daily note': ['- one', '- two', '- three'].map((line) => append('@daily', line)),
  'a new note, then an append': [['write', { path: 'n.md', content: 'n\n' }], append('n.md', 'more')],
  'a property, then a move': [
    ['set_properties', { path: 'a.md', set: { done: true } }],
    ['move', { from: 'a.md', to: 'Done/z.md' }],
  ],
};

describe.each(Object.entries(RUNS))('%s', (_, calls) => {
  const start = { 'a.md': TEN, 'index.md': '[[a]]\n' };
  test.each(['one by one', 'all at once'])('accepted %s, is the same as made directly', async (way) => {
    const [direct, asking] = [openVault(start), openAsking(start)];
    for (const [tool, args] of calls) await direct.call(tool, args);
    const ids = await propose(asking.call, calls);
    for (const some of way === 'one by one' ? ids : [ids]) await asking.review.accept(some);
    expect([asking.files(), asking.review.proposals()]).toEqual([direct.files(), []]);
    if (way === 'one by one') return;
    expect(await asking.review.changes()).toHaveLength(1);
    await asking.review.undo({ agent: 'helper', id: 'c1' });
    expect(asking.files()).toEqual(start);
  });
});

test('accepting merges with an edit, a save by replacement, a rename, and a note that the owner made meanwhile', async () => {
  const { call, owner, review, waiting, files } = openAsking({ 'a.md': TEN, 'b.md': TEN, 'c.md': TEN, 'In/d.md': TEN });
  await propose(call, [
    ['set_properties', { path: 'a.md', add: { tags: ['agent'] } }],
    edit('b.md', 1),
    edit('c.md', 1),
    ['move', { from: 'In/d.md', to: 'Out/d.md' }],
    append('Out/d.md', 'filed'),
    append('log.md', '- one'),
    append('log.md', '- two'),
  ]);
  owner.write('a.md', `---\ntags: [mine]\n---\n${TEN}`);
  owner.replace('b.md', TEN.replace('line 2', 'owner'));
  owner.rename('c.md', 'Moved/e.md');
  owner.write('c.md', TEN);
  owner.rename('In/d.md', 'In/f.md');
  owner.write('log.md', '- mine\n');
  await review.accept(waiting());
  expect(files()).toEqual({
    'a.md': `---\ntags: [mine, agent]\n---\n${TEN}`,
    'b.md': TEN.replace('line 1', 'agent 1').replace('line 2', 'owner'),
    'Moved/e.md': TEN.replace('line 1', 'agent 1'),
    'c.md': TEN,
    'Out/f.md': `${TEN}filed\n`,
    'log.md': '- mine\n- one\n- two',
  });
});

test('a move that merges leaves a repair only for a link that it missed', async () => {
  const { call, owner, review, waiting } = openAsking({
    'a.md': 'a\n',
    'x.md': `[[a]]\n${TEN}`,
    'y.md': `[[a]]\n${TEN}`,
  });
  await propose(call, [['move', { from: 'a.md', to: 'b.md' }]]);
  owner.edit('x.md', (text) => `${text}more\n`);
  owner.edit('y.md', (text) => `${text}[[a]] again\n`);
  await review.accept(waiting());
  expect(review.proposals()).toMatchObject([{ kind: 'repair', files: [{ path: 'y.md' }] }]);
});

test('the review is by note, deletes and moves first, and shows a conflict with both versions', async () => {
  const start = { 'a.md': TEN, 'b.md': '---\nstatus: new\n---\n', 'c.md': 'c\n', 'd.md': 'd\n' };
  const { call, owner, review, files } = openAsking(start);
  const ids = await propose(call, [
    edit('a.md', 1),
    ['edit', { path: 'a.md', old_text: 'agent 1', new_text: 'line one' }],
    ['set_properties', { path: 'b.md', set: { status: 'done' } }],
    ['move', { from: 'c.md', to: 'e.md' }],
    ['delete', { path: 'd.md' }],
  ]);
  owner.write('b.md', '---\nstatus: dropped\n---\n');
  const notes = await review.draft('helper');
  expect(notes.map((note) => ({ ...note, ...note.files[0] }))).toMatchObject([
    { kind: 'delete', path: 'd.md' },
    { kind: 'move', path: 'c.md', to: 'e.md' },
    { kind: 'update', path: 'a.md', proposals: ids.slice(0, 2) },
    {
      path: 'b.md',
      problems: [{ proposal: ids[2], clash: { property: 'status', current: 'dropped', wanted: 'done' } }],
    },
  ]);
  const { lines } = await review.netDifference(notes[2]);
  expect(lines[1].pieces).toEqual([{ text: 'line ' }, { text: '1', mark: 'removed' }, { text: 'one', mark: 'added' }]);
  const before = files();
  await expect(review.accept(ids)).rejects.toMatchObject({ code: 'conflict' });
  expect(files()).toEqual(before);
});

test('what builds on a rejected proposal goes with it, and history gives each outcome', async () => {
  const { gate, call, review, waiting, files } = openAsking({ 'a.md': TEN });
  const [made, added, first, second, apart] = await propose(call, [
    ['write', { path: 'n.md', content: 'n\n' }],
    append('n.md', 'more'),
    edit('a.md', 1),
    ['edit', { path: 'a.md', old_text: 'agent 1', new_text: 'again' }],
    edit('a.md', 8),
  ]);
  const also = async (ids, verdict) => (await review.alsoReached(ids, verdict)).map(({ id }) => id);
  expect([await also([added], 'accept'), await also([second], 'accept'), await also([apart], 'accept')]).toEqual([
    [made],
    [first],
    [],
  ]);
  await expect(review.accept(added)).rejects.toMatchObject({ code: 'conflict' });
  expect(await also([made, first], 'reject')).toEqual([added, second]);
  await expect(review.reject(made, 'x'.repeat(501))).rejects.toMatchObject({ code: 'invalid_argument' });
  await review.reject([made, first], 'Not now.');
  expect(waiting()).toEqual([apart]);
  await review.accept(apart);
  expect(files()).toEqual({ 'a.md': TEN.replace('line 8', 'agent 8') });

  const { answered } = await call('history');
  expect(answered.map(({ proposal, outcome, reason, change }) => [proposal, outcome, reason ?? change])).toEqual([
    [apart, 'accepted', 'c1'],
    ...[second, first, added, made].map((id) => [id, 'rejected', 'Not now.']),
  ]);
  const next = await call('history', { limit: 2, cursor: (await call('history', { limit: 2 })).next_cursor });
  expect([next.changes, next.answered]).toEqual([[], answered.slice(2, 4)]);
  expect(await call('history', {}, 'other')).not.toHaveProperty('answered.0');
  const { entries } = await call('activity', { path: 'n.md' });
  expect(entries).toEqual([]);
  const codes = (await call('activity', { path: 'a.md' })).entries.map(({ code }) => code);
  expect(codes).toEqual(['ok', 'declined', 'declined']);
  expect(JSON.stringify(await gate.audit.entries())).not.toContain('Not now');
});

test('an agent that asks only to delete writes directly, unless that builds on its draft', async () => {
  const { call, files } = openVault({ 'a.md': 'a\n', 'c.md': 'c\n' }, { ask: ['delete'] });
  await propose(call, [['move', { from: 'a.md', to: 'b.md' }], append('b.md', 'waits')]);
  expect(await call(...append('c.md', 'direct'))).toEqual({ path: 'c.md', revision: expect.any(String), change: 'c1' });
  expect(files()).toEqual({ 'a.md': 'a\n', 'c.md': 'c\ndirect\n' });
});

test('a proposed undo is not proposed twice, and counts once it is accepted', async () => {
  const { call, review, waiting, files } = openAsking({ 'a.md': 'x\n' });
  await propose(call, [append('a.md', 'x')]);
  await review.accept(waiting());
  await propose(call, [['undo', { change: 'c1' }], append('b.md', 'b')]);
  expect(await call('undo', { change: 'c1' })).toMatchObject({ code: 'conflict' });
  await review.accept(waiting());
  expect([files(), (await review.changes())[1].undone]).toEqual([{ 'a.md': 'x\n', 'b.md': 'b' }, true]);
  expect(await review.undoSince('helper', 0)).toEqual({ undone: 2, refused: [] });
  expect(files()).toEqual({ 'a.md': 'x\n' });
});

test('whether a reply mentions the draft tells nothing of hidden names in a drop box, nor of hidden links', async () => {
  const acl = {
    rules: [
      { glob: 'Inbox', scopes: ['write:notes'] },
      { glob: 'Private', scopes: [] },
    ],
  };
  const repliesBeside = async (hidden) => {
    const { call, root } = openAsking({ 'a.md': TEN, 'Private/p.md': 'p', ...hidden }, { acl });
    if (hidden) fs.symlinkSync(path.join(root, 'a.md'), path.join(root, 'Private/link.md'));
    await propose(call, [['write', { path: 'Inbox/Log.md', content: 'new\n' }]]);
    const listed = await call('list');
    await propose(call, [edit('a.md', 1)]);
    const asked = ['Inbox/Log.md', 'Inbox/Log 1.md', 'Private/link.md'];
    return [listed, ...(await Promise.all(asked.map((name) => call('stat', { path: name }))))];
  };
  const replies = await repliesBeside({ 'Inbox/Log.md': 'old' });
  expect(replies).toEqual(await repliesBeside());
  expect(replies.map(({ code, draft }) => [code, draft])).toEqual([
    [undefined, undefined],
    ...Array(3).fill(['not_found', undefined]),
  ]);
});
