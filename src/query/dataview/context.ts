import { extensionOf } from '../../base/paths';
import type { Entry } from '../../index/entry';
import { Column, COLUMNS_PER_QUERY } from '../column';
import { QueryContext, type Environment } from '../context';
import { compilePattern } from '../text-work';
import type { RegexValue } from '../values';
import { prepareFields, writtenField, type Lookup } from './fields';
import type { DataviewSettings } from './settings';

export interface DataviewEnvironment extends Environment {
  settings: DataviewSettings;
  /** Called once, and only by a query that asks for `file.starred`. */
  bookmarks(): (entry: Entry) => boolean;
}

/** The visible notes during one Dataview query. */
export class DataviewContext extends QueryContext {
  readonly settings: DataviewSettings;
  private readonly columns = new Map<string, Column<Lookup>>();
  private readonly patterns = new Map<string, RegexValue>();
  private parsed?: Promise<readonly Entry[]>;
  private bookmarks?: (entry: Entry) => boolean;

  constructor(
    private readonly environment: DataviewEnvironment,
    self: Entry | undefined,
  ) {
    super(environment, self);
    this.settings = environment.settings;
  }

  written(entry: Entry, name: string): Lookup {
    let column = this.columns.get(name);
    if (!column && this.columns.size < COLUMNS_PER_QUERY) this.columns.set(name, (column = fieldColumn(name)));
    return column ? column.get(entry) : writtenField(entry, name);
  }

  /** The visible Markdown notes, in path order, with their inline fields parsed. Dataview knows no other files. */
  pages(): Promise<readonly Entry[]> {
    return (this.parsed ??= this.reader.remembered('pages', () => parsedPages(this.files)));
  }

  pattern(source: string): RegexValue {
    let pattern = this.patterns.get(source);
    if (!pattern) this.patterns.set(source, (pattern = compilePattern(source, 'g', this.budget)));
    return pattern;
  }

  isBookmarked(entry: Entry): boolean {
    return (this.bookmarks ??= this.environment.bookmarks())(entry);
  }
}

export function isPage({ path }: Entry): boolean {
  return path.endsWith('.md') || extensionOf(path) === 'md';
}

async function parsedPages(files: readonly Entry[]): Promise<readonly Entry[]> {
  const pages = files.filter(isPage);
  await prepareFields(pages);
  return pages;
}

function fieldColumn(name: string): Column<Lookup> {
  return Column.of(`field ${name}`, (entry) => writtenField(entry, name));
}
