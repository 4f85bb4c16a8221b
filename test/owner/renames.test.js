import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { writeFiles } from '../support/folders';
import { httpClient } from './client';
import { notes, openService, withHelper } from './service';

const files = notes('Home/Bills.md', 'Home/Scan.pdf', 'Home/Shared/List.md', 'Homework/Essay.md', 'Work/Plan.md');
const deny = (...patterns) => ({ readPaths: ['**', ...patterns.map((pattern) => `!${pattern}`)] });

describe('rules follow a rename', () => {
  const rulesFor = (home) => ({
    readPaths: ['**', `!${home}/**/*.pdf`, '!Homework'],
    writePaths: [`${home}/Shared`, 'Work'],
    rules: [
      { glob: home, scopes: [] },
      { glob: `${home}/Shared`, scopes: ['read:notes', 'write:notes'] },
    ],
  });

  test.each([
    ['the folder first', (events) => events],
    ['the folder last', (events) => events.reverse()],
  ])("in the vault's and every agent's lists, with %s", async (_name, order) => {
    const settingsFor = (home) => ({
      acl: rulesFor(home),
      agents: ['a', 'b'].map((id) => ({ id, scopes: ['*'], acl: rulesFor(home) })),
      promptsFolder: `${home}/Shared`,
    });
    const { owner, connect, stored, renameOnDisk } = await openService({ files, settings: settingsFor('Home') });
    const call = await connect('b');
    for (const event of order(renameOnDisk('Home', 'Old/House'))) owner.fileRenamed(...event);
    expect(await call.files()).toEqual(['Old/House/Shared/List.md', 'Work/Plan.md']);
    expect(stored()).toMatchObject(settingsFor('Old/House'));
    expect(owner.snapshot()).toMatchObject({ held: [], movedGrants: [] });
  });

  test.each(['Home/', '/Home', 'Home\\', 'Home/**', 'hOME'])('when a deny is spelled %s', async (pattern) => {
    const { owner, call, rename, stored } = await withHelper({ files, acl: deny(pattern) });
    rename('Home', '{Work,x}');
    expect(await call.files()).toEqual(['Homework/Essay.md', 'Work/Plan.md']);
    expect([stored().acl.readPaths.length, owner.snapshot().hidden]).toEqual([2, ['{Work,x}']]);
  });

  test.each([
    ['Hom?', 'Home', 'House', ['Homework/Essay.md', 'Work/Plan.md']],
    ['*/Shared', 'Home', 'Work/H', ['Homework/Essay.md', 'Work/H/Bills.md', 'Work/H/Scan.pdf', 'Work/Plan.md']],
    ['H*/**/*.md', 'Home/Bills.md', 'Home/Bills.txt', ['Home/Scan.pdf', 'Work/Plan.md']],
  ])('that escapes the wildcard %s', async (pattern, from, to, visible) => {
    const { call, rename } = await withHelper({ files, agentAcl: deny(pattern) });
    rename(from, to);
    expect(await call.files()).toEqual(visible);
  });

  test('and a rename that concerns no rule leaves the settings file alone', async () => {
    const { call, rename, settingsFile } = await withHelper({ files, acl: deny('*/*/Secret', '*.pdf', 'Homework') });
    const before = fs.readFileSync(settingsFile, 'utf8');
    rename('Work/Plan.md', 'Plan.md');
    rename('Home', 'House');
    expect(await call.files()).toEqual(['House/Bills.md', 'House/Shared/List.md', 'Plan.md']);
    expect(fs.readFileSync(settingsFile, 'utf8')).toBe(before);
  });

  test('and until the event comes, the folder is held', async () => {
    const { owner, call, renameOnDisk } = await withHelper({ files, acl: deny('Home') });
    const [event] = renameOnDisk('Home', 'House');
    expect(await call.files()).toEqual(['Homework/Essay.md', 'Work/Plan.md']);
    owner.fileRenamed(...event);
    expect(await call.files()).toEqual(['Homework/Essay.md', 'Work/Plan.md']);
    expect(owner.snapshot()).toMatchObject({ hidden: ['House'], held: [] });
  });

  test('that came while the settings were damaged, once they are mended', async () => {
    const { owner, call, rename, save, stored } = await withHelper({ files, acl: deny('Home/*.pdf', '*/Shared') });
    const good = stored();
    save('{');
    await owner.reloadSettings();
    rename('Home', 'Old/House');
    rename('Old', 'Older');
    await owner.reloadSettings();
    save(good);
    await owner.reloadSettings();
    expect(await call.files()).toEqual(['Homework/Essay.md', 'Older/House/Bills.md', 'Work/Plan.md']);
  });

  test('and while they cannot be saved, nobody is answered', async () => {
    const { owner, call, renameOnDisk } = await withHelper({ files, acl: deny('Hom?') });
    const [event] = renameOnDisk('Home', 'House');
    const fullDisk = jest.spyOn(fs, 'renameSync').mockImplementation(() => {
      throw new Error('no space left on device');
    });
    owner.fileRenamed(...event);
    const meanwhile = await call.files().finally(() => fullDisk.mockRestore());
    expect(meanwhile).not.toBeInstanceOf(Array);
    expect(owner.snapshot().server).toEqual({ state: 'failed', message: expect.stringContaining('no space') });
    await owner.retry();
    expect(await call.files()).toEqual(['Homework/Essay.md', 'Work/Plan.md']);
  });

  test('without unhiding a namesake in another letter case', async () => {
    const { call, rename, root } = await withHelper({ files, acl: deny('Home') });
    writeFiles(root, notes('home/Other.md'));
    rename('Home', 'House');
    expect(await call.files()).toEqual(['Homework/Essay.md', 'Work/Plan.md']);
  });
});

