import { listen, toyEndpoint } from '../meaning/support';
import { describeInChromium, eventually, launch, press, shows } from './support';

describeInChromium('the switch for search by meaning', () => {
  test('says what it will download, why that failed, and where notes go with an endpoint', async () => {
    process.env.HF_ENDPOINT = await listen((_request, response) => response.writeHead(503).end());
    const { page, stored } = await launch({ files: { 'Plan.md': 'plan\n' }, settings: { agents: [{ id: 'helper' }] } });
    const [tab, toggle] = [
      page.locator('.vertical-tab-content'),
      page.getByRole('switch', { name: 'Search by meaning' }),
    ];
    await shows(tab, 'all-MiniLM-L6-v2 (91 MB) from huggingface.co');
    await toggle.click();
    await shows(tab, 'it answered 503');
    expect(stored().meaning).toEqual({ model: 'default' });
    await toggle.click();
    await eventually(() => expect(stored()).not.toHaveProperty('meaning'));

    const { url } = await toyEndpoint();
    await press(page, 'Advanced');
    for (const [label, text] of Object.entries({ Endpoint: url, Model: 'toy' })) {
      await page.getByLabel(label, { exact: true }).fill(text);
      await page.keyboard.press('Enter');
    }
    await eventually(() => expect(stored().meaning).toEqual({ url, model: 'toy', enabled: false }));
    await press(page, 'Back');
    await shows(tab, `Sends the notes that agents may read to ${url}`);
    await toggle.click();
    await shows(tab, 'Ready.');
  });
});
