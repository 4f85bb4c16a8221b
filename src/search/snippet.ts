import type { Steps } from '../base/pace';
import type { Entry } from '../index/entry';
import { lineAt, lineEnd, lineStart, nextLineStart } from '../markdown/lines';
import type { Span } from '../markdown/note';
import { candidatesIn, LINE_WIDTH, offsetIn, type Candidate, type Position } from './matching-lines';
import { namesOf } from './names';
import { isPdf, pageAt } from './pages';
import { PARTS } from './postings';
import { continuesParagraph, excerpt, isProse, withoutMarkup, withoutUrls } from './prose';
import { NOTHING_SOUGHT, type Clue, type Sought } from './sought';

const PASSAGE_WIDTH = 300;
/** A long text is read this much at a time, until a stretch holds a clue. */
const STRETCH = 8192;
/** How many lines each pattern may find in a stretch, and how many of the best are looked at closely. */
const LINES_FOUND = 24;
const LINES_JUDGED = 12;
/** How far down prose is looked for, from the top of a note or from a heading. */
const LINES_TO_PROSE = 30;
/** Of a longer line, only this much around the match is looked at. */
const LONG_LINE = 1500;

/** What a line's clues count for, by what kind of line it is. `markup` is for clues that a reader does not see. */
const QUALITY = { prose: 1, heading: 0.9, other: 0.7, property: 0.4, markup: 0.1 };

export type Snippet = Position & {
  /** The last heading at or above the line. */
  heading?: string;
  text: string;
};

/** Where a file matched, as far as the ranking knows. */
export interface Whereabouts {
  /** The part of its text that it was found by. */
  focus?: Span;
  /** About where its best passage begins. */
  near?: number;
  /** Without it, a file is shown by the first prose of `focus`. */
  sought?: Sought;
}

interface Choice {
  start: number;
  /** The line, or as much of it as is shown. */
  text: string;
  clues: readonly Clue[];
  score: number;
  quality: number;
}

/** The passage that best shows why a file matched: the one with most of the query, and prose before anything else. */
export function* snippetOf(entry: Entry, { focus, near, sought = NOTHING_SOUGHT }: Whereabouts): Steps<Snippet> {
  const { clues, isQuestion } = sought;
  const best = yield* bestLine(entry, yield* candidatesOf(entry, clues, focus, near));
  // An address does not answer a question, and only prose says more than a name that matches.
  const isUnseen = isQuestion && best?.quality === QUALITY.markup;
  const isWeak = isUnseen || (best && !focus && best.quality <= QUALITY.other && (yield* isNamedBy(entry, best.clues)));
  const opening =
    !best || isWeak ? proseFrom(entry, focus ?? { start: entry.note.bodyStart, end: Infinity }) : undefined;
  const start = opening ?? best?.start ?? firstLine(entry, focus);
  const line = start === best?.start ? best.text : shownLine(entry.text, start);

  const width = isQuestion ? PASSAGE_WIDTH : LINE_WIDTH;
  const text = line + (isQuestion || !focus ? continuation(entry, start, width - line.length, isQuestion) : '');
  const offset = line.length > width && start === best?.start ? yield* offsetIn(line, best.clues) : 0;
  const heading = entry.note.headings.findLast((candidate) => candidate.start <= start + 1)?.text;
  return {
    ...(isPdf(entry) && entry.text !== '' ? { page: pageAt(entry.text, start) } : { line: lineAt(entry.text, start) }),
    ...(heading && { heading: excerpt(heading, 0, LINE_WIDTH) }),
    text: excerpt(text, offset, width),
  };
}

function* candidatesOf({ text }: Entry, clues: readonly Clue[], focus?: Span, near?: number): Steps<Candidate[]> {
  const { start, end } = focus ?? { start: 0, end: text.length };
  if (clues.some(({ patterns }) => patterns[0]?.kind === 'regex')) {
    return yield* candidatesIn(text, { start, end }, clues, LINES_JUDGED);
  }
  const stretch = Math.max(STRETCH, near === undefined ? 0 : Math.ceil((4 * text.length) / PARTS));
  let likely = near === undefined ? -1 : near - Math.floor(stretch / 4);
  // Most words are spelled as they were typed.
  const [first] = clues[0]?.patterns ?? [];
  if (near === undefined && !focus && text.length > stretch && first?.kind === 'text')
    likely = text.indexOf(first.needle.source);
  for (const begin of likely > 0 && end - start > stretch && !focus ? [lineStart(text, likely), start] : [start]) {
    const found: Candidate[] = [];
    for (let from = begin; from < end && clues.length > 0;) {
      const until = Math.min(end, nextLineStart(text, from + stretch));
      found.push(
        ...(yield* candidatesIn(text, { start: from, end: until }, clues, near === undefined ? LINES_FOUND : 1000)),
      );
      if (found.length > 0) return found;
      from = until;
    }
  }
  return [];
}

