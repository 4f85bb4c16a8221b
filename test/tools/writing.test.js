import fs from 'node:fs';
import path from 'node:path';
import { readFiles } from '../support/folders';
import { openGate } from '../support/gate';

const WRITER = ['read:notes', 'write:notes', 'delete:notes', 'bulk:notes'];

test('replacing a file needs its revision, and keeps its BOM and CRLF', async () => {
  const { call, root } = openGate({ files: { 'a.md': '\uFEFFone\r\n' } });
  expect(await call('write', { path: 'a.md', content: 'x' })).toMatchObject({
    code: 'conflict',
    message: expect.stringContaining('if_revision'),
  });
  expect(await call('write', { path: 'a.md', content: 'x', if_revision: 'old' })).toMatchObject({ code: 'conflict' });
  const written = await call('write', {
    path: 'a.md',
    content: 'two\n',
    if_revision: (await call('read', { path: 'a.md' })).revision,
  });
  expect(readFiles(root)).toEqual({ 'a.md': '\uFEFFtwo\r\n' });
  expect(written).toEqual({ path: 'a.md', change: 'c1', revision: (await call('stat', { path: 'a.md' })).revision });
});

test('absent or null text is an error that names the argument, and an empty string is a value', async () => {
  const { call, root } = openGate({ files: { 'Keep.md': 'precious words\n' } });
  const { revision } = await call('read', { path: 'Keep.md' });
  for (const value of [undefined, null]) {
    expect((await call('write', { path: 'Keep.md', content: value, if_revision: revision })).message).toContain(
      'content',
    );
    expect((await call('append', { path: 'Keep.md', content: value })).message).toContain('content');
    expect((await call('edit', { path: 'Keep.md', old_text: 'words', new_text: value })).message).toContain('new_text');
  }
  expect(readFiles(root)).toEqual({ 'Keep.md': 'precious words\n' });
  await call('edit', { path: 'Keep.md', old_text: 'precious ', new_text: '' });
  expect(readFiles(root)).toEqual({ 'Keep.md': 'words\n' });
});

test('an edit or a prepend that would break valid properties is refused', async () => {
  const files = { 'a.md': '---\na: 1\n---\n', 'b.md': 'text\n' };
  const { call, root } = openGate({ files });
  expect(await call('edit', { path: 'a.md', old_text: '1', new_text: '[1' })).toMatchObject({
    code: 'invalid_argument',
    message: expect.stringContaining('YAML'),
  });
  expect(readFiles(root)).toEqual(files);
});

test('a dry run shows a diff and changes nothing', async () => {
  const { call, root } = openGate({ files: { 'a.md': 'one\ntwo\n' } });
  expect(await call('edit', { path: 'a.md', old_text: 'two', new_text: '2', dry_run: true })).toMatchObject({
    diff: '--- a.md\n+++ a.md\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n',
  });
  expect(readFiles(root)).toEqual({ 'a.md': 'one\ntwo\n' });
  expect((await call('history')).changes).toEqual([]);
});

test('large text and base64 are stored byte for byte, and bad base64 is refused', async () => {
  const { call, root } = openGate();
  await call('write', { path: 'Long.md', content: 'é\n'.repeat(700_000) });
  await call('write', { path: 'b.bin', content: 'AP/+\ngA==', encoding: 'base64' });
  expect(await call('write', { path: 'c.bin', content: 'not base64!', encoding: 'base64' })).toMatchObject({
    code: 'invalid_argument',
  });
  expect(fs.readFileSync(path.join(root, 'Long.md')).equals(Buffer.from('é\n'.repeat(700_000)))).toBe(true);
  expect(fs.readFileSync(path.join(root, 'b.bin'), 'hex')).toBe('00fffe80');
});

test('a delete goes to the trash, beside an earlier one of that name', async () => {
  const { call, root } = openGate({ files: { 'Scrap.md': 's\n', 'd/Scrap.md': 't\n' } });
  await call('delete', { path: 'Scrap.md' });
  await call('delete', { path: 'd/Scrap.md' });
  expect(readFiles(root)).toEqual({ '.trash/Scrap.md': 's\n', '.trash/Scrap 1.md': 't\n' });
  expect([(await call('list')).entries, (await call('search', { query: 'scrap' })).matches]).toEqual([[], []]);
});

