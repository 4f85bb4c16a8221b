import fs from 'node:fs';
import path from 'node:path';
import { Disk } from '../../src/disk/disk';
import { readFiles, tempFolder, writeFiles } from '../support/folders';
import { openGate } from '../support/gate';
import { DISK_NAMES, patch, simulate } from './simulated';

const files = { 'Pond.md': 'deep water\n', 'Été/Map.md': 'see [[Pond]]\n', 'Secret.md': 'water #private\n' };
const settings = { acl: { hideTags: ['private'] } };
const notes = (root) =>
  Object.fromEntries(
    Object.entries(readFiles(root)).flatMap(([name, text]) => (name[0] === '.' ? [] : [[name.normalize('NFC'), text]])),
  );
const found = async (call, query) => (await call('search', { query })).matches.map((result) => result.path);

afterEach(() => jest.restoreAllMocks());

describe.each(DISK_NAMES)('on %s', (name) => {
  test('notes are served, changed and restored', async () => {
    const root = tempFolder(files);
    simulate(name, root)?.slow?.delete(path.join(root, 'Pond.md'));
    const { gate, call } = openGate({ root, settings });
    expect(await call('read', { path: 'Été/Map.md' })).toMatchObject({ text: 'see [[Pond]]\n' });
    expect(await call('read', { path: 'Secret.md' })).toMatchObject({ code: 'not_found' });
    expect(await call('read', { path: 'pond.md' })).toMatchObject({ code: 'not_found' });
    expect(await found(call, 'water')).toEqual(['Pond.md']);
    for (const [tool, args] of [
      ['write', { path: 'Thé/Café.md', content: 'hot water\n' }],
      ['edit', { path: 'Thé/Café.md', old_text: 'hot', new_text: 'boiling' }],
      ['move', { from: 'Pond.md', to: 'Thé/Lagúna.md' }],
      ['append', { path: 'Thé/Lagúna.md', content: 'and cold\n' }],
      ['delete', { path: 'Thé/Café.md' }],
    ])
      expect(await call(tool, args)).toHaveProperty('change');
    expect(notes(root)).toEqual({
      'Secret.md': files['Secret.md'],
      'Thé/Lagúna.md': 'deep water\nand cold\n',
      'Été/Map.md': 'see [[Lagúna]]\n',
    });
    expect(await found(call, 'cold')).toEqual(['Thé/Lagúna.md']);
    for (const number of [5, 4, 3, 2, 1]) expect(await call('undo', { change: `c${number}` })).toHaveProperty('change');
    expect([notes(root), gate.catalogue.warnings(), gate.review.notices()]).toEqual([files, [], []]);
    await gate.close();
  });

  test('nothing from outside the vault passes', () => {
    const [root, outside] = [tempFolder({ 'in/a.md': 'inside' }), tempFolder({ 'a.md': 'secret', 'b.md': 'secret' })];
    fs.linkSync(path.join(outside, 'b.md'), path.join(root, 'hard.md'));
    simulate(name, root);
    const disk = new Disk(root);
    expect(disk.read(disk.locate('hard.md'), -1)).toBe('hard link');

    // A folder is a link for just as long as it takes to open the file.
    const located = disk.locate('in/a.md');
    patch('openSync', (real, file, ...rest) =>
      real(file === located.file ? path.join(outside, 'a.md') : file, ...rest),
    );
    fs.writeFileSync(path.join(outside, 'a.md'), 'secrets');
    expect(disk.open(located, fs.constants.O_RDONLY)).toBe('gone');
  });

  test('a link that leads out of the vault leads nowhere', () => {
    const root = tempFolder();
    fs.symlinkSync(tempFolder({ 'a.md': 'secret' }), path.join(root, 'out'), 'junction');
    simulate(name, root);
    expect(new Disk(root).locate('out/a.md')).toBeUndefined();
  });
});

test('an evicted note is never read on the main thread, and an evicted attachment is not downloaded', async () => {
  const root = tempFolder({ ...files, 'film.mp4': 'film' });
  const { evicted, onMainThread } = simulate('iCloud', root);
  const film = path.join(root, 'film.mp4');
  evicted.add(film);
  const { call } = openGate({ root });
  expect(await call('move', { from: 'Pond.md', to: 'Lake.md' })).toHaveProperty('change');
  evicted.add(path.join(root, 'Été', 'Map.md'));
  expect(await call('read', { path: 'Été/Map.md' })).toMatchObject({ text: 'see [[Lake]]\n' });
  expect(JSON.stringify(await call('list'))).toContain('film.mp4');
  expect([onMainThread, [...evicted]]).toEqual([[], [film]]);
});

test('after one slow read, the index reads off the main thread', async () => {
  const root = tempFolder(files);
  writeFiles(root, { 'More.md': 'more' });
  const { onMainThread } = simulate('slow reads', root);
  const { gate } = openGate({ root });
  await gate.catalogue.ready;
  expect([gate.catalogue.files().length, onMainThread.length]).toEqual([4, 1]);
});

test('a name changes its case on a disk where such a rename does nothing', async () => {
  const { call, root } = openGate({ files: { 'Ferry.md': 'times' } });
  patch('renameSync', (real, from, to) => from.toLowerCase() === to.toLowerCase() || real(from, to));
  expect(await call('move', { from: 'Ferry.md', to: 'FERRY.md' })).toHaveProperty('change');
  expect(readFiles(root)).toEqual({ 'FERRY.md': 'times' });
});
