import type { Steps } from '../base/pace';
import type { Entry } from '../index/entry';
import type { Dictionary } from './dictionary';
import { fillerIn, languageOf, likeliest } from './fillers';
import { ANY_CASE } from './fold';
import { ENGLISH, OTHER, type Language } from './languages';
import { countOf, slotOf } from './postings';
import type { Word } from './question';
import type { Scorer } from './scorer';
import { isInWord } from './words';

/** The first words of a question that are asked which language they are in. */
const VOTERS = 6;
/** Words that agree on a language before the others are spared the asking. */
const ENOUGH_VOTES = 2;
/** A shorter stem is the start or middle of too many other words. */
const TELLING_STEM = 4;
/** An ending that a stemmer did not know, as when the accents that it goes by are folded away, is at most this long. */
const ENDING = 2;
/** A shorter word that no file holds is more likely another word than a slip. */
const SHORTEST_RESPELLED = 4;
const REMEMBERED_STEMS = 20_000;

/** The terms of visible files that stand for a word, closest first. In each list the commonest is first. */
export interface Forms {
  own: number[];
  inflected: number[];
  /** Longer words that begin with it, and compounds that hold it. */
  longer: number[];
  /** What it may be a misspelling of, if no visible file has it or an inflection. */
  respelled: number[];
}

export const KINDS: readonly (keyof Forms)[] = ['own', 'inflected', 'longer', 'respelled'];

/** The languages that a question may be in: told by its fillers or else by the visible files that use its words most. */
export function languagesOf(words: readonly Word[], scorer: Scorer): Language[] {
  const terms = words.map(({ term }) => term).filter((term) => isInWord(term, 0));
  const byFillers = likeliest(terms);
  if (byFillers.languages.length === 1 && byFillers.fillers > 2) return byFillers.languages;
  const votes = new Map<Language, number>();
  for (const term of terms.filter((one) => one.length > 2).slice(0, VOTERS)) {
    const file = keenestUser(term, scorer);
    if (!file) continue;
    const language = languageOf(file);
    votes.set(language, (votes.get(language) ?? 0) + 1);
    if (votes.size === 1 && votes.get(language) === ENOUGH_VOTES) break;
  }
  const agreed = byFillers.languages.filter((language) => votes.has(language));
  if (agreed.length > 0) return agreed;
  const most = Math.max(...votes.values());
  const voted = [...votes.keys()].filter((language) => votes.get(language) === most);
  if (voted.length > 0 && !voted.includes(OTHER)) return voted;
  return [...new Set([...voted, ...(byFillers.fillers > 0 ? byFillers.languages.slice(0, 2) : [ENGLISH]), OTHER])];
}

function keenestUser(term: string, scorer: Scorer): Entry | undefined {
  const { dictionary, entries } = scorer.store;
  let keenest: Entry | undefined;
  let most = 0;
  for (const posting of scorer.scratch.postings.subarray(0, scorer.read(dictionary.find(term)))) {
    if (countOf(posting) < most) continue;
    const entry = entries[slotOf(posting)] as Entry;
    if (!keenest || countOf(posting) > most || entry.path < keenest.path) [keenest, most] = [entry, countOf(posting)];
  }
  return keenest;
}

export function isFiller({ term, isFiller: known }: Word, languages: readonly Language[]): boolean {
  return known ?? fillerIn(term).some((language) => languages.includes(language));
}

/** Whether a word can have other forms: a number has none, nor has a term of an unspaced script. */
function canVary({ term }: Word): boolean {
  return term.length > 2 && isInWord(term, 0) && !/\d/.test(term);
}

/** Words are stemmed when they are asked for, not when they are indexed, so one index serves every language. */
export function* formsOf(word: Word, languages: readonly Language[], scorer: Scorer): Steps<Forms> {
  const { dictionary } = scorer.store;
  const own = dictionary.find(word.term);
  const inflected = new Set<number>();
  const longer = new Set<number>();
  for (const language of canVary(word) ? languages : [])
    yield* addRelatives(word, language, dictionary, inflected, longer);
  // A word that no file has may be the beginning of one, however short it is.
  if (word.term.length > 1 && isInWord(word.term, 0) && scorer.read(own) === 0) {
    for (const term of dictionary.extending(word.term)) longer.add(term);
  }
  const forms: Forms = {
    own: yield* scorer.visibleAmong([own]),
    inflected: yield* scorer.visibleAmong([...inflected].filter((term) => term !== own)),
    longer: yield* scorer.visibleAmong([...longer].filter((term) => term !== own && !inflected.has(term))),
    respelled: [],
  };
  if (forms.own.length + forms.inflected.length === 0 && canVary(word) && word.term.length >= SHORTEST_RESPELLED) {
    const near = yield* dictionary.near(word.term);
    const closest = yield* scorer.visibleAmong(near.flatMap(({ term, typos }) => (typos === 1 ? term : [])));
    const respelled = closest.length > 0 ? closest : yield* scorer.visibleAmong(near.map(({ term }) => term));
    forms.respelled = respelled.filter((term) => !longer.has(term));
  }
  return forms;
}

function* addRelatives(
  word: Word,
  language: Language,
  dictionary: Dictionary,
  inflected: Set<number>,
  longer: Set<number>,
): Steps {
  const stem = stemOf(word.spelling, language);
  const stems = [stem, stemOf(word.term, language)];
  // English stems are short, and begin many unrelated words.
  const start = language === ENGLISH ? word.term : stem;
  // A stem's last letter may be in none of its words: "librari".
  const root = stem.length > 3 ? stem.slice(0, -1) : stem;
  if (root.length < 2) return;
  for (const [tried, term] of [dictionary.find(root), ...dictionary.extending(root)].entries()) {
    const text = dictionary.textOf(term);
    const beginsSo = start.length >= TELLING_STEM && text.startsWith(start);
    const hasEnding =
      language !== ENGLISH && (beginsSo || root.length > TELLING_STEM) && text.length - stem.length <= ENDING;
    if (hasEnding || stems.includes(stemOf(text, language))) inflected.add(term);
    else if (beginsSo) longer.add(term);
    if (tried % 128 === 127) yield;
  }
  if (language.joins && stem.length >= TELLING_STEM)
    for (const term of yield* dictionary.containing(stem)) longer.add(term);
}

const stems = new Map<Language, Map<string, string>>();

/** Folded. */
function stemOf(word: string, language: Language): string {
  let known = stems.get(language);
  if (!known || known.size === REMEMBERED_STEMS) stems.set(language, (known = new Map<string, string>()));
  let stem = known.get(word);
  if (stem === undefined) known.set(word, (stem = ANY_CASE.text(language.stem(word)) || word));
  return stem;
}
