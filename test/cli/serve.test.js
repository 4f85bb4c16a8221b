import fs from 'node:fs';
import path from 'node:path';
import { httpClient, occupyPort, until } from '../owner/client';
import { notes, openService } from '../owner/service';
import { pdfOf } from '../support/pdf';
import { configured, rpc, run, serve } from './run';

const files = notes('work/Plan.md', 'work/Private/Diary.md', 'books/Atlas.md');
const acl = { readPaths: ['**', '!Private'] };
const both = [
  { id: 'work', path: 'work' },
  { id: 'books', path: 'books', acl: { readOnly: true } },
];

test('serves several vaults, each with its own tokens, and obeys a revocation', async () => {
  const { start, token, command } = configured(files, { acl, vaults: both });
  const { server, call } = await start();
  expect(server.stdout).toMatch(/^listening on http:\/\/127\.0\.0\.1:\d+\n$/);
  const booksToken = await token('--vault', 'books', '--ttl', '2h');
  const claims = JSON.parse(Buffer.from(booksToken.split('.')[1], 'base64url'));
  expect(claims).toMatchObject({ sub: 'helper', aud: 'books' });
  expect(Math.round((claims.exp * 1000 - Date.now()) / 3_600_000)).toBe(2);
  const books = httpClient(`${server.origin}/vaults/books/mcp`, booksToken);

  expect([await call.files(), await books.files()]).toEqual([['Plan.md'], ['Atlas.md']]);
  expect(await httpClient(`${server.origin}/vaults/work/mcp`, booksToken).files()).toBe(401);
  expect(await books('write', { path: 'New.md', content: '' })).toMatchObject({ code: 'forbidden' });

  expect(await command('revoke', '--agent', 'helper')).toMatchObject({
    code: 0,
    stdout: 'Revoked 2 tokens of helper.\n',
  });
  expect([await call.files(), await books.files()]).toEqual([401, 401]);
  if (process.platform !== 'win32') expect(await server.stop()).toEqual([0, null]);
});

test('follows its config file: rules at once, damage, and vaults that come and go', async () => {
  const { start, save, token } = configured(files);
  const { server, call } = await start();
  expect(await call.files()).toHaveLength(2);
  save({ acl });
  expect(await call.files()).toEqual(['Plan.md']);

  save({ acl: { readPaths: ['**'], Hideaway: 1 } });
  const refusal = await call('list');
  expect(refusal.status).toBeGreaterThanOrEqual(500);
  expect(refusal.body).not.toContain('Hideaway');
  await until(() => server.stderr.includes('Hideaway'));

  save({ vaults: [both[1]] });
  const books = httpClient(`${server.origin}/mcp`, await token());
  await until(async () => Array.isArray(await books.files().catch(() => undefined)));
  expect([await books.files(), await call.files()]).toEqual([['Atlas.md'], 401]);
});

test('stops serving a folder at once when its vault id is pointed elsewhere', async () => {
  const { start, save } = configured(files, { acl });
  const { call } = await start();
  save({ acl: {}, vaults: [{ id: 'work', path: 'books' }] });
  expect([500, ['Atlas.md'], 'restarting']).toContainEqual(await call.files().catch(() => 'restarting'));
});

test("given a vault folder, shares the plugin's port, rules and tokens", async () => {
  const { owner, root, connect } = await openService({
    files: notes('Plan.md', 'Private/Diary.md'),
    settings: { acl },
  });
  const call = await connect(await owner.addAgent({ name: 'Helper', levels: { '': 'read' } }));
  const { port } = owner.snapshot().server;
  expect(await run(['serve', root])).toMatchObject({ code: 1, stderr: expect.stringContaining(`Port ${port}`) });
  await owner.stop();

  expect((await serve(['serve', root])).origin).toBe(`http://127.0.0.1:${port}`);
  expect(await call.files()).toEqual(['Plan.md']);
  await run(['revoke', root, '--agent', 'helper']);
  expect(await call.files()).toBe(401);
});

test('says what is held when a hidden folder is renamed, and takes the answer', async () => {
  const { start, folder, command } = configured({ ...files, ...notes('books/Private/Loan.md') }, { acl, vaults: both });
  const { server, call } = await start();
  fs.renameSync(path.join(folder, 'work/Private'), path.join(folder, 'work/Journal'));
  await until(() => /from "Private" (is|are) now in "Journal"[^]*vault-gate held .*--vault work h/.test(server.stderr));
  expect(await call.files()).toEqual(['Plan.md']);
  const [notice] = /h[\da-f]{6}(?= --keep-hidden)/.exec((await command('held')).stdout);
  expect((await command('explain', `Journal/${fs.readdirSync(path.join(folder, 'work/Journal'))[0]}`)).stdout).toMatch(
    /^read: +denied +it is held/,
  );

  expect(await command('held', notice, '--keep-hidden')).toMatchObject({ code: 0 });
  expect((await command('held')).stdout).toBe('Nothing is held.\n');
  expect(await call.files()).toEqual(['Plan.md']);
  expect((await command('explain', '--vault', 'books', 'Private/Loan.md')).stdout).toMatch(/^read: +denied/);
});

test('stdio serves the vault or one agent, reads PDFs, and ends with its input', async () => {
  const agents = [{ id: 'helper', scopes: ['read:notes'], acl: { readPaths: [] } }];
  const { config } = configured({ ...files, 'work/Scan.pdf': pdfOf('First page', 'Second page') }, { acl, agents });
  const read = async (file, ...args) => {
    const input = rpc('tools/call', { name: 'read', arguments: { path: file } });
    const { code, stdout } = await run(['stdio', '--config', config, ...args], { input });
    expect(code).toBe(0);
    return JSON.parse(stdout).result.content.at(-1).text;
  };
  expect(await read('Scan.pdf')).toMatch(/First page[^]*Second page/);
  expect(await read('Private/Diary.md')).toContain('not_found');
  expect(await read('Plan.md', '--agent', 'helper')).toContain('not_found');
});

test('a stdio run of one read remembers the hidden notes that came since the last', async () => {
  const { config, folder } = configured(files, { acl });
  const read = (file) =>
    run(['stdio', '--config', config], { input: rpc('tools/call', { name: 'read', arguments: { path: file } }) });
  await read('Plan.md');
  fs.writeFileSync(path.join(folder, 'work/Private/New.md'), 'I am leaving on Friday.');
  await read('Plan.md');
  fs.renameSync(path.join(folder, 'work/Private/New.md'), path.join(folder, 'work/New.md'));
  expect((await read('New.md')).stdout).toContain('not_found');
});

test('bridge relays stdio to a running server', async () => {
  const { start, token } = configured(files);
  const { server } = await start();
  const input = rpc('tools/call', { name: 'read', arguments: { path: 'Plan.md' } });
  const { stdout } = await run(['bridge', `${server.origin}/mcp`], { input, env: { VAULT_GATE_TOKEN: await token() } });
  expect(JSON.parse(stdout).result.content[1].text).toBe('text of work/Plan.md\n');
});

test('a taken port is an error that names it', async () => {
  const { port } = await occupyPort();
  const { command } = configured(files);
  expect(await command('serve', '--port', `${port}`)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`${port}`),
  });
});
