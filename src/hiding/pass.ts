import { remember } from '../base/lists';
import { mapInSteps, type Steps } from '../base/pace';
import { isWithin } from '../base/paths';
import { isKeptFrom, isKeptFromAnyone, joinHolds, type Expectation, type FileRecord, type Hold } from './records';
import type { HidingRules } from './rules';
import type { HidingStore } from './store';

export type Held = FileRecord & { hold: Hold };

/** A version of a file that has not been judged yet. */
export interface Arrival {
  path: string;
  /** What was last at that path, though it may have been gone for a while. */
  previous?: FileRecord;
  /** Who put it there, if a change or a rename in Obsidian did. */
  expected?: Expectation;
  /** Whether it is just what was expected. */
  fits: boolean;
}

/** The records as one look at the vault leaves them. Nothing takes effect before `commit`. */
export class Pass {
  readonly arrivals = new Map<string, Arrival>();
  private readonly next = new Map<string, FileRecord>();
  /** What `all` and `hasSecrets` have answered since a record was last set. */
  private listed?: FileRecord[];
  private secrets?: Map<string | undefined, boolean>;

  constructor(
    private readonly store: HidingStore,
    readonly rules: HidingRules,
    /** Later than that of every earlier pass. */
    readonly time: number,
  ) {}

  get(path: string): FileRecord | undefined {
    return this.next.get(path) ?? this.store.records.get(path);
  }

  /** The record that this pass found. */
  before(path: string): FileRecord | undefined {
    return this.store.records.get(path);
  }

  set(record: FileRecord): void {
    // A former version has a key of its own beside the file's, since no path ends in a slash.
    this.next.set(record.former ? `${record.path}/` : record.path, record);
    this.listed = this.secrets = undefined;
  }

  hold(path: string, hold: Hold): void {
    const record = this.get(path);
    if (record && hold.agents.length > 0) this.set({ ...record, hold: joinHolds(record.hold, hold) });
  }

  /** Those of files that are gone too. */
  all(): readonly FileRecord[] {
    if (this.listed) return this.listed;
    const replaced = new Set([...this.next.keys()].map((key) => this.store.records.get(key)));
    const kept = this.store.records.values().filter((record) => !replaced.has(record));
    return (this.listed = kept.concat(this.changed()));
  }

  /** The files that are there and held. */
  held(): Held[] {
    const records = [...this.store.held.values()].filter(({ path }) => !this.next.has(path)).concat(this.changed());
    return records.filter((record): record is Held => record.hold !== undefined && record.gone === undefined);
  }

  /** The folders that were held as a whole before this pass. */
  foldersHeldBefore(): Set<string> {
    return new Set([...this.store.held.values()].flatMap(({ hold }) => hold?.folder?.to ?? []));
  }

  /** Whether any file is kept from somebody and, if an `author` is given, not from that one. */
  hasSecrets(author?: string): boolean {
    const isSecret = (record: FileRecord): boolean =>
      isKeptFromAnyone(record) && (author === undefined || !isKeptFrom(record, author));
    return remember(
      (this.secrets ??= new Map<string | undefined, boolean>()),
      author,
      () => this.store.hasSecrets(author) || this.changed().some(isSecret),
    );
  }

  within(folder: string): FileRecord[] {
    return this.all().filter(({ path }) => isWithin(path, folder));
  }

  /** The records that this pass changes. */
  changed(): FileRecord[] {
    return [...this.next.values()];
  }

  /** Whether the agent could read this file before this pass. */
  wasShown(record: FileRecord, agent: string): boolean {
    const before = this.before(record.path);
    return before !== undefined && before.gone === undefined && !isKeptFrom(before, agent);
  }

  /** Whether a file was at this path before this pass, neither empty nor held. */
  wasInUse(path: string): boolean {
    const before = this.before(path);
    return before !== undefined && before.gone === undefined && !before.hold && before.size > 0;
  }

  /** Each record holds its file's whole verdict, so a call that comes in a pause finds the file judged or waits for it. */
  *commit(): Steps {
    yield* mapInSteps([...this.next], ([key, record]) => this.store.records.set(key, record));
  }
}
