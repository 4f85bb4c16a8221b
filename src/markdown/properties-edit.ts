import { isDeepStrictEqual } from 'node:util';
import { isSeq } from 'yaml';
import { GateError, invalidArgument } from '../base/errors';
import { LIMITS } from '../base/limits';
import { foldCase } from '../base/paths';
import { toNfc } from '../base/unicode';
import { missing, quote, shorten } from './choose';
import { findFrontmatter } from './frontmatter';
import { lineBreakAt, requireLines, textStart } from './lines';
import type { Span } from './note';
import { readYaml, type TextVisitor, type Yaml, YamlFault } from './yaml';
import { YamlEditor } from './yaml-editor';
import { isCollection } from './yaml-write';

export interface PropertyChanges {
  set?: Record<string, unknown>;
  /** For each list, an item or a list of items. Those already there are not added again. */
  add?: Record<string, unknown>;
  remove?: string[];
  /** For each list, an item or a list of items. Those that are not there are passed over. */
  removeItems?: Record<string, unknown>;
  /** Whether a name in `remove` that the note lacks is passed over, where it would be refused. */
  mayLack?: boolean;
}

/** Changes only the text of the named properties. The result is parsed again, and refused unless it reads as asked. */
export function editProperties(text: string, { removeItems, ...changes }: PropertyChanges): string {
  // Items go first, in a pass of their own, so that one call can take an item from a list and add another.
  return applyChanges(removeItems ? applyChanges(text, { removeItems }) : text, changes);
}

function applyChanges(text: string, changes: PropertyChanges): string {
  requireLines(text);
  const { set = {}, add = {}, remove = [], removeItems = {} } = asJson(changes);
  const lineBreak = lineBreakAt(text, 0);
  const top = textStart(text);
  const frontmatter = findFrontmatter(text);
  const span = frontmatter ?? { start: top, end: top };
  const { map, values, names } = readOrRefuse(text, span, 'The properties cannot be changed until they are mended');
  const source = text.slice(span.start, span.end);
  const editor = new YamlEditor(source, map, lineBreak);
  const nodes = new Map(names.map((name, i) => [name, map?.items[i]]));
  const expected = new Map(Object.entries(values));
  const claim = nameClaimer(names, [...[set, add, removeItems].flatMap(Object.keys), ...remove]);

  const assign = (name: string, value: unknown) => {
    const property = nodes.get(name);
    if (!property) editor.create(name, value);
    else if (!sameValue(values[name], value)) editor.set(property, value, values[name]);
    expected.set(name, value);
  };
  for (const [name, value] of Object.entries(set)) assign(claim(name), value);
  for (const [given, items] of Object.entries(add)) {
    const name = claim(given);
    const present = asList(name, expected.get(name));
    const fresh = newItems(name, present, Array.isArray(items) ? items : [items]);
    if (fresh.length === 0) continue;
    const node = nodes.get(name)?.value;
    if (isSeq(node)) {
      editor.append(node, fresh);
      expected.set(name, [...present, ...fresh]);
    } else assign(name, [...present, ...fresh]);
  }
  for (const [given, items] of Object.entries(removeItems)) {
    const name = claim(given);
    const present = asList(name, expected.get(name));
    const identity = (item: unknown): string => identityOf(name, typeof item === 'number' ? String(item) : item);
    const unwanted = new Set([items].flat().map(identity));
    const kept = present.filter((item) => !unwanted.has(identity(item)));
    if (kept.length < present.length) assign(name, kept);
  }
  for (const name of [...new Set(remove)].map(claim)) {
    const property = nodes.get(name);
    if (!property && changes.mayLack) continue;
    if (!property)
      throw missing(`The property ${quote(name)}`, 'properties', names, (other) => ({ property: shorten(other) }));
    editor.remove(property);
    expected.delete(name);
  }

  const yaml = editor.result();
  if (yaml === source) return text;
  const fence = frontmatter ? '' : `---${lineBreak}`;
  const result = text.slice(0, span.start) + fence + yaml + fence + text.slice(span.end);
  verify(result, expected);
  return result;
}

