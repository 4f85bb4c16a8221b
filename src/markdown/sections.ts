import { mapInSteps, type Steps } from '../base/pace';
import { foldCase } from '../base/paths';
import { toNfc } from '../base/unicode';
import { isContainer, walkBlocksInSteps, type Block } from './blocks';
import { choose, missing, quote, shorten } from './choose';
import { bodyStartOf } from './frontmatter';
import { lineAt, lineStart, nextLineStart, requireLines, trimmedEnd } from './lines';
import type { Heading, Note, Span } from './note';
import { blocksIn, DEFINITION } from './structure';

export interface Section extends Span {
  heading: Heading;
}

/** A Kanban board keeps its settings in a comment, which must be last in the file. */
export const BOARD_SETTINGS = '%% kanban:settings';

export function isBoard({ properties }: Note): boolean {
  return Object.hasOwn(properties, 'kanban-plugin');
}

interface Outlined {
  heading: Heading;
  parent: Outlined | undefined;
}

type Spelling = (name: string) => string;

/** From strict to loose. The last is how a link names a heading: without the characters that a link cannot hold. */
const SPELLINGS: Spelling[] = [
  (name) => toNfc(name),
  foldCase,
  (name) =>
    foldCase(name)
      .replace(/[\s!-,./:-@[-`{-~]+/g, ' ')
      .trim(),
];

/**
 * The content under a heading, subsections included, but not the footnotes and comments that close the note. The
 * heading is named by its text, by `## Text`, or by a path (`A > B`, `A#B`) that may skip levels. An exact spelling
 * wins over one that differs in case or punctuation.
 */
export function* findSection(text: string, note: Note, name: string, occurrence?: number): Steps<Section> {
  requireLines(text);
  const outline = outlineOf(note.headings);
  const matches = yield* matchHeadings(outline, name.trim());
  const what = `The heading ${quote(name)}`;
  if (matches.length === 0) throw missingHeading(note, name);
  const { heading } = choose(matches, occurrence, what, ', or a path such as "Parent > Heading"', describe);
  const next = note.headings.find((other) => other.start > heading.start && other.level <= heading.level);
  const start = nextLineStart(text, heading.end);
  const end = next ? lineStart(text, next.start) : yield* closingStart(text, note.headings.at(-1)?.start ?? start);
  return { heading, ...(isBoard(note) ? cardsOf(text, { start, end }) : { start, end }) };
}

/** Where the footnotes, link definitions and comments that close a note begin. `from` is the start of any block before. */
export function* closingStart(text: string, from: number): Steps<number> {
  if (!/\]:|%%|<!--/.test(text.slice(from))) return text.length;
  let closing = text.length;
  for (const { type, parent, start, end } of (yield* blocksIn(text, { start: from, end: text.length })).reverse()) {
    const written = text.slice(start, end);
    if (parent || !(isComment(written) || (type === 'paragraph' && DEFINITION.test(written)))) break;
    closing = lineStart(text, start);
  }
  return closing;
}

function isComment(block: string): boolean {
  const [open, close] = block.startsWith('%%') ? ['%%', '%%'] : ['<!--', '-->'];
  return block.startsWith(open) && block.indexOf(close, open.length) === block.trimEnd().length - close.length;
}

/** A Kanban lane without the bold word that marks it as completing, and the rule that sets off the board's archive. */
function cardsOf(text: string, { start, end }: Span): Span {
  const marker = /^\s*\*\*[^*\n]+\*\*[ \t]*(?:\r?\n|$)/.exec(text.slice(start, end));
  const last = lineStart(text, trimmedEnd(text, start, end));
  const endsInRule = last >= start && text.slice(last, end).trim() === '***';
  return { start: start + (marker?.[0].length ?? 0), end: endsInRule ? last : end };
}

export function missingHeading(note: Note, name: string, remedy = ''): Error {
  const error = missing(`The heading ${quote(name)}`, 'headings', outlineOf(note.headings), describe);
  error.message += remedy;
  return error;
}

/** Whether `findSection` would find any heading of this name. */
export function* hasHeading(note: Note, name: string): Steps<boolean> {
  return (yield* matchHeadings(outlineOf(note.headings), name.trim())).length > 0;
}

function outlineOf(headings: readonly Heading[]): Outlined[] {
  let last: Outlined | undefined;
  return headings.map((heading) => {
    let parent = last;
    while (parent && parent.heading.level >= heading.level) parent = parent.parent;
    return (last = { heading, parent });
  });
}

function* matchHeadings(outline: Outlined[], name: string): Steps<Outlined[]> {
  const paths = [name.split(/\s>\s/), name.split('>'), name.split('#').filter(Boolean)];
  for (const spell of SPELLINGS) {
    const spelled = new Map(yield* mapInSteps(outline, ({ heading }) => [heading, spell(heading.text)] as const));
    const step = (written: string) => {
      const level = /^#{1,6}(?=\s|$)/.exec(written.trim())?.[0].length ?? 0;
      const wanted = spell(written.trim().slice(level).trim());
      const blank = wanted === '' && spell !== SPELLINGS[0];
      return ({ heading }: Outlined) =>
        !blank && spelled.get(heading) === wanted && (!level || heading.level === level);
    };
    for (const path of [[name], ...paths.filter((path) => path.length > 1 && path.length <= 6)]) {
      const steps = path.map(step);
      for (const maySkip of [false, true]) {
        yield;
        const matches = outline.filter((entry) => follows(entry, steps, maySkip));
        if (matches.length > 0) return matches;
      }
    }
  }
  return /^#[^#\s]/.test(name) ? yield* matchHeadings(outline, name.slice(1)) : [];
}

function follows(entry: Outlined, steps: ((entry: Outlined) => boolean)[], maySkip: boolean): boolean {
  let left = steps.length;
  for (let at: Outlined | undefined = entry; at && left > 0; at = at.parent) {
    if (steps[left - 1]?.(at)) left--;
    else if (!maySkip || at === entry) return false;
  }
  return left === 0;
}

function describe(entry: Outlined): { heading: string; line: number } {
  const names: string[] = [];
  for (let at: Outlined | undefined = entry; at; at = at.parent) names.unshift(shorten(at.heading.text));
  return { heading: names.join(' > '), line: entry.heading.line };
}

/**
 * The blocks that the `block:` search operator looks in, in order and without overlap. A quote, callout or table is
 * one block, and so is a list item without the items under it.
 */
export function* blocksOf(text: string): Steps<Span[]> {
  const spans: Span[] = [];
  let lastOwner: Block | undefined;
  yield* walkBlocksInSteps(text, bodyStartOf(text), (block) => {
    if (isContainer(block) && block.type !== 'table') return;
    let owner = block.parent ?? block;
    for (let above = block.parent; above; above = above.parent) if (above.type === 'quote') owner = above;
    if (block.type === 'table' && owner.type !== 'quote') owner = block;
    const last = spans.at(-1);
    if (last && owner === lastOwner) last.end = block.end;
    else spans.push({ start: owner.start >= (last?.end ?? 0) ? owner.start : block.start, end: block.end });
    lastOwner = owner;
  });
  return spans;
}

/** Fenced blocks at any depth. `line` is that of the opening fence; `content` has LF line breaks. */
export function* codeBlocks(text: string): Steps<{ info: string; content: string; line: number }[]> {
  const from = bodyStartOf(text);
  const firstLine = lineAt(text, from);
  const fences: Block[] = [];
  yield* walkBlocksInSteps(text, from, (block) => block.type === 'fence' && fences.push(block), true);
  return fences.map(({ token, line }) => ({
    info: token?.info.trim() ?? '',
    content: token?.content ?? '',
    line: firstLine + line,
  }));
}
