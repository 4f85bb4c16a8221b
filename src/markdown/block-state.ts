import MarkdownIt, { type MarkdownIt as Parser, type Token } from 'markdown-it';
import type { Span } from './note';

const CONTAINERS = new Map<string, Block['type']>([
  ['blockquote_open', 'quote'],
  ['bullet_list_open', 'list'],
  ['ordered_list_open', 'list'],
  ['list_item_open', 'item'],
  ['table_open', 'table'],
]);
const CLOSERS = new Set([...CONTAINERS.keys()].map((type) => type.replace('_open', '_close')));
const LEAVES = new Map<string, Block['type']>([
  ['paragraph_open', 'paragraph'],
  ['heading_open', 'heading'],
  ['fence', 'fence'],
  ['code_block', 'indented'],
  ['html_block', 'html'],
  ['hr', 'rule'],
  ['math', 'math'],
  ['comment', 'comment'],
]);

/** Spans from the block's first character, after its containers' markers, to its last line break. */
export interface Block extends Span {
  type:
    | 'quote'
    | 'list'
    | 'item'
    | 'table'
    | 'row'
    | 'paragraph'
    | 'heading'
    | 'fence'
    | 'indented'
    | 'html'
    | 'rule'
    | 'math'
    | 'comment';
  /** Lines between the start of the walk and this block. */
  line: number;
  /** The container. Its `end` is final once it has been visited itself. */
  parent: Block | undefined;
  /** A fence's token, whose `info` and `content` are filled after the visit. */
  token: Token | undefined;
}

/** Where a walk goes on, as if it had never stopped. */
export interface Resumed {
  line: number;
  /** The lists, items and table that it is inside, outermost first. */
  open: readonly Block[];
  /** The earlier lines that open them. They are parsed again first, and what else they hold is passed over. */
  lead: readonly { line: number; start: number }[];
}

export const AT_START: Resumed = { line: 0, open: [], lead: [] };

/**
 * Runs markdown-it's block rules on the text as saved, so that offsets need no mapping, and hands each block to a
 * visitor instead of keeping tokens, so that memory does not grow with the number of blocks.
 */
export class BlockState extends MarkdownIt.StateBlock {
  /** Where the block that the rules are trying begins. */
  blockLine = 0;
  blockStart = 0;
  /** Unmarked lines taken into quotes so far, and the last such line at each depth. */
  lazyLines = 0;
  readonly lastLazyLine: number[] = [];
  /** The last unmarked line that a quote has looked at. Infinity once one has reached the end of this window. */
  lookedAhead = -1;
  /** The lines on which a block began after a quote had looked past them. How it parses depends on that. */
  readonly overlooked = new Set<number>();
  /** The first line with a `$$` or `%%` whose end was not found before the text ran out. */
  unclosedLine = Infinity;
  container: Block | undefined;
  private containers = 0;
  private rowLine = 0;
  private readonly unused = new MarkdownIt.Token('', '', 0);

  constructor(
    text: string,
    from: number,
    parser: Parser,
    private readonly visit: (block: Block) => void,
    private readonly keepContent: boolean,
    readonly resumed = AT_START,
  ) {
    super('', parser, {}, []);
    this.src = text;
    for (const marks of [this.bMarks, this.eMarks, this.tShift, this.sCount, this.bsCount]) marks.pop();
    for (const { start } of resumed.lead) this.addLine(start);
    for (let start = from; start < text.length;) start = this.addLine(start);
    this.lineMax = this.bMarks.length;
    this.addLine(text.length);
  }

  /** Where a line's text begins, after its indent and the markers of the open containers. */
  contentStart(line: number): number {
    return (this.bMarks[line] ?? 0) + (this.tShift[line] ?? 0);
  }

  /** A line of this state, counted from the start of the whole walk. */
  lineInWalk(line: number): number {
    const { lead } = this.resumed;
    return line < lead.length ? (lead[line]?.line ?? 0) : this.resumed.line + line - lead.length;
  }

  override push(type: string, _tag: string, nesting: -1 | 0 | 1): Token {
    this.level += nesting;
    if (nesting < 0) {
      if (this.container && CLOSERS.has(type)) {
        const closed = this.container;
        this.container = closed.parent;
        this.finish(closed);
      }
      return this.unused;
    }
    const leaf = LEAVES.get(type);
    if (leaf) {
      const block = this.block(leaf, this.blockLine, this.line - 1);
      if (leaf === 'fence') block.token = new MarkdownIt.Token(type, '', 0);
      this.finish(block);
      return block.token ?? this.unused;
    }
    const container = CONTAINERS.get(type);
    if (container) {
      this.container = this.block(container, this.line, container === 'table' ? this.line + 1 : this.line);
      const earlier = this.resumed.open[this.containers++];
      if (earlier) this.container = Object.assign(earlier, { end: this.container.end });
      // By now the quote's rule has moved the line's start past its marker.
      if (container === 'quote') this.container.start = this.blockStart;
      this.rowLine = this.line;
    } else if (type === 'tr_open') {
      if (this.rowLine >= this.resumed.lead.length) this.finish(this.block('row', this.rowLine, this.rowLine));
      this.rowLine += this.rowLine === this.line ? 2 : 1;
    }
    return this.unused;
  }

  override getLines(begin: number, end: number, indent: number, keepLastBreak: boolean): string {
    // The library takes one character after each line as its break, which here is the CR of a CRLF.
    return this.keepContent ? super.getLines(begin, end, indent, keepLastBreak).replaceAll('\r', '\n') : '';
  }

  /** Gives the start of the next line. */
  private addLine(start: number): number {
    const next = this.src.indexOf('\n', start) + 1 || this.src.length + 1;
    const end = next - (next - 1 > start && this.src.charCodeAt(next - 2) === 13 ? 2 : 1);
    let at = start;
    let width = 0;
    for (; at < end; at++) {
      const code = this.src.charCodeAt(at);
      if (code === 32) width++;
      else if (code === 9) width += 4 - (width % 4);
      else break;
    }
    this.bMarks.push(start);
    this.eMarks.push(end);
    this.tShift.push(at - start);
    this.sCount.push(width);
    this.bsCount.push(0);
    return next;
  }

  private block(type: Block['type'], line: number, lastLine: number): Block {
    const end = this.eMarks[lastLine] ?? 0;
    if (line <= this.lookedAhead) this.overlooked.add(this.lineInWalk(line));
    return {
      type,
      start: this.contentStart(line),
      end,
      line: this.lineInWalk(line),
      parent: this.container,
      token: undefined,
    };
  }

  private finish(block: Block): void {
    if (block.parent && block.parent.end < block.end) block.parent.end = block.end;
    this.visit(block);
  }
}
