import { describeInChromium, eventually, press, shows, showUi, startService, treeRow } from './support';

const NOTES = 65_000;
const CALLS = 100_000;
const MOST_ELEMENTS = 1500;

/** A page of a list whose items are made on demand. */
function paged(total, item, { offset = 0, limit = 100 } = {}) {
  const length = Math.max(0, Math.min(limit, total - offset));
  return { total, items: Array.from({ length }, (_, at) => item(offset + at)) };
}

const elements = (page) => page.evaluate(() => document.querySelectorAll('*').length);

// The service is real but for the one answer that each test makes huge: the page is what is under test.
describeInChromium('at scale', () => {
  const settings = { agents: [{ id: 'helper', scopes: ['*'] }] };

  test('a folder of 65,000 notes scrolls and answers the keyboard with a bounded page', async () => {
    const { owner } = await startService({ settings });
    let fetched = 0;
    const top = (at) => ({ path: ['Big', 'Last'][at], name: ['Big', 'Last'][at], type: 'folder', level: 'read' });
    const note = (at) => (fetched++, { path: `Big/${at}.md`, name: `${at}.md`, type: 'file', level: 'read' });
    owner.previewFolder = async (_, folder, page) => (folder === '' ? paged(2, top, page) : paged(NOTES, note, page));
    const { page, dialog } = await showUi(owner);
    await press(page, 'See as this agent');
    await treeRow(dialog, 'Big').click();
    await treeRow(dialog, '0.md').waitFor();
    await dialog.getByRole('tree').evaluate((tree) => (tree.scrollTop = tree.scrollHeight / 2));
    await treeRow(dialog, '32503.md').click();
    await shows(dialog, 'Big/32503.md');
    expect(await elements(page)).toBeLessThan(MOST_ELEMENTS);
    for (const key of ['End', 'ArrowUp']) await page.keyboard.press(key);
    await shows(dialog, 'Big/64999.md');
    expect(await treeRow(dialog, '64999.md').getAttribute('aria-posinset')).toBe('65000');
    expect(fetched).toBeLessThan(2000);
    for (const key of ['ArrowLeft', 'ArrowLeft']) await page.keyboard.press(key);
    await eventually(async () => expect(await dialog.getByRole('treeitem').count()).toBe(2));
  });

  test('a log of 100,000 calls is paged, and an older page holds still as calls arrive', async () => {
    const { owner, callAs } = await startService({ settings });
    let total = CALLS;
    const entry = (at) => ({
      time: total - at,
      agent: 'helper',
      operation: 'read',
      path: `${total - at}.md`,
      code: 'ok',
    });
    owner.activity = async (page) => paged(total, entry, page);
    const { page, pane, host } = await showUi(owner);
    await host('command', 'open-activity');
    await pane.getByRole('tab', { name: 'Calls' }).click();
    await press(pane, 'Older');
    await shows(pane, '51–100 of 100,000');
    total += 7;
    await (
      await callAs('helper')
    )('list');
    await shows(pane, '58–107 of 100,007');
    await shows(pane.getByRole('listitem').first(), '99950.md');
    expect(await page.locator(':focus').getAttribute('aria-label')).toBe('Older');
    expect(await elements(page)).toBeLessThan(MOST_ELEMENTS);
  });

  test('a diff of 30,000 lines is paged, and none of a long line is cut', async () => {
    const { owner, callAs } = await startService({ settings });
    const content = `${'x'.repeat(2500)}end\n${'line\n'.repeat(30_000)}`;
    await (
      await callAs('helper')
    )('write', { path: 'Long.md', content });
    const { page, pane, host } = await showUi(owner);
    await host('command', 'open-activity');
    await pane.getByText('Differences').click();
    await shows(pane, /xend\n[^]*1–50 of 30,003/);
    expect(await elements(page)).toBeLessThan(MOST_ELEMENTS);
  });
});
