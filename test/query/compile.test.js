import fc from 'fast-check';
import { GLOBAL_NAMES, METHOD_NAMES } from '../../src/query/bases/functions';
import { GateError } from '../../src/base/errors';
import { note, refusal, vaultOf } from './support';

const vault = vaultOf({
  'A.md': note({ n: 3, text: 'a b', day: '2031-01-05', up: '[[B]]', items: [1, 'x', '[[A]]'], deep: { a: { b: 1 } } }),
  'B.md': '---\n__proto__: own\nconstructor: built\npath: elsewhere\n---\n#tag [[A]]',
});

describe('a mistake is named before any row is read', () => {
  test.each([
    ['false && frobnicate(n)', 'Unknown function "frobnicate"'],
    ['if(false, missing.frobnicate())', 'Unknown function "frobnicate"'],
    ['[].map(value.frobnicate())', 'Unknown function "frobnicate"'],
    ['file.hastag("a")', 'Did you mean hasTag()?'],
    ['contains(text, "a")', 'Did you mean value.contains()?'],
    ['file.modified > now()', 'no field "modified"'],
    ['formula.total', 'No formula is named "total"'],
    ['text.slice()', 'slice() takes 1 to 2 arguments, not 0'],
    ['n = 3', 'at character 2'],
    ['n > 1 and n < 5', '&&'],
    ['file.hasTag("a" or "b")', '||'],
    ['n === 3', 'no === operator'],
    ['n ? 1 : 2', 'Use if('],
    ['"open', 'Unclosed quote'],
    ['1, 2', 'exactly one expression'],
    ['[1,,2]', 'gap'],
    ['/(?=a)/.matches(text)', 'lookahead'],
    ['this.file.name', 'Pass the path'],
  ])('%s', async (filter, text) => {
    await expect(vaultOf({}).query({ filter })).rejects.toMatchObject(refusal('invalid_argument', text));
  });
});

describe('JavaScript is out of reach', () => {
  test.each(['constructor("x")', 'text.constructor("x")', 'items["constructor"]()', 'valueOf()', 'n.__proto__()'])(
    '%s is an unknown function',
    (filter) => expect(vault.query({ filter })).rejects.toMatchObject(refusal('invalid_argument', 'Unknown function')),
  );

  test.each([
    'constructor',
    '__proto__',
    'note["constr" + "uctor"]',
    'deep.__proto__',
    'up.asFile().constructor.length > 9 || null',
  ])('%s finds nothing inherited', async (expression) => expect(await vault.value(expression)).toBeFalsy());

  test.each(['text.constructor', 'items.__proto__', 'day.time', 'up.entry', 'if(n, /a/).regex'])(
    '%s is no field',
    async (expression) =>
      expect(await vault.value(expression)).toEqual({ warning: expect.stringContaining('no field') }),
  );

  test('such names are ordinary properties, and no column replaces path', async () => {
    const { rows } = await vault.query({ filter: 'constructor', columns: ['__proto__', 'path', '{"__proto__": 1}'] });
    expect(JSON.stringify(rows)).toBe(
      '[{"path":"B.md","__proto__":"own","note.path":"elsewhere","{\\"__proto__\\": 1}":{"__proto__":1}}]',
    );
  });
});

describe('fuzzing gives an answer or a named refusal', () => {
  const settles = async (expression) => {
    const result = await vault.query({ columns: [expression], sort: [expression], self: 'A.md' }).catch((error) => {
      if (!(error instanceof GateError)) throw error;
      expect(['invalid_argument', 'too_large']).toContain(error.code);
    });
    if (result) expect(JSON.parse(JSON.stringify(result.rows))).toHaveLength(result.next ?? 2);
    if (result)
      expect(JSON.stringify(result.rows.map((row) => Object.values(row)))).not.toMatch(
        /undefined|NaN|Invalid date|\[object/,
      );
  };
  const atoms = [
    'n',
    'text',
    'day',
    'up',
    'items',
    'deep',
    'file',
    'this',
    'tags',
    'file.tags',
    'value',
    'acc',
    'null',
    'true',
  ];
  const literals = [
    '0',
    '(-1)',
    '2.5',
    '1e308',
    '""',
    '"1d"',
    '"2031-01-01"',
    '/a|/g',
    '[]',
    '{}',
    'duration("1M")',
    '(now() - day)',
  ];
  const operators = ['+', '-', '*', '/', '%', '==', '!=', '<', '>=', '&&', '||'];

  test('for any run of tokens', () => {
    const token = fc.oneof(
      fc.constantFrom(...atoms, ...literals, ...operators, ...'()[]{}.,:;?!"\'/\\ '),
      fc.string({ unit: 'binary', maxLength: 2 }),
    );
    return fc.assert(
      fc.asyncProperty(fc.array(token, { maxLength: 10 }), (tokens) => settles(tokens.join(''))),
      { numRuns: 3000 },
    );
  });

  test('for any function on any values', () => {
    const { expression } = fc.letrec((tie) => {
      const inner = tie('expression');
      const args = fc.array(inner, { maxLength: 2 });
      const from = (names) => fc.constantFrom(...names);
      return {
        expression: fc.oneof(
          { maxDepth: 3 },
          from([...atoms, ...literals]),
          fc.tuple(inner, from(operators), inner).map((parts) => `(${parts.join(' ')})`),
          fc.tuple(from(['if', ...GLOBAL_NAMES]), args).map(([name, list]) => `${name}(${list})`),
          fc
            .tuple(inner, from(['map', 'filter', 'reduce', ...METHOD_NAMES]), args)
            .map(([on, name, list]) => `${on}.${name}(${list})`),
          fc.tuple(inner, from(['length', 'years', 'day', 'links'])).map((parts) => parts.join('.')),
          fc.tuple(inner, inner).map(([owner, key]) => `${owner}[${key}]`),
        ),
      };
    });
    return fc.assert(fc.asyncProperty(expression, settles), { numRuns: Number(process.env.RUNS ?? 4000) });
  });
});

test('arithmetic has the precedence of JavaScript', () => {
  const term = fc.tuple(
    fc.constantFrom('+', '-'),
    fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1, maxLength: 3 }),
  );
  const property = fc.asyncProperty(fc.array(term, { minLength: 1, maxLength: 6 }), async (terms) => {
    const product = (factors) => factors.reduce((a, b) => a * b);
    const expected = terms.reduce((sum, [sign, factors]) => sum + (sign === '-' ? -1 : 1) * product(factors), 3);
    expect(await vault.value(`n ${terms.map(([sign, factors]) => sign + factors.join('*')).join('')}`)).toBe(expected);
  });
  return fc.assert(property);
});
