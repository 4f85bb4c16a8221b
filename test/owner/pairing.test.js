import path from 'node:path';
import { Pairings } from '../../src/owner/pairings';
import { AgentAdmin } from '../../src/owner/agent-admin';
import { SettingsFile } from '../../src/settings/settings-file';
import { until } from './client';
import { tempFolder } from '../support/folders';
import { openGate } from '../support/gate';

function waitingClient() {
  const file = new SettingsFile(path.join(tempFolder({ 'data.json': '{"port": 20001}' }), 'data.json'));
  const { gate } = openGate({ loadPolicy: () => file.policy() });
  const pairings = new Pairings(() => {});
  const client = new AbortController();
  const answer = pairings.ask({ clientName: 'Editor', code: 'AB12', redirectHost: 'localhost', signal: client.signal });
  const [{ id }] = pairings.list();
  const admin = new AgentAdmin(gate, file, () => 'http://127.0.0.1:20001/mcp');
  const approve = (target = {}, days = 30) => admin.pair(pairings, pairings.list()[0]?.id, target, days);
  return { file, gate, pairings, client, answer, id, approve };
}

test('consent gives the client a token for a new, read-only agent, once', async () => {
  const { gate, pairings, answer, approve } = waitingClient();
  expect(await approve({ edit: { levels: { Projects: 'read' } } })).toBe('editor');
  const access = gate.access(await gate.authenticate((await answer).token));
  expect([access.holds('read:notes'), access.holds('write:notes')]).toEqual([true, false]);
  expect([access.allows('read', 'Projects/a.md'), access.allows('read', 'b.md')]).toEqual([true, false]);
  expect(pairings.list()).toEqual([]);
  await expect(approve()).rejects.toThrow(/no longer waiting/);
});

test('a refusal gives no token', async () => {
  const { pairings, answer, id } = waitingClient();
  pairings.answer(id);
  expect(await answer).toBeUndefined();
});

test('a client that gives up while the owner approves leaves no agent and no token', async () => {
  const { file, gate, client, answer, approve } = waitingClient();
  const approving = approve();
  client.abort();
  await expect(approving).rejects.toThrow(/no longer waiting/);
  expect([await answer, file.settings().agents, gate.tokens.list()]).toEqual([undefined, [], []]);
});

test('a token that the app never collects goes, with the agent made for it, and the owner is told', async () => {
  const { file, gate, pairings, answer, id, approve } = waitingClient();
  await approve();
  (await answer).onLapse();
  await until(() => pairings.lapsed().length > 0);
  expect([file.settings().agents, gate.tokens.list()]).toEqual([[], []]);
  pairings.answer(id);
  expect(pairings.lapsed()).toEqual([]);
});

test('an app that pairs again keeps its agent, and its new token ends its old one alone', async () => {
  const { file, gate, pairings, answer, approve } = waitingClient();
  const agent = await approve();
  const pasted = await gate.tokens.issue(agent, ['*'], 1e6);
  const again = () => pairings.ask({ clientName: 'Editor', signal: new AbortController().signal });
  const [lapsing] = await Promise.all([again(), approve({ agent })]);
  lapsing.onLapse();
  const [second] = await Promise.all([again(), approve({ agent })]);
  const { token: first } = await answer;
  for (const token of [first, second.token, pasted.token]) await gate.authenticate(token);
  await expect(gate.authenticate(first)).rejects.toMatchObject({ code: 'unauthorized' });
  expect([file.settings().agents.length, gate.tokens.list().length]).toEqual([1, 2]);
});

test('a bad answer leaves the client waiting', async () => {
  const { file, pairings, approve } = waitingClient();
  await expect(approve({}, -1)).rejects.toThrow(/days/);
  expect([pairings.list().length, file.settings().agents]).toEqual([1, []]);
});
