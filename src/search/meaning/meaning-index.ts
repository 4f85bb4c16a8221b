import { Pacer, runPaced, type Steps } from '../../base/pace';
import { within } from '../../base/retry';
import type { Model } from '../../embedding/model';
import type { VectorStore } from '../../embedding/vector-store';
import type { Slot, Vector } from '../../embedding/vectors';
import type { Entry } from '../../index/entry';
import type { Span } from '../../markdown/note';
import type { Ranked } from '../results';
import { chunksOf } from './chunks';
import { Nearest } from './nearest';

/** Texts in one request. They are always of one file, as a server's answer to a text can vary with its neighbours. */
const BATCH = 8;
const STEP_FILES = 128;
/** A call waits this long for a file's vectors, counted from when a call first needed them. */
const WAIT_MS = 2000;
/** A file's opening says what it is about, so its similarity counts this much beside that of the nearest passage. */
const OPENING_SHARE = 0.25;

interface Embedded {
  text: string;
  store: VectorStore;
  slots: Slot[];
  /** The passage of each slot. */
  spans: Span[];
}

/**
 * The vectors of each file's passages. There is no shared structure: a file's similarity to a query depends on that
 * file alone, and a search compares the query with each of the caller's files.
 */
export class MeaningIndex {
  private readonly byPath = new Map<string, Embedded>();
  /** The last work that was asked for on each path. */
  private readonly jobs = new Map<string, Promise<void>>();
  private readonly neededAt = new WeakMap<Entry, number>();
  private readonly pacer = new Pacer();
  /** Files that are embedded at once share each pause, and so the time between two pauses. */
  private pausing?: Promise<void>;

  constructor(
    private readonly model: Model,
    /** Asked before any of a file's text goes to the model. False for an entry that is outdated. */
    private readonly mayEmbed: (entry: Entry) => Promise<boolean>,
  ) {}

  get isMultilingual(): boolean {
    return this.model.isMultilingual;
  }

  /** Throws unless the model works. */
  confirmModel(): Promise<void> {
    return this.model.confirm();
  }

  has(entry: Entry): boolean {
    return this.embedded(entry) !== undefined;
  }

  /** Computes the vectors that these files lack. Rejects when the model fails, once no more work is going on. */
  async embedAll(entries: ReadonlySet<Entry>, onEach: () => void): Promise<void> {
    const left = entries.values();
    const work = async (): Promise<void> => {
      for (const entry of left) await this.embed(entry).then(onEach);
    };
    const workers = Array.from({ length: this.model.concurrency }, work);
    await Promise.allSettled(workers);
    await Promise.all(workers);
  }

  private embed(entry: Entry): Promise<void> {
    const { jobs } = this;
    const run = () => this.compute(entry);
    const job = (jobs.get(entry.path)?.then(run, run) ?? run()).finally(() => {
      if (jobs.get(entry.path) === job) jobs.delete(entry.path);
    });
    jobs.set(entry.path, job);
    return job;
  }

  /** Gives a call's own files a short turn, so that it finds what was just written. */
  async catchUp(entries: readonly Entry[]): Promise<void> {
    const now = performance.now();
    for (const entry of entries) if (!this.neededAt.has(entry)) this.neededAt.set(entry, now);
    for (const entry of entries) {
      const left = (this.neededAt.get(entry) ?? now) + WAIT_MS - performance.now();
      if (left > 0) await within(left, this.embed(entry));
    }
  }

  queryVectors(texts: readonly string[]): Promise<Vector[]> {
    return this.model.embedQueries(texts);
  }

  /** One vector for what the file is about as a whole, or none until it is embedded. */
  fileVectors(entry: Entry): Vector[] {
    const embedded = this.embedded(entry);
    return embedded ? [embedded.store.vectors.mean(embedded.slots)] : [];
  }

  /** The embedded files among `entries` that are nearest to `vector`, each with its nearest passage. */
  async compare(vector: Vector, entries: readonly Entry[]): Promise<Ranked> {
    const { store } = this.model;
    const sought = store.vectors.put(vector);
    return runPaced(this.scan(store, sought, entries)).finally(() => store.vectors.free(sought));
  }

  /** Forgets the files that are not among `paths`. */
  async tidy(paths: ReadonlySet<string>): Promise<void> {
    for (const [path, { store }] of this.byPath) {
      if (paths.has(path) || this.jobs.has(path)) continue;
      this.byPath.delete(path);
      store.keepOnly(path, []);
    }
    await this.model.store.compact();
  }

  private *scan(store: VectorStore, sought: Slot, entries: readonly Entry[]): Steps<Ranked> {
    const nearest = new Nearest();
    for (let start = 0; start < entries.length; start += STEP_FILES) {
      for (const entry of entries.slice(start, start + STEP_FILES)) this.offer(nearest, entry, store, sought);
      yield;
    }
    return nearest.ranked();
  }

  /** Slots are freed and reused during pauses, so they are looked up and used in one step. */
  private offer(nearest: Nearest, entry: Entry, store: VectorStore, sought: Slot): void {
    const embedded = this.embedded(entry);
    if (embedded?.store !== store) return;
    const { slots, spans } = embedded;
    let opening = -1;
    let most = -1;
    let best = 0;
    for (let at = 0; at < slots.length; at++) {
      const similarity = store.vectors.similarity(sought, slots[at] ?? 0);
      if (at === 0) opening = similarity;
      if (similarity <= most) continue;
      most = similarity;
      best = at;
    }
    nearest.offer(entry, most + OPENING_SHARE * (opening - most), spans[best]);
  }

  private embedded({ path, text }: Entry): Embedded | undefined {
    const embedded = this.byPath.get(path);
    return embedded?.text === text && embedded.store === this.model.store ? embedded : undefined;
  }

  private async compute(entry: Entry): Promise<void> {
    if (this.has(entry)) return;
    const { model } = this;
    const { store } = model;
    const { path } = entry;
    const chunks = (await runPaced(chunksOf(entry))).map((chunk) => ({ ...chunk, text: model.passage(chunk.text) }));
    await store.takeInNewLines();
    const missing = [...new Set(chunks.map(({ text }) => text))].filter((text) => store.get(path, text) === undefined);
    do {
      if (this.pacer.due()) await (this.pausing ??= this.pacer.pause().finally(() => (this.pausing = undefined)));
      if (!(await this.mayEmbed(entry))) return;
      if (missing.length > 0) await this.add(path, missing.splice(0, BATCH));
    } while (missing.length > 0);
    const embedded: Embedded = { text: entry.text, store, slots: [], spans: [] };
    for (const { start, end, text } of chunks) {
      const slot = store.get(path, text);
      if (slot === undefined) continue;
      embedded.slots.push(slot);
      embedded.spans.push({ start, end });
    }
    store.keepOnly(path, embedded.slots);
    this.byPath.set(path, embedded);
  }

  /** A text that a working model refuses twice goes without a vector, so that one file never holds up the others. */
  private async add(path: string, texts: readonly string[], isRepeat = false): Promise<void> {
    const { model } = this;
    const vectors = await model.embedPassages(texts).catch(() => model.confirm());
    if (vectors) texts.forEach((text, at) => model.store.add(path, text, vectors[at] ?? []));
    else if (!isRepeat) for (const text of texts) await this.add(path, [text], true);
  }
}
