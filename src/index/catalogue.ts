import { clearTimeout, setTimeout } from 'node:timers';
import { LIMITS } from '../base/limits';
import { Pacer } from '../base/pace';
import { ancestorsOf, hasDotSegment, isNote, isWithin } from '../base/paths';
import { patiently } from '../base/retry';
import type { Disk } from '../disk/disk';
import { look, scanFolder, type Found } from '../disk/scan';
import { Watcher } from '../disk/watch';
import type { Entry } from './entry';
import { isLongNote, parseLongNote } from './make-entry';
import { Tables } from './tables';

export interface Skipped {
  path: string;
  reason: 'symlink' | 'hard link' | 'unreadable' | 'special';
}

/** Changes are read after this long, or as soon as a call needs the index. */
const SETTLE_MS = 25;
/** The system drops events silently when its queue fills, so a burst of this many is followed by a full pass. */
const BURST = 4000;
/** How often the whole vault is checked when it cannot be watched. */
const BLIND_SWEEP_MS = 10_000;

/** Keeps the tables in step with the disk. Every file enters through the disk gate. */
export class Catalogue {
  readonly tables = new Tables();
  readonly ready: Promise<void>;
  private readonly knownFolders = new Set<string>();
  private readonly refused = new Map<string, Skipped['reason']>();
  private readonly watcher: Watcher;
  private readonly pending = new Set<string>();
  private work: Promise<void> = Promise.resolve();
  private settling?: NodeJS.Timeout;
  private sweeping?: NodeJS.Timeout;
  private events = 0;
  private counts?: { done: number; total: number } = { done: 0, total: 0 };
  private closed = false;

  constructor(
    private readonly disk: Disk,
    private readonly onChange: () => void,
  ) {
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
    return [...this.refused].map(([path, reason]) => ({ path, reason }));
  }

  /** Notes that a file or folder may have changed. No answer comes from the index until it has been read again. */
  stale(path: string): void {
    if (this.closed || hasDotSegment(path)) return;
    this.pending.add(ancestorsOf(path).find((folder) => !this.knownFolders.has(folder)) ?? path);
    this.settling ??= setTimeout(() => void this.current(), SETTLE_MS).unref();
  }

  /** Resolves once every change known by now is in the tables. */
  current(): Promise<void> {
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
    await this.work;
    this.watcher.close();
  }

  private async update(paths: string[]): Promise<void> {
    const pacer = new Pacer();
    const before = this.signature();
    for (const path of paths) {
      if (pacer.due()) await pacer.pause();
      if (this.closed) return;
      const found = look(this.disk, path);
      if (found?.kind === 'folder' || this.knownFolders.has(path)) await this.updateFolder(path, found, pacer);
      else if (found) await this.load(found);
      else this.forget(path);
    }
    const first = this.counts !== undefined;
    this.counts = undefined;
    if (first || before !== this.signature()) this.onChange();
  }

  /** `top` is what is now at a path that is or was a folder. */
  private async updateFolder(path: string, top: Found | undefined, pacer: Pacer): Promise<void> {
    const files = this.tables.sorted.slice(...this.tables.range(path)).map((entry) => entry.path);
    const others = [path, ...this.knownFolders, ...this.refused.keys()].filter((other) => isWithin(other, path));
    const missing = new Set([...files, ...others]);
    const found: Found[] = [];
    for (const stack = top ? [top] : []; stack.length > 0 && !this.closed;) {
      const next = stack.pop() as Found;
      missing.delete(next.path);
      if (next.kind !== 'folder') found.push(next);
      else for (const child of this.enter(next).reverse()) stack.push(child);
      if (pacer.due()) await pacer.pause();
    }
    if (this.counts) this.counts.total = found.length;
    for (const gone of [...missing].reverse()) {
      this.forget(gone);
      if (pacer.due()) await pacer.pause();
    }
    for (const file of found) {
      if (this.closed) return;
      await this.load(file);
      if (this.counts) this.counts.done++;
      if (!pacer.due()) continue;
      if (this.counts) this.onChange();
      await pacer.pause();
    }
  }

  private enter(folder: Found): Found[] {
    this.tables.remove(folder.path);
    this.refused.delete(folder.path);
    this.knownFolders.add(folder.path);
    this.watcher.watch(folder);
    try {
      return scanFolder(folder);
    } catch {
      this.refused.set(folder.path, 'unreadable');
      return [];
    }
  }

  private async load(found: Found): Promise<void> {
    let outcome: string = found.kind;
    try {
      const limit = isNote(found.path) ? LIMITS.noteBytes : -1;
      const file = found.kind === 'file' ? await patiently(() => this.disk.read(found, limit)) : outcome;
      if (typeof file === 'object') {
        this.forgetAllButFile(found.path);
        return this.tables.put(file, isLongNote(file) ? await parseLongNote(file, this.get(file.path)) : undefined);
      }
      outcome = file;
    } catch {
      outcome = 'unreadable';
    }
    this.forget(found.path);
    if (outcome !== 'gone') this.refused.set(found.path, outcome as Skipped['reason']);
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
    return `${this.tables.version} ${this.knownFolders.size} ${this.refused.size}`;
  }

  private sweepLater(): void {
    this.sweeping ??= setTimeout(() => {
      this.sweeping = undefined;
      this.stale('');
    }, BLIND_SWEEP_MS).unref();
  }
}
