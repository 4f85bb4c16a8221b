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

/**
 * The passages that an operator tries, each by itself. Inside another operator, only those `within` its passage.
 * Those that lack one of `required` may be left out.
 */
export function* passagesOf(entry: Entry, field: Field, within: Span, required: Needle[]): Generator<Passage> {
  if (field === 'file') yield new Passage(nameOf(entry.path));
  else if (field === 'path') yield new Passage(entry.path);
  else if (field === 'tag') for (const tag of entry.note.tags) yield new Passage(tag);
  else if (entry.text !== '') {
    for (const span of spansOf(entry, field, within, required)) {
      const start = Math.max(span.start, within.start);
      const end = Math.min(span.end, within.end);
      if (start < end || (start === end && span.start === span.end)) {
        yield new Passage(entry.text.slice(start, end), start);
      }
    }
  }
}

function spansOf(entry: Entry, field: Field, within: Span, required: Needle[]): Iterable<Span> {
  const { text, note } = entry;
  switch (field) {
    case 'line':
      return linesOf(text, within, required);
    case 'block':
      return overlapping(cachedBlocks(entry), within);
    case 'section':
      return sectionsOf(entry, within);
    case 'task':
      return overlapping(note.tasks, within);
    case 'task-todo':
    case 'task-done':
      return overlapping(note.tasks, within).filter(({ status }) => (status === ' ') === (field === 'task-todo'));
    default:
      return [within];
  }
}

function* linesOf(text: string, within: Span, [first, ...others]: Needle[]): Generator<Span> {
  const lineAt = (start: number): Span => ({ start, end: lineEnd(text, start) });
  if (first) {
    const passage = new Passage(text.slice(within.start, within.end));
    for (const offset of passage.linesNear(first, others)) yield lineAt(within.start + offset);
  } else for (let start = within.start; start < within.end; start = nextLineStart(text, start)) yield lineAt(start);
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

/** The blocks of the note last asked about: nested operators ask again for each of its passages. */
let last: { entry: WeakRef<Entry>; blocks: Span[] } | undefined;

function cachedBlocks(entry: Entry): Span[] {
  if (last?.entry.deref() !== entry) last = { entry: new WeakRef(entry), blocks: blocksOf(entry.text) };
  return last.blocks;
}
