import { execSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { httpClient, until } from '../owner/client';
import { readFiles, tempFolder, writeFiles } from '../support/folders';
import { pdfOf } from '../support/pdf';
import { REPO, run, serve } from './run';

const PLUGIN = 'plugins/vault-gate';

test("install replaces the plugin's own files and nothing else", async () => {
  const kept = {
    [`.obsidian/${PLUGIN}/data.json`]: '{ damaged',
    '.obsidian/community-plugins.json': '[]',
    'Note.md': 'x',
  };
  const root = tempFolder({ ...kept, [`.obsidian/${PLUGIN}/main.js`]: 'old' });
  expect(await run(['install', root])).toMatchObject({ code: 0 });
  const assets = ['main.js', 'manifest.json', 'styles.css'].map((name) => [
    `.obsidian/${PLUGIN}/${name}`,
    fs.readFileSync(path.join(REPO, name), 'utf8'),
  ]);
  expect(readFiles(root)).toEqual({ ...kept, ...Object.fromEntries(assets) });
  const modeOf = (file) => fs.statSync(path.join(root, file)).mode;
  for (const [file] of assets) expect(modeOf(file)).toBe(modeOf('Note.md'));
});

test('install finds a renamed configuration folder, and asks when there are two', async () => {
  const root = tempFolder({ '.desk/app.json': '{}' });
  await run(['install', root]);
  expect(fs.readdirSync(root)).toEqual(['.desk']);
  expect(fs.existsSync(path.join(root, '.desk', PLUGIN, 'main.js'))).toBe(true);

  const two = tempFolder({ '.desk/app.json': '{}', '.laptop/app.json': '{}' });
  expect(await run(['install', two])).toMatchObject({ code: 1, stderr: expect.stringContaining('--config-dir') });
  expect(await run(['install', two, '--config-dir', '..'])).toMatchObject({ code: 1 });
  expect(await run(['install', path.join(two, 'typo')])).toMatchObject({ code: 1 });
  expect(Object.keys(readFiles(two))).toHaveLength(2);
});

test('the packed package, installed elsewhere, installs the plugin and serves a vault', async () => {
  const project = tempFolder({ 'package.json': '{}', 'vault/Scan.pdf': pdfOf('Packed and read') });
  const npm = (command, cwd) => execSync(`npm ${command} --ignore-scripts --silent`, { cwd, encoding: 'utf8' });
  // Its one dependency is packed from the checkout too, so the test needs no network.
  const archives = [REPO, path.join(REPO, 'node_modules/unpdf')].map((folder) => {
    return npm(`pack --pack-destination "${project}"`, folder).trim().split('\n').at(-1);
  });
  npm(`install --offline --no-audit ${archives.map((name) => `./${name}`).join(' ')}`, project);
  expect(execSync('npm exec --offline -- vault-gate --version', { cwd: project, encoding: 'utf8' })).toMatch(
    /^\d+\.\d+\.\d+/,
  );

  const [script, vault] = [path.join(project, 'node_modules/vault-gate/dist/cli.js'), path.join(project, 'vault')];
  expect(await run(['install', vault], { script })).toMatchObject({ code: 0 });
  writeFiles(vault, { [`.obsidian/${PLUGIN}/data.json`]: JSON.stringify({ agents: [{ id: 'a', scopes: ['read'] }] }) });
  const { stdout } = await run(['token', vault, '--agent', 'a'], { script });
  const server = await serve(['serve', vault], { script });
  const reply = await httpClient(`${server.origin}/mcp`, stdout.trim())('read', { path: 'Scan.pdf' });
  expect(reply.text).toContain('Packed and read');
}, 180_000);

test('the demo serves the sample vault without its private folder', async () => {
  const demo = await serve([], { script: path.join(REPO, 'scripts/demo.mjs') });
  await until(() => demo.stdout.includes('Ctrl+C'));
  const [, copy, url, token] = demo.stdout.match(/vault: (.*)\n[^]*URL: +(\S+)\nToken: (\S+)/);
  const all = Object.keys(readFiles(path.join(REPO, 'sample-vault')));
  const open = all.filter((file) => !file.startsWith('Private/'));
  expect(open.length).toBeLessThan(all.length);
  expect((await httpClient(url, token).files()).sort()).toEqual(open.sort());
  await demo.stop();
  if (process.platform !== 'win32') expect(fs.existsSync(copy)).toBe(false);
});
