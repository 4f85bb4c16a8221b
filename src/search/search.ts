import { GateError } from '../base/errors';
import { runPaced } from '../base/pace';
import { isWithin } from '../base/paths';
import type { Entry } from '../index/entry';
import type { VisibleIndex } from '../index/visible-index';
import type { ExcludedFiles } from './excluded';
import type { FileTexts } from './file-texts';
import type { Need } from './fragments';
import { blend, fuse } from './fusion';
import { openingWords } from './meaning/chunks';
import type { Meaning } from './meaning/meaning';
import { weightOfMeaning } from './meaning/weight';
import { parseQuery } from './parse';
import { namedPaths, plainWords } from './query';
import { isQuestion } from './question';
import { Results, type Ranked } from './results';
import type { Corpus, Phrasing, Scope, SearchIndex } from './search-index';

const NOT_INDEXED = 'That note is not in the index, so these files are related to it by their words.';
const MEANING_IS_OFF = 'Search by meaning is off, so these files are related by their words.';

export interface SearchOptions {
  /** Other phrasings of the query. */
  also?: readonly string[];
  /** Whether three or more plain words must all match, as one or two must. */
  exact?: boolean;
  includeExcluded?: boolean;
  /** A visible file to find the like of. */
  like?: Entry;
  /** Whether the settings turn search by meaning on. */
  byMeaning?: boolean;
  /** No match after this rank will be asked for. */
  wanted?: number;
}

/** What the steps of one search share. */
interface Asking {
  corpus: VisibleIndex;
  scope: Scope;
  exact: boolean;
  usesMeaning: boolean;
  notices: Set<string | undefined>;
}

/** One search from end to end: which files it covers, a ranking for each phrasing, and their fusion. */
export class Search {
  constructor(
    private readonly index: SearchIndex,
    private readonly texts: Pick<FileTexts, 'load' | 'withText'>,
    private readonly excluded: Pick<ExcludedFiles, 'filter'>,
    private readonly meaning: Pick<Meaning, 'rank'>,
  ) {}

  /** `path` is a folder or a file. With `like`, `source` may be empty. */
  async find(source: string, corpus: VisibleIndex, path: string, options: SearchOptions = {}): Promise<Results> {
    const { also = [], exact = false, includeExcluded = false, like, wanted = Infinity } = options;
    const first = like && source === '' ? [] : [phrasingOf(source)];
    const others = [...new Set(also)].filter((text) => text !== first[0]?.text);
    const phrasings = [...first, ...others.map((text) => otherPhrasingOf(text, also.indexOf(text)))];
    const unread = await this.texts.load(corpus, path);
    const covers = this.coverage(path, includeExcluded, phrasings);
    const usesMeaning = options.byMeaning === true && !exact && phrasings.some(({ query }) => plainWords(query));
    // A file that is low in one ranking may be high once several are fused.
    const isFused = usesMeaning || like !== undefined || phrasings.length > 1;
    const scope = { corpus, covers, wanted: isFused ? Infinity : Math.max(1, wanted) };
    const notices = new Set([unread]);
    const asking = { corpus, scope, exact, usesMeaning, notices };
    const ranked = await (like ? this.rankLike(like, phrasings, asking) : this.rank(phrasings, asking));
    return new Results(ranked, ...notices);
  }

  holders(need: Need, corpus: Corpus): Promise<Set<string>> {
    return this.index.holders(need, corpus);
  }

  /** Meaning joins in for a question, and for fewer plain words when no file has them. */
  private async rank(phrasings: Phrasing[], asking: Asking): Promise<Ranked> {
    const { corpus, scope, exact, usesMeaning, notices } = asking;
    const byWords = await Promise.all(phrasings.map((phrasing) => this.index.rank(phrasing, scope, exact)));
    const open = phrasings.filter(({ query }, at) => {
      const { found, notice } = byWords[at] as Ranked;
      return usesMeaning && plainWords(query) && (isQuestion(query) || found.length === 0 || notice !== undefined);
    });
    const sought = open.map(({ text }) => text);
    const byMeaning = open.length > 0 ? await this.meaning.rank(sought, corpus, scope.covers) : undefined;
    notices.add(byMeaning?.notice);
    return fuse(
      byWords.map((words, at) => {
        const phrasing = phrasings[at] as Phrasing;
        const meaning = byMeaning?.rankings[open.indexOf(phrasing)];
        if (!byMeaning || !meaning) return words;
        const weight = weightOfMeaning(phrasing, words, byMeaning.isMultilingual);
        return blend(words, meaning, weight, byMeaning.compared);
      }),
    );
  }

  /** Phrasings choose the files. A question has a say in their order too. */
  private async rankLike(like: Entry, phrasings: Phrasing[], asking: Asking): Promise<Ranked> {
    const { corpus, scope, notices } = asking;
    const asked = phrasings.length > 0 ? await this.rank(phrasings, asking) : undefined;
    const chosen = asked && new Set(asked.found.map(({ entry }) => entry.path));
    const covers = (entry: Entry) => entry.path !== like.path && (chosen?.has(entry.path) ?? scope.covers(entry));
    await this.texts.load(corpus, like.path);
    const indexed = corpus.get(like.path);
    const source = indexed ? this.texts.withText(indexed) : like;
    // A note that is only in a draft gets no vectors. Those at its path are left over from another file.
    const byMeaning = indexed && (await this.meaning.rank(source, corpus, covers));
    notices.add(byMeaning ? byMeaning.notice : indexed ? MEANING_IS_OFF : NOT_INDEXED);
    const words = async () => phrasingOf(await runPaced(openingWords(source)));
    const { found } = byMeaning?.rankings[0] ?? (await this.index.rank(await words(), { ...scope, covers }, false));
    if (!asked || !phrasings.some(({ query }) => isQuestion(query))) return { found };
    return fuse([{ found }, { found: asked.found.filter(({ entry }) => covers(entry)) }]);
  }

  private coverage(path: string, includeExcluded: boolean, phrasings: Phrasing[]): Scope['covers'] {
    const asked = [path, ...phrasings.flatMap(({ query }) => namedPaths(query))];
    const isExcluded = includeExcluded ? undefined : this.excluded.filter(asked);
    if (path === '' && !isExcluded) return () => true;
    return (entry) => isWithin(entry.path, path) && !isExcluded?.(entry.path);
  }
}

function phrasingOf(text: string): Phrasing {
  return { text, query: parseQuery(text) };
}

/** A fault says which phrasing it is in, or the caller would look for it in `query`. */
function otherPhrasingOf(text: string, at: number): Phrasing {
  try {
    return phrasingOf(text);
  } catch (error) {
    throw error instanceof GateError
      ? new GateError(error.code, `In also[${at}]: ${error.message}`, error.details)
      : error;
  }
}
