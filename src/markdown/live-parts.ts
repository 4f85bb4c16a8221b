import type { Steps } from '../base/pace';
import { extensionOf } from '../base/paths';
import { type Block, walkBlocksInSteps } from './blocks';
import { scanInline } from './inline';
import { lineEnd, lineStart, nextLineStart } from './lines';
import type { Note, Span } from './note';

/** A part of a note that a plugin may replace when it shows the note. */
export type LivePart = Span & { inTable?: boolean } & (
    | { type: 'block'; language: string; source: string }
    | { type: 'code'; source: string }
    | { type: 'base'; target: string; view?: string }
  );

/** The fenced blocks, the inline code and the embedded bases of a note, in the order of the text. */
export function* livePartsOf(text: string, note: Note): Steps<LivePart[]> {
  const parts: LivePart[] = [];
  const fences: Block[] = [];
  const visit = (block: Block): void => {
    if (block.type === 'fence') fences.push(block);
    if (block.type === 'paragraph' || block.type === 'heading' || block.type === 'row') addCode(text, block, parts);
  };
  yield* walkBlocksInSteps(text, note.bodyStart, visit, true);
  for (const { start, end, token } of fences) {
    const [language = ''] = (token?.info ?? '').trim().toLowerCase().split(/\s/, 1);
    parts.push({ type: 'block', start, end, language, source: token?.content ?? '' });
  }
  for (const { start, end, embed, target, subpath, property } of note.links) {
    if (embed && property === undefined && extensionOf(target) === 'base') {
      parts.push({ type: 'base', start, end, target, view: subpath });
    }
  }
  return parts.sort((a, b) => a.start - b.start);
}

function addCode(text: string, block: Block, parts: LivePart[]): void {
  const prose = text.slice(block.start, block.end);
  if (!prose.includes('`')) return;
  const inTable = block.type === 'row';
  scanInline(prose, {
    literal(start, end) {
      const marks = /^`*/.exec(prose.slice(start, end))?.[0].length ?? 0;
      if (marks === 0) return;
      const written = prose
        .slice(start + marks, end - marks)
        .replace(/\r?\n[ \t>]*/g, ' ')
        .trim();
      const source = inTable ? written.replaceAll('\\|', '|') : written;
      parts.push({ type: 'code', start: block.start + start, end: block.start + end, source, inTable });
    },
  });
}

/** `markdown` as blocks of their own in the place of `span`, or `after` it, within the same quotes and list items. */
export function asBlocks(text: string, { start, end }: Span, markdown: string, after = false): string {
  const first = lineStart(text, start);
  const before = text.slice(first, Math.min(start, first + 200));
  const markers = /^(?:[ \t>]|(?:[-*+]|\d{1,9}[.)])(?=[ \t]))*/.exec(before)?.[0] ?? '';
  const prefix = markers.replace(/[^\s>]/g, ' ');
  const hasText = (from: number, to: number) => /[^\s>]/.test(text.slice(from, Math.min(to, from + 200)));
  const lines = markdown.split('\n');
  if (after || markers.length < before.length) lines.unshift('', '');
  else if (markers === prefix && first > 0 && hasText(lineStart(text, first - 1), first)) lines.unshift('');
  const next = nextLineStart(text, end);
  if (hasText(end, lineEnd(text, end))) lines.push('', '');
  else if (hasText(next, lineEnd(text, next))) lines.push('');
  return lines.join(`\n${prefix}`);
}
