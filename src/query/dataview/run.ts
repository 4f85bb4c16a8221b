import { invalidArgument } from '../../base/errors';
import { LIMITS } from '../../base/limits';
import { prepareDetails } from '../../index/details';
import type { Entry } from '../../index/entry';
import { RowError } from '../errors';
import type { Rendering } from '../markdown';
import { toJson, type Json } from '../output';
import type { List, ObjectValue } from '../values';
import { Clauses } from './clauses';
import { Compiler } from './compile';
import { DataviewContext, type DataviewEnvironment } from './context';
import { fieldNames } from './fields';
import { ITEM_NAMES, type Item } from './list-item';
import { itemsOf, Page } from './page';
import { parseExpression, parseQuery } from './parse';
import { fieldsOf, Group, groupKeysOf, idOf, noteOf, originOf, TaskRow, type Row } from './rows';
import { checkRowCount, selectionOf } from './selection';
import { notesFrom } from './sources';
import { replySpelling, shownText } from './spelling';
import type { Expression, Query } from './syntax';
import { objectOf } from './values';

/** Rows are put in order this many at a time, until the page is full. */
const BATCH = 64;

/** A row of an answer. A task comes with the keys of its groups, the outermost first. */
export interface Result {
  cells: List;
  task?: { item: Item; row: ObjectValue };
}

/** A query that has run. Its rows are worked out as they are asked for. */
export interface Answer {
  query: DataviewContext;
  type: Query['type'];
  /** Empty but for a TABLE. */
  headers: string[];
  total: number;
  /** Visits the rows from `offset` on, for as long as `visit` gives true. */
  rows(offset: number, visit: (result: Result) => boolean): Promise<void>;
  /** The paths of the notes whose fields are in the rows visited so far. */
  shown: ReadonlySet<string>;
  warnings?: string[];
}

/** The same visible files and clock give the same answer. */
export async function runDataview(source: string, environment: DataviewEnvironment, self?: Entry): Promise<Answer> {
  const query = new DataviewContext(environment, self);
  const syntax = parseQuery(source, query);
  const compiler = new Compiler(query);
  const clauses = new Clauses(compiler, query);
  const steps = clauses.compile(syntax.clauses);
  const columns = syntax.columns.map((term) => ({ get: clauses.getter(term), mayFail: mayFail(term.expression) }));

  const notes = await notesFrom(syntax.source, query);
  // Queries that waited for the same pages all wake in one turn, whose time may be used up by now.
  if (query.budget.due(true)) await query.budget.pause();
  await prepare(notes, compiler, query, syntax.type === 'TASK');
  let selection = selectionOf(syntax.type === 'TASK' ? await tasksIn(notes, query) : notes);
  for (const { type, run } of steps) {
    query.showing = type === 'FLATTEN' || type === 'GROUP BY';
    selection = await run(selection);
  }
  query.showing = true;
  selection = await clauses.withoutFailures(
    selection,
    columns.flatMap(({ get, mayFail }) => (mayFail ? get : [])),
  );
  if (syntax.type === 'TASK' && steps.some(({ type }) => type === 'GROUP BY')) {
    selection = await clauses.ungroup(selection);
  }

  const showsId = syntax.showsId || (syntax.type === 'LIST' && columns.length === 0);
  const resultOf = (row: Row): Result => {
    const origin = originOf(row);
    if (origin instanceof TaskRow)
      return { cells: groupKeysOf(row), task: { item: origin.task, row: fieldsOf(row, query) } };
    return { cells: [...(showsId ? [idOf(row)] : []), ...columns.map(({ get }) => get(row) ?? null)] };
  };
  const rows: Answer['rows'] = async (offset, visit) => {
    let ordered: readonly Row[] = [];
    for (let at = offset; at < selection.length; at++) {
      if (at >= ordered.length) ordered = await selection.first(Math.min(selection.length, at * 2 + BATCH));
      query.budget.startRow();
      const row = ordered[at] as Row;
      addNotes(row, query);
      if (!visit(resultOf(row))) return;
      if (query.budget.due()) await query.budget.pause();
    }
  };
  await checkNames(syntax, compiler, query, selection.length === 0);
  return {
    query,
    type: syntax.type,
    headers: syntax.type === 'TABLE' ? headersOf(syntax, query) : [],
    total: selection.length,
    rows,
    shown: query.shown,
    get warnings() {
      return query.warnings.list((count) => `failed, which left out ${count} ${count === 1 ? 'row' : 'rows'}`);
    },
  };
}

