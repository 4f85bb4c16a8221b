import fs from 'node:fs';
import path from 'node:path';
import { VaultConfig } from '../../src/disk/config';
import { Disk } from '../../src/disk/disk';
import { readBytes, writeBytes } from '../../src/disk/system';
import { look, scanFolder } from '../../src/disk/scan';
import { Siblings } from '../../src/disk/siblings';
import { tempFolder, writeFiles } from '../support/folders';

const onLinux = process.platform === 'linux' ? test : test.skip;
const diskOf = (files) => new Disk(tempFolder(files));
const at = (disk, name) => path.join(disk.root, name);

afterEach(() => jest.restoreAllMocks());

test('a vault must be a folder that exists', () => {
  const root = tempFolder({ 'a.md': '' });
  for (const name of ['a.md', 'none']) expect(() => new Disk(path.join(root, name))).toThrow('does not exist');
});

test('a file comes with its bytes up to the size asked for, and with its size past that', () => {
  const disk = diskOf({ 'a.md': 'four' });
  expect(disk.read(disk.locate('a.md'), 4)).toMatchObject({ size: 4, bytes: Buffer.from('four'), spelled: undefined });
  expect(disk.read(disk.locate('a.md'), 3)).toMatchObject({ size: 4, bytes: undefined });
});

test('a file that went since it was located is gone', () => {
  const disk = diskOf({ 'a.md': '' });
  const place = disk.locate('a.md');
  fs.rmSync(place.file);
  expect(disk.read(place, 9)).toBe('gone');
});

test('every descriptor is closed, served or refused', () => {
  const disk = diskOf({ 'a.md': '', 'b.md': '' });
  fs.linkSync(at(disk, 'b.md'), at(disk, 'c.md'));
  const [opened, closed] = [jest.spyOn(fs, 'openSync'), jest.spyOn(fs, 'closeSync')];
  expect(['a.md', 'b.md'].map((name) => disk.read(disk.locate(name), 9))).toMatchObject([{ size: 0 }, 'hard link']);
  expect(closed.mock.calls.flat()).toEqual(opened.mock.results.map(({ value }) => value));
});

test('reads and writes that the system cuts short are carried on, and a short file gives no stray memory', () => {
  const descriptor = fs.openSync(path.join(tempFolder({ a: '--' }), 'a'), 'r+');
  for (const name of ['readSync', 'writeSync']) {
    const whole = fs[name];
    jest
      .spyOn(fs, name)
      .mockImplementation((fd, bytes, from, length, to) => whole(fd, bytes, from, Math.min(2, length), to));
  }
  writeBytes(descriptor, Buffer.from('abcde'), 2);
  expect([readBytes(descriptor, 5, 1), readBytes(descriptor, 99)].map(String)).toEqual(['-abcd', '--abcde']);
  fs.closeSync(descriptor);
});

onLinux('a name is found in any Unicode form, and with a colon', () => {
  const disk = diskOf({ 'e\u0301 é.md': '', '10:30.md': '' });
  expect(disk.locate('é é.md')).toEqual({ path: 'é é.md', file: at(disk, 'e\u0301 é.md') });
  expect([disk.locate('10:30.md')?.path, disk.locate('à.md')]).toEqual(['10:30.md', undefined]);
});

onLinux('a real path that differs only by case, or that no path can spell, is not served', () => {
  const disk = diskOf({ 'Diary.md': '', 'a\\b.md': '' });
  fs.symlinkSync(at(disk, 'Diary.md'), at(disk, 'diary.md'));
  fs.symlinkSync(at(disk, 'a\\b.md'), at(disk, 'c.md'));
  expect([disk.locate('diary.md'), disk.locate('c.md'), disk.masksCase]).toEqual([undefined, undefined, false]);
});

onLinux('a folder is scanned in path order, without dot names, and with one spelling of a name', () => {
  const disk = diskOf({ 'a/x.md': '', 'a.md': '', '.git/x': '', 'b\\c.md': '', 'e\u0301.md': '', 'é.md': '' });
  expect(scanFolder(disk.locate('')).map(({ file, kind }) => [path.basename(file), kind])).toEqual([
    ['a.md', 'file'],
    ['a', 'folder'],
    ['b\\c.md', 'special'],
    ['é.md', 'file'],
  ]);
});

test('a look tells a link from nothing', () => {
  const disk = diskOf({ 'a/b/c.md': '' });
  fs.symlinkSync(at(disk, 'a'), at(disk, 'a/link'), 'junction');
  expect(['a/b', 'a/link', 'a/none'].map((name) => look(disk, name)?.kind)).toEqual(['folder', 'symlink', undefined]);
});

onLinux('siblings come exact one first, and a name added by another program is not missed', () => {
  const disk = diskOf({ 'PLAN.md': '', 'Plan.md': '', 'plan.md': '' });
  const [siblings, root] = [new Siblings(disk), disk.locate('')];
  const like = (name) => siblings.like(root, name).map((sibling) => sibling.path);
  expect(like('Plan.md')).toEqual(['Plan.md', 'PLAN.md', 'plan.md']);
  writeFiles(disk.root, { 'Theirs.md': '' });
  fs.utimesSync(disk.root, 1, 1);
  siblings.adding(root, 'Ours.md', () => writeFiles(disk.root, { 'Ours.md': '' }));
  expect([like('theirs.md'), like('ours.md')]).toEqual([['Theirs.md'], ['Ours.md']]);
});

test('plugins are found in every configuration folder, under any folder name, but not in the trash', () => {
  const disk = diskOf({
    '.obsidian/plugins/a/data.json': '{"on": true}',
    '.obsidian/plugins/other/manifest.json': '{"id": "other"}',
    '.obsidian/plugins/empty/main.js': '',
    '.phone/plugins/a/main.js': '',
    '.phone/plugins/b-main/manifest.json': '{"id": "b"}',
    '.trash/plugins/c/main.js': '',
    'Notes/plugins/d/main.js': '',
  });
  const config = new VaultConfig(disk);
  const installed = () => config.plugins.all().filter(({ id }) => /^(?:.|later)$/.test(id));
  expect(installed().map(({ id, settings }) => [id, settings()])).toEqual([
    ['a', { on: true }],
    ['a', undefined],
    ['b', undefined],
  ]);
  writeFiles(disk.root, { '.obsidian/plugins/empty/manifest.json': '{"id": "later"}' });
  expect(installed().map(({ id }) => id)).toContain('later');
});

test("Obsidian's settings are empty when absent, and an error when damaged", () => {
  const files = { '.obsidian/a.json': '\uFEFF{"x": 1}', '.obsidian/b.json': '{', '.obsidian/c.json': '7' };
  const config = new VaultConfig(diskOf(files));
  expect([config.settings('a.json'), config.settings('none.json')]).toEqual([{ x: 1 }, {}]);
  for (const name of ['b.json', 'c.json']) expect(() => config.settings(name)).toThrow(`${name} is damaged`);
});
