import fc from 'fast-check';
import { runAtOnce } from '../../src/base/pace';
import { parseNote } from '../../src/markdown/parse';
import { chunksOf } from '../../src/search/meaning/chunks';

const chunks = (text, path = 'Notes/Pond.md') => runAtOnce(chunksOf({ path, text, note: parseNote(text) }));
const texts = (...args) => chunks(...args).map(({ text }) => text);

const NOTE = [
  '---\ndescription: All about it\nid: 7\n---',
  '# Pond',
  '![badge](https://example.com/a.svg)\nSource: [[Book]]\nThe **café** is by the [[Old mill|mill]], past the long lane. ^id',
  '%% a remark %%',
  '```js\ncode();\n```',
  '## Jobs',
  '- [ ] Weed with [[Ann]] <!-- soon -->\n- [[Tools]]',
].join('\n\n');

test('a chunk is prose, led by the name of its note, with its headings', () => {
  expect(texts(NOTE)).toEqual(['Pond: All about it The café is by the mill, past the long lane. Jobs. Weed with Ann']);
});

test('CRLF, a BOM and NFD change nothing', () => {
  expect(texts(`\uFEFF${NOTE.normalize('NFD').replaceAll('\n', '\r\n')}`)).toEqual(texts(NOTE));
});

test('a note without prose is known by its name and properties', () => {
  expect(texts('---\ngenre: ["[[Sci-fi]]"]\nyear: 1982\n---\n', 'Blade Runner.md')).toEqual(['Blade Runner, Sci-fi']);
  expect(texts('')).toEqual(['Pond']);
});

test('chunks are short and well formed, lie in order, and lose no word of plain prose', () => {
  const word = fc.constantFrom('pond', 'Teich.', '池塘很深。', '🐸x', 'пруд', 'w'.repeat(700));
  const paragraph = fc.array(word, { minLength: 1, maxLength: 200, size: 'large' }).map((words) => words.join(' '));
  const letters = (text) => text.replace(/\P{L}/gu, '');
  const property = fc.property(fc.array(paragraph, { minLength: 1, maxLength: 4 }), (paragraphs) => {
    const note = paragraphs.join('\n\n');
    const made = chunks(note, '1.md');
    expect(made.filter(({ text }) => Buffer.byteLength(text) > 510 || !text.isWellFormed())).toEqual([]);
    const offsets = [0, ...made.flatMap(({ start, end }) => [start, end]), note.length];
    expect(offsets).toEqual(offsets.toSorted((a, b) => a - b));
    expect(letters(made.map(({ text }) => text).join(''))).toBe(letters(note));
  });
  fc.assert(property, { numRuns: 40 });
});
