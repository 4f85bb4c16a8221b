import fc from 'fast-check';
import { note, NOW, pathsOf, refusal, vaultOf } from './support';

const shelf = vaultOf({
  'a.md': note({ price: 4, kind: 'tea', done: true, day: '2031-01-01' }, '#book'),
  'b.md': note({ price: 10, kind: 'jam', done: false, day: '2031-01-11' }, '#book #old'),
  'c.md': note({ price: 1, kind: 'tea', done: true }, '#old'),
  'd.md': note({ price: 'free' }),
  'e.png': '',
});

describe('filters', () => {
  test.each([
    ['', 'abcde'],
    ['filters: price > 3', 'ab'],
    ['filters: {and: [file.hasTag("book"), price > 5]}', 'b'],
    ['filters: {or: [price == 1, {and: [file.hasTag("book"), done]}]}', 'ac'],
    ['filters: {not: [file.hasTag("book"), file.hasTag("old")]}', 'de'],
    ['filters: {or: []}', 'abcde'],
    ['filters: kind == "tea"\nviews: [{filters: {and: [price > 1]}}]', 'a'],
    ['filters: not(empty(note.day))', 'ab'],
    ['\uFEFFfilters:\r\n  and:\r\n    - done\r\n', 'ac'],
  ])('%j', async (yaml, expected) => {
    expect(
      pathsOf(await shelf.base(yaml))
        .map((path) => path[0])
        .join(''),
    ).toBe(expected);
  });

  test('a value of the wrong type leaves out its own file only, with a warning', async () => {
    const result = await shelf.base('filters: {not: [price.round() > 3]}');
    expect(pathsOf(result)).toEqual(['c.md', 'e.png']);
    expect(result.warnings).toEqual([
      '"price.round() > 3" has no value in "d.md": type string has no function round().',
    ]);
  });

  test.each([
    ['filters: [', 'not valid YAML'],
    ['- a', 'not a valid base'],
    ['views: [{limit: many}]', 'views.0.limit'],
    ['views: [{sort: [{property: a, direction: UP}]}]', 'views.0.sort.0.direction'],
    ['filters: {xor: [a]}', '"and", "or" and "not"'],
    ['filters: {and: [a], or: [b]}', '"and", "or" and "not"'],
    ['formulas: {a: formula.b, b: "if(false, formula.a)"}\nfilters: formula.a', '"a" -> "b" -> "a"'],
    ['formulas: {a: this.formula.a}\nviews: [{order: [formula.a]}]', 'cycle'],
    ['filters: "false"\nformulas: {a: nope()}\nviews: [{order: [formula.a]}]', '"nope"'],
    ['views: [{summaries: {price: Mode}}]', 'No summary is named "Mode"'],
  ])('%j is refused', (yaml, text) =>
    expect(shelf.base(yaml, { self: 'a.md' })).rejects.toMatchObject(refusal('invalid_argument', text)),
  );
});

describe('properties', () => {
  const vault = vaultOf(
    {
      'a.md':
        '\uFEFF---\r\nStatus: open\r\nCafe\u0301: 1\r\ndue-date: 2031-03-01\r\ndue date: x\r\ncode: 2031-03-01\r\n---\r\n',
      'b.md': '---\nstatus: open\ntags: "#x"\nup: "[A](a.md)"\n---\n',
      'broken.md': "---\nstatus: 'open\n---\n",
    },
    { propertyTypes: { code: 'text' } },
  );

  test('names match in any case and normal form, and invalid YAML is reported', async () => {
    const result = await vault.query({ filter: 'status == "open"' });
    expect(pathsOf(result)).toEqual(['a.md', 'b.md']);
    expect(result.warnings).toEqual([expect.stringMatching(/invalid YAML.*"broken.md"/)]);
    expect(await vault.paths('caf\u00e9 == 1')).toEqual(['a.md']);
  });

  test('names with hyphens and spaces', async () => {
    expect(await vault.paths('due-date.month == 3 && note["due date"] == "x"')).toEqual(['a.md']);
    expect(await vault.paths('note.due-date == this.due-date', { self: 'a.md' })).toEqual(['a.md']);
    const { rows } = await vault.base('views: [{order: [due date, note.due-date]}]');
    expect(rows[0]).toEqual({ path: 'a.md', 'due date': 'x', 'note.due-date': '2031-03-01' });
  });

  test('declared text is not read as a date, a Markdown link is text, and a lone tag is a list', async () => {
    expect(await vault.value('code.isType("string")')).toBe(true);
    expect(await vault.value('[up.isType("string"), tags]', 'b.md')).toEqual([true, ['x']]);
  });
});

