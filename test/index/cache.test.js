import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { Disk } from '../../src/disk/disk';
import { readSections, writeSections } from '../../src/state/section-file';
import { tempFolder, writeFiles } from '../support/folders';
import { openGate } from '../support/gate';
import { standInPdfText } from '../support/host';
import { notePath, noteText, WORDS } from '../twin/worlds';

afterEach(() => jest.restoreAllMocks());

/** A vault and its state folder. Each `run` is one start, some work, and a close. */
function vault(files) {
  const [root, stateDir] = [tempFolder(files), tempFolder()];
  const pdfText = jest.fn(standInPdfText);
  const start = (options) => openGate({ root, stateDir, host: { configDir: '.obsidian', pdfText }, ...options });
  async function run(work = found('plum'), { wait = 60, ...options } = {}) {
    // A file that was written a moment ago is not trusted, and for longer if its time happens to be a whole second.
    const isOnTheSecond = (name) => fs.statSync(path.join(root, name)).ctimeMs % 1000 < 1;
    await setTimeout(wait && fs.readdirSync(root).some(isOnTheSecond) ? 2200 : wait);
    const opened = start(options);
    await opened.gate.catalogue.ready;
    return work(opened).finally(() => opened.gate.close());
  }
  const at = (name) => path.join(root, name);
  return { root, stateDir, at, start, run, pdfText, cache: path.join(stateDir, 'index-cli.bin') };
}

const found =
  (query) =>
  async ({ call }) =>
    (await call('search', { query })).matches.map((match) => match.path).sort();

/** Gives the paths of the notes that have been opened since. */
function watchOpens() {
  const open = jest.spyOn(Disk.prototype, 'open');
  return () => open.mock.calls.map(([located]) => located.path).filter((name) => !name.startsWith('.'));
}

/** Has every look at a file report these fields. */
function reportStats(fields) {
  for (const how of ['lstatSync', 'fstatSync']) {
    const stat = fs[how];
    jest.spyOn(fs, how).mockImplementation((...args) => {
      const stats = stat(...args);
      return stats?.isFile() && args[1]?.bigint ? Object.assign(stats, fields) : stats;
    });
  }
}

test('a restart reads only what changed, and writes nothing if nothing did', async () => {
  const { at, run, cache } = vault({ 'a.md': 'plum', 'b.md': 'plum 天气', 'c.png': 'x', 'd.md': 'pear' });
  await run();
  fs.writeFileSync(at('d.md'), 'plum');
  const opened = watchOpens();
  expect(await run()).toEqual(['a.md', 'b.md', 'd.md']);
  const { ino } = fs.statSync(cache);
  expect(await run()).toEqual(['a.md', 'b.md', 'd.md']);
  expect(opened()).toEqual(['d.md']);
  expect(fs.statSync(cache).ino).toBe(ino);
  if (process.platform !== 'win32') expect(fs.statSync(cache).mode & 0o777).toBe(0o600);
});

test('whatever happened between runs, every answer is that of a first start', async () => {
  const odd = [
    '',
    '\ufeff---\r\nrank: -0.0\r\n__proto__: {a: 1}\r\n---\r\nplum',
    '---\nrank: [\nup: "\\ud800"\n---\n#idea',
    '---\nup: "\\ud800 plum"\n---\n',
    '{"nodes":[{"id":"a","type":"text","text":"\\ud800 plum [[Pond]]","x":0,"y":0,"width":9,"height":9}]}',
    'plum\fpear tide',
    'pear\0',
  ];
  const name = fc.oneof(notePath, notePath, fc.constantFrom('Map.canvas', 'Log.pdf', 'Log.txt', 'Pond.png'));
  const files = fc.dictionary(name, fc.oneof(noteText, noteText, fc.constantFrom(...odd)), { minKeys: 4, maxKeys: 12 });
  const round = fc.record({ written: files, removed: fc.array(fc.nat(), { maxLength: 3 }), whileOpen: fc.boolean() });
  const queries = [...WORDS, 'plun', 'plum pear tide', '"plum pear"', '/pe.r/', '[rank:1]', 'tag:idea', 'file:Log'];
  const answers = async ({ gate, call }) => [
    ...(await Promise.all(queries.map((query) => call('search', { query, limit: 50 })))),
    await call('links', { kind: 'unresolved' }),
    await call('facets', { kind: 'tags' }),
    gate.catalogue.files().map((entry) => ({ ...entry, id: 0 })),
  ];
  const property = fc.asyncProperty(files, fc.array(round, { minLength: 1, maxLength: 2 }), async (first, rounds) => {
    const { root, at, run } = vault(first);
    const names = new Set(Object.keys(first));
    await run();
    for (const { written, removed, whileOpen } of rounds) {
      const change = async (opened) => {
        const gone = removed.map((number) => [...names][number % names.size]);
        for (const file of gone) if (names.delete(file)) fs.rmSync(at(file));
        writeFiles(root, written);
        for (const file of Object.keys(written)) names.add(file);
        await setTimeout(60);
        await opened?.gate.catalogue.refresh('');
      };
      await (whileOpen ? run(change, { wait: 0 }) : change());
      expect(await run(answers, { wait: 0 })).toEqual(await run(answers, { wait: 0, stateDir: tempFolder() }));
    }
  });
  await fc.assert(property, { numRuns: 10, endOnFailure: true });
});

