import fs from 'node:fs';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { Disk } from '../../src/disk/disk';
import { Siblings } from '../../src/disk/siblings';
import { Writer } from '../../src/disk/writer';
import { RetryCall } from '../../src/base/errors';
import { readFiles, tempFolder } from '../support/folders';

const onPosix = process.platform === 'win32' ? test.skip : test;
const bytes = (text) => Buffer.from(text);

function writerOf(files) {
  const disk = new Disk(tempFolder(files));
  return { writer: new Writer(disk, new Siblings(disk)), root: disk.root, at: (name) => path.join(disk.root, name) };
}

/** The inodes that are flushed from now on. */
function flushedInodes() {
  const inodes = new Set();
  for (const name of ['fdatasync', 'fsync']) {
    jest.spyOn(fs, name).mockImplementation((fd, done) => (inodes.add(fs.fstatSync(fd).ino), done(null)));
  }
  return inodes;
}

afterEach(() => jest.restoreAllMocks());

onPosix.each([
  ['overwrite', ['A/a.md', bytes('a'), bytes('b')], ['A/a.md']],
  ['create', ['New/n.md', bytes('n'), {}], ['New/n.md', 'New', '']],
  ['move', ['A/a.md', 'B/a.md'], ['A', 'B']],
  ['trash', ['A/a.md', bytes('a')], ['A', '.trash', '']],
  ['erase', ['A/a.md', bytes('a')], ['A']],
])('%s flushes every file and folder that it changed, and leaves nothing open', async (operation, args, changed) => {
  const { writer, at } = writerOf({ 'A/a.md': 'a', 'B/b.md': '' });
  const flushed = flushedInodes();
  const [opened, closed] = [jest.spyOn(fs, 'openSync'), jest.spyOn(fs, 'closeSync')];
  await writer[operation](...args);
  await writer.flush();
  expect(flushed).toEqual(new Set(changed.map((name) => fs.statSync(at(name)).ino)));
  expect(closed).toHaveBeenCalledTimes(opened.mock.calls.length);
});

test('a flush that the disk refuses is an error', async () => {
  const { writer } = writerOf({ 'a.md': 'a' });
  jest.spyOn(fs, 'fdatasync').mockImplementation((_fd, done) => done(new Error('EIO')));
  writer.overwrite('a.md', bytes('a'), bytes('b'));
  await expect(writer.flush()).rejects.toThrow('EIO');
});

test('a writer asks for a flush before many files are open', async () => {
  const { writer } = writerOf();
  flushedInodes();
  let made = 0;
  while (!writer.full && made < 200) writer.create(`${made++}.md`, bytes(''), {});
  await writer.flush();
  expect([made, writer.full]).toEqual([31, false]);
});

test('writing goes on while a batch is flushed, and the last flush waits for every batch', async () => {
  const { writer } = writerOf({ 'a.md': 'a', 'b.md': 'b' });
  const flushes = [];
  jest.spyOn(fs, 'fdatasync').mockImplementation((_fd, done) => flushes.push(done));
  const closed = jest.spyOn(fs, 'closeSync');
  writer.overwrite('a.md', bytes('a'), bytes('A'));
  await writer.flushAhead();
  writer.overwrite('b.md', bytes('b'), bytes('B'));
  let outcome;
  const flushed = writer.flush().catch((error) => (outcome = error.message));
  await setImmediate();
  flushes[0](new Error('EIO'));
  await setImmediate();
  expect(outcome).toBeUndefined();
  flushes[1](null);
  await flushed;
  expect([outcome, closed.mock.calls.length]).toEqual(['EIO', 2]);
});

test('what is not as expected is left alone', async () => {
  const files = { 'a.md': 'a', 'b.md': 'b' };
  const { writer, root } = writerOf(files);
  for (const attempt of [
    () => writer.overwrite('a.md', bytes('x'), bytes('y')),
    () => writer.overwrite('none.md', bytes(''), bytes('y')),
    () => writer.erase('a.md', bytes('x')),
    () => writer.trash('a.md', bytes('x')),
    () => writer.create('a.md', bytes('y'), {}),
    () => writer.move('a.md', 'b.md'),
  ]) {
    await expect((async () => attempt())()).rejects.toBeInstanceOf(RetryCall);
  }
  expect(readFiles(root)).toEqual(files);
});

test('a file that appears just before it would be created is kept', () => {
  const { writer, root, at } = writerOf();
  const open = fs.openSync;
  jest
    .spyOn(fs, 'openSync')
    .mockImplementationOnce((...args) => (fs.writeFileSync(at('a.md'), 'theirs'), open(...args)));
  expect(() => writer.create('a.md', bytes('ours'), {})).toThrow(RetryCall);
  expect(readFiles(root)).toEqual({ 'a.md': 'theirs' });
});

test('a stranger that a move picked up behind a link is sent back', async () => {
  const { writer, root, at } = writerOf({ 'Open/a.md': 'a', 'Private/a.md': 'secret' });
  const rename = fs.renameSync;
  jest.spyOn(fs, 'renameSync').mockImplementationOnce((from, to) => {
    rename(at('Open'), at('Spare'));
    fs.symlinkSync(at('Private'), at('Open'), 'junction');
    rename(from, to);
  });
  await expect(writer.move('Open/a.md', 'b.md')).rejects.toBeInstanceOf(RetryCall);
  expect(readFiles(root)).toEqual({ 'Private/a.md': 'secret', 'Spare/a.md': 'a' });
});

test('the trash keeps files of one name apart, and gives back the very file', async () => {
  const { writer, root, at } = writerOf({ 'A/a.md': 'same', 'B/a.md': 'same' });
  const inode = fs.statSync(at('B/a.md')).ino;
  for (const name of ['A/a.md', 'B/a.md']) await writer.trash(name, bytes('same'));
  writer.create('B/a.md', bytes('same'), { inode: String(inode) });
  await writer.flush();
  expect([readFiles(root), fs.statSync(at('B/a.md')).ino]).toEqual([
    { '.trash/a.md': 'same', 'B/a.md': 'same' },
    inode,
  ]);
});
