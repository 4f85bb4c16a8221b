import { unzipSync } from 'fflate';
import { request } from '../server/support';
import { readFiles } from '../support/folders';
import { httpClient, occupyPort, until } from './client';
import { notes, openService, withHelper } from './service';

const DAY = 86_400_000;
const files = notes('Projects/Plan.md', 'Projects/Done/Old.md', 'Private/Diary.md', 'Top.md');

test('a new agent reads nothing until it has folders, and cannot write until told', async () => {
  const { owner, connect } = await openService({ files });
  const id = await owner.addAgent({ name: ' Café helper ' });
  const call = await connect(id);
  expect(owner.snapshot().agents).toMatchObject([{ id: 'cafe-helper', name: 'Café helper', scopes: ['read:notes'] }]);
  expect(await call.files()).toEqual([]);

  await owner.updateAgent(id, { levels: { 'Projects/Done': 'read' } });
  expect(await call.files()).toEqual(['Projects/Done/Old.md']);
  expect(await call('write', { path: 'Projects/Done/A.md', content: '' })).toMatchObject({ code: 'forbidden' });

  await owner.updateAgent(id, { levels: { 'Projects/Done': 'write' } });
  expect(await call('write', { path: 'Projects/Done/A.md', content: '' })).toMatchObject({
    path: 'Projects/Done/A.md',
  });
  expect(await call('write', { path: 'Private/A.md', content: '' })).toMatchObject({ code: 'acl_denied' });

  await owner.updateAgent(id, { levels: { '': 'read' } });
  expect(await call.files()).toHaveLength(5);
  const [{ scopes, ask }] = owner.snapshot().agents;
  expect([ask, scopes.filter((scope) => /\*|^\w+$|execute:code|admin/.test(scope))]).toEqual([['bulk', 'execute'], []]);
});

test('ticking a folder gives that folder only, however it is named', async () => {
  const odd = ['{a,b}', '!Inbox', '[2031] Tax', '__proto__', ...(process.platform === 'win32' ? [] : ['Wh?', '*'])];
  const { owner, connect } = await openService({
    files: notes(...[...odd, 'a', 'Why', 'Inbox'].map((name) => `${name}/n.md`)),
  });
  const id = await owner.addAgent({ name: 'A' });
  const call = await connect(id);
  for (const folder of odd) {
    await owner.updateAgent(id, { levels: { [folder]: 'read' } });
    expect(await call.files()).toEqual([`${folder}/n.md`]);
    await owner.updateAgent(id, { levels: { [folder]: null } });
  }
});

test('any name gets a usable id of its own', async () => {
  const { owner } = await openService();
  const names = ['Anonymous', 'stdio', '日記', '日記', '__proto__', 'constructor', '<b>x</b>'];
  const ids = [];
  for (const name of names) ids.push(await owner.addAgent({ name }));
  expect(ids).toEqual(['anonymous-2', 'stdio-2', 'agent', 'agent-2', 'proto', 'constructor', 'b-x-b']);
  expect(owner.snapshot().agents.map(({ name }) => name)).toEqual(names);
  await expect(owner.addAgent({ name: ' ' })).rejects.toThrow(/name/);
  await expect(owner.addAgent({ name: 'A', levels: { A: 'toString' } })).rejects.toThrow(/hidden, read/);
});

