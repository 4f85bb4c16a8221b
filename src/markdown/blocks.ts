import MarkdownIt, { type StateBlock } from 'markdown-it';
import { LIMITS } from '../base/limits';
import type { Steps } from '../base/pace';
import { AT_START, BlockState, type Block, type Resumed } from './block-state';
import { lineStart, nextLineStart } from './lines';

export type { Block };

/** Lines without `>` that continue a quote, in one note. Each costs work at every depth of the quote. */
const LAZY_LINES = 10_000;

/** Characters that are parsed between two pauses. */
export const WINDOW = 32_768;
/** Blocks that are visited between two pauses. */
const BATCH = 512;
const FOOTNOTE = /\[\^[^\]\s]{1,200}\]:/y;

const [listRule] = new MarkdownIt('zero').enable('list').block.ruler.getRules('');
export const parser = new MarkdownIt({ html: true, maxNesting: Infinity });
// Reference definitions are read with the other links; the library's rule would swallow footnotes.
parser.block.ruler.disable('reference');
parser.block.ruler.before('table', 'begin', begin);
parser.block.ruler.after('fence', 'delimited', delimited, { alt: ['paragraph'] });
parser.block.ruler.before('paragraph', 'footnote', startsFootnote, { alt: ['paragraph', 'blockquote'] });
parser.block.ruler.before('paragraph', 'end_lazy_quote', endLazyQuote, { alt: ['blockquote'] });

/**
 * Visits the blocks of the text from offset `from` on, each container after what it holds. The token of a fence gets
 * its `content` only with `keepContent`.
 */
export function walkBlocks(text: string, from: number, visit: (block: Block) => void, keepContent = false): void {
  const state = new BlockState(text, from, parser, visit, keepContent);
  parser.block.tokenize(state, 0, state.lineMax);
}

/** Like `walkBlocks`, with the same blocks in the same order, but with pauses in a long text. */
export function* walkBlocksInSteps(
  text: string,
  from: number,
  visit: (block: Block) => void,
  keepContent = false,
  window = WINDOW,
): Steps {
  if (from + window >= text.length) return walkBlocks(text, from, visit, keepContent);
  for (const blocks of blockBatches(text, from, keepContent, window)) {
    for (const block of blocks) visit(block);
    yield;
  }
}

/**
 * The blocks of `walkBlocks`, a few at a time, with little work between two batches. The library cannot pause, so it is
 * given a window of the text, whose last block may be cut short and is parsed again as the start of the next. Only a
 * paragraph, quote or code block that is longer than a window is parsed in one go.
 */
export function* blockBatches(
  text: string,
  from: number,
  keepContent = false,
  window = WINDOW,
): Generator<Block[], void> {
  let resumed = AT_START;
  for (let [start, size] = [from, window]; start < text.length;) {
    const blocks: Block[] = [];
    const end = nextLineStart(text, start + size);
    const state = new BlockState(
      text.slice(0, end),
      start,
      parser,
      (block) => blocks.push(block),
      keepContent,
      resumed,
    );
    if (size > window) yield [];
    parser.block.tokenize(state, 0, state.lineMax);
    if (end === text.length) return yield* inBatches(blocks);
    const next = lastResumable(state, blocks);
    if (!next) {
      size *= 4;
      continue;
    }
    resumed = resumingAt(next, text, from);
    yield* inBatches(blocks.filter((block) => block.line < next.line && !resumed.open.includes(block)));
    [start, size] = [lineStart(text, next.start), window];
  }
}

function* inBatches(blocks: Block[]): Generator<Block[], void> {
  for (let at = 0; at === 0 || at < blocks.length; at += BATCH) yield blocks.slice(at, at + BATCH);
}

/** The last block of a window, past its first line, at which a walk can go on. */
function lastResumable(state: BlockState, blocks: Block[]): Block | undefined {
  // Whether a line begins a block can depend on the line after it, or on a mark that closes beyond the window.
  const settled = state.lineInWalk(Math.min(state.lineMax - 1, state.unclosedLine));
  let last: Block | undefined;
  for (const block of blocks.toReversed()) {
    const { line, parent } = block;
    if (line <= (last?.line ?? state.resumed.line) || line >= settled || line === parent?.line) continue;
    if (!state.overlooked.has(line) && containersOf(block).every(({ type }) => type !== 'quote')) last = block;
  }
  return last;
}

