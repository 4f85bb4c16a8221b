import { mapInSteps, type Steps } from '../../base/pace';
import { bareLines, hunksOf, linesOf, withoutBreak, type Hunk } from './hunks';

/** A change, from `base` to `wanted`, and what the same thing has become since `base`. */
export interface Sides<Value = string> {
  base: Value;
  wanted: Value;
  current: Value;
}

/** Both sides changed the same lines or the same property, each in its own way. Holds that part of each. */
export class MergeConflict extends Error {
  constructor(
    readonly current: string,
    readonly wanted: string,
    readonly property?: string,
  ) {
    super('merge conflict');
  }
}

const LINES_BETWEEN_PAUSES = 4096;
const HEADING = /^#{1,6}[ \t]/;

/**
 * Makes the change in `current`, or throws a `MergeConflict`. Lines are compared without their breaks, and those of
 * `current` keep theirs. Changes to neighbouring lines merge. Where both sides add lines at one place, the change's
 * come second, unless they are there already or would then leave their section or block.
 */
export function* mergeLines(texts: Sides): Steps<string> {
  if (texts.current === texts.base) return texts.wanted;
  if (texts.wanted === texts.base) return texts.current;
  const written = yield* linesOf(texts.current);
  const sides: Sides<string[]> = {
    base: yield* bareLines(texts.base),
    wanted: yield* bareLines(texts.wanted),
    current: yield* mapInSteps(written, withoutBreak),
  };
  const lineBreak = /\r?\n/.exec(texts.current)?.[0] ?? /\r?\n/.exec(texts.wanted)?.[0] ?? '\n';
  const parts: string[] = [];
  let done = 0;
  const hunks = yield* rebased(sides);
  for (const { start, end, from, to } of hunks) {
    yield;
    const added = sides.wanted.slice(from, to).map((line) => line + lineBreak);
    yield* addLines(parts, written, done, start);
    parts.push(added.join(''));
    done = end;
  }
  yield* addLines(parts, written, done, written.length);
  yield;
  const merged = parts.map((part) => (part === '' || part.endsWith('\n') ? part : part + lineBreak)).join('');

  // The final line break is that of the side whose last line ends the result.
  const endsAsWanted = done === written.length && hunks.length > 0;
  const last = endsAsWanted && sides.current.at(-1) === sides.base.at(-1) ? texts.wanted : texts.current;
  return last === '' || last.endsWith('\n') || /(?:^|\n)\r?\n$/.test(merged.slice(-3)) ? merged : withoutBreak(merged);
}

function* addLines(parts: string[], lines: string[], start: number, end: number): Steps {
  for (let at = start; at < end; at += LINES_BETWEEN_PAUSES) {
    parts.push(lines.slice(at, Math.min(end, at + LINES_BETWEEN_PAUSES)).join(''));
    yield;
  }
}

/** The change's hunks, counted in the lines of `current`. */
function* rebased(sides: Sides<string[]>): Steps<Hunk[]> {
  const theirs = yield* hunksOf(sides.base, sides.current);
  const hunks: Hunk[] = [];
  let [next, shift] = [0, 0];
  for (const ours of yield* hunksOf(sides.base, sides.wanted)) {
    let isMade = false;
    for (let other = theirs[next]; other && other.start <= ours.end; other = theirs[++next]) {
      other = theirs[next] = slidOut(sides, other, ours, theirs[next + 1]?.start, theirs[next - 1]?.end);
      if (isMadeBy(sides, ours, other)) isMade = true;
      else if (other.end > ours.start && other.start >= ours.end) break;
      else if (comesFirst(sides, ours, other)) break;
      else if (other.end > ours.start || losesHeading(sides, ours, other)) throw conflictOf(sides, ours, other);
      shift = other.to - other.end;
    }
    if (!isMade) hunks.push({ ...ours, start: ours.start + shift, end: ours.end + shift });
  }
  return hunks;
}

/**
 * Lines added among equal ones, as a paragraph is among blank lines, can be said to be added at several places. This
 * picks one outside the lines that `ours` replaces, if there is one.
 */
function slidOut({ base, current }: Sides<string[]>, other: Hunk, ours: Hunk, next = Infinity, previous = 0): Hunk {
  const { start, end, from, to } = other;
  if (start < end || start <= ours.start || start >= ours.end) return other;
  const [up, down] = [start - ours.start, ours.end - start];
  const by = (lines: number): Hunk => ({ start: start + lines, end: end + lines, from: from + lines, to: to + lines });
  if (previous <= ours.start && isSame(base.slice(ours.start, start), current.slice(to - up, to))) return by(-up);
  return next >= ours.end && isSame(base.slice(start, ours.end), current.slice(from, from + down)) ? by(down) : other;
}

/** Whether the other side replaced the same lines, and wrote there what the change writes, if not more. */
function isMadeBy({ wanted, current }: Sides<string[]>, ours: Hunk, other: Hunk): boolean {
  if (ours.start !== other.start || ours.end !== other.end) return false;
  const [mine, theirs] = [wanted.slice(ours.from, ours.to), current.slice(other.from, other.to)];
  if (!mine.some(Boolean)) return isSame(mine, theirs);
  return `\n${theirs.join('\n')}\n`.includes(`\n${mine.join('\n')}\n`);
}

/** Whether both sides add lines at one place, and the other's would part the change's from what they continue. */
function comesFirst({ base, wanted, current }: Sides<string[]>, ours: Hunk, other: Hunk): boolean {
  if (ours.start === 0 || [ours.end, other.start, other.end].some((line) => line !== ours.start)) return false;
  const [mine, theirs] = [wanted.slice(ours.from, ours.to), current.slice(other.from, other.to)];
  if (HEADING.test(mine.find(Boolean) ?? '# ')) return false;
  return (
    theirs.some((line) => HEADING.test(line)) || (theirs[0] === '' && mine[0] !== '' && base[ours.start - 1] !== '')
  );
}

/** Lines added to the end of a section that is gone would join the section before it. */
function losesHeading({ base, wanted, current }: Sides<string[]>, ours: Hunk, other: Hunk): boolean {
  const hasHeading = (lines: string[]): boolean => lines.some((line) => HEADING.test(line));
  return (
    other.end === ours.start &&
    ours.start === ours.end &&
    !HEADING.test(wanted.slice(ours.from, ours.to).find(Boolean) ?? '# ') &&
    hasHeading(base.slice(other.start, other.end)) &&
    !hasHeading(current.slice(other.from, other.to))
  );
}

function conflictOf({ base, wanted, current }: Sides<string[]>, ours: Hunk, other: Hunk): MergeConflict {
  const [first, last] = [Math.min(ours.start, other.start), Math.max(ours.end, other.end)];
  const version = (lines: string[], { start, end, from, to }: Hunk): string =>
    [base.slice(first, start), lines.slice(from, to), base.slice(end, last)].flat().join('\n');
  return new MergeConflict(version(current, other), version(wanted, ours));
}

function isSame(a: string[], b: string[]): boolean {
  return a.length === b.length && a.every((line, at) => line === b[at]);
}
