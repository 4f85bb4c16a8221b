import { openVault } from './support';

const HEAD = '---\nexcalidraw-plugin: parsed\n---\nMy remarks\n\n';
const TEXTS = '# Excalidraw Data\n## Text Elements\nLighthouse [[Pier]] ^abcd1234\n\n';
const scene = (text) => JSON.stringify({ elements: [{ type: 'rectangle', strokeColor: '#e03131', text }] }, null, 1);
const shapes = (info, data) => `%%\n## Drawing\n\`\`\`${info}\n${data}\n\`\`\`\n%%`;
const PLAIN = HEAD + TEXTS + shapes('json', scene('Lighthouse'));
const COMPRESSED = `${HEAD}%%\n\n${TEXTS}${shapes('compressed-json', 'N4KAkARALgng\n\nrectangle').slice(3)}`;

describe.each([
  ['plain', PLAIN],
  ['compressed', COMPRESSED],
  ['CRLF', `\uFEFF${PLAIN.replaceAll('\n', '\r\n')}`],
])('a %s drawing', (_, drawing) => {
  const open = () => openVault({ 'D.md': drawing, 'Pier.md': '' });

  test('reads and searches as its text', async () => {
    const { call } = open();
    const { text, notice } = await call('read', { path: 'D.md' });
    expect(text).toMatch(/My remarks[^]*Lighthouse/);
    expect(text).not.toMatch(/rectangle|json/);
    expect(notice).toContain('utf8');
    expect((await call('read', { path: 'D.md', encoding: 'utf8' })).text).toBe(drawing);
    expect((await call('search', { query: 'lighthouse' })).matches).toMatchObject([{ path: 'D.md' }]);
    expect((await call('search', { query: 'rectangle' })).matches).toEqual([]);
  });

  test('keeps its shapes through edits, and takes new text where Excalidraw keeps it', async () => {
    const { call, text } = open();
    const { text: read, revision } = await call('read', { path: 'D.md' });
    const refusal = await call('write', { path: 'D.md', content: read, if_revision: revision });
    expect(refusal.message).toMatch(/shapes of the drawing/);
    await call('move', { from: 'Pier.md', to: 'Quay.md' });
    await call('append', { path: 'D.md', content: 'More' });
    expect(text('D.md')).toBe(drawing.replace('Pier', 'Quay').replace(/remarks(\r?\n)/, 'remarks$1More$1'));
  });
});

test('an edit passes over chance matches in the shapes', async () => {
  const drawing = COMPRESSED.replace('My remarks', 'An AR app');
  const { call, text } = openVault({ 'C.md': drawing, 'P.md': PLAIN });
  await call('replace', { old_text: 'AR', new_text: 'VR' });
  await call('edit', { path: 'P.md', old_text: 'Lighthouse', new_text: 'Tower' });
  expect([text('C.md'), text('P.md')]).toEqual([
    drawing.replace('An AR', 'An VR'),
    PLAIN.replace('Lighthouse', 'Tower'),
  ]);
});

test('text below the shapes keeps its lines', async () => {
  const drawing = `${PLAIN}\n- [ ] below\n`;
  const { call, text } = openVault({ 'D.md': drawing });
  const [{ line }] = (await call('tasks')).tasks;
  await call('set_task', { path: 'D.md', line, status: 'done' });
  expect([line, text('D.md')]).toEqual([drawing.split('\n').length - 1, drawing.replace('[ ] b', '[x] b')]);
});

test('a tag that only the shapes hold still hides the drawing', async () => {
  const files = { 'D.md': HEAD + TEXTS + shapes('json', scene('a\n#private')), 'E.md': PLAIN };
  const { call } = openVault(files, { acl: { hideTags: ['private'] } });
  expect((await call('search', { query: 'lighthouse' })).matches).toMatchObject([{ path: 'E.md' }]);
  expect(await call('read', { path: 'D.md', encoding: 'utf8' })).toMatchObject({ code: 'not_found' });
});

test('a note that only shows such a block is left whole', async () => {
  const note = `About excalidraw-plugin\n${shapes('json', '{}')}`;
  expect((await openVault({ 'N.md': note }).call('read', { path: 'N.md' })).text).toBe(note);
});
