import { isDeepStrictEqual as isEqual } from 'node:util';
import { GateError } from '../../base/errors';
import { runAtOnce, type Steps } from '../../base/pace';
import { extensionOf } from '../../base/paths';
import { checkCanvas } from '../canvas';
import { bodyStartOf, propertiesOf, readProperties } from '../frontmatter';
import { lineBreakAt, textStart } from '../lines';
import { editProperties } from '../properties-edit';
import { isCollection } from '../yaml-write';
import { mergeCards } from './canvas';
import { MergeConflict, mergeLines, type Sides } from './lines';

type Values = Record<string, unknown>;

/**
 * Makes a change in a file that has changed since, or throws a `MergeConflict`. A note's properties merge by key and
 * list item, and its text by line. A canvas merges by card where it can. Other files merge by line, and a base must
 * then hold the values of both sides.
 */
export function* mergeFile(path: string, texts: Sides): Steps<string> {
  if (texts.current === texts.base) return texts.wanted;
  const mark = texts.current.slice(0, textStart(texts.current));
  const sides = mapSides(texts, (text) => text.slice(textStart(text)));
  if (extensionOf(path) === 'md') return mark + (yield* mergeNote(sides));
  if (extensionOf(path) === 'canvas') return mark + mergeCanvas(sides);
  const merged = yield* mergeLines(sides);
  const values = extensionOf(path) === 'base' ? parsedSides(sides, yamlValues) : undefined;
  if (values && !isEqual(yamlValues(merged), mergeMaps(values))) throw new MergeConflict(sides.current, sides.wanted);
  return mark + merged;
}

function mergeCanvas(texts: Sides): string {
  const merged = attempt(() => mergeCards(texts, mergeMaps)) ?? runAtOnce(mergeLines(texts));
  const isValid = (json: string): boolean => attempt(() => (checkCanvas(json), json)) !== undefined;
  if (!isValid(merged) && isValid(texts.current)) throw new MergeConflict(texts.current, texts.wanted);
  return merged;
}

function* mergeNote(texts: Sides): Steps<string> {
  const head = mergeHead(mapSides(texts, (text) => text.slice(0, bodyStartOf(text))));
  const body = yield* mergeLines(mapSides(texts, (text) => text.slice(bodyStartOf(text))));
  const joint = head === '' || body === '' || head.endsWith('\n') ? '' : lineBreakAt(head, 0);
  const merged = head + joint + body;
  yield;
  // Rules that come to stand at the top would turn the text between them into properties.
  if (bodyStartOf(merged) !== head.length + joint.length) throw new MergeConflict(texts.current, texts.wanted);
  return merged;
}

/** A head is the properties with their `---` lines, or empty. */
function mergeHead(heads: Sides): string {
  const plain = mapSides(heads, (head) => head.replaceAll('\r', '').trimEnd());
  if (plain.wanted === plain.base || plain.wanted === plain.current) return heads.current;
  if (plain.current === plain.base) return heads.wanted;
  const conflict = new MergeConflict(heads.current, heads.wanted);
  const values = parsedSides(heads, propertiesOf);
  if (!values) throw conflict;
  const expected = mergeMaps(values);
  const isRight = (head: string | undefined): head is string =>
    head !== undefined && bodyStartOf(head) === head.length && isEqual(propertiesOf(head), expected);

  // The lines carry the change's comments, quoting and order, so they serve wherever they mean the right thing.
  const byLine = attempt(() => runAtOnce(mergeLines(heads)));
  if (isRight(byLine)) return byLine;
  const changed = Object.entries(expected).filter(([name, value]) => !isEqual(valueOf(values.current, name), value));
  const remove = Object.keys(values.current).filter((name) => !Object.hasOwn(expected, name));
  const byKey = attempt(() => editProperties(heads.current, { set: Object.fromEntries(changed), remove }));
  if (!isRight(byKey) || isEqual(values.wanted, values.base)) throw conflict;
  return heads.wanted === '' && /^---\s*---\s*$/.test(byKey) ? '' : byKey;
}

