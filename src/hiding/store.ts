import { join } from 'node:path';
import { DAY_MS } from '../base/time';
import type { DiskFile } from '../disk/disk';
import type { Version } from '../index/entry';
import { SharedMap } from '../state/shared-map';
import { fingerprintOf } from './fingerprint';
import { expectationSchema, isKeptFromAnyone, isVersionOf, names, recordSchema, union } from './records';
import type { Expectation, FileRecord } from './records';
import { storedRulesSchema, type StoredRules } from './rules';

/** How long a file is remembered after it has gone. */
const REMEMBERED_MS = 90 * DAY_MS;

/** What hiding keeps in the state folder, which every process that serves the vault shares. */
export class HidingStore {
  /** By path. */
  readonly records: SharedMap<FileRecord>;
  /** By path. */
  readonly expectations: SharedMap<Expectation>;
  /** The files that are held now, by path. */
  readonly held = new Map<string, FileRecord>();
  /** For each set of agents that some record is hidden or held from, how many are. Files that are gone count too. */
  private readonly audiences = new Map<string, { agents: string[]; count: number }>();
  private readonly rules: SharedMap<StoredRules>;

  /** @param onChange Told of each record that changes, whichever process changed it. */
  constructor(stateDir: string, onChange: (record: FileRecord | undefined, old: FileRecord | undefined) => void) {
    const file = (name: string): string => join(stateDir, 'hiding', `${name}-v1.jsonl`);
    this.expectations = new SharedMap(file('expected'), expectationSchema);
    this.rules = new SharedMap(file('rules'), storedRulesSchema);
    this.records = new SharedMap(file('files'), recordSchema, (record, old) => {
      const { path } = (record ?? old) as FileRecord;
      const current = this.at(path);
      if (current?.hold) this.held.set(path, current);
      else this.held.delete(path);
      this.countAudience(record, 1);
      this.countAudience(old, -1);
      onChange(record, old);
    });
  }

  /** The rules that the records were last judged under. Undefined until a vault's first pass is over. */
  get lastRules(): StoredRules | undefined {
    return this.rules.get('');
  }

  set lastRules(rules: StoredRules) {
    this.rules.set('', rules);
  }

  /** Whether some file is hidden or held from anyone and, if an `author` is given, not from that one. */
  hasSecrets(author?: string): boolean {
    for (const { agents } of this.audiences.values()) if (author === undefined || !names(agents, author)) return true;
    return false;
  }

  /** The record of the file that is at `path` now. */
  at(path: string): FileRecord | undefined {
    const record = this.records.get(path);
    return record?.gone === undefined ? record : undefined;
  }

  isJudged(version: Version & { path: string }): boolean {
    const record = this.records.get(version.path);
    return isVersionOf(record, version) && !record?.unread;
  }

  /** Whether this is just what an agent wrote that can read nothing secret. No verdict would hold it, so none is awaited. */
  isOwnWork({ path, size, bytes }: DiskFile): boolean {
    const expected = this.expectations.get(path);
    if (!bytes || expected?.size !== size || expected.from !== undefined || this.held.has(path)) return false;
    return !this.hasSecrets(expected.agent) && fingerprintOf(bytes, size).hash === expected.print?.hash;
  }

  /** The rules are read first and written last, so that the records are never older than they are. */
  async load(): Promise<void> {
    await this.rules.load();
    await this.records.load();
    await this.expectations.load();
  }

  /** False when the disk refused something. That holds in this process, and is written with the next save. */
  async save(): Promise<boolean> {
    return (await this.records.save()) && (await this.expectations.save()) && this.rules.save();
  }

  forgetOld(now: number): void {
    for (const [key, { gone = now }] of this.records.entries()) {
      if (now - gone > REMEMBERED_MS) this.records.set(key, undefined);
    }
    for (const [path, { time }] of this.expectations.entries()) {
      if (now - time > REMEMBERED_MS) this.expectations.set(path, undefined);
    }
  }

  private countAudience(record: FileRecord | undefined, change: number): void {
    if (!record || !isKeptFromAnyone(record)) return;
    const agents = union(record.hiddenFrom, record.hold?.agents);
    const key = agents.join('\n');
    const count = (this.audiences.get(key)?.count ?? 0) + change;
    if (count > 0) this.audiences.set(key, { agents, count });
    else this.audiences.delete(key);
  }
}
