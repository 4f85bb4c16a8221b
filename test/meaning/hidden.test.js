import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { eventually } from '../obsidian/support';
import { FILES, openMeaning } from './support';

const files = {
  ...FILES,
  'Diary/Mon.md': 'zebra car repair',
  'Tagged.md': 'yak #private',
  'Mine/Plan.md': 'walrus',
  'Drop/In.md': 'vole',
  '.trash/Old.md': 'urchin',
};
const acl = { readPaths: ['**', '!Diary'], hideTags: ['private'] };
const helper = { id: 'helper', scopes: ['*'], acl: { readPaths: ['*'] } };
const planner = { id: 'planner', acl: { readPaths: ['Mine'] } };

test('only what some agent may read is sent to an endpoint', async () => {
  const others = [
    { id: 'dropper', scopes: ['write:notes'] },
    { id: 'anonymous', acl: { readPaths: ['Drop'] } },
  ];
  const opened = await openMeaning({ files, settings: { acl, agents: [helper, ...others] } });
  const { call, configure, endpoint, gate, settles } = opened;
  await settles();
  expect(await call('search', { like: 'Diary/Mon.md' })).toMatchObject({ code: 'not_found' });
  expect(endpoint.sent()).toContain('brakes');
  expect(endpoint.sent()).not.toMatch(/zebra|yak|walrus|vole|urchin|Mon|Tagged/);

  configure({ acl, agents: [helper, planner], meaning: endpoint.meaning });
  await call('vault_info', {}, 'planner');
  expect(endpoint.sent()).toContain('walrus');
  await gate.call(gate.localCaller(), 'vault_info', {});
  expect(endpoint.sent()).toContain('vole');
  expect(endpoint.sent()).not.toMatch(/zebra|yak|urchin/);
});

test('a note that is hidden while it waits, or halfway through, is sent no further', async () => {
  const long = Array.from({ length: 30 }, (_, n) => `Zebra ${n} lorem ipsum dolor. `.repeat(15)).join('\n\n');
  const { configure, endpoint, settles } = await openMeaning({ files: { 'Diary/A.md': long, 'Diary/B.md': long } });
  endpoint.answer = ([text]) => void (text.includes('Zebra') && configure({ acl, meaning: endpoint.meaning }));
  await settles();
  expect(endpoint.requests.filter(({ input }) => input[0].includes('Zebra'))).toHaveLength(1);
});

test('a hidden folder that is renamed outside is not sent under its new name', async () => {
  const { root, gate, endpoint, settles } = await openMeaning({ files, settings: { acl } });
  await settles();
  fs.renameSync(path.join(root, 'Diary'), path.join(root, 'Journal'));
  await gate.catalogue.refresh('');
  await setTimeout(700);
  await settles();
  expect(endpoint.sent()).not.toContain('zebra');
});

test('an agent is ready, with no notice, while notes that it cannot see are still being embedded', async () => {
  const { call, endpoint, gate, state } = await openMeaning({ files, settings: { agents: [helper, planner] } });
  let release;
  const released = new Promise((resolve) => (release = resolve));
  endpoint.answer = ([text]) => (text.includes('Plan: walrus') ? released : undefined);
  const planning = state('planner');
  expect(await state()).toBe('ready');
  expect((await call('search', { query: 'car repair brakes' })).notice).toBeUndefined();
  expect(gate.meaning.status.state).toBe('indexing');
  expect(await planning).toBe('indexing');
  expect((await call('search', { query: 'where is the walrus' }, 'planner')).notice).toMatch(/still indexing/);
  release();
  await eventually(async () => expect(await state('planner')).toBe('ready'));
});

test('a hidden note with the same name and text spares no work, which would show that it exists', async () => {
  const agents = [helper, { id: 'diarist' }];
  const { call, endpoint, state, settles } = await openMeaning({ files, settings: { agents } });
  await settles();
  await call('write', { path: 'Mon.md', content: files['Diary/Mon.md'] });
  await state();
  expect(endpoint.sent().match(/zebra/g)).toHaveLength(2);
});
