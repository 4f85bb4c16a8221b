import { diffArrays } from 'diff';
import { isInCharacter, revisionOf, sharedEnd, sharedStart } from '../base/bytes';
import type { Steps } from '../base/pace';
import { linesOf } from '../markdown/merge/hunks';
import type { Gap, Step } from './change';

/*
 * The journal keeps an update to a long note abridged: `before` and `after` hold the changed stretches, each with the
 * text around it, and `gaps` says where unchanged text was left out. Undo takes that text from the note itself.
 */

type Update = Step & { kind: 'update' };

/** A note of up to this size is kept whole. */
const WHOLE_BYTES = 8192;
/** Kept on both sides of a changed stretch, and at the start of the note. */
const CONTEXT = 2048;
/** Bounds the time that it takes to find the changed stretches: lines times edits. */
const MOST_COMPARISONS = 5_000_000;
const MOST_LINES = 200_000;
const NEWLINE = 10;

export function* abridge(step: Update): Steps<Update> {
  const { before, after } = step;
  if (step.gaps || Math.min(before.length, after.length) <= WHOLE_BYTES) return step;
  const gaps: Gap[] = [];
  const [old, fresh]: [Buffer[], Buffer[]] = [[], []];
  let [from, to, omitted] = [0, 0, 0];
  const properties = before.toString('latin1', 0, 6).includes('---') ? before.indexOf('\n---', 3) : -1;
  // Properties that the change touches are kept whole, as they are merged by key.
  const least = sharedStart(before, after) <= properties ? properties : 0;
  for (const [beforeAt, afterAt, length] of yield* sharedStretches(before, after)) {
    yield;
    const isLast = beforeAt + length === before.length && afterAt + length === after.length;
    const start = breakAfter(before, Math.max(beforeAt, least) + CONTEXT);
    const end = isLast ? before.length : breakAfter(before, beforeAt + length - CONTEXT * 1.5);
    if (end - start < CONTEXT) continue;
    const shift = afterAt - beforeAt;
    old.push(before.subarray(from, start));
    fresh.push(after.subarray(to, start + shift));
    gaps.push([start - omitted, start + shift - omitted, end - start, countLines(before.subarray(start, end))]);
    [from, to, omitted] = [end, end + shift, omitted + end - start];
  }
  if (gaps.length === 0) return step;
  old.push(before.subarray(from));
  fresh.push(after.subarray(to));
  yield;
  const revisions = { before: revisionOf(before), after: revisionOf(after) };
  return { ...step, before: Buffer.concat(old), after: Buffer.concat(fresh), gaps, revisions };
}

/** The size of the whole note before the step. */
function sizeBefore({ before, gaps = [] }: Update): number {
  return gaps.reduce((size, [, , length]) => size + length, before.length);
}

/** The whole note after the step, if `current` is exactly the note before it. */
export function applyExactly(step: Update, current: Buffer): Buffer | undefined {
  if (!step.gaps) return current.equals(step.before) ? step.after : undefined;
  if (current.length !== sizeBefore(step) || revisionOf(current) !== step.revisions?.before) return undefined;
  let omitted = 0;
  const fillings = step.gaps.map(([at, , length]) => current.subarray(at + omitted, at + (omitted += length)));
  return fill(step, 'after', fillings);
}

/**
 * Two whole versions that differ as the step's do, for a merge with `current`, which descends from the note before the
 * step. Undefined when the text around a changed stretch is no longer to be found.
 */
export function wholeVersions(
  step: Update,
  current: Buffer,
): { before: Buffer; after: Buffer; exact: boolean } | undefined {
  const exactly = applyExactly(step, current);
  if (exactly) return { before: current, after: exactly, exact: true };
  if (!step.gaps) return { before: step.before, after: step.after, exact: false };
  const [old, fresh] = [keptParts(step, 'before'), keptParts(step, 'after')];
  const fillings: Buffer[] = [];
  let from = 0;
  for (const [index, part] of old.entries()) {
    const gap = step.gaps[index - 1];
    const isChanged = !part.equals(fresh[index] as Buffer);
    // Unchanged text at either end of the note need not be found: the note's own takes its place.
    if (!isChanged) old[index] = fresh[index] = Buffer.alloc(0);
    const found = isChanged ? find(part, current, from, from + (gap?.[2] ?? 0)) : gap ? [current.length] : [0];
    if (!found) return undefined;
    const [start = 0, end = start] = found;
    if (gap) fillings.push(current.subarray(from, start));
    from = end;
  }
  return { before: join(old, fillings), after: join(fresh, fillings), exact: false };
}

