import { foldCase } from '../base/paths';
import { toNfc } from '../base/unicode';
import { choose, missing, quote, shorten } from './choose';
import { lineStart, nextLineStart, requireLines } from './lines';
import type { Heading, Note, Span } from './note';

export interface Section extends Span {
  heading: Heading;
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
 * The content under a heading, subsections included. The heading is named by its text, by `## Text`, or by a path
 * (`A > B`, `A#B`) that may skip levels. An exact spelling wins over one that differs in case or punctuation.
 */
export function findSection(text: string, note: Note, name: string, occurrence?: number): Section {
  requireLines(text);
  const outline = outlineOf(note.headings);
  const matches = matchHeadings(outline, name.trim());
  const what = `The heading ${quote(name)}`;
  if (matches.length === 0) throw missing(what, 'headings', outline, describe);
  const { heading } = choose(matches, occurrence, what, ', or a path such as "Parent > Heading"', describe);
  const next = note.headings.find((other) => other.start > heading.start && other.level <= heading.level);
  return { heading, start: nextLineStart(text, heading.end), end: next ? lineStart(text, next.start) : text.length };
}

function outlineOf(headings: readonly Heading[]): Outlined[] {
  let last: Outlined | undefined;
  return headings.map((heading) => {
    let parent = last;
    while (parent && parent.heading.level >= heading.level) parent = parent.parent;
    return (last = { heading, parent });
  });
}

function matchHeadings(outline: Outlined[], name: string): Outlined[] {
  const paths = [name.split(/\s>\s/), name.split('>'), name.split('#').filter(Boolean)];
  for (const spell of SPELLINGS) {
    const spelled = new Map(outline.map(({ heading }) => [heading, spell(heading.text)]));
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
        const matches = outline.filter((entry) => follows(entry, steps, maySkip));
        if (matches.length > 0) return matches;
      }
    }
  }
  return /^#[^#\s]/.test(name) ? matchHeadings(outline, name.slice(1)) : [];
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
