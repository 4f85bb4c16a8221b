import { createHook } from 'node:async_hooks';
import fs from 'node:fs';
import http from 'node:http';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { connect, eventually, expectFree, launch, NEVER, occupy, reaches, reconnect, standIn } from './support';

const WATCHED = new Set(['Timeout', 'FSEVENTWRAP', 'STATWATCHER', 'TCPSERVERWRAP', 'TCPWRAP']);

/** Where each timer, watcher and socket was opened that still is open, whether or not it holds the process. */
function trackHandles() {
  const open = new Map();
  const hook = createHook({
    init: (id, type) => WATCHED.has(type) && open.set(id, new Error(type)),
    destroy: (id) => open.delete(id),
  }).enable();
  // Node keeps one timer of its own, for the Date header.
  const stacks = () => [...open.values()].map(({ stack }) => stack).filter((stack) => !stack.includes('utcDate'));
  return { open: stacks, stop: () => hook.disable() };
}

/** Counts the listeners that are added to, and not removed from, the windows and their documents. */
function trackWindowListeners({ main, settings }) {
  // jsdom adds listeners of its own to a document when it is first searched.
  for (const { document } of [main, settings]) document.querySelector('div > p');
  const targets = [main, main.document, settings, settings.document];
  const [added, removed] = ['addEventListener', 'removeEventListener'].map((name) =>
    targets.map((target) => jest.spyOn(target, name)),
  );
  const listeners = (spies) => spies.flatMap((spy) => spy.mock.calls.map(([, listener]) => listener));
  return () =>
    listeners(added)
      .filter((listener) => !listeners(removed).includes(listener))
      .map(String);
}

/** Resolves when the reply has begun. */
function request(url, token, body) {
  const accept = 'application/json, text/event-stream';
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json', accept };
  return new Promise((resolve, reject) => {
    const sent = http.request(url, { method: body ? 'POST' : 'GET', headers, agent: false }, resolve);
    sent.on('error', reject).end(body && JSON.stringify({ jsonrpc: '2.0', id: 1, ...body }));
  }).then((reply) => reply.on('error', () => {}).resume());
}

// First in the file, so that no other test's client has a timer or a socket in the count.
test('100 loads and unloads leave no port, timer, watcher, descriptor or listener', async () => {
  const settings = { agents: [{ id: 'helper', scopes: ['*'] }] };
  const host = standIn({ files: { 'a/Note.md': 'n\n', 'b/Other.md': 'o\n' }, settings, lag: 0 });
  const { app } = host;
  host.launch();
  const { url, port } = await reaches(host, 'serving');
  const { token } = await host.owner.issueToken('helper', 1);
  host.openSettings();
  host.unload();
  await host.stopped();

  const footprint = () => ({
    listeners: [app.vault.listenerCount, app.workspace.listenerCount],
    process: process.eventNames().map((name) => [name, process.listenerCount(name)]),
    registered: [app.settingTabs.size, app.commands.listCommands().length, app.workspace.viewCreators.size],
    elements: app.containerEl.querySelectorAll('*').length,
    descriptors: process.platform === 'linux' ? fs.readdirSync('/proc/self/fd').length : 0,
  });
  const before = footprint();
  const windowListeners = trackWindowListeners(host.windows);
  const handles = trackHandles();
  const append = { method: 'tools/call', params: { name: 'append', arguments: { path: 'a/Note.md', content: 'x' } } };
  try {
    for (let round = 0; round < 100; round++) {
      host.load();
      // Unloaded at once, at each stage of starting, and with the settings and a stream of events open.
      for (let turns = round % 5; turns > 0; turns--) await setImmediate();
      if (round % 5 === 4) {
        expect(await reaches(host, 'serving')).toMatchObject({ port });
        host.openSettings();
        expect((await request(url, token, append)).statusCode).toBe(200);
        expect((await request(new URL('/events', url), token)).statusCode).toBe(200);
      }
      host.unload();
    }
    await host.stopped();
    await expectFree(port);
    await eventually(async () => {
      await setImmediate();
      expect(handles.open()).toEqual([]);
    }, 300);
  } finally {
    handles.stop();
  }
  expect(footprint()).toEqual(before);
  expect([...host.renderer.timers]).toEqual([]);
  expect(windowListeners()).toEqual([]);
  expect(fs.readFileSync(`${host.root}/a/Note.md`, 'utf8')).toBe(`n\n${'x\n'.repeat(20)}`);
});