describe('a move that would show something hidden', () => {
  test.each([
    ['a file leaves a hidden folder', deny('Home'), 'Home/Bills.md', 'Work/Bills.md', 'Work/Bills.md'],
    ['a folder enters an allowed one', { readPaths: ['Work'] }, 'Home', 'Work/Home', 'Work/Home'],
    ['a new name happens to be allowed', { readPaths: ['Work*/**'] }, 'Home', 'Work 2', 'Work 2'],
    ['a folder leaves a hiding rule', { rules: [{ glob: 'Home', scopes: [] }] }, 'Home/Shared', 'Shared', 'Shared'],
  ])('keeps it hidden and tells the owner when %s', async (_name, acl, from, to, kept) => {
    for (const where of ['acl', 'agentAcl']) {
      const { owner, call, rename } = await withHelper({ files, [where]: acl });
      const shown = async () => (await call.files()).filter((file) => file.startsWith(kept));
      const count = (await call.files()).length;
      rename(from, to);
      expect([await shown(), (await call.files()).length]).toEqual([[], count]);
      expect(owner.snapshot().held).toMatchObject([{ to, from }]);
      await owner.answerHeld(to, { show: true });
      expect(await shown()).not.toEqual([]);
      expect(owner.snapshot().held).toEqual([]);
    }
  });

  test('holds a note that the owner puts into a held folder, but not a shown one that moves with it', async () => {
    const { owner, call, rename, renameOnDisk } = await withHelper({ files, acl: deny('Home') });
    await call.files();
    renameOnDisk('Home', 'House');
    await call.files();
    await owner.answerHeld('House/Bills.md', { show: true });
    for (const move of [
      ['Work/Plan.md', 'House/Plan.md'],
      ['House/Bills.md', 'House/Paid.md'],
      ['House', 'Flat'],
    ]) {
      rename(...move);
      await call.files();
    }
    expect(await call.files()).toEqual(['Flat/Paid.md', 'Homework/Essay.md']);
  });

  test("shows a note that no rule denied, when it is filed in an agent's folder", async () => {
    const { owner, call, rename } = await withHelper({ files, agentAcl: { readPaths: ['Work'] } });
    rename('Homework/Essay.md', 'Work/Essay.md');
    expect([await call.files(), owner.snapshot().held]).toEqual([['Work/Essay.md', 'Work/Plan.md'], []]);
  });

  test('keeps it hidden from callers with no token, though they are shut out just now', async () => {
    const agents = [{ id: 'anonymous', acl: { readPaths: ['Home', '!Home/Shared'] } }];
    const { owner, rename } = await openService({ files, settings: { agents } });
    rename('Home/Shared/List.md', 'Home/List.md');
    await owner.reloadSettings();
    await owner.updateSettings({ anonymous: true });
    expect(await httpClient(owner.snapshot().server.url).files()).toEqual(['Home/Bills.md', 'Home/Scan.pdf']);
  });

  test('never does, for any rules and any folder', async () => {
    const patterns = fc.constantFrom(
      'Home',
      'Home/Shared',
      'H*',
      '*/Shared',
      '*.pdf',
      'Home/*',
      'Work',
      'Work/**/*.md',
      '**/S*',
      '{Home,Work}/*.md',
    );
    const acl = fc.record(
      {
        readPaths: fc.array(
          fc
            .tuple(fc.constantFrom('', '!'), fc.oneof(patterns, patterns, fc.constant('Work/**')))
            .map((parts) => parts.join('')),
          { maxLength: 4 },
        ),
        rules: fc.array(fc.record({ glob: patterns, scopes: fc.constantFrom([], ['read:notes']) }), { maxLength: 3 }),
        defaultScopes: fc.constant([]),
      },
      { requiredKeys: [] },
    );
    const moves = fc.tuple(
      fc.constantFrom('Home', 'Home/Shared', 'Homework'),
      fc.constantFrom('Work/In', 'House', 'Side', 'Work/Shared'),
    );
    const { call, save, stored, rename } = await withHelper({ files });
    const base = stored();
    await fc.assert(
      fc.asyncProperty(acl, acl, moves, async (vaultAcl, agentAcl, [from, to]) => {
        save({ ...base, acl: vaultAcl, agents: [{ id: 'helper', scopes: ['*'], acl: agentAcl }] });
        const before = await call.files();
        rename(from, to);
        const after = await call.files();
        save(base);
        rename(to, from);
        expect(before).toEqual(
          expect.arrayContaining(after.map((file) => file.replace(new RegExp(`^${to}/`), `${from}/`))),
        );
      }),
      { numRuns: 60 },
    );
  });
});