function asJson(changes: PropertyChanges): PropertyChanges {
  const check = (value: unknown, depth: number): void => {
    if (depth > LIMITS.nesting) throw invalidArgument(`Property values nest at most ${LIMITS.nesting} deep.`);
    if (typeof value === 'number' && !Number.isFinite(value)) throw invalidArgument('A number must be finite.');
    if (isCollection(value)) for (const item of Object.values(value)) check(item, depth + 1);
  };
  check(changes, 0);
  const json = JSON.stringify(changes);
  if (json.length > LIMITS.propertiesCharacters) {
    throw new GateError('too_large', `Properties hold at most ${LIMITS.propertiesCharacters} characters.`);
  }
  return JSON.parse(json) as PropertyChanges;
}

/**
 * Gives a name as the note spells it (NFD, or `Status` for `status`), and refuses one that is asked for twice. A call
 * that also `asked` for the note's own spelling means two properties, as when it sets one and removes the other.
 */
function nameClaimer(names: string[], asked: string[]): (given: string) => string {
  const [exact, named] = [new Set(names), new Set(asked)];
  const spellings = new Map(names.filter((name) => !named.has(name)).map((name) => [foldCase(name), name]));
  const claimed = new Set<string>();
  return (given) => {
    const name = exact.has(given) ? given : (spellings.get(foldCase(given)) ?? given);
    if (name === '' && !exact.has(name)) throw invalidArgument('A property needs a name.');
    if (claimed.has(name))
      throw invalidArgument(`Name the property ${quote(name)} in only one of set, add and remove.`);
    claimed.add(name);
    return name;
  };
}

export function asList(name: string, value: unknown): unknown[] {
  if (Array.isArray(value)) return value;
  if (isCollection(value)) throw invalidArgument(`The property ${quote(name)} is not a list. Use set to replace it.`);
  if (value === undefined || value === null || value === '') return [];
  return isTags(name) && typeof value === 'string' && !value.includes('{{')
    ? value.split(/[\s,]+/).filter(Boolean)
    : [value];
}

function newItems(name: string, present: unknown[], items: unknown[]): unknown[] {
  const seen = new Set(present.map((item) => identityOf(name, item)));
  return items.filter((item) => seen.size < seen.add(identityOf(name, item)).size);
}

/** Equal for items that count as one. Tags do so in any case, with or without their `#`. */
function identityOf(name: string, item: unknown): string {
  return isTags(name) && (typeof item === 'string' || typeof item === 'number')
    ? foldCase(String(item).replace(/^#/, ''))
    : toNfc(JSON.stringify(item));
}

function isTags(name: string): boolean {
  return name.toLowerCase() === 'tags';
}

function sameValue(a: unknown, b: unknown): boolean {
  return isDeepStrictEqual(JSON.parse(JSON.stringify([a])), JSON.parse(JSON.stringify([b])));
}

export function readOrRefuse(text: string, span: Span, refusal: string, visit?: TextVisitor): Yaml {
  try {
    return readYaml(text, span, visit);
  } catch (error) {
    throw error instanceof YamlFault ? invalidArgument(`${refusal}. ${error.message}.`) : error;
  }
}

function verify(result: string, expected: Map<string, unknown>): void {
  const span = findFrontmatter(result) ?? { start: 0, end: 0 };
  const actual = new Map(Object.entries(readOrRefuse(result, span, 'This change would break the properties').values));
  for (const name of new Set([...expected.keys(), ...actual.keys()])) {
    if (actual.has(name) === expected.has(name) && sameValue(actual.get(name), expected.get(name))) continue;
    throw invalidArgument(
      `This change would leave the property ${quote(name)} with a value that was not asked for, as happens when ` +
        'properties share a YAML anchor. Edit the properties as text instead.',
    );
  }
}
