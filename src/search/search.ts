import { isWithin } from '../base/paths';
import type { ExcludedFiles } from './excluded';
import type { FileTexts } from './file-texts';
import { fuse } from './fusion';
import type { Meaning } from './meaning/meaning';
import { parseQuery } from './parse';
import { namedPaths, type Query } from './query';
import { Results } from './results';
import type { Corpus, Scope, SearchIndex } from './search-index';

export interface SearchOptions {
  /** Other phrasings of the query. */
  also?: readonly string[];
  /** Whether three or more plain words must all match, as one or two must. */
  exact?: boolean;
  includeExcluded?: boolean;
}

/** One search from end to end: which files it covers, a ranking for each phrasing, and their fusion. */
export class Search {
  constructor(
    private readonly index: SearchIndex,
    private readonly texts: Pick<FileTexts, 'load'>,
    private readonly excluded: Pick<ExcludedFiles, 'filter'>,
    private readonly meaning: Pick<Meaning, 'rank'>,
  ) {}

  /** `path` is a folder or a file. */
  async find(source: string, corpus: Corpus, path: string, options: SearchOptions = {}): Promise<Results> {
    const { also = [], exact = false, includeExcluded = false } = options;
    const phrasings = [...new Set([source, ...also])].map((text) => ({ text, query: parseQuery(text) }));
    const unread = await this.texts.load(corpus, path);
    const scope = this.scopeOf(corpus, path, includeExcluded, ...phrasings.map(({ query }) => query));
    const rankings = await Promise.all(phrasings.map((phrasing) => this.index.rank(phrasing, scope, exact)));
    return new Results(fuse(rankings), unread);
  }

  private scopeOf(corpus: Corpus, path: string, includeExcluded: boolean, ...queries: Query[]): Scope {
    const isExcluded = includeExcluded ? undefined : this.excluded.filter([path, ...queries.flatMap(namedPaths)]);
    return { corpus, covers: (entry) => isWithin(entry.path, path) && !isExcluded?.(entry.path) };
  }
}
