import { GateError } from '../base/errors';
import { Pacer } from '../base/pace';
import type { Entry } from '../index/entry';
import { parsedFile } from '../index/make-entry';
import type { OpenFile } from '../index/open-file';
import { hidingTags, tagDenial } from '../policy/rights';
import type { Settings } from '../policy/schema';
import { StagedLinks } from './staged-links';
import type { Transaction } from './transaction';

export interface Rewritten {
  changed: string[];
  /** Visible files that should have changed, and could not. */
  left: { path: string; reason: string }[];
}

export type Rewrite = (text: string, path: string) => string;

const OWNER_MAY_WRITE = 0o200;

/** Makes one edit in many of the files that the caller sees. A file that cannot take it is left, and named. */
export class Bulk {
  readonly #transaction: Transaction;
  readonly #update: (file: OpenFile, text: string) => void;
  /** The tags that hide notes from any agent. */
  readonly #hidingTags: string[];

  constructor(transaction: Transaction, settings: Settings, update: (file: OpenFile, text: string) => void) {
    this.#transaction = transaction;
    this.#update = update;
    this.#hidingTags = hidingTags(settings);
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
      const made = this.#edited(path, edit);
      if (typeof made === 'string') result.left.push({ path, reason: made });
      if (typeof made !== 'object') continue;
      this.keepHiding(made.file, made.text, { mayHide });
      this.#update(made.file, made.text);
      result.changed.push(path);
    }
    return result;
  }

  /** Refuses a text that would hide the note from some agent by a tag, or uncover it. */
  keepHiding({ path, entry }: OpenFile, text: string, { mayHide = false } = {}): void {
    if (this.#hidingTags.length === 0) return;
    const bytes = Buffer.from(text);
    const edited = parsedFile(path, bytes);
    for (const tag of this.#hidingTags) {
      const [before, after] = [entry, edited].map((version) => tagDenial({ hideTags: [tag] }, version));
      if (!before === !after || (after && mayHide)) continue;
      const effect = `${after ? 'hide' : 'uncover'} ${JSON.stringify(path)}`;
      const message = `This would ${effect}, as the owner hides notes from agents by a tag. Nothing was changed. Ask the owner to change that rule first.`;
      throw Object.assign(new GateError('acl_denied', message, { path }), { denial: before ?? after });
    }
  }

  /** The file with its new text; or why it must be left; or undefined when it needs no change. */
  #edited(path: string, edit: Rewrite): { file: OpenFile; text: string } | string | undefined {
    const transaction = this.#transaction;
    try {
      const found = transaction.find(path);
      if (!('opened' in found)) return undefined;
      const { opened: file } = found;
      const before = file.requireText();
      const text = edit(before, path);
      if (text === before) return undefined;
      if (!transaction.may(path, 'write')) return 'You may not change it.';
      if (!(found.file.mode & OWNER_MAY_WRITE)) return 'It is read-only on the disk.';
      transaction.checkContent({ path, bytes: Buffer.from(text) }, [{ path, bytes: file.bytes }]);
      return { file, text };
    } catch (error) {
      if (error instanceof GateError) return error.message;
      throw error;
    }
  }
}
