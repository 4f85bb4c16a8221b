import { invalidArgument } from '../base/errors';
import type { Span } from './note';

export const BARE_CR =
  'Its lines end in CR alone, so its headings, blocks, tasks and properties are not read. Write it again with LF line breaks';

/** Lines end in LF or CRLF here, so a file in the classic Mac form would pass for one long line. */
export function endsLinesInCr(text: string): boolean {
  return /^[^\r\n]*\r+[^\r\n]/.test(text);
}

/** For work that goes by a note's structure, and would take the whole of such a file for one block. */
export function requireLines(text: string): void {
  if (endsLinesInCr(text)) throw invalidArgument(`${BARE_CR}.`);
}

/** The number of line breaks from `start` up to `end`. */
export function countBreaks(text: string, start: number, end: number): number {
  const part = text.slice(start, end);
  let count = 0;
  for (let at = part.indexOf('\n'); at >= 0; at = part.indexOf('\n', at + 1)) count++;
  return count;
}

export function lineAt(text: string, offset: number): number {
  return 1 + countBreaks(text, 0, offset);
}

/** Whole lines, with the last one's line break. Lines past the end of the text are empty. */
export function lineSpan(text: string, firstLine: number, lastLine: number): Span {
  let start = 0;
  for (let line = 1; line < firstLine && start < text.length; line++) start = nextLineStart(text, start);
  let end = start;
  for (let line = Math.max(1, firstLine); line <= lastLine && end < text.length; line++) end = nextLineStart(text, end);
  return { start, end };
}

/** Where the text begins, after any byte order mark. */
export function textStart(text: string): number {
  return text.startsWith('\uFEFF') ? 1 : 0;
}

export function lineStart(text: string, offset: number): number {
  return Math.max(textStart(text), offset > 0 ? text.lastIndexOf('\n', offset - 1) + 1 : 0);
}

/** Where the line that holds `offset` ends, before its LF or CRLF. */
export function lineEnd(text: string, offset: number): number {
  const at = text.indexOf('\n', offset);
  if (at < 0) return text.length;
  return at > offset && text[at - 1] === '\r' ? at - 1 : at;
}

export function nextLineStart(text: string, offset: number): number {
  return text.indexOf('\n', offset) + 1 || text.length;
}

/** `end`, moved back over white space but not past `start`. */
export function trimmedEnd(text: string, start: number, end: number): number {
  while (end > start && ' \t\r\n'.includes(text.charAt(end - 1))) end--;
  return end;
}

/** The line break of the line that holds `offset`, or else of the one before, so that mixed files stay as they are. */
export function lineBreakAt(text: string, offset: number): string {
  const next = text.indexOf('\n', offset);
  return text[(next < 0 ? text.lastIndexOf('\n') : next) - 1] === '\r' ? '\r\n' : '\n';
}

export function withLineBreaks(content: string, lineBreak: string): string {
  return content.replace(/\r?\n/g, lineBreak);
}

export interface Splice extends Span {
  text: string;
}

/** Replaces spans that do not overlap. Insertions at one offset keep their order. */
export function splice(text: string, splices: readonly Splice[]): string {
  const parts: string[] = [];
  let done = 0;
  for (const next of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    parts.push(text.slice(done, next.start), next.text);
    done = next.end;
  }
  parts.push(text.slice(done));
  return parts.join('');
}

/** Changes to a part of a text, as changes to the whole, in which that part begins at `offset`. */
export function shifted(splices: readonly Splice[], offset: number): Splice[] {
  return splices.map(({ start, end, text }) => ({ start: start + offset, end: end + offset, text }));
}
