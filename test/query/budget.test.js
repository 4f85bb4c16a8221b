import { setImmediate } from 'node:timers';
import { LIMITS } from '../../src/base/limits';
import { note, refusal, vaultOf } from './support';

const small = vaultOf({ 'A.md': note({ n: 1, text: 'a' }) });
const forty = '"x".repeat(40).split("")';

test.each([
  ['a long expression', `${'n + '.repeat(1100)}1`, 'at most 4096 characters'],
  ['deep brackets', `${'('.repeat(2000)}1${')'.repeat(2000)}`, 'nests at most'],
  ['many negations', `${'!'.repeat(4000)}n`, 'nests at most'],
  ['a long chain', `${'n+'.repeat(2000)}1`, 'chain at most'],
  ['a huge repeat', 'text.repeat(1e9)', 'too much work'],
  ['doubling text', `${forty}.reduce(acc + acc, text)`, 'too much work'],
  ['doubling lists', `${forty}.reduce(acc + acc, [n])`, 'too much work'],
  ['a list that holds itself twice', `${forty}.reduce([acc, acc], n)`, 'too much work'],
  ['deepening lists', 'text.repeat(500).split("").reduce([acc], n)', 'nest at most'],
  [
    'nested loops',
    `${`${forty}.filter(value + `.repeat(5)}n${')'.repeat(5)}`.replaceAll('"x"', '(text + value)'),
    'too much work',
  ],
  ['ever new date formats', 'text.repeat(99).split("").map(now().format(index))', 'too much work'],
  ['a wide join', 'text.repeat(9000).split("").join(text.repeat(90000))', 'too much work'],
  ['a wide replacement', 'text.repeat(9000).replace(/a/g, "$\'".repeat(900))', 'too much work'],
  ['a regular expression that rereads', 'text.repeat(20000).replace(/a*b|a/g, "")', 'too much work'],
  ['a large regular expression on long text', '/(a?){100}b/.matches(text.repeat(90000))', 'too much work'],
])('%s is refused', async (_, expression, text) => {
  await expect(small.value(expression)).rejects.toMatchObject(refusal('too_large', text));
});

test('a pattern that makes a backtracking engine hang is answered', async () => {
  expect(await small.value('/^(a+)+$/.matches(text.repeat(200) + "!")')).toBe(false);
});

test('formulas that each use the last one twice take linear time', async () => {
  const formulas = Array.from({ length: 50 }, (_, at) => `  f${at + 1}: formula.f${at} + formula.f${at}\n`).join('');
  const { rows } = await small.base(`formulas:\n  f0: n\n${formulas}views: [{order: [formula.f50]}]`);
  expect(rows[0]['formula.f50']).toBe(2 ** 50);
});

test('a base that is too long, too wide or contains itself is refused', async () => {
  await expect(small.base(`# ${'x'.repeat(LIMITS.baseCharacters)}`)).rejects.toMatchObject({ code: 'too_large' });
  await expect(small.base(`other: [${'a,'.repeat(9000)}]`)).rejects.toMatchObject(refusal('too_large', 'tokens'));
  await expect(small.base('filters: &a {and: [*a, *a]}')).rejects.toMatchObject({ code: 'too_large' });
  await expect(small.query({ columns: Array(101).fill('n') })).rejects.toMatchObject({ code: 'too_large' });
});

test('a value longer than a page is cut, and says so', async () => {
  expect(await small.value('text.repeat(50000)')).toMatch(/^a{9996}… 40004 more characters$/);
  expect((await small.value('text.repeat(50000).split("")')).at(-1)).toMatch(/^… \d+ more items$/);
});

describe('a hub with 4,000 links each way', () => {
  const names = Array.from({ length: 4000 }, (_, at) => `n${at}`);
  let vault;
  beforeAll(() => {
    const spokes = Object.fromEntries(names.map((name) => [`${name}.md`, '[[Hub]]']));
    vault = vaultOf({ 'Hub.md': names.map((name) => `[[${name}]]`).join('\n\n'), ...spokes });
  });

  test.each([
    'file.hasLink(this)',
    'this.file.hasLink(file)',
    'this.file.backlinks.contains(file)',
    'this.file.backlinks.contains(file.path)',
    'this.file.links.contains(file.asLink())',
    'this.file.backlinks.map(value.asFile().name).contains(file.name)',
    'file.backlinks.contains(this)',
    'file.links[0].asFile().backlinks.length == 4000',
    'file.links[0].asFile().backlinks.contains(file) && file != this',
    'file.links[0].asFile().links.contains(file) && file != this',
    'file.links[0].linksTo(file) && file != this',
  ])('%s takes linear work', async (filter) => {
    const asked = [jest.spyOn(vault.reader, 'resolve'), jest.spyOn(vault.reader, 'sourcesOf')];
    expect((await vault.query({ filter, self: 'Hub.md' })).total).toBe(4000);
    for (const spy of asked) expect(spy.mock.calls.length).toBeLessThan(5 * names.length);
    jest.restoreAllMocks();
  });

  test('work that is quadratic by nature is refused, and other work goes on meanwhile', async () => {
    let turns = 0;
    let running = true;
    const turn = () => running && ++turns && setImmediate(turn);
    setImmediate(turn);
    const query = vault.query({ filter: 'this.file.backlinks.filter(value == file).length', self: 'Hub.md' });
    await expect(query.finally(() => (running = false))).rejects.toMatchObject(refusal('too_large', 'The query needs'));
    expect(turns).toBeGreaterThan(1);
  });
});

test('backlinks of many files with one name are not looked up one file at a time', async () => {
  const folders = Array.from({ length: 300 }, (_, at) => `f${at}`);
  const files = folders.flatMap((folder) => [
    [`${folder}/index.md`, ''],
    [`${folder}/page.md`, '[[index]]'],
  ]);
  const vault = vaultOf(Object.fromEntries(files));
  const resolve = jest.spyOn(vault.reader, 'resolve');
  const filter = 'file.backlinks.map(value.asFile().path) == [file.folder + "/page.md"]';
  expect((await vault.query({ filter })).total).toBe(300);
  expect(resolve.mock.calls.length).toBeLessThan(2 * folders.length);
});
