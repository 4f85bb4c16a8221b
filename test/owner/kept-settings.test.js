import fs from 'node:fs';
import path from 'node:path';
import { lossesBetween } from '../../src/settings/losses';
import { PluginSettings } from '../../src/settings/plugin-settings';
import { safeName } from '../../src/state/files';
import { vaultFolder } from '../../src/state/vault-state';
import { readFiles, tempFolder, writeFiles } from '../support/folders';
import { httpClient, occupyPort } from './client';
import { notes, openService, SETTINGS, withHelper } from './service';

const files = notes('Plan.md', 'Private/Diary.md');
const acl = { readPaths: ['**', '!Private'] };

/** A vault in use: an agent with a token, a hidden folder, and a change to undo. */
async function inUse() {
  const service = await withHelper({ files, acl });
  await service.call('append', { path: 'Plan.md', content: 'more' });
  const { server } = service.owner.snapshot();
  const expectUnchanged = async ({ owner }) => {
    expect(owner.snapshot().server).toEqual(server);
    expect(await service.call.files()).toEqual(['Plan.md']);
    expect((await owner.changes()).total).toBe(1);
  };
  return { ...service, good: service.stored(), expectUnchanged };
}

describe.each(['while serving', 'between runs'])('%s', (time) => {
  async function after(service, change) {
    if (time === 'between runs') await service.owner.stop();
    change();
    if (time === 'between runs') return openService({ root: service.root });
    await service.owner.reloadSettings();
    return service;
  }

  test.each([
    ['missing', undefined, true],
    ['empty', '', true],
    ['empty', '{}', true],
    ['empty', '{"agents": []}', true],
    ['damaged', '{"acl": {"readPa', false],
  ])('a file that is %s (%j) serves nothing, and the last good one is offered', async (word, content, isLost) => {
    const first = await inUse();
    const later = await after(first, () =>
      content === undefined ? fs.rmSync(first.settingsFile) : first.save(content),
    );
    const message = expect.stringMatching(new RegExp(`^The settings file is [a-z ]*${word}\\.$`));
    expect(later.owner.snapshot().server).toMatchObject({ state: 'damaged', message, isLost, lastGood: { agents: 1 } });
    await expect(first.call.files()).rejects.toThrow('fetch failed');
    expect(readFiles(first.root)[SETTINGS]).toBe(content);
    await later.owner.restoreSettings();
    expect(later.stored()).toEqual(first.good);
    await first.expectUnchanged(later);
  });

  test.each([
    ['first file', () => ({ vaultId: 'other' })],
    ['first file from version 1', () => ({ vaultId: 'other', port: 20_001 })],
    ['id and port', (good) => ({ ...good, vaultId: 'other', port: 20_001 })],
  ])('a second desktop’s %s changes nothing', async (_name, synced) => {
    const first = await inUse();
    const later = await after(first, () => first.save(JSON.stringify(synced(first.good))));
    await first.expectUnchanged(later);
    expect(later.stored()).toMatchObject({ acl, agents: first.good.agents });
    expect(later.owner.snapshot().hasRivalSettings).toBe(false);
  });

  test('another computer’s own settings wait for the owner, and apply only if taken', async () => {
    const first = await inUse();
    const theirs = { vaultId: 'other', port: 20_001, agents: [{ id: 'helper' }] };
    const later = await after(first, () => first.save(JSON.stringify(theirs)));
    expect([later.owner.snapshot().hasRivalSettings, later.stored()]).toEqual([true, theirs]);
    await first.expectUnchanged(later);
    await later.owner.restoreSettings();
    expect([later.owner.snapshot().hasRivalSettings, later.stored()]).toEqual([false, first.good]);

    first.save(JSON.stringify(theirs));
    await later.owner.startFromFile();
    expect(await first.call.files()).toEqual(['Plan.md', 'Private/Diary.md']);
  });

  test('an old copy of the file applies, the owner is told what it lacks, and can go back', async () => {
    const first = await inUse();
    const later = await after(first, () => first.save({ ...first.good, acl: undefined }));
    expect(later.owner.snapshot().settingsLosses).toEqual(['the rule that hid “Private”']);
    first.save({ ...first.good, acl: { readOnly: true } });
    await later.owner.restoreSettings();
    expect([later.owner.snapshot().settingsLosses, later.stored()]).toEqual([[], first.good]);
    await first.expectUnchanged(later);
  });

  test('a port that the owner types into the file counts', async () => {
    const first = await inUse();
    const { port, free } = await occupyPort();
    await free();
    const later = await after(first, () => first.save({ ...first.good, port }));
    expect(later.owner.snapshot().server).toMatchObject({ state: 'serving', port });
  });
});

test('starting afresh ends every token, and keeps the history and the old settings', async () => {
  const { owner, settingsFile, call, good } = await inUse();
  fs.rmSync(settingsFile);
  await owner.startFromFile();
  expect([owner.snapshot().agents, await call.files(), (await owner.changes()).total]).toEqual([[], 401, 1]);
  const kept = readFiles(path.join(process.env.VAULT_GATE_STATE, 'vaults', safeName(good.vaultId)));
  expect(JSON.parse(kept[Object.keys(kept).find((name) => name.endsWith('settings-replaced.json'))])).toEqual(good);
});

