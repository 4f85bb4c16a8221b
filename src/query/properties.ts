import { LIMITS } from '../base/limits';
import { foldCase } from '../base/paths';
import type { Entry } from '../index/entry';
import type { Note } from '../markdown/note';
import { COST, type Budget } from './budget';
import { Column, COLUMNS_PER_QUERY } from './column';
import { parseDate } from './dates';
import { isWikilink, parseLink } from './link-text';
import { finite, isList, ObjectValue, TagValue, type Value } from './values';
import type { Warnings } from './warnings';

/** A property's name, folded once rather than for every row. */
export interface PropertyName {
  written: string;
  folded: string;
}

export function propertyName(written: string): PropertyName {
  return { written, folded: foldCase(written) };
}

const INVALID = Symbol('invalid properties');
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

/** A column outlives its query. A closure made inside `Properties` would keep that query in memory. */
function columnReader(name: PropertyName): (entry: Entry) => unknown {
  return (entry) => stored(entry, name);
}

/** Turns the properties of notes into typed values, for one query. */
export class Properties {
  private readonly textNames: Set<string>;
  private readonly asked: string[] = [];

  constructor(
    types: Readonly<Record<string, string>>,
    private readonly budget: Budget,
    private readonly warnings: Warnings,
    private readonly onValue: (entry: Entry) => void,
  ) {
    const names = Object.keys(types).filter((name) => types[name] === 'text' || types[name] === 'aliases');
    this.textNames = new Set(names.map(foldCase));
  }

  get(entry: Entry, name: PropertyName): Value {
    return this.typed(stored(entry, name), entry, name);
  }

  /** Like `get`, for a name that the query spells out, and that every row may be asked for. */
  getter(name: PropertyName): (entry: Entry) => Value {
    if (this.asked.push(name.written) > COLUMNS_PER_QUERY) return (entry) => this.get(entry, name);
    const column = Column.of(`property ${name.written}`, columnReader(name));
    return (entry) => this.typed(column.get(entry), entry, name);
  }

  /** Warns of the names given to `getter` that look misspelled. */
  checkNames(files: readonly Entry[], isEmpty: boolean): Promise<void> {
    const has = (written: string) => {
      const name = propertyName(written);
      return ({ note }: Entry) => keyIn(note, name) !== undefined;
    };
    return this.warnings.checkNames(
      this.asked,
      files,
      { has, of: ({ note }) => Object.keys(note.properties) },
      isEmpty,
    );
  }

  all(entry: Entry): ObjectValue {
    const keys = Object.keys(entry.note.properties);
    this.budget.spend(keys.length * COST.link);
    return new ObjectValue(new Map(keys.map((key) => [key, this.get(entry, propertyName(key))])));
  }

  private typed(raw: unknown, entry: Entry, name: PropertyName): Value {
    if (raw === INVALID) this.warnings.invalidYaml.add(entry.path);
    if (raw === INVALID || raw === null) return null;
    this.onValue(entry);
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
      return isWikilink(text) ? parseLink(text, entry.path) : text;
    }
    if (!dates || text[4] !== '-') return text;
    this.budget.spend(COST.link);
    return parseDate(text) ?? text;
  }
}

function asTags(value: Value): Value {
  if (value === null) return null;
  const items = isList(value) ? value : typeof value === 'string' ? value.split(/[\s,]+/).filter(Boolean) : [value];
  return items.map((item) => (typeof item === 'string' ? new TagValue(item.replace(/^#/, '')) : item));
}
