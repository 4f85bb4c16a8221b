import { GateError, invalidArgument } from '../base/errors';
import { LIMITS } from '../base/limits';
import { chooseBlock, namedBlocks } from './block-ids';
import { choose, quote, shorten } from './choose';
import { findText } from './find-text';
import { bodyStartOf, keepingProperties } from './frontmatter';
import {
  lineAt,
  lineBreakAt,
  lineEnd,
  lineStart,
  nextLineStart,
  requireLines,
  splice,
  textStart,
  trimmedEnd,
  withLineBreaks,
} from './lines';
import { matchEnd } from './link-syntax';
import type { Note, Span } from './note';
import { parseNote, TASK_BOX } from './parse';
import { findSection } from './sections';

const LIST_MARKER = /(?:[-*+]|\d{1,9}[.)])[ \t]+/y;

export interface AppendOptions {
  heading?: string;
  occurrence?: number;
  position?: 'start' | 'end';
}

/** Adds whole lines. Under a heading they follow the section's last line, ahead of the blank lines that end it. */
export function appendText(
  text: string,
  content: string,
  { heading, occurrence, position }: AppendOptions = {},
): string {
  requireLines(text);
  if (heading === undefined) {
    const at = position === 'start' ? bodyStartOf(text) : text.length;
    return content === '' ? text : replaceLines(text, { start: at, end: at }, content);
  }
  const note = parseNote(text);
  const section = findSection(text, note, heading, occurrence);
  const at = position === 'start' ? section.start : filledLines(text, section).end;
  return content === '' ? text : replaceLines(text, { start: at, end: at }, content, note);
}

/** Replaces what is under a heading, subsections included. The blank lines around it stay. */
export function replaceSection(text: string, heading: string, newText: string, occurrence?: number): string {
  const note = parseNote(text);
  const section = findSection(text, note, heading, occurrence);
  const old = filledLines(text, section);
  const filled = filledLines(newText, { start: 0, end: newText.length });
  if (filled.start === filled.end) return text.slice(0, section.start) + text.slice(old.end);
  const lines = newText.slice(
    old.start > section.start ? filled.start : 0,
    lineEnd(newText, trimmedEnd(newText, 0, filled.end)),
  );
  return replaceLines(text, old, lines, note);
}

/** Replaces a block's content. Its id stays, and so do its list marker and task box unless `newText` brings its own. */
export function replaceBlock(text: string, id: string, newText: string, occurrence?: number): string {
  const blocks = namedBlocks(text);
  const block = chooseBlock(text, blocks, id, occurrence);
  let content = newText.slice(0, trimmedEnd(newText, 0, newText.length));
  const ownId = ` ^${block.id}`;
  if (content.endsWith(ownId)) content = content.slice(0, -ownId.length);
  let { start } = block;
  if (block.itemStart !== undefined) {
    if (matchEnd(LIST_MARKER, content, 0) >= 0) start = block.itemStart;
    else if (matchEnd(TASK_BOX, content, 0) < 0) start = Math.max(start, matchEnd(TASK_BOX, text, start));
  }
  const end = Math.max(start, block.end);
  const gap = text[end] === '^' && content !== '' ? ' ' : '';
  const result = splice(text, [{ start, end, text: withLineBreaks(content, lineBreakAt(text, start)) + gap }]);
  const count = (named: typeof blocks) => named.filter((other) => other.id === block.id).length;
  if (count(namedBlocks(result)) < count(blocks)) {
    throw invalidArgument(
      `The new text would cut off the id ^${block.id}, as no id can end code or a table row. Replace by old_text instead.`,
    );
  }
  return keepingProperties(text, result);
}

export function replaceText(
  text: string,
  oldText: string,
  newText: string,
  { all, occurrence }: { all?: boolean; occurrence?: number } = {},
): string {
  if (oldText === '') throw invalidArgument('old_text is empty. Give the text to replace, or use append.');
  if (!oldText.isWellFormed()) throw invalidArgument('old_text holds half of a surrogate pair.');
  if (all && occurrence !== undefined) throw invalidArgument('Give all or occurrence, not both.');
  const found = findText(text, oldText);
  if (found.length === 0) {
    throw invalidArgument(`The text ${quote(oldText)} is not in the file. Read it again and copy old_text exactly.`);
  }
  const apart = withoutOverlaps(found);
  const describe = ({ start }: Span) => ({
    line: lineAt(text, start),
    text: shorten(text.slice(start, lineEnd(text, start))),
  });
  const remedy = ', set all, or make old_text longer';
  const chosen = all
    ? apart
    : [choose(apart.length > 1 ? apart : found, occurrence, `The text ${quote(oldText)}`, remedy, describe)];
  if (chosen.length * newText.length > LIMITS.fileBytes) {
    throw new GateError('too_large', `The result would be larger than ${LIMITS.fileBytes} bytes.`);
  }

  const [withLf, withCrlf] = [withLineBreaks(newText, '\n'), withLineBreaks(newText, '\r\n')];
  let replacement = withLf;
  let nextLine = 0;
  const splices = chosen.map(({ start, end }) => {
    if (start >= nextLine) {
      nextLine = nextLineStart(text, start);
      replacement = lineBreakAt(text, start) === '\n' ? withLf : withCrlf;
    }
    return { start, end, text: replacement };
  });
  return keepingProperties(text, splice(text, splices));
}

function withoutOverlaps(spans: Span[]): Span[] {
  const apart: Span[] = [];
  for (const span of spans) if (span.start >= (apart.at(-1)?.end ?? 0)) apart.push(span);
  return apart;
}

/** The whole lines of a span without the blank ones at either end; empty at its start when all are blank. */
function filledLines(text: string, { start, end }: Span): Span {
  const last = trimmedEnd(text, start, end);
  if (last === start) return { start, end: start };
  const first = start + text.slice(start, last).search(/[^ \t\r\n]/);
  return { start: Math.max(start, lineStart(text, first)), end: nextLineStart(text, last) };
}

/** Puts `content` on lines of its own in place of whole lines. A note without a final line break gains none. */
function replaceLines(text: string, { start, end }: Span, content: string, note?: Note): string {
  if (text.length === textStart(text)) return text + content;
  const lineBreak = lineBreakAt(text, Math.max(0, start - 1));
  const endsLine = (offset: number) => offset === textStart(text) || text[offset - 1] === '\n';
  let lines = withLineBreaks(content, lineBreak);
  if (endsLine(end) && !lines.endsWith('\n')) lines += lineBreak;
  if (!endsLine(start)) lines = lineBreak + lines;
  // Text right above an underlined heading would become part of it.
  const next = note?.headings.find((heading) => heading.start >= end);
  if (next && lineStart(text, next.start) === end && lineEnd(text, end) < next.end) lines += lineBreak;
  return keepingProperties(text, text.slice(0, start) + lines + text.slice(end));
}
