import { invalidArgument } from '../../base/errors';
import { lineBreakAt, lineStart, nextLineStart, splice, trimmedEnd } from '../lines';
import type { Task } from '../note';
import { dayOf, isoDay } from './days';
import { type BoardDates, dueAmidWords } from './due-dates';
import { endOfFields, type FieldName, type Format, readFields, valuesOf, withField, without } from './fields';
import { nextDay, parseRecurrence } from './recurrence';
import type { Status, TaskSettings } from './settings';

export interface TaskChange {
  /** The new character in the box. */
  symbol?: string;
  /** New values; an undefined one removes its field. */
  fields: ReadonlyMap<FieldName, string | undefined>;
}

export interface TaskContext {
  settings: TaskSettings;
  /** As YYYY-MM-DD. */
  today: string;
  board?: BoardDates;
}

export interface TaskLine {
  line: number;
  status: string;
  text: string;
}

export interface EditedTask {
  /** The whole note. */
  text: string;
  /** Absent when the task asked to be deleted once done. */
  task?: TaskLine;
  next?: TaskLine;
  notice?: string;
}

type Line = Omit<TaskLine, 'line'>;

/** What a change of status makes of a task's line. */
interface Outcome {
  changed?: Line;
  next?: Line;
  notice?: string;
}

/** Changes one task as the Tasks plugin would, except that what the change does not concern stays as it was written. */
export function editTask(note: string, task: Task, change: TaskChange, context: TaskContext): EditedTask {
  const { settings, board } = context;
  const { options } = settings;
  const fields = new Map(change.fields);
  // The task's text starts with the space after its box, so that a field can follow an empty one.
  const start = note.lastIndexOf(']', task.start - 1) + 1;
  const loose = fields.has('due') ? looseDue(note, { ...task, start }, board) : undefined;
  if (loose) {
    const day = fields.get('due');
    const edited = day === undefined ? without(note, [loose]) : splice(note, [{ ...loose, text: loose.rewrite(day) }]);
    const end = loose.start < task.end ? task.end + edited.length - note.length : task.end;
    fields.delete('due');
    return editTask(edited, { ...task, start: Math.min(task.start, end), end }, { ...change, fields }, context);
  }

  let text = note.slice(start, task.end);
  const written = readFields(text);
  const format = settings.hasPlugin ? options.taskFormat : (written[0]?.format ?? options.taskFormat);
  const due = fields.get('due');
  if (board && due !== undefined && valuesOf(written).due === undefined) {
    // Before the fields, which count only at the end of the line.
    const at = written[0] ? trimmedEnd(text, 0, written[0].start) : endOfFields(text);
    text = splice(text, [{ start: at, end: at, text: ` ${board.write(due)}` }]);
    fields.delete('due');
  }
  for (const [name, value] of fields) text = withField(text, name, value, format);

  const { changed, next, notice } = withStatus({ status: task.status, text }, change, format, context);
  const ordered = (options.recurrenceOnNextLine ? [changed, next] : [next, changed]).filter((line) => !!line);
  const first = lineStart(note, start);
  const marker = note.slice(first, start - task.status.length - 2);
  const replacement = ordered.map((line) => `${marker}[${line.status}]${line.text}`).join(lineBreakAt(note, start));
  const placed = (line: Line | undefined): TaskLine | undefined =>
    line && { line: task.line + ordered.indexOf(line), status: line.status, text: line.text.trim() };
  const end = ordered.length === 0 ? nextLineStart(note, task.end) : task.end;
  return {
    text: splice(note, [{ start: first, end, text: replacement }]),
    task: placed(changed),
    next: placed(next),
    notice,
  };
}

/** The task's due date with its place in the note, where that date is no field of the Tasks plugin. */
function looseDue(note: string, { start, end }: Task, board: BoardDates | undefined) {
  const text = note.slice(start, end);
  if (valuesOf(readFields(text)).due !== undefined) return undefined;
  const amid = dueAmidWords(text);
  return board?.find(note, start) ?? (amid && { ...amid, start: start + amid.start, end: start + amid.end });
}

