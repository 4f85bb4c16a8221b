import { encodeInSteps } from '../base/bytes';
import { GateError } from '../base/errors';
import { Pacer, runPaced } from '../base/pace';
import { patiently } from '../base/retry';
import type { Entry } from '../index/entry';
import { parsedFile } from '../index/make-entry';
import type { Found, OpenFile } from '../index/open-file';
import { hidingTags, tagDenial } from '../policy/rights';
import type { Settings } from '../policy/schema';
import { checkContent } from './new-content';
import { StagedLinks } from './staged-links';
import type { Transaction } from './transaction';

export interface Rewritten {
  changed: string[];
  /** Visible files that should have changed, and could not. */
  left: { path: string; reason: string }[];
}

export type Rewrite = (text: string, path: string) => string | Promise<string>;
type Update = (found: Found, bytes: Buffer) => Promise<unknown>;

const OWNER_MAY_WRITE = 0o200;

/** Makes one edit in many of the files that the caller sees. A file that cannot take it is left, and named. */
export class Bulk {
  readonly #transaction: Transaction;
  readonly #update: Update;
  readonly #settings: Settings;
  /** The tags that hide notes from any agent. Few changes ask for them. */
  #hidingTags?: string[];

  constructor(transaction: Transaction, settings: Settings, update: Update) {
    this.#transaction = transaction;
    this.#update = update;
    this.#settings = settings;
  }

  /** The visible files below a folder, or the one at `path`, as they are after the steps so far. */
  async files(path: string): Promise<Entry[]> {
    return (await StagedLinks.current(this.#transaction)).visibleAt(path);
  }

  /** @param mayHide Whether the edit may give notes a tag that hides them. None may take such a tag away. */
  async rewrite(files: readonly Entry[], edit: Rewrite, { mayHide = false } = {}): Promise<Rewritten> {
    const result: Rewritten = { changed: [], left: [] };
    const pacer = new Pacer();
    for (const { path } of files) {
      if (pacer.due()) await pacer.pause();
      const made = await this.#edited(path, edit);
      if (typeof made === 'string') result.left.push({ path, reason: made });
      if (typeof made !== 'object') continue;
      await this.keepHiding(made.found.opened, made.bytes, { mayHide });
      await this.#update(made.found, made.bytes);
      result.changed.push(path);
    }
    return result;
  }

  /** Refuses a text that would hide the note from some agent by a tag, or uncover it. */
  async keepHiding(file: OpenFile, content: string | Buffer, { mayHide = false } = {}): Promise<void> {
    const tags = (this.#hidingTags ??= hidingTags(this.#settings));
    if (tags.length === 0) return;
    const { path, entry } = await file.parsed();
    const bytes = typeof content === 'string' ? await runPaced(encodeInSteps(content)) : content;
    const edited = await runPaced(parsedFile(path, bytes));
    for (const tag of tags) {
      const [before, after] = [entry, edited].map((version) => tagDenial({ hideTags: [tag] }, version));
      if (!before === !after || (after && mayHide)) continue;
      const effect = `${after ? 'hide' : 'uncover'} ${JSON.stringify(path)}`;
      const message = `This would ${effect}, as the owner hides notes from agents by a tag. Nothing was changed. Ask the owner to change that rule first.`;
      throw Object.assign(new GateError('acl_denied', message, { path }), { denial: before ?? after });
    }
  }

  /** The file with its new bytes; or why it must be left; or undefined when it needs no change. */
  async #edited(path: string, edit: Rewrite): Promise<{ found: Found; bytes: Buffer } | string | undefined> {
    const transaction = this.#transaction;
    try {
      const found = await patiently(() => transaction.find(path));
      if (!('opened' in found)) return undefined;
      const { opened: file } = found;
      const before = await file.readText();
      const text = await edit(before, path);
      if (text === before) return undefined;
      if (![path, found.file.path].every((name) => transaction.may(name, 'write'))) return 'You may not change it.';
      if (!(found.file.mode & OWNER_MAY_WRITE)) return 'It is read-only on the disk.';
      const bytes = await runPaced(encodeInSteps(text));
      await runPaced(checkContent(transaction, { path, bytes }, [{ path, bytes: file.bytes }]));
      return { found, bytes };
    } catch (error) {
      if (error instanceof GateError) return error.message;
      throw error;
    }
  }
}
