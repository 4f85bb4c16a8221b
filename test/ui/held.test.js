import fs from 'node:fs';
import path from 'node:path';
import { prose } from '../hiding/support';
import { describeInChromium, eventually, launch, press, shows, showUi, startService } from './support';

const FILES = {
  'Diary/Monday.md': prose('monday'),
  'Diary/Tuesday.md': prose('tuesday'),
  'Work/Mood.md': '#private\n',
  'Work/Pay.md': prose('pay'),
  'Work/Plan.md': prose('plan'),
};
const SETTINGS = {
  acl: { readPaths: ['**', '!Diary'], hideTags: ['private'] },
  agents: [
    { id: 'writer', name: 'Writer', acl: { readPaths: ['**', '!Work/Pay.md'] } },
    { id: 'clerk', name: 'Clerk' },
  ],
};

describeInChromium('held and hidden files', () => {
  test('are marked in the explorer, explained in their menus, and answered from one notice', async () => {
    const { page, dialog, host, root, callAs, stored } = await launch({ files: FILES, settings: SETTINGS });
    const call = await callAs('writer');
    const marks = () =>
      page.$$eval('[data-vault-gate]', (rows) =>
        Object.fromEntries(rows.map(({ dataset }) => [dataset.path, dataset.vaultGate])),
      );
    const shot = (name) =>
      process.env.SCREENSHOTS && page.screenshot({ path: path.join(process.env.SCREENSHOTS, `${name}.png`) });
    await call('list');
    await host('openExplorer');

    fs.cpSync(path.join(root, 'Diary'), path.join(root, 'Journal'), { recursive: true });
    await shows(page.locator('.notice'), '2 notes from “Diary” are now in “Journal”, and stay hidden.');
    await host('found', 'Journal', 'folder');
    for (const name of ['Monday', 'Tuesday']) await host('found', `Journal/${name}.md`, 'file');
    const inFolder = (name, mark) =>
      Object.fromEntries(['', '/Monday.md', '/Tuesday.md'].map((rest) => [name + rest, mark]));
    const always = { ...inFolder('Diary', 'hidden'), 'Work/Mood.md': 'hidden', 'Work/Pay.md': 'some' };
    await eventually(async () => expect(await marks()).toEqual({ ...always, ...inFolder('Journal', 'held') }));
    await shows(page.locator('.status-bar'), 'Serving · 2 files held');

    for (const [file, words] of [
      ['Work/Mood.md', /^Hidden from agents\. Notes with the tag #private are hidden\.(?![^]*Hide from)/],
      ['Work/Pay.md', /^Hidden from Writer\. [^]*Hide from agents/],
      [
        'Journal/Monday.md',
        /^Held from agents\. It seems to come from the hidden “Diary\/Monday\.md”[^]*Show to agents/,
      ],
    ]) {
      await host('fileMenu', file);
      await shows(page.locator('.menu').last(), words);
    }
    await shot('held-menu');
    await page.locator('.menu').last().getByText('Show to agents').click();
    await eventually(async () => expect(await call('stat', { path: 'Journal/Monday.md' })).not.toHaveProperty('code'));

    await press(page.locator('.vault-gate-alerts').first(), 'Which files?');
    await shows(dialog, /Journal\/Tuesday\.md/);
    await shot('held-files');
    await press(dialog, 'Keep all hidden');
    await eventually(async () => expect(await marks()).toEqual({ ...always, 'Journal/Tuesday.md': 'hidden' }));
    expect(stored().acl.readPaths).toEqual(['**', '!Diary', '!Journal/Tuesday.md']);
    await host('unload');
    expect(await marks()).toEqual({});
  });

  test('are marked a part at a time in a long explorer', async () => {
    const { owner } = await startService({ files: { 'Diary/Monday.md': 'text' } });
    const listed = Array.from({ length: 1200 }, (_, at) => [`Diary/${at}.md`, 'file']);
    const { page, host } = await showUi(owner, [['Diary', 'folder'], ...listed]);
    await host('openExplorer');
    await page.locator('[data-path="Diary/0.md"]').waitFor();
    await page.evaluate(() => {
      window.batches = [];
      const observer = new window.MutationObserver((records) => window.batches.push(records.length));
      observer.observe(document.body, { subtree: true, attributeFilter: ['data-vault-gate'] });
    });
    await owner.hide(['Diary']);
    await eventually(async () => expect(await page.locator('[data-vault-gate="hidden"]').count()).toBe(1201));
    expect(Math.max(...(await page.evaluate(() => window.batches)))).toBeLessThanOrEqual(500);
  });
});
