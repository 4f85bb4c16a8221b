import { endianness } from 'node:os';
import { clearTimeout, setTimeout } from 'node:timers';
import { Turns } from '../base/pace';
import { scheduler } from '../base/scheduler';
import type { Catalogue } from '../index/catalogue';
import type { Entry } from '../index/entry';
import { Memory } from '../index/memory';
import type { EntryObserver } from '../index/tables';
import type { SearchIndex } from '../search/search-index';
import { isStorable, restore, sectionsOf, type Part } from '../search/stored-index';
import { readSections, writeSections } from '../state/section-file';

/** A hash of the source and of the packages' versions. The build provides it. */
declare const BUILD_HASH: string | undefined;

/** Another build may parse a note differently, and another version of Unicode may fold its words differently. */
const KEY = [typeof BUILD_HASH === 'string' ? BUILD_HASH : '', process.versions.unicode, endianness()].join(' ');

/** How long a change to the index waits to be saved: briefly the first time, then longer, as a save writes the whole file. */
const FIRST_SAVE_MS = 2000;
const LATER_SAVE_MS = 300_000;
/** How much longer it waits for a burst of calls to end. */
const BUSY_WAIT_MS = 30_000;

/**
 * Keeps the index in a file between runs. It is only a cache: a file that cannot be used is ignored, and one that cannot
 * be written is done without. Each process replaces it whole, and a start checks every file in it against the disk, so
 * it does not matter which wrote last.
 */
export class IndexCache implements EntryObserver {
  readonly memory = new Memory((entry) => {
    if (!this.hasNews && isStorable(entry)) this.saveLater();
  });
  /** Never rejects. */
  readonly loaded: Promise<void>;
  private readonly saves = new Turns();
  private hasNews = false;
  /** Undefined until the first pass is over: half an index is not saved over a whole one. */
  private delay?: number;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly file: string,
    private readonly words: SearchIndex,
    private readonly closing: AbortSignal,
  ) {
    this.loaded = this.load().catch(() => this.saveLater());
  }

  /** Call with a catalogue that waits for `loaded`. */
  async follow({ tables, ready }: Pick<Catalogue, 'tables' | 'ready'>): Promise<void> {
    tables.observe(this);
    await ready;
    this.memory.files.clear();
    if (this.closing.aborted) return;
    this.delay = FIRST_SAVE_MS;
    if ((await this.words.dropSpares()) || this.hasNews) this.saveLater();
  }

  entryChanged(_id: number, entry: Entry | undefined, old: Entry | undefined): void {
    if (old && old !== entry) this.saveLater();
  }

  /** Call once `closing` is aborted. Never rejects. */
  async close(): Promise<void> {
    await this.loaded;
    await this.save();
  }

  private async load(): Promise<void> {
    const { files, store } = await restore(readSections<Part>(this.file, KEY), this.closing);
    for (const file of files) this.memory.files.set(file.path, file);
    this.words.startWith(store);
  }

  private saveLater(): void {
    this.hasNews = true;
    if (this.delay === undefined || this.closing.aborted) return;
    this.timer ??= setTimeout(() => void scheduler.lull(BUSY_WAIT_MS).then(() => this.save()), this.delay).unref();
  }

  private save(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    return this.saves.run(async () => {
      if (!this.hasNews || this.delay === undefined) return;
      [this.hasNews, this.delay] = [false, LATER_SAVE_MS];
      try {
        await writeSections(this.file, KEY, sectionsOf(await this.words.snapshot(), this.memory));
      } catch {
        this.saveLater();
      }
    });
  }
}
