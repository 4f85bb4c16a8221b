import fs from 'node:fs';
import path from 'node:path';
import { tempFolder } from '../support/folders';
import { deny, vaultOf } from './support';

/**
 * In the fixture, `Diary` became `Journal`, the owner showed `Journal/Shown.md`, and the hidden `Pay.md` and `Scan.png`
 * were deleted. `arriving` has those two, and a right guess that the agent was about to write.
 */
test('the records of hidden files in format 1 open whole', async () => {
  const copy = tempFolder();
  fs.cpSync(path.resolve(__dirname, '../fixtures/v2/hiding'), copy, { recursive: true });
  const [root, stateDir, arriving] = ['vault', 'state', 'arriving'].map((name) => path.join(copy, name));
  const options = { root, stateDir, now: () => Date.UTC(2031, 2, 5) };
  const vault = await vaultOf({}, { acl: deny('Diary', 'Pay.md', 'Scan.png') }, options).start();
  expect(await vault.notices()).toMatchObject([
    { from: 'Diary', to: 'Journal', wholeFolder: true, paths: ['Journal/Monday.md', 'Journal/Tuesday.md'] },
  ]);

  await vault.after(() => fs.cpSync(arriving, root, { recursive: true }));
  expect(await vault.files()).toEqual(['Guess.md', 'Journal/Shown.md', 'Plan.md']);
  const sources = ['Edited.md', 'Picture.png'].map((name) => vault.gate.hiding.recordAt(name).hold.from);
  expect(sources).toEqual(['Pay.md', 'Scan.png']);
});
