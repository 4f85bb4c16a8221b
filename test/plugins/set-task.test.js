import { openVault, tasksPlugin } from './support';

async function edited(before, args, settings = {}) {
  const { call, text } = openVault({ ...(settings && tasksPlugin(settings)), 'A.md': before });
  const reply = await call('set_task', { path: 'A.md', line: 1, ...args });
  return { ...reply, after: text('A.md') };
}
const DONE = '✅ 2031-03-04';

test.each([
  ['every day 📅 2031-02-28', 'every day 📅 2031-03-01'],
  ['every weekday 📅 2031-03-07', 'every weekday 📅 2031-03-10'],
  ['every 2 weeks on Monday 📅 2031-03-03', 'every 2 weeks on Monday 📅 2031-03-17'],
  ['every week on Tuesday, Friday ⏳ 2031-03-04', 'every week on Tuesday, Friday ⏳ 2031-03-07'],
  ['every month 📅 2031-01-31', 'every month 📅 2031-02-28'],
  ['every month on the 31st 📅 2031-01-31', 'every month on the 31st 📅 2031-03-31'],
  ['every month on the last 📅 2031-01-31', 'every month on the last 📅 2031-02-28'],
  ['every month on the 2nd last Friday 📅 2031-01-24', 'every month on the 2nd last Friday 📅 2031-02-21'],
  ['every year 📅 2032-02-29', 'every year 📅 2033-02-28'],
  ['every 10 days when done 📅 2030-01-01', 'every 10 days when done 📅 2031-03-14'],
  ['every week 🛫 2031-02-27 ⏳ 2031-02-28 📅 2031-03-02', 'every week 🛫 2031-03-06 ⏳ 2031-03-07 📅 2031-03-09'],
  ['every day', 'every day'],
])('a task that recurs %s', async (rule, next) => {
  const { after } = await edited(`- [ ] a 🔁 ${rule}\n`, { status: 'done' });
  expect(after).toBe(`- [ ] a 🔁 ${next}\n- [x] a 🔁 ${rule} ${DONE}\n`);
});

const DAILY = '🔁 every day 📅 2031-03-01';
const NEXT = '🔁 every day 📅 2031-03-02';

test.each([
  ['- [ ] a ^b', { status: 'done' }, {}, `- [x] a ${DONE} ^b`],
  ['- [ ]', { status: 'x' }, {}, `- [x] ${DONE}`],
  ['- [ ] a', { status: 'done' }, { setDoneDate: false }, '- [x] a'],
  ['- [ ] a', { status: 'done' }, null, '- [x] a'],
  ['- [ ] a', { status: 'done' }, { globalFilter: '#task' }, '- [x] a'],
  ['- [ ] a', { status: 'done', done: '2031-01-01' }, {}, '- [x] a ✅ 2031-01-01'],
  ['- [X] a', { status: 'todo' }, {}, '- [ ] a'],
  ['- [x] a ✅ 2031-01-01', { status: 'done' }, {}, '- [x] a ✅ 2031-01-01'],
  ['- [x] a ✅ 2031-01-01', { status: 'in_progress' }, {}, '- [/] a'],
  [`- [ ] a ${DAILY}`, { status: 'cancelled' }, {}, `- [-] a ${DAILY} ❌ 2031-03-04`],
  [
    `\uFEFF> 1. [ ] a ${DAILY}\r\n`,
    { status: 'done' },
    {},
    `\uFEFF> 1. [ ] a ${NEXT}\r\n> 1. [x] a ${DAILY} ${DONE}\r\n`,
  ],
  [`- [ ] a ${DAILY}`, { status: 'done' }, { recurrenceOnNextLine: true }, `- [x] a ${DAILY} ${DONE}\n- [ ] a ${NEXT}`],
  [`- [ ] a 🆔 i ⛔ j ${DAILY} ^b`, { status: 'done' }, {}, `- [ ] a ${NEXT}\n- [x] a 🆔 i ⛔ j ${DAILY} ${DONE} ^b`],
  [
    '- [ ] a 🔁 every day 🏁 delete ➕ 2030-01-01',
    { status: 'done' },
    { setCreatedDate: true },
    '- [ ] a 🔁 every day 🏁 delete ➕ 2031-03-04',
  ],
  ['- [ ] a 🏁 delete\n- [ ] b', { status: 'done' }, {}, '- [ ] b'],
  [
    '- [ ] a  [repeat:: every day]  (due:: 2031-03-01)',
    { status: 'done' },
    { taskFormat: 'dataview' },
    '- [ ] a  [repeat:: every day]  (due:: 2031-03-02)\n- [x] a  [repeat:: every day]  (due:: 2031-03-01)  [completion:: 2031-03-04]',
  ],
  [
    '- [ ] a 📅 2031-03-01 #t',
    { priority: 'high', start: '2031-02-01' },
    {},
    '- [ ] a ⏫ 🛫 2031-02-01 📅 2031-03-01 #t',
  ],
  ['- [ ] a ⏫ 🗓️ 2031-03-01', { priority: 'low', due: '2031-05-05' }, {}, '- [ ] a 🔽 🗓️ 2031-05-05'],
  ['- [ ] a ⏫ 📅 2031-03-01', { priority: 'none', due: '' }, {}, '- [ ] a'],
  ['- [ ] by 📅 2031-03-01 or so', { due: '2031-05-05' }, {}, '- [ ] by 📅 2031-05-05 or so'],
])('%j with %j and the settings %j', async (before, args, settings, want) => {
  expect((await edited(before, args, settings)).after).toBe(want);
});

