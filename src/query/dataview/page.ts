import { parentOf, shownName } from '../../base/paths';
import { listItemsOf } from '../../index/details';
import type { Entry } from '../../index/entry';
import { listedUnder } from '../../markdown/frontmatter';
import { COST } from '../budget';
import { parseDate, startOfDay } from '../dates';
import { DateValue, isList, LazyObject, type List, type Value } from '../values';
import { isPage, type DataviewContext } from './context';
import { explicitTags, fieldNames, fieldValue } from './fields';
import { Item } from './list-item';
import { propertyValue } from './literals';
import { pathOf } from './spelling';
import { fileLink, Link, noteLink } from './values';

/** A note: its properties and inline fields, and `file`. */
export class Page extends LazyObject {
  constructor(
    readonly entry: Entry,
    private readonly query: DataviewContext,
  ) {
    super();
  }

  /** A note that a value leads to, rather than one that is a row. */
  static reached(entry: Entry | undefined, query: DataviewContext): Page | null {
    return entry && isPage(entry) ? new Page(query.reading(entry), query) : null;
  }

  get(name: string): Value | undefined {
    const { entry, query } = this;
    if (name === 'file') return new File(entry, query);
    const written = query.written(entry, name);
    if (written === null) query.warnings.invalidYaml.add(entry.path);
    return written === null || written === undefined ? undefined : fieldValue(written, entry.path, query.budget);
  }

  names(): string[] {
    return ['file', ...fieldNames(this.entry)];
  }
}

class File extends LazyObject {
  constructor(
    private readonly entry: Entry,
    private readonly query: DataviewContext,
  ) {
    super();
  }

  get(name: string): Value | undefined {
    return FILE_FIELDS.get(name)?.(this.entry, this.query);
  }

  names(): Iterable<string> {
    return FILE_FIELDS.keys();
  }
}

type FileField = (entry: Entry, query: DataviewContext) => Value | undefined;

export const FILE_FIELDS: ReadonlyMap<string, FileField> = new Map<string, FileField>([
  ['path', ({ path }) => path],
  ['folder', ({ path }) => parentOf(path)],
  ['name', (entry, query) => query.nameOf(entry)],
  ['link', (entry) => fileLink(entry)],
  ['outlinks', outlinks],
  ['inlinks', inlinks],
  ['etags', (entry, { budget }) => budget.weigh(explicitTags(entry))],
  ['tags', tagsWithParents],
  ['aliases', (entry, { budget }) => budget.weigh(aliases(entry))],
  ['lists', (entry, query) => itemsOf(entry, query, false)],
  ['tasks', (entry, query) => itemsOf(entry, query, true)],
  ['ctime', ({ ctime }) => new DateValue(Math.floor(ctime), true)],
  ['cday', ({ ctime }) => startOfDay(ctime)],
  ['mtime', ({ mtime }) => new DateValue(Math.floor(mtime), true)],
  ['mday', ({ mtime }) => startOfDay(mtime)],
  ['size', ({ size }) => size],
  ['starred', (entry, query) => query.isBookmarked(entry)],
  ['frontmatter', ({ note }, { budget }) => propertyValue(note.properties, undefined, budget)],
  ['ext', ({ path }) => path.slice(path.lastIndexOf('.') + 1)],
  ['day', day],
]);

export function itemsOf(entry: Entry, query: DataviewContext, tasksOnly: boolean): Item[] {
  if (tasksOnly && entry.note.tasks.length === 0) return [];
  const items = listItemsOf(entry);
  query.budget.spend(items.length * 2);
  return (tasksOnly ? items.filter(({ task }) => task) : items).map((item) => new Item(entry, item, query));
}

function outlinks(entry: Entry, { graph }: DataviewContext): List {
  return graph.convert(entry, (link) => noteLink(entry, link));
}

/** A note that links to one of its own headings is among its inlinks. */
function inlinks(entry: Entry, { graph, budget }: DataviewContext): List {
  const sources = graph.sources(entry).filter(isPage);
  budget.spend((sources.length + entry.note.links.length) * 2);
  if (entry.note.links.some(({ target }) => target === '') && !sources.some(({ path }) => path === entry.path)) {
    sources.splice(sources.findLastIndex(({ path }) => path < entry.path) + 1, 0, entry);
  }
  return sources.map((source) => fileLink(source));
}

function tagsWithParents(entry: Entry, { budget }: DataviewContext): List {
  const tags = new Set<string>();
  for (const tag of explicitTags(entry)) {
    for (let end = tag.length; end > 0; end = tag.lastIndexOf('/', end - 1)) {
      budget.spendText(end + 8);
      tags.add(tag.slice(0, end));
    }
  }
  return [...tags];
}

/** One text may hold several, with commas between them. */
function aliases({ note: { properties } }: Entry): string[] {
  const keys = Object.keys(properties).filter((key) => /^alias(es)?$/i.test(key));
  const listed = keys.flatMap((key) => {
    const items = listedUnder({ key: properties[key] }, /key/);
    return Array.isArray(properties[key]) ? items : items.flatMap((item) => item.split(','));
  });
  return [...new Set(listed.map((alias) => alias.trim()).filter(Boolean))];
}

/** From a field named `date` or `day`, or else from the note's name. */
function day(entry: Entry, query: DataviewContext): DateValue | undefined {
  query.budget.spend(COST.link);
  for (const name of fieldNames(entry)) {
    query.budget.spend(1);
    if (name.length > 4 || !/^da(te|y)$/i.test(name)) continue;
    const value = new Page(entry, query).get(name) ?? null;
    const first = isList(value) ? value[0] : value;
    if (first instanceof DateValue) return first;
    const named =
      value instanceof Link && [pathOf(value, query), value.subpath, value.display].map(dateIn).find(Boolean);
    if (named) return named;
  }
  return dateIn(shownName(entry.path));
}

function dateIn(text = ''): DateValue | undefined {
  const match = /(\d{4})-(\d\d)-(\d\d)/.exec(text) ?? /(\d{4})(\d\d)(\d\d)/.exec(text);
  return match ? parseDate(match.slice(1).join('-')) : undefined;
}
