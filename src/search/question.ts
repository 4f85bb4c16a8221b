import { toNfc } from '../base/unicode';
import { fillerIn } from './fillers';
import { ANY_CASE } from './fold';
import type { Needle } from './needle';
import { plainWords, type Query } from './query';
import { isInWord, termsOf } from './words';

const FEWEST_WORDS = 3;
/** What a word of one character counts for, and a term that is only a hint of a word. */
const CHARACTER_WEIGHT = 0.5;
const HINT_WEIGHT = 0.3;

/** One term of a question. */
export interface Word {
  /** Folded. */
  term: string;
  /** In lower case, with its accents, which stemmers need. */
  spelling: string;
  /** Under 1 for each of the several terms that make one word of an unspaced script. */
  weight: number;
  /** Set where that is known without knowing the question's language. */
  isFiller?: boolean;
}

/** Whether a query is three or more plain words. In an unspaced script, a word of one character counts as half. */
export function isQuestion(query: Query): boolean {
  let count = 0;
  for (const { text, terms } of plainWords(query) ?? []) {
    if (terms.every((term) => isInWord(term, 0))) count += Math.min(1, terms.length);
    else
      count += Math.max(
        1,
        segmentsOf(text).reduce((sum, segment) => sum + Math.min(1, segment.length / 2), 0),
      );
  }
  return count >= FEWEST_WORDS;
}

/** The terms of plain words, in order and each once. */
export function wordsOf(needles: readonly Needle[]): Word[] {
  const words = new Map<string, Word>();
  for (const needle of needles) {
    const isSpaced = needle.terms.every((term) => isInWord(term, 0));
    for (const word of isSpaced ? spacedWords(needle) : unspacedWords(needle.text)) {
      if (!words.has(word.term) || words.get(word.term)?.isFiller) words.set(word.term, word);
    }
  }
  return [...words.values()];
}

function spacedWords({ source, terms }: Needle): Word[] {
  const spellings = toNfc(source)
    .toLowerCase()
    .split(/[^\p{L}\p{M}\p{Nd}]+/u);
  return terms.map((term) => ({
    term,
    spelling: spellings.find((spelling) => ANY_CASE.text(spelling) === term) ?? term,
    weight: 1,
  }));
}

/**
 * The index holds each character of these scripts and each pair. A word is sought by its pairs. It is also sought, for
 * less, by its first character, which an inflection keeps, and by the pair that it makes with the word before, since the
 * segmenter splits words that it does not know.
 */
function unspacedWords(folded: string): Word[] {
  const words: Word[] = [];
  const add = (term: string, weight: number, isFiller?: boolean) =>
    words.push({ term, spelling: term, weight, isFiller });
  let before = { character: '', isFiller: true };
  for (const segment of segmentsOf(folded)) {
    const terms = termsOf(segment);
    if (isInWord(segment, 0)) {
      for (const term of terms) add(term, 1);
      before = { character: '', isFiller: true };
      continue;
    }
    const isFiller = fillerIn(segment).length > 0 || /^\p{sc=Hiragana}{1,3}$/u.test(segment);
    const joint = before.character + segment.charAt(0);
    if (before.character && folded.includes(joint)) add(joint, HINT_WEIGHT, isFiller || before.isFiller);
    for (const term of terms)
      add(term, segment.length === 1 ? CHARACTER_WEIGHT : 1 / Math.sqrt(terms.length), isFiller);
    if (segment.length > 1 && !isFiller && /^[\p{sc=Han}\p{sc=Hangul}]/u.test(segment))
      add(segment.charAt(0), HINT_WEIGHT, false);
    before = { character: segment.slice(-1), isFiller };
  }
  return words;
}

let segmenter: Intl.Segmenter | undefined;

function segmentsOf(folded: string): string[] {
  segmenter ??= new Intl.Segmenter('en', { granularity: 'word' });
  return Array.from(segmenter.segment(folded)).flatMap(({ segment, isWordLike }) => (isWordLike ? segment : []));
}
