import fc from 'fast-check';
import { GateError } from '../../../src/base/errors';
import { LIMITS } from '../../../src/base/limits';
import { runAtOnce } from '../../../src/base/pace';
import { layoutOf } from '../../../src/markdown/list-items';
import { livePartsOf } from '../../../src/markdown/live-parts';
import { parseNote } from '../../../src/markdown/parse';
import { FUNCTIONS } from '../../../src/query/dataview/functions';
import { note, refusal, vaultOf } from '../support';

const vault = vaultOf({
  'a.md': note({ n: 2, s: 'ab', d: '2031-03-04', l: [1, 'x', '[[a]]'] }, '- [ ] t [u:: 1 h]\n  - v\n'),
  'b.md': '',
});
const run = (source) => vault.dataview(source, { self: 'a.md' });
const doubling = (step) => `LIST ${'reduce(split("a" * 60, ""), (a, b) => STEP)'.replace('STEP', step)}`;

test.each([
  ['a long query', `LIST ${' '.repeat(LIMITS.dataviewCharacters)}`, 'characters'],
  ['brackets', `LIST ${'('.repeat(5000)}`, 'nests'],
  ['negated sources', `LIST FROM ${'-'.repeat(5000)}#a`, 'nests'],
  ['many sources', `LIST FROM ${'#a|'.repeat(5000)}#a`, 'sources'],
  ['a chain', `LIST ${'n+'.repeat(5000)}1`, 'chain'],
  ['a chain of fields', `LIST n${'.a'.repeat(5000)}`, 'chain'],
  ['many clauses', `LIST ${'LIMIT 1 '.repeat(LIMITS.nesting + 1)}`, 'clauses'],
  ['many columns', `TABLE ${'n,'.repeat(LIMITS.queryColumns)}n`, 'columns'],
  ['a repeated text', 'LIST s * 9999999999', 'work'],
  ['padding', 'LIST padleft(s, 9999999999)', 'work'],
  ['a doubling text', doubling('a + a'), 'work'],
  ['a doubling list', doubling('[a, a]'), 'work'],
  ['a deepening list', 'LIST reduce(split("a" * 9000, ""), (a, b) => [a])', 'nest'],
  ['a lambda that calls itself', 'LIST ((f) => [f][0](f))((f) => [f][0](f))', 'chain'],
  ['a multiplying FLATTEN', `LIST ${'FLATTEN split("a" * 200, "") '.repeat(4)}`, 'rows'],
  ['a date format that would backtrack', `LIST date("1" * 60, "${'Hm'.repeat(30)}!")`, 'work'],
])('refuses %s', (_, source, reason) => expect(run(source)).rejects.toMatchObject(refusal('too_large', reason)));

test('a pattern that would backtrack takes linear time', async () => {
  expect((await run('LIST WITHOUT ID regextest("(a+)+$", "a" * 5000 + "!") LIMIT 1')).rows).toEqual([[false]]);
});

test('looking each row up in a long list of links takes linear work', async () => {
  const spokes = Object.fromEntries(Array.from({ length: 4000 }, (_, at) => [`n${at}.md`, '[[Hub]]']));
  const hub = vaultOf({ 'Hub.md': '', ...spokes });
  expect((await hub.dataview('LIST WHERE contains(this.file.inlinks, file.link)', { self: 'Hub.md' })).total).toBe(
    4000,
  );
});

