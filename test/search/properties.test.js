import fc from 'fast-check';
import { matchExactly } from '../../src/search/exact';
import { ANY_CASE, SAME_CASE } from '../../src/search/fold';
import { Needle } from '../../src/search/needle';
import { Passage } from '../../src/search/passage';
import { runAtOnce } from '../../src/base/pace';
import { Library } from './support';

const WORDS = ['cat', 'cats', 'cart', 'catalog', 'dog', 'dig', 'a', 'plum', 'plums', 'lighthouse', 'lighthorse'];
const word = fc.oneof(fc.constantFrom(...WORDS), fc.stringMatching(/^ca[a-m]t?$/));
const words = (maxLength, from = word) => fc.array(from, { minLength: 1, maxLength }).map((list) => list.join(' '));
const richWord = fc.oneof(word, fc.constantFrom('天气', '天', '气很好', 'Café', '#cat', '[[dog]]', 'cat-dog'));
const line = fc.tuple(fc.constantFrom('', '', '# ', '- [ ] ', '\n'), words(5, richWord)).map((parts) => parts.join(''));
const properties = fc.oneof(
  fc.constant(''),
  words(2).map((alias) => `---\naliases: [${alias}]\n---\n`),
);
const text = fc.tuple(properties, fc.array(line, { maxLength: 5 })).map(([top, lines]) => top + lines.join('\n'));
const path = fc.tuple(fc.constantFrom('', 'x/'), words(2), fc.constantFrom('.md', '.md', '.md', '.png'));
const file = fc.tuple(
  path.map((parts) => parts.join('')),
  text,
);
const files = fc.uniqueArray(file, { selector: ([name]) => name, maxLength: 14, size: 'max' });

const operand = fc.oneof(
  richWord,
  words(2).map((phrase) => `"${phrase}"`),
  fc.constantFrom('ca', 'lig', '/ca.t/', 'tag:cat', '[aliases:cat]', 'file:cat', 'line:(cat dog)', 'task:ca', '-dog'),
);
const query = fc.oneof(
  words(3, operand),
  words(4, fc.oneof(word, fc.constantFrom('caz', 'cazt', 'lihgthouse', 'plmu', 'zzz', '天气很'))),
  fc.tuple(operand, operand, operand).map(([a, b, c]) => `${a} OR (${b} -(${c}))`),
);
const queries = fc.array(query, { minLength: 6, maxLength: 6 });

async function expectSameReplies(a, b, asked) {
  for (const one of asked) expect(JSON.stringify(await a.search(one))).toBe(JSON.stringify(await b.search(one)));
}

test('hidden files, ids and the order of adding change no reply', async () => {
  const property = fc.asyncProperty(
    files,
    files,
    fc.infiniteStream(fc.nat()),
    queries,
    (shown, other, order, asked) => {
      const all = [...shown, ...other.map(([name, content]) => [`hidden/${name}`, content])];
      const shuffled = all.map((one) => [order.next().value, one]).sort(([a], [b]) => a - b);
      return expectSameReplies(new Library(shuffled.map(([, one]) => one)), new Library(shown), asked);
    },
  );
  await fc.assert(property, { numRuns: 200 });
});

test('the best few matches and the total are those of the whole ranking', async () => {
  const property = fc.asyncProperty(files, queries, fc.integer({ min: 1, max: 4 }), async (all, asked, wanted) => {
    const library = new Library(all);
    for (const one of asked) {
      const [few, whole] = [await library.results(one, '', { wanted }), await library.search(one)];
      const { notice, total } = few;
      expect({ notice, total, matches: await few.matches(0, wanted) }).toEqual({
        ...whole,
        matches: whole.matches.slice(0, wanted),
      });
    }
  });
  await fc.assert(property, { numRuns: 200 });
});