/** `property` is the top-level name, once inside one. */
function mergeMaps(maps: Sides<Values>, property?: string): Values {
  const names = new Set([...Object.keys(maps.current), ...Object.keys(maps.wanted)]);
  const merged = [...names].map((name): [string, unknown] => {
    const values = mapSides(maps, (map) => valueOf(map, name));
    return [name, mergeValue(values, property ?? name)];
  });
  return Object.fromEntries(merged.filter(([, value]) => value !== undefined));
}

/** Undefined stands for an absent property. */
function mergeValue(values: Sides<unknown>, property: string): unknown {
  const { base, wanted, current } = values;
  if (isEqual(wanted, base) || isEqual(wanted, current)) return current;
  if (isEqual(current, base)) return wanted;
  if (isMap(wanted) && isMap(current)) return mergeMaps({ base: isMap(base) ? base : {}, wanted, current }, property);
  const all = [base, wanted, current];
  const isList = (all.some(Array.isArray) || /^(?:tags|aliases|cssclasses)$/i.test(property)) && !all.some(isMap);
  const items = isList ? mergeItems(mapSides(values, (value) => [value ?? []].flat())) : undefined;
  if (!items) throw new MergeConflict(valueText(current), valueText(wanted), property);
  return items.length === 0 && (wanted === undefined || current === undefined) ? undefined : items;
}

/** Undefined when the change reorders the list, or both sides rewrote an item that has parts of its own. */
function mergeItems(lists: Sides<unknown[]>): unknown[] | undefined {
  const { base, wanted, current } = mapSides(lists, byIdentity);
  const shared = (list: Map<string, unknown>, other: Map<string, unknown>): string[] =>
    [...list.keys()].filter((id) => other.has(id));
  if (!isEqual(shared(base, wanted), shared(wanted, base))) return undefined;
  if ([...base].some(([id, item]) => isCollection(item) && !wanted.has(id) && !current.has(id))) return undefined;

  // A new item goes in front of the one that follows it in the change, or else at the end.
  const inFront = new Map<string, unknown[]>();
  const waiting: unknown[] = [];
  for (const [id, item] of wanted) {
    if (current.has(id)) inFront.set(id, waiting.splice(0));
    else if (!base.has(id)) waiting.push(item);
  }
  const kept = [...current].filter(([id]) => wanted.has(id) || !base.has(id));
  return [...kept.flatMap(([id, item]) => [...(inFront.get(id) ?? []), item]), ...waiting];
}

/** Each item under a key that tells it from an equal one earlier in the list. */
export function byIdentity(items: unknown[]): Map<string, unknown> {
  const counts = new Map<string, number>();
  return new Map(
    items.map((item) => {
      const json = JSON.stringify(item);
      counts.set(json, (counts.get(json) ?? 0) + 1);
      return [`${counts.get(json)} ${json}`, item];
    }),
  );
}

/** A property's value as a person reads it. */
export function valueText(value: unknown): string {
  if (Array.isArray(value)) return value.map(valueText).join(', ');
  return typeof value === 'string' ? value : value === undefined || value === null ? '' : JSON.stringify(value);
}

function yamlValues(yaml: string): Values | undefined {
  const { values, error } = readProperties(yaml, { start: 0, end: yaml.length });
  return error === undefined ? values : undefined;
}

function parsedSides(texts: Sides, parse: (text: string) => Values | undefined): Sides<Values> | undefined {
  const { base, wanted, current } = mapSides(texts, parse);
  return base && wanted && current && { base, wanted, current };
}

function attempt(work: () => string | undefined): string | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof MergeConflict || error instanceof GateError) return undefined;
    throw error;
  }
}

function mapSides<From, To>({ base, wanted, current }: Sides<From>, map: (value: From) => To): Sides<To> {
  return { base: map(base), wanted: map(wanted), current: map(current) };
}

export function valueOf(values: Values, name: string): unknown {
  return Object.hasOwn(values, name) ? values[name] : undefined;
}

function isMap(value: unknown): value is Values {
  return isCollection(value) && !Array.isArray(value);
}