test('the very next answers know of a write', async () => {
  const { call } = openGate({ files: { 'Hub.md': 'h\n', 'Spoke.md': '---\nn: 1\n---\n' } });
  await call('list');
  const { revision } = await call('stat', { path: 'Spoke.md' });
  await call('write', { path: 'Spoke.md', content: '---\nn: 2\n---\nzebra #fresh [[Hub]]\n', if_revision: revision });
  for (const query of ['zebra', 'tag:fresh'])
    expect((await call('search', { query })).matches).toMatchObject([{ path: 'Spoke.md' }]);
  expect((await call('stat', { path: 'Spoke.md' })).properties).toEqual({ n: 2 });
  expect((await call('links', { path: 'Hub.md' })).links).toMatchObject([{ source: 'Spoke.md' }]);
});

test.each([[{ 'Tally.md': 'start\n' }], [{}]])('parallel appends from two gates all land on %j', async (files) => {
  const first = openGate({ files });
  const gates = [first, openGate({ root: first.root, stateDir: first.stateDir })];
  const rows = Array.from({ length: 20 }, (_, i) => `row ${i + 1}`);
  const replies = await Promise.all(
    rows.map((row, i) => gates[i % 2].call('append', { path: 'Tally.md', content: `${row}\n` })),
  );
  expect(new Set(replies.map((reply) => reply.change)).size).toBe(20);
  const text = readFiles(first.root)['Tally.md'];
  expect(text.startsWith(files['Tally.md'] ?? '')).toBe(true);
  expect(
    text
      .split('\n')
      .filter((line) => line.startsWith('row'))
      .sort(),
  ).toEqual(rows.sort());
});

test('an outside edit between the read and the write is kept', async () => {
  const { call, root } = openGate({ files: { 'a.md': 'one\n' } });
  await call('write', { path: 'first.md', content: '' });
  const flush = fs.fdatasync;
  const spy = jest.spyOn(fs, 'fdatasync').mockImplementationOnce((fd, done) => {
    fs.appendFileSync(path.join(root, 'a.md'), 'owner\n');
    flush(fd, done);
  });
  expect(await call('append', { path: 'a.md', content: 'agent\n' })).toMatchObject({ change: 'c2' });
  spy.mockRestore();
  expect(readFiles(root)['a.md']).toBe('one\nowner\nagent\n');
});

test('in a drop box a taken name gets a number, and nothing else may be done', async () => {
  const { call, root } = openGate({
    files: { 'Inbox/a.md': 'old', 'Inbox/Sub/x.md': '' },
    settings: { acl: { readPaths: [], writePaths: ['Inbox'] } },
  });
  const reply = await call('write', { path: 'Inbox/a.md', content: 'new' });
  await call('write', { path: 'Inbox/sub/y.md', content: 'y' });
  expect(reply.path).toBe('Inbox/a.md');
  expect((await call('history')).changes.map((change) => change.path)).toEqual(['Inbox/sub/y.md', 'Inbox/a.md']);
  for (const [tool, args] of [
    ['write', { path: 'Inbox/a.md', content: 'x', if_revision: reply.revision }],
    ['append', { path: 'Inbox/none.md', content: 'x' }],
    ['delete', { path: 'Inbox/a.md' }],
    ['undo', { change: reply.change }],
  ]) {
    const refusal = await call(tool, args);
    expect(refusal.code).toBe('acl_denied');
    expect(JSON.stringify(refusal)).not.toContain('a 1');
  }
  expect(readFiles(root)).toEqual({
    'Inbox/a.md': 'old',
    'Inbox/a 1.md': 'new',
    'Inbox/Sub/x.md': '',
    'Inbox/sub 1/y.md': 'y',
  });
});

test('without read:notes the whole vault is a drop box', async () => {
  const { call } = openGate({
    files: { 'a.md': 'words' },
    settings: { agents: [{ id: 'helper', scopes: ['write', 'delete'] }] },
  });
  expect(await call('delete', { path: 'a.md', dry_run: true })).toMatchObject({ code: 'acl_denied' });
  expect(await call('append', { path: 'a.md', content: 'x', dry_run: true })).toMatchObject({ code: 'acl_denied' });
  expect(await call('write', { path: 'a.md', content: 'x' })).toMatchObject({ path: 'a.md', change: 'c1' });
});

