import fs from 'node:fs';
import path from 'node:path';
import { HiddenGuard } from '../../src/hiding/hidden-guard';
import { safeName } from '../../src/state/files';
import { policyOf } from '../policy/support';
import { tempFolder } from '../support/folders';

const hiding = (...paths) =>
  policyOf({ agents: [{ id: 'a', acl: { readPaths: ['**', ...paths.map((one) => `!${one}`)] } }, { id: 'b' }] });

function openVault(stateDir = tempFolder()) {
  const root = tempFolder({ 'Private/a.md': '', 'Pay.md': '' });
  const identityOf = (name) => {
    const stats = fs.statSync(path.join(root, name));
    return { name, inode: stats.ino, folder: stats.isDirectory() };
  };
  const find = (test) => fs.readdirSync(root).map(identityOf).find(test);
  const identify = (wanted) => find(({ name }) => name.toLowerCase() === wanted.toLowerCase());
  const open = () => new HiddenGuard(stateDir, identify, (wanted) => find(({ inode }) => inode === wanted)?.name);
  return { root, open, rename: (from, to) => fs.renameSync(path.join(root, from), path.join(root, to)) };
}

test.each([
  ['private', 'Private', 'private'],
  ['Private/*.md', 'Private', 'Private'],
  ['Pay.md', 'Pay.md', 'Pay.md'],
])('!%s pauses its agent after a rename while closed, until the path returns', (pattern, name, reported) => {
  const { open, rename } = openVault();
  const policy = hiding(pattern, 'Never');
  open().observe(policy);
  rename(name, 'Other');
  const guard = open();
  expect([guard.vanished(policy, 'a'), guard.vanished(policy, 'b')]).toEqual([[reported], []]);
  rename('Other', name.toUpperCase());
  expect(guard.vanished(policy, 'a')).toEqual([]);
});

test('a new folder under the old name does not end the pause; an answer in any process does', () => {
  const { root, open, rename } = openVault();
  const [guard, policy] = [open(), hiding('Private')];
  guard.observe(policy);
  rename('Private', 'Old');
  fs.mkdirSync(path.join(root, 'Private'));
  expect([guard.vanished(policy, 'a'), guard.whereabouts('Private')]).toEqual([['Private'], 'Old']);
  open().forget('Private');
  expect(guard.vanished(policy, 'a')).toEqual([]);
  rename('Private', 'Older');
  expect(guard.vanished(policy, 'a')).toEqual(['Private']);
  open().forget('Private');
  expect(guard.vanished(policy, 'a')).toEqual([]);
});

test('an atomic save pauses nobody, and a path no longer denied is forgotten', () => {
  const { root, open, rename } = openVault();
  const [guard, policy] = [open(), hiding('Pay.md')];
  guard.observe(policy);
  rename('Pay.md', 'Pay.bak');
  fs.writeFileSync(path.join(root, 'Pay.md'), 'new');
  expect(guard.vanished(policy, 'a')).toEqual([]);
  guard.observe(hiding());
  rename('Pay.md', 'Gone.md');
  expect(guard.vanished(policy, 'a')).toEqual([]);
});

test.each([
  ['version 1', fs.readFileSync(path.resolve(__dirname, '../fixtures/v1/sighting.json')), 'Lost'],
  ['damaged', '{', undefined],
])('a %s sighting pauses', (_, content, whereabouts) => {
  const stateDir = tempFolder({ [`guard/${safeName('diary')}.json`]: content });
  const guard = new HiddenGuard(
    stateDir,
    () => undefined,
    (inode) => ({ 42: 'Lost' })[inode],
  );
  expect([guard.vanished(hiding('Diary'), 'a'), guard.whereabouts('Diary')]).toEqual([['Diary'], whereabouts]);
});
