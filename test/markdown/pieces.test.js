import fc from 'fast-check';
import { decodeInSteps, encodeInSteps, LONG_BYTES, sharedEnd, textOf } from '../../src/base/bytes';
import { runAtOnce } from '../../src/base/pace';
import { contentOf } from '../../src/index/make-entry';
import { namedBlocks } from '../../src/markdown/block-ids';
import { findText } from '../../src/markdown/find-text';
import { hunksOf } from '../../src/markdown/merge/hunks';
import { parseNote } from '../../src/markdown/parse';

const textFrom = (units, maxLength) => fc.string({ unit: fc.constantFrom(...units), minLength: 1, maxLength });
const piece = fc.integer({ min: 1, max: 6 });

test('a text searched in pieces has the matches that it has in one', () => {
  const units = ['a', 'e', 'é', '\u0301', '\u0323', '\r', '\n', '\r\n', '\u1100', '\u1161', '가', '字', '😀', '\u212B'];
  const property = fc.property(textFrom(units, 30), textFrom(units, 2), piece, (text, wanted, size) => {
    expect(runAtOnce(findText(text, wanted, size))).toEqual(runAtOnce(findText(text, wanted)));
  });
  fc.assert(property, { numRuns: 2000 });
});

test('bytes decoded in pieces spell what they do in one, broken ones too', () => {
  const bytes = fc.array(fc.constantFrom(0x61, 0xc3, 0xa9, 0xe2, 0x82, 0xf0, 0x9f, 0xef, 0xbb, 0xbf, 0xff));
  const property = fc.property(
    bytes.map((list) => Buffer.from(list)),
    piece,
    (all, size) => {
      expect(runAtOnce(decodeInSteps(all, size))).toBe(all.toString());
    },
  );
  fc.assert(property, { numRuns: 1000 });
});

test('a long text with half of a surrogate pair reads as its bytes do', () => {
  const bytes = runAtOnce(encodeInSteps(`\uD800${'a'.repeat(LONG_BYTES)}`));
  expect(textOf(bytes)[0]).toBe('\uFFFD');
});

test('the shared end of long bytes is exact', () => {
  const [a, b] = [Buffer.alloc(20_000), Buffer.alloc(15_000)];
  expect(sharedEnd(a, b, 100)).toBe(14_900);
  for (const shared of [12_289, 12_288, 4096, 4095, 0]) {
    b[b.length - 1 - shared] = 1;
    expect(sharedEnd(a, b, 0)).toBe(shared);
  }
});

test('the content of a long note is reused for the same bytes only', () => {
  const file = (tag) => ({ path: 'a.md', bytes: Buffer.from(`${'word\n'.repeat(LONG_BYTES / 4)}#${tag}`) });
  const known = contentOf(file('shared'), undefined);
  expect(contentOf(file('shared'), known)).toBe(known);
  expect(contentOf(file('secret'), known).note.tags).toEqual(['secret']);
});

test('lists that differ far apart have a hunk at each place', () => {
  const before = Array.from({ length: 5000 }, (_, at) => (at % 2 ? '' : `line ${at}`));
  expect(runAtOnce(hunksOf(before, before.with(2, 'new').toSpliced(4990, 1)))).toEqual([
    { start: 2, end: 3, from: 2, to: 3 },
    { start: 4990, end: 4991, from: 4990, to: 4990 },
  ]);
});

test("a note's block ids are those of its named blocks", () => {
  const units = ['\n', '\n', 'a', ' ^x', '^Y', '- ', '> ', '# ', '```', '| a |\n|-|\n', '[[b]]', '%%', '    '];
  const property = fc.property(textFrom(units, 20), (text) => {
    expect(parseNote(text).blockIds ?? []).toEqual(runAtOnce(namedBlocks(text)).map(({ id }) => id));
  });
  fc.assert(property, { numRuns: 1000 });
});
