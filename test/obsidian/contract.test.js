import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { onCleanUp, tempFolder, writeFiles } from '../support/folders';
import { pdfOf } from '../support/pdf';
import { BUILD, connect, eventually, HELPER, paths, vaultFiles } from './support';

const FILES = {
  'Pond.md': '## Fish\nDeep water #idea\n',
  'Map.md': '[[Pond#Fish|koi]] [p](Pond.md) [[Diary]]\n',
  'Shed.md': '---\r\nbed: 007\r\ntags:\r\n  - bikes\r\n---\r\n- [ ] Oil chain\r\n',
  'Scrap.md': 'scrap\n',
  'Private/Diary.md': 'water secret #hidden\n',
  'Leaflet.pdf': pdfOf('First leaf', 'Second leaf'),
  'Neko.pdf': pdfOf('Cover', '黒い猫が灯\n台で寝ている'),
  'Torn.pdf': '%PDF-1.4\nnot much more',
};
const SETTINGS = { ...HELPER, acl: { readPaths: ['**', '!Private'] } };
const CLI = path.join(BUILD, 'dist/cli.js');
// A zone in which the date is not UTC's, whatever the hour.
const ZONE = new Date().getUTCHours() < 11 ? 'Etc/GMT+12' : 'Etc/GMT-14';
const env = () => ({ ...process.env, TZ: ZONE });

