import fs from 'node:fs';
import path from 'node:path';
import { readFiles } from '../support/folders';
import { startPairing } from './pairing';
import { connect, describeInChromium, eventually, launch, press, setLevel, shows, treeRow } from './support';

const FILES = {
  'Projects/Plan.md': '# Plan\n\nPlant plums.\n',
  'Projects/Salaries/2031.md': 'Secret ![[payslip.png]]\n',
  'Projects/payslip.png': 'image',
  'Diary/Monday.md': 'Dear diary\n',
};
const WRITER = { agents: [{ id: 'writer', name: 'Writer', scopes: ['read:notes', 'write:notes'] }] };

const listed = async (call) => {
  const { entries } = await call('list', { recursive: true });
  return entries
    .filter(({ type }) => type === 'file')
    .map((entry) => entry.path)
    .sort();
};

describeInChromium('the owner, against a running service', () => {
  test('adds an agent, connects it, hides a folder, accepts a proposal, undoes it and revokes', async () => {
    const { page, dialog, pane, host, root } = await launch({ files: FILES });
    const plan = () => readFiles(root)['Projects/Plan.md'];

    await press(page, 'Add agent');
    await dialog.getByLabel('Name').fill('Gardener');
    await dialog.getByRole('switch', { name: 'Ask before changes' }).click();
    await setLevel(dialog, 'Projects', 'Read and write');
    await shows(
      dialog,
      'Reads 2 notes, and can change 2. Also reads 1 other file, and can change 1. Asks you before each change.',
    );
    await press(dialog, 'Add and connect');

    await shows(dialog, 'Waiting for the first connection');
    await press(dialog, 'Copy');
    await shows(page.locator('.notice-container'), 'Copied');
    const line = await page.evaluate(() => window.navigator.clipboard.readText());
    const [, url, token] = /^claude mcp add .* "(http:\S+)" --header "Authorization: Bearer (\S+)"$/.exec(line);
    const { call } = await connect(url, token);
    expect(await listed(call)).toEqual(['Projects/Plan.md', 'Projects/Salaries/2031.md', 'Projects/payslip.png']);
    await shows(dialog.getByRole('status'), /^Connected$/);
    await dialog.getByLabel('App', { exact: true }).selectOption('Claude Desktop');
    const [download] = await Promise.all([page.waitForEvent('download'), press(dialog, 'Save extension')]);
    expect(download.suggestedFilename()).toMatch(/\.mcpb$/);
    expect(fs.readFileSync(await download.path(), 'latin1')).toMatch(/^PK/);
    await press(dialog, 'Done');

    await press(page, 'See as this agent');
    await treeRow(dialog, 'Projects').click();
    await shows(treeRow(dialog, 'Salaries'), '1 change');
    await host('fileMenu', 'Projects/Salaries');
    await page.getByRole('menuitem', { name: 'Hide from agents' }).click();
    await shows(treeRow(dialog, 'Salaries'), '1 hidden');
    await treeRow(dialog, 'Salaries').click();
    await shows(dialog.locator('dl'), /Cannot read\s+“Projects\/Salaries” is hidden from all agents\./);
    await press(dialog, 'Review');
    await shows(dialog, 'Projects/payslip.png');
    await press(dialog, 'Hide all');
    await shows(treeRow(dialog, 'payslip.png'), 'Hidden');
    await press(dialog, 'Close');
    expect(await listed(call)).toEqual(['Projects/Plan.md']);

    const reply = call('edit', { path: 'Projects/Plan.md', old_text: 'plums', new_text: 'pears' });
    await shows(page.locator('.status-bar'), '1 proposal');
    await page.locator('.status-bar').getByRole('button').click();
    await shows(pane, 'Plant plumspears.');
    expect(plan()).toBe(FILES['Projects/Plan.md']);
    await press(pane, 'Accept');
    expect(await reply).not.toHaveProperty('code');
    await eventually(() => expect(plan()).toContain('pears'));

    await pane.getByRole('tab', { name: 'Changes' }).click();
    await press(pane, 'Undo');
    await shows(pane, 'Undone');
    expect(plan()).toBe(FILES['Projects/Plan.md']);

    expect(await call('read', { path: 'Projects/Salaries/2031.md' })).toMatchObject({ code: 'not_found' });
    await pane.getByRole('tab', { name: 'Calls' }).click();
    await pane.getByLabel('Refused calls only').check();
    await shows(
      pane.getByRole('listitem').first(),
      /read Projects\/Salaries\/2031.md[^]*“Projects\/Salaries” is hidden from all agents[^]*Denied/,
    );

    await press(page, 'Tokens');
    await shows(dialog, 'Last used');
    await press(dialog, 'Revoke');
    await press(dialog, 'Revoke');
    await shows(dialog, 'No tokens');
    await expect(call('list')).rejects.toMatchObject({ code: 401 });
  });

  test('pairs an app that has only the address, and declines another', async () => {
    const { page, dialog, owner } = await launch({ files: FILES });
    const { url } = owner.snapshot().server;
    const allowed = await startPairing(url, 'Some editor');
    await shows(dialog, 'calls itself “Some editor”');
    expect(allowed.page).toContain(await dialog.locator('.vault-gate-pairing-code').innerText());
    await press(dialog, 'Allow');
    await shows(dialog, 'at least one folder');
    await setLevel(dialog, 'Diary', 'Read');
    await press(dialog, 'Allow');
    const { call } = await connect(url, await allowed.token());
    expect(await listed(call)).toEqual(['Diary/Monday.md']);
    expect(await call('write', { path: 'Diary/New.md', content: '' })).toMatchObject({ code: 'forbidden' });

    await press(page, 'Tokens');
    await shows(dialog, /Some editor\s+Paired/);
    await press(dialog, 'Pair again');
    await shows(dialog, 'and sign in again');
    await press(dialog, 'Done');
    await press(dialog, 'Close');
    await page.getByRole('button', { name: 'Add agent' }).focus();
    const again = await startPairing(url, 'Some editor');
    expect(await dialog.getByLabel('Connect as').inputValue()).toBe('some-editor');
    await press(dialog, 'Allow');
    await connect(url, await again.token());
    await expect(call('list')).rejects.toMatchObject({ code: 401 });

    await page.getByLabel('Tag to hide').pressSequentially('priv');
    const declined = await startPairing(url, 'Stranger');
    await shows(page.locator('.notice-container'), '“Stranger” asks to use this vault.');
    await page.keyboard.type('ate');
    expect(await page.getByLabel('Tag to hide').inputValue()).toBe('private');
    await press(page.locator('.notice-container'), 'Answer');
    await press(dialog, 'Decline');
    await expect(declined.token()).rejects.toThrow('access_denied');
    expect(owner.snapshot().agents.map(({ name }) => name)).toEqual(['Some editor']);
  });

  test('gives the whole vault but one folder, with the keyboard alone', async () => {
    const { page, dialog, host, callAs } = await launch({ files: FILES });
    await host('command', 'add-agent');
    await treeRow(dialog, 'Projects').waitFor();
    await page.keyboard.type('Reader');
    for (const key of ['Tab', 'ArrowDown', 'Tab', 'End', 'ArrowRight']) await page.keyboard.press(key);
    await treeRow(dialog, 'Salaries').waitFor();
    for (const key of ['ArrowRight', 'Space']) await page.keyboard.press(key);
    await shows(treeRow(dialog, 'Salaries'), 'Reads 1, can change 1');
    await page.keyboard.press('Space');
    await shows(dialog, /Projects\/Salaries: Hidden[^]*Reads 2 notes, and can change none\./);
    for (const key of ['Tab', 'Tab', 'Tab', 'Tab', 'Tab', 'Enter']) await page.keyboard.press(key);
    await shows(dialog, 'Connect “Reader”');
    await page.keyboard.press('Escape');
    await shows(
      page.getByRole('list', { name: 'Agents', exact: true }),
      'Read: Whole vault · Hidden: Projects/Salaries',
    );
    const call = await callAs('reader');
    expect(await listed(call)).toEqual(['Diary/Monday.md', 'Projects/Plan.md', 'Projects/payslip.png']);

    await press(page, 'Edit');
    await dialog.getByLabel('Whole vault').selectOption('Hidden');
    await setLevel(dialog, 'Projects', 'Read');
    await press(dialog, 'Save');
    await eventually(async () => expect(await listed(call)).toEqual(['Projects/Plan.md', 'Projects/payslip.png']));
  });

  test('saves levels without undoing what a rename or sync changed while the dialog was open', async () => {
    const agents = [{ id: 'reader', acl: { readPaths: ['Projects', 'Gone', '!Projects/Salaries'] } }];
    const { page, dialog, owner, root, callAs } = await launch({ files: FILES, settings: { agents } });
    await press(page, 'Edit');
    await setLevel(dialog, 'Diary', 'Read');
    fs.renameSync(path.join(root, 'Projects/Salaries'), path.join(root, 'Projects/Pay'));
    owner.fileRenamed('Projects/Salaries', 'Projects/Pay');
    await shows(dialog, 'Gone (not in the vault): Read');
    await press(dialog, 'Remove the level of Gone');
    await shows(page.getByRole('list', { name: 'Agents', exact: true }), 'Hidden: Projects/Pay');
    await press(dialog, 'Save');
    await eventually(() => expect(owner.snapshot().agents[0].acl.readPaths).toContain('Diary'));
    expect(await listed(await callAs('reader'))).toEqual([
      'Diary/Monday.md',
      'Projects/Plan.md',
      'Projects/payslip.png',
    ]);
    expect(owner.snapshot().agents[0].acl.readPaths).not.toContain('Gone');
  });

  test('undoes all that a removed agent did from one change on, and is told what was left', async () => {
    const { page, dialog, pane, host, root, callAs } = await launch({ files: FILES, settings: WRITER });
    const call = await callAs('writer');
    for (const name of ['A', 'B', 'C', 'D']) await call('write', { path: `${name}.md`, content: name });
    fs.writeFileSync(path.join(root, 'D.md'), 'The owner’s later work');
    await press(page, 'Remove');
    await press(dialog, 'Remove');
    await shows(page.locator('.vertical-tab-content'), 'No agents yet');
    await host('command', 'open-activity');
    await press(pane.getByRole('listitem').filter({ hasText: 'Create D.md' }), 'Undo');
    await shows(page.locator('.notice-container'), 'D.md');
    await pane.getByRole('listitem').filter({ hasText: 'Create B.md' }).getByLabel('all later changes').click();
    await shows(dialog, /3 changes to undo[^]*Create D.md[^]*Create B.md/);
    await press(dialog, 'Undo changes');
    await shows(dialog, /Undid 2 changes, and left 1:[^]*D\.md/);
    expect(Object.keys(readFiles(root)).filter((name) => /^\w\.md$/.test(name))).toEqual(['A.md', 'D.md']);
  });

  test('answers one proposal with a double click, a repeated Enter or a held key, and never the next', async () => {
    const agents = [{ ...WRITER.agents[0], ask: ['write'] }];
    const { page, pane, dialog, host, owner, callAs } = await launch({
      files: FILES,
      settings: { agents },
      approvalWaitMs: 0,
    });
    const call = await callAs('writer');
    for (const name of ['A', 'B']) await call('write', { path: `${name}.md`, content: name });
    await shows(page.locator('.status-bar'), '2 proposals');
    await host('command', 'open-activity');
    const accept = pane.getByRole('button', { name: 'Accept', exact: true });
    await accept.first().click();
    await shows(pane, 'Proposals (1)');
    await page.keyboard.press('Enter');
    await accept.last().dispatchEvent('click', { detail: 2 });
    await page.locator('.vault-gate-card').dispatchEvent('keydown', { key: 'a', repeat: true });
    await press(pane, 'Reject');
    await press(dialog, 'Reject');
    await shows(pane, 'Nothing waits');
    expect((await owner.changes()).total).toBe(1);
  });
});
