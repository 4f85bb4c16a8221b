import { openGate } from '../support/gate';

const agents = (...ids) => ({ agents: ids.map((id) => ({ id })) });

test('an id that is used again inherits no token from the agent that was removed', async () => {
  const { gate, configure, root, stateDir } = openGate({ settings: agents('a', 'b', 'c') });
  const [a, b, c] = await Promise.all(
    ['a', 'b', 'c'].map(async (id) => (await gate.tokens.issue(id, ['*'], 1e6)).token),
  );
  configure(agents('b', 'c'));
  await gate.authenticate(b);
  await gate.close();
  await openGate({ root, stateDir, settings: agents('a', 'c') }).gate.close();

  const later = openGate({ root, stateDir, settings: agents('a', 'b', 'c') }).gate;
  for (const token of [a, b]) await expect(later.authenticate(token)).rejects.toMatchObject({ code: 'unauthorized' });
  expect(await later.authenticate(c)).toMatchObject({ agent: 'c' });
});

test('listing the commands leaves the one call of the execute tier for running one', async () => {
  const app = { commandName: () => 'Bold', runCommand: () => true, saveEditors: async () => {} };
  const { call } = openGate({ host: { app }, now: () => 0, settings: { rateLimits: {}, commands: ['bold'] } });
  for (let count = 0; count < 3; count++) expect((await call('run_command')).commands).toHaveLength(1);
  expect(await call('run_command', { id: 'bold' })).toMatchObject({ ran: true });
  expect(await call('run_command', { id: 'bold' })).toMatchObject({ code: 'throttled' });
});
