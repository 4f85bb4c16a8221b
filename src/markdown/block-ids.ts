import type { Steps } from '../base/pace';
import { isProse, opensItem, walkBlocksInSteps, type Block } from './blocks';
import { choose, missing, quote } from './choose';
import { bodyStartOf } from './frontmatter';
import { lineAt, requireLines, trimmedEnd } from './lines';
import type { Span } from './note';

/** Spans a block's content, without its id. In a list item that is the text after the marker. */
export interface NamedBlock extends Span {
  id: string;
  /** Where the list marker begins, if the content follows one. */
  itemStart?: number;
}

export function* findBlock(text: string, id: string, occurrence?: number): Steps<Span> {
  const { start, end } = chooseBlock(text, yield* namedBlocks(text), id, occurrence);
  return { start, end };
}

/** `id` may come with its `^`. Case does not matter, as in a link. */
export function chooseBlock(text: string, blocks: NamedBlock[], id: string, occurrence?: number): NamedBlock {
  requireLines(text);
  const name = id.trim().replace(/^#?\^/, '');
  const wanted = name.toLowerCase();
  const matches = blocks.filter((block) => block.id.toLowerCase() === wanted);
  const what = `The block ${quote(`^${name}`)}`;
  const describe = (block: NamedBlock) => ({ block: block.id.slice(0, 120), line: lineAt(text, block.start) });
  if (matches.length === 0) throw missing(what, 'block ids (none counts in code or a table cell)', blocks, describe);
  return choose(matches, occurrence, what, '', describe);
}

/** An id ends its block, or stands alone after it. One that ends a quote or table names all of it. */
export function* namedBlocks(text: string): Steps<NamedBlock[]> {
  const found: NamedBlock[] = [];
  let previous: Block | undefined;
  let lastOwner: Block | undefined;
  yield* walkBlocksInSteps(text, bodyStartOf(text), (block) => {
    const before = previous;
    previous = block;
    const last = found.at(-1);
    if (block.type === 'quote' && last && before && before === lastOwner) {
      last.start = block.start;
      lastOwner = block;
    }
    const mark = idOfBlock(text, block);
    if (!mark) return;
    const { id, start } = mark;
    if (start > block.start) {
      const end = contentEnd(text, block.start, start);
      found.push({ id, start: block.start, end, itemStart: opensItem(block) ? block.parent?.start : undefined });
      lastOwner = block;
    } else if (block.type === 'row' && block.parent) {
      found.push({ id, start: block.parent.start, end: contentEnd(text, block.parent.start, start) });
    } else if (before && before.parent === block.parent) {
      found.push({ id, start: before.start, end: before.end });
    } else found.push({ id, start, end: start });
  });
  return found;
}

/** The id that ends a block. None counts in code or a table cell. */
export function idOfBlock(text: string, block: Block): { id: string; start: number } | undefined {
  if (!isProse(block)) return undefined;
  const part = text.slice(block.start, trimmedEnd(text, block.start, block.end));
  const caret = part.lastIndexOf('^');
  if (caret < 0 || (caret > 0 && block.type === 'row')) return undefined;
  const id = part.slice(caret + 1);
  const apart = caret === 0 || /\s/.test(part.charAt(caret - 1)) || part.endsWith(']]', caret);
  return apart && /^[a-z\d-]+$/i.test(id) ? { id, start: block.start + caret } : undefined;
}

/** Steps back from an id over white space, and over the quote marks of a line that holds nothing else. */
function contentEnd(text: string, start: number, idStart: number): number {
  const lastBreak = text.lastIndexOf('\n', idStart);
  const alone = lastBreak >= start && /^[\s>]*$/.test(text.slice(lastBreak, idStart));
  return trimmedEnd(text, start, alone ? lastBreak : idStart);
}
