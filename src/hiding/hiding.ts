import { Pacer, runPaced } from '../base/pace';
import { isWithin, type Move } from '../base/paths';
import type { Reason } from '../base/reason';
import type { DiskFile } from '../disk/disk';
import type { Entry } from '../index/entry';
import type { Holds } from '../index/open-file';
import type { EntryObserver } from '../index/tables';
import type { Step } from '../journal/change';
import type { Access } from '../policy/access';
import { OWNER } from '../policy/schema';
import type { VaultPolicy } from '../policy/vault-policy';
import { expectChange, expectRename } from './expect';
import { heldNotices, movedGrants, type Notices } from './notices';
import { names, type FileRecord } from './records';
import { HidingRules } from './rules';
import { HidingStore } from './store';
import { Surveyor, type SurveyorParts } from './surveyor';

export interface HidingParts extends SurveyorParts {
  /** Reads the settings again. Throws while they are damaged. */
  loadPolicy: () => VaultPolicy;
  /** Told when it has changed what is hidden, held or gone. */
  onChange: () => void;
}

/**
 * Keeps hidden files hidden when they turn up under another name. Every version of every file is judged once, and the
 * verdict is kept in the state folder. A call may read a version that has not been judged yet; `confirm` then judges it
 * before the answer leaves, and the call starts over if that held anything.
 */
export class Hiding implements Holds, EntryObserver {
  /** Goes up whenever something is newly held. */
  version = 0;
  private readonly store: HidingStore;
  private readonly surveyor: Surveyor;
  private rules?: HidingRules;
  /** The policy that the records are known to be right for. */
  private prepared?: VaultPolicy;
  /** The pass that follows the owner's latest rename. */
  private following?: Promise<void>;
  /** Where the vault's symlinks led when `rules` were made. */
  private linkTargets = '';
  private news?: Notices;
  private isAnnouncing = false;

  constructor(private readonly parts: HidingParts) {
    this.store = new HidingStore(parts.stateDir, (record, old) => this.recordChanged(record, old));
    const rulesNow = (): HidingRules => this.rulesFor(parts.loadPolicy());
    this.surveyor = new Surveyor(parts, this.store, rulesNow, () => this.version++);
    parts.catalogue.tables.observe(this);
  }

  denial(access: Access, path: string): Reason | undefined {
    const hold = this.store.held.get(path)?.hold;
    if (hold && access.agent !== OWNER && names(hold.agents, access.agent)) return { kind: 'held', from: hold.from };
    const link = this.rules?.aliasOf(access, path);
    return link === undefined ? undefined : { kind: 'hidden-link', link };
  }

  wasRead(file: DiskFile): void {
    if (this.isWatching && !this.store.isJudged(file) && !this.store.isOwnWork(file)) this.surveyor.doubt(file);
  }

  entryChanged(_id: number, entry: Entry | undefined, old: Entry | undefined): void {
    const path = (entry ?? old)?.path;
    const isKnown = entry && (entry === old || (!old && this.store.isJudged(entry)));
    if (path === undefined || isKnown) return;
    this.surveyor.due.add(path);
    this.surveyor.prints.rescue(old);
  }

  /** Resolves once the records fit these rules, and hold what other processes have judged. Await it before a call. */
  async prepare(policy: VaultPolicy): Promise<void> {
    const { store, surveyor } = this;
    if (this.following) await this.following;
    if (this.prepared === policy && !store.records.isBehind()) return;
    if (this.prepared === undefined || store.records.isBehind()) await store.load();
    const { stored } = this.rulesFor(policy);
    if (this.isWatching && store.lastRules?.key !== stored.key) await surveyor.update();
    this.prepared = policy;
  }

  /** Resolves once all that calls have read has been judged. */
  confirm(): Promise<void> | undefined {
    return this.isWatching ? this.surveyor.settled() : undefined;
  }

  /** Resolves once all that is in the index has been judged. Await it before an answer from the index. */
  async current(): Promise<void> {
    await this.prepare(this.parts.loadPolicy());
    if (this.isWatching) await (this.surveyor.lastRules ? this.surveyor.settled() : this.surveyor.update());
  }

  /** Judges all that the index has learnt by now, under the settings as they are now. */
  update(): Promise<void> {
    return this.surveyor.update();
  }

  /** Like `update`, for when nobody waits. A failure comes up again with the next call. */
  updateSoon(): void {
    this.update().catch(() => undefined);
  }

  /** Call before a change is made, so that every process knows who wrote what arrives. */
  async expect(agent: string, steps: readonly Step[]): Promise<void> {
    const policy = this.parts.loadPolicy();
    await this.prepare(policy);
    if (!this.isWatching) return;
    const pacer = new Pacer();
    for (const step of steps) {
      if (step.kind === 'update') this.surveyor.prints.rescueBytes(step.path, step.before);
      if (pacer.due()) await pacer.pause();
    }
    const { expectations } = this.store;
    const author = { agent, time: this.parts.now() };
    const expected = await runPaced(expectChange(this.store, this.rulesFor(policy), author, steps));
    for (const [path, expectation] of expected) expectations.set(path, expectation);
    await expectations.save();
  }

