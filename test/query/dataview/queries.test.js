import { openGate } from '../../support/gate';
import { note, refusal, vaultOf } from '../support';

const FILES = {
  'Books/Elm.md': note({ status: 'read', rating: 4, tags: ['book/tree'] }, '[[Oak]] [[Gone]]\n'),
  'Books/Fir.md': note({ status: 'new', tag: 'Book' }),
  'Books/Oak.md': note({ status: 'read', rating: 5, genres: ['a', 'b'] }, '#book\n'),
  'Books.md': '',
  'Plan.md':
    'area:: home\n\n# To do\n\n- [ ] paint 📅 2031-03-09 #diy ^p\n  - [x] buy [cost:: 5]\n  - note:: dry first\n' +
    '    - [/] sand\n\n> - [-] ask [[Elm]]\n>   twice\n',
  'Map.canvas': '{"nodes":[{"id":"a","type":"text","text":"[[Oak]] #book"}]}',
};
const vault = vaultOf(FILES);
const rows = async (source, self) => (await vault.dataview(source, { self })).rows;

test.each([
  ['#book', 'Elm Fir Oak'],
  ['#book/tree OR "Plan"', 'Elm Plan'],
  ['"Books"', 'Elm Fir Oak'],
  ['"Books.md"', 'Books'],
  ['"books" OR "Boo" OR #boo', ''],
  ['-("Books" AND !#book/tree)', 'Books Elm Plan'],
  ['[[Oak]]', 'Elm'],
  ['[[Gone]]', 'Elm'],
  ['[[]]', 'Plan'],
  ['outgoing([[#]])', 'Oak'],
])('FROM %s', async (source, names) => {
  expect((await rows(`LIST WITHOUT ID file.name FROM ${source}`, 'Books/Elm.md')).join(' ')).toBe(names);
});

test.each([
  ['WITHOUT ID file.name FROM #book SORT rating DESC LIMIT 2 SORT file.name', ['file.name'], [['Elm'], ['Oak']]],
  ['rating AS "Stars" FROM #book // all\nWHERE rating < 5 LIMIT 1', ['File', 'Stars'], [['[[Books/Elm.md]]', 4]]],
  [
    'rows.rating FROM #book GROUP BY status',
    ['status', 'rows.rating'],
    [
      ['new', [null]],
      ['read', [4, 5]],
    ],
  ],
  [
    'rows.key FROM #book GROUP BY status GROUP BY length(rows) AS n',
    ['n', 'rows.key'],
    [
      [1, ['new']],
      [2, ['read']],
    ],
  ],
  ['WITHOUT ID genres FROM #book FLATTEN genres', ['genres'], [[null], [null], ['a'], ['b']]],
  ['WITHOUT ID x FROM #book FLATTEN [] AS x', ['x'], []],
])('TABLE %s', async (source, headers, expected) => {
  expect(await vault.dataview(`TABLE ${source}`)).toEqual({ headers, rows: expected, total: expected.length });
});

describe('tasks and list items', () => {
  test("a task's row starts with its path and line, and it has the fields of its page that it lacks", async () => {
    expect(await rows('TASK WHERE area = "home" AND (due OR cost)')).toEqual([
      ['Plan.md', 5, ' ', 'paint 📅 2031-03-09 #diy ^p'],
      ['Plan.md', 6, 'x', 'buy [cost:: 5]'],
    ]);
  });

  test('grouped tasks end in their keys', async () => {
    const grouped = await rows('TASK GROUP BY checked SORT key DESC');
    expect(grouped.map(([, line, , , key]) => [line, key])).toEqual([
      [6, true],
      [8, true],
      [10, true],
      [5, false],
    ]);
  });

  test('implicit fields', async () => {
    const fields =
      'L.line, L.lineCount, L.parent, L.list, L.fullyCompleted, L.link, L.tags, L.outlinks, length(L.children)';
    expect(await rows(`TABLE WITHOUT ID ${fields} FROM "Plan" FLATTEN file.lists AS L`)).toEqual([
      [4, 1, null, 4, false, '[[Plan.md#^p]]', ['#diy'], [], 2],
      [5, 1, 4, 4, true, '[[Plan.md#To do]]', [], [], 0],
      [6, 1, 4, 4, null, '[[Plan.md#To do]]', [], [], 1],
      [7, 1, 6, 4, false, '[[Plan.md#To do]]', [], [], 0],
      [9, 2, null, -1, false, '[[Plan.md#To do]]', [], ['[[Books/Elm.md]]'], 0],
    ]);
  });

  test("a plain item's fields reach the page, and a task's do not", async () => {
    expect(await rows('TABLE WITHOUT ID note, cost, due FROM "Plan"')).toEqual([['dry first', null, null]]);
  });
});

describe('inline fields', () => {
  const fieldsOf = async (text, names) =>
    (await vaultOf({ 'a.md': text }).dataview(`TABLE WITHOUT ID ${names}`)).rows[0];

  test.each([
    ['a:: 1, 2\nb:: tea, cake\nc:: 5 m\nd::\ne:: "1"', 'a, b, c, d, e', [[1, 2], 'tea, cake', 'PT5M', null, '1']],
    ['> **Due Date**:: 2031-03', 'due-date, row["Due Date"]', ['2031-03-01', '2031-03-01']],
    ['a:: x [b:: [[c]]] (d:: true)', 'a, b, d', [null, '[[c]]', true]],
    ['---\na: 0\nb: false\nc: ""\n---\n', 'a, b, c', [0, false, '']],
    ['---\na: 1\n---\na:: 2', 'a', [[1, 2]]],
    ['\uFEFFCafe\u0301:: e\u0301\r\n- b:: 2\r\n', 'café, b', ['é', 2]],
    ['---\na: [\n---\nb:: 2', 'b', [2]],
  ])('%j', async (text, names, expected) => expect(await fieldsOf(text, names)).toEqual(expected));
});

