import fc from 'fast-check';
import { GateError } from '../../src/base/errors';
import { codeFinder } from '../../src/markdown/code';
import { RULES } from '../../src/markdown/code-plugins';
import { lineAt } from '../../src/markdown/lines';
import { parseNote } from '../../src/markdown/parse';
import { editProperties } from '../../src/markdown/properties-edit';
import { carriesTag } from '../../src/markdown/hidden-tags';
import { atOnce } from '../support/at-once';
import { appendText, blocksOf, relink, replaceBlock, replaceSection, replaceText } from '../support/markdown';

const PIECES = [
  ...[
    '\n',
    '\n',
    '\n',
    '\n\n',
    '\r\n',
    ' ',
    '  ',
    '\t',
    '---\n',
    '===\n',
    '# H\n',
    '## ',
    '> ',
    '- ',
    '1. ',
    '[ ] ',
    '```',
    '`',
    '$$',
    '$',
    '%%',
    '<!--',
    '-->',
    '<div>',
  ],
  ...[
    '[[',
    ']]',
    '[[Old]]',
    '[a](Old)',
    '[r]: Old\n',
    '[',
    '](',
    ')',
    '!',
    '|',
    '|-|\n',
    '\\',
    ' #tag',
    ' ^id\n',
    'a',
    'k: ',
    'l: ',
    '"',
    '&x ',
    '*x',
    '{',
    '}',
    ',',
    '? ',
    'e\u0301',
    '🧭',
  ],
];
const soup = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 30, size: 'max' });
const notes = fc.oneof(
  soup,
  fc
    .tuple(fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 5 }), soup)
    .map(([yaml, body]) => `\uFEFF---\nk: ${yaml}\n---\n${body}`),
);
const runnableCode = atOnce(codeFinder([...RULES.keys()].map((id) => ({ id, settings: () => undefined }))));
const numRuns = Number(process.env.RUNS ?? 1000);
const forAnyNote = (check) => fc.assert(fc.property(notes, check), { numRuns });

function unlessRefused(edit, check) {
  let result;
  try {
    result = edit();
  } catch (error) {
    if (error instanceof GateError) return;
    throw error;
  }
  check(result);
}

test('every place that a parse reports is right', () => {
  forAnyNote((text) => {
    const note = parseNote(text);
    for (const { start, line } of [...note.links, ...note.headings, ...note.tasks])
      expect(line).toBe(lineAt(text, start));
    for (const { start, end } of note.links) expect(text.slice(start, end)).toMatch(/^!?\[/);
    const edges = blocksOf(text).flatMap(({ start, end }) => [start, end]);
    expect(edges).toEqual(edges.toSorted((a, b) => a - b));
    if (note.tags.includes('tag')) expect(carriesTag(text, note, ['TAG'])).toBe('TAG');
  });
});

test('CRLF reads like LF', () => {
  const shape = (text) =>
    JSON.stringify(parseNote(text), (key, value) =>
      /^(start|end|bodyStart|propertiesError)$/.test(key) ? undefined : value,
    );
  forAnyNote((text) => expect(shape(text.replace(/\r?\n/g, '\r\n'))).toBe(shape(text.replaceAll('\r', ''))));
});

test('relinking changes those links and nothing else', () => {
  forAnyNote((text) => {
    const result = relink('a.md', text, ({ target }) => (target === 'Old' ? 'New' : undefined));
    expect(result.replaceAll('New', 'Old')).toBe(text);
    expect(parseNote(result).links.map(({ target }) => target)).toEqual(
      parseNote(text).links.map(({ target }) => (target === 'Old' ? 'New' : target)),
    );
  });
});

test('an edit is refused or keeps the rest of the note', () => {
  forAnyNote((text) => {
    const note = parseNote(text);
    const squeezed = (result) => result.replace(/ZZ|[\r\n]/g, '');
    for (const options of [{}, { position: 'start' }, { heading: 'H', occurrence: 1 }]) {
      unlessRefused(
        () => appendText(text, 'ZZ', options),
        (result) => expect([squeezed(result), /^\uFEFF?ZZ$/m.test(result)]).toEqual([squeezed(text), true]),
      );
    }
    for (const edit of [() => replaceSection(text, 'H', 'ZZ', 1), () => replaceBlock(text, 'id', 'ZZ', 1)]) {
      unlessRefused(edit, (result) => {
        const [before, after] = result.split('ZZ');
        expect([text.startsWith(before.trimEnd()), text.endsWith(after.trimStart())]).toEqual([true, true]);
      });
    }
    unlessRefused(
      () => replaceText(text, 'a', 'ZZ', { all: true }),
      (result) => expect(result).toBe(text.replaceAll('a', 'ZZ')),
    );
    for (const changes of [{ set: { k: [1], z: 1 } }, { add: { k: 1 } }, { remove: ['k'] }]) {
      unlessRefused(
        () => editProperties(text, changes),
        (result) => expect(result.slice(parseNote(result).bodyStart)).toBe(text.slice(note.bodyStart)),
      );
    }
  });
});

// Work that grew with the square of these inputs would outlast the test's time limit.
test.each([
  'é\n',
  '[[',
  '[a](',
  '[a](<',
  '](b "',
  '[[a]]',
  '`a``b',
  '>',
  '> ',
  '- ',
  '> # h\nlazy\n',
  '$$\n\n- ',
  '%%\n',
  '$a ',
  'a<!--',
  '<a b=',
  '#',
  '#a',
  '_',
  ' ',
  '\n',
  '|a',
  '```js\n',
  '~~~',
  '<%',
  '<code>',
  '\u0301\u0323',
  '# a\n',
  'a ^b\n\n',
  '`$= ',
  '&',
])('%j, many times over, is read to the end', (piece) => {
  const text =
    `x${piece.repeat(Math.ceil(200_000 / piece.length))}\n\n`.slice(piece.trim() === '' ? 0 : 1) + '\n````\n';
  const whole = `[[Old]] #tag\n\n${text}`;
  const note = parseNote(whole);
  expect(note.links[0].target).toBe('Old');
  expect(carriesTag(whole, note, ['none'])).toBeUndefined();
  expect(relink('a.md', whole, ({ target }) => (target === 'Old' ? 'New' : undefined))).toBe(
    whole.replace('Old', 'New'),
  );
  expect(replaceText(whole, 'Old', 'New')).toBe(whole.replace('Old', 'New'));
  expect(runnableCode('a.md', `<% 1 %>${whole}`)).toContain('<% 1 %>');
});

test('text after nesting past the limit is still read', () => {
  const lazy = `${'>'.repeat(5000)} [[A]]\n${'a\n'.repeat(100_000)}\n${'- '.repeat(5000)}[[B]]\n\n[[C]]`;
  expect(parseNote(lazy).links.map(({ target }) => target)).toEqual(['A', 'B', 'C']);
});
