import fs from 'node:fs';
import { BROWSER_MS } from '../../src/server/oauth/pairings';
import { occupy } from '../obsidian/support';
import { onCleanUp } from '../support/folders';
import { startPairing } from './pairing';
import {
  describeInChromium,
  eventually,
  launch,
  press,
  setLevel,
  shows,
  showUi,
  startService,
  treeRow,
} from './support';

const FILES = { 'Work/Plan.md': 'plan\n', 'Work/Mood.md': '#private\n' };
const HELPER = { agents: [{ id: 'helper', name: 'Helper', scopes: ['*'] }] };

describeInChromium('the settings', () => {
  test('read-only, hidden tags, commands and the prompts folder take effect', async () => {
    const { page, host, callAs, stored } = await launch({ files: FILES, settings: HELPER });
    const call = await callAs('helper');
    const readOnly = page.getByRole('switch', { name: 'Read-only' });
    await readOnly.click();
    await shows(page.locator('.status-bar'), 'Read-only');
    expect(await call('write', { path: 'New.md', content: '' })).toMatchObject({ code: 'forbidden' });
    await host('command', 'toggle-read-only');
    await eventually(async () => expect(await readOnly.isChecked()).toBe(false));
    expect(await call('write', { path: 'New.md', content: '' })).toHaveProperty('change');

    await page.getByLabel('Tag to hide').fill('#private');
    await page.keyboard.press('Enter');
    await shows(page.getByRole('list', { name: 'Hidden tags' }), '#private');
    expect(await call('read', { path: 'Work/Mood.md' })).toMatchObject({ code: 'not_found' });
    await press(page, 'Remove #private');
    await eventually(async () => expect(await call('read', { path: 'Work/Mood.md' })).toHaveProperty('text'));

    await shows(page.locator('.vertical-tab-content'), 'A command is not bound by an agent’s folders');
    await press(page, 'Allow a command');
    expect(await page.locator('.suggestion-item').allInnerTexts()).toEqual(['Open today’s daily note']);
    await page.keyboard.press('Enter');
    await press(page, 'Choose a folder');
    await page.keyboard.press('Enter');
    await eventually(() => expect(stored()).toMatchObject({ commands: ['daily-notes'], promptsFolder: 'Work' }));
  });

  test('removing the last writable path allows nothing, and an agent’s rules show in its preview', async () => {
    const { page, dialog, callAs, stored } = await launch({ files: FILES, settings: HELPER });
    await press(page, 'Edit');
    await press(dialog, 'Save and open advanced rules');
    await dialog.getByLabel('Rule pattern').fill('Nowhere/**');
    await page.keyboard.press('Enter');
    await dialog.getByText('1 warning').click();
    await shows(dialog.getByRole('list', { name: 'Warnings' }), 'Nowhere/**');
    await press(dialog, 'Done');

    await press(page, 'Advanced');
    await press(page.getByRole('list', { name: 'Writable paths' }), 'Remove ** (everything)');
    await shows(page.locator('.vertical-tab-content'), 'Empty, so nothing is allowed.');
    expect(stored().acl.writePaths).toEqual([]);
    expect(await (await callAs('helper'))('write', { path: 'New.md', content: '' })).toMatchObject({
      code: 'acl_denied',
    });
  });

  test('a live snapshot keeps focus and typing, and a refused value stays with its reason', async () => {
    const { page, owner } = await launch({ files: FILES, settings: HELPER });
    await page.getByRole('button', { name: 'Edit' }).focus();
    await owner.updateAgent('helper', { name: 'Renamed' });
    await owner.addAgent({ name: 'Another' });
    await shows(page.getByRole('list', { name: 'Agents', exact: true }), /Renamed[^]*Another/);
    expect(await page.locator(':focus').getAttribute('aria-label')).toBe('Edit');

    await press(page, 'Advanced');
    const port = page.getByLabel('Port');
    const before = owner.snapshot().server.port;
    await port.fill('999');
    await owner.updateSettings({ journalDays: 45 });
    await eventually(async () => expect(await page.getByLabel('Days to keep changes').inputValue()).toBe('45'));
    await page.keyboard.type('99');
    await page.keyboard.press('Enter');
    await shows(page.locator('.setting-item-error'), /^A port is a whole number/);
    expect([await port.inputValue(), owner.snapshot().server.port]).toEqual(['99999', before]);
  });

  test('a damaged or lost file and a taken port are shown, with the way out', async () => {
    const { page, settingsFile, owner } = await launch({ files: FILES, settings: '{"acl": {"readPath": []}}' });
    const tab = page.locator('.vertical-tab-content');
    await shows(tab, /not serving.*readPath/);
    expect(await page.getByRole('button', { name: 'Add agent' }).count()).toBe(0);
    const taken = await occupy(0);
    onCleanUp(taken.release);
    fs.writeFileSync(settingsFile, JSON.stringify({ port: taken.port }));
    await owner.reloadSettings();
    await shows(tab, new RegExp(`not serving.*${taken.port}[^]*Add agent`));
    await press(tab, 'Use a free port');
    await shows(tab, /Serving\s+http:\/\/127\.0\.0\.1:\d+\/mcp/);

    await owner.issueToken(await owner.addAgent({ name: 'Helper' }), 1);
    await owner.useFreePort();
    await shows(tab, /The address is now .* Give it to “Helper”/);
    fs.rmSync(settingsFile);
    await owner.reloadSettings();
    await shows(tab, /file is missing.*with 1 agent/);
    await press(tab, 'Restore settings');
    await shows(tab, /Serving[^]*Helper/);
  });

  test('an expiring token is announced and renews in a click, and unloading closes its dialog', async () => {
    const { owner } = await startService({ files: FILES, settings: HELPER });
    await owner.issueToken('helper', 30);
    const real = owner.snapshot.bind(owner);
    owner.snapshot = () => {
      const snapshot = structuredClone(real());
      snapshot.agents[0].tokens.toSorted((a, b) => a.issued - b.issued)[0].status = 'expiring';
      return snapshot;
    };
    const { page, dialog, host } = await showUi(owner);
    await shows(page.locator('.notice-container'), 'A token of “Helper” expires on');
    await press(page.locator('.vertical-tab-content'), 'Renew');
    await shows(dialog, 'Connect “Helper”');
    expect(real().agents[0].tokens).toHaveLength(2);
    await shows(dialog, 'The old one works until the new one is first used');
    await shows(page.locator('.vertical-tab-content'), 'The app has not used its new one yet.');
    await host('unload');
    expect(await page.locator('.modal, .notice, .status-bar-item').count()).toBe(0);
  });

  test('a recovery notice and a move that stayed hidden wait in the pane for their answers', async () => {
    const { owner } = await startService({ files: FILES });
    const notices = [{ id: '7', time: 0, path: 'Work/Plan.md', message: 'It is kept as “Work/Plan (earlier).md”.' }];
    const waiting = {
      ...owner.snapshot(),
      notices,
      held: [{ id: 'h1', from: 'Diary/Mood.md', to: 'Work/Mood.md', paths: ['Work/Mood.md'], agents: [] }],
    };
    Object.assign(owner, { snapshot: () => waiting, dismissNotice: jest.fn(), answerHeld: jest.fn() });
    const { pane, host } = await showUi(owner);
    await host('command', 'open-activity');
    await shows(pane, /“Work\/Mood.md”, and stays hidden[^]*kept as “Work\/Plan \(earlier\).md”/);
    for (const answer of ['Keep hidden', 'Show to agents', 'Dismiss']) await press(pane, answer);
    await eventually(() => expect(owner.dismissNotice).toHaveBeenCalledWith('7'));
    expect(owner.answerHeld.mock.calls).toEqual([false, true].map((show) => ['h1', { show }]));
  });

  test('markup in a file name, an agent’s name, a client’s name or a diff shows as text', async () => {
    const markup = process.platform === 'win32' ? '&lt;img&gt;' : '<img src=x onerror=window.ran=1>';
    const agents = [{ id: 'helper', name: `Agent ${markup}`, scopes: ['*'], ask: ['write'] }];
    const files = { [`Folder ${markup}/Note ${markup}.md`]: 'old\n' };
    const [note] = Object.keys(files);
    const { page, dialog, pane, host, owner, callAs } = await launch({ files, settings: { agents } });
    const asText = async (locator, text) => {
      await shows(locator, text);
      expect(await page.evaluate(() => [document.images.length, window.ran])).toEqual([0, undefined]);
    };
    await asText(page.getByRole('list', { name: 'Agents', exact: true }), `Agent ${markup}`);
    await press(page, 'See as this agent');
    await treeRow(dialog, `Folder ${markup}`).click();
    await asText(dialog.getByRole('tree'), `Note ${markup}.md`);
    await press(dialog, 'Close');

    const reply = (await callAs('helper'))('append', { path: note, content: `Text ${markup}` });
    await asText(page.locator('.notice-container'), note);
    await host('command', 'open-activity');
    await asText(pane, `Text ${markup}`);
    await press(pane, 'Reject');
    await press(dialog, 'Reject');
    expect(await reply).toMatchObject({ code: 'declined' });
    await pane.getByRole('tab', { name: 'Calls' }).click();
    await asText(pane, `append ${note}`);

    await startPairing(owner.snapshot().server.url, `Client ${markup}`);
    await asText(dialog, `Client ${markup}`);
  });
});

