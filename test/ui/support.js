import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { chromium } from 'playwright-core';
import { VaultService } from '../../src/owner/service';
import { connect, eventually } from '../obsidian/support';
import { onCleanUp, tempFolder } from '../support/folders';
import { RAISED_LIMITS } from '../support/gate';

export { connect, eventually };

const REPOSITORY = path.resolve(__dirname, '../..');
const QUIET = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];

const executablePath = process.env.PATH.split(path.delimiter)
  .map((folder) => path.join(folder, 'chromium'))
  .find((file) => fs.existsSync(file));

export const describeInChromium = executablePath
  ? describe
  : (name, body) => describe.skip(`${name} (skipped: no chromium on PATH)`, body);

let shared;

async function startBrowser() {
  const [script] = buildSync({
    entryPoints: [path.join(__dirname, 'page.js')],
    alias: { obsidian: path.join(REPOSITORY, 'test/host/obsidian.ts') },
    bundle: true,
    write: false,
  }).outputFiles;
  const css = ['test/host/ui/theme.css', 'styles.css'].map((file) => fs.readFileSync(path.join(REPOSITORY, file)));
  const html = `<!doctype html><meta charset="utf-8"><style>${css.join('')}</style><body class="theme-light"><script src="/page.js"></script>`;
  const server = http.createServer((request, response) =>
    response.end(request.url === '/page.js' ? script.text : html),
  );
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
  onCleanUp(() => server.close());
  const browser = await chromium.launch({ executablePath, args: QUIET });
  onCleanUp(() => browser.close());
  return { browser, address: `http://127.0.0.1:${server.address().port}/` };
}

/** A real service on a temporary vault. `settings` is an object or the file's text. */
export async function startService({ files, root = tempFolder(files), settings = {}, ...options } = {}) {
  const settingsFile = path.join(root, '.obsidian/plugins/vault-gate/data.json');
  fs.mkdirSync(path.dirname(settingsFile), { recursive: true });
  fs.writeFileSync(
    settingsFile,
    typeof settings === 'string' ? settings : JSON.stringify({ rateLimits: RAISED_LIMITS, ...settings }),
  );
  const owner = new VaultService({
    root,
    name: 'Vault',
    settingsFile,
    host: { configDir: '.obsidian' },
    onEvent() {},
    ...options,
  });
  onCleanUp(() => owner.stop());
  await owner.start();
  const callAs = async (agent) => {
    const { url, token } = await owner.issueToken(agent, 30);
    return (await connect(url, token)).call;
  };
  return { owner, root, settingsFile, callAs, stored: () => JSON.parse(fs.readFileSync(settingsFile, 'utf8')) };
}

const open = [];

afterEach(async () => {
  for (const close of open.splice(0)) await close();
});

/** The interface in a page, driving `owner`. An uncaught error in the page fails the test. */
export async function showUi(owner, listed = []) {
  const { browser, address } = await (shared ??= startBrowser());
  const permissions = ['clipboard-read', 'clipboard-write'];
  const page = await browser.newPage({ viewport: { width: 1100, height: 860 }, locale: 'en-US', permissions });
  page.setDefaultTimeout(20_000);
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.stack));
  let sequence = 0;
  const state = () => ({ sequence: ++sequence, snapshot: owner.snapshot() });
  await page.exposeFunction('callOwner', async (name, args) => {
    try {
      return JSON.stringify({ result: await owner[name](...JSON.parse(args)), state: state() });
    } catch (error) {
      return JSON.stringify({ error: error.message, state: state() });
    }
  });
  await page.goto(address);
  const started = page.evaluate((given) => window.startUi(...given), [JSON.stringify(state()), listed]);
  const push = () => page.evaluate((json) => window.pushState(json), JSON.stringify(state()));
  const unsubscribe = owner.subscribe(() => push().catch((error) => page.isClosed() || errors.push(error.message)));
  open.push(async () => {
    unsubscribe();
    const seen = [...errors];
    await page.close();
    expect(seen).toEqual([]);
  });
  await started;
  const host = (name, ...args) => page.evaluate(([method, given]) => window.host[method](...given), [name, args]);
  await host('openSettings');
  return { page, host, dialog: page.getByRole('dialog').last(), pane: page.locator('.workspace') };
}

export async function launch(options) {
  const service = await startService(options);
  const listed = fs
    .readdirSync(service.root, { recursive: true, withFileTypes: true })
    .map((entry) => [
      path.relative(service.root, path.join(entry.parentPath, entry.name)),
      entry.isFile() ? 'file' : 'folder',
    ])
    .map(([name, type]) => [name.replaceAll(path.sep, '/'), type])
    .filter(([name]) => !name.startsWith('.'));
  return { ...service, ...(await showUi(service.owner, listed)) };
}

export function press(scope, name) {
  return scope.getByRole('button', { name, exact: true }).click();
}

/** Waits until the element's text holds `expected`, a string or a pattern. */
export function shows(locator, expected) {
  return eventually(async () => expect(await locator.innerText()).toMatch(expected));
}

export function treeRow(scope, name) {
  return scope.getByRole('treeitem').filter({ has: scope.page().getByText(name, { exact: true }) });
}

export function setLevel(scope, folder, level) {
  return treeRow(scope, folder).getByText(level, { exact: true }).click();
}
