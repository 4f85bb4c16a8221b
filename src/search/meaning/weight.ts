import { languageOf, likeliest } from '../fillers';
import { ANY_CASE } from '../fold';
import { ENGLISH, OTHER } from '../languages';
import { isQuestion } from '../question';
import { precedes, type Found } from '../results';
import type { Phrasing } from '../search-index';
import { termsOf } from '../words';

/** The say of meaning, where words have 1. With a small one it orders files that words leave close, and adds others below. */
const WEIGHT = { full: 1.5, small: 0.25 };

/** Meaning leads for a question in a language that the model knows. Fewer words may be a name, or mistyped. */
export function weightOfMeaning({ text, query }: Phrasing, byWords: readonly Found[], isMultilingual: boolean): number {
  return isQuestion(query) && (isMultilingual || isEnglish(text, byWords)) ? WEIGHT.full : WEIGHT.small;
}

/** Where its filler words and letters do not tell, a question is in the language of the file that has its words. */
function isEnglish(text: string, byWords: readonly Found[]): boolean {
  const { languages } = likeliest(termsOf(ANY_CASE.text(text)));
  if (languages.length === 1 && languages[0] === ENGLISH) return true;
  if (/(?![a-zA-Z])[\p{L}\p{Mn}]/u.test(text)) return false;
  let [best] = byWords;
  for (const one of byWords) if (best && precedes(one, best)) best = one;
  return !best || [ENGLISH, OTHER].includes(languageOf(best.entry));
}
