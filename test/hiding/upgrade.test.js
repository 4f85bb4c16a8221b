import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { writeFiles } from '../support/folders';
import { deny, prose, vaultOf } from './support';

const FILES = {
  'Diary/mon.md': prose('mon'),
  'Diary/.DS_Store': '',
  'boss.md': prose('boss'),
  'Work/plan.md': prose('plan'),
};
const SIGHTING = JSON.parse(fs.readFileSync(path.join(__dirname, '../fixtures/v1/sighting.json'), 'utf8'));

/** A vault as the first release left it, having seen both hidden paths. */
async function leftByFirstRelease(more) {
  const vault = vaultOf({ ...FILES, ...more }, { acl: deny('Diary', 'boss.md') });
  await setTimeout(30);
  for (const [name, folder] of [
    ['Diary', true],
    ['boss.md', false],
  ]) {
    const sighting = { ...SIGHTING, path: name, folder, inode: fs.statSync(vault.at(name)).ino };
    writeFiles(vault.stateDir, { [`guard/${name}.json`]: JSON.stringify(sighting) });
  }
  await setTimeout(30);
  return vault;
}

test.each([
  ['nothing has moved', () => {}, 0],
  ['the folder was renamed', (vault) => vault.move('Diary', 'Journal'), 1],
  ['the note was renamed', (vault) => vault.move('boss.md', 'Work/chief.md'), 1],
  ['a new folder took its name', (vault) => (vault.move('Diary', 'Journal'), vault.write({ 'Diary/new.md': 'x' })), 1],
  ['git wrote its files anew', (vault) => (vault.write({ 'Journal/mon.md': prose('mon') }), vault.remove('Diary')), 1],
  ['git left its ignored file behind', (vault) => vault.move('Diary/mon.md', 'Journal/mon.md'), 1],
])('an upgrade exposes nothing and loses nothing when %s', async (_name, change, notices) => {
  const vault = await leftByFirstRelease();
  change(vault);
  await vault.start();
  await vault.after(() => {}, true);
  expect([await vault.files(), (await vault.notices()).length]).toEqual([['Work/plan.md'], notices]);
  expect(fs.existsSync(path.join(vault.stateDir, 'guard'))).toBe(false);
});

test.each([
  ['holds a note that left a hidden folder', (vault) => vault.move('Diary/2031/a.md', 'Work/a.md'), []],
  ['holds what git moved out of one', (vault) => (vault.remove('Diary/mon.md'), vault.write({ 'm.md': 'x' })), []],
  ['shows a note that came with a hidden one', (vault) => vault.write({ 'Diary/new.md': 'x', 'n.md': 'y' }), ['n.md']],
])('an upgrade %s', async (_name, change, shown) => {
  const vault = await leftByFirstRelease({ 'Diary/2031/a.md': prose('a'), 'Diary/2031/b.md': prose('b') });
  change(vault);
  await vault.start();
  expect(await vault.files()).toEqual(['Work/plan.md', ...shown]);
});

test('an upgrade says where the files of an emptied folder seem to be', async () => {
  const vault = await leftByFirstRelease();
  vault.move('Diary/mon.md', 'Journal/mon.md');
  await vault.start();
  expect(await vault.notices()).toMatchObject([{ from: 'Diary/mon.md', to: 'Journal/mon.md' }]);
});
