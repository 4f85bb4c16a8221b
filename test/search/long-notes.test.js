import { runAtOnce } from '../../src/base/pace';
import { parseNote } from '../../src/markdown/parse';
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
