import { foldCase } from '../base/paths';
import type { Entry } from '../index/entry';
import { allowedTypos, countTypos } from '../search/near';
import { COST, type Budget } from './budget';
import { quote } from './errors';

const LISTED = 5;

/** Gathers what a caller should know about an answer that may look complete and is not. */
export class Warnings {
  /** The notes that were asked for a property while their YAML is invalid. */
  readonly invalidYaml = new Set<string>();
  private readonly failures = new Map<string, { message: string; count: number; paths: Set<string> }>();
  private readonly strayNames: string[] = [];

  constructor(private readonly budget: Budget) {}

  /** Notes that the expression `source` did not apply to a row. Only its first message is kept. */
  failed(source: string, message: string, path?: string): void {
    this.budget.spend(COST.rowError);
    const noted = this.failures.get(source) ?? { message, count: 0, paths: new Set() };
    noted.count++;
    if (path !== undefined) noted.paths.add(path);
    this.failures.set(source, noted);
  }

  /**
   * Looks for misspellings among the `asked` names. One that no file has is reported when a name is near it, or when
   * the answer is empty. `namesIn` gives a file's names, `implicit` those that every row has, and `key` the form in
   * which names are compared.
   */
  async checkNames(
    asked: readonly string[],
    files: readonly Entry[],
    namesIn: (entry: Entry) => Iterable<string>,
    { key, isEmpty, implicit = [] }: { key: (name: string) => string; isEmpty: boolean; implicit?: string[] },
  ): Promise<void> {
    if (asked.length === 0) return;
    const written = new Set(implicit);
    await this.budget.each(files, (entry) => {
      for (const name of namesIn(entry)) written.add(name);
    });
    const known = new Set(Array.from(written, key));
    const candidates = [...written].sort();
    for (const name of asked.filter((each) => !known.has(key(each))).slice(0, LISTED)) {
      const near = nearName(name, candidates);
      const hint = near === undefined ? '' : ` Did you mean ${quote(near)}?`;
      if (hint || isEmpty) this.strayNames.push(`No note has the property ${quote(name)}.${hint}`);
    }
  }

  /** `outcome` says what became of the rows that an expression failed on. */
  list(outcome: (count: number) => string): string[] | undefined {
    const failures = [...this.failures]
      .slice(0, LISTED)
      .map(([source, { message, count, paths }]) => `${quote(source)} ${outcome(count)}${inFiles(paths)}: ${message}.`);
    const all = [...this.strayNames, ...failures];
    if (this.failures.size > LISTED) all.push(`${this.failures.size - LISTED} more expressions failed on some rows.`);
    if (this.invalidYaml.size > 0) {
      all.push(`The properties are invalid YAML, and count as missing,${inFiles(this.invalidYaml)}.`);
    }
    return all.length > 0 ? all : undefined;
  }
}

/** The first of the `known` names that are fewest typos away, if any is near enough to be meant. */
export function nearName(name: string, known: Iterable<string>): string | undefined {
  const asked = foldCase(name);
  let best: string | undefined;
  let most = allowedTypos(asked.length) + Number(asked.length >= 6 && asked.length < 8);
  for (const candidate of known) {
    const typos = Math.abs(candidate.length - name.length) > most ? Infinity : countTypos(asked, foldCase(candidate));
    if (typos <= most) [best, most] = [candidate, typos - 1];
  }
  return best;
}

function inFiles(paths: ReadonlySet<string>): string {
  const [first] = paths;
  if (first === undefined) return '';
  return ` in ${JSON.stringify(first)}${paths.size > 1 ? ` and ${paths.size - 1} more` : ''}`;
}