function resumingAt(block: Block, text: string, from: number): Resumed {
  const open = containersOf(block);
  const starts = new Map<number, number>();
  for (const { type, line, start } of open) {
    if (type !== 'list') starts.set(line, Math.max(from, lineStart(text, start)));
    if (type === 'table') starts.set(line + 1, nextLineStart(text, start));
  }
  return { line: block.line, open, lead: Array.from(starts, ([line, start]) => ({ line, start })) };
}

function containersOf({ parent }: Block): Block[] {
  return parent ? [...containersOf(parent), parent] : [];
}

export function isContainer({ type }: Block): boolean {
  return type === 'quote' || type === 'list' || type === 'item' || type === 'table';
}

/** Whether links and tags count in the block's text. */
export function isProse({ type }: Block): boolean {
  return type === 'paragraph' || type === 'heading' || type === 'row' || type === 'comment' || type === 'math';
}

/** Whether the block is the text right after a list marker. */
export function opensItem({ parent, line }: Block): boolean {
  return parent?.type === 'item' && parent.line === line;
}

/** Notes where a block begins. Past the nesting limit a line is a paragraph, so that its links and tags still count. */
function begin(base: StateBlock, line: number, endLine: number): boolean {
  const state = base as BlockState;
  state.blockLine = line;
  state.blockStart = state.contentStart(line);
  if (state.container?.type === 'quote' && endLine === state.bMarks.length - 1) state.lookedAhead = Infinity;
  if (line <= state.resumed.lead.length && reopen(state, line, endLine)) return true;
  if (state.level < LIMITS.nesting) return false;
  state.line = line + 1;
  state.push('paragraph_open', 'p', 0);
  return true;
}

/** Opens the lists that a walk goes on in, and passes over the rest of their lines. A table opens by its own rule. */
function reopen(state: BlockState, line: number, endLine: number): boolean {
  const { open, lead } = state.resumed;
  const next = open[state.level];
  const opensAt = next?.type === 'list' ? (open[state.level + 1] ?? state.resumed).line : next?.line;
  if (state.lineInWalk(line) === opensAt) return next?.type === 'list' && !!listRule?.(state, line, endLine, false);
  if (line < lead.length) state.line = line + 1;
  return line < lead.length;
}

/** Maths between `$$` and comments between `%%` that span lines. They hold no headings or tasks. */
function delimited(base: StateBlock, line: number, endLine: number, silent: boolean): boolean {
  const state = base as BlockState;
  const { src } = state;
  const start = state.contentStart(line);
  const code = src.charCodeAt(start);
  if ((code !== 36 && code !== 37) || src.charCodeAt(start + 1) !== code) return false;
  const mark = code === 36 ? '$$' : '%%';
  if (src.slice(start + 2, state.eMarks[line]).includes(mark)) return false;
  const closesEarlierMark = silent && src.slice(state.blockStart, start).split(mark).length % 2 === 0;
  if (closesEarlierMark) return false;
  for (let last = line + 1; last < endLine; last++) {
    if (state.isEmpty(last)) continue;
    if ((state.sCount[last] ?? 0) < Math.min(state.blkIndent, state.sCount[line] ?? 0)) return false;
    if (!src.slice(state.contentStart(last), state.eMarks[last]).includes(mark)) continue;
    if (silent) return true;
    state.line = last + 1;
    state.push(mark === '$$' ? 'math' : 'comment', '', 0);
    return true;
  }
  if (endLine === state.lineMax) state.unclosedLine = Math.min(state.unclosedLine, line);
  return false;
}

/** A footnote ends the paragraph above it, and is then parsed as a paragraph of its own. */
function startsFootnote(base: StateBlock, line: number, _endLine: number, silent: boolean): boolean {
  FOOTNOTE.lastIndex = (base as BlockState).contentStart(line);
  return silent && FOOTNOTE.test(base.src);
}

/** A quote looks ahead over unmarked lines. Ending it at one already looked at keeps the parse linear. */
function endLazyQuote(base: StateBlock, line: number, _endLine: number, silent: boolean): boolean {
  const state = base as BlockState;
  if (!silent || state.parentType !== 'blockquote') return false;
  if (line <= (state.lastLazyLine[state.level] ?? -1)) return true;
  state.lastLazyLine[state.level] = line;
  state.lookedAhead = Math.max(state.lookedAhead, line);
  return ++state.lazyLines > LAZY_LINES;
}
