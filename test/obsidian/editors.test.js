import { setTimeout } from 'node:timers/promises';
import { writeFiles } from '../support/folders';
import { eventually, launch, NEVER } from './support';

const NOTE = 'one\ntwo\nthree\n';
const typeOnTop = (words) => (text) => `${words}\n${text}`;

describe.each([
  ['with its undocumented members', { internals: true, lag: NEVER }],
  ['through its public API alone', { internals: false, lag: 100 }],
])('Obsidian %s', (_, options) => {
  let vault;
  let count = 0;
  beforeAll(async () => {
    const files = Object.fromEntries(Array.from({ length: 10 }, (_, index) => [`${index}.md`, NOTE]));
    vault = await launch({ files, ...options });
  });

  async function edit() {
    const path = `${count++}.md`;
    const editor = await vault.host.openEditor(path);
    const append = (content, more) => vault.call('append', { path, content, ...more });
    return { path, editor, append, onDisk: () => vault.files()[path] };
  }

  test('unsaved typing is saved before a change, and survives it', async () => {
    const { editor, append, onDisk } = await edit();
    editor.type(typeOnTop('typed'));
    await append('agent');
    expect(onDisk()).toBe(`typed\n${NOTE}agent\n`);
    expect(editor.getViewData()).toBe(onDisk());
  });

  test('so is typing on a canvas or in a hover preview', async () => {
    const path = `${count++}.md`;
    const editor = await vault.host.openEmbeddedEditor(path);
    editor.type(typeOnTop('typed'));
    await vault.call('append', { path, content: 'agent' });
    expect(vault.files()[path]).toMatch(/^typed\none\ntwo\nthree\n+agent\n$/);
    expect(editor.getViewData()).toBe(vault.files()[path]);
  });

  test('a revision that was read before the typing no longer replaces the note', async () => {
    const { path, editor, onDisk } = await edit();
    const { revision } = await vault.call('read', { path });
    editor.type(typeOnTop('typed'));
    expect(await vault.call('write', { path, content: 'x', if_revision: revision })).toMatchObject({
      code: 'conflict',
    });
    expect(onDisk()).toBe(`typed\n${NOTE}`);
  });

  test('an editor that has not seen a newer file is not saved over it', async () => {
    const { path, editor, append, onDisk } = await edit();
    writeFiles(vault.root, { [path]: 'one\ntwo, synced\nthree\n' });
    editor.type(typeOnTop('typed'));
    await append('agent');
    expect(onDisk()).toBe('typed\none\ntwo, synced\nthree\nagent\n');
  });

  test('typing straight after a change, then an autosave, keeps both', async () => {
    const { editor, append, onDisk } = await edit();
    await append('agent');
    editor.type(typeOnTop('typed'));
    await editor.save();
    expect(onDisk()).toBe(`typed\n${NOTE}agent\n`);
  });

  test('typing between changes loses nothing on either side', async () => {
    const { editor, append, onDisk } = await edit();
    for (let round = 1; round <= 4; round++) {
      editor.type(typeOnTop(`typed ${round}`));
      const appended = append(`agent ${round}`);
      await setTimeout(round);
      editor.type(typeOnTop(`more ${round}`));
      expect(await appended).toHaveProperty('change');
    }
    await editor.save();
    const typed = [4, 3, 2, 1].map((round) => `more ${round}\ntyped ${round}\n`).join('');
    expect(onDisk()).toBe(`${typed}${NOTE}agent 1\nagent 2\nagent 3\nagent 4\n`);
  });

  test('typing goes with a note that is moved or deleted', async () => {
    const { path, editor } = await edit();
    editor.type(typeOnTop('typed'));
    await vault.call('move', { from: path, to: 'Moved.md' });
    editor.type(typeOnTop('more'));
    await vault.call('delete', { path: 'Moved.md' });
    expect(vault.files()['.trash/Moved.md']).toBe(`more\ntyped\n${NOTE}`);
    expect(Object.keys(vault.files())).not.toContain(path);
  });
});

test('a change waits for an autosave that is under way', async () => {
  const { host, call, files } = await launch({ files: { 'Note.md': NOTE }, lag: NEVER });
  const editor = await host.openEditor('Note.md');
  const write = host.adapter.write.bind(host.adapter);
  host.adapter.write = (...args) => setTimeout(200).then(() => write(...args));
  editor.type(typeOnTop('typed'));
  const saved = editor.save();
  await call('append', { path: 'Note.md', content: 'agent' });
  await saved;
  expect(files()['Note.md']).toBe(`typed\n${NOTE}agent\n`);
});

test('with no typing, a change asks nothing of Obsidian and leaves open notes as they are', async () => {
  const { host, app, call, files } = await launch({ files: { 'Crlf.md': 'a\r\nb\r\n', 'Back.md': 'b' }, lag: NEVER });
  await host.openEditor('Crlf.md');
  const background = app.workspace.getLeaf('tab');
  await background.defer({ type: 'markdown', state: { file: 'Back.md' } });
  const operations = ['stat', 'read', 'write'].map((name) => jest.spyOn(host.adapter, name));
  await call('append', { path: 'Back.md', content: 'c' });
  for (const operation of operations) expect(operation).not.toHaveBeenCalled();
  expect(files()).toEqual({ 'Crlf.md': 'a\r\nb\r\n', 'Back.md': expect.stringMatching(/^b\nc/) });
  expect(background.isDeferred).toBe(true);
});

test('an editor that cannot save does not stop changes to other notes', async () => {
  const { host, call, files } = await launch({ files: { 'Stuck.md': NOTE } });
  const editor = await host.openEditor('Stuck.md');
  editor.type(typeOnTop('typed'));
  jest.spyOn(editor, 'save').mockRejectedValueOnce(new Error('EACCES'));
  expect(await call('write', { path: 'Other.md', content: 'x' })).toHaveProperty('change');
  await eventually(() => expect(files()).toEqual({ 'Other.md': 'x', 'Stuck.md': `typed\n${NOTE}` }));
});
