import { openGate } from '../support/gate';
import { standInApp } from '../support/host';

const NOW = Date.UTC(2031, 2, 4, 12);

/** What `run` gives in a vault with `hidden`, where the first of those is in front, and in one without. */
async function inBoth({ visible = {}, hidden, helper }, run) {
  const replies = [];
  for (const extra of [hidden, {}]) {
    const app = Object.assign(standInApp(), { active: Object.keys(extra)[0] });
    const agents = [
      { id: 'helper', scopes: ['*'], ...helper },
      { id: 'diarist', scopes: ['*'] },
    ];
    const host = { configDir: '.obsidian', app };
    const { call } = openGate({ files: { ...visible, ...extra }, settings: { agents }, host, now: () => NOW });
    replies.push(await run(call));
  }
  return replies;
}

test.each([
  ['write', { path: '@active', content: 'x', dry_run: true }],
  ['append', { path: '@active', content: 'x' }],
  ['move', { from: 'a.md', to: '@active' }],
  ['open', { path: '@active' }],
])('without read:notes, %s does not learn which note is in front', async (tool, args) => {
  const helper = { scopes: ['write:notes', 'delete:notes', 'execute:open'] };
  const [full, bare] = await inBoth({ hidden: { 'Diagnosis.md': 'x' }, helper }, (call) => call(tool, args));
  expect(full).toEqual(bare);
  expect(full.code).toBe('not_found');
});

test("activity does not size another agent's call, which may reach from a visible note into hidden ones", async () => {
  const world = {
    visible: { 'a.md': '![[Diary]]\n' },
    hidden: { 'Private/Diary.md': 'a long story about [[a]]\n' },
    helper: { acl: { readPaths: ['**', '!Private'] } },
  };
  const [full, bare] = await inBoth(world, async (call) => {
    await call('read', { path: 'a.md', expand_embeds: true }, 'diarist');
    await call('links', { path: 'a.md' }, 'diarist');
    return call('activity');
  });
  expect(full).toEqual(bare);
  expect(full.entries).toHaveLength(2);
});

test.each([
  ['delete', { path: 'a.md' }],
  ['edit', { path: 'a.md', old_text: '#secret 1234', new_text: 'gone' }],
])('undo of %s does not show or restore a version that hideTags now hides', async (tool, args) => {
  const { call, configure } = openGate({ files: { 'a.md': '#secret 1234\n' } });
  const { change } = await call(tool, args);
  configure({ acl: { hideTags: ['secret'] } });
  for (const dry_run of [true, false]) {
    const reply = await call('undo', { change, dry_run });
    expect(reply.code).toBe('acl_denied');
    expect(JSON.stringify(reply)).not.toMatch(/secret|1234/);
  }
  configure({ acl: { hideTags: ['other'] } });
  expect(await call('undo', { change })).toMatchObject({ undone: change });
});

test('activity leaves out a refusal at a path that shows nothing, whether or not a hidden file caused it', async () => {
  const world = {
    visible: { 'a.md': 'a\n' },
    hidden: { 'Diary.md': '#secret\n' },
    helper: { acl: { hideTags: ['secret'] } },
  };
  const [full, bare] = await inBoth(world, async (call) => {
    await call('read', { path: '@active' });
    await call('query', { base: 'a.md', this: 'Diary.md' });
    await call('write', { path: 'b.md', template: 'Diary' });
    await call('write', { path: 'b.md', content: 'b' });
    return call('activity');
  });
  expect(full).toEqual(bare);
  expect(full.entries.map(({ code }) => code)).toEqual(['ok']);
});

test('activity names the notes that the caller was shown, and not those that hidden ones left room for', async () => {
  const world = {
    visible: { 'a.md': 'plum and other words\n' },
    hidden: { 'Private/Plum.md': 'plum plum\n' },
    helper: { acl: { readPaths: ['**', '!Private'] } },
  };
  const [full, bare] = await inBoth(world, async (call) => {
    for (const agent of ['diarist', 'helper']) await call('search', { query: 'plum', limit: 1 }, agent);
    return call('activity');
  });
  expect(full).toEqual(bare);
  expect(full.entries.map(({ seen }) => seen)).toEqual([['a.md'], undefined]);
});
