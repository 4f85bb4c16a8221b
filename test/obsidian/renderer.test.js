// In Obsidian the modules are Node's and the globals are Chromium's. These tests ask a real Chromium for its half.
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { Linter } from 'eslint';
import globals from 'globals';
import { chromium } from 'playwright-core';
import { FROM_WINDOW, UNUSABLE } from '../host/node/renderer';
import { BUILD, connect, HELPER, reaches, standIn } from './support';

const executablePath = process.env.PATH.split(path.delimiter)
  .map((folder) => path.join(folder, 'chromium'))
  .find((file) => fs.existsSync(file));
const describeChromium = executablePath
  ? describe
  : (name, body) => describe.skip(`${name} (skipped: no chromium on the PATH)`, body);

const FROM_OBSIDIAN = ['activeDocument', 'activeWindow'];
const FROM_NODE = ['require', 'module', 'exports', 'process', 'Buffer', 'global', 'setImmediate', 'clearImmediate'];
/** Web globals that behave alike in Node and Chromium, as far as the plugin uses them. */
const ALIKE =
  'WebAssembly URL URLSearchParams TextDecoder TextEncoder MessageChannel atob btoa console performance structuredClone'.split(
    ' ',
  );
const code = fs.readFileSync(path.join(BUILD, 'main.js'), 'utf8');

/** The globals that the bundle names, but for the language's own and those that it tests for with `typeof`. */
function globalsOfBundle() {
  const references = [];
  const collect = {
    create: ({ sourceCode }) => ({
      'Program:exit': () => references.push(...sourceCode.scopeManager.globalScope.through),
    }),
  };
  const plugins = { bundle: { rules: { collect } } };
  const config = { plugins, rules: { 'bundle/collect': 'error' }, linterOptions: { noInlineConfig: true } };
  expect(new Linter().verify(code, config)).toEqual([]);
  const names = (list) => new Set(list.map(({ identifier }) => identifier.name));
  const tested = names(references.filter(({ identifier }) => identifier.parent.operator === 'typeof'));
  return [...names(references)].filter((name) => !tested.has(name) && !Object.hasOwn(globals.builtin, name));
}

/** A `crypto` whose every operation is done by Chromium. The keys stay in the page. */
function cryptoOf(page, operations) {
  const pack = (value) => (ArrayBuffer.isView(value) ? { bytes: [...value] } : value);
  const unpack = (value) => {
    if (value?.bytes) return new Uint8Array(value.bytes).buffer;
    if (value?.publicKey) return { publicKey: unpack(value.publicKey), privateKey: unpack(value.privateKey) };
    return value?.slot === undefined ? value : { ...value, [Symbol.toStringTag]: 'CryptoKey' };
  };
  const inPage = async ([operation, args]) => {
    const keys = (window.keys ??= []);
    const send = (value) => {
      if (value instanceof ArrayBuffer) return { bytes: [...new Uint8Array(value)] };
      if (value.publicKey) return { publicKey: send(value.publicKey), privateKey: send(value.privateKey) };
      if (!(value instanceof CryptoKey)) return value;
      const { type, algorithm, usages, extractable } = value;
      return { slot: keys.push(value) - 1, type, algorithm, usages, extractable };
    };
    const receive = (value) => (value?.bytes ? new Uint8Array(value.bytes) : (keys[value?.slot] ?? value));
    return send(await crypto.subtle[operation](...args.map(receive)));
  };
  const perform = async (operation, ...args) => {
    operations.add(operation);
    return unpack(await page.evaluate(inPage, [operation, args.map(pack)]));
  };
  const names = ['generateKey', 'exportKey', 'importKey', 'sign', 'verify'];
  return { subtle: Object.fromEntries(names.map((name) => [name, perform.bind(null, name)])) };
}

