import fs from 'node:fs';
import path from 'node:path';
import { describeRealVaults, realVault, writeFiles } from '../support/folders';
import { connect, eventually, paths, reaches, standIn } from './support';

const GIVEN = ['05 - Concepts', '06 - Inbox'];
const NOTE = '06 - Inbox/From the agent.md';

/** The owner, at the settings window. A control is found by its label, in the topmost dialog if one is open. */
function ownerAt(tab) {
  const front = () => [...tab.ownerDocument.querySelectorAll('.modal')].at(-1) ?? tab;
  const labelOf = (el) =>
    el.getAttribute('aria-label') ?? (el.querySelector('.vault-gate-tree-name') ?? el).textContent;
  const find = (label) =>
    eventually(() => {
      const controls = [...front().querySelectorAll('button, input, select, [role=switch], [role=treeitem]')];
      expect(controls.map(labelOf)).toContain(label);
      return controls.find((el) => labelOf(el) === label);
    });
  return {
    sees: (pattern) => eventually(() => expect(front().textContent).toMatch(pattern)),
    click: async (label) => (await find(label)).click(),
    choose: async (folder, level) => (await find(folder)).querySelector(`[data-value=${level}]`).click(),
    shown: () => [...front().querySelectorAll('pre')].map((el) => el.textContent),
    async enter(label, text) {
      const el = await find(label);
      el.value = el.options ? [...el.options].find((option) => option.text === text).value : text;
      for (const type of ['input', 'change']) el.dispatchEvent(new tab.ownerDocument.defaultView.Event(type));
    },
  };
}

describeRealVaults('a first run on the hub vault', () => {
  let host, owner, root, url, token, call, client;

  beforeAll(async () => {
    root = realVault('hub');
    writeFiles(root, { '01 - Community/Unlisted.md': 'zettelkasten quokka\n' });
    host = standIn({ root });
    host.launch();
    await reaches(host, 'serving');
    owner = ownerAt(host.openSettings());
  });

  test('the owner adds an agent, chooses its folders and gets a token', async () => {
    await owner.click('Add agent');
    await owner.enter('Name', 'Researcher');
    for (const folder of GIVEN) await owner.choose(folder, 'write');
    await owner.click('Add and connect');
    await owner.enter('App', 'Another app');
    [url, token] = owner.shown();
    await owner.sees(/Waiting for the first connection/);
    ({ call, client } = await connect(url, token));
    await owner.sees(/Connected/);
    await owner.click('Done');
    expect(fs.readFileSync(host.settingsFile, 'utf8')).not.toContain(token);
  });

  test('the agent lists, reads and searches its part, and nothing else', async () => {
    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name)).toEqual(expect.arrayContaining(['vault_info', 'stat', 'write', 'delete']));
    expect(JSON.stringify(await call('vault_info'))).toContain(GIVEN[0]);
    expect(paths((await call('list')).entries)).toEqual(GIVEN);

    const { matches } = await call('search', { query: 'zettelkasten' });
    expect(matches[0].path).toBe('05 - Concepts/Zettelkasten.md');
    expect(paths(matches).filter((found) => !GIVEN.includes(found.split('/')[0]))).toEqual([]);
    expect(paths((await call('search', { query: '"quokka"' })).matches)).toEqual([]);

    const onDisk = fs.readFileSync(path.join(root, matches[0].path));
    expect((await call('read', { path: matches[0].path })).text).toBe(String(onDisk));
    expect(await call('stat', { path: matches[0].path })).toMatchObject({ type: 'file', size: onDisk.length });
    expect(await call('read', { path: '01 - Community/Unlisted.md' })).toMatchObject({ code: 'not_found' });
  });

  test('it writes and deletes there, and nowhere else', async () => {
    await call('write', { path: NOTE, content: 'quokka\n' });
    expect(paths((await call('search', { query: 'quokka' })).matches)).toEqual([NOTE]);
    await call('delete', { path: NOTE });
    expect(fs.existsSync(path.join(root, NOTE))).toBe(false);
    expect(fs.readFileSync(path.join(root, '.trash/From the agent.md'), 'utf8')).toBe('quokka\n');
    expect(await call('write', { path: 'Outside.md', content: 'x' })).toMatchObject({ code: 'acl_denied' });
    expect(await call('delete', { path: 'README.md' })).toMatchObject({ code: 'acl_denied' });
  });

  test('the read-only toggle bites on the next call, and the command lifts it', async () => {
    await owner.click('Read-only');
    expect(await call('write', { path: NOTE, content: 'x' })).toMatchObject({ code: 'forbidden' });
    expect(paths((await call('list')).entries)).toEqual(GIVEN);
    await eventually(() => expect(host.app.statusBarEl.textContent).toContain('Read-only'));
    host.app.commands.executeCommandById('vault-gate:toggle-read-only');
    expect(await call('write', { path: NOTE, content: 'x' })).toHaveProperty('change');
  });

  test('so does a revocation', async () => {
    for (const label of ['Tokens', 'Revoke']) await owner.click(label);
    await owner.sees(/Revoke this token\?/);
    await owner.click('Revoke');
    await expect(call('list')).rejects.toMatchObject({ code: 401 });
  });
});