describeInChromium('setting up an app', () => {
  test('closing the browser page ends the question, says so, and leaves no agent', async () => {
    const hurried = jest.replaceProperty(BROWSER_MS, 'reload', 10);
    const { page, dialog, owner } = await launch({ files: FILES });
    const tab = await page.context().browser().newPage();
    const held = tab.waitForRequest(/authorize\/wait/);
    await startPairing(owner.snapshot().server.url, 'Editor', (address) => tab.goto(address));
    await held;
    await setLevel(dialog, 'Work', 'Read');
    await tab.context().close();
    await shows(page.locator('.notice-container'), 'its browser page was closed');
    hurried.restore();
    expect([await page.getByRole('dialog').count(), owner.snapshot().agents]).toEqual([0, []]);
  });

  test('while the port is taken, the dialog hands out nothing and offers a free one', async () => {
    const { port, release } = await occupy(0);
    onCleanUp(release);
    const { page, dialog, owner } = await launch({ files: FILES, settings: { port } });
    await press(page.locator('.vertical-tab-content'), 'Add agent');
    await dialog.getByLabel('Name').fill('Helper');
    await setLevel(dialog, 'Work', 'Read and write');
    await press(dialog, 'Add and connect');
    await shows(dialog, 'No app can be set up until Vault Gate is serving.');
    expect(owner.snapshot().agents).toEqual([]);
    await press(dialog, 'Use a free port');
    await shows(page.locator('.status-bar'), /^Serving/);
    await press(dialog, 'Add and connect');
    await shows(dialog, owner.snapshot().server.url);
  });

  test('a hiding rule that sync took out is named, and can be brought back', async () => {
    const { page, dialog, owner, settingsFile } = await launch({ settings: { acl: { hideTags: ['private'] } } });
    fs.writeFileSync(settingsFile, JSON.stringify(HELPER));
    await owner.reloadSettings();
    const tab = page.locator('.vertical-tab-content');
    await shows(tab, 'removed the rule that hid #private.');
    await press(tab, 'Go back');
    await press(dialog, 'Go back');
    await eventually(() => expect(owner.snapshot().settings.acl.hideTags).toEqual(['private']));
  });
});
