import { isDeepStrictEqual as isEqual } from 'node:util';
import { NOTHING, plainTextInSteps } from '../../base/bytes';
import { LIMITS } from '../../base/limits';
import { mapInSteps, runAtOnce, type Steps } from '../../base/pace';
import { extensionOf } from '../../base/paths';
import { bodyStartOf, propertiesOf } from '../frontmatter';
import { countBreaks, textStart } from '../lines';
import { bareLines, hunksOf, type Hunk } from './hunks';
import { byIdentity, valueOf, valueText } from './values';

const CONTEXT_LINES = 2;
/** Characters that one difference compares word by word. Further lines are marked whole, which bounds its time. */
const MOST_WORDWISE = 100_000;
/** How far ahead a removed line's rewritten form is looked for. */
const LOOK_AHEAD = 4;
/** Words, runs of spaces, and any other character by itself. Scripts without spaces go by the character. */
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{N}\p{M}]+| +|[^]/gu;

export type Mark = 'added' | 'removed';

/** Words, or one value of a property. Unmarked, it stays as it is. */
export interface Piece {
  text: string;
  mark?: Mark;
}

/** One line, or one property. With a mark, it is added or removed whole. */
export interface Row {
  pieces: Piece[];
  mark?: Mark;
  /** The property's name. */
  name?: string;
  /** The line's number in the new text, on the first row of each passage. */
  line?: number;
}

/** How two versions of a file differ, for a person to read. */
export interface Difference {
  properties: Row[];
  lines: Row[];
  /** What the rows cannot show. */
  remark?: string;
}

/** Nothing that differs is left out, but for line breaks and bytes that are not text, of which the remark tells. */
export function* differenceOf(path: string, before = NOTHING, after = NOTHING): Steps<Difference> {
  const remarked = (fact: string): Difference => {
    return { properties: [], lines: [], remark: `${fact}: ${before.length} bytes before, ${after.length} after.` };
  };
  if (before.equals(after)) return { properties: [], lines: [] };
  if (Math.max(before.length, after.length) > 2 * LIMITS.noteBytes) return remarked('Too large to show');
  const [old, fresh] = [yield* plainTextInSteps(before), yield* plainTextInSteps(after)];
  if (old === undefined || fresh === undefined) return remarked('Not text');
  const properties = extensionOf(path) === 'md' ? propertyRows(old, fresh) : undefined;
  const [from, to] = [old, fresh].map(properties ? bodyStartOf : textStart) as [number, number];
  const lines = yield* lineRows(old.slice(from), fresh.slice(to), 1 + countBreaks(fresh, 0, to));
  const isBlank = lines.length === 0 && !properties?.length;
  return { properties: properties ?? [], lines, remark: isBlank ? 'Only line breaks differ.' : undefined };
}