test('nothing is read, written, watched or served until the layout is ready', async () => {
  const host = standIn({ files: { 'Note.md': 'n' } });
  const listeners = host.app.vault.listenerCount;
  const spies = ['openSync', 'readFileSync', 'readdirSync', 'statSync', 'watch'].map((name) => jest.spyOn(fs, name));
  host.load();
  await setTimeout(50);
  const touched = spies.flatMap((spy) => spy.mock.calls.map(([file]) => String(file)));
  jest.restoreAllMocks();
  expect(touched.filter((file) => file.includes('vault-gate-'))).toEqual([]);
  expect(host.app.vault.listenerCount).toBe(listeners);
  expect(fs.existsSync(host.settingsFile)).toBe(false);
  host.adapter.scan();
  host.app.workspace.finishLayout();
  await reaches(host, 'serving');
});

test('a plugin that is unloaded before the layout is ready never starts', async () => {
  const host = standIn();
  const listeners = host.app.vault.listenerCount;
  host.load();
  host.unload();
  host.app.workspace.finishLayout();
  await host.stopped();
  await setTimeout(50);
  expect(fs.existsSync(host.settingsFile)).toBe(false);
  expect(host.app.vault.listenerCount).toBe(listeners);
});

test('a reload in the middle of a change waits for it, and then serves on the same port', async () => {
  const { host, call, url, port, token, files } = await launch({ files: { 'Old.md': 'o\n' }, lag: NEVER });
  const order = [];
  const rename = host.adapter.rename.bind(host.adapter);
  host.adapter.rename = async (...args) => {
    host.unload();
    host.load();
    await setTimeout(200);
    order.push(host.owner ? 'started during the change' : 'waited');
    return rename(...args);
  };
  await call('move', { from: 'Old.md', to: 'New.md' }).catch(() => 'the connection was closed');
  expect(await reaches(host, 'serving')).toMatchObject({ port });
  expect(order).toEqual(['waited']);
  expect(files()).toEqual({ 'New.md': 'o\n' });
  expect(await (await reconnect(url, token)).call('read', { path: 'New.md' })).toMatchObject({ text: 'o\n' });
});

test('two vaults keep their own ports, in whatever order they start', async () => {
  const vaults = [await launch({ files: { 'Who.md': 'one\n' } }), await launch({ files: { 'Who.md': 'two\n' } })];
  const [one, two] = vaults;
  // A client in this process may not have seen its old connection close yet.
  const who = ({ call }) => eventually(async () => (await call('read', { path: 'Who.md' })).text);
  const answers = () => Promise.all(vaults.map(who));
  for (const { host } of vaults) await host.quit();
  for (const vault of [two, one]) {
    vault.host = standIn({ root: vault.root });
    vault.host.launch();
    expect(await reaches(vault.host, 'serving')).toMatchObject({ port: vault.port });
  }
  expect(await answers()).toEqual(['one\n', 'two\n']);
  one.host.unload();
  one.host.load();
  await reaches(one.host, 'serving');
  expect(await answers()).toEqual(['one\n', 'two\n']);
  await expect(connect(one.url, two.token)).rejects.toMatchObject({ code: 401 });
});

test('a taken port is shown with a way to change it, and does not drift meanwhile', async () => {
  const { port, release } = await occupy(0);
  const host = standIn({ settings: { port } });
  host.launch();
  await reaches(host, 'port-taken');
  const tab = host.openSettings();
  await eventually(() => expect(tab.textContent).toContain(String(port)));
  expect(JSON.parse(fs.readFileSync(host.settingsFile, 'utf8')).port).toBe(port);
  [...tab.querySelectorAll('button')].find((button) => /free port/i.test(button.textContent)).click();
  const moved = await reaches(host, 'serving');
  expect(moved.port).not.toBe(port);
  await release();
});