describe('fuzzing', () => {
  const pieces = (...choices) =>
    fc.array(fc.constantFrom(...choices), { maxLength: 25 }).map((parts) => parts.join(''));
  const answersOrRefuses = (source) =>
    run(source).then(
      (answer) => expect(JSON.stringify(answer).isWellFormed()).toBe(true),
      (error) => expect(error).toBeInstanceOf(GateError),
    );

  test('any text is answered or refused', () => {
    const text = pieces(
      ...'()[]{}"\\,.:!-+*/|=<#\n 1n😀\ud800',
      '[[a]]',
      '=>',
      'date(',
      'dur(',
      ' FROM ',
      ' SORT ',
      ' GROUP BY ',
      ' FLATTEN ',
      ' AS ',
      '//',
    );
    const source = fc
      .tuple(fc.constantFrom('LIST ', 'TABLE ', 'TASK ', 'LIST FROM ', ''), text)
      .map((parts) => parts.join(''));
    return fc.assert(fc.asyncProperty(source, answersOrRefuses), { numRuns: 1500 });
  });

  test('any well-formed expression is answered or refused', () => {
    const atom = fc.constantFrom(
      ...'n s d l null -1 0.5 1/0 0/0 99999999999999999999 "" "(" "yyyy" "X" [[a]] {} [] this file.lists file.tasks[0].u'.split(
        ' ',
      ),
      'dur(999999999999 years)',
      `dur(${'9'.repeat(300)} years)`,
      '(x) => x',
    );
    const { expression } = fc.letrec((tie) => {
      const inner = tie('expression').map((text) => `(${text})`);
      const call = fc
        .constantFrom(...FUNCTIONS)
        .chain(([name, { fewest, most }]) =>
          fc.array(inner, { minLength: fewest, maxLength: Math.min(most, 3) }).map((args) => `${name}(${args})`),
        );
      const operation = fc.tuple(inner, fc.constantFrom(...'+-*/%<=&'), inner).map((parts) => parts.join(' '));
      const field = fc
        .tuple(inner, fc.constantFrom('.days', '.weekyear', '.file', '[0]'))
        .map((parts) => parts.join(''));
      return { expression: fc.oneof({ maxDepth: 2 }, atom, call, call, operation, field) };
    });
    const source = fc
      .tuple(fc.constantFrom('LIST', 'LIST FROM "" SORT', 'TASK GROUP BY'), expression)
      .map((parts) => parts.join(' '));
    return fc.assert(fc.asyncProperty(source, answersOrRefuses), { numRuns: 1500 });
  });

  const markdown = pieces(
    ...'[]()\\`\n\n >\t,"',
    '::',
    ':: ',
    '- ',
    '1. ',
    '[ ] ',
    'k',
    '[[a]]',
    '📅 2031-13-40',
    '2031-03',
    '5 m',
    '```\n',
    '`= 1`',
  );

  test('any note has the same fields and items with CRLF and a BOM', () =>
    fc.assert(
      fc.asyncProperty(markdown, async (text) => {
        const source = 'TABLE k, file.day, file.lists.text, file.lists.k, file.lists.parent, file.tasks.due';
        const [plain, saved] = [text, `\uFEFF${text.replaceAll('\n', '\r\n')}`].map((each) =>
          vaultOf({ 'a.md': each }),
        );
        expect(await saved.dataview(source)).toEqual(await plain.dataview(source));
      }),
      { numRuns: 500 },
    ));

  test('list items and live parts lie in order, and never overlap', () =>
    fc.assert(
      fc.property(markdown, (text) => {
        for (const spans of [
          runAtOnce(layoutOf(text, parseNote(text))).items,
          runAtOnce(livePartsOf(text, parseNote(text))),
        ]) {
          const offsets = [0, ...spans.flatMap(({ start, end }) => [start, end]), text.length];
          expect(offsets).toEqual(offsets.toSorted((a, b) => a - b));
        }
      }),
      { numRuns: 1000 },
    ));
});

test('items keep their lines and parents in a note that is parsed in several steps', () => {
  const text = '- a\n  - b\n    - [ ] c\n'.repeat(4000);
  const { items } = runAtOnce(layoutOf(text, parseNote(text)));
  expect(items.at(-1)).toMatchObject({
    line: 12_000,
    task: { status: ' ' },
    parent: { line: 11_999, parent: { line: 11_998 } },
  });
});
