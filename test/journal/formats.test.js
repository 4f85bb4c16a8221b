import fs from 'node:fs';
import path from 'node:path';
import { readFiles, tempFolder } from '../support/folders';
import { openGate } from '../support/gate';

test('the journal, proposals and notices of format 1 open whole', async () => {
  const copy = tempFolder();
  fs.cpSync(path.resolve(__dirname, '../fixtures/v1/changes'), copy, { recursive: true });
  const [root, stateDir] = ['vault', 'state'].map((name) => path.join(copy, name));
  const { gate, call } = openGate({ root, stateDir, now: () => Date.UTC(2031, 2, 5) });
  const { review } = gate;

  const changes = (await review.changes()).map(({ id, tool, undone }) => `${id} ${tool}${undone ? ' undone' : ''}`);
  expect(changes).toEqual(['c6 undo', 'c5 append undone', 'c4 delete', 'c3 move', 'c2 write']);
  expect(review.notices()).toMatchObject([{ path: 'a.md', keptAs: 'b.md' }]);
  for (const { id } of review.proposals()) await review.accept(id);
  expect(readFiles(root)).toMatchObject({ 'Asked.md': 'asked\n', 'Private/Diary.md': '[[Lake]]\n' });
  expect((await call('history')).changes[0].change).toBe('c7');

  expect((await review.undoSince('helper', 0)).refused).toEqual([]);
  expect(readFiles(root)).toEqual({
    'Pond.md': 'deep\r\n',
    'Map.md': 'see [[Pond]]\n',
    'Old.md': 'old\nexpired\n',
    'Private/Diary.md': '[[Pond]]\n',
  });
});

test('the journal and notices of format 2 open whole', async () => {
  const copy = tempFolder();
  fs.cpSync(path.resolve(__dirname, '../fixtures/v2/journal'), copy, { recursive: true });
  const [root, stateDir] = ['vault', 'state'].map((name) => path.join(copy, name));
  const { gate, call } = openGate({ root, stateDir, now: () => Date.UTC(2031, 2, 5) });
  expect(gate.review.notices()).toMatchObject([{ path: 'Long.md', message: 'Links may now be broken.' }]);
  expect(await call('undo', { change: 'c1' })).toMatchObject({ change: 'c3' });
  expect(await call('undo', { change: 'c2' })).toMatchObject({ change: 'c4' });
  const long = Array.from({ length: 1000 }, (_, n) => `line ${n}\n`).join('');
  expect(readFiles(root)).toEqual({ 'Long.md': long, 'Old.md': 'old\n' });
});
