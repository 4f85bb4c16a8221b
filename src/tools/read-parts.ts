import { GateError, invalidArgument } from '../base/errors';
import { LIMITS } from '../base/limits';
import { Pacer, runPaced, type Steps } from '../base/pace';
import { extensionOf } from '../base/paths';
import type { OpenFile } from '../index/open-file';
import { findBlock } from '../markdown/block-ids';
import { lineAt, lineSpan } from '../markdown/lines';
import type { Link, Span } from '../markdown/note';
import { findSection } from '../markdown/sections';
import type { View } from '../view/view';

const EMBED_DEPTH = 4;

type Selection = { heading?: string; block?: string; occurrence?: number; start_line?: number; end_line?: number };

/** The part of a file's text that the arguments select, and the line on which it starts unless it is the whole. */
export function* partOf(file: OpenFile, text: string, selection: Selection): Steps<{ span: Span; line?: number }> {
  const { heading, block, occurrence, start_line: first, end_line: last } = selection;
  const ways = [heading, block, first ?? last].filter((way) => way !== undefined).length;
  if (occurrence !== undefined && heading === undefined && block === undefined)
    throw invalidArgument('occurrence goes with heading or block.');
  if (ways === 0) return { span: { start: 0, end: text.length } };
  if (ways > 1) throw invalidArgument('Give one of heading, block, or start_line and end_line.');
  let span: Span;
  if (heading === undefined && block === undefined) span = lineSpan(text, first ?? 1, last ?? Infinity);
  else if (file.entry.text !== text)
    throw invalidArgument(`Only notes of up to ${LIMITS.noteBytes} bytes have headings and blocks.`);
  else if (heading === undefined) span = yield* findBlock(text, block ?? '', occurrence);
  else {
    const section = yield* findSection(text, file.entry.note, heading, occurrence);
    span = { start: section.heading.start, end: section.end };
  }
  return { span, line: lineAt(text, span.start) };
}

/** How the text between embeds is shown. It comes in pieces, of which only those on the page are joined. */
export type Show = (file: OpenFile, text: string, span: Span) => string[] | Promise<string[]>;

export const asWritten: Show = (_, text, { start, end }) => [text.slice(start, end)];

/** The text of `span` with embedded notes written out. An embed that leads nowhere, or back to itself, stays as it is. */
export async function expandEmbeds(
  view: View,
  top: OpenFile,
  topText: string,
  topSpan: Span,
  show = asWritten,
): Promise<string[]> {
  const index = await view.index();
  const pacer = new Pacer();
  let room: number = LIMITS.embedCharacters;

  async function expand(file: OpenFile, text: string, span: Span, within: string[]): Promise<string[]> {
    const expanded: string[] = [];
    let at = span.start;
    for (const link of file.entry.text === text ? file.entry.note.links : []) {
      if (!link.embed || link.property !== undefined || link.start < at || link.end > span.end) continue;
      const content = await embedded(link, file.path, within);
      if (content === undefined) continue;
      expanded.push(...(await show(file, text, { start: at, end: link.start })), content);
      at = link.end;
    }
    return expanded.concat(await show(file, text, { start: at, end: span.end }));
  }

  async function embedded({ target, subpath = '' }: Link, from: string, within: string[]): Promise<string | undefined> {
    const path = index.resolve(target, from)?.path ?? '';
    const key = `${path}#${subpath}`;
    if (extensionOf(path) !== 'md' || within.includes(key) || within.length > EMBED_DEPTH || room <= 0)
      return undefined;
    if (pacer.due()) await pacer.pause();
    try {
      const file = await view.open(path).parsed();
      const { text, note } = file.entry;
      // The whole note counts against the limit, even when only a section of it is shown.
      room -= text.length + 100;
      const selection = subpath.startsWith('^') ? { block: subpath.slice(1) } : { heading: subpath };
      const span = subpath
        ? (await runPaced(partOf(file, text, { ...selection, occurrence: 1 }))).span
        : { start: note.bodyStart, end: text.length };
      return text === '' && file.entry.size > 0
        ? undefined
        : (await expand(file, text, span, [...within, key])).join('').trimEnd();
    } catch (error) {
      if (error instanceof GateError) return undefined;
      throw error;
    }
  }

  return expand(top, topText, topSpan, topSpan.end - topSpan.start === topText.length ? [`${top.path}#`] : []);
}
