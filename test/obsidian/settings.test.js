import fs from 'node:fs';
import path from 'node:path';
import { eventually, expectFree, launch, NEVER, paths, reaches, reconnect, standIn } from './support';

const FILES = { 'Plan.md': 'plum\n', 'Private/Diary.md': 'plum secret\n', 'Private/Deep/More.md': 'plum secret\n' };
const HIDE_PRIVATE = { acl: { readPaths: ['**', '!Private'] } };

const stored = (host) => JSON.parse(fs.readFileSync(host.settingsFile, 'utf8'));
const sync = (host, changed) => fs.writeFileSync(host.settingsFile, JSON.stringify({ ...stored(host), ...changed }));

test.each([
  ['cut short', '{"agents": [', /cut short or damaged/],
  ['with a mistyped key', '{"acl": {"readPath": ["Work"]}}', /readPath/],
  ['with the marks of a sync conflict', '<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> theirs\n', /cut short or damaged/],
])('a settings file %s serves nothing, says why, and is kept', async (_, settings, cause) => {
  const host = standIn({ files: FILES, settings });
  host.launch();
  const { message } = await reaches(host, 'damaged');
  expect(message).toMatch(cause);
  const tab = host.openSettings();
  await eventually(() => expect(tab.textContent).toContain(message));
  await host.quit();
  expect(fs.readFileSync(host.settingsFile, 'utf8')).toBe(settings);
});

test('damage by sync stops the server, and a mended file starts it again with the same port and token', async () => {
  const { host, port, url, token } = await launch({ files: FILES, lag: 0 });
  const good = fs.readFileSync(host.settingsFile, 'utf8');
  fs.writeFileSync(host.settingsFile, good.slice(0, 40));
  await reaches(host, 'damaged');
  await eventually(() => expectFree(port));
  fs.writeFileSync(host.settingsFile, good);
  expect(await reaches(host, 'serving')).toMatchObject({ port });
  expect(await (await reconnect(url, token)).call('read', { path: 'Plan.md' })).toMatchObject({ text: 'plum\n' });
});

test('synced rules apply from the next call, before Obsidian has noticed them', async () => {
  const { host, call } = await launch({ files: FILES, lag: NEVER });
  expect((await call('search', { query: 'plum' })).total).toBe(3);
  sync(host, HIDE_PRIVATE);
  expect(paths((await call('search', { query: 'plum' })).matches)).toEqual(['Plan.md']);
  sync(host, { agents: [] });
  await expect(call('list')).rejects.toMatchObject({ code: 401 });
});

describe('a hidden folder that is renamed', () => {
  /** Keeps asking, in every way that could show it, until the returned function is called for the leaks. */
  function pry(call) {
    const replies = [];
    let asking = true;
    const ask = async (...request) => {
      while (asking && replies.length < 1000) replies.push(await call(...request));
    };
    const loops = [
      ask('search', { query: 'plum' }),
      ask('list', { recursive: true }),
      ask('read', { path: 'B/Diary.md' }),
    ];
    return async () => {
      asking = false;
      await Promise.all(loops);
      expect(replies.length).toBeGreaterThan(2);
      const shown = replies.filter(({ code }) => code !== 'not_found').map((reply) => JSON.stringify(reply));
      return shown.filter((reply) => /secret|Diary|More|Deep/.test(reply));
    };
  }

  test('in Obsidian is never visible, and its rule follows it', async () => {
    const { host, app, call } = await launch({ files: FILES, settings: HIDE_PRIVATE });
    const seen = pry(call);
    const folder = app.vault.getFolderByPath('Private');
    for (const name of ['A', 'B', 'C', 'B', 'Private', 'B']) {
      await app.vault.rename(folder, name);
      await call('list');
    }
    expect(await seen()).toEqual([]);
    expect(stored(host).acl.readPaths).toEqual(['**', '!B']);
    await eventually(async () => expect(paths((await call('search', { query: 'plum' })).matches)).toEqual(['Plan.md']));
  });

  test('outside Obsidian is never visible, and is held until the owner answers', async () => {
    const { host, root, call } = await launch({ files: FILES, settings: HIDE_PRIVATE, lag: 0 });
    const seen = pry(call);
    await call('list');
    fs.renameSync(path.join(root, 'Private'), path.join(root, 'B'));
    await eventually(() => expect(host.owner.snapshot().held).toMatchObject([{ from: 'Private', to: 'B' }]));
    await host.owner.answerHeld('B', { show: false });
    expect(paths((await call('search', { query: 'plum' })).matches)).toEqual(['Plan.md']);
    expect(await seen()).toEqual([]);
  });

  test('on another device, and synced together with its rule, is not shown under its old name', async () => {
    const { host, root, call } = await launch({ files: FILES, settings: HIDE_PRIVATE, lag: NEVER });
    const seen = pry(call);
    for (const [from, to] of [
      ['Private', 'A'],
      ['A', 'C'],
      ['C', 'D'],
      ['D', 'B'],
    ]) {
      await call('list');
      fs.renameSync(path.join(root, from), path.join(root, to));
      sync(host, { acl: { readPaths: ['**', `!${to}`] } });
    }
    await call('list');
    expect(await seen()).toEqual([]);
  });

  test('while the plugin is off is not served when it comes back', async () => {
    const { host, app, url, token } = await launch({ files: FILES, settings: HIDE_PRIVATE });
    host.unload();
    await host.stopped();
    await app.vault.rename(app.vault.getFolderByPath('Private'), 'B');
    host.load();
    await reaches(host, 'serving');
    const reply = await (await reconnect(url, token)).call('read', { path: 'B/Diary.md' });
    expect(reply).toHaveProperty('code');
    expect(reply).not.toHaveProperty('text');
  });
});
