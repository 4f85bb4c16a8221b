import fs from 'node:fs';
import { openGate } from '../support/gate';
import { madeAndUndone, notesIn } from '../support/undone';

const move = (files, args, settings) => madeAndUndone(openGate({ files, settings }), 'move', args);

describe('merge', () => {
  const args = { from: 'Old/Pool.md', to: 'Pond.md', merge: true };

  test('adds the text after a blank line, unites the properties and redirects the links', async () => {
    const { reply, touched } = await move(
      {
        'Pond.md': '---\ntags: [a] # kept\nsize: 1\n---\n## Fish\nCarp[^1] [[Pool]]\n\n[^1]: Big',
        'Old/Pool.md':
          '---\ntags: [b, a]\nsize: 2\nup: "[[./Map]]"\n---\n# Pool\n## Fish\nKoi[^1] ^koi\n\n[[#Fish]]\n\n[^1]: Red\n',
        'Old/Map.md': '[[Pool|it]] ![[Pool#^koi]] [[Pool#Fish]] [m](Pool.md)',
        'All.base': 'filters: file.hasLink("Pool")\n',
        'Map.md': '',
      },
      args,
    );
    expect(touched).toEqual({
      'Pond.md':
        '---\ntags: [a, b] # kept\nsize: 1\nup: "[[./Old/Map]]"\n---\n## Fish\nCarp[^1] [[Pond]]\n\n[^1]: Big\n\n' +
        '# Pool\n## Fish\nKoi[^2] ^koi\n\n[[#Pool#Fish]]\n\n[^2]: Red\n',
      'Old/Pool.md': null,
      'Old/Map.md': '[[Pond|it]] ![[Pond#^koi]] [[Pond#Pool#Fish]] [m](Pond.md)',
      'All.base': 'filters: file.hasLink("Pond")\n',
    });
    expect(reply).toMatchObject({ path: 'Pond.md', values_dropped: [{ property: 'size', value: '2' }] });
  });

  test.each([
    ['a.md', expect.stringContaining('"Notes"')],
    ['Private/a.md', undefined],
  ])('warns when a namesake captures a link to a heading, if %s is visible', async (path, warning) => {
    const files = { 'Pond.md': '## Notes\n', 'Old/Pool.md': '## Notes\n', [path]: '[[Pool#Notes]]' };
    const { reply } = await move(files, args, { acl: { readPaths: ['**', '!Private'] } });
    expect([reply.path, reply.warning]).toEqual(['Pond.md', warning]);
  });

  test('brings no empty list items along', async () => {
    const files = {
      'Pond.md': '---\naliases:\n- Mere\n---\n',
      'Old/Pool.md': '---\naliases:\n- \ntags:\n- \n- a\n---\n',
    };
    expect((await move(files, args)).touched['Pond.md']).toBe('---\naliases:\n- Mere\ntags:\n- a\n---\n');
  });

  test('keeps the digits of the numbers that it brings', async () => {
    const files = { 'Pond.md': '---\nsizes: [2]\n---\n', 'Old/Pool.md': '---\nzip: 01234\nsizes: [02, 1.10]\n---\n' };
    expect((await move(files, args)).touched['Pond.md']).toBe('---\nsizes: [2, 1.10]\nzip: 01234\n---\n');
  });

  test('names the links that now lead to their own note, and embeds none of it in itself', async () => {
    const { reply, touched } = await move({ 'Pond.md': '![[Pool]]\n', 'Old/Pool.md': '[[Pond|up]]\n' }, args);
    expect(touched['Pond.md']).toBe('[[Pond]]\n\n[[Pond|up]]\n');
    expect(reply.self_links).toEqual([
      { line: 1, link: '[[Pond]]' },
      { line: 3, link: '[[Pond|up]]' },
    ]);
  });

  test('links in hidden notes wait for the owner', async () => {
    const files = { 'Pond.md': 'a\n', 'Old/Pool.md': 'b\n', 'Private/p.md': '[[Pool]]' };
    const { gate, call, root } = openGate({ files, settings: { acl: { readPaths: ['**', '!Private'] } } });
    expect(JSON.stringify(await call('move', args))).not.toContain('Private');
    await gate.review.accept(gate.review.proposals()[0].id);
    expect(notesIn(root)).toEqual({ 'Pond.md': 'a\n\nb\n', 'Private/p.md': '[[Pond]]' });
  });

  test.each([
    [{ to: 'Gone.md' }, undefined, 'not_found'],
    [{ to: 'Old/Pool.md' }, undefined, 'invalid_argument'],
    [{ from: 'a.png' }, undefined, 'invalid_argument'],
    [{ from: 'Broken.md' }, undefined, 'invalid_argument'],
    [{ from: 'Board.md' }, undefined, 'invalid_argument'],
    [{ to: 'Board.md' }, undefined, 'invalid_argument'],
    [{ if_revision: '0' }, undefined, 'conflict'],
    [{}, { deletePaths: [] }, 'acl_denied'],
    [{}, { writePaths: ['Old'] }, 'acl_denied'],
  ])('%j under %j is %s', async (more, acl, code) => {
    const files = {
      'Pond.md': 'a',
      'Old/Pool.md': 'b',
      'a.png': 'x',
      'Board.md': '---\nkanban-plugin: board\n---\n',
      'Broken.md': '---\na: [\n---\n',
    };
    expect((await move(files, { ...args, ...more }, { acl })).reply.code).toBe(code);
  });
});

