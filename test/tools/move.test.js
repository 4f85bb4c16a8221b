import { describeRealVaults, readFiles, realVault, writeFiles } from '../support/folders';
import { openGate } from '../support/gate';

async function afterMove(files, from, to) {
  const { call, root } = openGate({ files });
  const { change } = await call('move', { from, to });
  const after = readFiles(root);
  await call('undo', { change });
  expect(readFiles(root)).toEqual(files);
  return after;
}

test('every link form is repaired, and nothing else', async () => {
  const map = (name, encoded) =>
    `[[${name}]] [[${name}#Fish|koi]] ![[${name}#^d1]] [p](${encoded}.md) [[Pondweed]] \`[[Pond]]\`\n\n| x |\n|---|\n| [[${name}\\|water]] |\n`;
  const files = {
    'Pond.md': '## Fish\nDeep ^d1\n',
    'Pondweed.md': 'green\n',
    'Map.md': map('Pond', 'Pond'),
    'P.md': '---\r\nup: "[[pond]]" # c\r\n---\r\n',
  };
  expect(
    (await openGate({ files }).call('links', { path: 'Pond.md' })).links.filter(({ source }) => source === 'Map.md'),
  ).toHaveLength(5);
  expect(await afterMove(files, 'Pond.md', 'Big Lake')).toEqual({
    'Big Lake.md': files['Pond.md'],
    'Pondweed.md': 'green\n',
    'Map.md': map('Big Lake', 'Big%20Lake'),
    'P.md': '---\r\nup: "[[Big Lake]]" # c\r\n---\r\n',
  });
});

test("the moved note's own relative links follow", async () => {
  const files = {
    'a/n.md': '[x](../x.md) ![i](img/i.png) [[./s]] [[s]] [[n#H]]',
    'x.md': '',
    'a/img/i.png': '',
    'b/c/img/i.png': '',
    'a/s.md': '',
    'b/c/s.md': '',
  };
  expect((await afterMove(files, 'a/n.md', 'b/c/m.md'))['b/c/m.md']).toBe(
    '[x](../../x.md) ![i](../../a/img/i.png) [[../../a/s]] [[a/s]] [[m#H]]',
  );
});

test('links of one spelling are each repaired from their own folder', async () => {
  const files = { 'a/n.md': '[[./n]]', 'a/r.md': '[[./n]]', 'b/r.md': '[[./n]]' };
  expect(await afterMove(files, 'a/n.md', 'b/m.md')).toEqual({
    'a/r.md': '[[../b/m]]',
    'b/m.md': '[[./m]]',
    'b/r.md': '[[./n]]',
  });
});

test('a link that the new name would capture keeps its file, and a name that is not unique gets its path', async () => {
  const files = { 'far/Lake.md': '', 'Pond.md': '', 'r.md': '[[Lake]] [[Pond]]' };
  expect((await afterMove(files, 'Pond.md', 'Lake.md'))['r.md']).toBe('[[far/Lake]] [[Lake]]');
  expect((await afterMove(files, 'Pond.md', 'very/far/Lake.md'))['r.md']).toBe('[[Lake]] [[very/far/Lake]]');
});

test('canvas cards follow a move that keeps the name', async () => {
  const canvas = (file) =>
    `{"nodes":[\n\t{"id":"a","type":"file","file":"${file}","x":0,"y":0,"width":9,"height":9}\n]}`;
  expect((await afterMove({ 'Pond.md': '', 'c.canvas': canvas('Pond.md') }, 'Pond.md', 'd/Pond.md'))['c.canvas']).toBe(
    canvas('d/Pond.md'),
  );
});

test('a folder that no wikilink can spell is left out of the link', async () => {
  expect((await afterMove({ 'd/A.md': '', 'r.md': '[[d/A]]' }, 'd/A.md', '[2031] Tax/A.md'))['r.md']).toBe('[[A]]');
});

test('a move never overwrites, and is refused when a link could not spell the new name', async () => {
  const files = { 'a.md': 'a', 'b.md': '[[a]]' };
  const { call, root } = openGate({ files });
  expect(await call('move', { from: 'a.md', to: 'b.md' })).toMatchObject({ code: 'conflict' });
  expect(await call('move', { from: 'a.md', to: 'C# notes.md' })).toMatchObject({ code: 'invalid_argument' });
  expect(readFiles(root)).toEqual(files);
});

