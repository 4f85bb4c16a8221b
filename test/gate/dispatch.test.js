import fs from 'node:fs';
import path from 'node:path';
import { TOOLS } from '../../src/tools/index';
import { readFiles } from '../support/folders';
import { openGate } from '../support/gate';

const files = { 'Open/a.md': 'a\n', 'Private/b.md': 'b\n', 'Shelf/c.md': 'c\n' };
const acl = { readPaths: ['**', '!Private'], writePaths: ['Open'], deletePaths: ['Open'] };

describe('the error table', () => {
  test('no token, or a bad, expired or revoked one, is unauthorized', async () => {
    let now = Date.now();
    const { gate } = openGate({ files, now: () => now });
    const [brief, revoked] = [
      await gate.tokens.issue('helper', ['*'], 5000),
      await gate.tokens.issue('helper', ['*'], 1e9),
    ];
    for (const { token } of [brief, revoked]) expect(await gate.authenticate(token)).toMatchObject({ agent: 'helper' });
    now += 10_000;
    gate.tokens.revoke(revoked.info.id);
    for (const token of [undefined, 'nonsense', brief.token, revoked.token]) {
      await expect(gate.authenticate(token)).rejects.toMatchObject({ code: 'unauthorized' });
    }
  });

  test('a missing scope is forbidden, and its tool is not listed', async () => {
    const { gate, call } = openGate({
      files,
      settings: { agents: [{ id: 'helper', scopes: ['read', 'write:notes'] }] },
    });
    expect(await call('delete', { path: 'Open/a.md' })).toMatchObject({
      code: 'forbidden',
      message: expect.stringContaining('missing required scope'),
    });
    expect(await call('move', {})).toMatchObject({ code: 'forbidden' });
    const names = gate.tools(gate.localCaller('helper')).map(({ name }) => name);
    expect(names).toContain('write');
    expect(names).not.toContain('move');
  });

  test('a read-only vault forbids every changing tool, yet lists it', async () => {
    const { gate, call, root } = openGate({ files, settings: { acl: { readOnly: true } } });
    const changing = TOOLS.filter(({ scopes }) => !/^(read|admin)/.test(scopes[0]));
    for (const { name } of changing)
      expect(await call(name, { path: 'n.md', content: '' })).toMatchObject({ code: 'forbidden' });
    expect(gate.tools(gate.localCaller('helper'))).toHaveLength(TOOLS.length);
    expect(await call('read', { path: 'Open/a.md' })).toMatchObject({ text: 'a\n' });
    expect(readFiles(root)).toEqual(files);
  });

  test('an empty bucket is throttled before the arguments are looked at, and refills', async () => {
    let now = 0;
    const { call } = openGate({
      files,
      now: () => now,
      settings: { rateLimits: { read: { perMinute: 6, burst: 1 } } },
    });
    expect(await call('read', {})).toMatchObject({ code: 'invalid_argument' });
    expect(await call('read', {})).toMatchObject({
      code: 'throttled',
      retry_after_seconds: 10,
      message: expect.stringContaining('rate limit exceeded'),
    });
    now += 10_000;
    expect(await call('read', { path: 'Open/a.md' })).toMatchObject({ text: 'a\n' });
  });

  test('a denied read is not_found to the agent and acl_denied to the owner', async () => {
    const { gate, call } = openGate({ files, settings: { acl } });
    for (const tool of ['read', 'stat', 'list', 'tasks']) {
      const [denied, missing] = [
        await call(tool, { path: 'Private/b.md' }),
        await call(tool, { path: 'Privata/b.md' }),
      ];
      expect(denied.code).toBe('not_found');
      expect(JSON.stringify(denied).replaceAll('Private', 'Privata')).toBe(JSON.stringify(missing));
    }
    expect((await gate.audit.entries()).slice(0, 2)).toMatchObject([
      {
        agent: 'helper',
        operation: 'read',
        path: 'Private/b.md',
        code: 'acl_denied',
        reason: expect.stringContaining('Private'),
      },
      { code: 'not_found' },
    ]);
  });

  test('a refused change is acl_denied, whatever is on disk', async () => {
    const { call, root } = openGate({ files, settings: { acl } });
    for (const name of ['Private/b.md', 'Private/none.md', 'Shelf/c.md', 'Shelf/none.md', 'Open/.hidden.md']) {
      expect(await call('write', { path: name, content: 'x' })).toMatchObject({ code: 'acl_denied' });
      expect(await call('append', { path: name, content: 'x' })).toMatchObject({ code: 'acl_denied' });
      expect(await call('delete', { path: name })).toMatchObject({ code: 'acl_denied' });
      expect(await call('move', { from: name, to: 'Open/z.md' })).toMatchObject({ code: 'acl_denied' });
      expect(await call('move', { from: 'Open/a.md', to: name })).toMatchObject({ code: 'acl_denied' });
    }
    expect(readFiles(root)).toEqual(files);
  });

  test.each([
    ['invalid_path', 'read', { path: '../x.md' }],
    ['invalid_path', 'read', { path: 'a\0.md' }],
    ['invalid_path', 'read', { path: 'x'.repeat(300) }],
    ['invalid_path', 'read', { path: 'Open' }],
    ['invalid_argument', 'read', { path: 'Open/a.md', heeding: 'x' }],
    ['invalid_argument', 'list', { limit: 'many' }],
    ['invalid_argument', 'write', { path: 'n.md', content: '\ud800' }],
    ['conflict', 'write', { path: 'Open/a.md', content: 'x' }],
    ['too_large', 'batch', { operations: Array(101).fill({ tool: 'delete', arguments: {} }) }],
    ['unsupported', 'open', { path: 'Open/a.md' }],
    ['unsupported', 'read', { path: '@active' }],
  ])('%s from %s %#', async (code, tool, args) => {
    expect(await openGate({ files }).call(tool, args)).toMatchObject({ code });
  });

  test('an unexpected failure is internal and names no absolute path', async () => {
    const { call, root } = openGate({ files });
    await call('list');
    const fail = jest.spyOn(fs, 'readSync').mockImplementationOnce(() => {
      throw Object.assign(new Error(`EIO: ${root}`), { code: 'EIO' });
    });
    const reply = await call('read', { path: 'Open/a.md' });
    fail.mockRestore();
    expect(reply).toEqual({ code: 'internal', message: expect.stringContaining('EIO') });
    expect(reply.message).not.toContain(root);
  });
});

