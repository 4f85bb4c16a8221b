import { parseNote } from '../../src/markdown/parse';
import { refusal } from './refusal';
import { blocksOf, codeBlocks, findBlock, findSection } from '../support/markdown';

const cut = (text, { start, end }) => text.slice(start, end);

describe('findSection', () => {
  const text = '# Log\n## Notes\na\n### Notes\nb\n# Plan\n## C#: why?\nc\n## x > y\nd\n## Cafe\u0301\ne\n### Deep\nf';
  const section = (name, occurrence) => cut(text, findSection(text, parseNote(text), name, occurrence));

  test.each([
    ['Log > Notes', 'a\n### Notes\nb\n'],
    ['Log#Notes#Notes', 'b\n'],
    ['### Notes', 'b\n'],
    ['Log > ### Notes', 'b\n'],
    ['C#: why?', 'c\n'],
    ['Plan > C#: why?', 'c\n'],
    ['c why', 'c\n'],
    ['x > y', 'd\n'],
    ['Plan>Deep', 'f'],
    ['#Deep', 'f'],
    ['CAFÉ', 'e\n### Deep\nf'],
  ])('%j', (name, want) => expect(section(name)).toBe(want));

  test('refuses an ambiguous name with the candidates', () => {
    expect(refusal(() => section('Notes')).details.candidates).toEqual([
      { occurrence: 1, heading: 'Log > Notes', line: 2 },
      { occurrence: 2, heading: 'Log > Notes > Notes', line: 4 },
    ]);
    expect(section('Notes', 2)).toBe('b\n');
    expect(refusal(() => section('Notes', 3)).message).toMatch(/occurs 2 times/);
  });

  test.each(
    ['Plan > Notes', '# Notes', '???', '#a'.repeat(3), `${'#'.repeat(50_000)}a`].map((name) => [
      name.slice(0, 20),
      name,
    ]),
  )('refuses %j', (_short, name) => {
    expect(refusal(() => section(name)).message).toMatch(/is not in the note/);
  });

  test('caps the candidates', () => {
    const many = '# a\n'.repeat(500);
    for (const name of ['a', 'b'])
      expect(refusal(() => findSection(many, parseNote(many), name)).details.candidates).toHaveLength(20);
  });
});

test.each([
  ['one\ntwo ^id\n', 'one\ntwo'],
  ['- a\n  - b ^ID\n- c', 'b'],
  ['- a\n  $$x$$\n  ^id\n- c', 'a\n  $$x$$'],
  ['- a\n- b\n\n^id', '- a\n- b'],
  ['> [!tip]\n>\n> a\n^id', '> [!tip]\n>\n> a'],
  ['> a\n> ^id', '> a'],
  ['| a |\n|---|\n| b |\n^id', '| a |\n|---|\n| b |'],
  ['```\r\nx\r\n```\r\n^id\r\n', '```\r\nx\r\n```'],
  ['![[a.png]]^id', '![[a.png]]'],
  ['## H ^id', '## H'],
  ['> - a ^id\n> - b', 'a'],
  ['> - a\n> - b ^id', 'b'],
])('the block ^id in %j', (text, want) => expect(cut(text, findBlock(text, '^id'))).toBe(want));

test('blocksOf', () => {
  const text = '---\na: 1\n---\n# H\np\nq\n\n- a\n  - b\n- c\n\n> x\n>\n> - y\n\n| a |\n|---|\n| b |\n\n```\n\n```';
  expect(blocksOf(text).map((span) => cut(text, span))).toEqual([
    '# H',
    'p\nq',
    '- a',
    '- b',
    '- c',
    '> x\n>\n> - y',
    '| a |\n|---|\n| b |',
    '```\n\n```',
  ]);
});

test('codeBlocks', () => {
  expect(codeBlocks('---\r\n---\r\n> ```base \r\n> a:\r\n>   b\r\n> ```\r\n\r\n~~~\r\nopen')).toEqual([
    { info: 'base', content: 'a:\n  b\n', line: 3 },
    { info: '', content: 'open', line: 8 },
  ]);
});
