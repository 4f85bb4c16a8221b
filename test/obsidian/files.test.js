import fs from 'node:fs';
import path from 'node:path';
import { launch, NEVER, paths } from './support';

const NFD = 'Cafe\u0301';
const NFC = 'Café';
const onLinux = process.platform === 'linux' ? test : test.skip;

function vaultEvents(app) {
  const events = [];
  app.vault.on('rename', (file, oldPath) => events.push(`${oldPath} -> ${file.path}`));
  app.vault.on('delete', (file) => events.push(`deleted ${file.path}`));
  return events;
}

test('the host lists a file from outside late, and always once it has caught up', async () => {
  const { host, app, root } = await launch({ lag: NEVER });
  for (let round = 0; round < 200; round++) {
    fs.writeFileSync(path.join(root, `${round}.md`), '');
    expect(app.vault.getFileByPath(`${round}.md`)).toBeNull();
    await host.catchUp();
    expect(app.vault.getFileByPath(`${round}.md`)).not.toBeNull();
  }
});

test('a move opens no dialog, repairs links before it replies, and takes the tab along', async () => {
  const { host, app, call, files } = await launch({ files: { 'Old.md': 'x\n', 'Ref.md': 'see [[Old]]\n' } });
  const editor = await host.openEditor('Old.md');
  const events = vaultEvents(app);
  await call('move', { from: 'Old.md', to: 'New.md' });
  await call('append', { path: 'Ref.md', content: 'first line\n', position: 'start' });
  await host.catchUp();
  expect(app.fileManager.dialogs).toEqual([]);
  expect(files()).toEqual({ 'New.md': 'x\n', 'Ref.md': 'first line\nsee [[New]]\n' });
  expect(events).toEqual(['Old.md -> New.md']);
  expect(editor.file.path).toBe('New.md');
});

test("a delete goes to the vault's trash, closes the tab, and can be undone", async () => {
  const before = { 'Scrap.md': 'scrap\n', '.trash/Scrap.md': 'earlier\n' };
  const { host, app, call, files } = await launch({ files: before, lag: NEVER });
  await host.openEditor('Scrap.md');
  const { change } = await call('delete', { path: 'Scrap.md' });
  expect(files()).toEqual({ '.trash/Scrap.md': 'earlier\n', '.trash/Scrap 1.md': 'scrap\n' });
  expect(app.workspace.getLeavesOfType('markdown')).toEqual([]);
  expect(await call('list')).toMatchObject({ entries: [] });
  expect(await call('search', { query: 'scrap' })).toMatchObject({ matches: [] });
  await call('undo', { change });
  expect(files()).toEqual(before);
});

describe.each([
  ['with its undocumented members', { internals: true, lag: NEVER }],
  ['through its public API alone', { internals: false, lag: 100 }],
])('Obsidian %s', (_, options) => {
  test('a note is moved and deleted before the file list has it', async () => {
    const { host, app, call, files } = await launch(options);
    await call('write', { path: 'a/New.md', content: 'n' });
    await call('move', { from: 'a/New.md', to: 'b/c/Newer.md' });
    await call('write', { path: 'a/New.md', content: 'again' });
    await call('delete', { path: 'a/New.md' });
    expect(files()).toEqual({ 'b/c/Newer.md': 'n', '.trash/New.md': 'again' });
    await host.catchUp();
    expect(app.vault.getFileByPath('a/New.md')).toBeNull();
  });

  test('a tab follows its note into a folder that the move makes', async () => {
    const { host, call } = await launch({ files: { 'Open.md': 'o' }, ...options });
    const editor = await host.openEditor('Open.md');
    await call('move', { from: 'Open.md', to: 'x/y/Open.md' });
    expect(editor.file.parent.path).toBe('x/y');
  });
});

test('a rename of letter case alone leaves one file', async () => {
  const { app, call, files } = await launch({ files: { 'Ferry.md': 'times\n' } });
  const events = vaultEvents(app);
  await call('move', { from: 'Ferry.md', to: 'FERRY.md' });
  expect(files()).toEqual({ 'FERRY.md': 'times\n' });
  expect(events).toEqual(['Ferry.md -> FERRY.md']);
});