test('a drop box never numbers its way out of the allowed folder', async () => {
  const { call, root } = openGate({
    files: { 'inbox/a.md': '' },
    settings: { acl: { readPaths: [], writePaths: ['Inbox'] } },
  });
  expect(await call('write', { path: 'Inbox/n.md', content: '' })).toMatchObject({ code: 'conflict' });
  expect(fs.readdirSync(root)).toEqual(['inbox']);
});

describe('batch', () => {
  const files = {
    'a.md': '[[b]]\n',
    'Work/b.md': 'b\n',
    'Work/Deep/c.md': '[up](../b.md) [[Work/b]]\n',
    'Work/Private/s.md': 's\n',
  };
  const settings = { acl: { readPaths: ['**', '!Work/Private'] } };
  const step = (tool, args) => ({ tool, arguments: args });

  test('steps see one another, and are one change to undo', async () => {
    const { call, root } = openGate({ files });
    const { change } = await call('batch', {
      operations: [
        step('write', { path: 'New/n.md', content: '[[a]]\n' }),
        step('move', { from: 'a.md', to: 'z.md' }),
        step('append', { path: 'New/n.md', content: 'more\n' }),
        step('move', { from: 'Work/b.md', to: 'a.md' }),
        step('delete', { path: 'Work/Deep/c.md' }),
      ],
    });
    expect(readFiles(root)).toMatchObject({ 'New/n.md': '[[z]]\nmore\n', 'z.md': '[[a]]\n', 'a.md': 'b\n' });
    await call('undo', { change });
    expect(readFiles(root)).toEqual(files);
    expect(fs.existsSync(path.join(root, 'New'))).toBe(false);
  });

  test('a file that an earlier step edited still holds its name', async () => {
    const { call } = openGate({ files });
    for (const second of [
      step('write', { path: 'A.md', content: '' }),
      step('move', { from: 'Work/b.md', to: 'a.md' }),
    ]) {
      const operations = [step('append', { path: 'a.md', content: 'x' }), second];
      expect(await call('batch', { operations, dry_run: true })).toMatchObject({ code: 'conflict' });
    }
  });

  test('one refused step stops them all', async () => {
    const { call, root, configure } = openGate({ files, settings });
    const first = step('append', { path: 'a.md', content: 'x' });
    expect(await call('batch', { operations: [first, step('delete', { path: 'Work/Private/s.md' })] })).toMatchObject({
      code: 'acl_denied',
      message: expect.stringContaining('Operation 2'),
    });
    configure({ agents: [{ id: 'helper', scopes: ['read', 'write', 'bulk'] }] });
    expect(await call('batch', { operations: [first, step('delete', { path: 'a.md' })] })).toMatchObject({
      code: 'forbidden',
    });
    configure({ acl: { rules: [{ glob: 'a.md', scopes: ['read', 'write'] }] } });
    expect(await call('batch', { operations: [first] })).toMatchObject({ code: 'acl_denied' });
    expect(readFiles(root)).toEqual(files);
  });

  test('a folder move or delete touches visible files only, and only in a batch', async () => {
    const { call, root } = openGate({ files, settings });
    expect(await call('delete', { path: 'Work' })).toMatchObject({
      code: 'invalid_argument',
      message: expect.stringContaining('batch'),
    });
    await call('batch', { operations: [step('move', { from: 'Work', to: 'Job' })] });
    expect(readFiles(root)).toEqual({
      'a.md': '[[b]]\n',
      'Job/b.md': 'b\n',
      'Job/Deep/c.md': '[up](../b.md) [[Job/b]]\n',
      'Work/Private/s.md': 's\n',
    });
    await call('undo', { change: 'c1' });
    await call('batch', { operations: [step('delete', { path: 'Work' })] });
    expect(fs.readdirSync(path.join(root, 'Work'))).toEqual(['Private']);
  });
});