describe('warnings', () => {
  test('rows that fail are left out and counted, also beyond the page', async () => {
    expect(await vault.dataview('LIST rating * 2 SORT file.name DESC', { limit: 1 })).toMatchObject({
      rows: [['[[Books/Oak.md]]', 10]],
      total: 2,
      warnings: [expect.stringMatching(/^"rating \* 2" failed, which left out 3 rows .*null and number/)],
    });
  });

  test.each(['WHERE', 'SORT', 'FLATTEN', 'GROUP BY'])(
    '%s leaves out failing rows, and fails when all do',
    async (clause) => {
      expect(await vault.dataview(`LIST FROM #book ${clause} rating * 2`)).toMatchObject({
        total: 2,
        warnings: [expect.stringContaining('1 row')],
      });
      await expect(rows(`LIST FROM #book ${clause} status / 2`)).rejects.toMatchObject(
        refusal('invalid_argument', 'every row'),
      );
    },
  );

  test('a WHERE and the SORT after it each fail the query by themselves', async () => {
    await expect(rows('LIST FROM #book WHERE status / 2 SORT rating')).rejects.toMatchObject(
      refusal('invalid_argument', 'status / 2'),
    );
    await expect(rows('LIST WHERE rating * 2 SORT status / 2')).rejects.toMatchObject(
      refusal('invalid_argument', 'status / 2'),
    );
    expect(await rows('LIST WHERE rating > 9 SORT status / 2')).toEqual([]);
  });

  const { call } = openGate({
    files: { ...FILES, 'Private/Pay.md': note({ salary: 1 }, 'bonus:: 2') },
    settings: { acl: { readPaths: ['**', '!Private'] } },
  });
  const warningsOf = async (args) => (await call('query', args)).warnings;

  test.each([
    [{ filter: 'staus == "read"' }, 'staus', 'status'],
    [{ filter: 'note.stauts != "read"' }, 'stauts', 'status'],
    [{ sort: ['ratng DESC'] }, 'ratng', 'rating'],
    [{ dataview: 'LIST WHERE staus = "read"' }, 'staus', 'status'],
    [{ dataview: 'TABLE Area' }, 'Area', 'area'],
    [{ dataview: 'TASK WHERE !complted' }, 'complted', 'completed'],
  ])('%j names the near property', async (args, wrong, right) => {
    expect(await warningsOf(args)).toEqual([`No note has the property "${wrong}". Did you mean "${right}"?`]);
  });

  test("a hidden note's properties are neither known nor suggested", async () => {
    expect(await warningsOf({ filter: 'salary || salry' })).toEqual(
      ['salary', 'salry'].map((name) => `No note has the property "${name}".`),
    );
    expect(await warningsOf({ dataview: 'LIST WHERE bonis' })).toEqual(['No note has the property "bonis".']);
  });

  test('names that the query makes, or that other notes have, are no misspellings', async () => {
    expect(
      await warningsOf({ dataview: 'TABLE rating, ratings, map([1], (are) => are) FROM "Plan" FLATTEN 1 AS ratings' }),
    ).toBeUndefined();
  });

  test('the tool pages, and refuses the arguments of Bases', async () => {
    const dataview = 'LIST WITHOUT ID file.name FROM #book';
    expect(await call('query', { dataview, limit: 2 })).toEqual({
      headers: [],
      rows: [['Elm'], ['Fir']],
      total: 3,
      next_cursor: '2',
    });
    expect(await call('query', { dataview, cursor: '2' })).toEqual({ headers: [], rows: [['Oak']], total: 3 });
    expect(await call('query', { dataview, filter: 'true' })).toMatchObject(refusal('invalid_argument', 'filter'));
  });

  test('stat shows the inline fields outside code', async () => {
    await call('write', { path: 'Day.md', content: 'n:: 1\n[n:: 02] (Up:: [[Plan]])\n```\nstd::cout\n```\n' });
    expect((await call('stat', { path: 'Day.md' })).inline_fields).toEqual({ n: [1, '02'], Up: '[[Plan]]' });
  });
});

test.each([
  ['CALENDAR file.day', 'CALENDAR'],
  ['LIST FROM csv("a.csv")', 'csv()'],
  ['LIST SORT rating', 'FROM "" SORT'],
  ['LIST\nWHERE (a', 'line 2'],
  ['LIST WHERE a FROM #b', 'one FROM'],
  ['LIST LIMIT "a"', 'LIMIT needs a number'],
  ['LIST WHERE this.a', '"this"'],
  ['dv.pages()', 'LIST, TABLE or TASK'],
])('%j is refused by name', (source, reason) =>
  expect(rows(source)).rejects.toMatchObject(refusal('invalid_argument', reason)),
);

test('a field that invalid properties may hide is missing, and reported', async () => {
  const broken = '---\nn: [\n---\n';
  const vault = vaultOf({ 'a.md': broken, 'b.md': `${broken}other:: 1`, 'c.md': `${broken}n:: 2`, 'd.md': '' });
  const { rows, warnings } = await vault.dataview('TABLE WITHOUT ID n');
  expect(rows).toEqual([[null], [null], [2], [null]]);
  expect(warnings).toEqual([expect.stringMatching(/invalid YAML.*"a.md" and 1 more/)]);
});