test.each([
  ['🔁 sometimes', {}, /not of a form/],
  ['🔁 every February on the 30th 📅 2031-01-01', {}, /no later day/],
  [DAILY, null, /not installed/],
])('the reply says why %s does not recur', async (fields, settings, notice) => {
  const reply = await edited(`- [ ] a ${fields}`, { status: 'done' }, settings);
  expect(reply).toMatchObject({
    notice: expect.stringMatching(notice),
    after: expect.stringMatching(/^- \[x][^\n]*$/),
  });
});

test.each([
  ['- [ ] a', {}, 'invalid_argument', /Give status/],
  ['- [ ] a', { due: '2031-02-30' }, 'invalid_argument', /due: expected a date/],
  ['- [ ] a', { status: '\n' }, 'invalid_argument', /one character/],
  ['- [ ] a', { status: 'on_hold' }, 'invalid_argument', /no status that means on_hold/],
  ['```\n- [ ] a\n```', { line: 2, status: 'done' }, 'invalid_argument', /holds no task/],
  ['- [ ] a 🔁 every day 📅 2031-02-30', { status: 'done' }, 'invalid_argument', /due date does not exist/],
  [`- [ ] ${'a'.repeat(20_001)}`, { status: 'done' }, 'too_large', /20000 characters/],
  ['- [ ] milk and eggs\n- [ ] milk', { status: 'done', if_text: 'milk' }, 'conflict', /on line 2/],
])('bad call %# is refused', async (before, args, code, message) => {
  expect(await edited(before, args)).toMatchObject({ code, message: expect.stringMatching(message), after: before });
});

test('if_text stops a repeated call from completing the next occurrence, and undo takes all back', async () => {
  const before = `- [ ] a ${DAILY}\n`;
  const { call, text } = openVault({ ...tasksPlugin(), 'A.md': before });
  const [{ path, line, text: if_text }] = (await call('tasks')).tasks;
  const reply = await call('set_task', { path, line, if_text, status: 'done' });
  expect(reply).toMatchObject({ next: { line: 1, text: `a ${NEXT}` }, task: { line: 2, status: 'x' } });
  expect(await call('set_task', { path, line, if_text, status: 'done' })).toMatchObject({ code: 'conflict' });
  await call('undo', { change: reply.change });
  expect(text('A.md')).toBe(before);
});

test('in a batch, each step sees the lines that the one before left', async () => {
  const { call, text } = openVault({ ...tasksPlugin(), 'A.md': `- [ ] a ${DAILY}\n- [ ] b\n` });
  const step = (line, if_text) => ({ tool: 'set_task', arguments: { path: 'A.md', line, if_text, status: 'done' } });
  await call('batch', { operations: [step(1, 'a'), step(3, '- [ ] b')] });
  expect(text('A.md')).toContain(`- [x] b ${DONE}`);
});