test('numbers, booleans, lists and objects are accepted as JSON text', async () => {
  const { call, root } = openGate({ files: { 'a.md': '---\nx: 1\n---\n', 'd/b.md': '' } });
  expect((await call('list', { recursive: 'true', limit: '2', glob: null })).entries).toHaveLength(2);
  await call('set_properties', { path: 'a.md', set: '{"k": 2}', remove: '["x"]' });
  await call('batch', {
    operations: JSON.stringify([{ tool: 'append', arguments: '{"path": "a.md", "content": "7"}' }]),
  });
  expect(readFiles(root)['a.md']).toBe('---\nk: 2\n---\n7\n');
});

test('anonymous callers are refused by default, and see nothing until their own readPaths says so', async () => {
  const { gate, configure } = openGate({ files, settings: { auth: { required: false } } });
  const caller = await gate.authenticate(undefined);
  expect((await gate.call(caller, 'list', {})).json.entries).toEqual([]);
  configure({ auth: { required: false }, agents: [{ id: 'anonymous', acl: { readPaths: ['Open'] } }] });
  expect((await gate.call(caller, 'list', {})).json.entries).toEqual([{ path: 'Open', type: 'directory' }]);
  expect((await gate.call(caller, 'write', { path: 'Open/n.md', content: '' })).json.code).toBe('forbidden');
  await expect(gate.authenticate('nonsense')).rejects.toMatchObject({ code: 'unauthorized' });
});

test.each([
  ['Home/Diary', 'Home', 'House', 'House/Diary/a.md'],
  ['home/diary', 'Home', 'House', 'House/Diary/a.md'],
  ['Home/Diary', 'Home/Diary', 'Days', 'Days/a.md'],
  ['Home/Diary/a.md', 'Home/Diary/a.md', 'b.md', 'b.md'],
])('!%s still hides when a link is left in place of %s', async (deny, from, to, exposed) => {
  const settings = { acl: { readPaths: ['**', `!${deny}`] } };
  const { call, root } = openGate({ files: { 'Home/Diary/a.md': 'secret\n' }, settings });
  await call('list');
  fs.renameSync(path.join(root, from), path.join(root, to));
  fs.symlinkSync(path.join(root, to), path.join(root, from));
  expect(await call('read', { path: exposed })).toMatchObject({ code: 'not_found' });
});

test('a call that the rules change under is answered by the new rules', async () => {
  const { call, configure } = openGate({ files });
  const listing = call('list');
  configure({ acl });
  expect((await listing).entries.map((entry) => entry.path)).toEqual(['Open', 'Shelf']);
});

test('rules that follow a rename before the watcher does show nothing of the old name', async () => {
  const { gate, call, root, configure } = openGate({ files, settings: { acl } });
  await call('list');
  gate.catalogue.watcher.close();
  fs.renameSync(path.join(root, 'Private'), path.join(root, 'Renamed'));
  configure({ acl: { readPaths: ['**', '!Renamed'] } });
  expect((await call('list')).entries.map((entry) => entry.path)).toEqual(['Open', 'Shelf']);
});

test('vault_info names no deny', async () => {
  const { call } = openGate({ files, settings: { acl } });
  const info = await call('vault_info');
  expect(info).toMatchObject({ name: 'Vault', allowed: { write: ['Open'] } });
  expect(JSON.stringify(info)).not.toContain('Private');
});

test('the audit log has every call, and no query or note text', async () => {
  const { gate, call, stateDir } = openGate({ files, settings: { acl } });
  await call('search', { query: 'sensitive' });
  await call('append', { path: 'Open/a.md', content: 'sensitive' });
  await call('read', { path: 'Private/b.md' });
  expect((await call('activity')).entries).toMatchObject([
    { operation: 'append', path: 'Open/a.md', code: 'ok', bytes: 12 },
    { operation: 'search' },
  ]);
  await gate.close();
  const log = Object.entries(readFiles(stateDir)).filter(([name]) => name.includes('audit'));
  expect(JSON.stringify(log)).toContain('Private/b.md');
  expect(JSON.stringify(log)).not.toContain('sensitive');
});
