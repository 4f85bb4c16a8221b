import { openVault, plugins, tasksPlugin } from './support';

const NOTE = `# Garden
- [/] mow 📅 2031-03-01
- [-] rake
- [ ] café visit ⏫ ⏳ 2031-03-05 #out 📅 2031-03-09 ^id
	- [x] book it ✅ 2031-03-02
## Shed
- tools
  - [ ] oil  [priority:: low]  [due:: 2031-03-07]
- [X] paint
- [ ] call, due:: 2031-04-01 at the latest
`;
const lines = async (files, args) => {
  const reply = await openVault(files).call('tasks', args);
  return reply.code ? reply : reply.tasks.map(({ line }) => line);
};
const withPlugin = { ...tasksPlugin(), 'A.md': NOTE };

test('a row gives the state, dates, priority, heading and parent', async () => {
  const { tasks } = await openVault(withPlugin).call('tasks');
  expect(tasks.map(({ state }) => state).join()).toBe('in_progress,cancelled,todo,done,todo,todo,todo');
  expect(tasks[2]).toMatchObject({ scheduled: '2031-03-05', due: '2031-03-09', priority: 'high', heading: 'Garden' });
  expect(tasks[3]).toMatchObject({ done: '2031-03-02', parent: 4 });
  expect(tasks[4]).toMatchObject({ due: '2031-03-07', priority: 'low', heading: 'Shed', parent: 7 });
});

test.each([
  [{ status: 'done' }, [5]],
  [{ status: 'todo' }, [2, 4, 8, 9, 10]],
  [{ status: 'in_progress' }, [2]],
  [{ status: 'cancelled' }, [3]],
  [{ query: 'CAFE' }, [4]],
  [{ query: 'cafe\u0301' }, [4]],
  [{ due_after: '2031-03-01', due_before: '2031-03-09' }, [8]],
  [{ priority: 'high' }, [4]],
  [{ heading: 'shed' }, [8, 9, 10]],
  [{ parent: 4 }, [5]],
  [{ parent: 'tools' }, [8]],
  [{ parent: 0, heading: 'Shed' }, [9, 10]],
  [{ filter: 'scheduled tomorrow' }, [4]],
  [{ filter: 'due this week\nsort by due reverse\nlimit 1' }, [4]],
  [{ sort: 'due' }, [2, 8, 4, 10, 3, 5, 9]],
  [{ sort: '-due', limit: 3, cursor: '1' }, [4, 8, 2]],
  [{ sort: 'priority, heading reverse' }, [4, 9, 10, 2, 3, 5, 8]],
  [{ sort: 'parent', limit: 2 }, [5, 8]],
])('%j', async (args, want) => expect(await lines(withPlugin, args)).toEqual(want));

test.each([
  [{ sort: 'colour' }, /sorted by .*priority.*parent/],
  [{ filter: 'group by due' }, /tasks block/],
  [{ filter: 'due whenever' }, /"whenever" is not a date/],
  [{ status: 'finished' }, /in_progress/],
])('%j is refused', async (args, message) => expect((await lines(withPlugin, args)).message).toMatch(message));

test('without the plugin, any filled box is done, as for Obsidian', async () => {
  expect(await lines({ 'A.md': NOTE }, { status: 'done' })).toEqual([2, 3, 5, 9]);
  expect(await lines({ 'A.md': NOTE }, { status: 'in_progress' })).toEqual([2]);
});

test("the vault's own statuses, global filter and dates in names count", async () => {
  const customStatuses = [{ symbol: '?', name: 'Waiting', nextStatusSymbol: 'x', type: 'ON_HOLD' }];
  const settings = { globalFilter: '#task', useFilenameAsScheduledDate: true, statusSettings: { customStatuses } };
  const { call } = openVault({ ...tasksPlugin(settings), '2031-03-02.md': '- [?] #task a\r\n- [ ] b\r\n' });
  expect(await call('tasks')).toMatchObject({
    tasks: [{ state: 'on_hold', text: '#task a', scheduled: '2031-03-02' }],
    notice: expect.stringContaining('"#task" are left out: 1'),
  });
});

describe('Kanban', () => {
  const board = (cards, settings = '') =>
    `---\nkanban-plugin: board\n---\n\n## Doing\n\n${cards}\n\n%% kanban:settings\n\`\`\`\n{"kanban-plugin":"board"${settings}}\n\`\`\`\n%%`;

  test.each([
    ['- [ ] a @{2031-03-05} @@{09:30}', '', {}, '- [ ] a @{2031-04-01} @@{09:30}'],
    ['- [ ] a @[[2031-03-05]]', '', {}, '- [ ] a @[[2031-04-01]]'],
    ['- [ ] a\n\tmore @{2031-03-05}\n- [ ] b', '', {}, '- [ ] a\n\tmore @{2031-04-01}\n- [ ] b'],
    ['- [ ] a !{5.3.2031}', ',"date-trigger":"!","date-format":"D.M.YYYY"', {}, '- [ ] a !{1.4.2031}'],
    ['- [ ] a @{05/03/31}', '', { 'date-format': 'DD/MM/YY' }, '- [ ] a @{01/04/31}'],
  ])('the date of %j counts, and is changed where it stands', async (cards, own, defaults, changed) => {
    const { call, text } = openVault({ ...plugins({ 'obsidian-kanban': defaults }), 'B.md': board(cards, own) });
    expect((await call('tasks', { due_before: '2031-03-06' })).tasks).toMatchObject([
      { due: '2031-03-05', heading: 'Doing' },
    ]);
    await call('set_task', { path: 'B.md', line: 7, due: '2031-04-01' });
    expect(text('B.md')).toBe(board(changed, own));
  });

  test("a card gets a date in the board's form, and loses it", async () => {
    const { call, text } = openVault({ 'B.md': board('- [ ] a ⏫'), 'N.md': '- [ ] n @{2031-03-01}' });
    await call('set_task', { path: 'B.md', line: 7, due: '2031-04-01' });
    expect(text('B.md')).toBe(board('- [ ] a @{2031-04-01} ⏫'));
    expect((await call('tasks', { due_before: '2032-01-01' })).total).toBe(1);
    await call('set_task', { path: 'B.md', line: 7, due: '', status: 'done' });
    expect(text('B.md')).toBe(board('- [x] a ⏫'));
  });
});
