import type { Host } from '../base/host';
import { LIMITS } from '../base/limits';
import { isPlainText } from '../base/paths';
import { within } from '../base/retry';
import type { Entry } from '../index/entry';
import type { Memory } from '../index/memory';
import { isPdf, joinPages } from './pages';
import type { Corpus, SearchIndex } from './search-index';

/** A search waits this long for a file's text, counted from when a search first needed it. */
const WAIT_MS = 4000;
/** A file that the disk refused is tried again by a search that comes this much later. */
const RETRY_MS = 5000;
const PARTLY_READ = 'Some characters of this file are not UTF-8, so words that hold them cannot be found.';

interface Unread {
  entry: Entry;
  /** When it joined a queue, and the end of its turn there. */
  queued?: { at: number; turn: Promise<void> };
  reading?: Promise<void>;
  failedAt?: number;
}

/** Why a file's text cannot be searched, as the end of a sentence. */
class NoText extends Error {}

/** The one lack that is remembered: it takes long to find, and is never the fault of the moment. */
class Scan extends NoText {}

/**
 * Passes the catalogue's entries to the search index, and adds the text of PDFs, bases and plain text files, which the
 * catalogue does not hold. A file is read when somebody who may see it searches, so a start reads none of them,
 * and its text is remembered for the next run.
 */
export class FileTexts {
  private readonly unread = new Map<number, Unread>();
  private readonly read = new Map<number, { entry: Entry; lack?: string }>();
  /** Plain files do not wait behind PDFs. */
  private readonly queues = { pdf: Promise.resolve(), plain: Promise.resolve() };

  constructor(
    private readonly index: Pick<SearchIndex, 'add' | 'remove'>,
    private readonly files: { bytesOf(entry: Entry): Promise<Buffer> },
    private readonly pdfText: Host['pdfText'] | undefined,
    private readonly memory: Memory,
    private readonly closing: AbortSignal,
  ) {}

  entryChanged(id: number, entry: Entry | undefined, old: Entry | undefined): void {
    if (entry === old) return;
    this.unread.delete(id);
    this.read.delete(id);
    if (old) this.index.remove(old);
    if (!entry) return;
    const hasText = isPdf(entry) || isPlainText(entry.path);
    const known = hasText ? this.memory.textOf(entry.path) : undefined;
    if (known) {
      const recalled = { ...entry, text: known.text };
      this.memory.wasRecalled(recalled, known.lack);
      this.read.set(id, { entry: recalled, lack: known.lack });
    } else if (hasText) this.unread.set(id, { entry });
    this.index.add(this.withText(entry));
  }

  /** A catalogue entry as it is searched: with its text, if that has been read. */
  withText(entry: Entry): Entry {
    return this.read.get(entry.id)?.entry ?? entry;
  }

  /**
   * Reads the files of `corpus` that are still unread, and waits a little for them: to the end, if `path` is one.
   * Resolves to a notice when the search that follows will miss some text.
   */
  async load(corpus: Corpus, path: string): Promise<string | undefined> {
    const wanted = [...this.unread.values()].filter(({ entry }) => corpus.mask[entry.id] === 1);
    const now = performance.now();
    const fresh = wanted.filter(({ queued, failedAt = now }) => !queued || now - failedAt > RETRY_MS);
    for (const file of fresh.sort((a, b) => a.entry.size - b.entry.size)) this.enqueue(file, now);

    const named = corpus.get(path);
    const file = named && this.unread.get(named.id);
    if (file) await this.start(file);
    const recent = wanted.flatMap(({ queued }) => (queued && now - queued.at < WAIT_MS ? queued : []));
    const left = recent.reduce((most, { at }) => Math.max(most, at + WAIT_MS - performance.now()), 0);
    if (left > 0) await within(left, Promise.all(recent.map(({ turn }) => turn)));

    const lack = named && corpus.get(path) === named && this.read.get(named.id)?.lack;
    if (lack) return `Only the name of this file was searched: ${lack}.`;
    if (named && isPlainText(path) && this.withText(named).text.includes('\ufffd')) return PARTLY_READ;
    const missed = (named ? [file] : wanted).filter((one) => one && this.isCurrent(one)).length;
    return missed > 0 ? `PDFs or text files not read yet: ${missed}. Search again soon to cover them.` : undefined;
  }

  /** Reads the files of `corpus` that are still unread, however long that takes. */
  async readAll(corpus: Corpus): Promise<void> {
    await this.load(corpus, '');
    await Promise.all(Object.values(this.queues));
  }

  /** Whether the file's text is still to be read, and has not been refused by the disk. */
  isWaiting({ id }: Entry): boolean {
    const file = this.unread.get(id);
    return file !== undefined && file.failedAt === undefined;
  }

  private enqueue(file: Unread, at: number): void {
    const queue = isPdf(file.entry) ? 'pdf' : 'plain';
    file.reading = file.failedAt = undefined;
    file.queued = { at, turn: (this.queues[queue] = this.queues[queue].then(() => this.start(file))) };
  }

  private start(file: Unread): Promise<void> {
    return (file.reading ??= this.take(file));
  }

  private async take(file: Unread): Promise<void> {
    if (!this.isCurrent(file)) return;
    const began = Date.now();
    const remember = (entry: Entry, lack?: string): void => {
      this.memory.wasRead(entry, began, lack);
      this.keep(file, entry, lack);
    };
    try {
      remember({ ...file.entry, text: await this.textOf(file.entry) });
    } catch (error) {
      if (error instanceof Scan) remember({ ...file.entry }, error.message);
      else if (error instanceof NoText) this.keep(file, file.entry, error.message);
      else file.failedAt = performance.now();
    }
  }

  private keep(file: Unread, entry: Entry, lack?: string): void {
    if (!this.isCurrent(file)) return;
    this.unread.delete(entry.id);
    this.read.set(entry.id, { entry, lack });
    this.index.remove(file.entry);
    this.index.add(entry);
  }

  private isCurrent(file: Unread): boolean {
    return this.unread.get(file.entry.id) === file && !this.closing.aborted;
  }

  private async textOf(entry: Entry): Promise<string> {
    const limit = isPdf(entry) ? LIMITS.fileBytes : LIMITS.noteBytes;
    if (entry.size > limit) throw new NoText(`it holds more than ${limit} bytes`);
    const bytes = await this.files.bytesOf(entry);
    if (isPdf(entry)) return this.textOfPdf(bytes);
    if (bytes.includes(0)) throw new NoText('it is not UTF-8 text');
    return bytes.toString();
  }

  private async textOfPdf(bytes: Buffer): Promise<string> {
    if (!this.pdfText) throw new NoText('this server cannot read PDFs');
    let length = 0;
    const enough = (page: string): boolean => (length += page.length) > LIMITS.noteBytes || this.closing.aborted;
    const { pages } = await this.pdfText(new Uint8Array(bytes), 1, enough).catch(() => {
      throw new NoText('it is damaged or needs a password');
    });
    if (pages.every((page) => page === '')) throw new Scan('its pages hold no text, as in a scan');
    return joinPages(pages);
  }
}
