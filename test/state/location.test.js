import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { readVersioned, safeName, writeAtomic } from '../../src/state/files';
import { defaultStateDir } from '../../src/state/location';
import { vaultFolder, VaultState } from '../../src/state/vault-state';
import { tempFolder } from '../support/folders';

const pluginStateDir = (id, root) => VaultState.claim(vaultFolder(root, 'data.json', id)).dir;

beforeEach(() => {
  process.env.VAULT_GATE_STATE = tempFolder();
});

test('a moved vault keeps its state, and a copy gets its own', () => {
  const base = tempFolder({ 'a/n.md': '' });
  const [a, copy, moved] = ['a', 'copy', 'moved'].map((name) => path.join(base, name));
  const state = pluginStateDir('../id', a);
  fs.cpSync(a, copy, { recursive: true });
  const copyState = pluginStateDir('../id', copy);
  expect(copyState).not.toBe(state);
  fs.renameSync(a, moved);
  fs.mkdirSync(a);
  expect([pluginStateDir('../id', moved), pluginStateDir('../id', copy)]).toEqual([state, copyState]);
  expect(state.startsWith(process.env.VAULT_GATE_STATE)).toBe(true);
});

test('a version 1 state follows its vault from another disk', () => {
  const dir = path.join(process.env.VAULT_GATE_STATE, 'vaults', safeName('id'), 'old');
  writeAtomic(path.join(dir, 'vault.json'), fs.readFileSync(path.resolve(__dirname, '../fixtures/v1/vault.json')));
  expect(pluginStateDir('id', tempFolder())).toBe(dir);
});

test('a vault that could be either of two that vanished takes the tokens of neither', () => {
  const base = tempFolder({ 'a/n.md': '', 'b/n.md': '', 'c/n.md': '' });
  const states = ['a', 'b'].map((name) => pluginStateDir('id', path.join(base, name)));
  for (const name of ['a', 'b']) fs.rmSync(path.join(base, name), { recursive: true });
  expect(states).not.toContain(pluginStateDir('id', path.join(base, 'c')));
});

test('a folder is known by itself when its settings name another id or none, but not by a reused inode', () => {
  const vault = vaultFolder(tempFolder(), 'data.json', 'id');
  const { dir } = VaultState.claim({ ...vault, born: '1' });
  const found = (changed) => VaultState.find({ ...vault, born: '1', settingsId: undefined, ...changed })?.dir;
  expect([found({ settingsId: 'other' }), found({ root: '/moved' }), found({ identity: '1:1' })]).toEqual([
    dir,
    dir,
    dir,
  ]);
  for (const other of [
    { root: '/new', born: '2' },
    { identity: '1:1', settingsId: 'other' },
    { settingsPath: 'b.json' },
  ]) {
    expect(found(other)).toBeUndefined();
  }
});

test('state is never kept where the vault would serve it', () => {
  const root = tempFolder();
  process.env.VAULT_GATE_STATE = path.join(root, 'Library/State');
  expect(() => pluginStateDir('id', root)).toThrow(/inside the vault.*VAULT_GATE_STATE/);
  expect(fs.readdirSync(root)).toEqual([]);
  process.env.VAULT_GATE_STATE = path.join(root, '.local');
  expect(pluginStateDir('id', root)).toContain('.local');
});

test('each config file has its own state', () => {
  const base = tempFolder({ a: '', b: '' });
  expect(defaultStateDir(`${base}/./a`)).toBe(defaultStateDir(`${base}/a`));
  expect(defaultStateDir(`${base}/b`)).not.toBe(defaultStateDir(`${base}/a`));
});

test('state files are private, and a damaged or newer one is named', () => {
  const file = path.join(tempFolder(), 'new', 'x.json');
  const read = () => readVersioned(file, z.object({ version: z.literal(1) }));
  expect(read()).toBeUndefined();
  writeAtomic(file, '{');
  expect(read).toThrow('x.json is damaged');
  writeAtomic(file, '{"version":2}');
  expect(read).toThrow('update Vault Gate');
  const modes = [file, path.dirname(file)].map((one) => fs.statSync(one).mode & 0o777);
  if (process.platform !== 'win32') expect(modes).toEqual([0o600, 0o700]);
});