test('a word of very many notes is remembered for each, and for those that come later', async () => {
  const { root, run } = vault(Object.fromEntries(Array.from({ length: 511 }, (_, n) => [`${n}.md`, `plum w${n}`])));
  const ask = ({ call }) => call('search', { query: 'plum' });
  await run();
  writeFiles(root, { 'a.md': 'plum', 'b.md': 'plum plum' });
  expect(await run(ask)).toEqual({ ...(await run(ask, { stateDir: tempFolder() })), total: 513 });
});

test('an edit that keeps the size and the modification time is seen, and so is the tag that hides a note', async () => {
  const { at, run } = vault({ 'a.md': 'plum #public', 'b.md': 'plum #public' });
  const settings = { acl: { hideTags: ['secret'] } };
  fs.utimesSync(at('a.md'), 1000, 1000);
  expect(await run(undefined, { settings })).toEqual(['a.md', 'b.md']);
  fs.writeFileSync(at('a.md'), 'plum #secret');
  fs.utimesSync(at('a.md'), 1000, 1000);
  expect(await run(undefined, { settings })).toEqual(['b.md']);
  expect(await run(undefined, { settings: { acl: { readPaths: ['**', '!b.md'], hideTags: ['secret'] } } })).toEqual([]);
});

test.each(['a.md', 'a.pdf'])('%s is read again if it was written within a tick of being read', async (name) => {
  const { at, run } = vault({ [name]: 'plum' });
  const second = Math.floor(Date.now() / 1000) * 1000;
  jest.spyOn(Date, 'now').mockReturnValue(second + 1500);
  reportStats({ mtimeMs: BigInt(second), ctimeMs: BigInt(second) });
  expect(await run()).toEqual([name]);
  fs.writeFileSync(at(name), 'pear');
  expect(await run()).toEqual([]);
});

test('namesakes with the same size and times are told apart when their folders are swapped', async () => {
  const { at, run } = vault({ 'A/n.md': 'plum', 'B/n.md': 'pear' });
  reportStats({ mtimeMs: 5000n, ctimeMs: 5000n });
  await run();
  fs.renameSync(at('A'), at('C'));
  fs.renameSync(at('B'), at('A'));
  fs.renameSync(at('C'), at('B'));
  expect(await run()).toEqual(['B/n.md']);
});

test('a remembered file that has gained a second name is refused, even if its times are the same', async () => {
  const { at, run } = vault({ 'a.md': 'plum', 'b.md': 'plum' });
  reportStats({ mtimeMs: 5000n, ctimeMs: 5000n });
  await run();
  fs.linkSync(at('a.md'), path.join(tempFolder(), 'outside.md'));
  expect(await run()).toEqual(['b.md']);
});

test('a file is not recalled through a folder that has become a symlink since it was listed', () => {
  const { root, at } = vault({ 'A/n.md': 'plum' });
  const disk = new Disk(root);
  const located = disk.locateExactly('A/n.md');
  expect(disk.look(located)).toMatchObject({ path: 'A/n.md', size: 4 });
  const outside = path.join(tempFolder(), 'A');
  fs.renameSync(at('A'), outside);
  fs.symlinkSync(outside, at('A'), 'junction');
  expect(disk.look(located)).toBeUndefined();
});

