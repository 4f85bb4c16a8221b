import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { buildSync } from 'esbuild';
import fc from 'fast-check';
import { Disk } from '../../src/disk/disk';
import { stateOf } from '../../src/journal/step-state';
import { readFiles, tempFolder, writeFiles } from '../support/folders';
import { openGate, RAISED_LIMITS } from '../support/gate';

const KILLS = Number(process.env.CRASH_KILLS ?? 40);
const settings = { rateLimits: RAISED_LIMITS, agents: [{ id: 'helper', scopes: ['*'] }] };
const files = {
  'a.md': 'alpha [[b]]\nsome more text\n',
  'b.md': 'beta [[b]]\n',
  'c.md': '[[a]] [[b]] and so on\n',
  'd/e.md': '[[b]]\n',
  'd/f.md': 'f\n',
};
const op = (tool, args) => ({ tool, arguments: args });
const calls = [
  op('write', { path: 'new/deep/n.md', content: 'a new note with [[b]]\n' }),
  op('edit', { path: 'a.md', old_text: 'alpha ', new_text: '' }),
  op('move', { from: 'b.md', to: 'x/Big lake.md' }),
  op('batch', {
    operations: [
      op('move', { from: 'a.md', to: 't.md' }),
      op('move', { from: 'c.md', to: 'a.md' }),
      op('move', { from: 't.md', to: 'c.md' }),
      op('delete', { path: 'd/f.md' }),
      op('write', { path: 'd/f.md', content: 'another f altogether\n' }),
      op('move', { from: 'd', to: 'g' }),
    ],
  }),
  op('delete', { path: 'new/deep/n.md' }),
  op('undo', { change: 'c5' }),
  op('undo', { change: 'c4' }),
];

const scratch = tempFolder();
const victim = path.join(scratch, 'victim.cjs');
const notes = (root) =>
  Object.fromEntries(Object.entries(readFiles(root)).filter(([name]) => !name.startsWith('.trash')));
const states = [];

function runVictim(place, dieAt, itsCalls = calls) {
  const plan = path.join(tempFolder(), 'plan.json');
  fs.writeFileSync(plan, JSON.stringify({ ...place, settings, calls: itsCalls, dieAt }));
  return new Promise((resolve) =>
    execFile(process.execPath, [victim, plan], (error, stdout, stderr) =>
      resolve({ killed: !!error, acknowledged: stdout.split('\n').length - 1, points: Number(stderr) }),
    ),
  );
}

const freshPlace = () => ({ root: tempFolder(files), stateDir: path.join(tempFolder(), 'state') });

beforeAll(async () => {
  buildSync({
    entryPoints: [path.join(__dirname, 'victim.js')],
    outfile: victim,
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
  });
  const { call, root } = openGate({ files });
  states.push(notes(root));
  for (const { tool, arguments: args } of calls) {
    expect(await call(tool, args)).toHaveProperty('change');
    states.push(notes(root));
  }
});

test(
  'killed at random points, and again while recovering, each change is wholly there or wholly absent',
  async () => {
    const { points } = await runVictim(freshPlace(), 0);
    const all = Array.from({ length: points }, (_, i) => i + 1);
    const [order] = fc.sample(fc.shuffledSubarray(all, { minLength: points }), 1);
    for (let kill = 0; kill < KILLS; kill++) {
      const [place, dieAt] = [freshPlace(), order[kill % points]];
      const { killed, acknowledged } = await runVictim(place, dieAt);
      expect(killed).toBe(true);
      if (kill % 2) await runVictim(place, 2 + (kill % 11), []);
      const { gate, call } = openGate(place);
      const made = (await call('history')).changes.length;
      expect([acknowledged, acknowledged + 1]).toContain(made);
      expect({ dieAt, notes: notes(place.root), notices: gate.review.notices() }).toEqual({
        dieAt,
        notes: states[made],
        notices: [],
      });
      for (let number = made; number > 0; number--) await call('undo', { change: `c${number}` });
      expect({ dieAt, notes: notes(place.root) }).toEqual({ dieAt, notes: files });
      await gate.close();
    }
    if (process.env.CRASH_KILLS) process.stdout.write(`${KILLS} kills over ${points} points, nothing lost\n`);
  },
  KILLS * 10_000,
);

test('a deleted file that a rollback has made anew, but not filled, is not taken for the work of another program', () => {
  const step = { kind: 'delete', path: 'a.md', before: Buffer.from('text'), erase: true };
  const states = ['te', 'other'].map((text) => stateOf(new Disk(tempFolder({ 'a.md': text })), step));
  expect(states).toMatchObject([{ is: 'torn', restored: step.before }, { is: 'foreign' }]);
});

test('recovery that finds bytes it did not expect keeps both versions and tells the owner', async () => {
  const edit = [op('append', { path: 'a.md', content: 'a long line from the agent\n' })];
  const place = freshPlace();
  expect((await runVictim(place, 'a.md', edit)).killed).toBe(true);
  writeFiles(place.root, { 'a.md': 'the owner wrote this' });
  const { gate, call } = openGate(place);
  expect(await call('read', { path: 'a.md' })).toMatchObject({ text: 'the owner wrote this' });
  const [notice] = gate.review.notices();
  expect([notice.path, fs.readFileSync(notice.keptAs, 'utf8')]).toEqual(['a.md', files['a.md']]);
  gate.review.dismissNotice(notice.id);
  expect(gate.review.notices()).toEqual([]);
});

test('recovery leaves both files of a move whose old name is in use again, and tells the owner', async () => {
  const place = freshPlace();
  expect((await runVictim(place, 'g.md', [op('move', { from: 'd/f.md', to: 'g.md' })])).killed).toBe(true);
  writeFiles(place.root, { 'd/f.md': 'synced' });
  const { gate, call } = openGate(place);
  await call('history');
  expect(notes(place.root)).toMatchObject({ 'd/f.md': 'synced', 'g.md': 'f\n' });
  expect(gate.review.notices()).toMatchObject([{ path: 'd/f.md', keptAs: 'g.md' }]);
});

test('several processes that change one note lose nothing', async () => {
  const place = freshPlace();
  const rows = (who) => Array.from({ length: 25 }, (_, i) => `${who} ${i}`);
  await Promise.all(
    ['p', 'q', 'r'].map((who) =>
      runVictim(
        place,
        0,
        rows(who).map((row) => op('append', { path: 'log.md', content: `${row}\n` })),
      ),
    ),
  );
  expect(notes(place.root)['log.md'].trim().split('\n').sort()).toEqual(['p', 'q', 'r'].flatMap(rows).sort());
  expect(await openGate(place).gate.review.undoSince('helper', 0)).toEqual({ undone: 75, refused: [] });
});
