import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { change, vaultFiles } from '../support/changes';
import { readFiles, writeFiles } from '../support/folders';
import { openGate } from '../support/gate';

const DAY = 86_400_000;
const TEN = Array.from({ length: 10 }, (_, i) => `line ${i}\n`).join('');

test('any sequence of changes, then undo of all, gives the original vault', async () => {
  let made = 0;
  const property = fc.asyncProperty(
    vaultFiles,
    fc.array(change, { minLength: 15, maxLength: 30 }),
    async (files, calls) => {
      const { gate, call, root } = openGate({ files });
      const tree = () =>
        fs
          .readdirSync(root, { recursive: true })
          .filter((name) => name !== '.trash')
          .sort();
      const [before, changes] = [tree(), []];
      for (const { tool, arguments: args } of calls) {
        const reply = await call(tool, args);
        expect(reply.code).not.toBe('internal');
        if (reply.change) changes.unshift(reply.change);
      }
      for (const id of changes) expect(await call('undo', { change: id })).toHaveProperty('change');
      made += changes.length;
      expect(readFiles(root)).toEqual(files);
      expect(tree()).toEqual(before);
      await gate.close();
    },
  );
  await fc.assert(property, { numRuns: 40 });
  expect(made).toBeGreaterThan(200);
}, 240_000);

test('undo keeps later edits to other lines, and refuses when they touch its own', async () => {
  const { call, root } = openGate({ files: { 'a.md': TEN } });
  await call('edit', { path: 'a.md', old_text: 'line 2', new_text: 'agent' });
  writeFiles(root, { 'a.md': TEN.replace('line 2', 'agent and owner') });
  expect(await call('undo', { change: 'c1' })).toMatchObject({ code: 'conflict' });
  writeFiles(root, { 'a.md': TEN.replace('line 2', 'agent').replace('line 7', 'owner') });
  await call('undo', { change: 'c1' });
  expect(readFiles(root)).toEqual({ 'a.md': TEN.replace('line 7', 'owner') });
  expect(await call('undo', { change: 'c1' })).toMatchObject({
    code: 'conflict',
    message: expect.stringContaining('already'),
  });
});

test('undo never discards a file that was written in or put in the way since', async () => {
  const { call, root } = openGate({
    files: { 'gone.md': 'old', 'from.md': 'moved', 'p.md': '---\na: 1\nb: 2\nc: 3\n---\n' },
  });
  await call('write', { path: 'new.md', content: 'agent\n' });
  await call('delete', { path: 'gone.md' });
  await call('move', { from: 'from.md', to: 'to.md' });
  await call('set_properties', { path: 'p.md', remove: ['a'] });
  writeFiles(root, {
    'new.md': 'agent\nowner\n',
    'gone.md': 'owner',
    'from.md': 'owner',
    'p.md': '---\nb: 2\nc: 3\na: 9\n---\n',
  });
  const before = readFiles(root);
  for (const id of ['c1', 'c2', 'c3', 'c4'])
    expect(await call('undo', { change: id })).toMatchObject({ code: 'conflict' });
  expect(readFiles(root)).toEqual(before);
});

test('a delete is undone from the journal when the trash was emptied', async () => {
  const { call, root } = openGate({ files: { 'd/a.md': 'a' } });
  await call('delete', { path: 'd/a.md' });
  for (const folder of ['.trash', 'd']) fs.rmSync(path.join(root, folder), { recursive: true });
  await call('undo', { change: 'c1' });
  expect(readFiles(root)).toEqual({ 'd/a.md': 'a' });
});

test('an agent undoes only its own changes, and only with the rights that they needed', async () => {
  const agents = (scopes, acl) => ({
    agents: [
      { id: 'helper', scopes, acl },
      { id: 'other', scopes: ['*'] },
    ],
  });
  const { call, configure } = openGate({ files: { 'a.md': 'a' }, settings: agents(['*']) });
  await call('delete', { path: 'a.md' });
  await call('write', { path: 'n.md', content: '' });
  expect(await call('undo', { change: 'c1' }, 'other')).toMatchObject({ code: 'not_found' });
  configure(agents(['*'], { deletePaths: [] }));
  expect(await call('undo', { change: 'c1' })).toMatchObject({ code: 'acl_denied' });
  configure(agents(['read', 'write']));
  expect(await call('undo', { change: 'c1' })).toMatchObject({ code: 'forbidden' });
  expect(await call('undo', { change: 'c2' })).toMatchObject({ change: 'c3' });
});

test('the owner undoes everything that one agent did since a time, after a restart', async () => {
  let now = 1000;
  const settings = { agents: ['helper', 'other'].map((id) => ({ id, scopes: ['*'] })) };
  const first = openGate({ files: { 'a.md': TEN }, settings, now: () => now });
  await first.call('append', { path: 'a.md', content: 'early\n' });
  now = 2000;
  await first.call('edit', { path: 'a.md', old_text: 'line 1', new_text: 'late' });
  await first.call('edit', { path: 'a.md', old_text: 'line 5', new_text: 'other' }, 'other');
  await first.call('write', { path: 'n.md', content: 'n' });
  await first.call('undo', { change: 'c3' });
  await first.call('move', { from: 'a.md', to: 'b.md' });
  await first.gate.close();
  const { gate, root } = openGate({ root: first.root, stateDir: first.stateDir, settings, now: () => now });
  expect(await gate.review.undoSince('helper', 2000)).toEqual({ undone: 2, refused: [] });
  expect(readFiles(root)).toEqual({ 'a.md': `${TEN.replace('line 5', 'other')}early\n` });
  expect((await gate.review.diff({ agent: 'other', id: 'c1' }))[0].diff).toContain('-line 5\n+other\n');
});

test('changes stay for the stated days, then go, and their ids are not used again', async () => {
  let now = 0;
  const first = openGate({ now: () => now });
  await first.call('write', { path: 'a.md', content: 'private words' });
  now = 30 * DAY;
  expect(await first.call('undo', { change: 'c1', dry_run: true })).toHaveProperty('diff');
  // While the note is there, the cache of the index holds its words too.
  fs.rmSync(path.join(first.root, 'a.md'));
  await first.gate.catalogue.refresh('a.md');
  for (const day of [32, 33, 34, 35]) {
    expect(JSON.stringify(readFiles(first.stateDir))).toContain('private words');
    now = day * DAY + day;
    await first.gate.call(first.gate.localCaller(), 'write', { path: `${day}.md`, content: '' });
    expect(await first.call('undo', { change: 'c1' })).toMatchObject({ code: 'not_found' });
  }
  await first.gate.close();
  expect(JSON.stringify(readFiles(first.stateDir))).not.toContain('private words');
  const { call } = openGate({ root: first.root, stateDir: first.stateDir, now: () => now });
  expect(await call('undo', { change: 'c1' })).toMatchObject({
    code: 'not_found',
    message: expect.stringContaining('30 days'),
  });
  expect(await call('write', { path: 'c.md', content: '' })).toMatchObject({ change: 'c2' });
});

test('a full journal refuses writes, not undo, and forgets nothing', async () => {
  const { call, root } = openGate({ settings: { journal: { maxMegabytes: 1 } } });
  const content = 'x'.repeat(600_000);
  await call('write', { path: 'a.md', content });
  expect(await call('write', { path: 'b.md', content })).toMatchObject({
    code: 'too_large',
    message: expect.stringContaining('journal is full'),
  });
  await call('undo', { change: 'c1' });
  expect(readFiles(root)).toEqual({});
});
