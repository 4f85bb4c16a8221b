import { Pacer } from '../../base/pace';
import { isWithin, stemOf } from '../../base/paths';
import { listItemsOf, prepareDetails } from '../../index/details';
import type { Entry } from '../../index/entry';
import { lineStart } from '../../markdown/lines';
import type { ListItem } from '../../markdown/list-items';
import type { Note, Task } from '../../markdown/note';
import { dayIn } from '../../markdown/tasks/days';
import { BoardDates, dueAmidWords } from '../../markdown/tasks/due-dates';
import {
  type DateField,
  descriptionOf,
  type Priority,
  readFields,
  tagsIn,
  type Values,
  valuesOf,
} from '../../markdown/tasks/fields';
import type { Status, TaskSettings } from '../../markdown/tasks/settings';

/** Kept for as long as the note's text stays the same. */
const fieldValues = new WeakMap<Task, Values>();
const itemsByLine = new WeakMap<Note, Map<number, ListItem>>();

/** What the tasks of one note share. */
interface Source {
  entry: Entry;
  settings: TaskSettings;
  /** Whether due dates count that the Tasks plugin does not read. */
  anyDue: boolean;
  board?: BoardDates;
  /** The day in the note's name, where that counts as the scheduled date. */
  day?: string;
}

/** One task. Its line is parsed only as far as a query asks. */
export class TaskRow {
  readonly status: Status;

  constructor(
    private readonly source: Source,
    readonly task: Task,
    /** The nearest heading above it. */
    readonly heading: string | undefined,
  ) {
    this.status = source.settings.status(task.status);
  }

  get entry(): Entry {
    return this.source.entry;
  }

  /** Its line after the box. */
  get text(): string {
    return this.entry.text.slice(this.task.start, this.task.end).trim();
  }

  get values(): Values {
    let values = fieldValues.get(this.task);
    if (!values) fieldValues.set(this.task, (values = valuesOf(readFields(this.text))));
    return values;
  }

  get priority(): Priority {
    return (this.values.priority ?? 'none') as Priority;
  }

  /** Without its fields and the global filter. */
  get description(): string {
    return descriptionOf(this.text).replace(this.source.settings.options.globalFilter, '').trim();
  }

  get tags(): string[] {
    return tagsIn(this.text).filter((tag) => tag !== this.source.settings.options.globalFilter);
  }

  /** As YYYY-MM-DD, though not always of a day that exists. */
  date(name: DateField): string | undefined {
    const { values, source } = this;
    if (values[name] !== undefined) return values[name];
    if (name === 'scheduled') return (values.due ?? values.start) === undefined ? source.day : undefined;
    if (name !== 'due' || !source.anyDue) return undefined;
    return (source.board?.find(this.entry.text, this.task.start) ?? dueAmidWords(this.text))?.day;
  }

  /** Whether more than its marker, and the marks of a quote, stands before its box. */
  get isIndented(): boolean {
    const { text } = this.entry;
    return !/^(?:[ \t]*>)*(?:(?<=>) )?[^\s>]/.test(text.slice(lineStart(text, this.task.start), this.task.start));
  }

  /** Await `prepareItems` first. */
  get item(): ListItem | undefined {
    const { note } = this.entry;
    let items = itemsByLine.get(note);
    if (!items) itemsByLine.set(note, (items = new Map(listItemsOf(this.entry).map((item) => [item.line, item]))));
    return items.get(this.task.line);
  }

  /** The list item that it stands under. Await `prepareItems` first. */
  get parent(): ListItem | undefined {
    return this.isIndented ? this.item?.parent : undefined;
  }
}

/** Parses the lists of these tasks' notes with pauses. */
export function prepareItems(rows: readonly TaskRow[]): Promise<void> {
  return prepareDetails([...new Set(rows.map(({ entry }) => entry))], true);
}

export interface FoundTasks {
  rows: TaskRow[];
  /** Checkboxes that lack the global filter, and so are no tasks. */
  filteredOut: number;
}

/**
 * The tasks of `files`, in order.
 * @param boardDefaults Kanban's settings. With them, a card's date and a date amid a task's words count as due dates.
 */
export async function tasksIn(
  files: readonly Entry[],
  settings: TaskSettings,
  boardDefaults?: () => object,
): Promise<FoundTasks> {
  const { globalFilter } = settings.options;
  const found: FoundTasks = { rows: [], filteredOut: 0 };
  const pacer = new Pacer();
  let seen = 0;
  for (const entry of files) {
    const { text, note } = entry;
    if (note.tasks.length === 0) continue;
    const board = boardDefaults && BoardDates.of(text, note, boardDefaults);
    const source = { entry, settings, anyDue: !!boardDefaults, board, day: dayOfName(entry.path, settings) };
    let above = -1;
    for (const task of note.tasks) {
      while ((note.headings[above + 1]?.line ?? Infinity) < task.line) above++;
      if (globalFilter !== '' && !text.slice(task.start, task.end).includes(globalFilter)) found.filteredOut++;
      else found.rows.push(new TaskRow(source, task, above < 0 ? undefined : note.headings[above]?.text));
      if (++seen % 256 === 0 && pacer.due()) await pacer.pause();
    }
  }
  return found;
}

function dayOfName(path: string, { options }: TaskSettings): string | undefined {
  const { useFilenameAsScheduledDate, filenameAsDateFolders: folders, filenameAsScheduledDateFormat: format } = options;
  const counts = useFilenameAsScheduledDate && (folders.length === 0 || folders.some((one) => isWithin(path, one)));
  if (!counts) return undefined;
  const name = stemOf(path);
  const digits = /\d{4}-\d\d-\d\d/.exec(name) ?? /\d{8}/.exec(name);
  return (format === '' ? undefined : dayIn(name, [format])) ?? dayIn(digits?.[0] ?? '', ['YYYY-MM-DD', 'YYYYMMDD']);
}
