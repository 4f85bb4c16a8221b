import { readFiles } from '../support/folders';
import { openGate } from '../support/gate';

async function after(text, tool, args, path = 'a.md') {
  const { call, root } = openGate({ files: { [path]: text } });
  const reply = await call(tool, { path, ...args });
  return reply.code ?? readFiles(root)[path];
}

const SETTINGS = '%% kanban:settings\n```\n{"kanban-plugin":"board"}\n```\n%%';
const board = (cards) => `---\nkanban-plugin: board\n---\n\n## Done\n\n${cards}\n\n\n${SETTINGS}`;

test.each([
  ['Total is 12. ^total\n', { content: 'More.' }, 'Total is 12. ^total\n\nMore.\n'],
  ['A[^1]\n\n[^1]: Note\n', { content: 'More.' }, 'A[^1]\n\n[^1]: Note\n\nMore.\n'],
  ['> [!tip]\n> Hi\r\n', { content: 'More.' }, '> [!tip]\n> Hi\r\n\r\nMore.\r\n'],
  ['| a |\n|---|\n', { content: 'Top', position: 'start' }, 'Top\n\n| a |\n|---|\n'],
  ['Text\n', { content: '---' }, 'Text\n\n---\n'],
  ['## A\nx[^1]\n\n[^1]: Note\n', { content: 'y', heading: 'A' }, '## A\nx[^1]\ny\n\n[^1]: Note\n'],
  [board('- [ ] a'), { content: '- [ ] b', heading: 'Done' }, board('- [ ] a\n- [ ] b')],
  [board('- [ ] a'), { content: '- [ ] b' }, board('- [ ] a\n- [ ] b')],
  [board('- [ ] a\n\n***\n\n## Archive'), { content: '- [ ] b' }, board('- [ ] a\n- [ ] b\n\n***\n\n## Archive')],
  ['Text\n', { content: 'x', heading: 'Log' }, 'invalid_argument'],
  ['Text\n', { content: 'x', heading: 'Log', create_heading: true }, 'Text\n\n## Log\nx\n'],
  ['## Log\nw\n', { content: 'x', heading: 'Log', create_heading: true }, '## Log\nw\nx\n'],
  ['## A\n\n## B\n', { content: 'x', heading: 'A > C', create_heading: true }, '## A\n\n### C\nx\n\n## B\n'],
  ['Text\n', { content: 'x', create_heading: true }, 'invalid_argument'],
  ['Text\n', { content: 'x', edge_from: 'a' }, 'invalid_argument'],
])('%j with %j', async (text, args, expected) => expect(await after(text, 'append', args)).toBe(expected));

test("replacing a board's last lane keeps its settings", async () => {
  expect(await after(board('- [ ] a'), 'edit', { heading: 'Done', new_text: '- [x] z' })).toBe(board('- [x] z'));
});

test('a file that is not Markdown gets no blank line', async () => {
  expect(await after('a,b ^c\n', 'append', { content: 'd,e' }, 'a.csv')).toBe('a,b ^c\nd,e\n');
});

test.each(['Plan v1.2', 'Visit to Dr. Moss', 'Socket.io', 'Plan'])('%s is refused as a new name', async (path) => {
  const { call, root } = openGate({ files: {} });
  for (const tool of ['write', 'append']) {
    const message = expect.stringContaining(`${path}.md`);
    expect(await call(tool, { path, content: 'x' })).toMatchObject({ code: 'invalid_path', message });
  }
  expect(readFiles(root)).toEqual({});
  expect(await call('write', { path, content: 'x', encoding: 'utf8' })).toMatchObject({ path });
});

test('a new note with invalid properties is written, and the reply says so', async () => {
  const reply = await openGate({ files: {} }).call('write', { path: 'a.md', content: '---\na: [\n---\n' });
  expect(reply).toMatchObject({ change: 'c1', properties_error: expect.stringContaining('YAML') });
});

describe('a canvas', () => {
  const card = (id, x, text) => ({ id, type: 'text', text, x, y: 0, width: 300, height: 200 });
  const canvas = JSON.stringify({ nodes: [card('a', 0, 'Say "hi"\nthen go'), card('b', 350, 'Next')] }, null, '\t');

  test('gets a card in a free place, with an edge', async () => {
    const args = { content: 'New', edge_from: 'a', edge_label: 'so' };
    const { nodes, edges } = JSON.parse(await after(canvas, 'append', args, 'a.canvas'));
    expect(nodes[2]).toMatchObject({ type: 'text', text: 'New' });
    expect(nodes[2].y).toBeGreaterThanOrEqual(200);
    expect(edges).toMatchObject([{ fromNode: 'a', toNode: nodes[2].id, label: 'so' }]);
  });

  test('is made when it is missing', async () => {
    const { call, root } = openGate({ files: {} });
    const { card: id } = await call('append', { path: 'b.canvas', content: 'First' });
    expect(JSON.parse(readFiles(root)['b.canvas']).nodes).toMatchObject([{ id, text: 'First' }]);
  });

  test('says where the card went', async () => {
    const { call } = openGate({ files: { 'a.canvas': canvas } });
    expect(await call('append', { path: 'a.canvas', content: 'x', edge_from: 'b' })).toMatchObject({ x: 710, y: 0 });
  });

  test('refuses an edge from no card, and a heading', async () => {
    for (const args of [{ edge_from: 'z' }, { heading: 'Card a' }])
      expect(await after(canvas, 'append', { content: 'x', ...args }, 'a.canvas')).toBe('invalid_argument');
  });

  test('is edited by card text as read shows it', async () => {
    const edited = await after(canvas, 'edit', { old_text: '"hi"\nthen', new_text: '"ho"' }, 'a.canvas');
    expect(edited).toBe(canvas.replace('hi\\"\\nthen', 'ho\\"'));
  });
});
