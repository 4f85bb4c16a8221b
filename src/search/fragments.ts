import { ANY_CASE } from './fold';
import { isInWord, termsOf } from './words';

/** What a text must hold to match a pattern: a part of a term, or all or any of several such needs. */
export type Need = string | { kind: 'and' | 'or'; parts: Need[] };

const NOTHING: Need = { kind: 'and', parts: [] };
/** A shorter part is in too many words to be worth looking up. */
const SHORTEST_PART = 3;

/** Hangul letters and half-width kana, which folding may join with their neighbours. */
const JOINING = /[\u1100-\u11ff\u3130-\u318f\uff61-\uffdc]/g;
/** A class, an escape, the opening of a group, a repeat, or one character. */
export const PIECES =
  /\[(?:\\.|[^\]\\])*\]|\\[pPux]\{[^}]*\}|\\u\w{4}|\\x\w{2}|\\[cpP].|\\\d+|\\.|\((?:\?[^:>]*[:>])?|(?:[*+?]|\{\d*,?\d*\})\??|./gs;

/** For a text that is sought as it is, anywhere in a word. */
export function needOfText(text: string): Need {
  const parts = termsOf(ANY_CASE.text(text.replace(JOINING, '-'))).filter(
    (term) => term.length >= SHORTEST_PART || !isInWord(term, 0),
  );
  return { kind: 'and', parts };
}

/** For a valid regular expression. It may ask for less than a match needs, and never asks for more. */
export function needOfRegex(source: string): Need {
  return alternatives((source.match(PIECES) ?? []).reverse());
}

/** Takes pieces from the end of `rest`, up to the close of the group that it is in. */
function alternatives(rest: string[]): Need {
  const choices: Need[] = [];
  let parts: Need[] = [];
  let letters = '';
  for (;;) {
    const piece = rest.pop();
    const isLetter = piece !== undefined && /^[\p{L}\p{N}]$/u.test(piece);
    const group = piece?.startsWith('(') ? alternatives(rest) : NOTHING;
    // A repeat after a closing bracket belongs to the whole group.
    const repeat = piece !== ')' && /^(?:[*+?]|\{.)/.test(rest.at(-1) ?? '') ? rest.pop() : undefined;
    const isOptional = repeat !== undefined && !/^(?:\+|\{[1-9])/.test(repeat);
    if (isLetter && !isOptional) letters += piece;
    if (isLetter && repeat === undefined) continue;
    parts.push(needOfText(letters), isOptional ? NOTHING : group);
    letters = '';
    if (piece !== undefined && piece !== '|' && piece !== ')') continue;
    choices.push({ kind: 'and', parts });
    if (piece !== '|') return { kind: 'or', parts: choices };
    parts = [];
  }
}