test('tokens show their use, warn, renew and revoke', async () => {
  let now = Date.now();
  const { owner } = await openService({ files, now: () => now });
  const id = await owner.addAgent({ name: 'A', levels: { Private: 'read' } });
  const agent = () => owner.snapshot().agents[0];
  const first = await owner.issueToken(id, 90);
  expect(first.setups.some(({ text }) => text?.includes(first.token) && text.includes(first.url))).toBe(true);
  expect(JSON.stringify(owner.snapshot())).not.toContain(first.token);
  expect(agent()).toMatchObject({ lastUsed: undefined, tokens: [{ id: first.tokenId, status: 'active' }] });

  now += 80 * DAY;
  await httpClient(first.url, first.token).files();
  expect(agent().tokens).toMatchObject([{ status: 'expiring' }]);
  expect(agent().lastUsed).toBeGreaterThan(now - DAY);

  const second = await owner.renewToken(first.tokenId);
  expect(Math.round((second.expires - now) / DAY)).toBe(90);
  expect(await httpClient(first.url, first.token).files()).toEqual(['Private/Diary.md']);
  expect(agent().tokens).toMatchObject([
    { isRenewed: true, apps: ['node'] },
    { isRenewed: false, apps: [] },
  ]);
  const third = await owner.renewToken(first.tokenId, 7);
  expect([third.isRenewal, third.expires - now]).toEqual([true, 7 * DAY]);
  expect(await httpClient(third.url, third.token).files()).toEqual(['Private/Diary.md']);
  for (const { url, token } of [first, second]) expect(await httpClient(url, token).files()).toBe(401);
  await owner.revokeToken(third.tokenId);
  expect(await httpClient(third.url, third.token).files()).toBe(401);
  await expect(owner.issueToken(id, 0)).rejects.toThrow(/days/);
  await expect(owner.issueToken('nobody', 1)).rejects.toThrow(/nobody/);
});

test('a renewal offers the set-up of the app that had the token, in place of its old one', async () => {
  const { owner } = await withHelper({ files });
  const { url, token, tokenId } = await owner.issueToken('helper', 1);
  await request(`${url.replace('/mcp', '')}/afi/stat`, { token, headers: { 'User-Agent': 'curl/8.5.0' } });
  const { setups } = await owner.renewToken(tokenId);
  expect(setups[0].name).toBe('curl');
  expect(setups[1].text).toMatch(/^claude mcp remove --scope user notes\nclaude mcp add /);
});

test('nothing is handed out while the port is taken, and a new port names the tokens that need it', async () => {
  const first = await withHelper({ files });
  const { token, tokenId } = await first.owner.issueToken('helper', 1);
  const { port } = first.owner.snapshot().server;
  await first.owner.stop();
  await occupyPort(port);
  const { owner } = await openService({ root: first.root });
  for (const handOut of [() => owner.issueToken('helper', 1), () => owner.renewToken(tokenId), owner.desktopBundle]) {
    await expect(handOut()).rejects.toThrow(/until Vault Gate is serving/);
  }
  await owner.useFreePort();
  const outdated = () => owner.snapshot().agents[0].tokens.map(({ hasOldAddress }) => hasOldAddress);
  expect(outdated()).toEqual([true, true]);
  await httpClient(owner.snapshot().server.url, token).files();
  await until(() => outdated().join() === 'true,false');
  await owner.dismissAddressChange();
  expect(outdated()).toEqual([false, false]);
});

test('removing an agent revokes its tokens, even if sync brings the agent back', async () => {
  const { owner, call, stored, save } = await withHelper({ files });
  const stale = stored();
  await owner.removeAgent('helper');
  expect(owner.snapshot().agents).toEqual([]);
  save(stale);
  expect(await call.files()).toBe(401);
});

test('removing an agent rejects its whole draft, also proposals that build on each other', async () => {
  const { owner, call } = await withHelper({ files, ask: ['write'], approvalWaitMs: 1 });
  await call('write', { path: 'New.md', content: 'first' });
  await call('append', { path: 'New.md', content: 'second' });
  await call('append', { path: 'Top.md', content: 'third' });
  await until(() => owner.snapshot().proposals.length === 3);
  await owner.removeAgent('helper');
  expect(owner.snapshot().proposals).toEqual([]);
});

test('a new agent inherits nothing from a namesake that sync removed', async () => {
  const { owner, call, stored, save } = await withHelper({ files });
  save({ ...stored(), agents: [] });
  await owner.addAgent({ name: 'Helper', levels: { '': 'read' } });
  expect(await call.files()).toBe(401);
});

test('anonymous callers see only the folders given to them', async () => {
  const { owner } = await openService({ files });
  const call = httpClient(owner.snapshot().server.url);
  expect(await call.files()).toBe(401);
  await owner.updateSettings({ anonymous: true });
  expect(await call.files()).toEqual([]);
  await owner.updateAgent('anonymous', { levels: { 'Projects/Done': 'read' } });
  expect(await call.files()).toEqual(['Projects/Done/Old.md']);
  await owner.removeAgent('anonymous');
  expect(await call.files()).toBe(401);
});

