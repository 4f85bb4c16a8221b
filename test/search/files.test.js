import fs from 'node:fs';
import path from 'node:path';
import { pdfPages } from '../../src/base/pdf';
import { writeFiles } from '../support/folders';
import { openGate } from '../support/gate';
import { standInPdfText } from '../support/host';

const pathsOf = (reply) => reply.matches.map((match) => match.path).sort();
const withPdfs = (options, pdfText = standInPdfText) =>
  openGate({ ...options, host: { configDir: '.obsidian', pdfText } });

describe('plain text files and bases', () => {
  const files = {
    'a.txt': 'one\r\nplum jam\r\n',
    'b.CSV': '\ufefffruit\nplum',
    'c.base': 'filters: fruit == "plum"',
    'd.bin': 'plum',
    'wide.txt': Buffer.from('\ufeffplum', 'utf16le'),
  };

  test('are searched, by line', async () => {
    const { call } = openGate({ files });
    expect(pathsOf(await call('search', { query: 'plum' }))).toEqual(['a.txt', 'b.CSV', 'c.base']);
    expect((await call('search', { query: '/jam$/' })).matches).toMatchObject([{ line: 2, text: 'plum jam' }]);
    expect((await call('search', { query: 'plum', path: 'wide.txt' })).notice).toMatch(/not UTF-8/);
  });

  test('in another encoding are searched as far as they can be, and say so', async () => {
    const { call } = openGate({ files: { 'old.txt': Buffer.from('plum café', 'latin1') } });
    expect(await call('search', { query: 'plum', path: 'old.txt' })).toMatchObject({
      total: 1,
      notice: expect.stringMatching(/not UTF-8/),
    });
  });

  test('follow edits and deletions', async () => {
    const { call } = openGate({ files });
    await call('search', { query: 'plum' });
    await call('edit', { path: 'a.txt', old_text: 'plum', new_text: 'quince' });
    await call('delete', { path: 'b.CSV' });
    expect(pathsOf(await call('search', { query: 'plum' }))).toEqual(['c.base']);
    expect(pathsOf(await call('search', { query: 'quince' }))).toEqual(['a.txt']);
  });
});

describe('PDFs', () => {
  const files = {
    'a.pdf': 'Cover\fThe light-\nhouse stands on\nthe rock.\nIt is tall.\f灯\n台と猫',
    'scan.pdf': '\f',
    'torn.pdf': '\0',
  };

  test.each([
    ['lighthouse', 2, 'The lighthouse stands on the rock.'],
    ['"on the rock"', 2, 'The lighthouse stands on the rock.'],
    ['灯台', 3, '灯台と猫'],
  ])('%s is found across line ends, with its page', async (query, page, text) => {
    const { matches } = await withPdfs({ files }).call('search', { query });
    expect(matches).toEqual([{ path: 'a.pdf', score: expect.any(Number), page, text }]);
  });

  test('one that gives no text says why, and spoils no other search', async () => {
    const { call } = withPdfs({ files });
    expect((await call('search', { query: 'rock', path: 'scan.pdf' })).notice).toMatch(/hold no text/);
    expect((await call('search', { query: 'rock', path: 'torn.pdf' })).notice).toMatch(/damaged or needs a password/);
    expect(await call('search', { query: 'torn' })).toEqual({
      matches: [expect.objectContaining({ path: 'torn.pdf' })],
      total: 1,
    });
  });

  test('each is read once, on the first search, and a hidden one never', async () => {
    const read = jest.fn(standInPdfText);
    const settings = { acl: { readPaths: ['**', '!b.pdf'] } };
    const { call } = withPdfs({ files: { 'a.pdf': 'plum', 'b.pdf': 'plum' }, settings }, read);
    await call('list');
    expect(read).toHaveBeenCalledTimes(0);
    for (const query of ['plum', 'pulm']) expect(pathsOf(await call('search', { query }))).toEqual(['a.pdf']);
    expect(read).toHaveBeenCalledTimes(1);
  });

  test('a file that takes the place of a waiting one is not searched under its entry', async () => {
    const swap = (...args) => {
      if (fs.existsSync(path.join(root, 'Private/c.pdf')))
        fs.renameSync(path.join(root, 'Private/c.pdf'), path.join(root, 'b.pdf'));
      return standInPdfText(...args);
    };
    const { call, root, gate } = withPdfs(
      { files: { 'a.pdf': 'x', 'b.pdf': 'damson', 'Private/c.pdf': 'secret' } },
      swap,
    );
    await call('list');
    gate.catalogue.stale = () => undefined;
    expect(await call('search', { query: 'secret' })).toMatchObject({
      total: 0,
      notice: expect.stringMatching(/not read yet/),
    });
  });

  const drawn = (text, dir) => Array.from(text, (str, x) => ({ str, dir: dir(str), transform: [1, 0, 0, 1, x, 0] }));
  test.each([
    ['Arabic glyphs, from the left', '2031 ﻡﻼﺳ ﻲﻓ', 'في سلام 2031'],
    ['Hebrew words in an English line', 'say םולש or ןכ to them', 'say שלום or כן to them'],
    ['radicals and ligatures', '⽂⻑ oﬃce', '文⻑ office'],
    ['Devanagari as it is drawn', 'यह िबजली और िस्थित', 'यह बिजली और स्थिति'],
    ['Devanagari as it is typed', 'यह बिजली', 'यह बिजली'],
  ])('%s become letters in the order of typing', async (_, glyphs, text) => {
    const items = drawn(glyphs, (glyph) => (/[\p{sc=Arabic}\p{sc=Hebrew}]/u.test(glyph) ? 'rtl' : 'ltr'));
    const document = { numPages: 1, getPage: async () => ({ getTextContent: async () => ({ items }) }) };
    expect((await pdfPages(document, 1, () => false)).pages).toEqual([text]);
  });
});

describe("Obsidian's excluded files", () => {
  const config = (userIgnoreFilters) => ({ '.obsidian/app.json': JSON.stringify({ userIgnoreFilters }) });
  const notes = { 'Attic/Plum.md': 'plum', 'Attic/Deep/a.md': 'plum', 'b.draft.md': 'plum', 'c.md': 'plum' };
  const files = { ...notes, ...config(['attic/', '/\\.DRAFT\\./', '/(/', '', 7]) };

  test.each([
    [{}, ['c.md']],
    [{ query: 'where is the plum' }, ['c.md']],
    [{ query: 'pulm' }, ['c.md']],
    [{ path: 'Attic' }, ['Attic/Deep/a.md', 'Attic/Plum.md']],
    [{ path: 'Attic/Deep' }, ['Attic/Deep/a.md']],
    [{ path: 'b.draft.md' }, ['b.draft.md']],
    [{ query: 'plum path:Attic' }, ['Attic/Deep/a.md', 'Attic/Plum.md']],
    [{ include_excluded: true }, Object.keys(notes).sort()],
  ])('%j', async (args, paths) => {
    expect(pathsOf(await openGate({ files }).call('search', { query: 'plum', ...args }))).toEqual(paths);
  });

  test('a change applies to the next search, and a damaged file excludes nothing', async () => {
    const { call, root } = openGate({ files });
    await call('search', { query: 'plum' });
    for (const [written, total] of [
      [config(['c']), 3],
      [config(null), 4],
      [{ '.obsidian/app.json': '{' }, 4],
    ]) {
      writeFiles(root, written);
      expect(await call('search', { query: 'plum' })).toMatchObject({ total });
    }
  });
});
