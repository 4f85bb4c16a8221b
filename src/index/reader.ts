import type { Backlink, Entry } from './entry';

/** The index as one caller sees it. No method returns, counts or is swayed by a hidden file. */
export interface Reader {
  get(path: string): Entry | undefined;
  /** Every file below `folder`, at any depth, in path order. */
  files(folder?: string): Entry[];
  /** The file that a link's `target` leads to from the note at `from`. */
  resolve(target: string, from: string): Entry | undefined;
  /** Links that lead to `path`, by source path and then position. Costs only the links of that name. */
  backlinks(path: string): Backlink[];
  /** The paths of the files with this `linkKey` that another file links to. */
  linkedNamesakes(key: string): string[];
}
