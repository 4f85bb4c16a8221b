import { languageOf, likeliest } from '../fillers';
import { ANY_CASE } from '../fold';
import { ENGLISH, OTHER } from '../languages';
import { isQuestion } from '../question';
import { precedes, type Found, type Ranked } from '../results';
import type { Phrasing } from '../search-index';
import { termsOf } from '../words';

/** The say of meaning, where words have 1. With the small one it only orders files that words leave close. */
const WEIGHT = { full: 1.5, small: 0.25 };

/**
 * Meaning leads for a question in a language that the model knows. It gives way when there is a file with every word,
 * as far as the best by words stands out, and wholly for a list of keywords.
 * Fewer words than a question may be a name, or mistyped.
 */
export function weightOfMeaning({ text, query }: Phrasing, words: Ranked, isMultilingual: boolean): number {
  const best = bestOf(words.found);
  if (!isQuestion(query) || !(isMultilingual || isEnglish(text, best))) return WEIGHT.small;
  if (!best || words.notice !== undefined) return WEIGHT.full;
  if (fillersOf(text).fillers === 0) return WEIGHT.small;
  const runnerUp = (bestOf(words.found, best)?.score ?? 0) / best.score;
  return Math.min(WEIGHT.full, Math.max(WEIGHT.small, 2 * runnerUp));
}

function fillersOf(text: string): ReturnType<typeof likeliest> {
  return likeliest(termsOf(ANY_CASE.text(text)));
}

function bestOf(found: readonly Found[], except?: Found): Found | undefined {
  let best: Found | undefined;
  for (const one of found) if (one !== except && (!best || precedes(one, best))) best = one;
  return best;
}

/** Where its filler words and letters do not tell, a question is in the language of the file that has its words. */
function isEnglish(text: string, best: Found | undefined): boolean {
  const { languages } = fillersOf(text);
  if (languages.length === 1 && languages[0] === ENGLISH) return true;
  if (/(?![a-zA-Z])[\p{L}\p{Mn}]/u.test(text)) return false;
  return !best || [ENGLISH, OTHER].includes(languageOf(best.entry));
}
