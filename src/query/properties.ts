import { LIMITS } from '../base/limits';
import { foldCase } from '../base/paths';
import type { Entry } from '../index/entry';
import type { Note } from '../markdown/note';
import { COST, type Budget } from './budget';
import { parseDate } from './dates';
import { isWikilink, parseLink } from './link-text';
import { finite, isList, LinkValue, ObjectValue, TagValue, type Value } from './values';

/** A property's name, folded once rather than for every row. */
export interface PropertyName {
  written: string;
  folded: string;
}

export function propertyName(written: string): PropertyName {
  return { written, folded: foldCase(written) };
}

const INVALID = Symbol('invalid properties');
const COLUMNS_PER_QUERY = 8;
const NO_KEYS: ReadonlyMap<string, string> = new Map();
const respelledKeys = new WeakMap<Note, ReadonlyMap<string, string>>();

/** Those keys of a note that folding changes, by their folded form. */
function respelled(note: Note): ReadonlyMap<string, string> {
  let keys = respelledKeys.get(note);
  if (!keys) {
    const changed = Object.keys(note.properties).filter((key) => foldCase(key) !== key);
    keys = changed.length > 0 ? new Map(changed.map((key) => [foldCase(key), key])) : NO_KEYS;
    respelledKeys.set(note, keys);
  }
  return keys;
}

/** The note's own spelling of a property. Like Obsidian, this ignores letter case. */
export function keyIn(note: Note, { written, folded }: PropertyName): string | undefined {
  if (Object.hasOwn(note.properties, written)) return written;
  if (folded !== written && Object.hasOwn(note.properties, folded)) return folded;
  return respelled(note).get(folded);
}

/** The property as parsed; `null` when missing, `INVALID` when the note's properties cannot be read. */
function stored({ note }: Entry, name: PropertyName): unknown {
  const key = keyIn(note, name);
  if (key !== undefined) return note.properties[key];
  return note.propertiesError === undefined ? null : INVALID;
}

/** Turns the properties of notes into typed values, for one query. */
export class Properties {
  /** The notes that were asked for a property while their YAML is invalid. */
  readonly invalid = new Set<string>();
  private readonly textNames: Set<string>;
  private getters = 0;

  constructor(
    types: Readonly<Record<string, string>>,
    private readonly budget: Budget,
  ) {
    const names = Object.keys(types).filter((name) => types[name] === 'text' || types[name] === 'aliases');
    this.textNames = new Set(names.map(foldCase));
  }

  get(entry: Entry, name: PropertyName): Value {
    return this.typed(stored(entry, name), entry, name);
  }

  /** Like `get`, for a name that every row is asked for. To bound memory, only a query's first few names get a column. */
  getter(name: PropertyName): (entry: Entry) => Value {
    if (++this.getters > COLUMNS_PER_QUERY) return (entry) => this.get(entry, name);
    const column = PropertyColumn.of(name);
    return (entry) => this.typed(column.get(entry), entry, name);
  }

  all(entry: Entry): ObjectValue {
    const keys = Object.keys(entry.note.properties);
    this.budget.spend(keys.length * COST.link);
    return new ObjectValue(new Map(keys.map((key) => [key, this.get(entry, propertyName(key))])));
  }

  private typed(raw: unknown, entry: Entry, name: PropertyName): Value {
    if (raw === INVALID) this.invalid.add(entry.path);
    if (raw === INVALID || raw === null) return null;
    const value = this.convert(raw, entry, !this.textNames.has(name.folded), 0);
    return name.folded === 'tags' ? asTags(value) : value;
  }

  private convert(raw: unknown, entry: Entry, dates: boolean, depth: number): Value {
    if (typeof raw === 'string') return this.fromText(raw, entry, dates);
    if (typeof raw === 'number') return finite(raw);
    if (typeof raw === 'boolean') return raw;
    if (typeof raw !== 'object' || raw === null || depth >= LIMITS.nesting / 2) return null;
    const inner = (item: unknown) => {
      this.budget.spend(COST.call);
      return this.convert(item, entry, dates, depth + 1);
    };
    if (Array.isArray(raw)) return raw.map(inner);
    return new ObjectValue(new Map(Object.entries(raw).map(([key, item]) => [key, inner(item)])));
  }

  private fromText(text: string, entry: Entry, dates: boolean): Value {
    if (text.startsWith('[')) {
      this.budget.spend(COST.call + text.length / 4);
      return isWikilink(text) ? parseLink(text, entry.path) : (this.markdownLink(text, entry) ?? text);
    }
    if (!dates || text[4] !== '-') return text;
    this.budget.spend(COST.link);
    return parseDate(text) ?? text;
  }

  private markdownLink(text: string, entry: Entry): LinkValue | undefined {
    if (!text.endsWith(')')) return undefined;
    this.budget.spend(entry.note.links.length);
    const link = entry.note.links.find(
      ({ start, end }) => end - start === text.length && entry.text.startsWith(text, start),
    );
    return link && new LinkValue(link.target, entry.path, link.subpath, text.slice(1, text.indexOf('](')));
  }
}

function asTags(value: Value): Value {
  if (value === null) return null;
  const items = isList(value) ? value : typeof value === 'string' ? value.split(/[\s,]+/).filter(Boolean) : [value];
  return items.map((item) => (typeof item === 'string' ? new TagValue(item.replace(/^#/, '')) : item));
}

const KEPT_COLUMNS = 32;
const kept = new Map<string, WeakRef<PropertyColumn>>();

/**
 * One property's stored values side by side, by entry id. In a large vault, reaching into each note for a property
 * costs several misses of the processor's cache; this costs none. A slot is used only for the entry object that filled
 * it, so it is never stale, and a caller gets values only of entries that it can see.
 */
class PropertyColumn {
  private readonly entries: (Entry | undefined)[] = [];
  private readonly values: unknown[] = [];

  private constructor(private readonly name: PropertyName) {}

  /** Later queries share the column, unless the garbage collector has taken it. */
  static of(name: PropertyName): PropertyColumn {
    let column = kept.get(name.written)?.deref();
    if (!column) {
      if (kept.size >= KEPT_COLUMNS) kept.clear();
      kept.set(name.written, new WeakRef((column = new PropertyColumn(name))));
    }
    return column;
  }

  get(entry: Entry): unknown {
    const { id } = entry;
    if (id < 0) return stored(entry, this.name);
    if (this.entries[id] !== entry) {
      while (this.entries.length <= id) {
        this.entries.push(undefined);
        this.values.push(undefined);
      }
      this.entries[id] = entry;
      this.values[id] = stored(entry, this.name);
    }
    return this.values[id];
  }
}
