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

describe('the attachment finder', () => {
  const hidden = { readPaths: ['**', '!Private'] };
  const canvas = (file) => JSON.stringify({ nodes: [{ id: 'a', type: 'file', file }] });
  const found = async (files, acl = hidden, subject) => {
    const { owner } = await withHelper({ files: { ...notes('Media/a b.png', 'Media/a.pdf'), ...files }, acl });
    return (await owner.exposedAttachments(subject)).map(({ path }) => path);
  };

  test('knows every way that a note uses a file', async () => {
    const uses = [
      '![[0.png]] ![](Media/1.png) [[2.png]] [the scan](../Media/3.png)',
      '<img src="Media/4.png" srcset="5.png 1x, 6.png 2x"> <video src=7.png poster=\'8.png\'></video>',
      '![r][1] <a href="Media/a%20b.png#top">x</a> <p style="background: url(9.png)">',
      '![[Sketch.excalidraw]] ![[Board.canvas]] ![[Open]] ![[Table.base]] [[Linked.canvas]]',
      '[1]: Media/10.png "A title"',
    ];
    const pictures = Array.from({ length: 15 }, (_, index) => `Media/${index}.png`);
    const files = {
      ...notes(...pictures, 'Open.md', 'Table.base', 'Private/own.png'),
      'Private/Diary.md': `---\nimage: 11.png\ncover: "[[12.png]]"\nmore: [{ at: Media/13.png }]\n---\n${uses.join('\n\n')}\n![[own.png]]`,
      'Sketch.excalidraw.md': '---\nexcalidraw-plugin: parsed\n---\n',
      'Board.canvas': canvas('Media/14.png'),
      'Linked.canvas': '{}',
    };
    expect(await found(files)).toEqual([...pictures, 'Board.canvas', 'Media/a b.png', 'Sketch.excalidraw.md'].sort());
  });

  test.each([['![[a.pdf]]'], ['[[a.pdf]]'], ['<embed src="Media/a.pdf">']])(
    'offers no file that a visible %s uses',
    async (use) => {
      expect(await found({ 'Private/Diary.md': '![[a.pdf]] ![[a b.png]]', 'Open.md': use })).toEqual(['Media/a b.png']);
    },
  );

  test("offers no file whose note is only outside one agent's folders", async () => {
    const files = { 'Home/List.md': '![[a.pdf]]', 'Private/Diary.md': '![[a b.png]]' };
    const subject = { agent: 'helper', edit: { levels: { '': 'hidden', Media: 'read' } } };
    expect(await found(files, hidden, subject)).toEqual(['Media/a b.png']);
  });

  test('names the notes, and offers nothing once all is hidden', async () => {
    const { owner } = await withHelper({ files: { ...notes('a.pdf'), 'Private/Diary.md': '![[a.pdf]]' }, acl: hidden });
    expect(await owner.exposedAttachments()).toEqual([{ path: 'a.pdf', embeddedBy: ['Private/Diary.md'] }]);
    await owner.hide(['a.pdf']);
    expect(await owner.exposedAttachments()).toEqual([]);
  });
});

describe('a hidden folder that is renamed while Obsidian is closed', () => {
  const files = notes('Private/Diary.md', 'Private/Dream.md', 'Open.md');
  const agents = [
    { id: 'kept-out', acl: { readPaths: ['**', '!Private'] } },
    { id: 'diarist', acl: { readPaths: ['Private'] } },
  ];
  const MOVED = ['Journal/Diary.md', 'Journal/Dream.md'];

  async function renamed() {
    const first = await openService({ files, settings: { agents } });
    const [keptOut, diarist] = [await first.connect('kept-out'), await first.connect('diarist')];
    await keptOut.files();
    await first.owner.stop();
    first.renameOnDisk('Private', 'Journal');
    const service = await openService({ root: first.root });
    expect([await keptOut.files(), await diarist.files()]).toEqual([['Open.md'], []]);
    return { ...service, keptOut, diarist };
  }

  test('gives one notice, and the explorer, the preview and the explanation agree with the calls', async () => {
    const { owner } = await renamed();
    expect(owner.snapshot().held).toMatchObject([
      { from: 'Private', to: 'Journal', paths: MOVED, agents: ['kept-out'] },
    ]);
    const reason = { kind: 'held', from: 'Private/Diary.md' };
    expect(await owner.hiddenFiles()).toMatchObject([
      { path: 'Journal', held: true },
      { path: MOVED[0], held: true, agents: ['kept-out'], reason },
      { path: MOVED[1] },
    ]);
    expect((await owner.explain({ agent: 'kept-out' }, MOVED[0])).read.reason).toEqual(reason);
    expect((await owner.preview({ agent: 'kept-out' })).counts).toMatchObject({ hidden: 2, read: 1 });
  });

  test('is hidden by a rule once the owner keeps it so', async () => {
    const { owner, keptOut, stored } = await renamed();
    await owner.answerHeld(owner.snapshot().held[0].id, { show: false });
    expect(stored().agents[0].acl.readPaths).toEqual(['**', '!Private', '!Journal']);
    expect([await keptOut.files(), owner.snapshot().held]).toEqual([['Open.md'], []]);
  });

  test('can be shown file by file, and what is shown stays so when it is edited', async () => {
    const { owner, keptOut, root } = await renamed();
    await owner.answerHeld(MOVED[0], { show: true });
    fs.appendFileSync(path.join(root, MOVED[0]), 'More.\n');
    expect(await keptOut('stat', { path: MOVED[0] })).not.toHaveProperty('code');
    expect([await keptOut.files(), owner.snapshot().held[0].paths]).toEqual([[MOVED[0], 'Open.md'], [MOVED[1]]]);
    await expect(owner.answerHeld('Open.md', { show: true })).rejects.toThrow(/Nothing is held/);
  });

  test.each([
    [{ to: 'Journal' }, MOVED],
    [{}, []],
  ])("moves another agent's grant only as the owner says: %j", async (answer, visible) => {
    const { owner, keptOut, diarist } = await renamed();
    expect(owner.snapshot().movedGrants).toEqual([{ from: 'Private', to: 'Journal', agents: ['diarist'] }]);
    await owner.answerMovedGrant('Private', answer);
    expect([await diarist.files(), await keptOut.files(), owner.snapshot().movedGrants]).toEqual([
      visible,
      ['Open.md'],
      [],
    ]);
  });
});
