import { refusal } from './refusal';
import { appendText, replaceBlock, replaceSection, replaceText } from '../support/markdown';

describe('appendText', () => {
  const trip = '# Trip\n\n## Покупки\n- tea\n\n## Route\nNorth.\n';
  const withRice = '# Trip\n\n## Покупки\n- tea\n- rice\n\n## Route\nNorth.\n';
  test.each([
    [trip, '- rice', { heading: 'Покупки' }, withRice],
    [trip, '- rice\n', { heading: '## Покупки' }, withRice],
    ['## Pack\n- hat\n## Leave\n- desk\n', '- map', { heading: 'Pack' }, '## Pack\n- hat\n- map\n## Leave\n- desk\n'],
    ['', 'a\r\nb', {}, 'a\r\nb'],
    ['p\n', 'q', {}, 'p\nq\n'],
    ['p', 'q', {}, 'p\nq'],
    ['p', '', {}, 'p'],
    ['a\nb\r\n', 'c\nd', {}, 'a\nb\r\nc\r\nd\r\n'],
    ['\uFEFFa\r\n', 'b', { position: 'start' }, '\uFEFFb\r\na\r\n'],
    ['---\na: 1\n---', 'b', { position: 'start' }, '---\na: 1\n---\nb'],
    ['# A\n\n# B', 'x', { heading: 'A' }, '# A\nx\n\n# B'],
    ['# A\r\n# B', 'x', { heading: 'B' }, '# A\r\n# B\r\nx'],
    ['# A\nold  \n', 'x', { heading: 'A', position: 'start' }, '# A\nx\nold  \n'],
    ['# A\nB\n===\n', 'x', { heading: 'A' }, '# A\nx\n\nB\n===\n'],
  ])('%j + %j %j', (text, content, options, want) => expect(appendText(text, content, options)).toBe(want));

  test('refuses a missing heading with the real ones', () => {
    const { candidates } = refusal(() => appendText(trip, 'x', { heading: 'Budget' })).details;
    expect(candidates.map(({ heading }) => heading)).toEqual(['Trip', 'Trip > Покупки', 'Trip > Route']);
  });
});

describe('replaceText', () => {
  test('takes an id that ends a table cell for none, as the parser does', () => {
    expect(refusal(() => replaceText('a | b\nrule\nc | d ^id\n', 'rule', '-|-')).message).toMatch(/its id \^id/);
  });

  const dollars = "$$e=mc^2$$ and $& and $' and $` and $1";
  test.each([
    ['top\nSLOT\nbottom\n', 'SLOT', dollars, {}, `top\n${dollars}\nbottom\n`],
    ['top\nSLOT\nbottom\n', 'SLOT', dollars, { all: true }, `top\n${dollars}\nbottom\n`],
    ['precious words\n', 'precious ', '', {}, 'words\n'],
    [
      'Oil chain.\r\nPump tyres.\r\n',
      'Oil chain.\nPump tyres.',
      'Oil chain.\nCheck brakes.',
      {},
      'Oil chain.\r\nCheck brakes.\r\n',
    ],
    ['x\r\nx\nx', 'x', 'a\nb', { all: true }, 'a\r\nb\r\na\nb\na\nb'],
    ['e\u0301 cafe\u0301 e\u0301', 'café', 'tea', {}, 'e\u0301 tea e\u0301'],
    ['café', 'e\u0301', 'e', {}, 'cafe'],
    [`${'한글'.normalize('NFD')} \u212B`, '글 Å', '!', {}, `${'한'.normalize('NFD')}!`],
    ['aaaa', 'aa', 'b', { occurrence: 2 }, 'aab'],
    ['aaaaa', 'aa', 'b', { all: true }, 'bba'],
  ])('%j: %j to %j %j', (text, old, next, options, want) => expect(replaceText(text, old, next, options)).toBe(want));

  test.each([
    ['a\na', 'a', {}, /occurs 2 times/],
    ['aaa', 'aa', {}, /occurs 2 times/],
    ['a', 'a', { occurrence: 2 }, /no occurrence 2/],
    ['a', 'b', { all: true }, /not in the file/],
    ['cafe\u0301', 'cafe', {}, /not in the file/],
    ['a', '', {}, /empty/],
    ['🧭', '\uD83E', {}, /surrogate/],
    ['a', 'a', { all: true, occurrence: 1 }, /not both/],
  ])('refuses %j: %j %j', (text, old, options, message) =>
    expect(refusal(() => replaceText(text, old, 'x', options)).message).toMatch(message),
  );

  test('refuses to break properties, but lets broken ones be mended in steps', () => {
    expect(refusal(() => replaceText('---\na: 1\n---\n', '1', '[')).message).toMatch(/break.*Invalid YAML/);
    expect(refusal(() => replaceText('---\na: 1\n---\n', '1\n---', '1')).message).toMatch(/closing/);
    expect(replaceText('---\na: [[\n---\n', '[[', '[')).toBe('---\na: [\n---\n');
  });

  test('refuses to build an oversized result', () => {
    expect(refusal(() => replaceText('a'.repeat(1000), 'a', 'b'.repeat(100_000), { all: true })).code).toBe(
      'too_large',
    );
  });
});

test.each([
  [
    '## A\nRun:\n```sh\n## fetch\nmake\n```\n~~~\n# other\n~~~\nThen wait.\n\n## Usage\nGo.\n',
    'Nothing to do.',
    '## A\nNothing to do.\n\n## Usage\nGo.\n',
  ],
  ['# A\r\n\r\nold\r\n## Sub\r\n\r\n# B', '\nx\ny  \n\n', '# A\r\n\r\nx\r\ny  \r\n\r\n# B'],
  ['# A\n# B', 'x', '# A\nx\n# B'],
  ['# A', 'x', '# A\nx'],
  ['# A\nold', 'x\n', '# A\nx'],
  ['# A\n\nold\n\n# B', '', '# A\n\n# B'],
])('replaceSection %j with %j', (text, content, want) => expect(replaceSection(text, 'A', content)).toBe(want));

describe('replaceBlock', () => {
  test.each([
    ['Café ☕ ^intro\n\n> slow\n> and long\n\n^id\n\nEnd.\n', '> brief', 'Café ☕ ^intro\n\n> brief\n\n^id\n\nEnd.\n'],
    ['old ^id\r\n', 'a\nb\n', 'a\r\nb ^id\r\n'],
    ['old ^id', 'new ^id', 'new ^id'],
    ['![[a]]^id', 'new', 'new ^id'],
    ['- [x] old ^id', 'new', '- [x] new ^id'],
    ['- [x] old ^id', '[ ] new', '- [ ] new ^id'],
    ['- a\n  - old ^id', '- new', '- a\n  - new ^id'],
  ])('%j with %j', (text, content, want) => expect(replaceBlock(text, 'id', content)).toBe(want));

  test.each(['cell', 'code'])('refuses an id in a %s', (id) => {
    const text = '| k | v |\n|---|---|\n| oak | 3 ^cell |\n\n```\nlet n ^code\n```\n';
    expect(refusal(() => replaceBlock(text, id, 'x')).message).toMatch(/is not in the note/);
  });

  test('refuses a repeated id, and text that would lose the id', () => {
    expect(refusal(() => replaceBlock('a ^id\n\nb ^id', 'id', 'x')).details.candidates).toHaveLength(2);
    expect(refusal(() => replaceBlock('a ^id', 'id', '```\nx\n```')).message).toMatch(/cut off/);
  });
});