test("an agent's own move keeps the file hidden from other agents, and moves no allow", async () => {
  const agents = [
    { id: 'mover', scopes: ['*'] },
    { id: 'other', scopes: ['*'], acl: { ...deny('Work/Plan.md'), writePaths: ['Work/Plan.md'] } },
  ];
  const { connect, stored, root } = await openService({
    files: notes('Work/Plan.md', 'Open.md'),
    settings: { agents },
  });
  await (
    await connect('mover')
  )('move', { from: 'Work/Plan.md', to: 'Work/Moved.md' });
  expect(fs.existsSync(path.join(root, 'Work/Moved.md'))).toBe(true);
  expect(await (await connect('other')).files()).toEqual(['Open.md']);
  expect(stored().agents[1].acl.writePaths).toEqual(['Work/Plan.md']);
});

describe("an agent's move of what is hidden from another agent", () => {
  const withTwo = async (acl, more = {}) => {
    const agents = [
      { id: 'mover', scopes: ['*'] },
      { id: 'other', scopes: ['*'], acl },
    ];
    const service = await openService({ files: { ...files, ...more }, settings: { agents } });
    return { ...service, mover: await service.connect('mover'), other: await service.connect('other') };
  };

  test.each([
    ['its folder', deny('Home')],
    ['a rule that only lets it write', { rules: [{ glob: 'Home/Bills.md', scopes: ['write:notes'] }] }],
  ])('by %s keeps it hidden, and tells the owner', async (_name, acl) => {
    const { owner, mover, other } = await withTwo(acl);
    const before = await other.files();
    expect(await mover('move', { from: 'Home/Bills.md', to: 'Work/Bills.md' })).toHaveProperty('change');
    expect(await other.files()).toEqual(before);
    expect(await mover.files()).toContain('Work/Bills.md');
    expect(owner.snapshot().held).toMatchObject([{ to: 'Work/Bills.md' }]);
  });

  test('gives one notice and then one deny for a whole folder, and hides nothing else', async () => {
    const inside = Array.from({ length: 30 }, (_, index) => `Home/Shared/${index % 3 ? '' : 'Old/'}${index}.md`);
    const { owner, mover, other, stored } = await withTwo(deny('Home'), notes(...inside));
    const operations = [{ tool: 'move', arguments: { from: 'Home/Shared', to: 'Work/Shared' } }];
    expect(await mover('batch', { operations })).not.toHaveProperty('code');
    expect(await other.files()).toEqual(['Homework/Essay.md', 'Work/Plan.md']);
    expect(owner.snapshot().held).toMatchObject([{ to: 'Work/Shared', agents: ['other'] }]);
    await owner.answerHeld(owner.snapshot().held[0].id, { show: false });
    expect([stored().agents[1].acl, owner.snapshot().held]).toEqual([deny('Home', 'Work/Shared'), []]);
  });

  test("leaves open an empty folder that is the other agent's own", async () => {
    const { owner, mover, other, stored } = await withTwo({ readPaths: ['Inbox', '!Home'] });
    await mover('move', { from: 'Home/Bills.md', to: 'Inbox/Bills.md' });
    expect(await other.files()).toEqual([]);
    await owner.answerHeld('Inbox', { show: false });
    expect(stored().agents[1].acl.readPaths).toEqual(['Inbox', '!Home', '!Inbox/Bills.md']);
  });
});
