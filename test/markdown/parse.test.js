import { LIMITS } from '../../src/base/limits';
import { lineAt, lineSpan } from '../../src/markdown/lines';
import { EMPTY_NOTE, parseNote } from '../../src/markdown/parse';

const targets = (text) => parseNote(text).links.map((link) => link.target);
const headings = (text) => parseNote(text).headings.map(({ level, text }) => `${level} ${text}`);
const cut = (text, { start, end }) => text.slice(start, end);

describe('links', () => {
  test.each([
    ['[[A]] [[ B b |x]] ![[c.png|100]] [[D#H#I|x]] [[#own]]', ['A', 'B b', 'c.png', 'D', '']],
    [
      '[a](A%20b.md) [a](<C d.md> "t") ![](e(1).png) [a](20%.md) [a](f\\_g.md)',
      ['A b.md', 'C d.md', 'e(1).png', '20%.md', 'f_g.md'],
    ],
    ['[a](https://x.test/a.md) [a](mailto:a) [a](//x.test) <https://x.test/[[a]]> [a]() [a](b c.md)', []],
    ['[![i](i.png)](A.md) [![i](j.png)](https://x.test)', ['i.png', 'A.md', 'j.png']],
    ['[a]: A.md "t"\n[b]: <B b.md>\n[c]: https://x.test\n\n[^1]: [[C]]\n\n[d]: not one', ['A.md', 'B b.md', 'C']],
    ['| a |\n|---|\n| [[A\\|x]] ` |\n| [[B#h\\|y]] ` |', ['A', 'B']],
    ['> [!note] [[A]]\n> - [[B]]\n> ```\n> [[no]]\n> ```', ['A', 'B']],
    ['%% [[A]] %%\n\n%%\n\n[[B]]\n%%', ['A', 'B']],
    ['`[[no]]` `` ` [[no]] `` ` [[A]]\n\n    [[no]]\n\n~~~\n[[no]]', ['A']],
    ['$[[no]]$ $$[[no]]$$ $5 [[A]] $6\n$$\n\n[[no]]\n$$ [[B]]', ['A', 'B']],
    ['\\[[no]] [[]] [[a\nb]] [[x [[A]] [[[B]]]', ['A', 'B']],
    ['a <!-- [[no]] --> <b>[[A]]</b>\n\n<div>\n[[no]]\n</div>', ['A']],
    ['[[Cafe\u0301]] [a](Cafe%CC%81.md)', ['Café', 'Café.md']],
    ['- a\n\t- [[A]]\n\t\t- [[B]]', ['A', 'B']],
  ])('%j', (text, want) => expect(targets(text)).toEqual(want));

  test('have exact places in a file with a BOM and CRLF', () => {
    const text =
      '\uFEFF---\r\nup:\r\n  - "[[A|a]]"\r\n  - see [[no]]\r\nm: \'[b](B.md)\'\r\n---\r\nx\r\n![[C#^d]] [e](E.md#F%20g)\r\n';
    expect(
      parseNote(text).links.map((link) => [cut(text, link), link.line, link.subpath, link.embed, link.property]),
    ).toEqual([
      ['[[A|a]]', 3, undefined, false, 'up'],
      ['[b](B.md)', 5, undefined, false, 'm'],
      ['![[C#^d]]', 8, '^d', true, undefined],
      ['[e](E.md#F%20g)', 8, 'F g', false, undefined],
    ]);
  });
});

describe('tags', () => {
  test.each([
    [
      '#idea #idea/big #日記 #2040 [[#idea]] https://example.com/p#idea `#idea`\n\n```css\na { color: #c0ffee }\n```\n',
      ['idea', 'idea/big', '日記'],
    ],
    [
      '#Tag, #TAG. #y1984 a#no \\#no **#bold** _#em_ #🧭 #cafe\u0301 # no',
      ['Tag', 'y1984', 'bold', 'em', '🧭', 'café'],
    ],
    ['# Title #a\n>#b\n\n<span style="color: #fff">#c</span>', ['a', 'b', 'c']],
    ['---\nTags: ["#a", b c, 1999, null]\ntitle: "#no"\n---\n#A #d', ['a', 'b', 'c', 'd']],
  ])('%j', (text, want) => expect(parseNote(text).tags).toEqual(want));
});