describe('a section', () => {
  const files = {
    'Pond.md': '## Plants\nIris[^1] [[#Fish]] ^iris\n\n### Deep\nx\n\n## Fish\n[[#Plants]]\n\n[^1]: Blue\n',
    'a.md': '[[Pond#Plants]] [[Pond#Plants#Deep]] ![[Pond#^iris]] [[Pond#Fish]] [[Pond]]',
  };
  const piece = '## Plants\nIris[^1] [[Pond#Fish]] ^iris\n\n### Deep\nx\n\n[^1]: Blue\n';

  test.each([
    [{}, piece],
    [{ 'Flora.md': 'Intro\n' }, `Intro\n\n${piece}`],
  ])('moves with its footnotes and the links to it, into %j', async (more, flora) => {
    const { touched } = await move({ ...files, ...more }, { from: 'Pond.md', to: 'Flora', heading: 'Plants' });
    expect(touched).toEqual({
      'Pond.md': '## Fish\n[[Flora#Plants]]\n\n',
      'Flora.md': flora,
      'a.md': '[[Flora#Plants]] [[Flora#Plants#Deep]] ![[Flora#^iris]] [[Pond#Fish]] [[Pond]]',
    });
  });
});

describe('a plain move', () => {
  test.each([
    ['a.md', 'Teams', 'Teams/a.md'],
    ['a.md', 'Empty', 'Empty/a.md'],
    ['a.md', 'Teams.md', 'Teams.md'],
    ['a.md', 'Other', 'Other.md'],
    ['b.png', 'Teams', 'Teams/b.png'],
    ['b.png', 'Shot v1.2', 'Shot v1.2.png'],
  ])('of %s to %s ends at %s', async (from, to, path) => {
    const vault = openGate({ files: { 'a.md': '', 'b.png': '', 'Teams/c.md': '' } });
    fs.mkdirSync(`${vault.root}/Empty`);
    expect((await madeAndUndone(vault, 'move', { from, to })).touched).toEqual({ [from]: null, [path]: '' });
  });

  const bases = (name) => ({
    'a.base': `filters:\n  and:\n    - categories.contains(link("${name}"))\n    - 'up == "[[${name}]]"'\n    - title == "Books"\n`,
    'b.md': `\`\`\`base\nfilters: file.hasLink("${name}")\n\`\`\`\n`,
  });

  test('repairs the bases that name the note', async () => {
    const { touched } = await move({ 'Books.md': '', ...bases('Books') }, { from: 'Books.md', to: 'Reading.md' });
    expect(touched).toEqual({ 'Books.md': null, 'Reading.md': '', ...bases('Reading') });
  });

  test('leaves a base that the agent may not change to the owner', async () => {
    const settings = { acl: { writePaths: ['Books.md', 'Reading.md'] } };
    const { gate, call, root } = openGate({ files: { 'Books.md': '', ...bases('Books') }, settings });
    expect((await call('move', { from: 'Books.md', to: 'Reading.md' })).links_left_to_owner).toEqual([
      'a.base',
      'b.md',
    ]);
    await gate.review.accept(gate.review.proposals()[0].id);
    expect(notesIn(root)).toMatchObject(bases('Reading'));
  });

  test('of a folder repairs the bases that name it', async () => {
    const base = (name) =>
      `filters: file.inFolder("${name}/Deep") || file.folder == "${name}" || file.inFolder("Olden")\n`;
    const operations = [{ tool: 'move', arguments: { from: 'Old', to: 'New' } }];
    const { touched } = await madeAndUndone(openGate({ files: { 'Old/a.md': '', 'a.base': base('Old') } }), 'batch', {
      operations,
    });
    expect(touched['a.base']).toBe(base('New'));
  });
});

test('links to a section that becomes a note of its name lead to that note', async () => {
  const files = {
    'Pond.md': '## Plants\n[[#Plants]]\n### Reed\n## Fish\n[[#Plants]]\n',
    'a.md': '[[Pond#Plants|green]] [m](Pond.md#Plants) [[Pond#Reed]]',
  };
  expect((await move(files, { from: 'Pond.md', to: 'Plants.md', heading: 'Plants' })).touched).toEqual({
    'Pond.md': '## Fish\n[[Plants]]\n',
    'Plants.md': '## Plants\n[[#Plants]]\n### Reed\n',
    'a.md': '[[Plants|green]] [m](Plants.md) [[Plants#Reed]]',
  });
});

test.each([
  ['x[^1] ^id\r\n## B\r\nb\r\n\r\n[^1]: f\r\n', 'x[^1] ^id\r\n\r\n[^1]: f\r\n', '## B\r\nb\r\n'],
  ['x\n## B\nb\n\nC\n---\n', 'x\n\nC\n---\n', '## B\nb\n'],
  ['x\n## B\nb\n## C\n', 'x\n## C\n', '## B\nb\n'],
])('taking a section out of %j joins no blocks, and keeps the line breaks', async (text, rest, piece) => {
  const { touched } = await move({ 'a.md': text }, { from: 'a.md', to: 'b.md', heading: 'B' });
  expect(touched).toEqual({ 'a.md': rest, 'b.md': piece });
});

test.each(['Teams', 'Map.canvas'])('a section is not moved to a new note beside %s', async (to) => {
  const files = { 'a.md': '## B\n', 'Teams/t.md': '', 'Map.canvas': '{}' };
  expect((await move(files, { from: 'a.md', to, heading: 'B' })).reply.code).toBe('invalid_argument');
});