test('names that are NFD on disk are moved and deleted through Obsidian', async () => {
  const { app, call, files } = await launch({
    files: { [`${NFD}/${NFD}.md`]: 'a', [`${NFD} 2.md`]: 'b', 'Tea.md': 'c' },
    lag: NEVER,
  });
  const events = vaultEvents(app);
  await call('move', { from: `${NFC}/${NFC}.md`, to: 'Out.md' });
  await call('move', { from: 'Tea.md', to: `${NFC}/Tea.md` });
  await call('delete', { path: `${NFC} 2.md` });
  expect(files()).toEqual({ 'Out.md': 'a', [`${NFD}/Tea.md`]: 'c', [`.trash/${NFD} 2.md`]: 'b' });
  expect(events).toEqual([`${NFC}/${NFC}.md -> Out.md`, `Tea.md -> ${NFC}/Tea.md`, `deleted ${NFC} 2.md`]);
});

onLinux('of an NFC and an NFD namesake, the one that is read is the one that is deleted', async () => {
  const { host, root, call, files } = await launch({ files: { [`${NFC}.md`]: 'composed' }, lag: 0 });
  fs.writeFileSync(path.join(root, `${NFD}.md`), 'decomposed');
  await host.catchUp();
  expect(host.adapter.getFullPath(`${NFC}.md`)).toContain(NFD);
  expect(await call('read', { path: `${NFC}.md` })).toMatchObject({ text: 'composed' });
  await call('delete', { path: `${NFC}.md` });
  expect(files()).toEqual({ [`${NFD}.md`]: 'decomposed', [`.trash/${NFC}.md`]: 'composed' });
});

describe('a no-break space, which Obsidian spells as a space', () => {
  test('does not lead a delete to a hidden namesake', async () => {
    const { host, root, call, files } = await launch({
      files: { 'a\u00a0b.md': 'visible' },
      settings: { acl: { readPaths: ['**', '!a b.md'] } },
    });
    fs.writeFileSync(path.join(root, 'a b.md'), 'hidden');
    await host.catchUp();
    await call('delete', { path: 'a\u00a0b.md' });
    expect(files()).toEqual({ 'a b.md': 'hidden', '.trash/a\u00a0b.md': 'visible' });
  });

  test('stays hidden when the owner renames its file', async () => {
    const { app, call } = await launch({
      files: { 'Shot 9\u202fAM.md': 'secret', 'Open.md': '' },
      settings: { acl: { readPaths: ['**', '!Shot 9\u202fAM.md'] } },
    });
    await call('list');
    await app.vault.rename(app.vault.getFileByPath('Shot 9 AM.md'), 'Payslip.md');
    expect(await call('list')).toMatchObject({ entries: [{ path: 'Open.md' }] });
  });

  test('does not cost an agent its folder when the owner renames that', async () => {
    const { app, call } = await launch({
      files: { 'Work/A 9\u202fAM.md': '', 'Work/B.md': '' },
      settings: { agents: [{ id: 'helper', scopes: ['*'], acl: { readPaths: ['Work'] } }] },
    });
    await app.vault.rename(app.vault.getFolderByPath('Work'), 'Job');
    expect(await call('list', { path: 'Job' })).toMatchObject({ entries: { length: 2 } });
  });

  test('survives a move, and names the active note', async () => {
    const { host, call, files } = await launch({ files: { 'Shot 9\u202fAM.md': 's', 'Plain.md': 'p' } });
    await host.openEditor('Shot 9 AM.md');
    expect(await call('read', { path: '@active' })).toMatchObject({ path: 'Shot 9\u202fAM.md' });
    await call('move', { from: 'Shot 9\u202fAM.md', to: 'Shot.md' });
    await call('move', { from: 'Plain.md', to: 'At 9\u202fPM.md' });
    expect(files()).toEqual({ 'Shot.md': 's', 'At 9\u202fPM.md': 'p' });
  });
});

test("answers are current straight after a write, though Obsidian's own lists are not", async () => {
  const { app, call } = await launch({ files: { 'Hub.md': 'h\n', 'Spoke.md': '---\nn: 1\n---\n' }, lag: NEVER });
  const { revision } = await call('stat', { path: 'Spoke.md' });
  await call('write', { path: 'Spoke.md', content: '---\nn: 2\n---\nzebra #fresh [[Hub]]\n', if_revision: revision });
  expect(app.vault.getFileByPath('Spoke.md').stat.size).toBe(13);
  expect((await call('stat', { path: 'Spoke.md' })).properties).toEqual({ n: 2 });
  for (const query of ['tag:fresh', 'zebra']) {
    expect(paths((await call('search', { query })).matches)).toEqual(['Spoke.md']);
  }
  expect((await call('links', { path: 'Hub.md', kind: 'incoming' })).links).toMatchObject([{ source: 'Spoke.md' }]);
});
