import { clearTimeout, setTimeout } from 'node:timers';
import { Pacer, runPaced } from '../base/pace';
import { ancestorsOf, hasDotSegment, isNote, isWithin } from '../base/paths';
import { isPassing, NotDownloaded, patiently } from '../base/retry';
import type { Disk, DiskFile, Refusal } from '../disk/disk';
import { FolderIdentity } from '../disk/identity';
import { look, scanFolder, type Found } from '../disk/scan';
import { Watcher } from '../disk/watch';
import type { Entry } from './entry';
import { linksByKeyInSteps } from './link-table';
import { contentOf, isLongNote, parseLongNote } from './make-entry';
import type { Memory } from './memory';
import { hasPassed, NoteLoader } from './note-loader';
import { failure, SkippedFiles, type Skipped } from './skipped';
import { Tables } from './tables';

export type { Skipped };

/** One run over the paths that may have changed. */
interface Pass {
  /** Milliseconds since the epoch. */
  began: number;
  pacer: Pacer;
  loader: NoteLoader;
  /** Files that were busy or in the cloud, each with its error. They are read last. */
  later: [Found, unknown][];
}

/** Changes are read once none has come for this long, or as soon as a call needs the index. */
const SETTLE_MS = 25;
/** While they keep coming, as during a large move, the first waits no longer than this. */
const LONGEST_SETTLE_MS = 1000;
/** The system drops events silently when its queue fills, so a burst of this many is followed by a full pass. */
const BURST = 4000;
/** How often the whole vault is checked when it cannot be watched. */
const BLIND_SWEEP_MS = 10_000;

/** Keeps the tables in step with the disk. Every file enters through the disk gate. */
export class Catalogue {
  readonly tables = new Tables();
  readonly ready: Promise<void>;
  private readonly knownFolders = new Set<string>();
  private readonly refused: SkippedFiles;
  private readonly root: FolderIdentity;
  private readonly watcher: Watcher;
  private readonly pending = new Set<string>();
  private work: Promise<void>;
  private settling?: NodeJS.Timeout;
  private settlingSince = 0;
  private sweeping?: NodeJS.Timeout;
  private events = 0;
  private counts?: { done: number; total: number } = { done: 0, total: 0 };
  private closed = false;

  /** @param cache What an earlier run knew. The first pass begins when it has `loaded`. */
  constructor(
    private readonly disk: Disk,
    private readonly cache: { memory: Memory; loaded: Promise<void> },
    private readonly onChange: () => void,
  ) {
    this.work = cache.loaded;
    this.root = new FolderIdentity(disk.root);
    this.refused = new SkippedFiles(async (skipped) => {
      try {
        if (await hasPassed(disk, skipped)) this.stale(skipped.path);
      } catch (error) {
        if (this.refused.get(skipped.path) === skipped) this.refused.set(failure(skipped.path, error));
        if (this.refused.get(skipped.path) !== skipped) onChange();
      }
    });
    disk.onHardLink = (path) => this.get(path) && this.stale(path);
    this.watcher = new Watcher({
      changed: (path, renamed) => {
        if (++this.events === BURST) this.stale('');
        if (renamed || !this.knownFolders.has(path)) this.stale(path);
      },
      blind: () => this.sweepLater(),
    });
    this.ready = this.refresh('');
  }

  /** How far the first pass has come; undefined once it is over. */
  progress(): { done: number; total: number } | undefined {
    return this.counts && { ...this.counts };
  }

  files(): readonly Entry[] {
    return this.tables.sorted;
  }

  get(path: string): Entry | undefined {
    return this.tables.get(path);
  }

  folders(): string[] {
    return [...this.knownFolders].filter(Boolean).sort();
  }

  skipped(): Skipped[] {
    return this.refused.all();
  }

  /** The notes and folders that should be in the catalogue and are not. */
  unread(): string[] {
    return this.refused.unserved().flatMap(({ path }) => (isNote(path) || this.knownFolders.has(path) ? [path] : []));
  }

  /** Why files are not served, for the owner. Empty until the first pass is over. */
  warnings(): { cause: string; message: string }[] {
    return this.counts ? [] : this.refused.warnings();
  }

  /** Notes that a file or folder may have changed. No answer comes from the index until it has been read again. */
  stale(path: string): void {
    if (this.closed || hasDotSegment(path)) return;
    this.pending.add(ancestorsOf(path).find((folder) => !this.knownFolders.has(folder)) ?? path);
    if (!this.settling) this.settlingSince = performance.now();
    else if (performance.now() - this.settlingSince < LONGEST_SETTLE_MS) this.settling.refresh();
    this.settling ??= setTimeout(() => void this.current(), SETTLE_MS).unref();
  }

  /** Resolves once every change known by now is in the tables. */
  current(): Promise<void> {
    if (!this.closed && this.root.wasReplaced()) {
      this.watcher.close();
      this.pending.add('');
    }
    if (this.pending.size === 0) return this.work;
    const paths = [...this.pending];
    this.pending.clear();
    this.events = 0;
    clearTimeout(this.settling);
    this.settling = undefined;
    return (this.work = this.work.then(() => this.update(paths)));
  }

  refresh(path: string): Promise<void> {
    this.stale(path);
    return this.current();
  }

  async close(): Promise<void> {
    this.closed = true;
    clearTimeout(this.settling);
    clearTimeout(this.sweeping);
    this.refused.close();
    await this.work;
    this.watcher.close();
  }

