import { diffArrays, formatPatch, OMIT_HEADERS, structuredPatch, type StructuredPatchHunk } from 'diff';
import { NOTHING, textOf } from '../base/bytes';
import { withBlankGaps } from './abridge';
import type { FileDiff, Step } from './change';
import { touchOf, type Versions } from './steps';

const MOST_DIFF_BYTES = 1 << 22;
const CONTEXT = 3;

/** Lines `start` to `end` of the old text give way to `lines`. */
interface Hunk {
  start: number;
  end: number;
  lines: string[];
}

/** Lines with their endings, so that joining them gives the text back. */
function linesOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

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

function hunksOf(before: string[], after: string[]): Hunk[] {
  const [lead, tail] = sharedLines(before, after);
  let start = lead;
  const [old, fresh] = [before.slice(start, before.length - tail), after.slice(start, after.length - tail)];
  const parts = diffArrays(old, fresh, { maxEditLength: mostEdits(old, fresh) });
  if (!parts) return [{ start, end: start + old.length, lines: fresh }];
  const hunks: Hunk[] = [];
  for (const part of parts) {
    if (part.added || part.removed) {
      if (hunks.at(-1)?.end !== start) hunks.push({ start, end: start, lines: [] });
      const hunk = hunks.at(-1) as Hunk;
      if (part.added) hunk.lines = part.value;
      else hunk.end += part.count;
    }
    if (!part.added) start += part.count;
  }
  return hunks;
}

/** Both sets of changes to `base` together; undefined when they touch the same lines. */
export function merge(base: string, ours: string, theirs: string): string | undefined {
  const lines = linesOf(base);
  const hunks = [ours, theirs].flatMap((text) => hunksOf(lines, linesOf(text)));
  hunks.sort((a, b) => a.start - b.start || a.end - b.end);
  let merged = '';
  let last: Hunk | undefined;
  for (const hunk of hunks) {
    const bothInsertHere = last?.start === hunk.end;
    if (last && (hunk.start < last.end || bothInsertHere)) return undefined;
    merged += lines.slice(last?.end ?? 0, hunk.start).join('');
    // A last line without a break cannot be followed by another.
    if (hunk.lines.length > 0 && merged !== '' && !merged.endsWith('\n')) return undefined;
    merged += hunk.lines.join('');
    last = hunk;
  }
  return merged + lines.slice(last?.end ?? 0).join('');
}

export function diffOf(step: Step): FileDiff {
  if (step.kind === 'move') return { ...touchOf(step), diff: '' };
  return { ...touchOf(step), diff: describe(step.kind === 'update' ? withBlankGaps(step) : step) };
}

function describe({ before = NOTHING, after = NOTHING }: Versions): string {
  const sizes = `${before.length} bytes before, ${after.length} after`;
  if (before.length + after.length > MOST_DIFF_BYTES) return `Too large to show: ${sizes}.`;
  const [old, fresh] = [before, after].map((bytes) => (bytes.includes(0) ? undefined : textOf(bytes)));
  if (old === undefined || fresh === undefined) return `Not text: ${sizes}.`;
  return unified(linesOf(old), linesOf(fresh));
}

/** Hunks that `patch` applies exactly. Only the stretch that differs is compared, with its lines of context. */
function unified(before: string[], after: string[]): string {
  const [start, tail] = sharedLines(before, after);
  const [skipped, kept] = [Math.max(0, start - CONTEXT), Math.min(tail, CONTEXT)];
  const [old = [], fresh = []] = [before, after].map((lines) => lines.slice(skipped, lines.length - tail + kept));
  const options = { context: CONTEXT, maxEditLength: mostEdits(old, fresh) };
  const hunks = structuredPatch('', '', old.join(''), fresh.join(''), '', '', options)?.hunks ?? [
    replacement(old, fresh, start - skipped, kept),
  ];
  for (const hunk of hunks) [hunk.oldStart, hunk.newStart] = [hunk.oldStart + skipped, hunk.newStart + skipped];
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
