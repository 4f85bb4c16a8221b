import fs from 'node:fs';
import path from 'node:path';
import { notes, openService, withHelper } from './service';

describe('hiding one thing changes nothing else', () => {
  const odd = ['{a,b}.md', '!x.md', 'Work (old)/n.md', ...(process.platform === 'win32' ? [] : ['Wh?.md', '*.md'])];
  const files = notes(...odd, 'a.md', 'Why.md', 'Deep/Why.md', 'Deep/a.md', 'x.md');

  test.each([
    ['no list', undefined],
    ['an allow list', { readPaths: ['Deep', 'a.md'] }],
    ['an empty list', { readPaths: [] }],
    ['a strict default', { strictReadDefault: true }],
  ])('with %s', async (_name, acl) => {
    const { owner, call } = await withHelper({ files, acl });
    const before = await call.files();
    for (const hidden of [...odd, 'a.md']) {
      await owner.hide([hidden]);
      expect(owner.snapshot().hidden).toEqual([hidden]);
      expect(await call.files()).toEqual(before.filter((file) => file !== hidden));
      await owner.unhide(hidden);
      expect(await call.files()).toEqual(before);
    }
  });

  test('and unhiding says so when another rule does the hiding', async () => {
    const { owner } = await withHelper({ files, acl: { readPaths: ['**', '!Deep'] } });
    await expect(owner.unhide('Deep/a.md')).rejects.toThrow(/folder above/);
  });
});

test('a tag hides its notes however it is typed', async () => {
  const { owner, call, stored } = await withHelper({ files: { 'a.md': '#secret/pay', 'b.md': '#open' } });
  await owner.hideTag(' #Secret ');
  await owner.hideTag('secret');
  expect([stored().acl.hideTags, await call.files()]).toEqual([['secret'], ['b.md']]);
  await owner.unhideTag('#SECRET');
  expect(await call.files()).toEqual(['a.md', 'b.md']);
});

test('attachments that only hidden notes embed are found, and can be hidden', async () => {
  const files = {
    ...notes('Media/scan.png', 'Media/cover.png', 'Media/both.png', 'Media/unused.png', 'Private/own.png'),
    'Private/Diary.md': '---\ncover: "[[cover.png]]"\n---\n![[scan.png]] ![](Media/both.png) ![[own.png]] ![[Open]]',
    'Open.md': '![[both.png]]',
  };
  const { owner } = await withHelper({ files, acl: { readPaths: ['**', '!Private'] } });
  const exposed = await owner.exposedAttachments();
  expect(exposed).toEqual(
    ['cover', 'scan'].map((name) => ({ path: `Media/${name}.png`, embeddedBy: ['Private/Diary.md'] })),
  );
  expect(
    await owner.exposedAttachments({ agent: 'helper', edit: { levels: { '': 'hidden', Media: 'read' } } }),
  ).toHaveLength(3);
  await owner.hide(exposed.map(({ path }) => path));
  expect(await owner.exposedAttachments()).toEqual([]);
});

