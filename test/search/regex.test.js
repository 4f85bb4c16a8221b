import fc from 'fast-check';
import { compileRegex } from '../../src/search/regex';
import { sieveOf } from '../../src/search/sieve';
import { runAtOnce, runPaced } from '../../src/base/pace';

test('agrees with JavaScript', () => {
  const atom = fc.constantFrom('a', 'B', '.', '\\d', '\\s', '[ab]', '[^a]', '(?:a|bb)', '\\/');
  const piece = fc.oneof(
    fc.tuple(atom, fc.constantFrom('', '', '*', '+', '?', '{2}', '+?')).map((parts) => parts.join('')),
    fc.constantFrom('^', '$', '\\b'),
  );
  const source = fc.array(piece, { minLength: 1, maxLength: 4 }).map((pieces) => pieces.join(''));
  const flags = fc.subarray([...'gims']).map((list) => list.join(''));
  const text = fc.string({ unit: fc.constantFrom(...'abB1 /\n') });
  const property = fc.property(source, flags, text, (pattern, flag, subject) => {
    const ours = compileRegex(pattern, flag);
    const native = () => new RegExp(pattern, flag);
    const match = native().exec(subject);
    expect(ours.test(subject)).toBe(match !== null);
    expect(ours.find(subject)).toEqual(match ? { start: match.index, end: match.index + match[0].length } : undefined);
    expect(ours.replace(subject, '<$&>')).toBe(subject.replace(native(), '<$&>'));
    expect(ours.split(subject)).toEqual(subject.split(native()));
  });
  fc.assert(property, { numRuns: 1500 });
});

test('the sieve lets every match through', () => {
  const atom = fc.constantFrom(...'a b k é . \\d \\s \\S \\w \\. [ab] [^a] (?:a|b) ab ab ba ab'.split(' '), ' ');
  const repeat = fc.constantFrom('', '', '', '', '*', '+', '?', '{2}', '{0}', '{1,3}', '{18}', '{17,}', '+?', '{,2}');
  const piece = fc.oneof(
    { weight: 12, arbitrary: fc.tuple(atom, repeat).map((parts) => parts.join('')) },
    fc.constantFrom('^', '$', '\\b', '\\B', '|'),
  );
  const source = fc.array(piece, { minLength: 1, maxLength: 5 }).map((pieces) => pieces.join(''));
  const unit = fc.constantFrom(...'aaabbABkK\u212aéÉ1. \n😀', 'ab', 'ba', 'a'.repeat(19), ' '.repeat(19), '{,2}');
  const texts = fc.array(fc.string({ unit }), { minLength: 20, maxLength: 20 });
  let sifted = 0;
  const property = fc.property(source, fc.subarray([...'ims']), texts, (pattern, flags, subjects) => {
    const regex = compileRegex(pattern, flags.join(''));
    const sieve = (subject) => [...sieveOf(pattern, flags.join('')).parts(subject)];
    for (const subject of subjects) {
      const found = [runAtOnce(regex.isIn(subject)), runAtOnce(regex.search(subject))];
      expect(found).toEqual([regex.test(subject), regex.find(subject)?.start ?? -1]);
      expect(regex.mayBeIn(subject)).toBe(sieve(subject).length > 0);
      if (sieve(subject).length === 0) sifted++;
    }
  });
  fc.assert(property, { numRuns: 1000 });
  expect(sifted).toBeGreaterThan(1000);
});

test.each([
  ['ab\\s+\\d', `ab${' '.repeat(40)}1`, 'ab x'],
  ['ab.*c.*d', `ab${'x'.repeat(40)}cd`, 'abxd'],
  ['\\d+ ab{18}c', `1 a${'b'.repeat(18)}c`, '1 abc'],
  ['(a|b)+word[.!]x', 'aword!x', 'aword!y'],
])('the sieve of /%s/ follows it beyond its word', (source, match, other) => {
  expect([match, other].map((text) => [...sieveOf(source, '').parts(text)].length)).toEqual([1, 0]);
});

test.each(['\\s', '\\n', '\\W', '\\D', '[^a]', '[\t-z]', '[\\0-z]', '\\x0a', '\\cJ', '(\\n|b)'])(
  'a match goes on over a line break by %s',
  (piece) => {
    expect(runAtOnce(compileRegex(`x${piece}word`).search('1\nx\nword'))).toBe(2);
  },
);

test('groups can be used in a replacement, and find starts where told', () => {
  expect(compileRegex('(\\w+) (?<last>\\w+)', '').replace('Ada Park', '$<last>, $1')).toBe('Park, Ada');
  expect(compileRegex('a', '').find('a a', 1)).toEqual({ start: 2, end: 3 });
  expect(compileRegex('a', '').find('a', 5)).toBeUndefined();
});

test.each([
  ['a(?=b)', '', /lookahead/],
  ['a(?!b)', '', /lookahead/],
  ['(?<=a)b', '', /lookbehind/],
  ['(a)\\1', '', /backreference/],
  ['(?<x>a)\\k<x>', '', /backreference/],
  ['a', 'y', /flag "y"/],
  ['a(', '', /not valid: Unterminated group/],
  ['[a-z]{900}'.repeat(5), '', /too large/],
  ['(abcdefghij){1000}', '', /too large/],
  ['[\\0-\\uffff]'.repeat(20), 'i', /too large/],
])('/%s/%s is refused by name', (source, flags, message) => {
  expect(() => compileRegex(source, flags)).toThrow(message);
});

test('what only looks like a lacking feature is accepted', () => {
  expect(compileRegex('[(?=]\\(?=\\\\1', '').test('?=\\1')).toBe(true);
});

test('a pattern that makes backtracking explode is answered', () => {
  expect(compileRegex('^(a+)+$', '').test(`${'a'.repeat(50_000)}!`)).toBe(false);
});

test('windows find a match wherever it lies, and their edges are no boundaries', async () => {
  const wide = '(?:q{500})?';
  const needle = compileRegex(`${wide}\\bneedle\\b`, '');
  for (let at = 0; at < 4000; at += 97) {
    expect(await runPaced(needle.search(`${' '.repeat(at)}needle${' '.repeat(4000 - at)}`))).toBe(at);
  }
  const text = `y${'x'.repeat(6000)}y`;
  for (const source of ['^x', 'x$', '\\bx', 'x\\b']) {
    const regex = compileRegex(wide + source, 'm');
    expect([await runPaced(regex.search(text)), await runPaced(regex.isIn(text))]).toEqual([-1, false]);
  }
});
