import fs from 'node:fs';
import path from 'node:path';
import { Identities } from '../../src/journal/identities';
import { readFiles, tempFolder } from '../support/folders';
import { openGate } from '../support/gate';

function openFixture(name) {
  const copy = tempFolder();
  fs.cpSync(path.resolve(__dirname, '../fixtures', name), copy, { recursive: true });
  const [root, stateDir] = ['vault', 'state'].map((folder) => path.join(copy, folder));
  return openGate({ root, stateDir, now: () => Date.UTC(2031, 2, 5) });
}

test('the journal, proposals and notices of format 1 open whole', async () => {
  const { gate, call, root } = openFixture('v1/changes');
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
  const { gate, call, root } = openFixture('v2/journal');
  expect(gate.review.notices()).toMatchObject([{ path: 'Long.md', message: 'Links may now be broken.' }]);
  expect(await call('undo', { change: 'c1' })).toMatchObject({ change: 'c3' });
  expect(await call('undo', { change: 'c2' })).toMatchObject({ change: 'c4' });
  const long = Array.from({ length: 1000 }, (_, n) => `line ${n}\n`).join('');
  expect(readFiles(root)).toEqual({ 'Long.md': long, 'Old.md': 'old\n' });
});

/** In the fixture, the owner accepted `Made.md`, and rejected `Spam.md` with an append to it. Four proposals wait. */
test('a draft, its answers and the log of notes seen open whole', async () => {
  const { gate, call, root, stateDir } = openFixture('v2/draft');
  const { answered, pending } = await call('history');
  expect(answered).toMatchObject([
    { path: 'Spam.md', tool: 'append', outcome: 'rejected' },
    { path: 'Spam.md', tool: 'write', outcome: 'rejected', reason: 'Not here.' },
    { path: 'Made.md', outcome: 'accepted', change: 'c1' },
  ]);
  expect(pending).toHaveLength(4);
  expect((await gate.review.notesSeen({ path: 'Map.md' })).notes).toMatchObject([{ agent: 'helper', reads: 1 }]);

  const identities = new Identities(stateDir);
  await identities.load();
  const [, unmade] = /"(unmade [^"]+)"/.exec(fs.readFileSync(path.join(stateDir, 'identities.jsonl'), 'utf8'));
  expect(identities.current(unmade)).toMatch(/^\d+ \d+$/);

  fs.writeFileSync(path.join(root, 'Log.md'), 'owner\n');
  for (const { id } of gate.review.proposals()) await gate.review.accept(id);
  expect(readFiles(root)).toEqual({
    'Lake.md': 'deep and green\nand cold\n',
    'Log.md': 'owner\nagent\n',
    'Made.md': 'made by the agent\nmore\n',
    'Map.md': 'see [[Lake]]\n',
  });
});
