import { deny, vaultOf } from './support';

/** The replies to the same calls, in a vault with these hidden files and in one without. */
async function twins(hidden, acl, calls, visible = {}) {
  const replies = [];
  for (const files of [hidden, {}]) {
    const vault = await vaultOf({ ...visible, ...files }, { acl }).start();
    replies.push([]);
    for (const [tool, args] of calls) replies.at(-1).push(await vault.call(tool, args));
  }
  expect(replies[0]).toEqual(replies[1]);
  return replies[0];
}

test('writing into a folder that a wildcard denies part of, and undoing it, tells nothing', async () => {
  const calls = [
    ['write', { path: 'Scans/x.md', content: 'x' }],
    ['undo', { change: 'c1' }],
    ['list', {}],
  ];
  expect(await twins({ 'Scans/a.pdf': 'pdf' }, deny('Scans/*.pdf'), calls)).toMatchObject([
    { change: 'c1' },
    {},
    { entries: [] },
  ]);
});

test('a folder that is named like a hidden file is refused, whether or not the file is there', async () => {
  const lists = ['**/*.md'];
  const write = (path) => ['write', { path, content: 'x', dry_run: true }];
  const acl = { readPaths: lists, writePaths: lists, deletePaths: lists };
  const calls = ['Pay.pdf/x.md', 'Plan v1.2/x.md', 'Node.js/x.md'].map(write);
  const replies = await twins({ 'Pay.pdf': 'pdf' }, acl, calls, { 'Node.js/a.md': 'a' });
  expect(replies.map(({ code }) => code)).toEqual(['invalid_path', undefined, undefined]);
});

test('a write-only rule on one file does not tell whether it is there', async () => {
  const acl = { rules: [{ glob: 'Drop.md', scopes: ['write:notes'] }] };
  const calls = [true, false].map((dry_run) => ['write', { path: 'Drop.md', content: 'x', dry_run }]);
  expect(await twins({ 'Drop.md': 'secret' }, acl, calls)).toMatchObject([
    { code: 'acl_denied' },
    { code: 'acl_denied' },
  ]);
});

test('vault_info names no allow that a rule hides, and still names a drop box', async () => {
  const rules = [
    { glob: 'Health', scopes: [] },
    { glob: 'Inbox', scopes: ['write:notes'] },
  ];
  const acl = { readPaths: ['Health/Therapy', 'Work'], writePaths: ['Health/Therapy', 'Inbox'], rules };
  const info = JSON.stringify(await (await vaultOf({}, { acl }).start()).call('vault_info'));
  expect(info).toMatch(/^(?!.*Health).*Work.*Inbox/);
});

test.each([
  ["a card's properties", [{ text: '---\ntags: [private]\n---\nText' }], [], false],
  ['an edge label after an open fence', [{ text: '```\ncode' }], [{ label: '#private' }], false],
  ["a group's label after an open fence", [{ text: '```\ncode' }, { type: 'group', label: '(#private)' }], [], false],
  ['code only', [{ text: '```\n#private\n```' }], [{ label: 'tags' }], true],
])('a canvas with the tag in %s', async (_name, nodes, edges, shown) => {
  const canvas = JSON.stringify({ nodes: nodes.map((node, id) => ({ id: `${id}`, type: 'text', ...node })), edges });
  const vault = await vaultOf({ 'a.canvas': canvas }, { acl: { hideTags: ['private'] } }).start();
  expect([await vault.reads('a.canvas'), await vault.files()]).toEqual([shown, shown ? ['a.canvas'] : []]);
});

test.each([
  ['our properties', '---\ntags: [private]\n---\nMine', 'Theirs', '', false],
  ['their properties', 'Mine', '---\r\ntags:\r\n  - private\r\n---\r\nTheirs', '', false],
  ['a fence, with the tag below', '```js', '```', 'code\n```\n#private\n', false],
  ['words only', 'A private matter', 'Theirs', '#other\n', true],
])('a note with a merge conflict in %s', async (_name, ours, theirs, rest, shown) => {
  const text = `<<<<<<< HEAD\n${ours}\n=======\n${theirs}\n>>>>>>> other\n${rest}`;
  const vault = await vaultOf({ 'a.md': text }, { acl: { hideTags: ['private'] } }).start();
  expect([await vault.reads('a.md'), await vault.files()]).toEqual([shown, shown ? ['a.md'] : []]);
});

describe('a link repair', () => {
  const files = { 'Diary/Clinic/Results.md': 'x', 'Work/Index.md': '[[Results]]\n', 'Work/Draft.md': 'y' };
  const MOVE = { from: 'Work/Draft.md', to: 'Work/Results.md' };

  test.each([
    ['hidden', deny('Diary')],
    ['outside its folders', { readPaths: ['Work'] }],
  ])('by the owner spells no path that is %s to an agent', async (_name, acl) => {
    const { gate, call, text } = await vaultOf(files, { agents: [{ id: 'helper', scopes: ['*'], acl }] }).start();
    await call('move', MOVE);
    const [{ id }] = gate.review.proposals();
    expect(await gate.review.diff(id)).toMatchObject([{ diff: expect.stringContaining('may not see') }]);
    await gate.review.accept(id);
    expect(text('Work/Index.md')).toBe('[[Results]]\n');
  });

  test.each([
    [[{ id: 'other', acl: deny('Diary') }], '[[Results]]\n'],
    [[{ id: 'other', acl: deny('Diary', 'Work') }], '[[Diary/Clinic/Results]]\n'],
  ])('by an agent spells a path only if no other reader of the note is kept from it', async (others, repaired) => {
    const { call, text } = await vaultOf(files, { agents: [{ id: 'helper', scopes: ['*'] }, ...others] }).start();
    await call('move', MOVE);
    expect(text('Work/Index.md')).toBe(repaired);
  });
});
