import path from 'node:path';
import { parseDuration, parseTime } from '../../src/cli/arguments';
import { notes } from '../owner/service';
import { readFiles, tempFolder } from '../support/folders';
import { openGate } from '../support/gate';
import { configured, run } from './run';

const files = notes('work/Plan.md', 'work/Private/Diary.md');

test('explain gives each verdict with its rule', async () => {
  const acl = { readPaths: ['**', '!Private'], deletePaths: [], hideTags: ['secret'] };
  const { command } = configured({ ...files, 'work/Pay.md': '#secret' }, { acl });
  const explain = async (file) => (await command('explain', '--agent', 'helper', file)).stdout;
  expect(await explain('Plan.md')).toMatch(/^read: +allowed.*\nwrite: +allowed.*\ndelete: denied.*deletePaths.*\n$/);
  expect(await explain('Private\\Diary.md')).toMatch(/^read: +denied.*!Private/);
  expect(await explain('Pay.md')).toMatch(/^read: +denied.*secret.*\nwrite: +denied/);
});

test('explain says when nothing is at the path, as with one from outside the vault', async () => {
  const { command, folder } = configured(files, { acl: { readPaths: ['**', '!Private'] } });
  for (const file of ['work/Private/Diary.md', path.join(folder, 'work/Plan.md').replace(/^\w:/, '')]) {
    expect((await command('explain', file)).stderr).toMatch(/^Nothing is at .*vault's root/);
  }
  for (const file of ['Private/Diary.md', 'Private', '/']) expect((await command('explain', file)).stderr).toBe('');
});

/** Lets the agent `helper` work on the config file's vault and state, with no server. */
function helperAt({ folder }, agent = {}) {
  const settings = { agents: [{ id: 'helper', scopes: ['*'], ...agent }] };
  const [root, stateDir] = [path.join(folder, 'work'), path.join(folder, 'state/work')];
  return { ...openGate({ id: 'work', root, stateDir, settings, approvalWaitMs: 1 }), root };
}

test('history shows changes as text, and undo takes back one or all', async () => {
  const setup = configured(files);
  const { call, root } = helperAt(setup);
  const before = readFiles(root);
  await call('append', { path: 'Plan.md', content: 'plain \u001b[2J' });
  await call('append', { path: 'Private/Diary.md', content: 'more' });

  const lines = (await setup.command('history')).stdout.trimEnd().split('\n');
  expect(lines).toEqual([
    expect.stringMatching(/^helper:.*append {2}"Private\/Diary.md"$/),
    expect.stringContaining('"Plan.md"'),
  ]);
  const [name] = lines[1].split(' ');
  expect((await setup.command('history', name)).stdout).toContain('+plain \\u001b[2J');

  expect(await setup.command('undo', name)).toMatchObject({ code: 0 });
  expect(readFiles(root)['Plan.md']).toBe(before['Plan.md']);
  expect(await setup.command('undo', name)).toMatchObject({ code: 1 });
  expect((await setup.command('undo', '--agent', 'helper', '--since', '1h')).stdout).toBe('Undid 1 change.\n');
  expect(readFiles(root)).toEqual(before);
});

test('proposals are listed, shown, accepted and rejected', async () => {
  const agent = { ask: ['write'] };
  const setup = configured(files, { agents: [{ id: 'helper', scopes: ['*'], ...agent }] });
  const { call, root } = helperAt(setup, agent);
  for (const name of ['Yes', 'No']) await call('write', { path: `${name}.md`, content: name });

  const { stdout } = await setup.command('proposals');
  const idOf = (name) => stdout.match(new RegExp(`^(\\S+).*"${name}.md"`, 'm'))[1];
  expect((await setup.command('proposals', idOf('Yes'))).stdout).toContain('+Yes');
  await setup.command('accept', idOf('Yes'));
  await setup.command('reject', idOf('No'));
  expect(Object.keys(readFiles(root))).toEqual(['Plan.md', 'Private/Diary.md', 'Yes.md']);
  expect(await setup.command('accept', idOf('No'))).toMatchObject({ code: 1 });
});

test.each([
  [['token', '--agent', 'helpr'], {}, 1, /no agent "helpr".*helper/],
  [['revoke', '--agent', 'helpr'], {}, 1, /no agent "helpr"/],
  [['undo', '--agent', 'helpr', '--since', '1h'], {}, 1, /no agent "helpr"/],
  [['history', '--agent', 'helpr'], {}, 1, /no agent "helpr"/],
  [['stdio', '--vault', 'wrk'], {}, 1, /no vault "wrk".*work/],
  [['held', 'Private', '--show'], {}, 1, /Nothing is held under "Private"/],
  [['held', 'Private'], {}, 1, /either --keep-hidden or --show/],
  [['serve'], { vaults: [{ id: 'work', path: 'gone' }] }, 1, /gone does not exist/],
  [['serve'], { vaults: undefined }, 1, /names no vault/],
  [['serve'], { prot: 1 }, 1, /config\.json.*prot/],
  [['serve'], { stateDir: 'work/state' }, 1, /state folder.*inside the vault/],
  [['serve'], { vaults: [{ id: 'all', path: '.' }] }, 1, /config file.*inside the vault/],
  [['token'], {}, 2, /--agent/],
  [['token', '--agent', 'helper', '--ttl', '90'], {}, 2, /such as 90d/],
  [['explain'], {}, 2, /missing PATH/],
  [['serve', 'work'], {}, 2, /unexpected argument 'work'/],
  [['undo', '--since', '1h'], {}, 2, /--agent and --since/],
])('%j with %j ends with %i and names the cause', async (args, settings, code, cause) => {
  expect(await configured(files, settings).command(...args)).toEqual({
    code,
    stdout: '',
    stderr: expect.stringMatching(cause),
  });
});

test('history knows the callers that the settings do not name', async () => {
  const { command } = configured(files);
  for (const agent of ['stdio', '@owner'])
    expect(await command('history', '--agent', agent)).toMatchObject({ code: 0 });
});

test('a folder without the plugin is not served, and is left as it was', async () => {
  const root = tempFolder({ 'Note.md': '' });
  expect(await run(['serve', root])).toMatchObject({ code: 1, stderr: expect.stringContaining('vault-gate install') });
  expect(readFiles(root)).toEqual({ 'Note.md': '' });
});

test('times and durations are read exactly, or refused', () => {
  expect(['45s', '90d', '1y'].map(parseDuration)).toEqual([45_000, 90 * 86_400_000, 365 * 86_400_000]);
  expect(parseTime('2031-03-04')).toBe(new Date(2031, 2, 4).getTime());
  expect(parseTime('2031-03-04 09:30')).toBe(new Date(2031, 2, 4, 9, 30).getTime());
  expect(parseTime('2031-03-04T09:30Z')).toBe(Date.UTC(2031, 2, 4, 9, 30));
  for (const text of ['0d', '-1d', '1.5h', '3M', '']) expect(() => parseDuration(text)).toThrow(/90d/);
  for (const text of ['1430', '04/03/2031', '2031-02-30', 'yesterday']) expect(() => parseTime(text)).toThrow(/2h/);
});
