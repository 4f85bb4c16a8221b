import fs from 'node:fs';
import path from 'node:path';
import { PluginSettings } from '../../src/settings/plugin-settings';
import { readFiles, tempFolder } from '../support/folders';
import { openGate } from '../support/gate';
import { SETTINGS } from './service';

const FIXTURE = path.resolve(__dirname, '../fixtures/v2/plugin');

/**
 * Written by the plugin of release 1.1. The agent read `Old.md`, was refused `Private/Diary.md`, and moved `Pond.md`. The
 * owner renamed `Old.md`, renewed the token, paired an app and changed the port. Then sync took out a hidden tag. A
 * write to `Torn.md` waits to be taken back.
 */
function openFixture() {
  const root = tempFolder();
  process.env.VAULT_GATE_STATE = tempFolder();
  fs.cpSync(path.join(FIXTURE, 'vault'), root, { recursive: true });
  fs.cpSync(path.join(FIXTURE, 'state'), path.join(process.env.VAULT_GATE_STATE, 'vaults/a/b'), { recursive: true });
  const file = new PluginSettings(path.join(root, SETTINGS), root);
  const open = () =>
    openGate({ root, ...file.identify(), loadPolicy: () => file.policy(), now: () => Date.UTC(2026, 2, 5) });
  return { file, root, open };
}

test('the settings of 1.1 open with their port, and with what sync took out', () => {
  const { file } = openFixture();
  expect([file.port(), file.portChanged()]).toEqual([27_355, 1_799_122_325_544]);
  expect(file.settings().meaning).toEqual({
    model: 'e5',
    url: 'http://127.0.0.1:11434',
    queryPrefix: 'query: ',
    passagePrefix: 'passage: ',
    enabled: false,
  });
  expect(file.losses()).toEqual([expect.stringContaining('secret')]);
  file.restore();
  expect(file.settings().acl.hideTags).toEqual(['secret']);
});

test('the tokens of 1.1 open with their apps, and a renewal still ends the token that it replaces', async () => {
  const { tokens } = openFixture().open().gate;
  expect(tokens.list()).toMatchObject([{ apps: ['Editor'] }, {}, { pairedApp: 'Paired app' }]);
  const [, ...later] = tokens.list().map(({ id }) => id);
  await tokens.verify(fs.readFileSync(path.join(FIXTURE, 'renewed-token.txt'), 'utf8'));
  expect(tokens.list().map(({ id }) => id)).toEqual(later);
});

test('the log, the link repair and the waiting rollback of 1.1 open whole', async () => {
  const { root, open } = openFixture();
  const { gate } = open();
  expect((await gate.review.notesSeen({ path: 'New.md' })).notes).toMatchObject([{ agent: 'helper', reads: 1 }]);
  expect((await gate.audit.entries()).filter(({ told }) => told)).toMatchObject([
    { path: 'Private/Diary.md', told: 'not_found', denial: { kind: 'list-entry', pattern: 'Private' } },
  ]);

  await gate.review.accept(gate.review.proposals().map(({ id }) => id));
  expect(readFiles(root)).toMatchObject({ 'Private/Diary.md': '[[Lake]]\n', 'Torn.md': 'whole\n' });
  await gate.review.undoSince('helper', 0);
  expect(readFiles(root)).toMatchObject({ 'Private/Diary.md': '[[Pond]]\n', 'Pond.md': 'deep\n' });
});