test('the words of deleted files leave the cache', async () => {
  const { at, run, cache } = vault({ 'a.md': 'plum', 'b.md': 'quince', 'c.pdf': 'medlar' });
  const held = () => ['quince', 'medlar'].filter((word) => fs.readFileSync(cache).includes(word));
  await run();
  expect(held()).toEqual(['quince', 'medlar']);
  fs.rmSync(at('b.md'));
  await run();
  expect(held()).toEqual(['medlar']);
  await run(({ gate }) => (fs.rmSync(at('c.pdf')), gate.catalogue.refresh('c.pdf')));
  expect(held()).toEqual([]);
});

test('so do those of a note that is deleted just before the server stops', async () => {
  const { run, cache } = vault({ 'a.md': 'plum', 'b.md': 'quince' });
  await run();
  await run(({ call }) => call('delete', { path: 'b.md' }));
  expect(fs.readFileSync(cache).includes('quince')).toBe(false);
});

test('the text of a PDF is extracted once for each version, and a scan is known as one', async () => {
  const { at, run, pdfText } = vault({ 'a.pdf': 'pear\fplum', 'scan.pdf': '\f' });
  const ask = async ({ call }) => [
    await call('search', { query: 'plum' }),
    await call('search', { query: 'plum', path: 'scan.pdf' }),
  ];
  const first = await run(ask);
  expect(first[0].matches).toMatchObject([{ path: 'a.pdf', page: 2 }]);
  fs.writeFileSync(at('new.png'), 'x');
  await run(async () => undefined);
  fs.rmSync(at('new.png'));
  expect(await run(ask)).toEqual(first);
  expect(pdfText).toHaveBeenCalledTimes(2);
  fs.writeFileSync(at('a.pdf'), 'pear\ftide');
  expect(await run()).toEqual([]);
  expect(pdfText).toHaveBeenCalledTimes(3);
});

test('a damaged cache is rebuilt', async () => {
  const { run, cache } = vault({ 'a.md': 'plum', 'b.md': 'pear' });
  await run();
  const whole = fs.readFileSync(cache);
  const flipped = (at) => whole.map((byte, position) => (position === at ? byte ^ 0x41 : byte));
  const places = [0, 23, whole.indexOf('plum'), whole.lastIndexOf('plum'), whole.length - 1];
  for (const damaged of [...places.map(flipped), ...[0, 100, -32].map((end) => whole.subarray(0, end))]) {
    fs.writeFileSync(cache, damaged);
    expect(await run(undefined, { wait: 0 })).toEqual(['a.md']);
    expect(fs.readFileSync(cache)).toEqual(whole);
  }
});

test('a file of another build is refused', async () => {
  const file = path.join(tempFolder(), 'sections');
  await writeSections(file, 'one', [{ json: 1, bytes: Buffer.from('a') }]);
  expect((await readSections(file, 'two').next().catch(String)).toString()).toMatch(/another key/);
  for await (const section of readSections(file, 'one')) expect(section).toEqual({ json: 1, bytes: Buffer.from('a') });
  expect.assertions(2);
});

test('a cache that cannot be written is done without', async () => {
  const { run, cache, stateDir } = vault({ 'a.md': 'plum' });
  writeFiles(cache, { 'in the way': '' });
  expect([await run(), await run()]).toEqual([['a.md'], ['a.md']]);
  expect(fs.readdirSync(stateDir).filter((name) => name.endsWith('.tmp'))).toEqual([]);
});

test('servers that save at once leave a whole cache, and clear away what a killed one left', async () => {
  const filler = Object.fromEntries([1, 2, 3].map((n) => [`${n}.md`, `word${n} 天气 `.repeat(8000)]));
  const { run, cache, stateDir } = vault({ 'a.md': 'plum', ...filler });
  fs.writeFileSync(`${cache}.killed.tmp`, 'half');
  fs.utimesSync(`${cache}.killed.tmp`, 1000, 1000);
  await Promise.all([run(), run(), run()]);
  expect(fs.readdirSync(stateDir).filter((name) => name.startsWith('index'))).toEqual(['index-cli.bin']);
  const opened = watchOpens();
  expect(await run(found('word2'))).toEqual(['2.md']);
  expect(opened()).toEqual([]);
});

test('the cache is written while the vault is served, and a start that is cut short leaves it alone', async () => {
  const { at, start, cache } = vault({ 'a.md': 'plum' });
  const { gate } = start();
  while (!fs.existsSync(cache)) await setTimeout(50);
  await gate.close();
  const before = fs.readFileSync(cache);
  fs.writeFileSync(at('b.md'), 'plum');
  await start().gate.close();
  expect(fs.readFileSync(cache)).toEqual(before);
});