/** Runs a server in a process of its own. Gives its origin, and the lines that it printed. */
async function serve(...args) {
  const child = spawn(process.execPath, args, { env: env(), stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  onCleanUp(() => child.kill() && exited);
  const lines = [];
  for await (const line of createInterface(child.stdout)) {
    if (line.startsWith('listening on ')) return { origin: line.split(' ')[2], lines };
    lines.push(line);
  }
  throw new Error(`${args[0]} ended before it listened.`);
}

const HOSTS = {
  async 'the plugin'(root) {
    writeFiles(root, { '.obsidian/plugins/vault-gate/data.json': JSON.stringify(SETTINGS) });
    const { origin, lines } = await serve(path.join(BUILD, 'test/host/run.mjs'), root);
    return { origin, token: lines.find((line) => line.startsWith('token helper ')).split(' ')[2] };
  },
  async 'the command line'(root) {
    const settings = { ...SETTINGS, port: 0, stateDir: 'state', vaults: [{ id: 'vault', path: root }] };
    const config = path.join(tempFolder({ 'config.json': JSON.stringify(settings) }), 'config.json');
    const token = execFileSync(process.execPath, [CLI, 'token', '--config', config, '--agent', 'helper'], {
      env: env(),
    });
    return { ...(await serve(CLI, 'serve', '--config', config)), token: String(token).trim() };
  },
};

describe.each(Object.keys(HOSTS))('%s', (name) => {
  let root, origin, token, call;
  const get = (route, headers = { authorization: `Bearer ${token}` }) => fetch(origin + route, { headers });

  beforeAll(async () => {
    root = tempFolder({ ...FILES, '.obsidian/daily-notes.json': '{"folder":"Days","format":"YYYY/MM/DD"}' });
    ({ origin, token } = await HOSTS[name](root));
    ({ call } = await connect(`${origin}/mcp`, token));
  });

  test('shows only what is visible', async () => {
    const visible = Object.keys(FILES).filter((file) => !file.startsWith('Private/'));
    expect(paths((await call('list')).entries)).toEqual(visible.sort());
    expect(paths((await call('search', { query: 'water' })).matches)).toEqual(['Pond.md']);
    expect((await call('facets', { kind: 'tags' })).facets.map((facet) => facet.name).sort()).toEqual([
      'bikes',
      'idea',
    ]);
    expect((await call('links', { kind: 'unresolved' })).links).toMatchObject([{ source: 'Map.md', target: 'Diary' }]);
    for (const hidden of ['Private/Diary.md', '.obsidian/daily-notes.json']) {
      expect(await call('read', { path: hidden })).toMatchObject({ code: 'not_found' });
      expect(await call('append', { path: hidden, content: 'x' })).toMatchObject({ code: 'acl_denied' });
    }
  });

  test('answers about sections, tasks and properties', async () => {
    expect((await call('read', { path: 'Pond.md', heading: 'Fish' })).text).toContain('Deep water');
    expect((await call('tasks')).tasks).toMatchObject([{ path: 'Shed.md', text: 'Oil chain' }]);
    expect(paths((await call('query', { filter: 'file.hasTag("bikes")' })).rows)).toEqual(['Shed.md']);
  });

  test('reads a PDF by page, and names a damaged one', async () => {
    const text = '## Page 1\nFirst leaf\n\n## Page 2\nSecond leaf\n';
    expect(await call('read', { path: 'Leaflet.pdf' })).toMatchObject({ pages: 2, text });
    expect(await call('read', { path: 'Torn.pdf' })).toMatchObject({ code: 'invalid_argument' });
  });

  test('searches PDFs by page, also in a font that needs a character map', async () => {
    expect((await call('search', { query: 'second' })).matches).toMatchObject([{ path: 'Leaflet.pdf', page: 2 }]);
    const found = { path: 'Neko.pdf', page: 2, text: '黒い猫が灯台で寝ている' };
    expect((await call('search', { query: '灯台' })).matches).toMatchObject([found]);
  });

  test('changes only the named bytes, and undoes every change', async () => {
    const changes = [
      await call('set_properties', { path: 'Shed.md', add: { tags: ['tools'] } }),
      await call('edit', { path: 'Pond.md', old_text: 'Deep', new_text: '$& still' }),
      await call('move', { from: 'Pond.md', to: 'Water/Big Lake.md' }),
      await call('delete', { path: 'Scrap.md' }),
      await call('batch', { operations: [{ tool: 'move', arguments: { from: 'Water', to: 'Wet' } }] }),
    ];
    const { 'Pond.md': _pond, 'Scrap.md': scrap, ...kept } = FILES;
    expect(vaultFiles(root)).toEqual({
      ...kept,
      'Shed.md': FILES['Shed.md'].replace('bikes\r\n', 'bikes\r\n  - tools\r\n'),
      'Wet/Big Lake.md': '## Fish\n$& still water #idea\n',
      'Map.md': '[[Big Lake#Fish|koi]] [p](Big%20Lake.md) [[Diary]]\n',
      '.trash/Scrap.md': scrap,
    });
    for (const { change } of changes.reverse()) expect(await call('undo', { change })).not.toHaveProperty('code');
    expect(vaultFiles(root)).toEqual(FILES);
  });

  test('lands each of 20 parallel appends to a missing note', async () => {
    const rows = Array.from({ length: 20 }, (_, index) => `row ${index}`);
    await Promise.all(rows.map((content) => call('append', { path: 'Tally.md', content: `${content}\n` })));
    expect(vaultFiles(root)['Tally.md'].trim().split('\n').sort()).toEqual(rows.sort());
  });

  test("names today's note by the local date", async () => {
    const today = () => `Days/${new Date().toLocaleDateString('sv', { timeZone: ZONE }).replaceAll('-', '/')}.md`;
    const before = today();
    const written = await call('append', { path: '@daily', content: 'rain\n' });
    expect([before, today()]).toContain(written.path);
    expect(await call('read', { path: '@daily' })).toMatchObject({ path: written.path, text: 'rain\n' });
  });

  test('follows changes made outside', async () => {
    writeFiles(root, { 'Outside/Zoo.md': 'zebra\n' });
    const found = async () => paths((await call('search', { query: 'zebra' })).matches);
    await eventually(async () => expect(await found()).toEqual(['Outside/Zoo.md']));
    fs.renameSync(path.join(root, 'Outside'), path.join(root, 'Inside'));
    await eventually(async () => expect(await found()).toEqual(['Inside/Zoo.md']));
  });

  test('keeps every door, and shuts it without a token or to a web page', async () => {
    expect(await (await get('/afi/read?path=Scrap.md')).text()).toContain('scrap');
    expect(await (await get('/metrics')).text()).toContain('acl_denied_total');
    expect((await get('/mcp')).status).toBe(405);
    expect((await get('/afi/list?path=', {})).status).toBe(401);
    const fromPage = { authorization: `Bearer ${token}`, origin: 'https://example.com' };
    expect((await get('/afi/list?path=', fromPage)).status).toBe(403);
  });
});
