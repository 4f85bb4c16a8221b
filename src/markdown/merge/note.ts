import { isDeepStrictEqual as isEqual } from 'node:util';
import { GateError } from '../../base/errors';
import type { Steps } from '../../base/pace';
import { extensionOf } from '../../base/paths';
import { checkCanvas } from '../canvas-check';
import { bodyStartOf, propertiesOf, readProperties } from '../frontmatter';
import { lineBreakAt, textStart } from '../lines';
import { editProperties } from '../properties-edit';
import { mergeCards } from './canvas';
import { MergeConflict, mergeLines, type Sides } from './lines';
import { mapSides, mergeMaps, valueOf, type Values } from './values';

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
  if (extensionOf(path) === 'canvas') return mark + (yield* mergeCanvas(sides));
  const merged = yield* mergeLines(sides);
  const values = extensionOf(path) === 'base' ? parsedSides(sides, yamlValues) : undefined;
  if (values && !isEqual(yamlValues(merged), yield* mergeMaps(values)))
    throw new MergeConflict(sides.current, sides.wanted);
  return mark + merged;
}

function* mergeCanvas(texts: Sides): Steps<string> {
  const byCard = yield* attempt(mergeCards(texts));
  if (byCard !== undefined) return byCard;
  const byLine = yield* mergeLines(texts);
  if (!(yield* attempt(checkCanvas(byLine))) && (yield* attempt(checkCanvas(texts.current))))
    throw new MergeConflict(texts.current, texts.wanted);
  return byLine;
}

function* mergeNote(texts: Sides): Steps<string> {
  const head = yield* mergeHead(mapSides(texts, (text) => text.slice(0, bodyStartOf(text))));
  const body = yield* mergeLines(mapSides(texts, (text) => text.slice(bodyStartOf(text))));
  const joint = head === '' || body === '' || head.endsWith('\n') ? '' : lineBreakAt(head, 0);
  const merged = head + joint + body;
  yield;
  // Rules that come to stand at the top would turn the text between them into properties.
  if (bodyStartOf(merged) !== head.length + joint.length) throw new MergeConflict(texts.current, texts.wanted);
  return merged;
}

/** A head is the properties with their `---` lines, or empty. */
function* mergeHead(heads: Sides): Steps<string> {
  const plain = mapSides(heads, (head) => head.replaceAll('\r', '').trimEnd());
  if (plain.wanted === plain.base || plain.wanted === plain.current) return heads.current;
  if (plain.current === plain.base) return heads.wanted;
  const conflict = new MergeConflict(heads.current, heads.wanted);
  const values = parsedSides(heads, propertiesOf);
  if (!values) throw conflict;
  const expected = yield* mergeMaps(values);
  const isRight = (head: string | undefined): head is string =>
    head !== undefined && bodyStartOf(head) === head.length && isEqual(propertiesOf(head), expected);

  // The lines carry the change's comments, quoting and order, so they serve wherever they mean the right thing.
  const byLine = yield* attempt(mergeLines(heads));
  if (isRight(byLine)) return byLine;
  const byKey = yield* attempt(withValues(heads.current, values.current, expected));
  if (!isRight(byKey) || isEqual(values.wanted, values.base)) throw conflict;
  return heads.wanted === '' && /^---\s*---\s*$/.test(byKey) ? '' : byKey;
}

function* withValues(head: string, held: Values, wanted: Values): Steps<string> {
  const changed = Object.entries(wanted).filter(([name, value]) => !isEqual(valueOf(held, name), value));
  const remove = Object.keys(held).filter((name) => !Object.hasOwn(wanted, name));
  yield;
  return editProperties(head, { set: Object.fromEntries(changed), remove });
}

function yamlValues(yaml: string): Values | undefined {
  const { values, error } = readProperties(yaml, { start: 0, end: yaml.length });
  return error === undefined ? values : undefined;
}

function parsedSides(texts: Sides, parse: (text: string) => Values | undefined): Sides<Values> | undefined {
  const { base, wanted, current } = mapSides(texts, parse);
  return base && wanted && current && { base, wanted, current };
}

function* attempt<Result>(steps: Steps<Result>): Steps<Result | undefined> {
  try {
    return yield* steps;
  } catch (error) {
    if (error instanceof MergeConflict || error instanceof GateError) return undefined;
    throw error;
  }
}
