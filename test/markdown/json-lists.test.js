import { listsOf, membersOf } from '../../src/markdown/json-lists';
import { atOnce } from '../support/at-once';

test.each([
  '{"a":"nodes","nodes":[{"b":["]"]},1,"\\"",[[]],null],"c":{"d":[2]},"e":[ ]}',
  '{ "n\\u006fdes" : [ { } , true ] }',
  '[[1]]',
  '{"nodes":[{"a":1} {"b":2},]',
  `{"nodes":[${'['.repeat(99)}${']'.repeat(99)}]}`,
])('the lists of JSON text %# are those that the library finds', (json) => {
  const spanOf = ({ offset, length }) => ({ start: offset, end: offset + length });
  const lists = membersOf(json).filter(([, { type }]) => type === 'array');
  expect(atOnce(listsOf)(json)).toEqual(
    lists.map(([key, list]) => ({ key, ...spanOf(list), items: list.children.map(spanOf) })),
  );
});

test('finding the lists of a long text pauses', () => {
  expect([...listsOf(JSON.stringify({ nodes: Array(9000).fill({}) }))].length).toBeGreaterThan(20);
});
