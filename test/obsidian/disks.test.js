import fs from 'node:fs';
import path from 'node:path';
import { tempFolder } from '../support/folders';
import { eventually, launch } from './support';

test('the owner hears of a hard link, and of a journal file that was cut short, each with its remedy', async () => {
  const { host, call, root } = await launch({ files: { 'a.md': 'a\n' } });
  const shown = () => host.openSettings().ownerDocument.body.textContent;
  await call('write', { path: 'b.md', content: 'b\n' });
  const state = process.env.VAULT_GATE_STATE;
  const log = fs.readdirSync(state, { recursive: true }).find((name) => name.endsWith('000001.log'));
  const { size } = fs.statSync(path.join(state, log));
  await call('write', { path: 'c.md', content: 'c\n' });
  await host.quit();
  fs.truncateSync(path.join(state, log), size);
  fs.linkSync(path.join(root, 'a.md'), path.join(tempFolder(), 'a.md'));
  host.launch();
  await eventually(() => expect(shown()).toMatch(/lacks change c2 of "helper".*from a backup/));
  await eventually(() => expect(shown()).toMatch(/"a.md" is not served.*hard link.*Delete the other name/));
});
