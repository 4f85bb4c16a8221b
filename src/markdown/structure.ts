import { findInSteps, mapInSteps, type Steps } from '../base/pace';
import { idOfBlock } from './block-ids';
import { isProse, walkBlocksInSteps, type Block } from './blocks';
import { bodyStartOf, findFrontmatter } from './frontmatter';
import { lineEnd, lineStart, nextLineStart, type Splice } from './lines';
import type { Span } from './note';

/** Characters on each side of an edit that are parsed to judge it. The whole note is parsed only before a refusal. */
const NEARBY = 16_384;
const ID_AT_LINE_END = /(?<=^|\s|\]\])\^[a-z\d-]+(?=[ \t]*$)/im;
const TABLE_RULE = /^[ \t|:]*-[-\s|:]*$/m;

/** The start of a footnote or of a link definition. The group is its label, with the `^` of a footnote. */
export const DEFINITION = /^\[([^\]\n]{1,200})\]:/;

/** The blocks of a span, each container after what it holds. A footnote spans the indented blocks that continue it. */
export function* blocksIn(text: string, { start, end }: Span): Steps<Block[]> {
  const blocks: Block[] = [];
  yield* walkBlocksInSteps(text.slice(0, end), start, (block) => {
    const last = blocks.at(-1);
    if (block.type === 'indented' && last && !last.parent && text.startsWith('[^', last.start)) last.end = block.end;
    else blocks.push(block);
  });
  return blocks;
}

/**
 * Whether `after`, which is `before` with other text in place of `target`, has every block outside the target as it
 * was. Three things may grow: a plain paragraph by plain lines, a list item by indented ones, and a table by rows.
 */
export function* keepsBlocks(before: string, after: string, target: Span, reach = NEARBY): Steps<boolean> {
  const shift = after.length - before.length;
  const added = after.slice(target.start, target.end + shift).replace(/^\r?\n/, '');
  const [old, edited] = yield* blocksAround(before, after, target, reach);
  const moved = (offset: number): number => (offset >= target.end ? offset + shift : offset);
  const places = new Set<string>();
  yield* mapInSteps(edited, (block) => places.add(placeOf(block, block.start, block.end, (offset) => offset)));
  const isKept = (block: Block): boolean => {
    if (block.type === 'list' || (block.end > target.start && block.start < target.end)) return true;
    const start = moved(block.start);
    const end = start + block.end - block.start;
    if (places.has(placeOf(block, start, end, moved))) return true;
    const grown = edited.find((other) => other.type === block.type && other.start <= start && other.end >= end);
    return grown !== undefined && mayGrow(block, grown, after.slice(grown.start, grown.end), added);
  };
  // Obsidian draws no table that follows a paragraph without a blank line.
  const touchesParagraph = (block: Block, at: number): boolean => {
    const above = edited[at - 1];
    if (block.type !== 'row' || above?.type !== 'paragraph') return false;
    const meetsAtEdge = above.end <= target.start ? block.start < moved(target.end) : block.start === moved(target.end);
    return meetsAtEdge && block.start >= target.start && nextLineStart(after, above.end) === block.start;
  };
  return !(yield* findInSteps(old, (block) => !isKept(block))) && !edited.some(touchesParagraph);
}

/** Equal for a block that has the same kind, extent and container. A list item may end anywhere. */
function placeOf({ type, parent }: Block, start: number, end: number, moved: (offset: number) => number): string {
  const container = type === 'item' ? parent?.parent : type === 'row' ? undefined : parent;
  return `${type} ${start} ${type === 'item' ? '' : end} ${container ? moved(container.start) : ''}`;
}

function mayGrow(old: Block, grown: Block, text: string, added: string): boolean {
  if (old.parent?.type !== grown.parent?.type || ID_AT_LINE_END.test(text)) return false;
  if (grown.type === 'table') return added.startsWith('|') && !TABLE_RULE.test(added);
  if (grown.type !== 'paragraph' || DEFINITION.test(text) || /^\d+[.)]\s/.test(added)) return false;
  return !grown.parent || (grown.parent.type === 'item' && /^[ \t]/.test(added));
}

/**
 * What exact replacements would do to a heading or block id that they do not touch, if anything. Nothing is said of
 * a note with an unclosed fence, or of an edit that opens or closes its properties, so that those can be mended.
 */
export function* sideEffect(
  before: string,
  after: string,
  splices: readonly Splice[],
  reach = NEARBY,
): Steps<string | undefined> {
  const target = { start: splices[0]?.start ?? 0, end: splices.at(-1)?.end ?? 0 };
  const [old, edited] = yield* blocksAround(before, after, target, reach);
  const headings = new Set(edited.filter(({ type }) => type === 'heading').map(({ start }) => start));
  const ids = new Set(yield* mapInSteps(edited, (block) => idOfBlock(after, block)?.start));
  let [next, shift] = [0, 0];
  /** Where a span begins after the edit, unless the edit touches it. Spans must be asked for in order. */
  const untouched = ({ start, end }: Span): number | undefined => {
    for (let done = splices[next]; done && done.end <= start; done = splices[++next])
      shift += done.text.length - (done.end - done.start);
    return (splices[next]?.start ?? Infinity) < end ? undefined : start + shift;
  };
  const effectOn = (block: Block): string | undefined => {
    if (!isProse(block)) return undefined;
    const line = { start: block.start, end: lineEnd(before, block.start) };
    const quoted = JSON.stringify(before.slice(line.start, line.end).slice(0, 60).toWellFormed());
    const start = untouched(block.type === 'heading' ? block : line);
    if (start !== undefined && headings.has(start) !== (block.type === 'heading'))
      return headings.has(start) ? `turn the line ${quoted} into a heading` : `undo the heading ${quoted}`;
    const mark = idOfBlock(before, block);
    const idStart = mark && untouched({ start: mark.start, end: mark.start + 1 + mark.id.length });
    if (!mark || idStart === undefined || ids.has(idStart)) return undefined;
    return `cost a block its id ^${mark.id}`;
  };
  const effect = (yield* mapInSteps(old, effectOn)).find(Boolean);
  if (effect === undefined || !findFrontmatter(before) !== !findFrontmatter(after)) return undefined;
  if ((before.match(/^[ \t>]*(?:```|~~~)/gm)?.length ?? 0) % 2 === 1) return undefined;
  return reach < before.length ? yield* sideEffect(before, after, splices, Infinity) : effect;
}

function* blocksAround(before: string, after: string, target: Span, reach: number): Steps<[Block[], Block[]]> {
  const start = lineStart(before, Math.max(0, target.start - reach));
  const tail = before.length - nextLineStart(before, Math.min(before.length, target.end + reach));
  const blocksOf = (text: string): Steps<Block[]> =>
    blocksIn(text, { start: Math.max(start, bodyStartOf(text)), end: text.length - tail });
  return [yield* blocksOf(before), yield* blocksOf(after)];
}
