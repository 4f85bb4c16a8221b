import moment from 'moment';
import * as z from 'zod';
import { Pacer } from '../base/pace';
import { toNfc } from '../base/unicode';
import type { Entry } from '../index/entry';
import { BARE_CR, endsLinesInCr } from '../markdown/lines';
import type { Task } from '../markdown/note';
import { folderArgument, timeArgument, shortText } from './arguments';
import { clip, page, pagingArguments } from './paging';
import { defineTool } from './tool';

/** A due date as the Tasks and Dataview plugins write it. */
const DUE = /(?:📅|📆|🗓|\bdue::?)\uFE0F? *(?:\[\[)?(\d{4}-\d\d-\d\d)/u;
const STATUS_WORDS = new Map<string, (status: string) => boolean>([
  ['todo', (status) => status === ' '],
  ['open', (status) => status === ' '],
  ['done', (status) => status !== ' '],
  ['all', () => true],
]);

export const tasks = defineTool({
  name: 'tasks',
  description: 'List checkbox tasks. To tick one, use edit on its line.',
  scopes: ['read:notes'],
  input: z.object({
    path: folderArgument.describe('A folder or note'),
    status: shortText
      .refine((status) => STATUS_WORDS.has(status) || [...status].length === 1, 'expected todo, done or one character')
      .optional()
      .describe('todo, done, or the character in the box'),
    query: shortText.optional().describe('Words that the task holds'),
    due_before: timeArgument('YYYY-MM-DD; reads 📅 and due:: dates').optional(),
    ...pagingArguments,
  }),
  async run(view, args) {
    const { status = 'all', query = '' } = args;
    const hasStatus = STATUS_WORDS.get(status) ?? ((other: string) => other.toLowerCase() === status.toLowerCase());
    const words = [...new Set(fold(query).split(/\s+/).filter(Boolean))];
    const before =
      args.due_before === undefined ? undefined : moment(args.due_before).locale('en').format('YYYY-MM-DD');
    const pacer = new Pacer();
    let all = 0;
    let unread: Entry | undefined;
    const found: { file: Entry; task: Task }[] = [];
    for (const file of await view.filesIn(view.path(args.path ?? ''))) {
      all += file.note.tasks.length;
      if (file.note.propertiesError && endsLinesInCr(file.text)) unread ??= file;
      for (const task of file.note.tasks) {
        if (pacer.due()) await pacer.pause();
        if (!hasStatus(task.status)) continue;
        const text = words.length > 0 || before ? fold(textOf(file, task)) : '';
        const isDue = before === undefined || (DUE.exec(text)?.[1] ?? before) < before;
        if (isDue && words.every((word) => text.includes(word))) found.push({ file, task });
      }
    }
    const { rows, next_cursor } = page(found, args, ({ file, task }) => ({
      path: file.path,
      line: task.line,
      status: task.status,
      text: clip(textOf(file, task)),
    }));
    const noMatch = found.length === 0 && all > 0 ? `None of the ${all} tasks here matches.` : undefined;
    const notice = unread ? `${JSON.stringify(unread.path)} is left out. ${BARE_CR}.` : noMatch;
    return { json: { tasks: rows, total: found.length, notice, next_cursor } };
  },
});

function textOf(file: Entry, task: Task): string {
  return file.text.slice(task.start, task.end).trim();
}

function fold(text: string): string {
  return toNfc(text).toLowerCase();
}