test('phrasings that are fused are ranked whole, however few matches are wanted', async () => {
  const library = new Library({ 'a.md': 'cat cat', 'b.md': 'cat cat', 'c.md': 'cat dog', 'd.md': 'dog dog' });
  const results = await library.results('cat', '', { also: ['dog'], wanted: 1 });
  expect([results.total, (await results.matches(0, 1))[0].path]).toEqual([4, 'c.md']);
});

test('hidden words do not use up the respellings that are tried', async () => {
  const shown = { 'a.md': 'caz' };
  const hidden = { 'hidden/b.md': Array.from('abcdefghijklm', (letter) => `ca${letter}`).join(' ') };
  const library = new Library({ ...hidden, ...shown });
  expect(await library.ranked('cax')).toEqual(['a.md']);
  await expectSameReplies(library, new Library(shown), ['cax', 'cab', 'ca']);
});

test('after any changes, and a compaction, the index answers as a fresh one', async () => {
  const changes = fc.array(fc.tuple(fc.nat(), fc.option(text, { freq: 3 })), { maxLength: 20 });
  const filler = Array.from({ length: 21_000 }, (_, number) => `ca${number}`).join(' ');
  const compacts = fc.nat(7).map((number) => number === 0);
  const property = fc.asyncProperty(files, changes, compacts, queries, async (start, steps, compact, asked) => {
    const library = new Library(start);
    const now = new Map(start);
    for (const [position, [pick, content]] of steps.entries()) {
      const name = start[pick % start.length]?.[0] ?? 'new.md';
      if (content === null) (library.drop(name), now.delete(name));
      else (library.put(name, content), now.set(name, content));
      if (compact && position === steps.length >> 1) (library.put('big.md', filler), library.drop('big.md'));
    }
    await expectSameReplies(library, new Library([...now]), asked);
    expect(library.index.size.terms).toBeLessThan(1000);
  });
  await fc.assert(property, { numRuns: 100 });
});

test('a passage finds the lines that hold a word or phrase once each is folded', () => {
  const unit = fc.constantFrom('ca', 'T', 't', 'cat', 'A', ' ', '  ', '\t', '\r', '\r\n', '\n', '\n');
  const saved = fc.oneof(fc.string({ unit }), fc.string({ unit: fc.oneof(unit, fc.constantFrom('á', 'æ', '\u00ad')) }));
  const sought = fc.constantFrom('cat', 'caT', 'a', 'cat a', 'ae');
  const property = fc.property(saved, sought, fc.boolean(), fc.boolean(), (text, source, quoted, matchCase) => {
    const needle = new Needle(source, quoted, matchCase);
    const folding = matchCase ? SAME_CASE : ANY_CASE;
    const lines = [...text.matchAll(/[^\n]+/g)].filter(([one]) => runAtOnce(needle.search(folding.text(one))) >= 0);
    const starts = lines.map(({ index }) => index);
    expect(runAtOnce(new Passage(text).linesWith({ kind: 'text', needle }, Infinity))).toEqual(starts);
    expect([...new Passage(text).linesNear(needle, [needle])]).toEqual(expect.arrayContaining(starts));
    expect(runAtOnce(new Passage(text).contains(needle))).toBe(starts.length > 0);
  });
  fc.assert(property, { numRuns: 3000 });
});

