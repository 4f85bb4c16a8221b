import type { Steps } from '../base/pace';
import type { Entry } from '../index/entry';
import { countBreaks, lineAt, lineEnd, lineStart, nextLineStart } from '../markdown/lines';
import type { Heading, Span } from '../markdown/note';
import { candidatesIn, LINE_WIDTH, offsetIn, type Candidate, type Position } from './matching-lines';
import { namesOf } from './names';
import { isPdf, pageAt } from './pages';
import { spansOfPlaces, type Places } from './postings';
import { continuesParagraph, excerpt, isProse, withoutMarkup, withoutUrls } from './prose';
import { holdsRegex, NOTHING_SOUGHT, type Clue, type Sought } from './sought';

const PASSAGE_WIDTH = 300;
/** Once a clue is found, the reading stops after this many characters. */
const READ_FOR_LINE = 4096;
const READ_FOR_PASSAGE = 300_000;
/** How many lines each pattern may find at a time, and how many of the best are looked at closely. */
const LINES_FOUND = 24;
const LINES_JUDGED = 12;
/** How far down prose is looked for, from the top of a note or from a heading. */
const LINES_TO_PROSE = 30;
/** Of a longer line, only this much around the match is looked at. */
const LONG_LINE = 1500;

/** What a line's clues count for, by what kind of line it is. `linking` is the most that one with a URL promises, and
 * `markup` is for clues that a reader does not see. */
const QUALITY = { prose: 1, heading: 0.9, linking: 0.9, other: 0.7, property: 0.4, markup: 0.1 };

export type Snippet = Position & {
  /** The last heading at or above the line. */
  heading?: string;
  text: string;
};

/** Where a file matched, as far as the ranking knows. Its best line is likely to be in its `places`. */
export interface Whereabouts extends Partial<Places> {
  /** The part of its text that it was found by. */
  focus?: Span;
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
export function* snippetOf(entry: Entry, whereabouts: Whereabouts): Steps<Snippet> {
  const { focus, sought: { isQuestion } = NOTHING_SOUGHT } = whereabouts;
  const best = yield* bestLine(entry, yield* candidatesOf(entry, whereabouts));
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
  const heading = headingAbove(entry, start);
  const shown = excerpt(text, offset, width);
  if (isPdf(entry) && entry.text !== '') return { page: pageAt(entry.text, start), text: shown };
  if (!heading?.text) return { line: lineAt(entry.text, start), text: shown };
  const number = heading.line + countBreaks(entry.text, heading.start, start);
  return { line: number, heading: excerpt(heading.text, 0, LINE_WIDTH), text: shown };
}

/** Reads where the index says that the words are, and the whole text only if they are not there. */
function* candidatesOf({ text, note }: Entry, whereabouts: Whereabouts): Steps<Candidate[]> {
  const { focus, places = 0, width = 0, sought = NOTHING_SOUGHT } = whereabouts;
  const { clues, isQuestion } = sought;
  const whole = focus ?? { start: 0, end: text.length };
  if (clues.length === 0) return [];
  if (holdsRegex(clues)) return yield* candidatesIn(text, whole, clues, LINES_JUDGED);
  const likely = focus ? [] : spansOfPlaces({ places, width }, text.length);
  const isUnbeatable = ({ start, clues: held }: Candidate): boolean =>
    held.length === clues.length && start >= note.bodyStart && isPlainProse(text.slice(start, lineEnd(text, start)));
  for (const spans of [likely, [whole]]) {
    const found: Candidate[] = [];
    let [from, read] = [0, 0];
    for (const { start, end } of spans) {
      from = Math.max(from, focus ? start : lineStart(text, start));
      while (from < end && (found.length === 0 || read < (isQuestion ? READ_FOR_PASSAGE : READ_FOR_LINE))) {
        const until = Math.min(whole.end, nextLineStart(text, Math.min(end - 1, from + READ_FOR_LINE)));
        const lines = yield* candidatesIn(
          text,
          { start: from, end: until },
          clues,
          isQuestion ? Infinity : LINES_FOUND,
        );
        const best = lines.find(isUnbeatable);
        if (best) return [best];
        found.push(...lines);
        read += until - from;
        from = until;
      }
    }
    if (found.length > 0) return found;
  }
  return [];
}

/** Lines are judged in the order of their promise, and only while they could still win. */
function* bestLine(entry: Entry, candidates: Candidate[]): Steps<Choice | undefined> {
  const { text, note } = entry;
  const promiseOf = ({ start, weight }: Candidate): number => {
    if (start < note.bodyStart) return weight * QUALITY.property;
    return text.slice(start, lineEnd(text, start)).includes('://') ? weight * QUALITY.linking : weight;
  };
  const promising = candidates
    .map((line) => ({ line, promise: promiseOf(line) }))
    .sort((a, b) => b.promise - a.promise);
  let best: Choice | undefined;
  for (const { line, promise } of promising.slice(0, LINES_JUDGED)) {
    if (best && promise <= best.score) break;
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

function headingAbove({ text, note }: Entry, start: number): Heading | undefined {
  const end = lineEnd(text, start);
  return note.headings.findLast((heading) => heading.start <= end);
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
  while (isQuestion && more.length < room && continuesParagraph(lineFrom(text, next))) {
    more += `\n${shownLine(text, next)}`;
    next = nextLineStart(text, next);
  }
  return more;
}

/** Where the first line of prose in `span` begins. */
function proseFrom({ text }: Entry, span: Span): number | undefined {
  let start = lineStart(text, span.start);
  for (let tried = 0; tried < LINES_TO_PROSE && start < Math.min(span.end, text.length); tried++) {
    const line = lineFrom(text, start);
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
  const line = lineFrom(text, start);
  return withoutMarkup(line).trim() || line;
}

function lineFrom(text: string, start: number): string {
  return text.slice(start, Math.min(start + LONG_LINE, lineEnd(text, start)));
}

/** Prose that is shown just as it is saved, so that `judge` gives it the highest quality. */
function isPlainProse(line: string): boolean {
  return line.length <= LONG_LINE && !/:\/\/|\]\(|<|%%/.test(line) && !isHeading(line) && isProse(line);
}

function isHeading(line: string): boolean {
  return /^#{1,6} /.test(line);
}