/** The step with empty lines in its gaps, so that a diff of it has the note's own line numbers. */
export function withBlankGaps(step: Update): Update {
  if (!step.gaps) return step;
  const blanks = step.gaps.map(([, , , lines]) => Buffer.alloc(lines, NEWLINE));
  return { ...step, before: fill(step, 'before', blanks), after: fill(step, 'after', blanks), gaps: undefined };
}

function countLines(bytes: Buffer): number {
  let lines = 0;
  for (let at = bytes.indexOf(NEWLINE); at !== -1; at = bytes.indexOf(NEWLINE, at + 1)) lines++;
  return lines;
}

/** The stretches of one version that lie between the gaps. */
function keptParts(step: Update, version: 'before' | 'after'): Buffer[] {
  const cuts = (step.gaps ?? []).map((gap) => gap[version === 'before' ? 0 : 1]);
  return [0, ...cuts].map((start, index) => step[version].subarray(start, cuts[index]));
}

function fill(step: Update, version: 'before' | 'after', fillings: Buffer[]): Buffer {
  return join(keptParts(step, version), fillings);
}

function join(parts: Buffer[], fillings: Buffer[]): Buffer {
  return Buffer.concat(parts.flatMap((part, index) => [part, ...fillings.slice(index, index + 1)]));
}

/** The start of the next line if one is near, or else of the next character. */
function breakAfter(bytes: Buffer, at: number): number {
  if (at <= 0 || at >= bytes.length) return Math.max(0, Math.min(at, bytes.length));
  const near = bytes.subarray(at, at + CONTEXT / 2).indexOf(NEWLINE);
  if (near !== -1) return at + near + 1;
  return [at, at + 1, at + 2].find((place) => !isInCharacter(bytes, place)) ?? at + 3;
}

/** What the two versions have in common, in order. */
function* sharedStretches(before: Buffer, after: Buffer): Steps<[beforeAt: number, afterAt: number, length: number][]> {
  const start = sharedStart(before, after);
  const end = sharedEnd(before, after, start);
  const stretches: [number, number, number][] = [[0, 0, start]];
  const [old, fresh] = [before, after].map((bytes) => bytes.subarray(start, bytes.length - end)) as [Buffer, Buffer];
  if (Math.min(old.length, fresh.length) > WHOLE_BYTES && old.length + fresh.length < MOST_LINES * 64) {
    const [a, b] = [yield* linesOf(old.toString('latin1')), yield* linesOf(fresh.toString('latin1'))];
    const maxEditLength = Math.min(400, Math.floor(MOST_COMPARISONS / (a.length + b.length)));
    let [beforeAt, afterAt] = [start, start];
    // With a comparator, the library does not first put every line in a set.
    const comparator = (one: string, other: string): boolean => one === other;
    for (const { added, removed, value } of diffArrays(a, b, { maxEditLength, comparator }) ?? []) {
      const length = value.reduce((sum, line) => sum + line.length, 0);
      if (!added && !removed) stretches.push([beforeAt, afterAt, length]);
      if (!added) beforeAt += length;
      if (!removed) afterAt += length;
    }
  }
  return [...stretches, [before.length - end, after.length - end, end]];
}

/**
 * Where `part` lies in `current`, from `from` on. Of several copies, the nearest to `expected` counts. A part that has
 * been edited is found by those of its lines that occur only once.
 */
function find(part: Buffer, current: Buffer, from: number, expected: number): [start: number, end: number] | undefined {
  const copies = [current.indexOf(part, expected), current.lastIndexOf(part, expected)].filter((at) => at >= from);
  const [nearest] = copies.sort((a, b) => Math.abs(a - expected) - Math.abs(b - expected));
  if (nearest !== undefined) return [nearest, nearest + part.length];
  const pieces = [...part.toString('latin1').matchAll(/[^\n]{8,200}/g)];
  const startBy = (some: RegExpExecArray[]): number | undefined => {
    for (const { 0: piece, index } of some.slice(0, 100)) {
      const at = current.indexOf(piece, from, 'latin1');
      if (at !== -1 && !current.includes(piece, at + 1, 'latin1')) return at - index;
    }
    return undefined;
  };
  const [first, last] = [startBy(pieces), startBy(pieces.reverse())];
  if (first === undefined || last === undefined) return undefined;
  const start = Math.max(from, breakAfter(current, first - 1));
  return [start, Math.max(start, breakAfter(current, last + part.length - 1))];
}
