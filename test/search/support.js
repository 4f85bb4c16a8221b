import { EMPTY_NOTE, parseNote } from '../../src/markdown/parse';
import { Search } from '../../src/search/search';
import { SearchIndex } from '../../src/search/search-index';

export function entryOf(id, path, text) {
  const isNote = path.endsWith('.md');
  const note = isNote ? parseNote(text) : EMPTY_NOTE;
  return { id, path, size: text.length, mtime: 0, ctime: 0, text: isNote ? text : '', note };
}

/** A search index driven as the catalogue drives it, ids reused. Paths below `hidden/` are masked unless told. */
export class Library {
  index = new SearchIndex();
  mask = new Uint8Array(20_000);
  entries = new Map();
  freeIds = [];

  constructor(files = {}) {
    for (const [path, text] of Array.isArray(files) ? files : Object.entries(files)) this.put(path, text);
  }

  put(path, text, visible = !path.startsWith('hidden/')) {
    this.drop(path);
    const entry = entryOf(this.freeIds.pop() ?? this.entries.size, path, text);
    this.entries.set(path, entry);
    this.mask[entry.id] = Number(visible);
    this.index.add(entry);
  }

  drop(path) {
    const entry = this.entries.get(path);
    if (!entry) return;
    this.entries.delete(path);
    this.freeIds.push(entry.id);
    this.mask[entry.id] = 0;
    this.index.remove(entry);
  }

  results(query, folder = '', options = {}) {
    const search = new Search(
      this.index,
      { load: () => undefined },
      { filter: () => undefined },
      { rank: () => undefined },
    );
    return search.find(query, this, folder, options);
  }

  async search(query, folder, options) {
    const results = await this.results(query, folder, options);
    return { notice: results.notice, total: results.total, matches: await results.matches(0, Infinity) };
  }

  /** Every matching path, best first. */
  async ranked(query) {
    return (await this.search(query)).matches.map((match) => match.path);
  }

  /** The paths that match as asked, near matches apart, in path order. */
  async exact(query) {
    const { notice, matches } = await this.search(query, '', { exact: true });
    return notice ? [] : matches.map((match) => match.path).sort();
  }
}
