import fc from 'fast-check';
import { runAtOnce } from '../../src/base/pace';
import { parseNote } from '../../src/markdown/parse';
import { ANY_CASE, SHORT_TEXT } from '../../src/search/fold';
import { Matcher } from '../../src/search/matcher';
import { parseQuery } from '../../src/search/parse';

const filler = 'Ein Absatz über Bäume.\r\n\r\n'.repeat(10_000);
const text = `${filler}The Café  opens\r\nat nine.\r\n\r\n${filler}`;
const entry = { path: 'Long.md', text, note: parseNote(text) };

test.each([
  ['"cafe opens"', true, undefined],
  ['"opens\nat nine"', true, undefined],
  ['"cafe closes"', false, undefined],
  ['line:(cafe opens)', true, 'The Café  opens'],
  ['line:(cafe nine)', false, undefined],
  ['block:(cafe nine)', true, 'The Café  opens\r\nat nine.'],
  ['block:(line:nine)', true, 'at nine.'],
])('%j is judged rightly in the middle of a long note', (query, matches, focus) => {
  const matcher = new Matcher(entry);
  expect(runAtOnce(matcher.matches(parseQuery(query)))).toBe(matches);
  expect(matcher.focus && text.slice(matcher.focus.start, matcher.focus.end)).toBe(focus);
});

test.each(['"cafe closes"', 'line:(closes cafe)', 'block:absatz'])('%j can pause within a long note', (query) => {
  expect([...new Matcher(entry).matches(parseQuery(query))].length).toBeGreaterThan(5);
});

test('a long note is normalised for a regular expression in pieces', () => {
  const decomposed = { ...entry, text: text.normalize('NFD') };
  const normalize = jest.spyOn(String.prototype, 'normalize');
  const matches = runAtOnce(new Matcher(decomposed).matches(parseQuery('/Café +opens\\nat/')));
  const longest = Math.max(...normalize.mock.contexts.map(({ length }) => length));
  normalize.mockRestore();
  expect(matches).toBe(true);
  expect(longest).toBeGreaterThan(1000);
  expect(longest).toBeLessThan(text.length / 4);
});

test('a text is folded the same wherever a pause falls in it', () => {
  const unit = fc.constantFrom(' ', '\t', '\r', 'É', 'e', '\u0301', 'ᄒ', 'ᅡ', 'ᆫ', 'ﬃ', '😀');
  fc.assert(
    fc.property(fc.string({ unit, minLength: 8, maxLength: 16 }), fc.nat(8), (middle, before) => {
      const start = 'x'.repeat(SHORT_TEXT - before);
      const steps = ANY_CASE.codesInSteps(`${start}${middle}x`);
      expect(steps.next().done).toBe(false);
      ANY_CASE.codes('Ö'.repeat(SHORT_TEXT));
      const { codes, length } = runAtOnce(steps);
      expect(String.fromCharCode(...codes.subarray(start.length, length))).toBe(ANY_CASE.text(`${middle}x`));
    }),
  );
});

test('a long text that grows when it is folded is folded whole', () => {
  const count = 4 * SHORT_TEXT;
  expect(ANY_CASE.text(`${'ﬃ'.repeat(count)}É`) === `${'ffi'.repeat(count)}e`).toBe(true);
  expect(runAtOnce(ANY_CASE.codesInSteps('ﬃ'.repeat(count))).length).toBe(3 * count);
});
