import path from 'node:path';
import { readFiles, writeFiles } from '../support/folders';
import { openGate } from '../support/gate';
import { configured } from './run';

test('a draft is reviewed by note, and answered by note or whole', async () => {
  const agents = [{ id: 'helper', scopes: ['*'], ask: ['write', 'delete'] }];
  const files = {
    'work/Plan.md': '---\nstatus: new\n---\nPlant the plums.\n',
    'work/Trip.md': 'Monday\n',
    'work/Old.md': 'old\n',
  };
  const { command, folder } = configured(files, { agents });
  const [root, stateDir] = [path.join(folder, 'work'), path.join(folder, 'state/work')];
  const { call, gate } = openGate({ id: 'work', root, stateDir, settings: { agents }, approvalWaitMs: 0 });
  await call('read', { path: 'Plan.md' });
  await call('edit', { path: 'Plan.md', old_text: 'plums', new_text: 'pears' });
  await call('set_properties', { path: 'Plan.md', set: { status: 'done' } });
  await call('edit', { path: 'Trip.md', old_text: 'Monday', new_text: 'Tuesday' });
  const { proposal: made } = await call('write', { path: 'New.md', content: 'new\n' });
  const { proposal: added } = await call('append', { path: 'New.md', content: 'more' });
  await call('delete', { path: 'Old.md' });
  writeFiles(root, { 'Trip.md': 'Friday\n' });
  await gate.audit.entries();

  const { stdout } = await command('review');
  expect(stdout).toMatch(/^helper {2}delete "Old.md"/);
  expect(stdout).toContain('  ~ property "status": [-new-], {+done+}\n  @ line 4\n  ~ Plant the [-plums-]{+pears+}.\n');
  expect(stdout).toMatch(/cannot be accepted.*\n +Now:\n +Friday\n +Proposed:\n +Tuesday/);
  expect(await command('accept', added)).toMatchObject({ code: 1, stderr: expect.stringContaining(made) });
  expect(await command('reject', made, '--reason', 'Not now')).toMatchObject({
    stdout: 'Rejected 2 proposals.\n',
    stderr: expect.stringContaining(added),
  });
  expect((await command('accept', '--note', 'Plan.md')).stdout).toBe('Accepted 2 proposals.\n');
  expect(await command('accept', '--all')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('1 proposal could not'),
  });
  expect(Object.keys(readFiles(root))).toEqual(['.trash/Old.md', 'Plan.md', 'Trip.md']);
  expect((await call('history')).answered.at(-1)).toMatchObject({ proposal: made, reason: 'Not now' });

  expect((await command('seen', 'Plan.md')).stdout).toMatch(/^helper .* read 1 {2}changed 1 {2}"Plan.md"\n$/);
  const listed = await command('undo', '--agent', 'helper', '--since', '1h', '--dry-run');
  expect([listed.stdout.match(/^helper:c\d/gm), readFiles(root)['Plan.md']]).toEqual([
    ['helper:c2', 'helper:c1'],
    expect.stringContaining('pears'),
  ]);
});
