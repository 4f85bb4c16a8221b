import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { onCleanUp, readFiles, tempFolder } from '../support/folders';
import { BUILD, eventually, HELPER, launch, occupy, reaches, standIn } from './support';

const files = { 'Secret plans/Merger.md': 'text\n' };
const failures = ({ results }) => results.filter(({ passed }) => !passed).map(({ remark }) => remark);

// In a process of its own, as PDF.js does not load under Jest.
test('the stand-in host passes every check', async () => {
  const args = [path.join(BUILD, 'test/host/run.mjs'), tempFolder(files), '--check'];
  const { stdout } = await promisify(execFile)(process.execPath, args, { env: process.env });
  expect(stdout).toMatch(/^Vault Gate \d[^]*Node \d[^]*Obsidian \d[^]*members: none[^]*\n\n(ok .*\n){8}$/);
});

test('one button checks the host whatever the rules, leaves nothing behind, and reports no name', async () => {
  const settings = { acl: { readOnly: true, readPaths: ['Secret plans'] } };
  const { host, root, app } = await launch({ files, settings, lag: 20 });
  const everything = () => [readFiles(root), fs.readdirSync(root), fs.readdirSync(process.env.VAULT_GATE_STATE)];
  const before = everything();
  const tab = host.openSettings();
  [...tab.querySelectorAll('button')].find(({ textContent }) => textContent === 'Check').click();
  const report = await eventually(() => tab.ownerDocument.querySelector('.modal pre').textContent);
  expect(report).toMatch(/^ok +Write a note[^]*^ok +Connect with a token/m);
  expect(report).not.toMatch(new RegExp(`Secret|Merger|helper|${app.vault.getName()}`));
  expect(everything()).toEqual(before);
  expect([app.workspace.leaves.size, (await host.owner.changes()).total]).toEqual([0, 0]);
});

test('it names what a host does wrong, goes on, and still cleans up', async () => {
  const { port, release } = await occupy(0);
  onCleanUp(release);
  const host = standIn({ files, settings: { ...HELPER, port }, lag: 20 });
  host.launch();
  await reaches(host, 'port-taken');
  host.app.workspace.iterateAllLeaves = () => {};
  host.adapter.trashLocal = async (listed) => fs.rmSync(host.adapter.getFullPath(listed));
  host.windows.main.loadPdfJs = async () => undefined;
  expect(failures(await host.owner.checkInstallation())).toEqual([
    'The note on disk lacks the typing or the change.',
    'The note is not in the vault’s trash.',
    expect.stringContaining('cannot be read as a PDF'),
    'Vault Gate is not serving.',
  ]);
  expect(fs.readdirSync(host.root).sort()).toEqual(['.obsidian', 'Secret plans']);
});
