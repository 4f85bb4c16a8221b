import { GateError, invalidArgument } from '../base/errors';
import type { Steps } from '../base/pace';
import { chooseBlock, namedBlocks } from './block-ids';
import { quote } from './choose';
import { drawingDataStart } from './drawing';
import { bodyStartOf, keepingProperties } from './frontmatter';
import {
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
import { parseNoteInSteps, TASK_BOX } from './parse';
import { BOARD_SETTINGS, closingStart, findSection, hasHeading, isBoard, missingHeading } from './sections';
import { keepsBlocks } from './structure';

const LIST_MARKER = /(?:[-*+]|\d{1,9}[.)])[ \t]+/y;

export interface AppendOptions {
  heading?: string;
  occurrence?: number;
  position?: 'start' | 'end';
  /** Adds the heading if the note lacks it. */
  createHeading?: boolean;
  /** Puts a blank line above the new lines even where they could do without. */
  apart?: boolean;
  /** False for a file such as a CSV, in which no blank line is needed to keep blocks apart. */
  isMarkdown?: boolean;
}

/** Adds whole lines. Under a heading they follow the section's last line, ahead of the blank lines that end it. */
export function* appendText(text: string, content: string, options: AppendOptions = {}): Steps<string> {
  const { heading, occurrence, position, createHeading } = options;
  requireLines(text);
  let at: number;
  if (heading === undefined) at = position === 'start' ? bodyStartOf(text) : yield* endOfBody(text);
  else {
    const note = yield* parseNoteInSteps(text);
    if (!(yield* hasHeading(note, heading))) {
      if (createHeading) return yield* addSection(text, note, heading, content);
      throw missingHeading(note, heading, ' To add it, set create_heading.');
    }
    const section = yield* findSection(text, note, heading, occurrence);
    at = position === 'start' ? section.start : filledLines(text, section).end;
  }
  return content === '' ? text : yield* replaceLines(text, { start: at, end: at }, content, options);
}

/** The end of the note, of the last lane of a Kanban board, or of the free text of a drawing. */
function* endOfBody(text: string): Steps<number> {
  const drawing = drawingDataStart(text);
  if (drawing !== undefined) return filledLines(text, { start: 0, end: drawing }).end;
  const settings = text.lastIndexOf(`\n${BOARD_SETTINGS}`) + 1;
  if (settings === 0 || (yield* closingStart(text, bodyStartOf(text))) > settings) return text.length;
  return filledLines(text, { start: 0, end: endOfLanes(text, yield* parseNoteInSteps(text)) ?? settings }).end;
}

/**
 * Adds a heading and its content at the end of its parent in a path such as `Log > Today`, or else of the note. Without
 * marks it is one level below that parent, or else of level 2. Missing parents are added too.
 */
