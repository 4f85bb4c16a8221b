import { parseCanvas } from '../../src/markdown/canvas';
import { lineAt } from '../../src/markdown/lines';
import { checkCanvas } from '../support/markdown';
import { refusal } from './refusal';

const node = (id, type, fields) => ({ id, type, x: 0, y: 0, width: 1, height: 1, ...fields });
const nodes = [
  node('a', 'text', { text: '[[One]]\n```\nopen' }),
  node('b', 'text', { text: '- [ ] do #it' }),
  node('c', 'file', { file: 'x/Two.md', subpath: '#H' }),
  node('d', 'link', { url: 'https://x.test' }),
  node('e', 'group', { label: 'Ideas', background: 'bg.png' }),
];
const edges = [{ id: 'f', fromNode: 'a', toNode: 'c', label: 'leads to' }];

test('a canvas reads as its cards and edges, each card parsed alone', () => {
  const { text, note } = parseCanvas(`\uFEFF${JSON.stringify({ nodes, edges })}`);
  expect(text).toBe(
    '# Card a\n[[One]]\n```\nopen\n\n# Card b\n- [ ] do #it\n\n# Card c\n![[x/Two.md#H]]\n\n# Card d\nhttps://x.test\n\n' +
      '# Group e\n![[bg.png]]\nIdeas\n\n# Edges\n- a --> c: leads to\n',
  );
  expect(note.tags).toEqual(['it']);
  const found = [...note.links, ...note.tasks];
  expect(found.map(({ start, end }) => text.slice(start, end))).toEqual([
    '[[One]]',
    '![[x/Two.md#H]]',
    '![[bg.png]]',
    'do #it',
  ]);
  for (const { start, line } of [...found, ...note.headings]) expect(line).toBe(lineAt(text, start));
});

test.each(['{', '[]', 'null', '{"nodes":1}'])('%j reads as empty, with the cause', (json) => {
  expect(parseCanvas(json)).toMatchObject({
    text: '',
    note: { propertiesError: expect.stringMatching(/Invalid canvas/) },
  });
});

test.each(['', '{}', JSON.stringify({ nodes, edges, extra: 1 })])('valid canvas %# passes', (json) => {
  expect(() => checkCanvas(json)).not.toThrow();
});

test.each([
  [{ nodes: [{ ...nodes[0], x: '0' }] }, /nodes\.0\.x/],
  [{ nodes: [node('a', 'file')] }, /nodes\.0\.file/],
  [{ nodes: [nodes[0], nodes[0]] }, /two nodes have the id "a"/],
  [{ nodes: [nodes[0]], edges }, /"c", which is no node/],
  [[], /top level/],
])('invalid canvas %# is refused', (canvas, message) =>
  expect(refusal(() => checkCanvas(JSON.stringify(canvas))).message).toMatch(message),
);