describe('runnable code', () => {
  const plugins = {
    '.obsidian/plugins/templater-obsidian/manifest.json': '{}',
    '.mobile/plugins/by hand/manifest.json': '{"id":"dataview"}',
  };
  const settings = {
    agents: [
      { id: 'helper', scopes: WRITER },
      { id: 'coder', scopes: [...WRITER, 'execute:code'] },
    ],
  };
  const files = { ...plugins, 'own.md': '<% tp.file.title %>\n', 'split.md': '<x% 1 %>\n', 'code.txt': '<% 1 %>' };

  test.each([
    ['write', { path: 'n.md', content: '<%* run() %>' }],
    ['write', { path: 'n.md', content: '```dataviewjs\nrun()\n```' }],
    ['write', { path: 'n.md', content: Buffer.from('<% 1 %>').toString('base64'), encoding: 'base64' }],
    ['write', { path: 'n.js', content: '' }],
    ['edit', { path: 'own.md', old_text: 'title', new_text: 'path' }],
    ['edit', { path: 'split.md', old_text: 'x', new_text: '' }],
    ['move', { from: 'code.txt', to: 'code.md' }],
    ['move', { from: 'code.txt', to: 'code.sh' }],
  ])('%s %j needs execute:code', async (tool, args) => {
    const { call, root } = openGate({ files, settings });
    expect(await call(tool, args)).toMatchObject({
      code: 'forbidden',
      message: expect.stringContaining('execute:code'),
    });
    expect(readFiles(root)).toEqual(files);
    expect(await call(tool, args, 'coder')).toHaveProperty('change');
  });

  test('an undo brings a script back only as it was', async () => {
    const { call } = openGate({ files: { 'u.js': 'own()' }, settings });
    await call('move', { from: 'u.js', to: 'u.txt' });
    await call('append', { path: 'u.txt', content: 'mine()' });
    expect(await call('undo', { change: 'c1' })).toMatchObject({ code: 'forbidden' });
    await call('undo', { change: 'c2' });
    expect(await call('undo', { change: 'c1' })).toHaveProperty('change');
  });

  test("the owner's code may stay, move and come from a template; without the plugin it is text", async () => {
    const { call } = openGate({ files, settings });
    expect(await call('append', { path: 'own.md', content: 'text' })).toHaveProperty('change');
    expect(await call('write', { path: 'n.md', template: 'own' })).toHaveProperty('change');
    expect(await call('move', { from: 'own.md', to: 'moved.md' })).toHaveProperty('change');
    expect(await openGate({ settings }).call('write', { path: 'n.md', content: '<% 1 %>' })).toHaveProperty('change');
  });
});

describe('daily notes and templates', () => {
  const now = () => new Date(2031, 2, 4, 21, 30).getTime();
  const config = (name, json) => ({ [`.obsidian/${name}.json`]: `\uFEFF${JSON.stringify(json)}` });

  test("@daily follows the vault's folder and format, in local time", async () => {
    const { call, root } = openGate({
      now,
      files: config('daily-notes', { folder: 'Diary', format: 'YYYY/MM/DD ddd' }),
    });
    await call('append', { path: '@daily', content: 'rain\n' });
    expect(readFiles(root)['Diary/2031/03/04 Tue.md']).toBe('rain\n');
    expect(await call('read', { path: '@daily' })).toMatchObject({ path: 'Diary/2031/03/04 Tue.md', text: 'rain\n' });
    expect(await call('read', { path: '@daily/2031-02-30' })).toMatchObject({ code: 'invalid_argument' });
  });

  test('a template is filled in, and one that is hidden counts as missing', async () => {
    const files = {
      ...config('daily-notes', { template: 'T/Day' }),
      ...config('templates', { folder: 'T' }),
      'T/Day.md': '# {{title}} {{date:D MMM}} {{time}}\n## Log\n',
    };
    const { call, root, configure } = openGate({ now, files });
    await call('append', { path: '@daily/2031-03-01', heading: 'Log', content: '- ran' });
    await call('write', { path: 'Trip.md', template: 'Day', content: 'go\n' });
    configure({ acl: { readPaths: ['**', '!T'] } });
    await call('append', { path: '@daily', content: 'x\n' });
    expect(await call('write', { path: 'n.md', template: 'Day' })).toMatchObject({ code: 'not_found' });
    expect(readFiles(root)).toMatchObject({
      '2031-03-01.md': '# 2031-03-01 1 Mar 21:30\n## Log\n- ran\n',
      'Trip.md': '# Trip 4 Mar 21:30\n## Log\ngo\n',
      '2031-03-04.md': 'x\n',
    });
  });

  test('a hidden daily folder is not named, and damaged settings are', async () => {
    const { call, root } = openGate({
      now,
      files: config('daily-notes', { folder: 'Diary' }),
      settings: { acl: { readPaths: ['**', '!Diary'] } },
    });
    const replies = [await call('read', { path: '@daily' }), await call('append', { path: '@daily', content: 'x' })];
    expect(replies).toMatchObject([{ code: 'not_found' }, { code: 'acl_denied' }]);
    expect(JSON.stringify(replies)).not.toContain('Diary');
    fs.writeFileSync(path.join(root, '.obsidian/daily-notes.json'), '{');
    expect((await call('read', { path: '@daily' })).message).toContain('daily-notes.json');
  });
});

