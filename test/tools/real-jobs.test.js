import fc from 'fast-check';
import { describeRealVaults, realVault } from '../support/folders';
import { openGate } from '../support/gate';
import { madeAndUndone, notesIn } from '../support/undone';

/** Expected results are worked out here from the notes' text, with nothing from `src/`. */
describeRealVaults('whole jobs on kepano, each undone byte for byte', () => {
  let vault, files;
  const holding = (pattern) =>
    Object.keys(files).filter((file) => /\.(md|base)$/.test(file) && pattern.test(files[file]));
  const rewritten = (pattern, text) =>
    Object.fromEntries(holding(pattern).map((file) => [file, files[file].replace(new RegExp(pattern, 'gm'), text)]));
  const total = async (tool, args) => (await vault.call(tool, args)).total;

  beforeAll(() => {
    vault = openGate({ root: realVault('kepano') });
    files = notesIn(vault.root);
  });

  test('a tag is renamed', async () => {
    const { touched } = await madeAndUndone(vault, 'rename', { kind: 'tag', from: 'music', to: 'sound' });
    expect(Object.keys(touched).length).toBeGreaterThan(1);
    expect(touched).toEqual(rewritten(/(?<=- |")music(?=\/genres)/, 'sound'));
  });

  test('a property is renamed, and its bases give the same rows', async () => {
    const base = { base: 'Templates/Bases/Ratings.base' };
    const rows = async () => (await vault.call('query', base)).rows.map(({ path }) => path);
    const before = await rows();
    const { change } = await vault.call('rename', { kind: 'property', from: 'rating', to: 'my score' });
    expect([before.length > 3, await rows()]).toEqual([true, before]);
    expect(Object.values(notesIn(vault.root)).filter((text) => /^rating:/m.test(text))).toEqual([]);
    await vault.call('undo', { change });
    expect(notesIn(vault.root)).toEqual(files);
  });

  test('text is replaced', async () => {
    const args = { query: 'path:References', old_text: '[[Sci-fi]]', new_text: '[[Science fiction]]' };
    const { touched, reply } = await madeAndUndone(vault, 'replace', args);
    const expected = Object.entries(rewritten(/\[\[Sci-fi\]\]/, args.new_text)).filter(([file]) =>
      /^References/.test(file),
    );
    expect([touched, reply.links_broken]).toEqual([Object.fromEntries(expected), expected.length]);
  });

  test('a property is set by query', async () => {
    const { touched } = await madeAndUndone(vault, 'set_properties', { query: '[rating:>6]', add: { tags: 'best' } });
    expect(Object.keys(touched)).toEqual(holding(/^rating: ([7-9]|10)$/m));
  });

  test('a category moves and takes its base along', async () => {
    const { touched } = await madeAndUndone(vault, 'move', {
      from: 'Categories/Books.md',
      to: 'Categories/Reading.md',
    });
    expect(touched['Templates/Bases/Books.base']).toBe(
      files['Templates/Bases/Books.base'].replace('link("Books")', 'link("Reading")'),
    );
  });

  test('two notes merge, and no link breaks', async () => {
    const before = await total('links', { kind: 'unresolved' });
    const { change } = await vault.call('move', {
      from: 'References/Kevin Kelly.md',
      to: 'References/Steph Ango.md',
      merge: true,
    });
    expect(await total('links', { kind: 'unresolved' })).toBeLessThanOrEqual(before);
    expect(Object.values(notesIn(vault.root)).join()).not.toContain('[[Kevin Kelly]]');
    await vault.call('undo', { change });
    expect(notesIn(vault.root)).toEqual(files);
  });

  test('a heading is added, renamed and moved', async () => {
    const path = 'References/Kevin Kelly.md';
    const operations = [
      { tool: 'append', arguments: { path, heading: 'Talks', create_heading: true, content: 'One' } },
      { tool: 'append', arguments: { path: 'Map.canvas', content: '[[Kevin Kelly#Talks]]' } },
      { tool: 'rename', arguments: { kind: 'heading', path, from: 'Talks', to: 'Lectures' } },
      { tool: 'move', arguments: { from: path, to: 'Notes/Heard.md', heading: 'Lectures' } },
    ];
    const { touched } = await madeAndUndone(vault, 'batch', { operations });
    expect(touched).toMatchObject({
      'Notes/Heard.md': '## Lectures\nOne\n',
      'Map.canvas': expect.stringContaining('[[Heard#Lectures]]'),
    });
  });
});

describeRealVaults('on help', () => {
  test('no link breaks when a linked heading is renamed, moved or merged', async () => {
    const { call, gate, root } = openGate({ root: realVault('help') });
    const files = notesIn(root);
    const index = await gate.reader();
    const linked = index
      .files()
      .flatMap(({ path, note }) =>
        note.links.map(({ target, subpath }) => [index.resolve(target, path)?.path, subpath]),
      )
      .filter(([path, subpath]) => path?.endsWith('.md') && /^[^^]/.test(subpath ?? ''));
    const broken = async () => (await call('links', { kind: 'unresolved', limit: 1 })).total;
    const before = await broken();
    let made = 0;
    const jobs = fc
      .tuple(fc.constantFrom(...linked), fc.constantFrom(...linked))
      .chain(([[from, heading], [to]]) =>
        fc.constantFrom(
          ['rename', { kind: 'heading', path: from, from: heading, to: 'What [now]: 50% | more?', occurrence: 1 }],
          ['move', { from, to, heading, occurrence: 1 }],
          ['move', { from, to, merge: true }],
        ),
      );
    const property = fc.asyncProperty(jobs, async ([tool, args]) => {
      const { change, code } = await call(tool, args);
      if (code === 'invalid_argument') return;
      made++;
      expect(await broken()).toBeLessThanOrEqual(before);
      expect(await call('undo', { change })).toHaveProperty('undone');
    });
    const numRuns = Number(process.env.STRUCTURE_RUNS ?? 1500) / 75;
    await fc.assert(property, { numRuns, endOnFailure: true });
    expect(made).toBeGreaterThan(numRuns / 2);
    expect(notesIn(root)).toEqual(files);
  }, 600_000);
});
