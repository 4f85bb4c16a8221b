import { diffArrays } from 'diff';
import { mapInSteps, type Steps } from '../../base/pace';
import { nextLineStart } from '../lines';

/** The most differing items that one comparison looks for, and one between two anchors. They bound its time. */
const MOST_EDITS = 400;
const MOST_EDITS_BETWEEN = 50;
const LINES_BETWEEN_PAUSES = 1024;

type Item = string | number;
type Items = readonly Item[];

/** Items `start` up to `end` of the old list give way to items `from` up to `to` of the new one. */
export interface Hunk {
  start: number;
  end: number;
  from: number;
  to: number;
}

/**
 * Where two lists of lines or words differ, in order. Lists that differ widely are lined up on the items that each
 * holds once, and a stretch between those that still differs widely counts as one replacement.
 */
export function* hunksOf(old: readonly string[], fresh: readonly string[]): Steps<Hunk[]> {
  const whole = trimmed(old, fresh, { start: 0, end: old.length, from: 0, to: fresh.length });
  const [before, after] = whole.end - whole.start > LINES_BETWEEN_PAUSES ? yield* numbered(old, fresh) : [old, fresh];
  yield;
  const hunks = refined(before, after, whole, MOST_EDITS);
  if (hunks) return hunks;
  const gaps = yield* gapsBetweenAnchors(before, after, whole);
  return (yield* mapInSteps(gaps, (gap) => refined(before, after, gap, MOST_EDITS_BETWEEN) ?? gap)).flat();
}

/** The lines of a text, each with its line break. */
export function* linesOf(text: string): Steps<string[]> {
  const lines: string[] = [];
  for (let start = 0; start < text.length;) {
    if (lines.push(text.slice(start, (start = nextLineStart(text, start)))) % LINES_BETWEEN_PAUSES === 0) yield;
  }
  return lines;
}

/** The lines of a text without their breaks. */
export function* bareLines(text: string): Steps<string[]> {
  return yield* mapInSteps(yield* linesOf(text), withoutBreak);
}

export function withoutBreak(line: string): string {
  return line.endsWith('\n') ? line.slice(0, line.endsWith('\r\n') ? -2 : -1) : line;
}

/** The library cannot pause, and compares numbers several times quicker than lines. */
function* numbered(before: readonly string[], after: readonly string[]): Steps<[Items, Items]> {
  const numbers = new Map<string, number>();
  const numberOf = (item: string): number => numbers.get(item) ?? numbers.set(item, numbers.size).size - 1;
  return [yield* mapInSteps(before, numberOf), yield* mapInSteps(after, numberOf)];
}

function trimmed(before: Items, after: Items, { start, end, from, to }: Hunk): Hunk {
  for (; start < end && from < to && before[start] === after[from]; start++) from++;
  for (; start < end && from < to && before[end - 1] === after[to - 1]; end--) to--;
  return { start, end, from, to };
}

function refined(before: Items, after: Items, span: Hunk, most: number): Hunk[] | undefined {
  let { start, from } = span;
  const [removed, added] = [span.end - start, span.to - from];
  if (removed === 0 || added === 0) return removed === added ? [] : [span];
  if (Math.abs(removed - added) > most) return undefined;
  const parts = diffArrays(before.slice(start, span.end), after.slice(from, span.to), { maxEditLength: most });
  if (!parts) return undefined;
  const hunks: Hunk[] = [];
  let open: Hunk | undefined;
  for (const part of parts) {
    if (!part.added && !part.removed) open = undefined;
    else if (!open) hunks.push((open = { start, end: start, from, to: from }));
    if (!part.added) start += part.count;
    if (!part.removed) from += part.count;
    if (open) [open.end, open.to] = [start, from];
  }
  return hunks;
}

function* gapsBetweenAnchors(before: Items, after: Items, span: Hunk): Steps<Hunk[]> {
  const old = yield* singles(before, span.start, span.end);
  const fresh = yield* singles(after, span.from, span.to, old);
  const shared = [...old.keys()].filter((item) => fresh.has(item));
  yield;
  const parts = diffArrays(shared, [...fresh.keys()], { maxEditLength: MOST_EDITS }) ?? [];
  yield;
  const gaps: Hunk[] = [];
  let { start, from } = span;
  const close = (end: number, to: number): void => {
    if (start < end || from < to) gaps.push(trimmed(before, after, { start, end, from, to }));
    [start, from] = [end + 1, to + 1];
  };
  for (const { added, removed, value } of parts)
    for (const item of added || removed ? [] : value) close(old.get(item) as number, fresh.get(item) as number);
  close(span.end, span.to);
  return gaps;
}

/** The place of each item that occurs once in the range, and also in `among`. */
function* singles(items: Items, start: number, end: number, among?: Map<Item, number>): Steps<Map<Item, number>> {
  const places = new Map<Item, number>();
  for (let at = start; at < end; at++) {
    const item = items[at] as Item;
    if (!among || among.has(item)) places.set(item, places.has(item) ? -1 : at);
    if (at % LINES_BETWEEN_PAUSES === 0) yield;
  }
  for (const [item, at] of places) if (at < 0) places.delete(item);
  return places;
}