function* addSection(text: string, note: Note, name: string, content: string): Steps<string> {
  const steps = name.split(/\s>\s/);
  if (steps.length > 6) throw invalidArgument('A path names at most 6 headings.');
  const [, marks, title = ''] = /^(?:(#{1,6})\s+)?(.*)$/s.exec(steps.pop()?.trim() ?? '') ?? [];
  if (title === '' || /[\r\n]/.test(title)) throw invalidArgument('A new heading is one line of text.');
  const path = steps.join(' > ');
  if (path !== '' && !(yield* hasHeading(note, path)))
    return yield* appendText(yield* addSection(text, note, path, ''), content, { heading: name, createHeading: true });
  const parent = path === '' ? undefined : yield* findSection(text, note, path);
  const above = parent?.heading.level ?? 0;
  const level = marks?.length ?? Math.max(2, above + 1);
  if (level <= above || level > 6)
    throw invalidArgument(`No heading of level ${level} can stand under ${quote(path)}.`);
  const end =
    parent?.end ??
    drawingDataStart(text) ??
    endOfLanes(text, note) ??
    (yield* closingStart(text, note.headings.at(-1)?.start ?? note.bodyStart));
  const at = Math.max(note.bodyStart, filledLines(text, { start: 0, end }).end);
  return yield* replaceLines(text, { start: at, end: at }, `${'#'.repeat(level)} ${title}\n${content}`, {
    apart: true,
  });
}

/** Where the archive of a Kanban board begins. A lane below it would count as archived. */
function endOfLanes(text: string, note: Note): number | undefined {
  if (!isBoard(note)) return undefined;
  return /^\*\*\*[ \t]*[\r\n]+#/m.exec(text)?.index;
}

/** Replaces what is under a heading, subsections included. The blank lines around it stay. */
export function* replaceSection(text: string, heading: string, newText: string, occurrence?: number): Steps<string> {
  const note = yield* parseNoteInSteps(text);
  const section = yield* findSection(text, note, heading, occurrence);
  const old = filledLines(text, section);
  const filled = filledLines(newText, { start: 0, end: newText.length });
  if (filled.start === filled.end) return text.slice(0, section.start) + text.slice(old.end);
  const lines = newText.slice(
    old.start > section.start ? filled.start : 0,
    lineEnd(newText, trimmedEnd(newText, 0, filled.end)),
  );
  return yield* replaceLines(text, old, lines);
}

/** Replaces a block's content. Its id stays, and so do its list marker and task box unless `newText` brings its own. */
export function* replaceBlock(text: string, id: string, newText: string, occurrence?: number): Steps<string> {
  const blocks = yield* namedBlocks(text);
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
  if (count(yield* namedBlocks(result)) < count(blocks)) {
    throw invalidArgument(
      `The new text would cut off the id ^${block.id}, as no id can end code or a table row. Replace by old_text instead.`,
    );
  }
  if (
    !(yield* keepsBlocks(text, result, { start, end })) &&
    !(yield* keepsBlocks(text, result, { start, end }, Infinity))
  )
    throw spills();
  return keepingProperties(text, result);
}

/** The whole lines of a span without the blank ones at either end; empty at its start when all are blank. */
function filledLines(text: string, { start, end }: Span): Span {
  const last = trimmedEnd(text, start, end);
  if (last === start) return { start, end: start };
  const first = start + text.slice(start, last).search(/[^ \t\r\n]/);
  return { start: Math.max(start, lineStart(text, first)), end: nextLineStart(text, last) };
}

/**
 * Puts `content` on lines of its own in place of whole lines, with a blank line on each side where it would otherwise
 * change its neighbour. A note without a final line break gains none.
 */
function* replaceLines(
  text: string,
  span: Span,
  content: string,
  { apart, isMarkdown = true }: AppendOptions = {},
): Steps<string> {
  if (text.length === textStart(text)) return text + content;
  const { start, end } = span;
  const lineBreak = lineBreakAt(text, Math.max(0, start - 1));
  const endsLine = (offset: number) => offset === textStart(text) || text[offset - 1] === '\n';
  let lines = withLineBreaks(content, lineBreak);
  if (endsLine(end) && !lines.endsWith('\n')) lines += lineBreak;
  // Parsers disagree on whether a footnote can begin right below other text.
  const standsApart = apart || (isMarkdown && /^\[\^[^\]\n]+\]:/m.test(content));
  if (standsApart && start > bodyStartOf(text) && text.slice(lineStart(text, start - 1), start).trim() !== '')
    lines = lineBreak + lines;
  if (!endsLine(start)) lines = lineBreak + lines;
  if (!isMarkdown) return splice(text, [{ start, end, text: lines }]);
  const spacings = [lines, lineBreak + lines, lines + lineBreak, lineBreak + lines + lineBreak];
  const results = spacings.map((spaced) => text.slice(0, start) + spaced + text.slice(end));
  for (const reach of [undefined, Infinity]) {
    for (const after of results) {
      yield;
      if (yield* keepsBlocks(text, after, span, reach)) return keepingProperties(text, after);
    }
  }
  throw spills();
}

function spills(): GateError {
  return invalidArgument(
    'The new text would run into the text beside it. Look in both for a code fence, comment or indent that is left open, or use edit with old_text.',
  );
}