describe('views', () => {
  const yaml = `
formulas: {double: price * 2, label: '"£" + formula.double', unused: nope()}
views:
  - {name: Cheap, filters: price < 5, order: [file.name, formula.label, formula.gone]}
  - {name: 2031, limit: 2, sort: [{column: note.price, direction: ASC}]}`;

  test('the first is the default, and formulas build on each other', async () => {
    expect(await shelf.base(yaml)).toEqual({
      rows: [
        { path: 'a.md', 'file.name': 'a', 'formula.label': '£8', 'formula.gone': null },
        { path: 'c.md', 'file.name': 'c', 'formula.label': '£2', 'formula.gone': null },
      ],
      total: 2,
      warnings: [expect.stringContaining('no such formula')],
    });
  });

  test('by name, with the limit applied after the sort', async () => {
    expect(pathsOf(await shelf.base(yaml, { view: '2031' }))).toEqual(['c.md', 'a.md']);
    await expect(shelf.base(yaml, { view: 'Dear' })).rejects.toMatchObject({
      details: { candidates: ['Cheap', '2031'] },
    });
  });

  const grouped = (more = '') =>
    `views: [{order: [], groupBy: {property: kind, direction: DESC}, sort: [{property: price}], summaries: {price: Sum}${more}}]`;

  test('groups keep their rows together, and a page tells of its own groups', async () => {
    const all = await shelf.base(grouped());
    expect(all.rows.map(({ path, kind }) => `${path} ${kind}`)).toEqual([
      'c.md tea',
      'a.md tea',
      'b.md jam',
      'd.md null',
      'e.png null',
    ]);
    expect(all.groups).toEqual([
      { value: 'tea', count: 2, summaries: { price: { Sum: 5 } } },
      { value: 'jam', count: 1, summaries: { price: { Sum: 10 } } },
      { value: null, count: 2, summaries: { price: { Sum: 0 } } },
    ]);
    expect((await shelf.base(grouped(), { offset: 2, limit: 1 })).groups).toEqual([all.groups[1]]);
  });

  test('groupOrder picks and orders groups', async () => {
    expect(pathsOf(await shelf.base(grouped(', groupOrder: [null, jam]')))).toEqual(['d.md', 'e.png', 'b.md']);
  });

  test.each([
    ['price', 'Average', 5],
    ['price', 'Min', 1],
    ['price', 'Max', 10],
    ['price', 'Sum', 15],
    ['price', 'Range', 9],
    ['price', 'Median', 4],
    ['price', 'Stddev', Math.sqrt(14)],
    ['day', 'Earliest', '2031-01-01'],
    ['day', 'Latest', '2031-01-11'],
    ['day', 'Range', 10 * 86_400_000],
    ['done', 'Checked', 2],
    ['done', 'Unchecked', 1],
    ['kind', 'Empty', 2],
    ['kind', 'Filled', 3],
    ['kind', 'Unique', 2],
    ['kind', 'Average', null],
    ['price', 'third', 1.667],
  ])('summary of %s by %s', async (id, name, expected) => {
    const base = `summaries: {third: (values.mean() / 3).round(3)}\nviews: [{summaries: {${id}: ${name}}}]`;
    expect((await shelf.base(base, { limit: 1 })).summaries).toEqual({ [id]: { [name]: expected } });
  });
});

describe('sorting', () => {
  test('text ignores case and accents, numbers in it count as numbers, and empty values come last', async () => {
    const titles = ['Zoo', 'item 10', null, 'École', 'item 2', 'apple', '[[Fig]]', 7];
    const vault = vaultOf(Object.fromEntries(titles.map((title, at) => [`${at}.md`, note({ title })])));
    const sorted = async (key) => (await vault.query({ columns: ['title'], sort: [key] })).rows.map((row) => row.title);
    const ascending = [7, 'apple', 'École', '[[Fig]]', 'item 2', 'item 10', 'Zoo'];
    expect(await sorted('title asc')).toEqual([...ascending, null]);
    expect(await sorted('title DESC')).toEqual([...ascending.toReversed(), null]);
    expect(await sorted('-title')).toEqual(await sorted('title DESC'));
  });

  test('pages add up to a plain sort with ties by path', () => {
    const pairs = fc.array(fc.tuple(fc.nat(3), fc.nat(3)), { maxLength: 150, size: 'max' });
    const property = fc.asyncProperty(pairs, fc.integer({ min: 3, max: 90 }), async (values, limit) => {
      const rows = values.map(([x, y], at) => ({ path: `${1000 + at}.md`, x, y }));
      const vault = vaultOf(Object.fromEntries(rows.toReversed().map(({ path, x, y }) => [path, note({ x, y })])));
      const seen = [];
      for (let offset = 0; offset !== undefined;) {
        const page = await vault.query({ columns: ['x', 'y'], sort: ['x DESC', 'y'], offset, limit });
        seen.push(...page.rows);
        offset = page.next;
      }
      expect(seen).toEqual(rows.toSorted((a, b) => b.x - a.x || a.y - b.y));
    });
    return fc.assert(property, { numRuns: 20 });
  });
});

test('random() depends on the clock and the file, not on other files or the page', async () => {
  const draw = async (files, options, paging) =>
    (await vaultOf(files, options).query({ columns: ['random()'], ...paging })).rows;
  const [a, b] = await draw({ 'a.md': '', 'b.md': '' });
  expect(a['random()']).not.toBe(b['random()']);
  expect(await draw({ 'b.md': '' })).toEqual([b]);
  expect(await draw({ 'a.md': '', 'b.md': '' }, {}, { offset: 1 })).toEqual([b]);
  expect(await draw({ 'b.md': '' }, { now: NOW + 1 })).not.toEqual([b]);
});

test("a file's name is worked out once for all the rows and clauses that ask for it", async () => {
  const names = ['A name of some length', 'Quoted "\\" \ud800'];
  const vault = vaultOf(Object.fromEntries(names.map((name) => [`f/${name}.md`, ''])));
  const made = jest.spyOn(JSON, 'parse');
  const { rows } = await vault.dataview('TABLE WITHOUT ID length(file.name) WHERE file.name SORT file.name');
  expect(made.mock.results.map(({ value }) => value).filter((value) => names.includes(value))).toEqual(names);
  made.mockRestore();
  expect(rows).toEqual(names.map(({ length }) => [length]));
});
