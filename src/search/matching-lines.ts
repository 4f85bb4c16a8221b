import type { Steps } from '../base/pace';
import { Ranking } from '../base/ranking';
import type { Entry } from '../index/entry';
import { countBreaks, lineEnd, lineStart, nextLineStart } from '../markdown/lines';
import type { Span } from '../markdown/note';
import { Matcher } from './matcher';
import { isPdf, pageAt } from './pages';
import { Passage } from './passage';
import { excerpt } from './prose';
import { holdsRegex, type Clue } from './sought';

/** The characters of a line that are shown. */
export const LINE_WIDTH = 200;
/** Whole lines are read this many characters at a time: more for a regular expression, which may match across lines. */
const STRETCH = 16_384;
const REGEX_STRETCH = 131_072;
/** Characters times clues that take less time than a pause does. */
const QUICK_WORK = 4096;
const STEP_LINES = 1024;

/** A line that holds some clues. */
export interface Candidate {
  start: number;
  /** Heaviest first, and their weight together. */
  clues: Clue[];
  weight: number;
}

/** A PDF has pages, and every other file has lines. Both count from 1. */
export type Position = { line: number } | { page: number };

export type MatchingLine = Position & { text: string; before?: string; after?: string };

export interface LinesWanted {
  /** How many of the best lines to pass over, and how many to give. */
  first: number;
  count: number;
  /** Lines to add above and below each. */
  context: number;
  /** No more lines are given once they hold this many characters. */
  characters: number;
}

/** The lines within `span` that hold any of the clues, in order. It may stop once it has `most`. */
export function* candidatesIn(text: string, span: Span, clues: readonly Clue[], most = Infinity): Steps<Candidate[]> {
  const all: Candidate[] = [];
  const isRegex = holdsRegex(clues);
  for (let from = span.start; from < span.end && all.length < most;) {
    const until = Math.min(span.end, nextLineStart(text, from + (isRegex ? REGEX_STRETCH : STRETCH)));
    const passage = new Passage(text.slice(from, until));
    const lines = new Map<number, Candidate>();
    for (const clue of clues) {
      for (const pattern of clue.patterns) {
        if (!passage.mayMatch(pattern)) continue;
        for (const offset of yield* passage.linesWith(pattern, most)) {
          const start = offset === 0 ? lineStart(text, from) : from + offset;
          const line = lines.get(start);
          if (!line) lines.set(start, { start, clues: [clue], weight: clue.weight });
          else if (line.clues.at(-1) !== clue) {
            line.clues.push(clue);
            line.weight += clue.weight;
          }
        }
      }
      if (isRegex || (until - from) * clues.length > QUICK_WORK) yield;
    }
    for (const line of [...lines.values()].sort((a, b) => a.start - b.start)) all.push(line);
    from = until;
  }
  return all;
}

/** Where the heaviest clue that `text` holds begins, or -1. */
export function* offsetIn(text: string, clues: readonly Clue[]): Steps<number> {
  const passage = new Passage(text);
  for (const pattern of clues.flatMap(({ patterns }) => patterns)) {
    const offset = yield* passage.locate(pattern);
    if (offset >= 0) return offset;
  }
  return -1;
}

/** Some of the lines of a file that hold the clues: the best are chosen, and then put in the order of the file. */
export function* matchingLines(
  entry: Entry,
  clues: readonly Clue[],
  { first, count, context, characters }: LinesWanted,
): Steps<{ lines: MatchingLine[]; total: number }> {
  const { text } = entry;
  const all = yield* allCandidates(entry, clues);
  const ranking = new Ranking(all.length, (a, b) => {
    const [one, other] = [all[a], all[b]] as [Candidate, Candidate];
    return (other.weight - one.weight || one.start - other.start) < 0;
  });
  const best = (yield* ranking.first(first + count)).slice(first).map((item) => all[item] as Candidate);
  const chosen: { start: number; shown: Omit<MatchingLine, 'line' | 'page'> }[] = [];
  let used = 0;
  for (const { start, clues: held } of best) {
    if (used >= characters) break;
    const line = text.slice(start, lineEnd(text, start));
    const offset = line.length > LINE_WIDTH ? yield* offsetIn(line, held) : 0;
    const shown = { text: excerpt(line, offset, LINE_WIDTH), ...around(text, start, context) };
    chosen.push({ start, shown });
    used += JSON.stringify(shown).length + '"line":1000,'.length;
    yield;
  }
  const lines: MatchingLine[] = [];
  let [counted, line] = [0, 1];
  for (const { start, shown } of chosen.sort((a, b) => a.start - b.start)) {
    line += countBreaks(text, counted, (counted = start));
    lines.push({ ...(isPdf(entry) ? { page: pageAt(text, start) } : { line }), ...shown });
  }
  return { lines, total: all.length };
}

/** Each line once. A clue inside an operator counts only where the whole operator matches. */
function* allCandidates(entry: Entry, clues: readonly Clue[]): Steps<Candidate[]> {
  const whole = { start: 0, end: entry.text.length };
  if (!clues.some(({ operator }) => operator)) return yield* candidatesIn(entry.text, whole, clues);
  const lines = new Map<number, Candidate>();
  for (const operator of new Set(clues.map((clue) => clue.operator))) {
    const own = clues.filter((clue) => clue.operator === operator);
    for (const span of operator ? yield* new Matcher(entry).spansOf(operator) : [whole]) {
      for (const line of yield* candidatesIn(entry.text, span, own)) {
        line.weight += lines.get(line.start)?.weight ?? 0;
        if (lines.set(line.start, line).size % STEP_LINES === 0) yield;
      }
    }
  }
  return [...lines.values()];
}

/** The lines above and below, each cut to the same width. They stop at the edge of a PDF's page. */
function around(text: string, start: number, count: number): { before?: string; after?: string } {
  const shown = (at: number): string => excerpt(text.slice(at, lineEnd(text, at)), 0, LINE_WIDTH);
  const above: string[] = [];
  for (let at = start; at > 1 && above.length < count && text[at - 2] !== '\f';) {
    above.unshift(shown((at = lineStart(text, at - 1))));
  }
  const below: string[] = [];
  for (let at = nextLineStart(text, start); at < text.length && below.length < count && text[at] !== '\f';) {
    below.push(shown(at));
    at = nextLineStart(text, at);
  }
  const [before, after] = [above.join('\n'), below.join('\n')];
  return { ...(before.trim() && { before }), ...(after.trim() && { after }) };
}
