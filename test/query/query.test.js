import { schemaOf } from '../../src/tools/arguments';
import { query } from '../../src/tools/query';
import { openGate } from '../support/gate';
import { note, NOW, pathsOf, refusal } from './support';

const BOOKS = `filters: file.hasTag("book")
views:
  - {name: All, order: [year]}
  - {name: Author, filters: list(author).contains(this), order: [year]}
  - {name: Here, order: [formula.here]}
formulas: {here: this.file.name}
`;

test('the listing is small and flat', () => {
  const schema = schemaOf(query.input);
  expect(Buffer.byteLength(query.description + JSON.stringify(schema))).toBeLessThan(900);
  expect(schema.properties.sort).toMatchObject({ type: 'array', items: { type: 'string' } });
  expect(schema.required).toBeUndefined();
});

describe('finding the base', () => {
  let call;
  beforeAll(() => {
    const files = {
      'Bases/Books.base': BOOKS,
      'Bases/C# notes.base': 'filters: year == 1990',
      'Bases/Binary.base': Buffer.from([0xff, 0xfe, 0]),
      'Ann.md':
        '![[Books.base#Author]]\n\n> ```base\n> filters: year < 2000\n> views: [{name: Old}]\n> ```\n\n![[Gone.base]]\n',
      'One.md': note({ author: '[[Ann]]', year: 2001 }, '#book'),
      'Two.md': note({ author: ['[[Bo]]'], year: 1990 }, '#book'),
    };
    ({ call } = openGate({ files }));
  });

  test('a file gives its first view and names the others', async () => {
    expect(await call('query', { base: 'Bases/Books.base' })).toEqual({
      rows: [
        { path: 'One.md', year: 2001 },
        { path: 'Two.md', year: 1990 },
      ],
      total: 2,
      view: 'All',
      views: ['All', 'Author', 'Here'],
    });
  });

  test.each([
    [{ base: 'Bases/Books.base', view: 'author', this: 'Ann.md' }, ['One.md']],
    [{ base: 'Books.base#Author', this: 'Ann' }, ['One.md']],
    [{ base: '![[Books.base#Author]]', this: '[[Ann]]' }, ['One.md']],
    [{ base: 'Bases/C# notes.base' }, ['Two.md']],
    [{ base: 'Ann.md' }, ['One.md']],
    [{ base: 'Ann.md', view: 'block 1' }, ['Two.md']],
    [{ base: 'Ann.md', view: 'Old' }, ['Two.md']],
    [{ base: 'Ann.md', view: 'Books.base#All' }, ['One.md', 'Two.md']],
    [{ base: 'Books.base', filter: 'year < 2000' }, ['Two.md']],
    [{ base: 'Books.base', sort: '["year"]' }, ['Two.md', 'One.md']],
    [{ filter: 'year', sort: 'year', columns: 'year' }, ['Two.md', 'One.md']],
  ])('%j', async (args, paths) => expect(pathsOf(await call('query', args))).toEqual(paths));

  test('this is the base file, or the note that embeds it', async () => {
    const here = async (base) => (await call('query', { base, view: 'Here' })).rows[0]['formula.here'];
    expect([await here('Books.base'), await here('Ann.md')]).toEqual(['Books.base', 'Ann']);
  });

  test.each([
    [{ base: 'Gone.base' }, 'not_found', 'Gone.base'],
    [{ base: 'Ann.md', view: 'Gone.base' }, 'not_found', 'Gone.base'],
    [{ base: 'Ann.md', view: 'Nope' }, 'invalid_argument', 'No view is named "Nope"'],
    [{ base: 'One.md' }, 'invalid_argument', 'holds no base'],
    [{ base: 'Binary.base' }, 'invalid_argument', 'not UTF-8'],
    [{ base: '../x.base' }, 'invalid_path', 'leaves the vault'],
    [{ view: 'All' }, 'invalid_argument', 'Pass "base" too'],
    [{ this: 'Gone.md' }, 'not_found', 'Gone.md'],
    [{ cursor: 'x' }, 'invalid_argument', 'cursor'],
  ])('%j is refused', async (args, code, text) => expect(await call('query', args)).toMatchObject(refusal(code, text)));
});

