import { until } from '../server/support';
import { readFiles, writeFiles } from '../support/folders';
import { openGate } from '../support/gate';
import { standInApp } from '../support/host';

const asking = (ask, more) => ({ agents: [{ id: 'helper', scopes: ['*'], ask, ...more }] });
const files = { 'a.md': 'a\n' };
const append = { path: 'a.md', content: 'b\n' };

test.each([
  ['accept', { change: 'c1' }, 'a\nb\n'],
  ['reject', { code: 'declined' }, 'a\n'],
])('the reply waits for the owner to %s', async (answer, expected, text) => {
  const { gate, call, root } = openGate({ files, settings: asking(['write']) });
  const reply = call('append', append);
  await until(() => gate.review.proposals().length > 0);
  expect(readFiles(root)).toEqual(files);
  await gate.review[answer](gate.review.proposals()[0].id);
  expect(await reply).toMatchObject(expected);
  expect(readFiles(root)).toEqual({ 'a.md': text });
});

test('an unanswered proposal is pending, is not made twice, and outlives a restart', async () => {
  const first = openGate({ files, settings: asking(['write']), approvalWaitMs: 0 });
  const { status, proposal } = await first.call('append', append);
  await first.call('append', append);
  expect([status, (await first.call('history')).pending]).toMatchObject(['pending', [{ proposal, path: 'a.md' }]]);
  await first.gate.close();
  const { gate, call, root } = openGate({ root: first.root, stateDir: first.stateDir, settings: asking(['write']) });
  expect((await gate.review.diff(proposal))[0].diff).toContain('+b');
  await gate.review.accept(proposal);
  await expect(gate.review.accept(proposal)).rejects.toMatchObject({ code: 'not_found' });
  expect(readFiles(root)).toEqual({ 'a.md': 'a\nb\n' });
  expect(await call('history')).toMatchObject({ changes: [{ change: 'c1' }], pending: [] });
});

test('a proposal applies only while the policy allows it', async () => {
  const { gate, call, root, configure } = openGate({ files, settings: asking(['write']), approvalWaitMs: 0 });
  const { proposal } = await call('append', append);
  for (const [settings, code] of [
    [asking(['write'], { acl: { writePaths: [] } }), 'acl_denied'],
    [asking(['write'], { scopes: ['read'] }), 'forbidden'],
    [{ acl: { readOnly: true } }, 'forbidden'],
    [{ agents: [] }, 'unauthorized'],
  ]) {
    configure(settings);
    await expect(gate.review.accept(proposal)).rejects.toMatchObject({ code });
  }
  configure(asking(['write']));
  expect(readFiles(root)).toEqual(files);
});

test('a move takes the owner’s edit along, and a delete is not accepted once its file has changed', async () => {
  const both = { 'a.md': 'a\n', 'c.md': 'c\n' };
  const { gate, call, root } = openGate({ files: both, settings: asking(['delete']), approvalWaitMs: 0 });
  const [moving, deleting] = [await call('move', { from: 'a.md', to: 'b.md' }), await call('delete', { path: 'c.md' })];
  writeFiles(root, { 'a.md': 'owner', 'c.md': 'owner' });
  await gate.review.accept(moving.proposal);
  await expect(gate.review.accept(deleting.proposal)).rejects.toMatchObject({ code: 'conflict' });
  expect(readFiles(root)).toEqual({ 'b.md': 'owner', 'c.md': 'owner' });
});

test('a batch step, an undo and an action ask too', async () => {
  const app = standInApp();
  const { gate, call, root, configure } = openGate({ files, host: { app }, approvalWaitMs: 0 });
  await call('write', { path: 'n.md', content: '' });
  configure(asking(['delete', 'execute']));
  expect(await call('batch', { operations: [{ tool: 'delete', arguments: { path: 'a.md' } }] })).toMatchObject({
    status: 'pending',
  });
  const opening = await call('open', { path: 'a.md' });
  configure(asking(['write']));
  const undoing = await call('undo', { change: 'c1' });
  expect([readFiles(root), app.asked]).toEqual([{ ...files, 'n.md': '' }, []]);
  for (const { proposal } of [opening, undoing]) await gate.review.accept(proposal);
  expect([readFiles(root), app.asked]).toEqual([files, ['open a.md']]);
});

test('an agent cannot pile up proposals', async () => {
  const { call } = openGate({ files, settings: asking(['write']), approvalWaitMs: 0 });
  for (let count = 0; count < 100; count++) await call('append', { path: 'a.md', content: `${count}` });
  expect(await call('append', append)).toMatchObject({ code: 'too_large' });
});