  private async update(paths: string[]): Promise<void> {
    const pass: Pass = { began: Date.now(), pacer: new Pacer(), loader: new NoteLoader(this.disk), later: [] };
    const before = this.signature();
    for (const path of paths) {
      if (pass.pacer.due()) await pass.pacer.pause();
      if (this.closed) return;
      await this.updatePath(path, pass);
    }
    for (const [found, error] of pass.later) {
      if (pass.pacer.due()) await pass.pacer.pause();
      if (this.closed) return;
      await pass.loader
        .readPatiently(found)
        .then((file) => (file ? this.accept(found, file, pass.began) : this.refuse(failure(found.path, error))))
        .catch((lasting: unknown) => this.refuse(failure(found.path, lasting)));
    }
    const first = this.counts !== undefined;
    this.counts = undefined;
    if (first || before !== this.signature()) this.onChange();
  }

  private async updatePath(path: string, pass: Pass): Promise<void> {
    let found: Found | undefined;
    let refusal: Skipped | undefined;
    try {
      found = await patiently(
        () => look(this.disk, path),
        () => !this.refused.get(path),
      );
      if (path === '' && found?.kind !== 'folder')
        [found, refusal] = [undefined, { path, reason: 'unreadable', code: 'ENOENT' }];
    } catch (error) {
      refusal = failure(path, error);
    }
    if (found?.kind === 'folder' || this.knownFolders.has(path)) await this.updateFolder(path, found, pass);
    else if (found) await this.load(found, pass);
    else this.forget(path);
    if (refusal) this.refused.set(refusal);
  }

  /** `top` is what is now at a path that is or was a folder. */
  private async updateFolder(path: string, top: Found | undefined, pass: Pass): Promise<void> {
    const { pacer } = pass;
    const files = this.tables.sorted.slice(...this.tables.range(path)).map((entry) => entry.path);
    const refused = this.skipped().map((skipped) => skipped.path);
    const others = [path, ...this.knownFolders, ...refused].filter((other) => isWithin(other, path));
    const missing = new Set([...files, ...others]);
    const found: Found[] = [];
    for (const stack = top ? [top] : []; stack.length > 0 && !this.closed;) {
      const next = stack.pop() as Found;
      missing.delete(next.path);
      if (next.kind !== 'folder') found.push(next);
      else for (const child of (await this.enter(next)).reverse()) stack.push(child);
      if (pacer.due()) await pacer.pause();
    }
    if (this.counts) this.counts.total = found.length;
    for (const gone of [...missing].reverse()) {
      this.forget(gone);
      if (pacer.due()) await pacer.pause();
    }
    for (const file of found) {
      if (this.closed) return;
      await this.load(file, pass);
      if (this.counts) this.counts.done++;
      if (!pacer.due()) continue;
      if (this.counts) this.onChange();
      await pacer.pause();
    }
  }

  private async enter(folder: Found): Promise<Found[]> {
    this.tables.remove(folder.path);
    this.knownFolders.add(folder.path);
    this.watcher.watch(folder);
    try {
      const children = await patiently(
        () => scanFolder(folder),
        () => !this.refused.get(folder.path),
      );
      this.refused.delete(folder.path);
      return children;
    } catch (error) {
      this.refused.set(failure(folder.path, error));
      return [];
    }
  }

  private async load(found: Found, { began, loader, later }: Pass): Promise<void> {
    const { path, kind } = found;
    try {
      if (kind !== 'file') this.refuse({ path, reason: kind === 'symlink' ? kind : 'special' });
      else if (!this.recall(found)) await this.accept(found, await loader.read(found), began);
    } catch (error) {
      const isWorthWaiting = (error instanceof NotDownloaded || isPassing(error)) && !this.refused.get(path);
      if (isWorthWaiting) later.push([found, error]);
      else this.refuse(failure(path, error));
    }
  }

  /** False unless the file is as an earlier run left it, and so need not be read. */
  private recall(found: Found): boolean {
    const { memory } = this.cache;
    const recalled = memory.recall(found.path, () => this.disk.look(found));
    if (recalled) memory.wasRecalled(this.tables.put(recalled.file, isNote(found.path) ? recalled.content : undefined));
    return recalled !== undefined;
  }

  private async accept({ path }: Found, file: DiskFile | Refusal, began: number): Promise<void> {
    if (file === 'gone') return this.forget(path);
    if (typeof file === 'string') return this.refuse({ path, reason: file });
    this.forgetAllButFile(path);
    const { memory } = this.cache;
    const known = this.get(path) ?? memory.files.get(path);
    const content = isLongNote(file) ? await parseLongNote(file, known) : contentOf(file, known);
    if (isLongNote(file)) await runPaced(linksByKeyInSteps(content.note));
    memory.wasRead(this.tables.put(file, content), began);
  }

  private refuse(skipped: Skipped): void {
    this.tables.remove(skipped.path);
    if (this.knownFolders.delete(skipped.path)) this.watcher.unwatch(skipped.path);
    this.refused.set(skipped);
  }

  private forget(path: string): void {
    this.tables.remove(path);
    this.forgetAllButFile(path);
  }

  private forgetAllButFile(path: string): void {
    this.refused.delete(path);
    if (this.knownFolders.delete(path)) this.watcher.unwatch(path);
  }

  private signature(): string {
    return `${this.tables.version} ${this.knownFolders.size} ${this.refused.version}`;
  }

  private sweepLater(): void {
    this.sweeping ??= setTimeout(() => {
      this.sweeping = undefined;
      this.stale('');
    }, BLIND_SWEEP_MS).unref();
  }
}