test('headings are ATX or underlined, and never in code, maths, comments or quotes', () => {
  expect(headings('# A #\r\nB\r\n===\r\nC\r\n--\r\n## C# ##\r\n####### no\r\n')).toEqual(['1 A', '1 B', '2 C', '2 C#']);
  expect(headings('```\n# no\n```\nx\n$$\na\n=\nb\n$$\n%%\n# no\n%%\n> # no\n\n# A')).toEqual(['1 A']);
  expect(headings('x %% a\n%%\n# A\n%%\n# no\n%%\n$$\n# B')).toEqual(['1 A', '1 B']);
});

test('tasks', () => {
  const text =
    '- [ ] a\r\n  more\r\n\t1. [x] b\r\n> * [🔥] c\r\n\r\n- [ ]\r\n- [x](y)\r\n\r\n[ ] no\r\n```\r\n- [ ] no\r\n```';
  expect(parseNote(text).tasks.map((task) => [task.line, task.status, cut(text, task)])).toEqual([
    [1, ' ', 'a'],
    [3, 'x', 'b'],
    [4, '🔥', 'c'],
    [6, ' ', ''],
  ]);
});

describe('properties', () => {
  const parse = (yaml) => parseNote(`---\n${yaml}\n---\n#body`);

  test('are plain JSON, with dates and placeholders as text', () => {
    const { properties, aliases } = parse(
      'd: 2031-04-09\nt: {{date}} {{time:HH:mm}}\nl: [{{date:MMM D, [W]w}}]\nn: .inf\nid: 12345678901234567890\n007: yes\na: &x [1]\nb: *x\naliases: One, two',
    );
    expect(properties).toEqual({
      ...{ d: '2031-04-09', t: '{{date}} {{time:HH:mm}}', l: ['{{date:MMM D, [W]w}}'], n: '.inf' },
      ...{ id: '12345678901234567890', '007': 'yes', a: [1], b: [1], aliases: 'One, two' },
    });
    expect(aliases).toEqual(['One, two']);
  });

  test('may be named like the keys of every object', () => {
    const { properties } = parse('__proto__: {x: 1}\nconstructor: 2');
    expect(Object.entries(properties)).toEqual([
      ['__proto__', { x: 1 }],
      ['constructor', 2],
    ]);
    expect(properties.x).toBeUndefined();
  });

  const bomb = Array.from({ length: 30 }, (_, i) => `a${i + 1}: &a${i + 1} [*a${i}, *a${i}]`).join('\n');
  const tower = Array.from({ length: 80 }, (_, i) => `a${i + 1}: &a${i + 1} [*a${i}]`).join('\n');
  test.each([
    ['an open quote', "title: 'Soup\nserves: 6", /Invalid YAML at line \d/],
    ['a repeated name', 'a: 1\na: 2', /line 3.*"a" is used twice/],
    ['a list', '- a', /name: value/],
    ['an alias to itself', 'a: &a [*a]', /alias/],
    ['an alias bomb', `a0: &a0 x\n${bomb}`, /longer than/],
    ['a tower of aliases', `a0: &a0 x\n${tower}`, /nest/],
    ['deep brackets', `a: ${'['.repeat(20_000)}${']'.repeat(20_000)}`, /Invalid YAML/],
    ['too much', `a: 1\n#${'x'.repeat(LIMITS.propertiesCharacters)}`, /longer than 100000/],
  ])('with %s give an error and leave the body readable', (_name, yaml, message) => {
    expect(parse(yaml)).toMatchObject({
      properties: {},
      propertiesError: expect.stringMatching(message),
      tags: ['body'],
    });
  });

  test.each([
    ['---\n---', 7],
    ['--- \n# c\n---\nx', 13],
    ['---\na: 1\n', 0],
    ['\n---\na: 1\n---\n', 0],
    ['\uFEFFx', 1],
  ])('%j has none', (text, bodyStart) =>
    expect([parseNote(text).properties, parseNote(text).propertiesError, parseNote(text).bodyStart]).toEqual([
      {},
      undefined,
      bodyStart,
    ]),
  );
});

test('notes share their empty lists', () => {
  expect(parseNote('words').links).toBe(EMPTY_NOTE.links);
});

test('lines', () => {
  const text = 'a\r\nb\n\nc';
  expect([0, 2, 3, 6].map((offset) => lineAt(text, offset))).toEqual([1, 1, 2, 4]);
  expect(
    [
      [1, 1],
      [2, 3],
      [4, Infinity],
      [9, 10],
    ].map((range) => cut(text, lineSpan(text, ...range))),
  ).toEqual(['a\r\n', 'b\n\n', 'c', '']);
});