test.each([
  [{ acl: { hideTags: ['a', '#b'] } }, { acl: { hideTags: ['a'] } }, ['the rule that hid #b']],
  [{ acl: { readPaths: ['Work'] } }, {}, ['the rule that hid all but some folders']],
  [{ acl: { rules: [{ glob: '*.pdf', scopes: [] }] } }, {}, ['the rule that hid “*.pdf”']],
  [
    {
      agents: [
        { id: 'a', acl },
        { id: 'b', name: 'Bee' },
      ],
    },
    { agents: [{ id: 'a' }] },
    ['the rule that hid “Private” from “a”', 'the agent “Bee”'],
  ],
  [{ acl: { readPaths: ['Work', 'Home'] } }, { acl: { readPaths: ['Work'] }, agents: [{ id: 'a' }] }, []],
])('from %j to %j, the losses are %j', (before, after, losses) => {
  expect(lossesBetween(before, after)).toEqual(losses);
});

test('a loss that the owner made or accepted is not reported', async () => {
  const { owner, save, good } = await inUse();
  await owner.unhide('Private');
  expect(owner.snapshot().settingsLosses).toEqual([]);
  save({ ...good, agents: [] });
  await owner.reloadSettings();
  expect(owner.snapshot().settingsLosses).toEqual(['the agent “helper”']);
  await owner.startFromFile();
  expect(owner.snapshot()).toMatchObject({ settingsLosses: [], agents: [] });
});

test('an unanswered loss does not mask a later one', async () => {
  const { owner, save, good } = await inUse();
  save({ ...good, acl: {} });
  await owner.hideTag('new');
  save({ ...good, acl: {} });
  await owner.reloadSettings();
  expect(owner.snapshot().settingsLosses).toEqual(['the rule that hid #new']);
});

test('a fresh start on a second desktop changes nothing here', async () => {
  const first = await inUse();
  const second = await openService({ files, settings: first.good });
  fs.rmSync(second.settingsFile);
  await second.owner.startFromFile();
  first.save(JSON.stringify(second.stored()));
  await first.owner.reloadSettings();
  await first.expectUnchanged(first);
});

test('another computer’s file that adds to a rule waits for the owner', async () => {
  const { owner, save, good } = await inUse();
  save({ ...good, vaultId: 'other', acl: { ...acl, rules: [{ glob: '**', scopes: ['*'] }] } });
  await owner.reloadSettings();
  expect(owner.snapshot().hasRivalSettings).toBe(true);
});

test('a vault put back from a backup, with a second desktop’s first file, is offered its settings', async () => {
  const first = await inUse();
  await first.owner.stop();
  const aside = path.join(tempFolder(), 'aside');
  fs.renameSync(first.root, aside);
  fs.cpSync(aside, first.root, { recursive: true });
  const later = await openService({ root: first.root, settings: '{"vaultId": "other"}' });
  await later.owner.restoreSettings();
  await first.expectUnchanged(later);
});

test('a copy of a vault has its own port and tokens', async () => {
  const { owner, root } = await inUse();
  const { token } = await owner.issueToken('helper', 1);
  const copy = tempFolder();
  fs.cpSync(root, copy, { recursive: true });
  const { server } = (await openService({ root: copy })).owner.snapshot();
  expect(await httpClient(server.url, token).files()).toBe(401);
});

test('a new vault at the path of one that moved away leaves that one its state', async () => {
  const first = await inUse();
  await first.owner.stop();
  const moved = path.join(tempFolder(), 'moved');
  fs.renameSync(first.root, moved);
  writeFiles(first.root, files);
  const newcomer = await openService({ root: first.root });
  await newcomer.owner.startFromFile();
  expect((await newcomer.owner.changes()).total).toBe(0);
  await first.expectUnchanged(await openService({ root: moved }));
});

test('version 1 state opens with its port and tokens', async () => {
  const fixture = (name) => path.join(__dirname, '../fixtures/v1', name);
  const state = path.join(process.env.VAULT_GATE_STATE, 'vaults', safeName('work'), 'old');
  for (const name of ['tokens', 'vault.json']) fs.cpSync(fixture(name), path.join(state, name), { recursive: true });
  const { port, free } = await occupyPort();
  await free();
  const settings = { vaultId: 'work', port, agents: [{ id: 'helper' }] };
  await openService({ files, settings, now: () => 1_900_000_001_000 });
  const call = httpClient(`http://127.0.0.1:${port}/mcp`, fs.readFileSync(fixture('sample-token.txt'), 'utf8'));
  expect(await call.files()).toHaveLength(2);
});

test('a file that went missing under version 1 is not reset in silence, and a fresh start keeps the state', () => {
  const root = tempFolder();
  const { root: real, identity } = vaultFolder(root, SETTINGS, undefined);
  const stateDir = path.join(process.env.VAULT_GATE_STATE, 'vaults', safeName('gone'), 'old');
  writeFiles(stateDir, { 'vault.json': JSON.stringify({ version: 1, root: real, identity }) });
  const file = new PluginSettings(path.join(root, SETTINGS), root);
  file.createIfNew();
  expect(file.fault()).toMatchObject({ message: 'The settings file is missing.' });
  file.startFromFile();
  expect(file.identify().stateDir).toBe(stateDir);
});

test('a stored identity, port and last good copy open', async () => {
  const state = path.join(process.env.VAULT_GATE_STATE, 'vaults', safeName('kept'), 'old');
  fs.cpSync(path.join(__dirname, '../fixtures/v1/computer'), state, { recursive: true });
  const root = tempFolder({ [SETTINGS]: '{"vaultId": "synced"}' });
  const file = new PluginSettings(path.join(root, SETTINGS), root);
  expect(file.fault()).toMatchObject({ message: 'The settings file is empty.' });
  file.restore();
  expect([file.identify(), file.port()]).toEqual([{ id: 'kept', stateDir: state }, 24_817]);
});
