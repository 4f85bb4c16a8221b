import { foldCase } from '../base/paths';

type Filter = (path: string) => boolean;

const REMEMBERED_PATHS = 200_000;

/** Obsidian's "Excluded files": what the owner would rather not see in results. They hide nothing from anybody. */
export class ExcludedFiles {
  private source = '';
  private filters: Filter[] = [];

  /** `appSettings` reads Obsidian's `app.json`, and throws while that is damaged. */
  constructor(private readonly appSettings: () => Record<string, unknown>) {}

  /** Tells which paths to leave out, if any. A filter that covers one of the `asked` files or folders does not count. */
  filter(asked: readonly string[]): Filter | undefined {
    const filters = this.current().filter(
      (covers) => !asked.some((path) => path !== '' && (covers(path) || covers(`${path}/`))),
    );
    return filters.length > 0 ? (path) => filters.some((covers) => covers(path)) : undefined;
  }

  private current(): Filter[] {
    const entries = this.entries();
    const source = JSON.stringify(entries);
    if (source !== this.source) [this.source, this.filters] = [source, entries.flatMap(filterOf).map(remembering)];
    return this.filters;
  }

  private entries(): string[] {
    try {
      const { userIgnoreFilters: entries } = this.appSettings();
      return Array.isArray(entries) ? entries.filter((entry): entry is string => typeof entry === 'string') : [];
    } catch {
      // Obsidian too excludes nothing while that file is damaged.
      return [];
    }
  }
}

/** An entry is a `/regular expression/` or the start of a path, in any letter case. A broken one excludes nothing. */
function filterOf(entry: string): Filter[] {
  const text = entry.trim().normalize('NFC');
  if (!/^\/.+\/$/s.test(text)) {
    const start = foldCase(text);
    return text === '' ? [] : [(path) => foldCase(path).startsWith(start)];
  }
  try {
    const pattern = new RegExp(text.slice(1, -1), 'i');
    return [(path) => pattern.test(path)];
  } catch {
    return [];
  }
}

function remembering(filter: Filter): Filter {
  const answers = new Map<string, boolean>();
  return (path) => {
    let answer = answers.get(path);
    if (answer !== undefined) return answer;
    if (answers.size === REMEMBERED_PATHS) answers.clear();
    answers.set(path, (answer = filter(path)));
    return answer;
  };
}
