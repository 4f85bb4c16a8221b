import { fence, openVault, tasksPlugin } from './support';

const FILES = {
  'Home/Chores.md': `# Week
- [ ] sweep 🆔 s1 📅 2031-03-04
- [/] **bake** #food ⏫ 📅 2031-03-10
	- [ ] yeast #food #shop ⛔ s1 🛫 2031-03-20
	- a note
- [x] dust ✅ 2031-02-27
- [-] wax 📅 2031-02-30
`,
  'Work.md': '- [ ] file 🔁 every week ⏳ 2031-03-01\n- [ ] nap 🔽\n',
};

async function rendered(query, { settings, head = '', files = FILES, acl } = {}) {
  const { call } = openVault(
    { ...tasksPlugin(settings), ...files, 'Home/Q.md': head + fence('tasks', query) },
    { acl },
  );
  return (await call('read', { path: 'Home/Q.md', render: true })).text.slice(head.length);
}
const names = async (...args) =>
  [...(await rendered(...args)).matchAll(/^ *- \[.] \W*(\w+)/gm)].map(([, name]) => name).join(' ');

test.each([
  ['', 'bake sweep file nap yeast dust wax'],
  ['done', 'dust wax'],
  ['status.type is in_progress', 'bake'],
  ['not done\ndue before next week', 'sweep'],
  ['due on or after in 2 days', 'bake'],
  ['due in 2031-03-01 2031-03-09', 'sweep'],
  ['happens in 2031-W09', 'file'],
  ['done last month', 'dust'],
  ['starts after 2031-03-25\nnot done', 'bake sweep file nap'],
  ['due date is invalid', 'wax'],
  ['no due date\nhas tags', 'yeast'],
  ['priority is above none', 'bake'],
  ['tags do not include #food\nheading includes WEEK', 'sweep dust wax'],
  ['description regex matches /^s.*P$/i', 'sweep'],
  ['is recurring', 'file'],
  ['(is blocked) OR (is blocking)', 'sweep yeast'],
  ['(done) OR (has tags) AND NOT ((priority is high) XOR (has id))', 'yeast dust wax'],
  ['"description includes a (b) OR c" OR "has id"', 'sweep'],
  ['preset this_folder\nexclude sub-items\n# a comment\nnot \\\n  done', 'bake sweep'],
  ['root does not include {{query.file.root}}', 'file nap'],
  ['sort by description\nlimit to 3 tasks', 'bake dust file'],
  ['not done\nsort by due reverse', 'file nap yeast bake sweep'],
  ['has tags\nsort by tag 2', 'yeast bake'],
  ['group by status\nlimit groups 1', 'dust bake'],
])('%j', async (query, want) => expect(await names(query)).toBe(want));

test('groups become headings, and each task names its place', async () => {
  expect(await rendered('has tags\ngroup by tags reverse\ngroup by due\nhide start date\nhide tags')).toBe(`#### #shop

##### No due date

- [ ] yeast ⛔ s1 ([[Home/Chores#Week]], line 4)

#### #food

##### 2031-03-10 Monday

- [/] **bake** ⏫ 📅 2031-03-10 ([[Home/Chores#Week]], line 3)

##### No due date

- [ ] yeast ⛔ s1 ([[Home/Chores#Week]], line 4)

2 tasks
`);
});

test('a tree shows what is below a task', async () => {
  expect(await rendered('has tags\nshow tree\nhide backlinks\nhide task count')).toMatch(
    /^- \[\/] \*\*bake[^\n(]*\n {2}- \[ ] yeast.*\n {2}- a note\n$/,
  );
});

test("the global query and the note's properties add instructions", async () => {
  const options = {
    settings: { globalQuery: 'path includes Work' },
    head: '---\nTQ_extra_instructions: limit 1\n---\n',
  };
  expect(await names('', options)).toBe('file');
  expect(await names('ignore global query', options)).toBe('bake');
});

test.each([
  ['filter by function task.isDone', /JavaScript is never run/],
  ['group by function 1', /JavaScript is never run/],
  ['sort by random', /"sort by random" cannot be run/],
  ['colour is red', /"colour is red" is not known/],
  ['(done) AND ((has id)', /brackets do not match/],
  ['path includes {{query.allTasks}}', /placeholder \{\{query.allTasks\}\}/],
  ['preset loop', /at most 200 instructions/],
  [`${'NOT '.repeat(70)}(done)`, /nest at most 64/],
  ['done\n'.repeat(900), /at most 4096 characters/],
])('%#: a block that cannot be run is left, with the reason', async (query, reason) => {
  const text = await rendered(query, { settings: { presets: { loop: 'preset loop' } } });
  expect(text).toContain('```tasks');
  expect(text).toMatch(reason);
});

test('a long answer is cut, and says so', async () => {
  const text = await rendered('hide backlink', { files: { 'Many.md': '- [ ] a\n'.repeat(250) } });
  expect(text).toContain('50 more of 250');
});

test('a hidden task is neither listed nor counted, and blocks none', async () => {
  const files = { 'A.md': '- [ ] a ⛔ h\n', 'H.md': '#private\n- [ ] h 🆔 h\n' };
  expect(await rendered('is not blocked', { files, acl: { hideTags: ['private'] } })).toBe(
    '- [ ] a ⛔ h ([[A]], line 1)\n\n1 task\n',
  );
});

test('the log names the notes whose tasks were shown', async () => {
  const { call, gate } = openVault({ ...FILES, 'Q.md': fence('tasks', 'is recurring') });
  await call('tasks', { query: 'sweep' });
  await call('read', { path: 'Q.md', render: true });
  const entries = await gate.audit.entries();
  expect(entries.map(({ seen }) => seen)).toEqual([['Home/Chores.md'], ['Q.md', 'Work.md']]);
});
