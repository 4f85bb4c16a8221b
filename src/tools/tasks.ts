import * as z from 'zod';
import { invalidArgument, messageOf } from '../base/errors';
import { LIMITS } from '../base/limits';
import { itemText } from '../markdown/inline-fields';
import { BARE_CR, endsLinesInCr } from '../markdown/lines';
import { localDay } from '../markdown/tasks/days';
import { DATE_FIELDS, PRIORITIES } from '../markdown/tasks/fields';
import { isOpen, type State, STATES, type TaskSettings } from '../markdown/tasks/settings';
import { Budget } from '../query/budget';
import type { Filter } from '../query/tasks/filters';
import { type Order, orderOf, parseTaskQuery, type TaskQuery } from '../query/tasks/parse';
import { prepareItems, type TaskRow, tasksIn } from '../query/tasks/rows';
import { filterTasks, sortTasks } from '../query/tasks/select';
import { statementsOf } from '../query/tasks/statements';
import { ANY_CASE } from '../search/fold';
import type { View } from '../view/view';
import { folderArgument, shortText, timeArgument } from './arguments';
import { clip, offsetOf, page, pagingArguments } from './paging';
import { defineTool } from './tool';

/** The most rows that a page can hold, as each has at least 40 characters. */
const PAGE_ROWS = LIMITS.pageCharacters / 40;
/** So many tasks add as much to a query's budget as one file does. */
const TASKS_PER_FILE = 5;

/** One of `words`, a state, or the character in a box. */
export function statusArgument(...words: string[]): z.ZodType<string, string> {
  const known = [...STATES, ...words];
  const isKnown = (status: string): boolean => known.includes(status) || /^[^\r\n\0]$/u.test(status);
  return shortText.refine(isKnown, `expected one character, or ${known.join(', ')}`);
}

const input = z.object({
  path: folderArgument.describe('A folder or note'),
  status: statusArgument('open', 'all')
    .optional()
    .describe('todo (all unfinished), in_progress, done, cancelled, or a character'),
  query: shortText.optional().describe('Words in it'),
  due_before: timeArgument('YYYY-MM-DD').optional(),
  due_after: timeArgument('YYYY-MM-DD').optional(),
  priority: z.enum(PRIORITIES).optional(),
  heading: shortText.optional(),
  parent: z.coerce.string().max(LIMITS.queryLength).optional().describe('Its line, 0 for none, or words in it'),
  filter: shortText.optional().describe('Tasks plugin lines: "scheduled this week"'),
  sort: shortText.optional().describe('"priority, due reverse"'),
  ...pagingArguments,
});

type TasksArguments = z.output<typeof input>;

export const tasks = defineTool({
  name: 'tasks',
  description: 'List tasks, with their dates and priority.',
  scopes: ['read:notes'],
  input,
  async run(view, args) {
    const files = await view.filesIn(view.path(args.path ?? ''));
    const settings = view.taskSettings();
    const { rows: all, filteredOut } = await tasksIn(files, settings, () => view.boardSettings());
    const budget = new Budget(files.length + all.length / TASKS_PER_FILE);
    const query = args.filter === undefined ? undefined : await queryOf(args.filter, view, settings, budget);
    const orders = [...(args.sort?.split(',').map(orderNamed) ?? []), ...(query?.sorts ?? [])];
    const byParent = args.parent !== undefined || orders.some(({ key }) => key === parentText);
    if (byParent) await prepareItems(all.filter((row) => row.isIndented));

    const found = await filterTasks(all, [...filtersOf(args, settings, budget), ...(query?.filters ?? [])], budget);
    const total = Math.min(found.length, query?.limit ?? Infinity);
    const first = offsetOf(args.cursor);
    const end = first + Math.min(args.limit ?? PAGE_ROWS, PAGE_ROWS + 1);
    const sorted = await sortTasks(found, orders, end, { today: localDay(view.now()), budget, emptyLast: true });
    await prepareItems(sorted.slice(first, end).filter((row) => row.isIndented));
    const listed = { length: total, at: (index: number) => sorted[index] };
    const { rows, next_cursor } = page(listed, { ...args, limit: end - first }, (row) => describe(row, settings));

    const unread = files.find(({ note, text }) => note.propertiesError && endsLinesInCr(text));
    const globalFilter = JSON.stringify(settings.options.globalFilter);
    const notices = [
      unread && `${JSON.stringify(unread.path)} is left out. ${BARE_CR}.`,
      !unread && total === 0 && all.length > 0 && `None of the ${all.length} tasks here matches.`,
      filteredOut > 0 &&
        `Checkboxes without the Tasks plugin's global filter ${globalFilter} are left out: ${filteredOut}.`,
    ];
    return { json: { tasks: rows, total, notice: notices.filter(Boolean).join(' ') || undefined, next_cursor } };
  },
});

