import fc from 'fast-check';
import { parseNote } from '../../src/markdown/parse';
import { relink } from '../support/markdown';
import { refusal } from './refusal';

const rename = (text, name, path = 'Map.md') =>
  relink(path, text, ({ target }) => (/^Pond(\.md)?$/.test(target) ? name + target.slice(4) : undefined));

test.each([
  [
    '[[Pond]] [[Pond#Fish|koi]] ![[Pond#^d1]] [p](Pond.md) [[Pondweed]] `[[Pond]]`\n\n| x |\n|---|\n| [[Pond\\|water]] |\n',
    'Big Lake',
    '[[Big Lake]] [[Big Lake#Fish|koi]] ![[Big Lake#^d1]] [p](Big%20Lake.md) [[Pondweed]] `[[Pond]]`\n\n| x |\n|---|\n| [[Big Lake\\|water]] |\n',
  ],
  [
    '\uFEFF> [[ Pond |Pond]]\r\n\r\n[r]: Pond.md#A%20b "Pond"\r\n',
    '../é 5%',
    '\uFEFF> [[ ../é 5% |Pond]]\r\n\r\n[r]: ../é%205%25.md#A%20b "Pond"\r\n',
  ],
  ['[![](Pond)](<Pond.md> "t")', 'a (b', '[![](a%20%28b)](<a (b.md> "t")'],
  [
    '---\na: "[[Pond|x]]" # c\nb: [\'[[Pond]]\']\nc: >-\n  [[Pond]]\nd: Pond\n---\n',
    'Pat\'s "A"',
    '---\na: "[[Pat\'s \\"A\\"|x]]" # c\nb: [\'[[Pat\'\'s "A"]]\']\nc: >-\n  [[Pat\'s "A"]]\nd: Pond\n---\n',
  ],
])('%j to %j', (text, name, want) => expect(rename(text, name)).toBe(want));

test.each([
  ['[[Pond]]', 'a#b'],
  ['[[Pond]]', 'a|b'],
  ['[[Pond]]', 'a]]b'],
  ['[[Pond]]', 'a]'],
  ['[a](Pond)', 'a#b'],
  ['` [[Pond]]', 'a`b'],
])('refuses to spell in %j the name %j', (text, name) =>
  expect(refusal(() => rename(text, name)).message).toMatch(/cannot be written as a link/),
);

test('a canvas changes only in its links', () => {
  const canvas = (file, wiki, markdown) =>
    `\uFEFF{"nodes":[\r\n\t{"id":"Pond", "type":"file","file":"${file}.md","subpath":"#Pond","x":1.50},{"type":"group","background":"${file}"},` +
    `{"type":"text","text":"\\u00e9\\n[[${wiki}|a\\/b]] [p](${markdown}.md) \`[[Pond]]\`"}],"edges":[{"label":"Pond"}],"file":"Pond"}`;
  expect(rename(canvas('Pond', 'Pond', 'Pond'), 'a "b"', 'Map.canvas')).toBe(
    canvas('a \\"b\\"', 'a \\"b\\"', 'a%20\\"b\\"'),
  );
  expect(rename('{"nodes":[{"file":"Pond"}', 'x', 'Map.canvas')).toBe('{"nodes":[{"file":"Pond"}');
});

test('any name either reads back from every form of link or is refused', () => {
  const names = fc.string({
    unit: fc.constantFrom(...'a é%()[]<>&;\'"`$^!*_{},:=?+旅', '&amp;', '%20', '%%', '-->'),
    minLength: 1,
    maxLength: 5,
  });
  const forms = fc.constantFrom(
    '[[Pond]] [[Pond#h]]',
    '[a](Pond) [a](<Pond>) [a](Pond#h "t")',
    '[r]: Pond',
    '---\na: "[[Pond]]"\nb: \'[a](Pond)\'\n---\n',
    '|a|\n|-|\n|[[Pond\\|x]] [a](Pond)|',
  );
  fc.assert(
    fc.property(names, forms, (name, text) => {
      let result;
      try {
        result = rename(text, name);
      } catch (error) {
        expect([error.code, name]).toEqual(['invalid_argument', expect.stringMatching(/[[\]`$<>]|^ | $/)]);
        return;
      }
      expect(parseNote(result).links.map((link) => link.target)).toEqual(parseNote(text).links.map(() => name));
    }),
    { numRuns: 2000 },
  );
});
