import { firstPassing } from '../../base/lists';
import { toNfc } from '../../base/unicode';
import type { Entry } from '../../index/entry';
import { itemFields, itemMarker, itemText, type InlineField } from '../../markdown/inline-fields';
import { countBreaks, lineStart } from '../../markdown/lines';
import type { ListItem } from '../../markdown/list-items';
import { COST } from '../budget';
import type { QueryContext } from '../context';
import { LazyObject, type List, type Value } from '../values';
import { fieldValue } from './fields';
import { TAG } from './literals';
import { fileLink, noteLink, objectOf, type Link } from './values';

const TAGS = new RegExp(TAG.source, 'g');

/** Each date of a task, and the inline fields that can give it. */
const TASK_DATES: ReadonlyMap<string, string[]> = new Map([
  ['created', ['created', 'ctime', 'cday']],
  ['due', ['due', 'duetime', 'dueday']],
  ['completion', ['completed', 'completion', 'comptime', 'compday']],
  ['start', ['start']],
  ['scheduled', ['scheduled']],
]);

/** A list item or task, with Dataview's implicit fields and its own inline fields. Its lines count from 0. */
export class Item extends LazyObject {
  private parsed?: InlineField[];

  constructor(
    readonly entry: Entry,
    readonly item: ListItem,
    readonly query: QueryContext,
  ) {
    super();
  }

  get(name: string): Value | undefined {
    const implicit = ITEM_FIELDS.get(name)?.(this);
    if (implicit !== undefined) return implicit;
    const fields = this.inlineFields();
    const dateKeys = this.item.task && TASK_DATES.get(name);
    const date = dateKeys?.map((wanted) => fields.find(({ key }) => key === wanted)).find(Boolean);
    const written = date ? [date] : fields.filter(({ key }) => key === name);
    return written.length > 0 ? fieldValue(written, this.entry.path, this.query.budget) : undefined;
  }

  names(): string[] {
    return [...ITEM_NAMES, ...this.inlineFields().map(({ key }) => key)];
  }

  text(): string {
    this.query.budget.spend(COST.call + (this.item.end - this.item.start) / 2);
    return toNfc(itemText(this.entry.text, this.item));
  }

  children(): Item[] {
    this.query.budget.spend(this.item.children.length * COST.call);
    return this.item.children.map((child) => new Item(this.entry, child, this.query));
  }

  inlineFields(): InlineField[] {
    if (!this.parsed) this.query.budget.spend(COST.link + (this.item.end - this.item.start) / 2);
    this.parsed ??= itemFields(this.entry.text, this.item);
    this.query.budget.spend(this.parsed.length);
    return this.parsed;
  }
}

type ItemField = (item: Item) => Value | undefined;

const ITEM_FIELDS: ReadonlyMap<string, ItemField> = new Map<string, ItemField>([
  ['text', (item) => item.text()],
  ['path', ({ entry }) => entry.path],
  ['line', ({ item }) => item.line - 1],
  ['lineCount', (item) => laterLines(item) + 1],
  ['symbol', ({ entry, item }) => itemMarker(entry.text, item)],
  ['link', link],
  ['section', section],
  ['tags', (item) => [...new Set(item.text().match(TAGS))].filter((tag) => tag !== '#')],
  ['list', ({ item }) => (item.listLine ?? 0) - 1],
  ['outlinks', outlinks],
  ['task', ({ item }) => item.task !== undefined],
  ['annotated', (item) => item.inlineFields().length > 0],
  ['parent', ({ item }) => item.parent && item.parent.line - 1],
  ['blockId', blockId],
  ['status', ({ item }) => item.task?.status],
  ['checked', ({ item }) => item.task && item.task.status !== ' '],
  ['completed', ({ item }) => item.task && isCompleted(item)],
  ['fullyCompleted', (item) => item.item.task && isFullyCompleted(item)],
  ['position', position],
  ['children', (item) => item.children()],
  // Older names, which queries still use.
  ['subtasks', (item) => item.children()],
  ['real', ({ item }) => item.task !== undefined],
  ['header', section],
]);

export const ITEM_NAMES = [...ITEM_FIELDS.keys(), ...TASK_DATES.keys()];

function isCompleted({ task }: ListItem): boolean {
  return !task || task.status === 'x' || task.status === 'X';
}

function isFullyCompleted(item: Item): boolean {
  return isCompleted(item.item) && item.children().every(isFullyCompleted);
}

function laterLines({ entry, item, query }: Item): number {
  query.budget.spendText(item.end - item.start);
  return countBreaks(entry.text, item.start, item.end);
}

function blockId(item: Item): string | undefined {
  const text = item.text();
  const mark = text.lastIndexOf('^');
  return mark >= 0 && /^\s?\^[a-z\d-]+$/i.test(text.slice(Math.max(0, mark - 1))) ? text.slice(mark + 1) : undefined;
}

function link(item: Item): Link {
  const id = blockId(item);
  return id === undefined ? section(item) : fileLink(item.entry, `^${id}`);
}

function section({ entry, item, query }: Item): Link {
  const { headings } = entry.note;
  const heading = headings[firstAfter(headings, item.line) - 1]?.text;
  query.budget.spend(COST.link + (heading?.length ?? 0));
  return fileLink(entry, heading);
}

function outlinks(item: Item): List {
  const { entry, query } = item;
  const { links } = entry.note;
  const { line } = item.item;
  const [start, end] = [firstAfter(links, line - 1), firstAfter(links, line + laterLines(item))];
  return query.graph.convert(entry, (each) => noteLink(entry, each), start, end);
}

function position(item: Item): Value {
  const { start, end, line } = item.item;
  const point = (offset: number, at: number) =>
    objectOf({ line: at - 1, col: offset - lineStart(item.entry.text, offset), offset });
  item.query.budget.spend(COST.link * 2);
  return objectOf({ start: point(start, line), end: point(end, line + laterLines(item)) });
}

/** The position of the first of `parts`, which are in the order of the text, that lies below `line`. */
function firstAfter(parts: readonly { line: number }[], line: number): number {
  return firstPassing(parts, (part) => part.line > line);
}
