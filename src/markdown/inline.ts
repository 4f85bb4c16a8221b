import { runAtOnce, type Steps } from '../base/pace';
import { blockBatches, isProse, WINDOW } from './blocks';
import { shifted, type Splice } from './lines';
import { matchEnd, readDefinitionTail, readInlineTail, readWikilink, type WrittenLink } from './link-syntax';

export interface InlineVisitor {
  link?(link: WrittenLink): void;
  /** A `#` outside code and link addresses. Whether it starts a tag is for the visitor to say. */
  hash?(at: number): void;
  /** Code, maths, an HTML tag or comment, or a link to a URL. */
  literal?(start: number, end: number): void;
  /** Whether to look inside maths and HTML too. */
  thorough?: boolean;
}

const SPECIAL = /[\\`$<#[\]]/g;
const BACKTICKS = /`+/g;
const MATH = /\$(?!\s)[^$`\n]+(?<![\s\\])\$(?!\d)/y;
const AUTOLINK_OR_TAG = /<[a-z][a-z\d+.-]*(?::[^\s<>]*|\s[^<>=[#]*=[^<>]*)>/iy;
const NEXT_LINE = /[ \t]*\r?\n[ \t>]*/y;

/** Reports the links and hashes in one block's text, in a single pass. A link is reported where it closes. */
export function scanInline(text: string, visitor: InlineVisitor): void {
  runAtOnce(scanInlineInSteps(text, visitor));
}

export function* scanInlineInSteps(text: string, visitor: InlineVisitor): Steps {
  const opens: number[] = [];
  let lastRuns: Map<number, number> | undefined;
  let commentsClose = true;
  // A reference definition starts its block, or follows another.
  let definitionStart = 0;
  let pauseAt = WINDOW;

  for (let next = matchEnd(SPECIAL, text, 0); next >= 0; next = matchEnd(SPECIAL, text, next)) {
    const at = next - 1;
    if (at > pauseAt) {
      pauseAt = at + WINDOW;
      yield;
    }
    switch (text[at]) {
      case '\\':
        next++;
        break;
      case '#':
        visitor.hash?.(at);
        break;
      case '`': {
        next = matchEnd(BACKTICKS, text, at);
        const length = next - at;
        if (lastRuns && (lastRuns.get(length) ?? 0) < next) break;
        const end = codeSpanEnd(text, next, length);
        if (end < 0) lastRuns = lastRunOfEachLength(text);
        else visitor.literal?.(at, end);
        next = Math.max(next, end);
        break;
      }
      case '$':
        if (visitor.thorough) break;
        if (text[next] === '$') next = Math.max(next + 1, text.indexOf('$$', next + 1) + 2);
        else next = Math.max(next, matchEnd(MATH, text, at));
        if (next > at + 1) visitor.literal?.(at, next);
        break;
      case '<':
        if (visitor.thorough) break;
        if (commentsClose && text.startsWith('!--', next)) {
          const close = text.indexOf('-->', next);
          if (close < 0) commentsClose = false;
          else next = close + 3;
        } else next = Math.max(next, matchEnd(AUTOLINK_OR_TAG, text, at));
        if (next > at + 1) visitor.literal?.(at, next);
        break;
      case '[': {
        const link = text[next] === '[' ? readWikilink(text, at) : undefined;
        if (link) {
          visitor.link?.(link);
          next = link.end;
        } else opens.push(at);
        break;
      }
      case ']': {
        const open = opens.pop();
        if (open === undefined) break;
        const defines = open === definitionStart && text[next] === ':';
        if (!defines && text[next] !== '(') break;
        const tail = (defines ? readDefinitionTail : readInlineTail)(text, open, next);
        if (!tail) break;
        if (tail.link) visitor.link?.(tail.link);
        else if (!defines) visitor.literal?.(open, tail.end);
        next = tail.end;
        if (defines) definitionStart = matchEnd(NEXT_LINE, text, next);
      }
    }
  }
}

/** The changes that `rewrite` makes to each block from offset `from` on that is prose and holds `mark`. */
export function* proseSplices(
  text: string,
  from: number,
  mark: RegExp,
  rewrite: (part: string) => Steps<Splice[]>,
): Steps<Splice[]> {
  const splices: Splice[] = [];
  if (!mark.test(text.slice(from))) return [];
  for (const blocks of blockBatches(text, from)) {
    for (const block of blocks) {
      const part = isProse(block) ? text.slice(block.start, block.end) : '';
      if (mark.test(part)) for (const change of shifted(yield* rewrite(part), block.start)) splices.push(change);
    }
    yield;
  }
  return splices;
}

/** The link that is the whole of `text`, as a link in a property must be. */
export function wholeLink(text: string): WrittenLink | undefined {
  if (!/^!?\[/.test(text) || !/[\])]$/.test(text)) return undefined;
  let whole: WrittenLink | undefined;
  scanInline(text, {
    link(link) {
      if (link.start === 0 && link.end === text.length && text[link.fileStart - 2] !== ':') whole = link;
    },
  });
  return whole;
}

function codeSpanEnd(text: string, from: number, length: number): number {
  for (let at = text.indexOf('`', from); at >= 0;) {
    const end = matchEnd(BACKTICKS, text, at);
    if (end - at === length) return end;
    at = text.indexOf('`', end);
  }
  return -1;
}

/** Once one run of backticks has found no partner, this tells of the others without another search. */
function lastRunOfEachLength(text: string): Map<number, number> {
  const runs = new Map<number, number>();
  for (const run of text.matchAll(/`+/g)) runs.set(run[0].length, run.index);
  return runs;
}