/** Undefined where values would not tell the whole of it: the YAML is broken, or its comments or spelling differ. */
function propertyRows(old: string, fresh: string): Row[] | undefined {
  const heads = [old, fresh].map((text) => text.slice(textStart(text), bodyStartOf(text)).replaceAll('\r', '').trim());
  if (heads[0] === heads[1]) return [];
  const [before, after] = heads.map(propertiesOf);
  if (!before || !after) return undefined;
  const [oldComments, newComments] = [before, after].map((values, side) =>
    (heads[side]?.match(/(?<=^|\s)#.*/g) ?? []).filter((found) => !JSON.stringify(values).includes(found.slice(0, -1))),
  );
  const rows = [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((name): Row[] => {
    const [was, is] = [valueOf(before, name), valueOf(after, name)];
    const mark = was === undefined ? 'added' : is === undefined ? 'removed' : undefined;
    return isEqual(was, is) ? [] : [{ name, mark, pieces: valuePieces(was, is) }];
  });
  return rows.length > 0 && isEqual(oldComments, newComments) ? rows : undefined;
}

function valuePieces(was: unknown, is: unknown): Piece[] {
  const [old, fresh] = [was, is].map((value) => [...byIdentity([value ?? []].flat())]) as [Items, Items];
  const texts = (items: Items): string[] => items.map(([, item]) => valueText(item));
  const ids = (items: Items): string[] => items.map(([id]) => id);
  return piecesOf(texts(old), texts(fresh), runAtOnce(hunksOf(ids(old), ids(fresh))));
}

type Items = [id: string, item: unknown][];

function* lineRows(old: string, fresh: string, firstLine: number): Steps<Row[]> {
  const [before, after] = [yield* bareLines(old), yield* bareLines(fresh)];
  const hunks = yield* hunksOf(before, after);
  const passages: Row[] = [];
  const budget = { characters: MOST_WORDWISE };
  let shown = -1;
  for (const [index, { start, end, from, to }] of hunks.entries()) {
    const [removed, added] = [before.slice(start, end), after.slice(from, to)];
    const first = Math.max(0, shown, from - CONTEXT_LINES);
    const last = Math.min(to + CONTEXT_LINES, hunks[index + 1]?.from ?? after.length);
    const changed = yield* changedRows(removed, added, budget);
    const rows = (yield* wholeRows(after.slice(first, from))).concat(changed, yield* wholeRows(after.slice(to, last)));
    if (first > shown) (rows[0] as Row).line = firstLine + first;
    for (const row of rows) passages.push(row);
    shown = last;
    yield;
  }
  return passages;
}

function* wholeRows(lines: string[], mark?: Mark): Steps<Row[]> {
  return yield* mapInSteps(lines, (text) => ({ mark, pieces: [{ text, mark }] }));
}

/** A line that was only reworded is one row. The others are removed or added whole. */
function* changedRows(removed: string[], added: string[], budget: { characters: number }): Steps<Row[]> {
  const rows: Row[] = [];
  let next = 0;
  for (const old of removed) {
    let row: Row | undefined;
    for (let at = next; !row && at < Math.min(added.length, next + LOOK_AHEAD); at++) {
      const fresh = added[at] as string;
      row = (budget.characters -= old.length + fresh.length) > 0 ? rewordedRow(old, fresh) : undefined;
      if (!row) continue;
      rows.push(...(yield* wholeRows(added.slice(next, at), 'added')));
      next = at + 1;
    }
    rows.push(...(row ? [row] : yield* wholeRows([old], 'removed')));
    yield;
  }
  return rows.concat(yield* wholeRows(added.slice(next), 'added'));
}

/** Undefined when too little of the line stays. */
function rewordedRow(old: string, fresh: string): Row | undefined {
  const [before, after] = [old.match(WORD) ?? [], fresh.match(WORD) ?? []];
  const hunks: Hunk[] = [];
  for (const hunk of runAtOnce(hunksOf(before, after))) {
    const last = hunks.at(-1);
    // Changed words with only a space between them read as one phrase.
    if (last && /^ +$/.test(before.slice(last.end, hunk.start).join(''))) [last.end, last.to] = [hunk.end, hunk.to];
    else hunks.push(hunk);
  }
  const pieces: Piece[] = [];
  for (const piece of piecesOf(before, after, hunks)) {
    const last = pieces.at(-1);
    if (last && last.mark === piece.mark) last.text += piece.text;
    else pieces.push(piece);
  }
  const kept = pieces.reduce((sum, { text, mark }) => sum + (mark ? 0 : text.length), 0);
  return kept * 3 > Math.min(old.length, fresh.length) ? { pieces } : undefined;
}

/** A piece for each item of both lists, with what was removed in front of what took its place. */
function piecesOf(before: string[], after: string[], hunks: Hunk[]): Piece[] {
  const marked = (texts: string[], mark?: Mark): Piece[] => texts.map((text) => ({ text, mark }));
  const pieces = hunks.flatMap(({ start, end, from, to }, index) => [
    ...marked(after.slice(hunks[index - 1]?.to ?? 0, from)),
    ...marked(before.slice(start, end), 'removed'),
    ...marked(after.slice(from, to), 'added'),
  ]);
  return [...pieces, ...marked(after.slice(hunks.at(-1)?.to ?? 0))];
}