describe('a hidden folder that vanishes outside Obsidian', () => {
  const files = notes('Private/Diary.md', 'Open.md');

  test('pauses only the agents concerned, across a restart, until the owner says where it went', async () => {
    const agents = [
      { id: 'kept-out', scopes: ['read:notes'], acl: { readPaths: ['**', '!Private'] } },
      { id: 'trusted', scopes: ['read:notes'] },
    ];
    const first = await openService({ files, settings: { agents } });
    const [keptOut, trusted] = [await first.connect('kept-out'), await first.connect('trusted')];
    await first.owner.stop();
    first.renameOnDisk('Private', 'Journal');

    const { owner } = await openService({ root: first.root });
    expect(owner.snapshot()).toMatchObject({
      pauses: [{ path: 'Private', agents: ['kept-out'], foundAt: 'Journal' }],
      agents: [{ paused: true }, { paused: false }],
    });
    expect([await keptOut.files(), await trusted.files()]).toEqual(['forbidden', ['Journal/Diary.md', 'Open.md']]);
    await expect(owner.answerPause('Private', { movedTo: 'Jornal' })).rejects.toThrow(/Jornal/);
    expect(await keptOut.files()).toBe('forbidden');
    await owner.answerPause('Private', { movedTo: 'Journal' });
    expect([await keptOut.files(), owner.snapshot().pauses]).toEqual([['Open.md'], []]);
  });

  test.each([
    ['a deny', { readPaths: ['**', '!Work/Pay', '!Work/Notes'] }],
    ['a rule', { rules: ['Work/Pay', 'Work/Notes'].map((glob) => ({ glob, scopes: ['write:notes'] })) }],
  ])('stays paused when the owner renames the folder above it, hidden by %s', async (_name, acl) => {
    const files = notes('Work/Pay/2031.md', 'Work/Notes/a.md', 'Work/Plan.md');
    const { owner, call, rename, renameOnDisk } = await withHelper({ files, acl });
    renameOnDisk('Work/Pay', 'Work/Wages');
    rename('Work', 'Job');
    expect(await call.files()).toBe('forbidden');
    expect(owner.snapshot().pauses).toMatchObject([{ path: 'Work/Pay', foundAt: 'Job/Wages' }]);
    await owner.answerPause('Work/Pay', { movedTo: 'Job/Wages' });
    expect(await call.files()).toEqual(['Job/Plan.md']);
  });

  test.each([
    ['goes with it when it was renamed', 'Journal', ['Private', 'Journal'], ['Journal/Diary.md']],
    ['does not spread to a folder that took in its notes', 'Archive', ['Private/Diary.md', 'Archive/Diary.md'], []],
  ])("another agent's access %s", async (_name, movedTo, move, visible) => {
    const agents = [
      { id: 'kept-out', acl: { readPaths: ['**', '!Private'] } },
      { id: 'diarist', acl: { readPaths: ['Private'] } },
    ];
    const { owner, root, connect, renameOnDisk } = await openService({
      files: { ...files, ...notes('Archive/Tax.md') },
      settings: { agents },
    });
    renameOnDisk(...move);
    fs.rmSync(path.join(root, 'Private'), { recursive: true, force: true });
    await owner.answerPause('Private', { movedTo });
    expect(await (await connect('diarist')).files()).toEqual(visible);
    expect(await (await connect('kept-out')).files()).not.toContain(`${movedTo}/Diary.md`);
  });

  test.each([
    ['moved', 'Job/Wages', { movedTo: 'Job' }],
    ['was deleted', 'Wages', {}],
  ])('stays paused when the owner says that the folder above it %s', async (_name, foundAt, answer) => {
    const agents = [
      { id: 'outer', acl: { readPaths: ['**', '!Work'] } },
      { id: 'inner', acl: { readPaths: ['**', '!Work/Pay', '!Work/Plan.md'] } },
    ];
    const files = notes('Work/Pay/2031.md', 'Work/Plan.md');
    const { owner, root, connect, renameOnDisk } = await openService({ files, settings: { agents } });
    renameOnDisk('Work', 'Job');
    renameOnDisk('Job/Pay', foundAt);
    if (!answer.movedTo) fs.rmSync(path.join(root, 'Job'), { recursive: true });
    await owner.answerPause('Work', answer);
    expect(await (await connect('inner')).files()).toBe('forbidden');
    expect(owner.snapshot().pauses).toEqual([{ path: 'Work/Pay', agents: ['inner'], foundAt }]);
  });

  test('keeps its rule when the owner says that it is gone', async () => {
    const { owner, call, root } = await withHelper({ files });
    await owner.hide(['Private']);
    fs.rmSync(path.join(root, 'Private'), { recursive: true });
    expect(await call.files()).toBe('forbidden');
    await owner.answerPause('Private', {});
    expect([await call.files(), owner.snapshot().hidden]).toEqual([['Open.md'], ['Private']]);
  });

  test('stays hidden in both places when a new folder has taken its name', async () => {
    const { owner, call, root, renameOnDisk } = await withHelper({ files, acl: { readPaths: ['**', '!Private'] } });
    renameOnDisk('Private', 'Journal');
    fs.mkdirSync(path.join(root, 'Private'));
    fs.writeFileSync(path.join(root, 'Private/New.md'), '');
    await owner.answerPause('Private', { movedTo: 'Journal' });
    expect(await call.files()).toEqual(['Open.md']);
  });
});
