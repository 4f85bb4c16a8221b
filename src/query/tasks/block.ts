// Runs a `tasks` block, and writes its answer as Markdown.
import { LIMITS } from '../../base/limits';
import { extensionOf } from '../../base/paths';
import type { Entry } from '../../index/entry';
import { itemText } from '../../markdown/inline-fields';
import type { ListItem } from '../../markdown/list-items';
import { localDay } from '../../markdown/tasks/days';
import { endOfFields, readFields, without, withoutTags } from '../../markdown/tasks/fields';
import type { TaskSettings } from '../../markdown/tasks/settings';
import type { Budget } from '../budget';
import { spellLink } from '../link-text';
import { oneLine, type Rendering, withRemarks } from '../markdown';
import { pick, type SortKey, sorter } from '../sort-key';
import { FIELD_LABELS, IGNORE_GLOBAL, orderOf, parseTaskQuery, type TaskQuery } from './parse';
import { urgency } from './properties';
import { prepareItems, type TaskRow, tasksIn } from './rows';
import { filterTasks, reversible, sortTasks, textKeys } from './select';
import { noteDefaults, statementsOf } from './statements';

/** The plugin sorts by these after those that a query names. */
const USUAL_ORDER = ['status.type', 'urgency', 'due', 'priority', 'path'];
const FIRST_HEADING_LEVEL = 4;

export interface TaskEnvironment {
  /** All that the caller can see. */
  files: readonly Entry[];
  settings: TaskSettings;
  now: number;
  budget: Budget;
}

/** The global query comes first, then the instructions in the properties of `note`, which holds the block. */
export async function renderTasks(source: string, note: Entry, environment: TaskEnvironment): Promise<Rendering> {
  const { settings, now, budget } = environment;
  const own = statementsOf(`${noteDefaults(note)}\n${source}`.trimStart(), settings, note);
  const global = own.some((line) => IGNORE_GLOBAL.test(line))
    ? []
    : statementsOf(settings.options.globalQuery, settings, note);
  const { rows } = await tasksIn(
    environment.files.filter(({ path }) => extensionOf(path) === 'md'),
    settings,
  );
  const query = await parseTaskQuery([...global, ...own], now, budget, () => Promise.resolve(rows));

  const today = localDay(now);
  const found = await filterTasks(rows, query.filters, budget);
  const orders = [...query.sorts, ...USUAL_ORDER.map((name) => orderOf(name, 'key'))];
  const total = Math.min(found.length, query.limit);
  const wanted = query.groups.length > 0 ? total : Math.min(total, LIMITS.renderedRows + 1);
  const sorted = (await sortTasks(found, orders, wanted, { today, budget })).slice(0, wanted);
  const list = new TaskList(query, environment, today);
  await list.addGroups(sorted, 0);

  const { size } = list.shown;
  const count = `${size < found.length ? `${size} of ` : ''}${found.length} task${found.length === 1 ? '' : 's'}`;
  const counts = query.layout.get('task count') !== false && !list.isCut && found.length > 0;
  const body = [...list.lines, ...(counts ? ['', count] : [])].join('\n');
  const markdown = withRemarks(body, list.isCut ? size : found.length, list.isCut ? total : found.length);
  return { markdown, shown: [...list.shown].map(({ entry }) => entry.path) };
}

class TaskList {
  readonly lines: string[] = [];
  readonly shown = new Set<TaskRow>();
  /** Whether there was more than a block shows. */
  isCut = false;
  private rows = 0;
  private characters = 0;

  constructor(
    private readonly query: TaskQuery,
    private readonly environment: TaskEnvironment,
    private readonly today: string,
  ) {}

  async addGroups(rows: TaskRow[], level: number): Promise<void> {
    const order = this.query.groups[level];
    if (!order) return this.addTasks(level > 0 ? rows.slice(0, this.query.groupLimit) : rows);
    const { budget } = this.environment;
    const keyOf = textKeys(budget);
    const groups = new Map<string, { key: SortKey; rows: TaskRow[] }>();
    await budget.each(rows, (row) => {
      for (const name of new Set(order.groups?.(row, this.today))) {
        const group = groups.get(name);
        if (group) group.rows.push(row);
        else
          groups.set(name, {
            key: keyOf(order.groupsByKey ? (order.key?.(row, this.today) ?? null) : name),
            rows: [row],
          });
      }
    });
    const column = { keys: [...groups.values()].map(({ key }) => key), descending: order.reverse };
    for (const [name, group] of pick(
      [...groups],
      await sorter(groups.size, [column], reversible, budget)(groups.size),
    )) {
      if (this.isFull()) return;
      const gap = this.lines.length === 0 || this.lines.at(-1) === '' ? [] : [''];
      if (name !== '')
        this.push(...gap, `${'#'.repeat(Math.min(6, FIRST_HEADING_LEVEL + level))} ${oneLine(name)}`, '');
      await this.addGroups(group.rows, level + 1);
    }
  }

  /** In a tree, a task brings all the items below it, and is itself left to a listed task above it. */
  private async addTasks(rows: TaskRow[]): Promise<void> {
    const isTree = this.query.layout.get('tree') === true;
    if (isTree) await prepareItems(rows);
    const listed = new Map(isTree ? rows.map((row) => [row.item, row]) : []);
    const isBelowListed = (item?: ListItem): boolean => !!item && (listed.has(item) || isBelowListed(item.parent));
    const addBelow = (item: ListItem | undefined, text: string, depth: number): void => {
      for (const child of item?.children ?? []) {
        if (this.isFull()) return;
        const box = child.task ? `[${child.task.status}] ` : '';
        this.addRow(`${'  '.repeat(depth)}- ${box}${oneLine(itemText(text, child))}`, listed.get(child));
        addBelow(child, text, depth + 1);
      }
    };
    for (const row of rows) {
      if (isTree && isBelowListed(row.parent)) continue;
      if (this.isFull()) return;
      this.addRow(this.lineOf(row), row);
      if (isTree) addBelow(row.item, row.entry.text, 1);
    }
  }

  /** Ends in the task's place, which `set_task` takes. */
  private lineOf(row: TaskRow): string {
    const { layout } = this.query;
    const { removeGlobalFilter, globalFilter } = this.environment.settings.options;
    const hidden = [...FIELD_LABELS].flatMap(([label, name]) => (layout.get(label) === false ? name : []));
    let text = row.text.slice(0, endOfFields(row.text));
    text = without(
      text,
      readFields(text).filter(({ name }) => hidden.includes(name)),
    );
    if (removeGlobalFilter)
      text = text
        .split(' ')
        .filter((word) => word !== globalFilter)
        .join(' ');
    if (layout.get('tags') === false) text = withoutTags(text);
    const score = layout.get('urgency') ? ` (urgency ${urgency(row, this.today).toFixed(2)})` : '';
    const link = spellLink(row.entry.path.replace(/\.md$/, ''), row.heading?.replace(/[[\]|#^]+/g, ' ').trim());
    const place = layout.get('backlink') === false ? '' : ` (${link}, line ${row.task.line})`;
    return `- [${row.task.status}] ${oneLine(text)}${score}${place}`;
  }

  private addRow(line: string, row: TaskRow | undefined): void {
    this.rows++;
    this.push(line);
    if (row) this.shown.add(row);
  }

  private push(...lines: string[]): void {
    this.lines.push(...lines);
    for (const line of lines) this.characters += line.length;
  }

  /** Ask only when there is something more to add. */
  private isFull(): boolean {
    return (this.isCut ||= this.rows >= LIMITS.renderedRows || this.characters >= LIMITS.renderedCharacters);
  }
}
