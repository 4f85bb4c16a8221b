import type { Steps } from '../base/pace';
import { blockBatches, isProse } from './blocks';
import { scanInlineInSteps } from './inline';
import { splice, type Splice } from './lines';
import type { Span } from './note';

/** Letters of the scripts that put spaces between words. */
const LETTER = String.raw`(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}])[\p{L}\p{M}\p{N}]`;
const IS_LETTER = new RegExp(`^${LETTER}$`, 'u');
const URL_TAG_OR_ID = /(?:https?:\/\/|www\.)\S+|(?<!\S)[#^][^\s#]+/g;

/** Finds names as whole words, in any case, in the prose of a note: not in links, code, URLs, tags or properties. */
export function mentionFinder(names: readonly string[]): (text: string, bodyStart: number) => Steps<Span[]> {
  const spellings = new Set(names.flatMap((name) => [name.normalize('NFC'), name.normalize('NFD')]));
  const source = [...spellings]
    .sort((a, b) => b.length - a.length)
    .map((name) => name.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'))
    .join('|');
  const [anywhere, each] = [new RegExp(source, 'iu'), new RegExp(source, 'giu')];
  const joins = (text: string, at: number): boolean =>
    IS_LETTER.test(text.charAt(at - 1)) && IS_LETTER.test(text.charAt(at));
  return function* (text, bodyStart) {
    const found: Span[] = [];
    if (!anywhere.test(text)) return found;
    for (const blocks of blockBatches(text, bodyStart)) {
      for (const block of blocks) {
        const part = isProse(block) && block.type !== 'math' ? text.slice(block.start, block.end) : '';
        if (!anywhere.test(part)) continue;
        for (const { 0: name, index } of (yield* plainWords(part)).matchAll(each)) {
          const start = block.start + index;
          if (!joins(text, start) && !joins(text, start + name.length)) found.push({ start, end: start + name.length });
          yield;
        }
      }
      yield;
    }
    return found;
  };
}

/** The text with all but its plain words blanked out, at the same length. */
function* plainWords(part: string): Steps<string> {
  const blanks: Splice[] = [];
  const blank = (start: number, end: number): void => {
    // A link is reported after the code and images in its text.
    while ((blanks.at(-1)?.start ?? -1) >= start) blanks.pop();
    blanks.push({ start, end, text: '\n'.repeat(end - start) });
  };
  yield* scanInlineInSteps(part, { literal: blank, link: ({ start, end }) => blank(start, end) });
  return splice(part, blanks).replace(URL_TAG_OR_ID, (match) => '\n'.repeat(match.length));
}
