import { occupy } from '../obsidian/support';
import { onCleanUp } from '../support/folders';
import { startPairing } from './pairing';
import { describeInChromium, launch, press, setLevel, shows } from './support';

const files = { 'Work/Plan.md': 'plan\n' };

describeInChromium('setting up an app', () => {
  test('closing the browser page ends the question, says so, and leaves no agent', async () => {
    const { page, dialog, owner } = await launch({ files });
    const tab = await page.context().browser().newPage();
    const held = tab.waitForRequest(/authorize\/wait/);
    await startPairing(owner.snapshot().server.url, 'Editor', (address) => tab.goto(address));
    await held;
    await setLevel(dialog, 'Work', 'Read');
    await tab.context().close();
    await shows(page.locator('.notice-container'), 'its browser page was closed');
    expect([await page.getByRole('dialog').count(), owner.snapshot().agents]).toEqual([0, []]);
  });

  test('while the port is taken, the dialog hands out nothing and offers a free one', async () => {
    const { port, release } = await occupy(0);
    onCleanUp(release);
    const { page, dialog, owner } = await launch({ files, settings: { port } });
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
});
