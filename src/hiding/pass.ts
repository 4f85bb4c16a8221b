import { isWithin } from '../base/paths';
import type { SharedMap } from '../state/shared-map';
import { isKeptFrom, joinHolds, type Expectation, type FileRecord, type Hold } from './records';
import type { HidingRules } from './rules';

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
  private listed?: FileRecord[];

  constructor(
    private readonly records: SharedMap<FileRecord>,
    readonly rules: HidingRules,
    /** Later than that of every earlier pass. */
    readonly time: number,
  ) {}

  get(path: string): FileRecord | undefined {
    return this.next.get(path) ?? this.records.get(path);
  }

  /** The record that this pass found. */
  before(path: string): FileRecord | undefined {
    return this.records.get(path);
  }

  set(record: FileRecord): void {
    // No path ends in a slash.
    this.next.set(record.former ? `${record.path}/` : record.path, record);
    this.listed = undefined;
  }

  hold(path: string, hold: Hold): void {
    const record = this.get(path);
    if (record && hold.agents.length > 0) this.set({ ...record, hold: joinHolds(record.hold, hold) });
  }

  /** Those of files that are gone too. */
  all(): readonly FileRecord[] {
    if (this.listed) return this.listed;
    const kept = this.records.entries().filter(([key]) => !this.next.has(key));
    return (this.listed = [...kept.map(([, record]) => record), ...this.next.values()]);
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

  commit(): void {
    for (const [key, record] of this.next) this.records.set(key, record);
  }
}