test('a changed property shows in the very next query', async () => {
  const { call } = openGate({ files: { 'A.md': note({ n: 1 }) } });
  expect((await call('query', { columns: ['n'] })).rows).toEqual([{ path: 'A.md', n: 1 }]);
  await call('set_properties', { path: 'A.md', set: { n: 2 } });
  expect((await call('query', { columns: ['n'] })).rows).toEqual([{ path: 'A.md', n: 2 }]);
});

test('long results are paged without gaps or repeats', async () => {
  const paths = Array.from({ length: 120 }, (_, at) => `${1000 + at}.md`);
  const { call } = openGate({
    files: Object.fromEntries(paths.map((path) => [path, note({ text: 'x'.repeat(200) })])),
  });
  const seen = [];
  let cursor;
  do {
    const page = await call('query', { columns: ['text'], sort: ['file.name DESC'], cursor });
    expect(JSON.stringify(page).length).toBeLessThan(10_500);
    seen.push(...pathsOf(page));
    cursor = page.next_cursor;
  } while (cursor);
  expect(seen).toEqual(paths.toReversed());
});

describe('hidden notes', () => {
  const visible = {
    'Open/Plan.md': note({ cost: 1, a: '[[Secret]]', b: '[[Private/Secret]]', c: '[[Twin]]' }, '![[Hidden.base]]'),
    'Open/Twin.md': note({ cost: 2 }, '[[Plan]]'),
    'Open/Sums.base': 'views: [{order: [], groupBy: {property: file.ext}, summaries: {cost: Sum}}]',
  };
  const hidden = {
    'Private/Secret.md': note({ cost: 100, 'cost-cost': 5 }, '[[Plan]]'),
    'Private/Broken.md': "---\ncost: 'x\n---\n",
    'Private/Hidden.base': 'filters: cost',
    'Twin.md': note({ cost: 1000, tags: ['private'] }, '[[Plan]]'),
  };
  const settings = { acl: { readPaths: ['**', '!Private'], hideTags: ['private'] } };
  const onPlan = (expression) => ({ filter: 'file == this', this: 'Open/Plan.md', columns: [expression] });
  const cell = ({ rows }) => Object.values(rows[0])[1];
  let gates;
  beforeAll(() => {
    const open = (files, chosen) => openGate({ files, settings: chosen, now: () => NOW });
    gates = [open({ ...visible, ...hidden }, settings), open(visible, settings), open({ ...visible, ...hidden })];
  });

  test.each([
    ['backlinks', onPlan('file.backlinks'), cell, ['[[Open/Twin]]']],
    ['asFile()', onPlan('[a.asFile(), a.asFile().properties.cost, c.asFile()]'), cell, [null, null, 'Open/Twin.md']],
    ['file()', onPlan('file("Private/Secret.md")'), cell, null],
    ['link equality', onPlan('[a == b, [a, b].unique().length]'), cell, [false, 2]],
    ['linksTo() and hasLink()', onPlan('[a.linksTo(file), file.hasLink("Secret.md")]'), cell, [false, false]],
    ['names of properties', onPlan('cost-cost'), cell, 0],
    ['rows and warnings', { filter: 'cost > 0' }, ({ total, warnings }) => [total, warnings], [2, undefined]],
    ['summaries', { base: 'Sums.base' }, ({ summaries }) => summaries, { cost: { Sum: 3 } }],
    ['groups', { base: 'Sums.base' }, ({ groups }) => groups.map(({ count }) => count), [1, 2]],
    ['a base by path', { base: 'Private/Hidden.base' }, ({ code }) => code, 'not_found'],
    ['a base by name', { base: 'Hidden.base' }, ({ code }) => code, 'not_found'],
    ['an embedded base', { base: 'Open/Plan.md' }, ({ code }) => code, 'not_found'],
    ['this', { this: 'Private/Secret.md', filter: 'this.cost' }, ({ code }) => code, 'not_found'],
  ])('do not show in %s', async (_, args, pick, expected) => {
    const [withHidden, without, unrestricted] = await Promise.all(gates.map(({ call }) => call('query', args)));
    expect(pick(withHidden)).toEqual(expected);
    expect(JSON.stringify(withHidden)).toBe(JSON.stringify(without));
    expect(pick(unrestricted)).not.toEqual(expected);
  });
});
