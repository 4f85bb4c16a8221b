import fs from 'node:fs';
import path from 'node:path';
import { tempFolder } from '../support/folders';
import { httpClient, occupyPort, until } from './client';
import { notes, openService, withHelper } from './service';

const files = notes('Projects/Plan.md', 'Private/Diary.md');

describe('the port', () => {
  test('is picked once and kept out of the file, and tokens survive a restart', async () => {
    const first = await openService({ files });
    const { port } = first.owner.snapshot().server;
    expect(Object.keys(first.stored())).toEqual(['vaultId']);
    expect(first.owner.snapshot().server).toEqual({ state: 'serving', port, url: `http://127.0.0.1:${port}/mcp` });
    const call = await first.connect(await first.owner.addAgent({ name: 'A', levels: { Projects: 'read' } }));
    await first.owner.stop();
    await (await occupyPort(port)).free();

    const second = await openService({ root: first.root });
    expect(second.owner.snapshot().server).toMatchObject({ port });
    expect(await call.files()).toEqual(['Projects/Plan.md']);
  });

  test('is shown when taken, and stays until the owner retries or moves it', async () => {
    const { port, free } = await occupyPort();
    const { owner, stored, root } = await openService({ files, settings: { port } });
    expect(owner.snapshot().server).toEqual({ state: 'port-taken', port, message: expect.stringContaining(`${port}`) });
    expect(stored().port).toBe(port);
    await free();
    await owner.retry();
    expect(owner.snapshot().server).toMatchObject({ state: 'serving', port });

    await owner.useFreePort();
    const { server } = owner.snapshot();
    await occupyPort(port);
    await owner.stop();
    expect((await openService({ root })).owner.snapshot().server).toEqual({ ...server, state: 'serving' });
  });
});

describe('a damaged settings file', () => {
  test.each([
    ['cut short', '{"acl": {"readPaths": ["**", "!Priv', /cut short/],
    ['empty', '', /is empty/],
    ['with a mistyped key', '{"acl": {"readPath": []}}', /readPath\b/],
    ['with a wrong type', '{"acl": {"readOnly": "yes"}}', /readOnly/],
    ['in Windows-1252', Buffer.from('{"acl": {"readPaths": ["**", "!Privé"]}}', 'latin1'), /UTF-8/],
    ['in UTF-16', Buffer.from('{}', 'utf16le'), /UTF-8/],
    ['with rules that the plugin would ignore', '{"vaults": [{"id": "a", "path": "."}]}', /"vaults"/],
  ])('%s serves nothing, says why and is never written to', async (_name, content, cause) => {
    const { owner, settingsFile } = await openService({ files, settings: content });
    expect(owner.snapshot().server).toMatchObject({ state: 'damaged', message: expect.stringMatching(cause) });
    expect(owner.snapshot().server.message).not.toMatch(/line \d|expected|data\.json/);
    expect(owner.snapshot().server.detail).toContain(settingsFile);
    expect(owner.snapshot().settings).toBeUndefined();
    await expect(owner.updateSettings({ port: 0 })).rejects.toThrow(cause);
    await expect(owner.hide(['Private'])).rejects.toThrow(cause);
    await expect(owner.addAgent({ name: 'A' })).rejects.toThrow(cause);
    await owner.retry();
    expect(fs.readFileSync(settingsFile)).toEqual(Buffer.from(content));
  });

  test('stops a running server, which starts again once the file is mended', async () => {
    const { owner, call, save, stored } = await withHelper({ files });
    const good = stored();
    const { port } = owner.snapshot().server;
    save('{"acl": ');
    await owner.reloadSettings();
    await (await occupyPort(port)).free();
    save(`\uFEFF${JSON.stringify(good, null, 2).replaceAll('\n', '\r\n')}`);
    await until(() => owner.snapshot().server.state === 'serving');
    expect(await call.files()).toHaveLength(2);
  });
});

