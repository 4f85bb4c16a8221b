// A link repair starts from the index's text of a note that has not changed since it was indexed.
import fs from 'node:fs';
import path from 'node:path';
import { Disk } from '../../src/disk/disk';
import { makeEntry } from '../../src/index/make-entry';
import { indexSource } from '../../src/index/open-file';
import { readFiles, tempFolder } from '../support/folders';
import { openGate } from '../support/gate';
import { patch, simulate } from './simulated';

const settings = { acl: { readPaths: ['**', '!Private'] } };
const MOVE = { from: 'a.md', to: 'b.md' };

afterEach(() => jest.restoreAllMocks());

/** An indexed vault whose watcher reports nothing. */
async function indexed(files, disk) {
  const root = tempFolder({ 'a.md': 'moved\n', ...files });
  const simulated = disk && simulate(disk, root);
  patch('watch', (real, folder, options) => real(folder, options, () => undefined));
  const opened = openGate({ root, settings });
  await opened.call('facets');
  return { ...opened, ...simulated };
}

test('a note is opened only to be written', async () => {
  const { call, root } = await indexed({ 'n.md': '\ufeffé [[a]]\r\n' });
  const flags = [];
  patch('openSync', (real, file, how, mode) => (file.endsWith('n.md') && flags.push(how), real(file, how, mode)));
  await call('move', MOVE);
  expect(flags.map((how) => how & fs.constants.O_RDWR)).toEqual([fs.constants.O_RDWR]);
  expect(readFiles(root)['n.md']).toBe('\ufeffé [[b]]\r\n');
});

test('a note that has changed is read again', async () => {
  const { call, root } = await indexed({ 'n.md': '[[a]]\n' });
  fs.appendFileSync(path.join(root, 'n.md'), '[[a]]\n');
  await call('move', MOVE);
  expect(readFiles(root)['n.md']).toBe('[[b]]\n[[b]]\n');
});

test.each([
  ['another file', undefined],
  ['another file, on a drive with no inodes', 'inodes are all 0'],
])('%s of the same size and times is read', async (_name, disk) => {
  for (const name of ['lstatSync', 'fstatSync']) {
    patch(name, (real, ...args) => {
      const stats = real(...args);
      return stats?.isFile() && args[1]?.bigint ? Object.assign(stats, { mtimeMs: 1n, ctimeMs: 1n }) : stats;
    });
  }
  const { call, root } = await indexed({ 'n.md': 'old [[a]]\n', '.other': 'new [[a]]\n' }, disk);
  fs.renameSync(path.join(root, '.other'), path.join(root, 'n.md'));
  expect((await call('move', { ...MOVE, dry_run: true })).diff).toContain('+new [[b]]');
});

test('a note that an earlier step of the batch wrote keeps that step', async () => {
  const { call, root } = await indexed({ 'n.md': '[[a]]\n' });
  const operations = [
    { tool: 'append', arguments: { path: 'n.md', content: 'more\n' } },
    { tool: 'move', arguments: MOVE },
  ];
  await call('batch', { operations });
  expect(readFiles(root)['n.md']).toBe('[[b]]\nmore\n');
});

test('a note that is not UTF-8 is left to the owner, though its text has as many bytes', async () => {
  const bytes = Buffer.concat([Buffer.from('[[a]] '), Buffer.from('😀').subarray(0, 3)]);
  const { call, root } = await indexed({ 'n.md': bytes });
  expect(await call('move', MOVE)).toHaveProperty('change');
  expect(fs.readFileSync(path.join(root, 'n.md'))).toEqual(bytes);
});

test('a drawing keeps its shapes', async () => {
  const drawing = (name) =>
    `---\nexcalidraw-plugin: parsed\n---\n[[${name}]]\n## Drawing\n\`\`\`json\n{"elements":[]}\n\`\`\`\nbelow\n`;
  const { call, root } = await indexed({ 'n.md': drawing('a') });
  await call('move', MOVE);
  expect(readFiles(root)['n.md']).toBe(drawing('b'));
});

test('a note that has gone to the cloud is downloaded in the background', async () => {
  const { call, root, evicted, onMainThread } = await indexed({ 'n.md': '[[a]]\n' }, 'iCloud');
  evicted.add(path.join(root, 'n.md'));
  await call('move', MOVE);
  expect([onMainThread, readFiles(root)['n.md']]).toEqual([[], '[[b]]\n']);
});

test('a note whose folder now lies behind a link, in a hidden place, is not written', async () => {
  const { call, root } = await indexed({ 'Open/n.md': '[[a]]\n' });
  fs.renameSync(path.join(root, 'Open'), path.join(root, 'Private'));
  fs.symlinkSync(path.join(root, 'Private'), path.join(root, 'Open'));
  expect(await call('move', MOVE)).not.toHaveProperty('relinked', ['Open/n.md']);
  expect(readFiles(path.join(root, 'Private'))).toEqual({ 'n.md': '[[a]]\n' });
});

test('a note with a decomposed name is recorded in that form when the same batch deletes it', async () => {
  const { call, stateDir } = await indexed({ 'é.md': '[[a]]\n' }, 'HFS+');
  const operations = [
    { tool: 'move', arguments: MOVE },
    { tool: 'delete', arguments: { path: 'é.md' } },
  ];
  await call('batch', { operations });
  expect(fs.readFileSync(path.join(stateDir, 'journal/000001.log'), 'utf8')).toContain('"spelled":"e\u0301.md"');
});

test('the version is judged for hiding like one that was read', () => {
  const disk = new Disk(tempFolder({ 'n.md': '[[a]]\n' }));
  const file = disk.read(disk.locate('n.md'), Infinity);
  const wasRead = jest.fn();
  indexSource(disk, { wasRead }, makeEntry(file, undefined));
  expect(wasRead.mock.calls).toEqual([[file]]);
});