describe('the index leaves out no file that the matcher takes', () => {
  async function expectAgreement(notes, source) {
    const library = new Library(notes);
    const expected = (await matchExactly(source, [...library.entries.values()])).map((entry) => entry.path);
    expect([source, await library.exact(source)]).toEqual([source, expected.sort()]);
  }
  const named = (texts) => texts.map((content, number) => [`${number}.md`, content]);

  test('for a regular expression', async () => {
    const bit = fc.constantFrom(
      'cat',
      'CAT',
      'dog',
      's',
      'é',
      'e\u0301',
      '天气',
      'ｶ',
      'ﾞ',
      ' ',
      '41',
      'A',
      'x'.repeat(47),
    );
    const atom = fc.oneof(bit, bit, fc.constantFrom('.', '\\s', '\\x41', '\\u0041', '[dog]', '[\\]cat]'));
    const repeat = fc.constantFrom('', '', '', '?', '*', '+', '{0,2}', '{2}', '+?');
    const { pattern } = fc.letrec((tie) => ({
      pattern: fc
        .array(fc.tuple(tie('part'), repeat), { minLength: 1, maxLength: 3 })
        .map((all) => all.flat().join('')),
      part: fc.oneof(
        { maxDepth: 2 },
        atom,
        fc
          .tuple(fc.constantFrom('(', '(?:'), tie('pattern'), fc.option(atom))
          .map(([open, a, b]) => `${open}${a}${b ? `|${b}` : ''})`),
      ),
    }));
    const texts = fc.array(
      fc.array(bit, { maxLength: 5 }).map((bits) => bits.join('')),
      { minLength: 25, maxLength: 25 },
    );
    const property = fc.asyncProperty(texts, pattern, (all, source) => {
      fc.pre(source.length < 150);
      return expectAgreement(named(all), `/${source}/`);
    });
    await fc.assert(property, { numRuns: 300 });
  });

  test.each([
    '[kind]',
    '-[kind]',
    '[kind:café]',
    '[kind:(plum -fig)]',
    '[kind:null]',
    '[size:16]',
    '[kind:true]',
    'match-case:[Kind]',
    'tag:work',
    '-tag:work/late',
    'line:(plum tag:work)',
    'path:1.m OR file:2',
  ])('for %s', async (source) => {
    const tops = [
      'kind: "Caf\\u00e9"',
      'Kind: [plum, fig]',
      'kind:',
      'size: 0x10',
      'kind: True',
      'tags: [Work/Late]',
      'tags: worker',
    ];
    await expectAgreement(named(tops.map((top) => `---\n${top}\n---\nplum kind`)), source);
  });
});

describe('against a naive matcher', () => {
  const leaf = fc.oneof(
    fc.oneof(word, fc.constantFrom('ca', 'c', 'plu')).map((one) => ({
      source: one,
      holds: (content) => new RegExp(`\\b${one}${one.length > 1 ? '' : '\\b'}`).test(content),
    })),
    words(2).map((one) => ({ source: `"${one}"`, holds: (content) => new RegExp(`\\b${one}\\b`).test(content) })),
    fc.constantFrom('天', '天气', '气很好', '好天').map((one) => ({ source: one, holds: (all) => all.includes(one) })),
  );
  const { tree } = fc.letrec((tie) => ({
    tree: fc.oneof(
      { maxDepth: 3 },
      leaf,
      tie('tree').map((a) => ({ source: `-(${a.source})`, holds: (...given) => !a.holds(...given) })),
      fc.tuple(tie('tree'), tie('tree'), fc.boolean()).map(([a, b, both]) => ({
        source: `(${a.source} ${both ? '' : 'OR '}${b.source})`,
        holds: (...given) => [a, b][both ? 'every' : 'some']((part) => part.holds(...given)),
      })),
      tie('tree').map((a) => ({
        source: `line:(${a.source})`,
        holds: (content) => content.split('\n').some((one) => a.holds(one)),
      })),
    ),
  }));
  const plainText = fc.array(words(4, fc.oneof(word, fc.constantFrom('天气很好', '气很', '很好'))), { minLength: 1 });

  test('the same files match', async () => {
    const property = fc.asyncProperty(fc.array(plainText), fc.array(tree, { minLength: 5 }), async (texts, trees) => {
      const notes = texts.map((lines, number) => [`${number}.md`, lines.join('\n')]);
      const library = new Library(notes);
      for (const { source, holds } of trees) {
        const expected = notes.filter(([, content]) => holds(content)).map(([name]) => name);
        expect([source, await library.exact(source)]).toEqual([source, expected.sort()]);
      }
    });
    await fc.assert(property, { numRuns: 150 });
  });
});