describe('edits', () => {
  test('by sync apply to the very next call, announced or not', async () => {
    const { call, save, stored } = await withHelper({ files });
    for (const [hidden, left] of Array(5)
      .fill([
        ['Private*', 'Projects/Plan.md'],
        ['Projects', 'Private/Diary.md'],
      ])
      .flat()) {
      save({ ...stored(), acl: { readPaths: ['**', `!${hidden}`] } });
      expect(await call.files()).toEqual([left]);
    }
  });

  test("made at once all land, on top of sync's, and leave no other file", async () => {
    const { owner, save, stored, settingsFile } = await openService({ files });
    save({ ...stored(), commands: ['synced'] });
    const tags = Array.from({ length: 10 }, (_, index) => `tag${index}`);
    const added = tags.map(() => owner.addAgent({ name: 'Twin' }));
    await Promise.all([...added, ...tags.map((tag) => owner.hideTag(tag))]);
    expect(new Set(await Promise.all(added)).size).toBe(10);
    expect(stored()).toMatchObject({ commands: ['synced'], acl: { hideTags: tags }, agents: { length: 10 } });
    expect(fs.readdirSync(path.dirname(settingsFile))).toEqual(['data.json']);
  });

  test('that are invalid are refused and change nothing', async () => {
    const { owner, stored } = await openService({ files });
    const before = stored();
    for (const [edit, message] of [
      [() => owner.updateSettings({ port: 70_000 }), 'A port is a whole number up to 65535.'],
      [() => owner.updateSettings({ journalDays: 0 }), 'The number of days must be more than 0.'],
      [() => owner.updateSettings({ rateLimits: { read: { burst: 0.5 } } }), /^A burst is a whole number/],
      [() => owner.updateSettings({ acl: { writePaths: ['../x'] } }), /^A pattern cannot hold/],
      [() => owner.updateSettings({ acl: { defaultScopes: ['reed'] } }), /^A scope looks like/],
      [() => owner.hideTag('my secret'), /^A tag is one word/],
    ]) {
      await expect(edit()).rejects.toThrow(message);
    }
    await expect(owner.updateSettings({ acl: { readPath: [] } })).rejects.toThrow(/readPath/);
    await expect(owner.hide(['/'])).rejects.toThrow(/whole vault/);
    expect(stored()).toEqual(before);
    expect(owner.snapshot().server.state).toBe('serving');
  });

  test("that remove a list's last entry allow nothing, and only null lifts the list", async () => {
    const { owner, call } = await withHelper({ files, acl: { readPaths: ['Projects'] } });
    await owner.updateSettings({ acl: { readPaths: [] } });
    expect(await call.files()).toEqual([]);
    await owner.updateSettings({ acl: { readPaths: undefined, readOnly: true } });
    expect(await call.files()).toEqual([]);
    expect(await call('write', { path: 'New.md', content: '' })).toMatchObject({ code: 'forbidden' });
    await owner.updateSettings({ acl: { readPaths: null } });
    expect(await call.files()).toHaveLength(2);
  });

  test('show in the snapshot, and reach subscribers as a few notifications', async () => {
    const { owner } = await openService({ files });
    const listener = jest.fn();
    owner.subscribe(listener);
    const edit = {
      commands: ['a:b'],
      promptsFolder: 'Prompts',
      journalDays: 7,
      rateLimits: { bulk: { perMinute: 2, burst: 1 } },
    };
    await Promise.all(Array.from({ length: 50 }, () => owner.updateSettings(edit)));
    expect(owner.snapshot().settings).toMatchObject(edit);
    await until(() => listener.mock.calls.length > 0);
    expect(listener.mock.calls.length).toBeLessThan(50);
    await owner.updateSettings({ promptsFolder: '' });
    expect(owner.snapshot().settings.promptsFolder).toBe('');
  });

  test('go through a linked settings file', async () => {
    const { owner, settingsFile } = await openService({ files });
    const real = path.join(tempFolder(), 'data.json');
    fs.renameSync(settingsFile, real);
    fs.symlinkSync(real, settingsFile);
    await owner.hideTag('secret');
    expect(JSON.parse(fs.readFileSync(real, 'utf8')).acl).toEqual({ hideTags: ['secret'] });
  });
});

test('a version 1 data.json opens, with the same rights', async () => {
  const saved = JSON.parse(fs.readFileSync(path.join(__dirname, '../fixtures/v1/data.json'), 'utf8'));
  const vault = { ...notes('Archive/Old.md', 'Public/Hello.md'), ...files, 'Projects/Pay.md': '#secret' };
  const { owner, connect } = await openService({ files: vault, settings: { ...saved, port: 0 } });
  expect(owner.snapshot()).toMatchObject({
    settings: { anonymous: true, journalDays: 14, promptsFolder: 'Prompts', commands: ['editor:toggle-bold'] },
    agents: [{ name: 'Research helper', ask: ['write', 'delete', 'bulk', 'execute'] }, { id: 'anonymous' }],
    hidden: ['Private'],
  });
  expect(await (await connect('research-helper')).files()).toEqual(['Archive/Old.md', 'Projects/Plan.md']);
  expect(await httpClient(owner.snapshot().server.url).files()).toEqual(['Public/Hello.md']);
});