  /** Call once the rules have followed a rename by the owner. `before` is the policy that had not. */
  renamed(move: Move & { isFolder: boolean }, before: VaultPolicy): void {
    const { catalogue, loadPolicy, now } = this.parts;
    const rules = { before: this.rulesFor(before), after: this.rulesFor(loadPolicy()) };
    for (const [path, expectation] of expectRename(this.store, rules, move, now())) {
      this.store.expectations.set(path, expectation);
      this.surveyor.due.add(path);
    }
    catalogue.stale(move.from);
    catalogue.stale(move.to);
    const following = this.update().finally(() => {
      if (this.following === following) this.following = undefined;
    });
    (this.following = following).catch(() => undefined);
  }

  /** What waits for the owner, as of the last pass. */
  notices(): Notices {
    const { store, rules } = this;
    const callers = rules?.callers ?? [];
    const anyGrant = callers.some(({ namedFolders }) => namedFolders.length > 0);
    return (this.news ??= {
      held: heldNotices(store.held.values(), callers),
      movedGrants: anyGrant ? movedGrants(store.records.values(), callers) : [],
    });
  }

  /** The record of the file that is at `path` now, as of the last pass. */
  recordAt(path: string): FileRecord | undefined {
    return this.store.at(path);
  }

  /**
   * Whether some agent may read one file and not another. Each is given as its path, and then where it was before a move.
   * @param hiddenOnly A file that is merely outside the agent's folders does not count.
   */
  isSecretFromReaders(note: string[], target: string[], { hiddenOnly }: { hiddenOnly: boolean }): boolean {
    const rules = this.rulesFor(this.parts.loadPolicy());
    const keptFrom = (paths: string[]): string[] => paths.flatMap((path) => rules.keptFrom(path, this.store.at(path)));
    const [noteKept, targetKept] = [keptFrom(note), keptFrom(target)];
    return rules.callers.some((caller) => {
      const { agent } = caller;
      const readsNote = caller.holds('read:notes') && caller.allows('read', note[0] ?? '') && !names(noteKept, agent);
      return readsNote && (names(targetKept, agent) || (!hiddenOnly && !caller.allows('read', target[0] ?? '')));
    });
  }

  /** Whom a rule hides all of this folder from. */
  hiddenFolder(folder: string): string[] {
    return this.rules?.hiddenFolder(folder) ?? [];
  }

  /** The owner's answer: these files are held no longer. */
  show(paths: readonly string[]): Promise<void> {
    const shown = new Set(paths);
    return this.amend(({ path }) => shown.has(path), { hold: undefined, accepted: true });
  }

  /** The owner's answer: the files that have left this folder raise no further question about its grant. */
  settleGrant(folder: string): Promise<void> {
    return this.amend(({ path, gone }) => gone !== undefined && isWithin(path, folder), { answered: true });
  }

  private amend(test: (record: FileRecord) => boolean, fields: Partial<FileRecord>): Promise<void> {
    const { store } = this;
    return this.surveyor.turns.run(async () => {
      await store.load();
      const pacer = new Pacer();
      for (const [key] of store.records.entries()) {
        const record = store.records.get(key);
        if (record && test(record)) store.records.set(key, { ...record, ...fields });
        if (pacer.due()) await pacer.pause();
      }
      await store.save();
    });
  }

  close(): Promise<void> {
    return this.surveyor.close();
  }

  /** While nothing is or was hidden, the records are kept up but no call waits for them. */
  private get isWatching(): boolean {
    return this.rules?.hideAny !== false || this.store.hasSecrets();
  }

  private rulesFor(policy: VaultPolicy): HidingRules {
    const { catalogue, disk } = this.parts;
    const symlinks = catalogue.skipped().flatMap(({ path, reason }) => (reason === 'symlink' ? path : []));
    const old = this.rules;
    const targets = String(symlinks.map((link) => [link, disk.locate(link)?.path]));
    if (old?.policy === policy && this.linkTargets === targets) return old;
    const rules = (this.rules = new HidingRules(policy, disk, symlinks));
    this.linkTargets = targets;
    this.announce();
    if (JSON.stringify(old?.aliases ?? []) === JSON.stringify(rules.aliases)) return rules;
    this.version++;
    const aliases = [...(old?.aliases ?? []), ...rules.aliases];
    for (const { path } of catalogue.tables.sorted) {
      if (aliases.some(({ from }) => isWithin(path, from))) catalogue.tables.republish(path);
    }
    return rules;
  }

  private recordChanged(record: FileRecord | undefined, old: FileRecord | undefined): void {
    const { tables } = this.parts.catalogue;
    const { path } = (record ?? old) as FileRecord;
    const entry = tables.get(path);
    if (entry && !this.store.isJudged(entry) && !record?.unread) this.surveyor.due.add(path);
    const heldFrom = (of?: FileRecord): string => String(of?.gone === undefined ? of?.hold?.agents : undefined);
    if (heldFrom(record) !== heldFrom(old)) {
      if (this.store.held.has(path)) this.version++;
      tables.republish(path);
    }
    const standing = (of?: FileRecord): string =>
      String([of?.gone, of?.answered, of?.hiddenFrom, heldFrom(of), of?.hold?.folder?.to]);
    if (!old || standing(record) !== standing(old)) this.announce();
  }

  /** Once for all that changes in one step. */
  private announce(): void {
    this.news = undefined;
    if (this.isAnnouncing) return;
    this.isAnnouncing = true;
    void Promise.resolve().then(() => {
      this.isAnnouncing = false;
      this.parts.onChange();
    });
  }
}
