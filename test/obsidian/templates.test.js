import { setTimeout } from 'node:timers/promises';
import moment from 'moment';
import { launch, NEVER } from './support';

const DAILY = { '.obsidian/daily-notes.json': '{"template":"T"}', 'T.md': '## Log\n<% 1+1 %>\n' };

/** Reads each new note and, once `pause` is over, writes back its rendered copy. Gives the rewrites. */
function templatePlugin(
  app,
  { pause = () => setTimeout(300), render = (text) => text.replace('<% 1+1 %>', '2') } = {},
) {
  const rewrites = [];
  const rewrite = async (file) => {
    const text = await app.vault.read(file);
    await pause(file);
    await app.vault.modify(file, render(text));
  };
  app.vault.on('create', (file) => file.extension === 'md' && rewrites.push(rewrite(file)));
  return rewrites;
}

function installTemplater(app, { settings = {}, local = null }) {
  const pending = new Set();
  app.plugins.plugins['templater-obsidian'] = { settings, templater: { files_with_pending_templates: pending } };
  app.saveLocalStorage('templater-local-settings', local);
  return pending;
}

test.each([
  ['with its undocumented members', { internals: true, lag: NEVER }],
  ['through its public API alone', { internals: false, lag: 100 }],
])('a template plugin erases no append to a new daily note: Obsidian %s', async (_, options) => {
  const { app, call, files } = await launch({ files: DAILY, ...options });
  const rewrites = templatePlugin(app);
  const { path } = await call('append', { path: '@daily', heading: 'Log', content: '- ran' });
  expect(files()[path]).toBe('## Log\n2\n- ran\n');
  await call('append', { path, heading: 'Log', content: '- swam' });
  await Promise.all(rewrites);
  expect(files()[path]).toBe('## Log\n2\n- ran\n- swam\n');
});

test.each([
  ['its settings', { settings: { trigger_on_file_creation: true } }],
  ['local storage', { local: { trigger_on_file_creation: true } }],
])('a folder template, switched on in %s, erases no append to a plain new note', async (_, templater) => {
  const { app, call, files } = await launch({ lag: NEVER });
  installTemplater(app, templater);
  const rewrites = templatePlugin(app, { render: () => '# From the folder\n' });
  await call('write', { path: 'New.md', content: '' });
  await call('append', { path: 'New.md', content: 'line' });
  await Promise.all(rewrites);
  expect(files()['New.md']).toBe('# From the folder\nline\n');
});

test('a template that waits for the owner holds up only its own note', async () => {
  const { app, call, files } = await launch({ files: DAILY });
  const pending = installTemplater(app, { local: { trigger_on_file_creation: true } });
  let answer;
  const pause = (file) => pending.add(file.path) && new Promise((resolve) => (answer = resolve));
  const rewrites = templatePlugin(app, { pause });
  const { path } = await call('append', { path: '@daily', content: '- ran' });
  expect(await call('append', { path, content: '- swam' })).toMatchObject({ code: 'conflict' });
  expect(await call('append', { path: 'T.md', content: 'other' })).toHaveProperty('change');
  answer();
  await Promise.all(rewrites);
  pending.clear();
  await call('append', { path, content: '- swam' });
  expect(files()[path]).toBe('## Log\n2\n- ran\n- swam\n');
});

test('the wait for a rewrite that never comes is bounded', async () => {
  const { call, files } = await launch({ files: DAILY });
  const { path } = await call('append', { path: '@daily', content: '- ran' });
  expect(files()[path]).toBe('## Log\n<% 1+1 %>\n- ran\n');
});

test('a plain new note does not wait for Obsidian', async () => {
  const { host, app, call } = await launch({ lag: NEVER });
  installTemplater(app, { local: { trigger_on_file_creation: false } });
  await call('write', { path: 'Plain.md', content: 'p' });
  expect(app.vault.getFileByPath('Plain.md')).toBeNull();
  await host.catchUp();
  expect(app.vault.getFileByPath('Plain.md')).not.toBeNull();
});

test("the daily note follows the settings in a renamed configuration folder, with Obsidian's Moment", async () => {
  const { call, files } = await launch({
    configDir: '.work',
    files: { '.work/daily-notes.json': '{"folder":"Diary","format":"YYYY/MM/DD ddd"}' },
  });
  await call('append', { path: '@daily/2031-03-04', content: 'rain\n' });
  expect(files()['Diary/2031/03/04 Tue.md']).toBe('rain\n');

  const today = () => `Diary/${moment().format('YYYY/MM/DD ddd')}.md`;
  const before = today();
  const { path } = await call('append', { path: '@daily', content: 'sun\n' });
  expect([before, today()]).toContain(path);
  expect(await call('read', { path })).toMatchObject({ text: expect.stringContaining('sun\n') });
});

test('the built plugin finds a period and reads dates in words', async () => {
  const { call } = await launch({ files: { '2031-Q1.md': '- [ ] late 📅 2001-01-01\n' } });
  expect(await call('tasks', { path: '@quarterly/2031-Q1', filter: 'due before yesterday' })).toMatchObject({
    total: 1,
  });
});