test('replacing a note may drop or mend its properties, but not break them', async () => {
  const files = { 'a.md': '---\nn: 1\n---\nold\n', 'b.md': '---\nn: [\n---\n', 'c.yaml': '---\nn: 1\n---\n' };
  const { call, root } = openGate({ files });
  const replace = async (path, content) =>
    call('write', { path, content, if_revision: (await call('stat', { path })).revision });
  expect(await replace('a.md', '---\ntitle: a: b\n---\nnew\n')).toMatchObject({ code: 'invalid_argument' });
  expect(readFiles(root)).toEqual(files);
  const allowed = { 'a.md': 'new\n', 'b.md': '---\nn: [1\n---\n', 'c.yaml': '---\n- n\n' };
  for (const [path, content] of Object.entries(allowed)) await replace(path, content);
  expect(readFiles(root)).toEqual(allowed);
});

test.each([
  ['append', 'Release 1.3', '"Release 1.3.md"'],
  ['append', 'New', '"New.md"'],
  ['write', 'Folder/', 'folder'],
])('%s to %s makes no file that Obsidian would not show', async (tool, path, hint) => {
  const files = { 'Plan.md': 'p\n', 'Release 1.2.md': 'r\n' };
  const { call, root } = openGate({ files });
  expect(await call(tool, { path, content: 'x' })).toMatchObject({
    code: 'invalid_path',
    message: expect.stringContaining(hint),
  });
  expect(readFiles(root)).toEqual(files);
});

describe('a note that exists is found without its .md', () => {
  const text = '# Goal\n- [ ] Dig #pond\n';

  test.each([
    ['append', { path: 'Plan v1.2', content: 'x' }],
    ['edit', { path: 'Plan v1.2', old_text: 'Dig', new_text: 'Fill' }],
    ['set_properties', { path: 'Plan v1.2', set: { n: 1 } }],
    ['set_task', { path: 'Plan v1.2', line: 2, status: 'done' }],
    ['rename', { path: 'Plan v1.2', kind: 'heading', from: 'Goal', to: 'Aim' }],
    ['rename', { path: 'Plan v1.2', kind: 'tag', from: 'pond', to: 'pool' }],
    ['move', { from: 'Plan v1.2', to: 'Done' }],
    ['move', { from: 'Plan v1.2', to: 'Done', heading: 'Goal' }],
    ['delete', { path: 'Plan v1.2' }],
  ])('by %s with %j, unless it is hidden', async (tool, args) => {
    const files = { 'Plan v1.2.md': text };
    const { call, root } = openGate({ files });
    expect(await call(tool, args)).toMatchObject({ change: 'c1' });
    expect(readFiles(root)['Plan v1.2.md']).not.toBe(text);
    const settings = { acl: { readPaths: ['**', '!Plan v1.2.md'] } };
    const [hidden, absent] = [openGate({ files, settings }), openGate({ files: {}, settings })];
    expect(await hidden.call(tool, args)).toEqual(await absent.call(tool, args));
  });

  test('but a folder of that name wins where a folder will do', async () => {
    const { call } = openGate({ files: { 'Plan.md': text, 'Plan/a.md': text } });
    expect((await call('delete', { path: 'Plan' })).message).toContain('is a folder');
    const renamed = await call('rename', { path: 'Plan', kind: 'tag', from: 'pond', to: 'pool' });
    expect(renamed.changed).toEqual(['Plan/a.md']);
  });
});
