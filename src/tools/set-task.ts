import * as z from 'zod';
import { GateError, invalidArgument } from '../base/errors';
import { LIMITS } from '../base/limits';
import { toNfc } from '../base/unicode';
import type { Entry } from '../index/entry';
import { lineStart, requireLines } from '../markdown/lines';
import type { Task } from '../markdown/note';
import { isDay, localDay } from '../markdown/tasks/days';
import { BoardDates } from '../markdown/tasks/due-dates';
import { editTask, type TaskLine } from '../markdown/tasks/edit';
import { descriptionOf, type FieldName, PRIORITIES } from '../markdown/tasks/fields';
import { type State, STATES, type TaskSettings } from '../markdown/tasks/settings';
import { pathArgument, shortText } from './arguments';
import { changeArguments, defineChange, naming, openMarkdown } from './change-tool';
import { clip } from './paging';
import { statusArgument } from './tasks';

const day = shortText
  .refine((text) => text === '' || isDay(text), 'expected a date such as 2031-03-04, or ""')
  .optional();
/** How far a task that is not on its line is looked for. */
const NEAR_LINES = 2000;
const FIELDS = ['due', 'scheduled', 'start', 'done', 'priority'] as const;

export const setTask = defineChange({
  name: 'set_task',
  description:
    'Tick or change the task on a line, with its done date and next recurrence. Dates are YYYY-MM-DD; "" removes.',
  scopes: ['write:notes'],
  input: z.object({
    path: pathArgument,
    line: z.int().min(1),
    if_text: z.string().optional().describe('Refuse unless this is its text'),
    status: statusArgument().optional().describe('done, todo, in_progress, cancelled, or a character'),
    due: day,
    scheduled: day,
    start: day,
    done: day,
    priority: z.enum(PRIORITIES).optional(),
    ...changeArguments,
  }),
  async stage(edits, args) {
    const given = FIELDS.filter((name) => args[name] !== undefined);
    if (args.status === undefined && given.length === 0) throw invalidArgument('Give status, a date or priority.');
    const isRemoved = (value?: string): boolean => value === '' || value === 'none';
    const fields = new Map<FieldName, string | undefined>(
      given.map((name) => [name, isRemoved(args[name]) ? undefined : args[name]]),
    );

    const path = edits.filePath(args.path);
    const { file, text } = await openMarkdown(edits, path, args.if_revision);
    if (file.bytes.length > LIMITS.noteBytes)
      throw new GateError('too_large', `Only notes of up to ${LIMITS.noteBytes} bytes have tasks. Use edit.`);
    const settings = edits.taskSettings();
    const board = BoardDates.of(text, file.entry.note, () => edits.boardSettings());
    const edited = await naming(path, () => {
      requireLines(text);
      const task = taskAt(file.entry, args.line, args.if_text);
      if (task.end - task.start > LIMITS.taskCharacters)
        throw new GateError('too_large', `The task has more than ${LIMITS.taskCharacters} characters. Use edit.`);
      const symbol = args.status === undefined ? undefined : symbolFor(args.status, task, settings);
      return editTask(text, task, { symbol, fields }, { settings, board, today: localDay(edits.now()) });
    });
    const shown = (task?: TaskLine) => task && { ...task, text: clip(task.text) };
    const { task, next, notice } = edited;
    edits.shown(file);
    return { path, revision: await edits.update(file, edited.text), task: shown(task), next: shown(next), notice };
  },
});

/** `expected` may be the task's text as `tasks` gives it, its whole line, or its words without the fields. */
function taskAt({ text, note }: Entry, line: number, expected: string | undefined): Task {
  const textOf = ({ start, end }: Task): string => text.slice(start, end).trim();
  const wanted = toNfc(expected?.trim() ?? '');
  const isExpected = (task: Task): boolean => {
    const [own, whole] = [textOf(task), text.slice(lineStart(text, task.start), task.end).trim()];
    const forms = [own, clip(own), whole, own.length > LIMITS.taskCharacters ? own : descriptionOf(own)];
    return forms.some((form) => toNfc(form) === wanted);
  };
  const task = note.tasks.find((candidate) => candidate.line === line);
  if (task && (expected === undefined || isExpected(task))) return task;
  const holds = task ? `holds the task ${JSON.stringify(clip(textOf(task)))}` : 'holds no task';
  if (expected === undefined) throw invalidArgument(`Line ${line} ${holds}. Use tasks to find the right line.`);
  const moved = note.tasks.find((other) => Math.abs(other.line - line) <= NEAR_LINES && isExpected(other));
  const remedy = moved ? `That text is on line ${moved.line}.` : 'Use tasks to find the right line.';
  const candidates = task && [{ line, if_text: clip(textOf(task)) }];
  throw new GateError('conflict', `Line ${line} ${holds}, so nothing was changed. ${remedy}`, { candidates });
}

/** With the plugin, a task that is in the named state already keeps its own symbol for it. */
function symbolFor(status: string, task: Task, settings: TaskSettings): string {
  if (!STATES.includes(status as State)) return status;
  const now = settings.status(task.status);
  if (settings.hasPlugin && now.state === status && now.isKnown) return task.status;
  const symbol = settings.symbolOf(status as State);
  if (symbol !== undefined && [...symbol].length === 1) return symbol;
  throw invalidArgument(`This vault has no status that means ${status}. Give the character for the box.`);
}
