import { firstPassing } from '../base/lists';
import { nameOf } from '../base/paths';
import type { Entry } from '../index/entry';
import { lineEnd, nextLineStart } from '../markdown/lines';
import type { Span } from '../markdown/note';
import { blocksOf } from '../markdown/sections';
import type { Needle } from './needle';
import { Passage } from './passage';
import type { Field } from './query';

/** Whether an operator picks parts of the file's text, rather than its path or tags. */
export function isPartOfText(field: Field): boolean {
  return field !== 'file' && field !== 'path' && field !== 'tag';
}

/** The passages of one file that operators try. Among them comes nothing wherever the work may pause. */
export class FileParts {
  /** Nested operators ask again for each of their passages. */
  private blocks?: Span[];

  constructor(private readonly entry: Entry) {}

  /** Inside another operator, only those `within` its passage. Those that lack one of `required` may be left out. */
  *passages(field: Field, within: Span, required: Needle[]): Generator<Passage | void> {
    const { path, text, note } = this.entry;
    if (field === 'file') yield new Passage(nameOf(path));
    else if (field === 'path') yield new Passage(path);
    else if (field === 'tag') for (const tag of note.tags) yield new Passage(tag);
    else if (text !== '') {
      if (field === 'block') this.blocks ??= yield* blocksOf(text);
      for (const span of this.spans(field, within, required)) yield span && clipped(text, span, within);
    }
  }

  private spans(field: Field, within: Span, required: Needle[]): Iterable<Span | void> {
    const { text, note } = this.entry;
    switch (field) {
      case 'line':
        return linesOf(text, within, required);
      case 'block':
        return overlapping(this.blocks ?? [], within);
      case 'section':
        return sectionsOf(this.entry, within);
      case 'task':
        return overlapping(note.tasks, within);
      case 'task-todo':
      case 'task-done':
        return overlapping(note.tasks, within).filter(({ status }) => (status === ' ') === (field === 'task-todo'));
      default:
        return [within];
    }
  }
}

function clipped(text: string, span: Span, within: Span): Passage | undefined {
  const start = Math.max(span.start, within.start);
  const end = Math.min(span.end, within.end);
  const isLeft = start < end || (start === end && span.start === span.end);
  return isLeft ? new Passage(text.slice(start, end), start) : undefined;
}

function* linesOf(text: string, within: Span, [first, ...others]: Needle[]): Generator<Span | void> {
  const lineAt = (start: number): Span => ({ start, end: lineEnd(text, start) });
  if (!first)
    for (let start = within.start; start < within.end; start = nextLineStart(text, start)) yield lineAt(start);
  else {
    for (const stretch of new Passage(text.slice(within.start, within.end), within.start).stretches()) {
      if (stretch.start > within.start) yield;
      for (const offset of stretch.linesNear(first, others)) yield lineAt(stretch.start + offset);
    }
  }
}

/** From one heading, of any level, to the next. */
function* sectionsOf({ note }: Entry, within: Span): Generator<Span> {
  let start = within.start;
  for (const heading of overlapping(note.headings, within)) {
    if (heading.start > start) yield { start, end: heading.start };
    start = heading.start;
  }
  yield { start, end: within.end };
}

/** `parts` are in order and apart, so a nested operator costs only the parts that it is confined to. */
function overlapping<Part extends Span>(parts: readonly Part[], within: Span): Part[] {
  const first = firstPassing(parts, (part) => part.end >= within.start);
  let end = first;
  while ((parts[end]?.start ?? Infinity) <= within.end) end++;
  return parts.slice(first, end);
}
