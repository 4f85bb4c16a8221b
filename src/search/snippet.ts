import type { Steps } from '../base/pace';
import type { Entry } from '../index/entry';
import { lineAt, lineEnd, lineStart, nextLineStart } from '../markdown/lines';
import type { Span } from '../markdown/note';
import type { Needle } from './needle';
import { Passage } from './passage';
import type { Pattern } from './query';

const WIDTH = 200;
/** How much of a cut line comes before the match. */
const LEAD = 60;
/** Text is folded this much at a time, so that an early match in a long note is cheap. */
const CHUNK = 1024;
const LONG_TEXT = 16 * CHUNK;
/** How many lines with the rarest word are compared, and by how many other words. */
const LINES_TRIED = 8;
const WORDS_TRIED = 8;

export interface Snippet {
  line: number;
  /** The last heading at or above the line. */
  heading?: string;
  text: string;
}

/** The line that best shows why a file matched. `patterns` come rarest first. The body goes before the properties. */
export function* snippetOf(entry: Entry, patterns: readonly Pattern[], focus?: Span): Steps<Snippet> {
  const { text, note } = entry;
  const body = focus ?? { start: note.bodyStart, end: text.length };
  const spans = focus ? [focus] : [body, { start: 0, end: note.bodyStart }];
  const needles = patterns.flatMap((pattern) => (pattern.kind === 'text' ? [pattern.needle] : []));
  for (const pattern of patterns) {
    for (const { start, end } of spans) {
      const part = text.slice(start, end);
      const offset = yield* pattern.kind === 'regex'
        ? new Passage(part).locate(pattern.regex)
        : bestOffset(part, pattern.needle, needles.slice(0, WORDS_TRIED));
      if (offset >= 0) return snippetAt(entry, start + offset);
      yield;
    }
  }
  const firstWord = text.slice(body.start, body.end).search(/\S/);
  const firstProperty = note.bodyStart > 1 ? nextLineStart(text, 0) : 0;
  return snippetAt(entry, firstWord >= 0 ? body.start + firstWord : (focus?.start ?? firstProperty));
}

/** In a long text, the reading starts where the word is spelled as it was typed, if it is anywhere. */
function* bestOffset(text: string, needle: Needle, needles: readonly Needle[]): Steps<number> {
  const typed = text.length > LONG_TEXT ? text.indexOf(needle.source) : -1;
  const offset = typed < 0 ? -1 : yield* bestOffsetFrom(text, needle, needles, lineStart(text, typed));
  return offset >= 0 ? offset : yield* bestOffsetFrom(text, needle, needles, 0);
}

/** Where `needle` is, on the line that holds most of `needles` among its first few; or -1. */
function* bestOffsetFrom(text: string, needle: Needle, needles: readonly Needle[], from: number): Steps<number> {
  const { folding } = needle;
  const others = needles.filter((other) => other !== needle && other.folding === folding);
  let best: { start: number; chunk: string; at: number; words: number } | undefined;
  let tried = 0;
  const done = () => best?.words === others.length || tried >= LINES_TRIED;
  for (let start = from, stop = text.length; start < stop && !done();) {
    const chunk = text.slice(start, nextLineStart(text, start + CHUNK));
    const folded = folding.text(chunk);
    for (let at = yield* needle.search(folded); at >= 0 && !done(); tried++) {
      const end = lineEnd(folded, at);
      const line = folded.slice(lineStart(folded, at), end);
      let words = 0;
      for (const other of others) if ((yield* other.search(line)) >= 0) words++;
      if (!best) stop = Math.min(stop, start + 3 * CHUNK);
      if (!best || words > best.words) best = { start, chunk, at, words };
      at = yield* needle.search(folded, end + 1);
    }
    start += chunk.length;
    yield;
  }
  return best ? best.start + folding.sourceOffset(best.chunk, best.at) : -1;
}

function snippetAt({ text, note }: Entry, offset: number): Snippet {
  const line = lineAt(text, offset);
  const first = lineStart(text, offset);
  const heading = note.headings.findLast((candidate) => candidate.line <= line)?.text;
  return {
    line,
    ...(heading && { heading: excerpt(heading, 0) }),
    text: excerpt(text.slice(first, lineEnd(text, offset)), offset - first),
  };
}

/** At most `WIDTH` characters around `offset`, cut between words where there are any, and never inside a character. */
function excerpt(line: string, offset: number): string {
  let start = Math.max(0, Math.min(offset - LEAD, line.length - WIDTH));
  let end = Math.min(line.length, start + WIDTH);
  const cutBefore = start > 0;
  const cutAfter = end < line.trimEnd().length;
  if (cutBefore) start += line.slice(start, start + LEAD / 2).indexOf(' ') + 1;
  if (cutAfter) {
    const space = line.slice(end - LEAD / 2, end).lastIndexOf(' ');
    if (space >= 0) end += space - LEAD / 2;
  }
  const kept = line.slice(start, end).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, '');
  return `${cutBefore ? '…' : ''}${kept.trim().toWellFormed()}${cutAfter ? '…' : ''}`;
}
