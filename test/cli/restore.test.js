import fs from 'node:fs';
import path from 'node:path';
import { until } from '../owner/client';
import { tempFolder } from '../support/folders';
import { configured, run } from './run';

const SETTINGS = '.obsidian/plugins/vault-gate/data.json';
const vault = () => tempFolder({ [SETTINGS]: JSON.stringify({ agents: [{ id: 'helper' }] }) });

test('lost settings are never reset in silence, and restore puts them back', async () => {
  const root = vault();
  await run(['token', root, '--agent', 'helper']);
  fs.rmSync(path.join(root, SETTINGS));
  expect(await run(['serve', root])).toMatchObject({ code: 1, stderr: expect.stringContaining('vault-gate restore') });
  expect((await run(['restore', root])).stdout).toBe('Restored the last good settings, with 1 agent.\n');
  expect((await run(['revoke', root, '--agent', 'helper'])).stdout).toBe('Revoked 1 token of helper.\n');
});

(process.platform === 'linux' ? test : test.skip)(
  'finds the state of a Flatpak, or says that there are two',
  async () => {
    const [root, HOME] = [vault(), tempFolder()];
    const outside = { HOME, VAULT_GATE_STATE: '', XDG_DATA_HOME: '' };
    const inside = { ...outside, XDG_DATA_HOME: path.join(HOME, '.var/app/md.obsidian.Obsidian/data') };
    const helper = (name, env) => run([name, root, '--agent', 'helper'], { env });
    await helper('token', inside);
    expect(await helper('revoke', outside)).toMatchObject({ stdout: 'Revoked 1 token of helper.\n', stderr: '' });

    await helper('token', { VAULT_GATE_STATE: path.join(HOME, '.local/share/vault-gate') });
    expect((await helper('revoke', outside)).stderr).toContain(`other tokens and history in ${inside.XDG_DATA_HOME}`);
  },
);

test('an agent that leaves a config file loses its tokens, though nobody calls before its id is used again', async () => {
  const { start, save, folder } = configured({ 'work/Plan.md': '' });
  const { call } = await start();
  save({ agents: [] });
  await until(() => fs.readdirSync(path.join(folder, 'state/work/tokens')).length === 0);
  save();
  expect(await call.files()).toBe(401);
});

test('a rule that a change of the file took out is named, and restore brings it back', async () => {
  const root = vault();
  const save = (acl) =>
    fs.writeFileSync(path.join(root, SETTINGS), JSON.stringify({ agents: [{ id: 'helper' }], acl }));
  save({ hideTags: ['private'] });
  await run(['token', root, '--agent', 'helper']);
  save();
  expect((await run(['restore', root])).stderr).toContain('removed the rule that hid #private.');
  expect(fs.readFileSync(path.join(root, SETTINGS), 'utf8')).toContain('private');
});

test('revoking one agent ends the tokens of those that have left', async () => {
  const root = vault();
  const save = (id) => fs.writeFileSync(path.join(root, SETTINGS), JSON.stringify({ agents: [{ id }] }));
  await run(['token', root, '--agent', 'helper']);
  save('other');
  await run(['revoke', root, '--agent', 'other']);
  save('helper');
  expect((await run(['revoke', root, '--agent', 'helper'])).stdout).toBe('Revoked 0 tokens of helper.\n');
});
