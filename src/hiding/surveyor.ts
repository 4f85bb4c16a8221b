import type { AuditEntry } from '../audit/entry';
import { LONG_BYTES } from '../base/bytes';
import { GateError } from '../base/errors';
import { letWatcherReport, Pacer, runPaced, Turns } from '../base/pace';
import type { Disk, DiskFile } from '../disk/disk';
import type { Catalogue } from '../index/catalogue';
import type { Entry } from '../index/entry';
import { makeEntry } from '../index/make-entry';
import { prepareTags } from '../markdown/hidden-tags';
import { Pass } from './pass';
import { Prints } from './prints';
import { names } from './records';
import type { HidingRules } from './rules';
import type { HidingStore } from './store';
import { survey } from './survey';
import { holdAfterUpgrade, removeSightings } from './upgrade';

export interface SurveyorParts {
  stateDir: string;
  disk: Disk;
  catalogue: Pick<Catalogue, 'tables' | 'current' | 'stale' | 'skipped'>;
  log: () => Promise<readonly AuditEntry[]>;
  now: () => number;
  closing: AbortSignal;
}

/** Runs the passes that keep the records in step with the vault, one at a time, over what has changed. */
export class Surveyor {
  /** Runs the passes, and whatever else changes the records, one at a time. */
  readonly turns = new Turns();
  /** The paths for the next pass. */
  readonly due = new Set<string>();
  /** The rules of this process's last pass. */
  lastRules?: HidingRules;
  /** The versions that calls have read from the disk before they were judged. Each stays until it has been. */
  private readonly doubts: DiskFile[] = [];
  readonly prints: Prints;
  private waiting?: Promise<void>;
  private running?: Promise<void>;
  private lastTime = 0;
  /** Whether a pass has got past waiting for the index, and so may have something to save. */
  private hasBegun = false;

  /** @param onFleeting Told of a version that a call has read and that should have been held, but is there no longer. */
  constructor(
    private readonly parts: SurveyorParts,
    private readonly store: HidingStore,
    private readonly currentRules: () => HidingRules,
    private readonly onFleeting: () => void,
  ) {
    this.prints = new Prints(parts.disk, parts.catalogue.tables, store, this.doubts);
  }

  doubt(file: DiskFile): void {
    this.doubts.push(file);
  }

  /** Resolves once all that a call may have seen is judged. Before the first pass, no call has seen the index. */
  settled(): Promise<void> | undefined {
    if (this.doubts.length > 0 || (this.lastRules && this.due.size > 0)) return this.update();
    return this.lastRules && this.running;
  }

  /** Judges all that the index has learnt by now. */
  update(): Promise<void> {
    return (this.waiting ??= this.turns.run(() => {
      [this.running, this.waiting] = [this.waiting, undefined];
      return this.run().finally(() => (this.running = undefined));
    }));
  }

  /** Never rejects. The next start must know the notes as they were, to tell an edit from an arrival. */
  async close(): Promise<void> {
    if (!this.hasBegun) return;
    await this.turns.run(() => this.prints.rescueAll());
    await this.keepPrints().catch(() => undefined);
  }

  private async run(): Promise<void> {
    const { store, parts } = this;
    const { catalogue } = parts;
    const doubts = [...this.doubts];
    for (const { path } of doubts) catalogue.stale(path);
    // The files around them may have changed too.
    if (doubts.length > 0) await letWatcherReport();
    await catalogue.current();
    await store.load();
    const rules = this.currentRules();
    const earlier = store.lastRules;
    const isWhole = !this.lastRules || earlier?.key !== rules.stored.key;
    if (isWhole && rules.callers.some(({ hideTags }) => hideTags.length > 0)) await this.prepareLongNotes();
    await this.lookAgain(isWhole ? store.records.values().map(({ path }) => path) : [...this.due], rules);
    // An index that was closed in the middle of its work would make files seem gone.
    if (parts.closing.aborted) throw new GateError('internal', 'The server is stopping. Nothing was changed.');

    this.hasBegun = true;
    const due = [...this.due, ...doubts.map(({ path }) => path)];
    this.due.clear();
    const paths = isWhole ? [...catalogue.tables.sorted, ...store.records.values()].map(({ path }) => path) : due;
    this.prints.record();
    const pass = this.newPass(rules);
    try {
      const met = await this.survey(pass, new Map(paths.map((path) => [path, catalogue.tables.get(path)])), earlier);
      if (!earlier) await holdAfterUpgrade(pass, parts);
      await runPaced(pass.commit());
      for (const path of met) store.expectations.set(path, undefined);
    } catch (error) {
      for (const path of due) this.due.add(path);
      throw error;
    }
    if (isWhole) store.forgetOld(pass.time);
    if (earlier?.key !== rules.stored.key) store.lastRules = rules.stored;
    for (const file of doubts) if (!store.isJudged(file)) await this.judgeFleeting(file, rules);
    this.doubts.splice(0, doubts.length);
    if ((await store.save()) && !earlier) removeSightings(parts.stateDir);
    this.lastRules = rules;
    if (rules.hideAny) {
      const records = isWhole ? store.records.values() : pass.changed();
      this.prints.readLater(records, parts.closing, () => this.keepPrints());
    }
  }

  private newPass(rules: HidingRules): Pass {
    return new Pass(this.store, rules, (this.lastTime = Math.max(this.lastTime + 1, this.parts.now())));
  }

  private survey(pass: Pass, files: Map<string, Entry | undefined>, earlier = this.store.lastRules): Promise<string[]> {
    const printOf = (path: string) => this.prints.of(files.get(path) ?? this.parts.catalogue.tables.get(path));
    return survey(pass, { files, earlier, expectations: this.store.expectations, printOf });
  }

  /** Those that were remembered, or were read before any tag was hidden, have not been looked through for tags. */
  private async prepareLongNotes(): Promise<void> {
    const long = this.parts.catalogue.tables.sorted.filter(({ text }) => text.length > LONG_BYTES);
    for (const entry of long) await runPaced(prepareTags(entry, true));
  }

  /** The index may lag behind another process, or behind a rename that the rules have already followed. */
  private async lookAgain(paths: string[], rules: HidingRules): Promise<void> {
    const { catalogue } = this.parts;
    const pacer = new Pacer();
    for (const path of paths) {
      const [record, entry] = [this.store.at(path), catalogue.tables.get(path)];
      if (!record || !entry) continue;
      const stillHidden = record.hiddenFrom.length > 0 ? rules.hiddenFrom(entry) : [];
      const isUncovered = record.hiddenFrom.some((agent) => !names(stillHidden, agent));
      if (isUncovered || entry.changed < record.changed) catalogue.stale(path);
      if (pacer.due()) await pacer.pause();
    }
    await catalogue.current();
  }

  /** Judges a version that was replaced before the index saw it. Nothing is recorded of it. */
  private async judgeFleeting(file: DiskFile, rules: HidingRules): Promise<void> {
    const { path } = file;
    const pass = this.newPass(rules);
    await this.survey(pass, new Map([[path, makeEntry(file, this.parts.catalogue.tables.get(path))]]));
    if (String(pass.get(path)?.hold?.agents) !== String(this.store.at(path)?.hold?.agents)) this.onFleeting();
  }

  private keepPrints(): Promise<void> {
    return this.turns.run(async () => {
      await this.store.load();
      this.prints.record();
      await this.store.save();
    });
  }
}