/** One page of an answer as JSON. A task's row holds its path, line, status and text, then the keys of its groups. */
export async function pageOf(answer: Answer, offset: number, limit = Infinity): Promise<Json[][]> {
  const { budget } = answer.query;
  const spelling = replySpelling(answer.query);
  const rows: Json[][] = [];
  let used = 0;
  await answer.rows(offset, ({ cells, task }) => {
    const values = task ? [...taskCells(task.item), ...cells] : cells;
    const row = values.map((value) => toJson(value, budget, spelling));
    used += JSON.stringify(row).length + 1;
    return rows.push(row) < limit && used < LIMITS.pageCharacters;
  });
  return rows;
}

function taskCells(task: Item): List {
  return [task.entry.path, task.item.line, task.item.task?.status ?? '', task.text()];
}

/** What an inline expression in the note `self` shows. */
export async function runInline(source: string, environment: DataviewEnvironment, self: Entry): Promise<Rendering> {
  const query = new DataviewContext(environment, self);
  const compiler = new Compiler(query);
  const code = compiler.compile(parseExpression(source, query).expression);
  await query.pages();
  await prepare([self], compiler, query, false);
  query.budget.startRow();
  try {
    return { markdown: shownText(code.run(objectOf({})), query), shown: query.shown };
  } catch (error) {
    throw error instanceof RowError ? invalidArgument(`Cannot evaluate the expression: ${error.message}.`) : error;
  }
}

/** Does, with pauses, the parsing that a single row could otherwise need for many notes at once. */
async function prepare(
  notes: readonly Entry[],
  { takesWholeFile }: Compiler,
  query: DataviewContext,
  tasks: boolean,
): Promise<void> {
  const { members } = query;
  if (takesWholeFile || members.has('outlinks')) await query.prepareLinks();
  if (takesWholeFile) await prepareDetails(await query.longNotes(), true);
  if (!tasks && !members.has('tasks') && !members.has('lists')) return;
  // `this.file` or `link.file` may lead to any note, and a long one cannot be parsed within a row.
  const reached =
    members.has('inlinks') || members.has('outlinks')
      ? query.files
      : notes.concat(members.has('file') ? await query.longNotes() : []);
  await prepareDetails(members.has('lists') ? reached : reached.filter(({ note }) => note.tasks.length > 0), true);
}

async function tasksIn(notes: readonly Entry[], query: DataviewContext): Promise<Row[]> {
  const rows: Row[] = [];
  await query.budget.each(notes, (note) => {
    const page = new Page(note, query);
    for (const task of itemsOf(note, query, true)) rows.push(new TaskRow(task, page));
    checkRowCount(rows.length);
  });
  return rows;
}

/** A column that may fail is tried on every row, to count the rows. A plain field of the row or its `file` cannot. */
function mayFail(expression: Expression): boolean {
  if (expression.type !== 'index') return expression.type !== 'name' && expression.type !== 'literal';
  const { owner, key } = expression;
  return !(owner.type === 'name' && owner.name === 'file' && key.type === 'literal' && typeof key.value === 'string');
}

function addNotes(row: Row, query: DataviewContext): void {
  const origin = originOf(row);
  query.budget.spend(1);
  if (origin instanceof Group) for (const each of origin.rows) addNotes(each, query);
  else query.shown.add((noteOf(origin) as Entry).path);
}

function headersOf({ clauses, columns, showsId }: Query, { settings }: DataviewContext): string[] {
  const idNames = [settings.tableIdColumnName];
  for (const clause of clauses) {
    if (clause.type === 'GROUP BY') idNames.push(clause.term.name);
    if (clause.type === 'FLATTEN' && idNames.length > 1 && idNames.at(-1) === clause.term.name) idNames.pop();
  }
  return [...(showsId ? idNames.slice(-1) : []), ...columns.map(({ name }) => name)];
}

async function checkNames(
  { type, clauses }: Query,
  compiler: Compiler,
  query: DataviewContext,
  isEmpty: boolean,
): Promise<void> {
  const given = clauses.flatMap((clause) =>
    clause.type === 'FLATTEN' || clause.type === 'GROUP BY' ? clause.term : [],
  );
  const made = given.filter(({ expression, name }) => expression.type !== 'name' || expression.name !== name);
  const implicit = ['file', 'key', 'rows', ...made.map(({ name }) => name), ...(type === 'TASK' ? ITEM_NAMES : [])];
  const asked = [...compiler.asked].flatMap(([name, { found }]) => (found || implicit.includes(name) ? [] : name));
  const has = (name: string) => (entry: Entry) => (query.written(entry, name) ?? null) !== null;
  await query.warnings.checkNames(asked, await query.pages(), { has, of: fieldNames, implicit }, isEmpty);
}
