import { FUNCTIONS } from '../../../src/query/dataview/functions';
import { note, refusal, vaultOf } from '../support';

const vault = vaultOf({
  'Log/2031-03-02 Walk.md': note(
    { with: '[[Ida]]', took: '90 m', tags: ['out/hill'], alias: 'a, b', 'Start Time': '2031-03-02T09:30' },
    '#rain to [[Ida#Home, now|her]] ![[map.png]] [[Gone]]\n',
  ),
  'Ida.md': 'city:: Oslo\n',
});

async function value(expression) {
  const { rows } = await vault.dataview(`LIST WITHOUT ID ${expression} FROM "Log"`, { self: 'Ida.md' });
  return rows[0][0];
}

/** Each value is also what Dataview 0.5.70 gives. */
const CASES = [
  ['[1 + 2 * 3, 7 % 4, 1 - -1, true OR true AND false, !0]', [7, 3, 2, false, true]],
  [
    '["a" + 1 + null, "ab" * 2, [1] + [2], {a: 1} + {b: 2}, null + null]',
    ['a1\\-', 'abab', [1, 2], { a: 1, b: 2 }, null],
  ],
  [
    '[null < 0, "a" < "B", 1 < "1", [1, 2] < [1, 3], {a: 1} = {a: 1}, with = [[Ida]], with = [[Ida#x]]]',
    [true, true, true, true, true, true, false],
  ],
  ['[dur(1 h) = dur(60 m), dur(1 h) >= dur(60 m), dur(1 h) <= dur(60 m)]', [false, true, false]],
  [
    '[took, took * 2, took + dur(1 d), took.hours, start-time + took]',
    ['PT90M', 'PT3H', 'P1DT1H30M', 1.5, '2031-03-02T11:00:00'],
  ],
  [
    '[date(today) - file.day, date(tomorrow), date(sow), date(eom).day, file.day.weekyear]',
    ['P2D', '2031-03-05', '2031-03-03', 31, 9],
  ],
  [
    '[date("4.3.31", "d.M.yy"), date([[2031-01-02]]), date(file.link), date("soon"), dur("2 wks")]',
    ['2031-03-04', '2031-01-02', '2031-03-02', null, 'P2W'],
  ],
  [
    '[date(2031-03-04T10:00:00+02:00), localtime(date(now)) = date(now), striptime(start-time)]',
    ['2031-03-04T10:00:00+02:00', true, '2031-03-02'],
  ],
  [
    '[dateformat(file.day, "EEE d"), durationformat(took, "h:mm"), string(took), string(start-time)]',
    ['Sun 2', '1:30', '1 hour, 30 minutes', '9:30 AM - March 02, 2031'],
  ],
  [
    '[with.city, row["Start Time"].hour, this.city, [[Gone]].x, "abc"[1], [1][5]]',
    ['Oslo', 9, 'Oslo', null, 'b', null],
  ],
  [
    '[file.name, file.folder, file.ext, file.aliases, file.frontmatter.with]',
    ['2031-03-02 Walk', 'Log', 'md', ['a', 'b'], '[[Ida]]'],
  ],
  [
    '[file.tags, file.etags]',
    [
      ['#rain', '#out/hill', '#out'],
      ['#rain', '#out/hill'],
    ],
  ],
  [
    '[file.outlinks, this.file.inlinks]',
    [['[[Ida.md]]', '[[Ida.md#Home now]]', '[[Gone]]', '[[map.png]]'], ['[[Log/2031-03-02 Walk.md]]']],
  ],
  ['meta(file.outlinks[1])', { display: 'her', embed: false, path: 'Ida.md', subpath: 'Home now', type: 'header' }],
  [
    '[link("Ida", "I"), string(embed(with)), elink("https://a.b", "c"), display(with)]',
    ['[[Ida.md|I]]', '![[Ida.md|Ida]]', '[c](https://a.b)', 'Ida'],
  ],
  [
    '[object("a", 1), extract(file, "ext"), array(1), typeof(with), typeof(list())]',
    [{ a: 1 }, { ext: 'md' }, [1], 'link', 'array'],
  ],
  [
    '[default([1, null], 0), ldefault([null], 0), choice([1, 0], "y", "n"), nonnull([null, 1]), firstvalue([null, 2])]',
    [[1, 0], [null], ['y', 'n'], [1], 2],
  ],
  [
    '[number("a 1.5"), round(1.256, 2), trunc(-1.5), floor(-1.5), ceil(1.2), currencyformat(5, "EUR")]',
    [1.5, 1.26, -1, -2, 2, '€5.00'],
  ],
  ['[min(3, null, 2), max([1, 4]), sum([1, 2]), product([2, 3]), average([1, 2]), sum([])]', [2, 4, 3, 6, 1.5, null]],
  [
    '[minby([1, 2], (x) => 0 - x), maxby([1, 2], (x) => 0 - x), reduce([8, 2], "/"), reduce([1, null, 2], (a, b) => a + b)]',
    [2, 1, 4, 3],
  ],
  [
    '[contains(["abc"], "b"), econtains(["abc"], "b"), icontains("Ab", "aB"), contains(file, "day"), containsword("a bc", ["b", "BC"])]',
    [true, false, true, true, [false, true]],
  ],
  ['[any(0, 1), all([1, 0]), none([1], (x) => x > 1), length({a: 1}), length(null)]', [true, false, true, 1, 0]],
  [
    '[sort([2, null, 1]), reverse([1, 2]), unique([2, 1, 2]), slice([1, 2, 3], -1), flat([1, [2, [3]]]), join([1, 2], "-")]',
    [[null, 1, 2], [2, 1], [1, 2], [3], [1, 2, [3]], '1-2'],
  ],
  ['map(filter([1, 2, 3], (x) => x > 1), (x) => map([10], (y) => x * y)[0])', [20, 30]],
  [
    '[regextest("\\d", "a1"), regexmatch("\\d", "a1"), regexreplace("a1", "(\\d)", "<$1>"), split("a1b", "(\\d)|(x)")]',
    [true, false, 'a<1>', ['a', '1', '', 'b']],
  ],
  [
    '[replace("a.a", ".", "$&"), lower(["A"]), upper(null), startswith("ab", "a"), endswith("ab", "a")]',
    ['a$&a', ['a'], null, true, false],
  ],
  [
    '[padleft("a", 3, "."), padright("a", 2), substring("abc", 1), truncate("abcdefg", 5), display("**a** [[b|c]]")]',
    ['..a', 'a ', 'bc', 'ab...', 'a c'],
  ],
  ['hash("a", 0)', 7929297801672961],
];

test.each(CASES)('%s', async (expression, expected) => expect(await value(expression)).toEqual(expected));

test('the cases call every function', () => {
  const all = CASES.map(([expression]) => expression).join();
  expect([...FUNCTIONS.keys()].filter((name) => !new RegExp(`\\b${name}\\(`).test(all))).toEqual([]);
});

test.each([
  ['lenght(a)', 'Did you mean length()?'],
  ['constructor(a)', 'Unknown function'],
  ['round()', 'takes 1 to 2 arguments'],
  ['lower(took)', 'lower() does not apply to duration'],
  ['regextest("(?<=a)b", file.name)', 'lookbehind'],
  ['currencyformat(1, file.name)', 'currency'],
  ['took == 1', 'Dataview writes =, AND and OR'],
  ['file.name.lower()', 'cannot have the field'],
])('%s is refused', (expression, reason) =>
  expect(value(expression)).rejects.toMatchObject(refusal('invalid_argument', reason)),
);

test("no name leads into JavaScript's objects", async () => {
  expect(
    await value('[constructor, row["__proto__"], file.toString, {a: 1}.constructor, contains({}, "valueOf")]'),
  ).toEqual([null, null, null, null, false]);
});
