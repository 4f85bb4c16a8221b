import { diffArrays } from 'diff';
import { NOTHING, textOf } from '../base/bytes';
import type { FileDiff, Step } from './change';
import { touchOf, type Versions } from './steps';

/** Past this many differing lines, the differing stretch counts as one replacement. It bounds the time of a diff. */
const MOST_EDITS = 400;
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

function hunksOf(before: string[], after: string[]): Hunk[] {
  let [start, tail] = [0, 0];
  const most = Math.min(before.length, after.length);
  while (start < most && before[start] === after[start]) start++;
  while (tail < most - start && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const [old, fresh] = [before.slice(start, before.length - tail), after.slice(start, after.length - tail)];
  const parts = diffArrays(old, fresh, { maxEditLength: MOST_EDITS });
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
  return { ...touchOf(step), diff: step.kind === 'move' ? '' : describe(step) };
}

function describe({ before = NOTHING, after = NOTHING }: Versions): string {
  const sizes = `${before.length} bytes before, ${after.length} after`;
  if (before.length + after.length > MOST_DIFF_BYTES) return `Too large to show: ${sizes}.`;
  const [old, fresh] = [before, after].map((bytes) => (bytes.includes(0) ? undefined : textOf(bytes)));
  if (old === undefined || fresh === undefined) return `Not text: ${sizes}.`;
  return unified(linesOf(old), hunksOf(linesOf(old), linesOf(fresh)));
}

function unified(lines: string[], hunks: Hunk[]): string {
  const marked = (mark: string, some: string[]): string =>
    some.map((line) => mark + (line.endsWith('\n') ? line : `${line}\n\\ No newline at end of file\n`)).join('');
  let [diff, shown, shift] = ['', 0, 0];
  for (const [index, { start, end, lines: added }] of hunks.entries()) {
    const from = Math.max(shown, start - CONTEXT);
    shown = Math.min(end + CONTEXT, hunks[index + 1]?.start ?? lines.length);
    const growth = added.length - (end - start);
    diff += `@@ -${from + 1},${shown - from} +${from + shift + 1},${shown - from + growth} @@\n`;
    diff += marked(' ', lines.slice(from, start)) + marked('-', lines.slice(start, end));
    diff += marked('+', added) + marked(' ', lines.slice(end, shown));
    shift += growth;
  }
  return diff;
}
