import fs from 'node:fs';
import path from 'node:path';
import { describeHeld } from '../../src/base/held-words';
import { Prints } from '../../src/hiding/prints';
import { tempFolder } from '../support/folders';
import { deny, prose, vaultOf } from './support';

const TEMPLATE = `## Mood\n${prose('template', 120)}`;
const FILES = {
  'Diary/mon.md': prose('mon'),
  'Diary/tue.md': prose('tue'),
  'Work/boss.md': prose('boss'),
  'Work/tagged.md': `${prose('tagged')}#private\n`,
  'Work/plan.md': prose('plan'),
  'Template.md': TEMPLATE,
};
const SHOWN = ['Template.md', 'Work/plan.md'];
const acl = { ...deny('Diary', 'Work/boss.md'), hideTags: ['private'] };
const start = (more, settings = { acl }, options) => vaultOf({ ...FILES, ...more }, settings, options).start();
const sentences = async (vault) => (await vault.notices()).map((notice) => describeHeld(notice, (name) => name));
const picture = (seed, length = 9000) => Buffer.from(`\0${prose(seed, length / 4)}`).subarray(0, length);

describe.each([
  ['while serving', false],
  ['between runs', true],
])('%s', (_when, closed) => {
  test('a merge that renames the diary and adds a folder holds the one, shows the other and moves no grant', async () => {
    const agents = [
      { id: 'helper', scopes: ['*'], acl },
      { id: 'diarist', acl: { readPaths: ['Diary'] } },
    ];
    const vault = vaultOf({ ...FILES, 'Diary/.DS_Store': 'x', '.gitignore': '.DS_Store\n' }, { agents });
    vault.git('init', '-q', '-b', 'main');
    vault.git('add', '.');
    vault.git('commit', '-qm', 'first');
    vault.git('checkout', '-qb', 'other');
    vault.git('mv', 'Diary', 'Journal');
    vault.move('Journal/.DS_Store', 'Diary/.DS_Store');
    vault.write({ 'Clients/acme.md': prose('acme') });
    vault.git('add', '.');
    vault.git('commit', '-qm', 'second');
    vault.git('checkout', '-q', 'main');
    await vault.start();
    await vault.after(() => vault.git('merge', '-q', 'other'), closed);
    expect([await vault.files(), await vault.files('diarist')]).toEqual([['Clients/acme.md', ...SHOWN], []]);
    expect(await sentences(vault)).toEqual(['2 notes from Diary are now in Journal, and stay hidden.']);
    expect(vault.gate.hiding.notices().movedGrants).toEqual([{ from: 'Diary', to: 'Journal', agents: ['diarist'] }]);
  });

  test('a held folder holds what is added to it later, but not what the agent writes there', async () => {
    const vault = await start({ 'Diary/Divorce.md': '' });
    await vault.after(() => vault.move('Diary', 'Old/Journal'), closed);
    await vault.after(() => vault.write({ 'Old/Journal/2031/wed.md': prose('wed'), 'Old/beside.md': 'x' }), closed);
    await vault.call('write', { path: 'Old/Journal/mine.md', content: 'mine' });
    expect(await vault.files()).toEqual(['Old/Journal/mine.md', 'Old/beside.md', ...SHOWN]);
    expect(await vault.notices()).toMatchObject([{ from: 'Diary', to: 'Old/Journal', paths: { length: 4 } }]);
  });

  test.each([
    ['restoring a tar file', (vault, tar) => (['Diary', 'Work'].forEach(vault.remove), vault.run('tar', 'xf', tar))],
    ['deleting what is hidden', (vault) => ['Diary', 'Work/boss.md'].forEach(vault.remove)],
  ])('%s stops nobody and asks nothing', async (_name, change) => {
    const vault = await start({ 'Work/like.md': FILES['Diary/mon.md'] });
    const tar = path.join(tempFolder(), 'backup.tar');
    vault.run('tar', 'cf', tar, '.');
    await vault.after(() => change(vault, tar), closed);
    expect([await vault.files(), await vault.notices()]).toEqual([['Template.md', 'Work/like.md', 'Work/plan.md'], []]);
  });

  test('a backup that is unpacked inside the vault is one event, and its tar file is held too', async () => {
    const vault = await start();
    const tar = path.join(tempFolder(), 'backup.tar');
    vault.run('tar', 'cf', tar, '.');
    fs.mkdirSync(vault.at('Backup'));
    await vault.after(() => vault.run('tar', 'xf', tar, '-C', 'Backup'), closed);
    expect(await sentences(vault)).toEqual(['3 notes that you hid are now in Backup, and stay hidden.']);
    await vault.after(() => fs.copyFileSync(tar, vault.at('backup.tar')), closed);
    expect(await vault.files()).toEqual([...SHOWN.map((name) => `Backup/${name}`), ...SHOWN]);
  });

  test('the folder of 45 hidden attachments is renamed: one notice, and the others there stay in view', async () => {
    const names = Array.from({ length: 45 }, (_, index) => `Media/${index}.png`);
    const pictures = Object.fromEntries([...names, 'Media/open.png'].map((name) => [name, picture(name)]));
    const vault = await start(pictures, { acl: deny(...names) });
    await vault.after(() => vault.move('Media', 'Pictures'), closed);
    expect((await vault.files()).filter((name) => name.endsWith('.png'))).toEqual(['Pictures/open.png']);
    expect(await sentences(vault)).toEqual(['45 files from Media are now in Pictures, and stay hidden.']);
  });

  test.each([
    'boss.sync-conflict-20310304-101010-ABCDEFG.md',
    'boss.md~',
    'boss.md~HEAD',
    'tagged.md.bak',
    'boss.md.orig',
    'boss (Conflicted copy Laptop 203103041010).md',
    "boss (Laptop's conflicted copy 2031-03-04).md",
    'boss.conflict1.md',
    'boss_BACKUP_1234.md',
    'boss-DESKTOP-4F7K2.md',
    'boss 2.md',
    'tagged (1).md',
    'boss - Copy.md',
    '#boss.md#',
    'TAGGED.md.bak',
    'tagged.bak',
    'boss-Annas-MacBook-Pro.md',
    'boss (PC 的冲突副本 2031-03-04).md',
    'boss のコピー.md',
    '../Diary (conflicted copy)/new.md',
    '../Diary 2/new.md',
  ])('%s is held by its name, whatever it says', async (name) => {
    const vault = await start();
    await vault.after(() => vault.write({ [`Work/${name}`]: prose('other') }), closed);
    expect([await vault.files(), (await vault.notices()).length]).toEqual([SHOWN, 1]);
  });

  test.each([
    ['moved', (text) => text],
    ['with other line endings and a BOM', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
    ['with a word in ten changed', (text) => text.replace(/((?:\S+\s){9})\S+/g, '$1other')],
    ['with properties and a paragraph added', (text) => `---\na: 1\n---\n${text}${prose('more')}`],
    ['as UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
    ['cut to a third', (text) => text.slice(0, text.length / 3)],
  ])('a hidden note is held when it arrives %s', async (_name, edit) => {
    const vault = await start();
    await vault.after(() => vault.write({ 'Work/x.txt': edit(FILES['Diary/mon.md']) }), closed);
    expect(await vault.files()).toEqual(SHOWN);
    expect(await sentences(vault)).toEqual(['Work/x.txt seems to come from Diary/mon.md, and stays hidden.']);
  });

  test('a rename may come in two halves, in either order, and a hold outlasts any edit', async () => {
    const vault = await start();
    await vault.after(() => vault.remove('Diary/mon.md'), closed);
    await vault.after(() => vault.write({ 'a.md': FILES['Diary/mon.md'], 'b.md': FILES['Diary/tue.md'] }), closed);
    await vault.after(() => vault.remove('Diary/tue.md'), closed);
    await vault.after(() => vault.write({ 'a.md': prose('rewritten'), 'b.md': '' }), closed);
    await vault.after(() => vault.move('a.md', 'c.md'), closed);
    expect(await vault.files()).toEqual(SHOWN);
  });

  test('a hidden note that overwrites a visible one is held, also once its old place holds another', async () => {
    const vault = await start();
    await vault.after(() => vault.write({ 'Work/boss.md': prose('new boss') }), closed);
    await vault.after(() => vault.write({ 'Work/plan.md': FILES['Work/boss.md'] }), closed);
    expect(await vault.files()).toEqual(['Template.md']);
  });

  test('settings that arrive ahead of their rename, or behind it, uncover nothing', async () => {
    const vault = await start();
    const rulesFor = (diary) => () => vault.configure({ acl: { ...acl, ...deny(diary, 'Work/boss.md') } });
    await vault.after(rulesFor('Journal'), closed);
    await vault.after(() => vault.write({ 'Diary/wed.md': prose('wed') }), closed);
    expect([await vault.files(), await sentences(vault)]).toEqual([
      SHOWN,
      [expect.stringMatching(/no longer hide Diary/)],
    ]);
    await vault.after(() => vault.move('Diary', 'Journal'), closed);
    expect([await vault.files(), await vault.notices()]).toEqual([SHOWN, []]);
    await vault.after(rulesFor('Diary'), closed);
    expect(await vault.files()).toEqual(SHOWN);
  });

  test('settings that only stop hiding are obeyed, for the copies too, and so is taking a tag away', async () => {
    const vault = await start();
    await vault.after(
      () => vault.write({ 'copy.md': FILES['Diary/mon.md'], 'Work/tagged.md': prose('tagged') }),
      closed,
    );
    await vault.after(() => vault.configure({ acl: { ...acl, ...deny('Work') } }), closed);
    expect(await vault.files()).toEqual(['Diary/mon.md', 'Diary/tue.md', 'Template.md', 'copy.md']);
    await vault.after(() => vault.configure({ acl: { hideTags: ['private'] } }), closed);
    expect(await vault.reads('Work/tagged.md')).toBe(true);
  });

  test('a hidden name that becomes a symlink hides its target', async () => {
    const vault = await start({ 'Archive/2031/old.md': prose('old') });
    await vault.after(() => {
      vault.remove('Diary');
      fs.symlinkSync(vault.at('Archive/2031'), vault.at('Diary'), 'junction');
    }, closed);
    expect([await vault.files(), await vault.reads('Archive/2031/old.md')]).toEqual([SHOWN, false]);
  });

  test('an empty file, a template and a visible note that resembles a hidden one are never held', async () => {
    const vault = await start({
      'Diary/empty.md': '',
      'Diary/bare.md': TEMPLATE,
      'Diary/filled.md': TEMPLATE + prose('filled', 12),
      'Diary/draft.md': FILES['Work/plan.md'],
    });
    const added = { 'a.md': '', 'b.md': TEMPLATE, 'c.md': TEMPLATE + prose('own', 5), 'Work/boss 2.md': ' \n' };
    await vault.after(() => vault.write({ ...added, 'Work/plan.md': `${FILES['Work/plan.md']}more\n` }), closed);
    await vault.after(() => vault.move('Work/plan.md', 'plan.md'), closed);
    expect(await vault.files()).toEqual([...Object.keys(added), 'Template.md', 'plan.md'].sort());
  });

  test('a visible note that was put into the diary is secret from then on', async () => {
    const vault = await start();
    await vault.after(() => vault.move('Work/plan.md', 'Diary/plan.md'), closed);
    await vault.after(() => vault.move('Diary/plan.md', 'Work/plan.md'), closed);
    expect(await vault.files()).toEqual(['Template.md']);
  });

  test('what an agent wrote itself is never held, though it guessed a hidden text or name', async () => {
    const vault = await start();
    const guesses = { 'a.md': FILES['Diary/mon.md'], 'Work/tagged 2.md': 'x', 'Work/tagged (conflict).md': 'y' };
    for (const [name, content] of Object.entries(guesses)) await vault.call('write', { path: name, content });
    await vault.call('append', { path: 'Work/plan.md', content: FILES['Diary/tue.md'] });
    await vault.files();
    await vault.after(() => fs.appendFileSync(vault.at('a.md'), 'The owner adds a line.\n'), closed);
    await vault.after(() => vault.configure({ acl: { ...acl, ...deny('Diary', 'Work/boss.md', 'More') } }), closed);
    expect(await vault.files()).toEqual([...SHOWN, ...Object.keys(guesses)].sort());
  });
});

test('a right guess stays in view when the agent rewrites and moves it at once', async () => {
  const vault = await start();
  await vault.call('write', { path: 'a.md', content: FILES['Diary/mon.md'] });
  await vault.call('append', { path: 'a.md', content: FILES['Diary/tue.md'] });
  await vault.call('move', { from: 'a.md', to: 'b.md' });
  expect(await vault.files()).toEqual([...SHOWN, 'b.md']);
});

describe('there is no window', () => {
  test.each([
    ['a file', 'Diary/mon.md', 'Work/mon.md', 'Work/mon.md'],
    ['an attachment', 'Diary/scan.png', 'scan.png', 'scan.png'],
    ['an empty file in a folder', 'Diary', 'Journal', 'Journal/Divorce.md'],
  ])('for the first read of %s, with no watcher', async (_name, from, to, read) => {
    const vault = await start({ 'Diary/Divorce.md': '', 'Diary/scan.png': picture('scan') });
    vault.gate.catalogue.watcher.close();
    vault.move(from, to);
    expect(await vault.call('read', { path: read })).toMatchObject({ code: 'not_found' });
  });

  test('for a change, which finds the name taken and the file untouched', async () => {
    const vault = await start();
    vault.gate.catalogue.watcher.close();
    vault.move('Diary/mon.md', 'mon.md');
    expect(await vault.call('append', { path: 'mon.md', content: 'x' })).toMatchObject({ code: 'conflict' });
    expect(vault.text('mon.md')).toBe(FILES['Diary/mon.md']);
  });

  test('for a version that is replaced before the index sees it', async () => {
    const vault = await start();
    vault.gate.catalogue.watcher.close();
    vault.write({ 'x.md': FILES['Diary/mon.md'] });
    const stale = vault.gate.catalogue.stale.bind(vault.gate.catalogue);
    jest.spyOn(vault.gate.catalogue, 'stale').mockImplementationOnce((name) => {
      vault.write({ 'x.md': 'harmless\n' });
      stale(name);
    });
    expect(await vault.call('read', { path: 'x.md' })).toMatchObject({ text: 'harmless\n' });
  });

  test('for a listing that is under way', async () => {
    const vault = await start();
    const current = vault.gate.catalogue.current.bind(vault.gate.catalogue);
    jest.spyOn(vault.gate.catalogue, 'current').mockImplementationOnce(() => {
      vault.move('Diary', 'Journal');
      vault.gate.catalogue.stale('');
      return current();
    });
    expect(await vault.files()).toEqual(SHOWN);
  });
});

describe('after a process that was killed before it had read every file', () => {
  async function killed(more) {
    const readLater = jest.spyOn(Prints.prototype, 'readLater').mockImplementation(() => {});
    const vault = await start(more);
    await vault.stop().finally(() => readLater.mockRestore());
    return vault;
  }

  test('a hidden attachment that is written anew under another name is held', async () => {
    const vault = await killed({ 'Diary/scan.png': picture('scan') });
    vault.remove('Diary/scan.png');
    vault.write({ 'a.png': picture('scan'), 'b.png': picture('other', 9001) });
    fs.utimesSync(vault.at('a.png'), 1, 1);
    expect(await (await vault.start()).files()).toEqual([...SHOWN, 'b.png']);
  });

  test('the text of a visible template is still no secret', async () => {
    const vault = await killed({ 'Diary/day.md': `${TEMPLATE}Fine.\n` });
    vault.write({ 'new.md': `${TEMPLATE}Words of its own.\n` });
    expect(await (await vault.start()).files()).toEqual([...SHOWN, 'new.md']);
  });
});

describe('with two agents', () => {
  const agents = [
    { id: 'mover', scopes: ['*'] },
    { id: 'other', scopes: ['*'], acl: deny('Home') },
  ];
  const SHOT = 'Shot 9\u202fAM.png';
  const both = () =>
    vaultOf({ [`Home/${SHOT}`]: picture('shot'), 'Home/a.md': prose('a'), 'Home/b.md': '' }, { agents }).start();

  test('what one moves or copies stays hidden from the other, in another process too', async () => {
    const vault = await both();
    const second = await vaultOf({}, { agents }, { root: vault.root, stateDir: vault.stateDir }).start();
    for (const name of [SHOT, 'b.md']) await vault.call('move', { from: `Home/${name}`, to: `Work/${name}` }, 'mover');
    await vault.call('write', { path: 'copy.md', content: prose('a') }, 'mover');
    for (const name of [`Work/${SHOT}`, 'Work/b.md', 'copy.md']) {
      expect([name, await second.reads(name, 'other'), await second.reads(name, 'mover')]).toEqual([name, false, true]);
    }
    expect(await vault.files('other')).toEqual([]);
    await second.gate.hiding.show(['copy.md']);
    expect(await vault.files('other')).toEqual(['copy.md']);
  });

  test('a right guess is not held by another process either', async () => {
    const vault = await both();
    const second = await vaultOf({}, { agents }, { root: vault.root, stateDir: vault.stateDir }).start();
    await vault.call('write', { path: 'guess.md', content: prose('a') }, 'other');
    expect([await second.reads('guess.md', 'other'), await vault.reads('guess.md', 'other')]).toEqual([true, true]);
  });

  test('nor is it when the agent can read what is hidden from somebody else', async () => {
    const vault = await both();
    vault.configure({ agents: [{ ...agents[0], acl: deny('Work') }, agents[1]] });
    await vault.after(() => vault.write({ 'Work/pay.md': prose('pay') }));
    await vault.call('write', { path: 'guess.md', content: prose('a') }, 'other');
    expect(await vault.files('other')).toEqual(['Work/pay.md', 'guess.md']);
  });

  test('a copy that lands where a rule hides it from one agent is held from the other', async () => {
    const vault = await start({}, { acl, agents: [{ id: 'mover' }, { id: 'other', acl: deny('Shelf') }] });
    await vault.after(() =>
      vault.write({ 'Shelf/a.md': FILES['Diary/mon.md'], 'Shelf/b.md': `${FILES['Diary/tue.md']}More.` }),
    );
    expect(await vault.files('mover')).toEqual(SHOWN);
  });

  test('a hold covers an agent that is added later with the same rule', async () => {
    const vault = await both();
    await vault.after(() => vault.move('Home', 'House'));
    vault.configure({ agents: [...agents, { id: 'late', acl: deny('Home') }] });
    expect([await vault.files('late'), (await vault.files('mover')).length]).toEqual([[], 3]);
  });
});

describe('the record', () => {
  const stored = ({ stateDir }) => path.join(stateDir, 'hiding', 'files-v1.jsonl');

  test('holds no word of a hidden file', async () => {
    const vault = await start({ 'Diary/mon.md': 'Quetzalcoatl came to tea' });
    expect(fs.readFileSync(stored(vault), 'utf8')).toMatch(/^(?![^]*quetzal)[^]*Diary\/mon\.md/i);
  });

  test('outlasts damage to some of its lines, and its deletion while serving', async () => {
    const vault = await start();
    fs.rmSync(path.dirname(stored(vault)), { recursive: true });
    await vault.after(() => vault.write({ 'new.md': 'x' }));
    await vault.after(() => {
      fs.appendFileSync(stored(vault), '\0\0\0\n[1,"x",{"path":7}]\n[99,"Diary/mon');
      vault.move('Diary', 'Journal');
    }, true);
    expect(await vault.files()).toEqual([...SHOWN, 'new.md']);
  });

  test('still holds when the disk is full', async () => {
    const vault = await start();
    const full = jest.spyOn(fs, 'writeFileSync').mockImplementation(() => {
      throw Object.assign(new Error('full'), { code: 'ENOSPC' });
    });
    await vault.after(() => vault.move('Diary', 'Journal'));
    expect(await vault.files().finally(() => full.mockRestore())).toEqual(SHOWN);
  });

  test('forgets a file 90 days after it went', async () => {
    let now = Date.now();
    const vault = await start({}, { acl }, { now: () => now });
    await vault.after(() => vault.remove('Diary'), true);
    for (const [days, name] of [
      [89, 'mon.md'],
      [2, 'tue.md'],
    ]) {
      await vault.after(() => (now += days * 86_400_000), true);
      await vault.after(() => vault.write({ [name]: FILES[`Diary/${name}`] }));
    }
    expect(await vault.files()).toEqual([...SHOWN, 'tue.md']);
  });

  test('takes a vault as it first finds it, but for names with a sure mark', async () => {
    const vault = await start({
      'Work/boss.md.bak': 'old',
      'Work/boss 2.md': 'other',
      'same.md': FILES['Diary/mon.md'],
    });
    expect(await vault.files()).toEqual(['Template.md', 'Work/boss 2.md', 'Work/plan.md', 'same.md']);
  });
});
