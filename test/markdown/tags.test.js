import { parseNote } from '../../src/markdown/parse';
import { carriesTag } from '../../src/markdown/hidden-tags';
import { isTagWithin } from '../../src/markdown/tags';

const carries = (text, tags = ['other', 'private']) => carriesTag(text, parseNote(text), tags);
const yaml = (source) => `---\n${source}\n---\ntext\n`;

test('a tag is within itself and its parents, in any case or normal form', () => {
  expect([isTagWithin('A/b', 'a'), isTagWithin('cafe\u0301', '#CAFÉ')]).toEqual([true, true]);
  expect([isTagWithin('ab', 'a'), isTagWithin('a', 'a/b'), isTagWithin('b/a', 'a')]).toEqual([false, false, false]);
});

test.each(
  [
    '#private',
    '\uFEFF#PRIVATE/tax',
    '%% #private %%',
    '(#private)',
    '#a#b,#private',
    '日記#private。',
    '__#private__',
    '<div>\n#private\n</div>',
    '$5 #private 6$',
    '\t#private',
    `${'- '.repeat(100)}x\n\n#private`,
    '\uFEFF---\r\ntags:\r\n  - Private/x\r\n---\r\n',
    '---\rtags: private\r---\r',
    '---\ntags: [private]\nno end',
    '\n---\ntags: private\n---\n',
    ...[
      'tag: private',
      'Tags: a, private',
      'tags: a private',
      'tags: "#private"',
      'tags: #private',
      'tags:\n  - #private\nb: 1',
      '{"TAG": [["priv\\x61te"]]}',
      'x: &x private\ntag: *x',
      "title: 'open\nkind: PRIVATE",
      'a: 1\na: private',
      `big: ${'x'.repeat(100_000)}\nkind: private`,
    ].map(yaml),
  ].map((text) => [text.slice(0, 50), text]),
)('%j is hidden', (_name, text) => expect(carries(text)).toBe('private'));

test.each([
  'private',
  '#privately #private-ish #private_eye #not/private',
  '`#private`',
  '```\n#private\n```',
  '[[#private]] [a](#private)',
  'https://x.test/#private',
  ...['kind: private', 'tags: [not-private, a/private]\nkind: private', "title: 'open privately"].map(yaml),
])('%j is not hidden', (text) => expect(carries(text)).toBeUndefined());

test('the setting may have a hash, another case or another normal form', () => {
  expect(carries(yaml('tag: prive\u0301'), ['#PRIVÉ'])).toBe('#PRIVÉ');
  expect(carries('#private', [])).toBeUndefined();
});
