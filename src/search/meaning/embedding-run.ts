import { randomInt } from 'node:crypto';
import { clearTimeout, setTimeout } from 'node:timers';
import { messageOf } from '../../base/errors';
import { Pacer } from '../../base/pace';
import { within } from '../../base/retry';
import { LastingFailure, type Progress } from '../../embedding/embedder';
import type { OpenModel } from '../../embedding/model';
import type { Entry } from '../../index/entry';
import type { VisibleIndex } from '../../index/visible-index';
import type { MeaningSettings } from '../../policy/schema';
import type { FileTexts } from '../file-texts';
import { hasProse } from './chunks';
import { MeaningIndex } from './meaning-index';

/** Changes that follow each other within this time are embedded together. */
const SETTLE_MS = 500;
/** After a failure: when a call may bring on the next try, and when it comes by itself. */
const RETRY_MS = { earliest: 1000, latest: 15_000 };
/** Calls wait for the model until it has been opening for this long. */
const OPENING_MS = 5000;

export interface RunParts {
  openModel: OpenModel;
  /** The files of each caller that could search now. */
  audience: () => AsyncIterable<VisibleIndex>;
  /** Every file of the vault, to tell which stored vectors are of no further use. */
  paths: () => Promise<string[]>;
  texts: Pick<FileTexts, 'withText' | 'load' | 'readAll' | 'isWaiting'>;
  onChange: () => void;
}

/** For the owner. `downloading` counts bytes, and `indexing` files. */
export type MeaningStatus =
  | { state: 'off' | 'loading' | 'ready' }
  | ({ state: 'downloading' | 'indexing' } & Progress)
  | { state: 'failed'; message: string };

/** One model, from when the settings name it until they no longer do. It embeds in the background what callers can see. */
export class EmbeddingRun {
  status: MeaningStatus = { state: 'loading' };
  /** Absent until the model has opened. */
  index?: MeaningIndex;
  private readonly stopping = new AbortController();
  private working?: Promise<void>;
  private opening?: Promise<unknown>;
  private timer?: NodeJS.Timeout;
  private isOutdated = false;
  private retryAt = 0;

  constructor(
    readonly settings: MeaningSettings,
    private readonly parts: RunParts,
  ) {
    this.work();
  }

  /** Files or rules have changed. */
  wake(): void {
    this.isOutdated = true;
    if (!this.working && this.status.state !== 'failed') this.workLater(SETTLE_MS);
  }

  /** For a call: the index, if the model is open or opens soon. */
  async opened(): Promise<MeaningIndex | undefined> {
    if (this.status.state === 'failed' && performance.now() > this.retryAt) this.work();
    if (!this.index && this.status.state !== 'downloading') await this.opening;
    return this.index;
  }

  /** The files of `corpus` that get vectors, each with its text. In the catalogue, only notes have any. */
  entriesOf(corpus: VisibleIndex, covers?: (entry: Entry) => boolean): Entry[] {
    const entries: Entry[] = [];
    for (const entry of corpus.files()) {
      if (covers && !covers(entry)) continue;
      if (entry.text !== '') entries.push(entry);
      else if (hasProse(entry.path)) entries.push(this.parts.texts.withText(entry));
    }
    return entries;
  }

  /** Resolves once nothing more is written. */
  async stop(): Promise<void> {
    this.stopping.abort();
    clearTimeout(this.timer);
    await this.working;
  }

  private workLater(ms: number): void {
    if (!this.stopping.signal.aborted) this.timer ??= setTimeout(() => this.work(), ms).unref();
  }

  private work(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.working ??= this.embedAll()
      .catch((error: unknown) => this.fail(error))
      .finally(() => {
        this.working = undefined;
        if (this.isOutdated) this.wake();
      });
  }

  /** Tells the owner the cause, and sets the next try. */
  fail(error: unknown): void {
    if (this.stopping.signal.aborted) return;
    const lasts = error instanceof LastingFailure;
    this.report({ state: 'failed', message: messageOf(error) });
    this.retryAt = lasts ? Infinity : performance.now() + RETRY_MS.earliest;
    if (!lasts) this.workLater(RETRY_MS.latest);
  }

  private async embedAll(): Promise<void> {
    const { audience, paths, texts } = this.parts;
    this.isOutdated = false;
    // With nothing left to embed, only this tells whether the model works again.
    if (this.status.state === 'failed') await this.index?.confirmModel();
    const index = this.index ?? (await this.open());
    await this.embedMissing(index);
    for await (const corpus of audience()) await texts.readAll(corpus);
    await this.embedMissing(index);
    await index.tidy(new Set(await paths()));
    this.report({ state: 'ready' });
  }

  private open(): Promise<MeaningIndex> {
    const opening = this.openIndex();
    this.opening = within(OPENING_MS, opening).catch(() => undefined);
    return opening;
  }

  private async openIndex(): Promise<MeaningIndex> {
    const { openModel, paths } = this.parts;
    const onDownload = (bytes: Progress) => this.report({ state: 'downloading', ...bytes });
    // This waits for the vault's index, which the first search needs more.
    const known = await paths();
    const model = await openModel(this.settings, this.stopping.signal, onDownload);
    await model.store.keepPaths(known);
    return (this.index = new MeaningIndex(model, (entry) => this.mayEmbed(entry)));
  }

  /** The narrowest view goes first, so that it is ready soon. */
  private async embedMissing(index: MeaningIndex): Promise<void> {
    const pacer = new Pacer();
    const lists: Entry[][] = [];
    for await (const corpus of this.parts.audience()) {
      lists.push(shuffled(this.entriesOf(corpus).filter((entry) => !index.has(entry))));
      if (pacer.due()) await pacer.pause();
    }
    const missing = new Set(lists.sort((a, b) => a.length - b.length).flat());
    let done = 0;
    if (missing.size > 0 && this.status.state !== 'failed')
      this.report({ state: 'indexing', done, total: missing.size });
    await index.embedAll(missing, () => this.report({ state: 'indexing', done: ++done, total: missing.size }));
  }

  private async mayEmbed(entry: Entry): Promise<boolean> {
    const { audience, texts } = this.parts;
    this.stopping.signal.throwIfAborted();
    for await (const corpus of audience()) {
      const visible = corpus.get(entry.path);
      // Before its text is read, a PDF would lose the vectors that are stored for that text.
      if (visible) return !texts.isWaiting(visible) && texts.withText(visible).text === entry.text;
    }
    return false;
  }

  private report(status: MeaningStatus): void {
    const before = this.status;
    this.status = status;
    if (before.state !== 'ready' || status.state !== 'ready') this.parts.onChange();
  }
}

/** Processes that share a store then seldom work on the same file at once, and each spares the others its part. */
function shuffled<Item>(items: readonly Item[]): Item[] {
  const result: Item[] = [];
  for (const item of items) {
    const at = randomInt(result.length + 1);
    result.push(result[at] ?? item);
    result[at] = item;
  }
  return result;
}