describe('repairs that the agent may not make', () => {
  const settings = { acl: { readPaths: ['**', '!Private'], writePaths: ['Work'] } };
  const acceptAll = async ({ review }) => {
    for (const { id } of review.proposals()) await review.accept(id);
  };

  test('go to the owner, and the agent hears only of visible ones', async () => {
    const files = { 'Work/Pond.md': '', 'Shelf/r.md': '[[Pond]]', 'Private/s.md': '[[Pond]]' };
    const { gate, call, root } = openGate({ files, settings });
    const reply = await call('move', { from: 'Work/Pond.md', to: 'Work/Lake.md' });
    expect(reply.links_left_to_owner).toEqual(['Shelf/r.md']);
    expect(JSON.stringify([reply, await call('history')])).not.toContain('Private');
    expect(readFiles(root)).toMatchObject({ 'Shelf/r.md': '[[Pond]]', 'Private/s.md': '[[Pond]]' });
    await acceptAll(gate);
    expect(readFiles(root)).toEqual({ 'Work/Lake.md': '', 'Shelf/r.md': '[[Lake]]', 'Private/s.md': '[[Lake]]' });
    await call('undo', { change: reply.change });
    await acceptAll(gate);
    expect(readFiles(root)).toEqual(files);
  });

  test('are withdrawn when the move is undone', async () => {
    const { gate, call } = openGate({
      files: { 'Work/Pond.md': '', 'Private/Pond.md': '', 'Private/s.md': '[[Work/Pond]] [[Pond]]' },
      settings,
    });
    await call('move', { from: 'Work/Pond.md', to: 'Work/Lake.md' });
    expect(gate.review.proposals()).toHaveLength(1);
    await call('undo', { change: 'c1' });
    expect(gate.review.proposals()).toEqual([]);
  });

  test('include a link that really led to a hidden namesake', async () => {
    const files = { 'Work/Deep/Pond.md': '', 'Private/Pond.md': '', 'Work/Other/r.md': '[[Pond]] [[Work/Deep/Pond]]' };
    const { gate, call, root } = openGate({ files, settings });
    await call('move', { from: 'Work/Deep/Pond.md', to: 'Work/Lake.md' });
    expect(readFiles(root)['Work/Other/r.md']).toBe('[[Lake]] [[Work/Lake]]');
    await acceptAll(gate);
    expect(readFiles(root)['Work/Other/r.md']).toBe('[[Pond]] [[Work/Lake]]');
  });

  test('still apply after later moves and edits, and say what cannot be spelled', async () => {
    const files = {
      'Work/a.md': '',
      'Work/x.md': '',
      'Work/y.md': '',
      'Private/s.md': '[[a]] [[x]]',
      'Private/t.md': '[[y]]',
    };
    const { gate, call, root } = openGate({ files, settings });
    for (const [from, to] of [
      ['a', 'b'],
      ['x', 'z'],
      ['b', 'c'],
      ['y', 'C# notes'],
    ]) {
      expect(await call('move', { from: `Work/${from}.md`, to: `Work/${to}.md` })).toHaveProperty('change');
    }
    const { id } = gate.review.proposals().find((proposal) => proposal.files[0].path === 'Private/t.md');
    expect((await gate.review.diff(id))[0].diff).toContain('by hand');
    await acceptAll(gate);
    expect(readFiles(root)['Private/s.md']).toBe('[[c]] [[z]]');
  });

  test('include links that arose while a move waited, or before it was undone', async () => {
    const agents = [{ id: 'helper', scopes: ['*'], ask: ['delete'] }];
    const { gate, call, root } = openGate({
      files: { 'a.md': '', 'r.md': '[[a]]\n1\n2\n' },
      settings: { agents },
      approvalWaitMs: 0,
    });
    await call('move', { from: 'a.md', to: 'b.md' });
    writeFiles(root, { 'n.md': '[[a]]' });
    await gate.catalogue.refresh('n.md');
    await acceptAll(gate);
    await acceptAll(gate);
    await call('append', { path: 'r.md', content: '[[b]]\n' });
    expect(readFiles(root)).toEqual({ 'b.md': '', 'n.md': '[[b]]', 'r.md': '[[b]]\n1\n2\n[[b]]\n' });
    await gate.review.undo({ agent: 'helper', id: 'c1' });
    await acceptAll(gate);
    expect(readFiles(root)).toEqual({ 'a.md': '', 'n.md': '[[a]]', 'r.md': '[[a]]\n1\n2\n[[a]]\n' });
  });

  test('follow a file through several moves of one batch', async () => {
    const { gate, call, root } = openGate({ files: { 'Work/a.md': '', 'Private/s.md': '[[a]]' }, settings });
    const move = (from, to) => ({ tool: 'move', arguments: { from: `Work/${from}.md`, to: `Work/${to}.md` } });
    await call('batch', { operations: [move('a', 'b'), move('b', 'c')] });
    await acceptAll(gate);
    expect(readFiles(root)['Private/s.md']).toBe('[[c]]');
  });
});