test('proposals, changes and activity can be reviewed', async () => {
  const onEvent = jest.fn();
  const options = { files, acl: { readPaths: ['**', '!Private'] }, ask: ['write'], approvalWaitMs: 1, onEvent };
  const { owner, call, root } = await withHelper(options);
  for (const content of ['first', 'second']) await call('append', { path: `${content}.md`, content });
  const [first, second] = await until(() => owner.snapshot().proposals.length === 2 && owner.snapshot().proposals);
  expect((await owner.differences(first.id, {})).items).toMatchObject([
    { path: 'first.md', lines: [{ pieces: [{ text: 'first', mark: 'added' }] }] },
  ]);
  await owner.rejectProposals([second.id]);
  await owner.acceptProposals([first.id]);
  expect(owner.snapshot().proposals).toEqual([]);
  expect(Object.keys(readFiles(root)).filter((name) => /^(first|second)/.test(name))).toEqual(['first.md']);

  const { items } = await owner.changes({ agent: 'helper' });
  expect(items).toMatchObject([{ tool: 'append', fileCount: 1, undone: false }]);
  expect(await owner.differences(items[0], {})).toMatchObject({ total: 1 });

  await call('read', { path: 'Private/Diary.md' });
  await call('read', { path: 'Top.md' });
  expect(await owner.activity({ limit: 1 })).toMatchObject({ items: [{ path: 'Top.md', code: 'ok' }], total: 4 });
  const [refused] = (await owner.activity({ refusedOnly: true })).items;
  expect(refused).toMatchObject({
    path: 'Private/Diary.md',
    code: 'acl_denied',
    reason: expect.stringContaining('Private'),
  });
  expect(await owner.activity({ agent: 'other' })).toEqual({ items: [], total: 0 });
  expect(onEvent).toHaveBeenCalledWith(expect.objectContaining({ type: 'tc.acl.denied' }));
});

test('the log counts repeats, says what was rejected, follows a rename, and puts deletes first', async () => {
  const options = { files, acl: { writePaths: ['Top.md'] }, ask: ['write'], approvalWaitMs: 0 };
  const { owner, call } = await withHelper(options);
  await call('read', { path: 'Top.md' });
  const add = { tool: 'append', arguments: { path: 'Top.md', content: 'more' } };
  const operations = [add, { tool: 'delete', arguments: { path: 'Projects/Done/Old.md' } }];
  const { proposal } = await call('batch', { operations });
  const [waiting] = await until(() => owner.snapshot().proposals.length > 0 && owner.snapshot().proposals);
  expect([waiting.files[0].kind, waiting.kinds]).toEqual(['delete', { delete: 1, update: 1 }]);
  await owner.rejectProposals([proposal]);
  for (let times = 0; times < 3; times++) await call('write', { path: 'No.md', content: '' });
  expect((await owner.activity({ refusedOnly: true })).items).toMatchObject([
    { agent: 'helper', path: 'No.md', code: 'acl_denied', repeats: 3 },
    { operation: 'batch', code: 'declined' },
  ]);
  owner.fileRenamed('Top.md', 'Peak.md');
  expect((await owner.notesSeen({ path: 'Peak.md' })).items).toMatchObject([{ agent: 'helper', reads: 1, changes: 0 }]);
});

test('everything that an agent did since a time can be undone', async () => {
  const { owner, call, root } = await withHelper({ files });
  const before = readFiles(root);
  await call('append', { path: 'Top.md', content: 'more' });
  expect(await call('move', { from: 'Top.md', to: 'Projects/Top.md' })).toMatchObject({ path: 'Projects/Top.md' });
  expect(await owner.undoSince('helper', 0)).toEqual({ undone: 2, refused: [] });
  expect(readFiles(root)).toEqual(before);
});

test('the bundle for Claude Desktop names this server', async () => {
  const { owner } = await openService();
  const { fileName, base64 } = await owner.desktopBundle();
  const manifest = Buffer.from(unzipSync(Buffer.from(base64, 'base64'))['manifest.json']).toString();
  expect(fileName).toBe('notes.mcpb');
  expect(manifest).toContain(owner.snapshot().server.url);
});
