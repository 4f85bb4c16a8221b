import { formatPatch, OMIT_HEADERS, structuredPatch, type StructuredPatchHunk } from 'diff';
import { NOTHING, plainTextInSteps } from '../base/bytes';
import type { Steps } from '../base/pace';
import { linesOf } from '../markdown/merge/hunks';
import { withBlankGaps } from './abridge';
import type { FileDiff, Step } from './change';
import { touchOf, type Versions } from './steps';

const MOST_DIFF_BYTES = 1 << 22;
const CONTEXT = 3;

/** A comparison costs up to lines times edits. Past this many edits, the differing stretch counts as one replacement. */
function mostEdits(old: string[], fresh: string[]): number {
  return Math.min(400, Math.floor(40_000_000 / (old.length + fresh.length)));
}

/** How many lines the two share at their start, and at their end. */
function sharedLines(before: string[], after: string[]): [start: number, tail: number] {
  let [start, tail] = [0, 0];
  const most = Math.min(before.length, after.length);
  while (start < most && before[start] === after[start]) start++;
  while (tail < most - start && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return [start, tail];
}

export function* diffOf(step: Step): Steps<FileDiff> {
  if (step.kind === 'move') return { ...touchOf(step), diff: '' };
  return { ...touchOf(step), diff: yield* describe(step.kind === 'update' ? withBlankGaps(step) : step) };
}

function* describe({ before = NOTHING, after = NOTHING }: Versions): Steps<string> {
  const sizes = `${before.length} bytes before, ${after.length} after`;
  if (before.length + after.length > MOST_DIFF_BYTES) return `Too large to show: ${sizes}.`;
  const [old, fresh] = [yield* plainTextInSteps(before), yield* plainTextInSteps(after)];
  if (old === undefined || fresh === undefined) return `Not text: ${sizes}.`;
  return yield* unified(yield* linesOf(old), yield* linesOf(fresh));
}

/** Hunks that `patch` applies exactly. Only the stretch that differs is compared, with its lines of context. */
function* unified(before: string[], after: string[]): Steps<string> {
  const [start, tail] = sharedLines(before, after);
  const [skipped, kept] = [Math.max(0, start - CONTEXT), Math.min(tail, CONTEXT)];
  const [old = [], fresh = []] = [before, after].map((lines) => lines.slice(skipped, lines.length - tail + kept));
  const options = { context: CONTEXT, maxEditLength: mostEdits(old, fresh) };
  yield;
  const hunks = structuredPatch('', '', old.join(''), fresh.join(''), '', '', options)?.hunks ?? [
    replacement(old, fresh, start - skipped, kept),
  ];
  for (const hunk of hunks) [hunk.oldStart, hunk.newStart] = [hunk.oldStart + skipped, hunk.newStart + skipped];
  yield;
  const patch = { oldFileName: '', newFileName: '', oldHeader: '', newHeader: '', hunks };
  return hunks.length > 0 ? formatPatch(patch, OMIT_HEADERS) : '';
}

/** One hunk that replaces all but the first `lead` and the last `trail` lines. */
function replacement(old: string[], fresh: string[], lead: number, trail: number): StructuredPatchHunk {
  const marked = (mark: string, some: string[]): string[] =>
    some.map((line) => mark + (line.endsWith('\n') ? line.slice(0, -1) : `${line}\n\\ No newline at end of file`));
  const lines = marked(' ', old.slice(0, lead)).concat(
    marked('-', old.slice(lead, old.length - trail)),
    marked('+', fresh.slice(lead, fresh.length - trail)),
    marked(' ', old.slice(old.length - trail)),
  );
  return { oldStart: 1, oldLines: old.length, newStart: 1, newLines: fresh.length, lines };
}
