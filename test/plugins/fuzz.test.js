import fc from 'fast-check';
import { GateError } from '../../src/base/errors';
import { withoutShapes } from '../../src/markdown/drawing';
import { parseNote } from '../../src/markdown/parse';
import { BoardDates } from '../../src/markdown/tasks/due-dates';
import { editTask } from '../../src/markdown/tasks/edit';
import { descriptionOf, readFields, valuesOf } from '../../src/markdown/tasks/fields';
import { TaskSettings } from '../../src/markdown/tasks/settings';
import { fillPlainCommands, fillTemplate } from '../../src/markdown/template';
import { Budget } from '../../src/query/budget';
import { renderTasks } from '../../src/query/tasks/block';
import { NOW } from './support';
import { startWith } from '../support/markdown';

const runs = { numRuns: Number(process.env.RUNS ?? 400) };
const soup = (pieces, separator = '', maxLength = 12) =>
  fc
    .array(fc.oneof({ weight: 12, arbitrary: fc.constantFrom(...pieces.split('|')) }, fc.string({ maxLength: 3 })), {
      maxLength,
    })
    .map((parts) => parts.join(separator));

/** Gives undefined for a refusal. Any other error fails the test. */
async function unlessRefused(work) {
  try {
    return await work();
  } catch (error) {
    if (error instanceof GateError) return undefined;
    throw error;
  }
}

const rule = soup(
  'day|week|month|year|weekday|2|0|99999999999|on|the|last|31st|2nd|Friday|February|,|and|until|for|at|when done',
  ' ',
  6,
);
const field = soup(
  'a|é|#t|^id|⏫|🔽\uFE0F|📅|📅 2031-03-01|⏳ 2031-02-30|🛫 9999-12-31|✅ 2030-01-01|🆔 x|⛔ x, y|🏁 delete|[due:: 2031-01-31]|(priority:: low)|[repeat:: every month]|due:: 2031-05-05|@{2031-03-01}|@[[2031-03-01]]|[|]',
  ' ',
  5,
);
const taskText = fc
  .tuple(
    field,
    fc.oneof(
      fc.constant(''),
      rule.map((words) => `🔁 every ${words}`),
    ),
    field,
  )
  .map((parts) => parts.join(' '));
const settings = fc
  .record({ taskFormat: fc.constantFrom('dataview', 'tasksPluginEmoji'), recurrenceOnNextLine: fc.boolean() })
  .map((stored) => new TaskSettings(stored));

function edit(text, change, context) {
  const note = parseNote(text);
  const board = BoardDates.of(text, note, () => ({}));
  return editTask(text, note.tasks[0], { fields: new Map(), ...change }, { today: '2031-03-04', board, ...context });
}

test('changing a task touches no other line, and the reply tells what is on its lines', () =>
  fc.assert(
    fc.asyncProperty(
      taskText,
      settings,
      fc.constantFrom('', '---\nkanban-plugin: board\n---\n'),
      fc.constantFrom(undefined, 'x', '-', ']'),
      fc.subarray([
        ['due', '2032-02-29'],
        ['start', undefined],
        ['priority', 'highest'],
      ]),
      async (text, settings, head, symbol, fields) => {
        const [above, below] = [`${head}# A\r\n`, '- [ ] last 📅 2031-01-01\r\n'];
        const change = { symbol, fields: new Map(fields) };
        const edited = await unlessRefused(() => edit(`${above}- [ ] ${text}\r\n${below}`, change, { settings }));
        if (!edited) return;
        const told = [edited.task, edited.next].filter(Boolean).sort((a, b) => a.line - b.line);
        const tasks = parseNote(edited.text).tasks.slice(0, -1);
        expect(
          tasks.map(({ line, status, start, end }) => ({ line, status, text: edited.text.slice(start, end).trim() })),
        ).toEqual(told);
        expect(edited.text.startsWith(above) && edited.text.endsWith(`\r\n${below}`)).toBe(true);
      },
    ),
    runs,
  ));

test('a field that is set reads back, and the words stay', () => {
  fc.assert(
    fc.property(taskText, settings, (text, settings) => {
      const fields = new Map([
        ['scheduled', '2032-02-29'],
        ['priority', 'lowest'],
      ]);
      const after = edit(`- [ ] a ${text}`, { fields }, { settings }).task.text;
      expect(valuesOf(readFields(after))).toEqual({
        ...valuesOf(readFields(`a ${text}`)),
        ...Object.fromEntries(fields),
      });
      expect(descriptionOf(after)).toBe(descriptionOf(`a ${text}`));
    }),
    runs,
  );
});

test('any Tasks query gives an answer or a refusal', () => {
  const word = soup(
    'done|not |due |starts |before |in |on or after |next week|2031-W99|2031-Q2|tomorrow|has |no |date|tags |description |recurrence |includes |regex matches |/(a+)+$/|(|)|"|[|]| AND | OR | XOR |NOT |\\|{{|}}|preset |this_file|query.file.path|limit |3',
    '',
    6,
  );
  const valid = fc
    .tuple(
      fc.constantFrom('sort by ', 'group by '),
      fc.constantFrom('recurrence', 'due', 'urgency reverse', 'tags', 'happens'),
    )
    .map((parts) => parts.join(''));
  const line = fc.oneof(word, valid, valid, fc.constantFrom('show tree', 'is blocked', 'hide due date'));
  const property = fc.asyncProperty(
    fc.array(line, { maxLength: 3 }),
    fc.array(taskText, { maxLength: 3 }),
    async (lines, tasks) => {
      const text = tasks.map((task, depth) => `${'  '.repeat(depth)}- [ ] ${task}\n`).join('');
      const entry = { path: 'A.md', text, note: parseNote(text) };
      const environment = { files: [entry], settings: new TaskSettings({}), now: NOW, budget: new Budget(1) };
      const answer = await unlessRefused(() => renderTasks(lines.join('\n'), entry, environment));
      if (answer) expect(answer.markdown).toMatch(/\d tasks?$|No results/);
    },
  );
  return fc.assert(property, runs);
});

test('a drawing loses nothing but its shapes, and what follows them keeps its place', () => {
  const part = soup('\n|\r\n|%%|## Drawing\n```json\n|```|#a|text');
  const data = fc.oneof(
    part,
    part.map((text) => JSON.stringify({ elements: [{ text }] })),
    fc.json(),
  );
  fc.assert(
    fc.property(part, data, part, (above, shapes, below) => {
      const text = `---\nexcalidraw-plugin: raw\n---\n${above}\nA\n## Drawing\n\`\`\`json\n${shapes}\n\`\`\`\n${below}\n\`\`\`\nZ`;
      const read = withoutShapes(text);
      expect([read.length, read.split('\n').length, read.at(-1)]).toEqual([text.length, text.split('\n').length, 'Z']);
      expect(read).toContain(`${above}\nA\n`);
    }),
    runs,
  );
});

test('any template is filled, and what the agent wrote is kept or refused', () => {
  const text = soup('---\n|a: 1\n|tags: [b]\n|{{|}}|date|monday|+1w|:|gggg-ww|[|<% |tp.date.now(|"D"|, -1|)| %>|\n');
  const values = { title: 'T', date: NOW, now: NOW, calendar: { locale: 'en', week: { dow: 1, doy: 4 } } };
  const property = fc.asyncProperty(text, text, async (template, content) => {
    const filled = fillPlainCommands(fillTemplate(template, values), values);
    const note = await unlessRefused(() => startWith(filled, `${content}\nmine`));
    if (note !== undefined) expect(note).toMatch(/mine\r?\n?$/);
  });
  return fc.assert(property, runs);
});