function* bestLine(entry: Entry, candidates: Candidate[]): Steps<Choice | undefined> {
  const inBody = ({ start }: Candidate): number => Number(start >= entry.note.bodyStart);
  let best: Choice | undefined;
  for (const line of candidates.sort((a, b) => inBody(b) - inBody(a) || b.weight - a.weight).slice(0, LINES_JUDGED)) {
    if (best && line.weight <= best.score) continue;
    const choice = yield* judge(entry, line);
    if (!best || choice.score > best.score) best = choice;
  }
  return best;
}

function* judge({ text, note }: Entry, { start, clues, weight }: Candidate): Steps<Choice> {
  let line = text.slice(start, lineEnd(text, start));
  if (line.length > LONG_LINE) line = excerpt(line, yield* offsetIn(line, clues), LONG_LINE);
  const shown = withoutMarkup(line);
  const words = withoutUrls(shown);
  const seen = words === line ? clues : (yield* candidatesIn(words, { start: 0, end: words.length }, clues))[0]?.clues;
  if (!seen) return { start, text: line, clues, quality: QUALITY.markup, score: weight * QUALITY.markup };
  let quality = isProse(line) ? QUALITY.prose : QUALITY.other;
  if (start < note.bodyStart) quality = QUALITY.property;
  else if (isHeading(line)) quality = QUALITY.heading;
  return {
    start,
    text: shown,
    clues: seen,
    quality,
    score: quality * seen.reduce((sum, clue) => sum + clue.weight, 0),
  };
}

function* isNamedBy(entry: Entry, clues: readonly Clue[]): Steps<boolean> {
  return (yield* offsetIn(namesOf(entry).join('\n'), clues)) >= 0;
}

/** What follows a line in its passage: the prose under a heading or, for a question, the rest of a paragraph. */
function continuation(entry: Entry, start: number, room: number, isQuestion: boolean): string {
  const { text, note } = entry;
  let next = nextLineStart(text, start);
  if (room <= 0 || start < note.bodyStart) return '';
  if (note.headings.length > 0 && isHeading(text.slice(start, start + 8))) {
    const prose = proseFrom(entry, {
      start: next,
      end: note.headings.find((one) => one.start >= next)?.start ?? Infinity,
    });
    return prose === undefined ? '' : `\n${shownLine(text, prose)}`;
  }
  let more = '';
  for (
    ;
    isQuestion && more.length < room && continuesParagraph(text.slice(next, Math.min(next + 12, lineEnd(text, next))));
    next = nextLineStart(text, next)
  ) {
    more += `\n${shownLine(text, next)}`;
  }
  return more;
}

/** Where the first line of prose in `span` begins. */
function proseFrom({ text }: Entry, span: Span): number | undefined {
  let start = lineStart(text, span.start);
  for (let tried = 0; tried < LINES_TO_PROSE && start < Math.min(span.end, text.length); tried++) {
    const line = text.slice(start, Math.min(start + LONG_LINE, lineEnd(text, start)));
    if (line !== '' && !isHeading(line) && isProse(line)) return start;
    start = nextLineStart(text, start);
  }
  return undefined;
}

/** The first line with any text: of the body, or else of the properties. */
function firstLine({ text, note }: Entry, focus?: Span): number {
  const start = focus?.start ?? note.bodyStart;
  const firstWord = text.slice(start, focus?.end).search(/\S/);
  if (firstWord >= 0 || focus) return lineStart(text, start + Math.max(0, firstWord));
  return note.bodyStart > 1 ? nextLineStart(text, 0) : 0;
}

function shownLine(text: string, start: number): string {
  const line = text.slice(start, Math.min(start + LONG_LINE, lineEnd(text, start)));
  return withoutMarkup(line).trim() || line;
}

function isHeading(line: string): boolean {
  return /^#{1,6} /.test(line);
}