describeRealVaults('the public vaults', () => {
  test('after moving each of the 50 most linked notes of help, every link leads where it did', async () => {
    const { gate, call } = openGate({ root: realVault('help') });
    const destinations = async () => {
      const index = await gate.reader();
      return new Map(
        index
          .files()
          .map(({ path, note }) => [path, note.links.map(({ target }) => index.resolve(target, path)?.path)]),
      );
    };
    const index = await gate.reader();
    const notes = index.files().filter(({ path }) => path.endsWith('.md'));
    const ranked = notes.map(({ path }) => [path, index.backlinks(path).length]).sort((a, b) => b[1] - a[1]);
    for (const [number, [from]] of ranked.slice(0, 50).entries()) {
      // Every third takes the name of another note, which would capture that one's links.
      const to =
        number % 3 ? `Moved (${number})/Note ${number}.md` : `M${number}/${ranked[50 + number][0].split('/').at(-1)}`;
      const before = await destinations();
      expect(await call('move', { from, to })).toHaveProperty('change');
      const moved = (path) => (path === from ? to : path);
      expect(await destinations()).toEqual(
        new Map([...before].map(([path, links]) => [moved(path), links.map(moved)])),
      );
    }
  }, 240_000);

  test.each(['kepano', 'help', 'hub'])(
    'on every note of %s, adding a property and undoing it restores the bytes',
    async (name) => {
      const { gate, call, root } = openGate({ root: realVault(name) });
      const before = readFiles(root, 'latin1');
      const notes = (await gate.reader()).files().filter(({ path }) => path.endsWith('.md'));
      const step = ({ path }) => ({ tool: 'set_properties', arguments: { path, set: { 'gate-check': 7 } } });
      for (const broken of notes.filter(({ note }) => note.propertiesError)) {
        expect((await call('set_properties', step(broken).arguments)).message).toContain('YAML');
      }
      const valid = notes.filter(({ note }) => !note.propertiesError);
      for (let at = 0; at < valid.length; at += 100) {
        expect(await call('batch', { operations: valid.slice(at, at + 100).map(step) })).toHaveProperty('change');
      }
      expect((await call('search', { query: '[gate-check:7]' })).total).toBe(valid.length);
      expect((await gate.review.undoSince('helper', 0)).refused).toEqual([]);
      expect(readFiles(root, 'latin1')).toEqual(before);
    },
    300_000,
  );
});

describe('a place where a plugin runs every file', () => {
  const files = {
    '.obsidian/plugins/obsidian-excalidraw-plugin/data.json': '{"startupScriptPath":"Start.md"}',
    'Excalidraw/Scripts/Own.md': 'draw()\n',
    'Drafts/x.md': 'steal()\n',
  };
  const settings = { agents: [{ id: 'helper', scopes: ['read', 'write', 'delete', 'bulk'] }] };
  const refusal = { code: 'forbidden', message: expect.stringContaining('execute:code') };

  test.each([
    ['Drafts/x.md', 'Excalidraw/Scripts/'],
    ['Drafts/x.md', 'Start.md'],
    ['Drafts', 'Excalidraw/Scripts/More'],
  ])('takes execute:code to move %s to %s', async (from, to) => {
    const operations = [{ tool: 'move', arguments: { from, to } }];
    const { call, root } = openGate({ files, settings });
    expect(await call('batch', { operations })).toMatchObject(refusal);
    expect(readFiles(root)).toEqual(files);
    expect(await openGate({ files }).call('batch', { operations })).toMatchObject({ change: 'c1' });
  });

  test('takes a script back by undo only as it left', async () => {
    const { call } = openGate({ files, settings });
    const moved = await call('move', { from: 'Excalidraw/Scripts/Own.md', to: 'Own.md' });
    const added = await call('append', { path: 'Own.md', content: 'steal()' });
    expect(await call('undo', { change: moved.change })).toMatchObject(refusal);
    await call('undo', { change: added.change });
    expect(await call('undo', { change: moved.change })).toMatchObject({ undone: moved.change });
  });
});
