import { append, kept } from '../base/lists';
import type { Entry } from '../index/entry';
import { ANY_CASE } from './fold';
import { LANGUAGES, OTHER, UNSPACED, type Language } from './languages';
import { termsOf } from './words';

/** A list of more words than this holds nouns and verbs too, so only its short words are taken. */
const LONG_LIST = 300;
const SHORT_WORD = 5;
/** A file is in a language if this share of the words at its start are that language's fillers. */
const FILLER_SHARE = 0.15;
const SAMPLE_CHARACTERS = 1500;

let table: Map<string, Language[]> | undefined;

/** The languages in which this folded word is a filler. */
export function fillerIn(word: string): readonly Language[] {
  return (table ??= makeTable()).get(word) ?? [];
}

function makeTable(): Map<string, Language[]> {
  const made = new Map<string, Language[]>();
  for (const language of [...LANGUAGES, UNSPACED]) {
    const { fillers, asking = '' } = language;
    const taken = fillers.filter((word) => fillers.length <= LONG_LIST || word.length <= SHORT_WORD);
    // "isn't" is searched as two words.
    for (const word of new Set(ANY_CASE.text(`${taken.join(' ')} ${asking}`).split(/[ ']/))) {
      append(made, word, language);
    }
  }
  return made;
}

/** The languages that have the most fillers among these folded words, and how many that is. */
export function likeliest(words: readonly string[]): { languages: Language[]; fillers: number } {
  const counts = new Map<Language, number>();
  for (const word of words)
    for (const language of fillerIn(word)) counts.set(language, (counts.get(language) ?? 0) + 1);
  const fillers = Math.max(0, ...LANGUAGES.map((language) => counts.get(language) ?? 0));
  return { languages: LANGUAGES.filter((language) => counts.get(language) === fillers), fillers };
}

/** Judged from this file alone. */
export const languageOf = kept(({ text, note: { bodyStart } }: Entry): Language => {
  const sample = text.slice(bodyStart, bodyStart + SAMPLE_CHARACTERS * 2).replace(/:\/\/\S+/g, '');
  const words = termsOf(ANY_CASE.text(sample).slice(0, SAMPLE_CHARACTERS)).filter((word) => word.length > 1);
  const { languages, fillers } = likeliest(words);
  return (fillers >= words.length * FILLER_SHARE && languages[0]) || OTHER;
});
