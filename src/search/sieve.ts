import { nextLineStart } from '../markdown/lines';
import type { Span } from '../markdown/note';
import { PIECES } from './fragments';

/** A sieve follows a repeat this far, and holds at most this many atoms, so it does little work at any one place. */
const MOST_REPEATS = 16;
const MOST_ATOMS = 24;
const SHORTEST_WORD = 2;
/** Whatever might let a pattern match a line break: a control character, a negated class, most escapes, a modifier. */
const MAY_BREAK_LINE = /\p{Cc}|\[[:^]|\\[^dwSbB\W]|\\b-|\(\?[^:<]/u;

/** A piece of a pattern, with its repeat. */
interface Atom {
  /** Matches one character, and every one that the piece does. Absent for any other piece, such as a group. */
  character?: string;
  least: number;
  mayRepeat: boolean;
}

export interface Sieve {
  /** Whether a text has any part in which the pattern may match. */
  passes: (text: string) => boolean;
  /** Those parts, in order. */
  parts: (text: string) => Iterable<Span>;
}

/**
 * For a valid regular expression. JavaScript's own engine looks for the pattern's longest word, as it passes over a text
 * ten times as fast as the linear one.
 */
export function sieveOf(source: string, flags: string): Sieve {
  const word = wordWithSequel(source);
  if (word === undefined) return { passes: () => true, parts: ({ length }) => [{ start: 0, end: length }] };
  const sought = new RegExp(word, flags.includes('i') ? 'giu' : 'gu');
  const isWithinLine = !flags.includes('s') && !MAY_BREAK_LINE.test(source);
  return { passes: (text) => text.search(sought) >= 0, parts: (text) => partsWith(sought, text, isWithinLine) };
}

function* partsWith(sought: RegExp, text: string, isWithinLine: boolean): Generator<Span> {
  for (let end = 0; end < text.length;) {
    sought.lastIndex = end;
    const at = sought.exec(text)?.index;
    if (at === undefined) return;
    // With the line breaks around it, ^ and $ mean in a line what they mean in the text.
    const start = isWithinLine ? Math.max(0, text.lastIndexOf('\n', at)) : 0;
    yield { start, end: (end = isWithinLine ? nextLineStart(text, at) : text.length) };
  }
}

/** A pattern for a part of every match. It has one bounded repeat at most, so a backtracking engine is safe with it. */
function wordWithSequel(source: string): string | undefined {
  const atoms = atomsOf(source);
  let [start, longest, length] = [0, 0, 0];
  atoms.forEach(({ character = '', least }, at) => {
    length = least > 0 && /^[\p{L}\d]$/u.test(character) ? length + 1 : 0;
    if (length > longest) [start, longest] = [at + 1 - length, length];
  });
  if (longest < SHORTEST_WORD) return undefined;
  let [sieve, ending] = ['', ''];
  for (const { character, least, mayRepeat } of atoms.slice(start, start + MOST_ATOMS)) {
    if (character === undefined) break;
    sieve += character.repeat(Math.min(least, MOST_REPEATS));
    if (!mayRepeat && least <= MOST_REPEATS) continue;
    if (ending) break;
    // Either the repeat goes on beyond the bound, or the rest follows it.
    sieve += `(?:${character}{${MOST_REPEATS + 1}}|${character}{0,${MOST_REPEATS}}`;
    ending = ')';
  }
  return sieve + ending;
}

/** What every match holds, in order. Nothing, for a pattern that is a choice. */
function atomsOf(source: string): Atom[] {
  const atoms: Atom[] = [];
  let depth = 0;
  for (const piece of source.match(PIECES) ?? []) {
    if (piece.startsWith('(')) depth++;
    else if (piece === ')') depth--;
    if (depth > 0 || /^(?:[$^]|\\[bB])$/.test(piece)) continue;
    if (piece === '|') return [];
    const [repeat, least] = /^(?:[*+?]|\{(\d+),?\d*\})/.exec(piece) ?? [];
    const last = atoms.at(-1);
    if (!repeat || !last) atoms.push({ character: characterOf(piece), least: 1, mayRepeat: false });
    else Object.assign(last, { least: Number(least ?? repeat === '+'), mayRepeat: !/^\{\d+\}/.test(repeat) });
  }
  return atoms;
}

function characterOf(piece: string): string | undefined {
  if (/^(?:[\p{L}\d !"#%&',:;<=>@_`~-]|\\[dsw$()*+./?[\]^{|}])$/u.test(piece)) return piece;
  return piece === '.' || /^\[[^[]+\]$/.test(piece) ? '[^]' : undefined;
}