function describe(row: TaskRow, { hasPlugin }: TaskSettings): object {
  const { values, parent, task } = row;
  const described: Record<string, unknown> = { path: row.entry.path, line: task.line, status: task.status };
  if (hasPlugin) described.state = row.status.state;
  described.text = clip(row.text);
  for (const name of DATE_FIELDS) if (row.date(name)) described[name] = row.date(name);
  if (values.priority) described.priority = values.priority;
  if (values.recurrence) described.recurrence = clip(values.recurrence);
  if (row.heading) described.heading = clip(row.heading);
  if (parent) described.parent = parent.line;
  return described;
}

function parentText({ parent, entry }: TaskRow): string | null {
  return parent ? itemText(entry.text, parent) : null;
}

function orderNamed(written: string): Order {
  const name = written
    .trim()
    .toLowerCase()
    .replace(/^-(.*)|^(.*) desc$/, '$1$2 reverse')
    .replace(/ asc$/, '');
  if (/^parent(?: reverse)?$/.test(name)) return { key: parentText, reverse: name !== 'parent' };
  try {
    return orderOf(name, 'key');
  } catch (error) {
    throw invalidArgument(`Bad argument. sort: ${messageOf(error).replace(/\.$/, ', parent.')}`);
  }
}

async function queryOf(filter: string, view: View, settings: TaskSettings, budget: Budget): Promise<TaskQuery> {
  // A task may be blocked by one outside the path that was asked for.
  const allTasks = async () => (await tasksIn(await view.filesIn(''), settings)).rows;
  const query = await parseTaskQuery(statementsOf(filter, settings), view.now(), budget, allTasks);
  if (query.groups.length === 0 && query.layout.size === 0 && query.groupLimit === Infinity) return query;
  throw invalidArgument(
    'filter takes filters, "sort by" and "limit". Groups and layout go with a tasks block in a note.',
  );
}

function filtersOf(args: TasksArguments, settings: TaskSettings, budget: Budget): Filter[] {
  const holding = (wanted: string, textOf: (row: TaskRow) => string | null | undefined): Filter => {
    const words = [...new Set(ANY_CASE.text(wanted).split(/\s+/).filter(Boolean))];
    return (row) => {
      const text = ANY_CASE.text(textOf(row) ?? '');
      budget.spendText(text.length / 4);
      return words.every((word) => text.includes(word));
    };
  };
  const due = (time: number, side: number): Filter => {
    const day = localDay(time);
    return (row) => (side < 0 ? (row.date('due') ?? day) < day : (row.date('due') ?? day) > day);
  };
  const { status = 'all', query, heading, parent, priority, due_before: before, due_after: after } = args;
  const filters: Filter[] = [];
  if (status !== 'all') filters.push(hasStatus(status, settings));
  if (priority) filters.push((row) => row.priority === priority);
  if (before !== undefined) filters.push(due(before, -1));
  if (after !== undefined) filters.push(due(after, 1));
  if (heading) filters.push(holding(heading, (row) => row.heading));
  if (query) filters.push(holding(query, (row) => row.text));
  if (parent)
    filters.push(
      /^\d+$/.test(parent) ? (row) => (row.parent?.line ?? 0) === Number(parent) : holding(parent, parentText),
    );
  return filters;
}

function hasStatus(status: string, settings: TaskSettings): Filter {
  if (status === 'todo' || status === 'open') return (row) => isOpen(row.status);
  if (!STATES.includes(status as State)) return (row) => row.task.status.toLowerCase() === status.toLowerCase();
  const symbol = settings.symbolOf(status as State);
  return (row) => row.status.state === status || row.task.status === symbol;
}