describeChromium('in Chromium', () => {
  let browser, page;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath });
    page = await browser.newPage();
    // Answered here, with no connection made. Web Crypto needs a secure origin such as this one.
    await page.route('**/*', (route) => route.fulfill({ contentType: 'text/html', body: '<!doctype html>' }));
    await page.goto('http://localhost/');
  });
  afterAll(() => browser?.close());

  test('the differences that the stand-in imitates are real', async () => {
    const found = await page.evaluate(() => {
      const headers = { host: 'a', origin: 'b', cookie: 'c', authorization: 'd' };
      return { timer: typeof setTimeout(() => {}), kept: [...new Request('/', { headers }).headers.keys()] };
    });
    expect(found).toEqual({ timer: 'number', kept: ['authorization'] });
  });

  test('each global that the bundle names exists, and none differs from Node in a way that no test meets', async () => {
    const names = globalsOfBundle().filter((name) => ![...FROM_NODE, ...FROM_OBSIDIAN].includes(name));
    expect(names).toContain('AbortController');
    expect(await page.evaluate((all) => all.filter((name) => !(name in window)), names)).toEqual([]);
    const imitated = [
      ...FROM_WINDOW,
      ...UNUSABLE,
      'setTimeout',
      'clearTimeout',
      'setInterval',
      'clearInterval',
      'crypto',
      'CryptoKey',
    ];
    const inNodeToo = names.filter((name) => Object.hasOwn(globals.nodeBuiltin, name));
    expect(inNodeToo.filter((name) => ![...imitated, ...ALIKE].includes(name))).toEqual([]);
  });

  test('the plugin loads, draws its settings and unloads, and replaces no global', async () => {
    const contents = `export * as obsidian from './obsidian'; export { installDomHelpers } from './ui/index';`;
    const stdin = { contents, resolveDir: path.join(BUILD, 'test/host') };
    const { outputFiles } = await build({ stdin, bundle: true, write: false, globalName: 'standIn' });
    await page.addScriptTag({ content: outputFiles[0].text });
    const outcome = await page.evaluate((source) => {
      const { obsidian, installDomHelpers } = window.standIn;
      installDomHelpers(window);
      // Node's modules are inert here: until the layout is ready, the plugin has no work for them.
      const inert = new Proxy(function () {}, {
        get: (target, key) => (key === Symbol.toPrimitive ? () => '' : key === 'prototype' ? target[key] : inert),
        apply: () => inert,
        getPrototypeOf: () => inert,
      });
      const descriptors = () => Object.entries(Object.getOwnPropertyDescriptors(window));
      const before = new Map(descriptors());
      const module = { exports: {} };
      const require = (name) => (name === 'obsidian' ? obsidian : inert);
      new Function('module', 'require', 'process', 'Buffer', source)(module, require, inert, inert);
      const adapter = Object.assign(new obsidian.FileSystemAdapter(), { getName: () => 'V', getBasePath: () => '/V' });
      const app = new obsidian.App({ adapter });
      const plugin = new module.exports.default(app, { id: 'vault-gate', name: 'Vault Gate' });
      plugin.load();
      const [tab] = app.settingTabs;
      tab.display();
      const drawn = tab.containerEl.textContent;
      plugin.unload();
      const same = (a, b) => Object.is(a.value, b.value) && a.get === b.get;
      const replaced = descriptors().filter(([name, now]) => before.has(name) && !same(before.get(name), now));
      return { drawn, replaced: replaced.map(([name]) => name) };
    }, code);
    expect(outcome).toEqual({ drawn: expect.stringMatching(/start|stop/i), replaced: [] });
  });

  test("tokens are issued and checked with Chromium's Web Crypto", async () => {
    const operations = new Set();
    const host = standIn({ files: { 'Note.md': 'n\n' }, settings: HELPER });
    host.renderer.overrides.crypto = cryptoOf(page, operations);
    host.launch();
    const { url } = await reaches(host, 'serving');
    const [one, two] = [await host.owner.issueToken('helper', 1), await host.owner.issueToken('helper', 1)];
    expect(await (await connect(url, one.token)).call('read', { path: 'Note.md' })).toMatchObject({ text: 'n\n' });
    const wronglySigned = two.token.replace(/[^.]+$/, one.token.split('.')[2]);
    await expect(connect(url, wronglySigned)).rejects.toMatchObject({ code: 401 });
    expect([...operations]).toEqual(expect.arrayContaining(['generateKey', 'sign', 'verify']));
  });
});

test('the bundle imports no module at run time', () => {
  expect(code.match(/(?<![\w$.])import\(/g)).toBeNull();
});
