import MarkdownIt, { type StateBlock } from 'markdown-it';
import { LIMITS } from '../base/limits';
import type { Steps } from '../base/pace';
import { type Block, BlockState, type Resumed } from './block-state';

export type { Block };

/** Lines without `>` that continue a quote, in one note. Each costs work at every depth of the quote. */
const LAZY_LINES = 10_000;

export const WINDOW = 32_768;
const BLOCKS_BETWEEN_PAUSES = 512;
/** A line, and below it one that could make it the head of a table. */
const TABLE_HEAD = /[^\n]*\n[ \t]*(?!-[ \t])[-:|][-:| \t]+(?![^\r\n])/y;
const FOOTNOTE = /\[\^[^\]\s]{1,200}\]:/y;

export const parser = new MarkdownIt({ html: true, maxNesting: Infinity });
// Reference definitions are read with the other links; the library's rule would swallow footnotes.
parser.block.ruler.disable('reference');
parser.block.ruler.before('table', 'begin', begin);
parser.block.ruler.after('fence', 'delimited', delimited, { alt: ['paragraph'] });
parser.block.ruler.before('paragraph', 'footnote', startsFootnote, { alt: ['paragraph', 'blockquote'] });
parser.block.ruler.before('paragraph', 'end_lazy_quote', endLazyQuote, { alt: ['blockquote'] });

/** Visits the blocks of the text from offset `from` on, each container after what it holds. */
export function walkBlocks(text: string, from: number, visit: (block: Block) => void, keepContent = false): void {
  const state = new BlockState(text, from, parser, visit, keepContent);
  parser.block.tokenize(state, 0, state.lineMax);
}

/**
 * Like `walkBlocks`, with the same blocks in the same order, but a long text is taken a window at a time, with pauses.
 * The library cannot pause, so a window's last block or list item, which may be cut short, is parsed again as the start
 * of the next. One that is longer than a window is parsed in one go.
 */
export function* walkBlocksInSteps(
  text: string,
  from: number,
  visit: (block: Block) => void,
  window = WINDOW,
  keepContent = false,
): Steps {
  if (from + window >= text.length) return walkBlocks(text, from, visit, keepContent);
  let resumed: Resumed = { line: 0 };
  for (let [start, size] = [from, window]; start < text.length;) {
    yield;
    const blocks: Block[] = [];
    const end = text.indexOf('\n', start + size) + 1 || text.length;
    const state = new BlockState(
      text.slice(0, end),
      start,
      parser,
      (block) => blocks.push(block),
      keepContent,
      resumed,
    );
    parser.block.tokenize(state, 0, state.lineMax);
    const next = end < text.length ? lastRestart(text, state, blocks, resumed.line) : { line: Infinity };
    if (!next) {
      size *= 4;
      continue;
    }
    for (const [at, block] of blocks.entries()) {
      if (at % BLOCKS_BETWEEN_PAUSES === 0) yield;
      if (block.line < next.line && block !== next.list) visit(block);
    }
    for (let { line } = resumed; line < next.line && start < end; line++) start = text.indexOf('\n', start) + 1 || end;
    [resumed, size] = [next, window];
  }
}

/** The last place in a window, past its first line, at which a walk can go on as if it had never stopped. */
function lastRestart(text: string, state: BlockState, blocks: Block[], firstLine: number): Resumed | undefined {
  // Whether a line begins a block can depend on the line after it, or on a mark that closes beyond the window.
  const settled = firstLine + Math.min(state.lineMax - 1, state.unclosedLine);
  let last: Resumed | undefined;
  for (const block of blocks) {
    const { line, parent, start } = block;
    if (!isOutermost(block) || line >= settled || line <= (last?.line ?? firstLine)) continue;
    TABLE_HEAD.lastIndex = start;
    if (!parent || parent.line === line) last = { line };
    else if (!TABLE_HEAD.test(text)) last = { line, list: parent };
  }
  return last;
}

function isOutermost({ type, parent }: Block): boolean {
  return !parent || (type === 'item' && !parent.parent);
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
function begin(base: StateBlock, line: number): boolean {
  const state = base as BlockState;
  state.blockLine = line;
  state.blockStart = state.contentStart(line);
  if (state.level < LIMITS.nesting) return false;
  state.line = line + 1;
  state.push('paragraph_open', 'p', 0);
  return true;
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
  return ++state.lazyLines > LAZY_LINES;
}
