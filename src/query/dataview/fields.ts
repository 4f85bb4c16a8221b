import { append } from '../../base/lists';
import { runAtOnce, runPaced, type Steps } from '../../base/pace';
import { toNfc } from '../../base/unicode';
import { inlineFieldsOf, prepareDetails } from '../../index/details';
import type { Entry } from '../../index/entry';
import { listedUnder } from '../../markdown/frontmatter';
import type { InlineField } from '../../markdown/inline-fields';
import type { Note } from '../../markdown/note';
import type { Budget } from '../budget';
import type { Value } from '../values';
import { inlineValue, propertyValue } from './literals';
import { simpleName } from './values';

type Part = InlineField | { property: unknown };
type Table = ReadonlyMap<string, readonly Part[]>;

/** All that a note or list item says under one name, before it is typed. A lone, simple property stands for itself. */
type Written = readonly Part[] | string | number | boolean;

/** `null` for a note whose properties alone say everything, as most do. */
const tables = new WeakMap<Note, Table | null>();
const tags = new WeakMap<Note, readonly string[]>();

/** `undefined` when the note has no such field; `null` when it may have, in properties that cannot be read. */
export type Lookup = Written | null | undefined;

export function writtenField(entry: Entry, name: string): Lookup {
  const { properties, propertiesError } = entry.note;
  const missing = propertiesError === undefined ? undefined : null;
  const table = tableOf(entry);
  if (table) return table.get(name) ?? missing;
  if (!Object.hasOwn(properties, name)) return missing;
  const property = properties[name];
  return typeof property === 'object' ? [{ property }] : (property as Written);
}

export function fieldNames(entry: Entry): Iterable<string> {
  return tableOf(entry)?.keys() ?? Object.keys(entry.note.properties);
}

/** A name that is given several times has a list of values. */
export function fieldValue(written: Written, from: string, budget: Budget): Value {
  if (typeof written !== 'object') return propertyValue(written, from, budget);
  const typed = (each: Part) =>
    'property' in each ? propertyValue(each.property, from, budget) : inlineValue(each.value, from, budget);
  const [first] = written;
  budget.spend(written.length);
  return first && written.length === 1 ? typed(first) : written.map(typed);
}

/** Parses the fields of `entries` and sorts them by name, with pauses, so that no later look-up takes long. */
export async function prepareFields(entries: readonly Entry[]): Promise<void> {
  await prepareDetails(entries, false);
  function* tableAll(): Steps {
    for (const entry of entries) if (!tables.has(entry.note)) yield* makeTable(entry);
  }
  await runPaced(tableAll());
}

function tableOf(entry: Entry): Table | null {
  const table = tables.get(entry.note);
  return table === undefined ? runAtOnce(makeTable(entry)) : table;
}

function* makeTable(entry: Entry): Steps<Table | null> {
  const inline = inlineFieldsOf(entry);
  const properties = Object.entries(entry.note.properties);
  const isPlain = inline.length === 0 && properties.every(([key]) => simpleName(key) === key);
  const table = isPlain ? null : new Map<string, Part[]>();
  if (table) {
    for (const [key, property] of properties) append(table, toNfc(key), { property });
    for (const field of inline) yield append(table, field.key, field);
    const twins = new Map<string, Part[]>();
    for (const [key, written] of table) {
      const twin = simpleName(key);
      if (twin !== '' && !table.has(twin)) for (const each of written) yield append(twins, twin, each);
    }
    for (const [twin, written] of twins) yield void table.set(twin, written);
  }
  tables.set(entry.note, table);
  yield;
  return table;
}

/** The tags under `tags` and, for Dataview alone, `tag`. Without `#`. */
export function listedTags({ properties }: Note): string[] {
  return listedUnder(properties, /^tags?$/i)
    .flatMap((item) => toNfc(item).split(/[\s,]+/))
    .map((tag) => tag.replace(/^#/, ''))
    .filter(Boolean);
}

/** With `#`, in Dataview's order: those in the text, then those in the properties. */
export function explicitTags({ note, text }: Entry): readonly string[] {
  let known = tags.get(note);
  if (!known) {
    const listed = new Set(listedTags(note));
    const places = listed.size > 0 ? firstPlaces(text, note.bodyStart) : undefined;
    const inText = note.tags.filter((tag) => !listed.has(tag) || places?.has(tag));
    if (places) inText.sort((a, b) => (places.get(a) ?? text.length) - (places.get(b) ?? text.length));
    tags.set(note, (known = Array.from(new Set([...inText, ...listed]), (tag) => `#${tag}`)));
  }
  return known;
}

/** Where each word that follows a `#` first stands. */
function firstPlaces(text: string, from: number): Map<string, number> {
  const places = new Map<string, number>();
  for (const { 1: word = '', index } of text.slice(from).matchAll(/(?<!\S)#([\p{L}\p{N}_/-]+)/gu)) {
    if (!places.has(word)) places.set(word, index);
  }
  return places;
}