/** Entering or leaving done or cancelled sets or removes that date. Only entering done makes the next occurrence. */
function withStatus(line: Line, { symbol, fields }: TaskChange, format: Format, context: TaskContext): Outcome {
  const { settings, today } = context;
  const { options, hasPlugin } = settings;
  const [before, after] = [settings.status(line.status), settings.status(symbol ?? line.status)];
  const { recurrence, onCompletion } = valuesOf(readFields(line.text));
  const completes = after.state === 'done' && before.state !== 'done';
  const changed = { status: after.symbol, text: line.text };
  if (before.symbol === after.symbol) return { changed };
  if (!hasPlugin || !line.text.includes(options.globalFilter)) {
    const cause = hasPlugin ? "it lacks the Tasks plugin's global filter" : 'the Tasks plugin is not installed';
    return completes && recurrence !== undefined ? { changed, ...doesNotRecur(cause) } : { changed };
  }
  const stamps = { cancelled: options.setCancelledDate, done: options.setDoneDate };
  for (const name of ['cancelled', 'done'] as const) {
    if (fields.has(name) || (before.state === name && after.state === name)) continue;
    changed.text = withField(changed.text, name, after.state === name && stamps[name] ? today : undefined, format);
  }
  const repeats = completes && recurrence !== undefined;
  const outcome = repeats ? nextOccurrence(changed.text, after, format, context, fields.get('done')) : {};
  if (!completes || onCompletion?.toLowerCase() !== 'delete') return { changed, ...outcome };
  return { ...outcome, notice: `Its line was removed, as it asks to be once done. ${outcome.notice ?? ''}`.trim() };
}

function doesNotRecur(cause: string): Outcome {
  return { notice: `The task does not recur, as ${cause}.` };
}

/** The first of a task's dates moves to the rule's next day, and the others keep their distance from it. */
function nextOccurrence(
  done: string,
  status: Status,
  format: Format,
  context: TaskContext,
  doneOn = context.today,
): Outcome {
  const { settings, today } = context;
  const { removeScheduledDateOnRecurrence: dropsScheduled, setCreatedDate } = settings.options;
  const values = valuesOf(readFields(done));
  const recurrence = parseRecurrence(values.recurrence);
  if (!recurrence) return doesNotRecur('its rule is not of a form such as "every 2 weeks on Monday"');

  const names = dropsScheduled ? (['due', 'start', 'scheduled'] as const) : (['due', 'scheduled', 'start'] as const);
  const dates = names.flatMap((name) => (values[name] === undefined ? [] : [{ name, day: dayOf(values[name]) }]));
  const invalid = dates.find(({ day }) => !day.isValid());
  if (invalid)
    throw invalidArgument(`The task cannot recur, as its ${invalid.name} date does not exist. Give a real one.`);

  // The block id stays with the finished task. Spaces at the end are a line break.
  let text = done.slice(0, endOfFields(done)) + done.slice(trimmedEnd(done, 0, done.length));
  const reference = dates[0]?.day;
  if (reference) {
    const next = nextDay(recurrence, recurrence.whenDone ? dayOf(doneOn) : reference);
    if (!next || !(next.year() < 9999)) return doesNotRecur('its rule names no later day');
    for (const { name, day } of dates) {
      const isDropped = name === 'scheduled' && dropsScheduled && dates.length > 1;
      const moved = isoDay(day.clone().add(next.diff(reference, 'days'), 'days'));
      text = withField(text, name, isDropped ? undefined : moved, format);
    }
  }
  for (const name of ['id', 'dependsOn', 'cancelled', 'done'] as const) text = withField(text, name, undefined, format);
  text = withField(text, 'created', setCreatedDate ? today : undefined, format);
  return { next: { status: settings.symbolAfter(status), text } };
}
