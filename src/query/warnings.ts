import { LIMITS } from '../base/limits';
import { findInSteps, runPaced } from '../base/pace';
import { foldCase } from '../base/paths';
import type { Entry } from '../index/entry';
import { quote } from '../markdown/choose';
import { allowedTypos, countTypos } from '../search/near';
import { COST, type Budget } from './budget';

const LISTED = 5;

/** The names of properties, as one language knows them. */
interface Names {
  has(name: string): (entry: Entry) => boolean;
  of(entry: Entry): Iterable<string>;
  /** Those that every row has. */
  implicit?: readonly string[];
}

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

  /** Reports the `asked` names that no file has: each that is near a known name, and any when the answer is empty. */
  async checkNames(asked: readonly string[], files: readonly Entry[], names: Names, isEmpty: boolean): Promise<void> {
    const absent: string[] = [];
    for (const name of [...new Set(asked)].slice(0, LIMITS.queryColumns)) {
      const holder = await runPaced(findInSteps(files, names.has(name)));
      if (!holder && absent.push(name) === LISTED) break;
    }
    if (absent.length === 0) return;
    const known = new Set(names.implicit);
    await this.budget.each(files, (entry) => {
      for (const name of names.of(entry)) known.add(name);
    });
    for (const name of absent) {
      const near = nearName(name, known);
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
