import { decode, encodeInSteps, revisionOf } from '../base/bytes';
import { GateError, invalidArgument } from '../base/errors';
import { Pacer, runPaced, type Steps } from '../base/pace';
import { foldCase, invalidPath, isNote, isWithin, joinPath, nameOf, normalizePath } from '../base/paths';
import type { Found, OpenFile } from '../index/open-file';
import { requireShapesKept } from '../markdown/drawing';
import type { TaskSettings } from '../markdown/tasks/settings';
import type { Call } from '../policy/call';
import { aclDenied } from '../policy/rights';
import { brokenLinks, type BrokenLink } from './broken-links';
import { Bulk } from './bulk';
import { boardSettings, propertyTypes, taskSettings } from './conventions';
import type { NamedPaths } from './named-paths';
import { checkContent } from './new-content';
import { Redirection, type Redirect } from './redirection';
import { Relinker, type Relinked } from './relinker';
import { StagedLinks } from './staged-links';
import { type Start, type TemplateParts, Templates } from './templates';
import type { Transaction } from './transaction';
import { stageUndo, stageUndoSince, type History } from './undo';

export interface EditsParts extends History, TemplateParts {
  names: NamedPaths;
}

/** What a tool may do to a transaction, and all that a changing tool holds. Each step sees the ones before it. */
export class Edits {
  readonly bulk: Bulk;
  readonly #call: Call;
  readonly #transaction: Transaction;
  readonly #parts: EditsParts;
  readonly #links: Relinker;
  readonly #templates: Templates;
  /** The file that the tool last read, so that it replaces exactly the bytes that it saw. */
  #lastOpened?: Found;

  constructor(call: Call, transaction: Transaction, parts: EditsParts) {
    this.#call = call;
    this.#transaction = transaction;
    this.#parts = parts;
    this.#links = new Relinker(transaction);
    this.#templates = new Templates(call, transaction, parts);
    this.bulk = new Bulk(transaction, call.settings, (found, bytes) => this.#replace(found, bytes));
  }

  path(raw: string): string {
    const { access } = this.#transaction;
    const refuse = (path: string): GateError | undefined =>
      access.allows('read', path) || access.allows('write', path)
        ? undefined
        : aclDenied('change', raw, access.decide('write', path).reason);
    const { path, periodic } = this.#parts.names.resolve(this.#call, raw, refuse);
    if (periodic) this.#templates.periodic.set(path, periodic);
    return path;
  }

  /** Like `path`, for a file that may be there: a visible note is also found without its `.md`. */
  filePath(raw: string): string {
    const path = this.path(raw);
    const isThere = (at: string): boolean => 'opened' in this.#transaction.find(at);
    if (path === '' || isNote(path) || /[\\/]$/.test(raw) || isThere(path) || !isThere(`${path}.md`)) return path;
    const { trace } = this.#call;
    if (trace.path === path) trace.path = `${path}.md`;
    return (trace.latest = `${path}.md`);
  }

  /** Like `filePath`, where a folder will do too. The folder wins over a note of its name. */
  async fileOrFolderPath(raw: string): Promise<string> {
    const path = this.path(raw);
    return path === '' || isNote(path) || (await this.isFolder(path)) ? path : this.filePath(raw);
  }

  /** Tells the audit log that the reply quotes the note. */
  shown({ path }: OpenFile): void {
    this.#call.trace.seen.add(path);
  }

  /** The paths of the templates that the steps so far start from. */
  get templatesUsed(): string[] {
    return [...this.#templates.used.values()].flat().map(({ path }) => path);
  }

  /** How many times the steps so far create, change, move or delete a file. */
  get fileCount(): number {
    return this.#transaction.stage.plan.steps.length;
  }

  propertyTypes(): Record<string, string> {
    return propertyTypes(this.#parts.config);
  }

  now(): number {
    return this.#parts.now();
  }

  taskSettings(): TaskSettings {
    return taskSettings(this.#parts.config);
  }

  boardSettings(): object {
    return boardSettings(this.#parts.config);
  }

  needScopes(scopes: readonly string[]): void {
    for (const scope of scopes) this.#transaction.needScope(scope);
  }

  /** Whether the caller may put files at `path` but not read there. */
  isDropBox(path: string): boolean {
    this.#transaction.need(path, ['write']);
    return !this.#transaction.access.allows('read', path);
  }

  /** The file that is about to be changed. It must have `revision`, when one is given. */
  open(path: string, revision?: string, operation: 'write' | 'delete' = 'write'): OpenFile {
    const { opened } = (this.#lastOpened = this.#transaction.openFor(path, operation));
    opened.requireRevision(revision);
    return opened;
  }

  /** Like `open`, but undefined when there is no such file and no revision was expected. */
  openIfThere(path: string, revision?: string): OpenFile | undefined {
    try {
      return this.open(path, revision);
    } catch (error) {
      if (revision === undefined && error instanceof GateError && error.code === 'not_found') return undefined;
      throw error;
    }
  }

  /** The revision that a visible file has by now. */
  revision(path: string): string | undefined {
    const found = this.#transaction.find(path);
    return 'opened' in found && !found.opened.isTooLarge ? found.opened.revision : undefined;
  }

  /** What a new note at `path` starts with: the named template, or else the one that the owner's own note would get. */
  template(path: string, name?: string): Promise<Start> {
    return this.#templates.start(path, name);
  }

  /** Replaces the bytes of a file that `open` just gave, and gives its new revision. */
  async update(file: OpenFile, content: string | Buffer): Promise<string> {
    const found = this.#lastOpened?.opened === file ? this.#lastOpened : this.#transaction.openFor(file.path, 'write');
    return revisionOf(await this.#replace({ ...found, opened: file }, content));
  }

  /**
   * Gives the new file's revision.
   * @param start The text that `content` only adds to. A proposal then merges with a note that is made there meanwhile.
   */
  async create(path: string, content: string | Buffer, start?: string): Promise<string> {
    const transaction = this.#transaction;
    const dropped = this.isDropBox(path);
    await transaction.checkNames(path);
    const after = await runPaced(this.#checked(path, path, content));
    await this.#templates.requireHiddenTags(path, () => content);
    const place = dropped ? transaction.dropPlace(path) : await transaction.vacancy(path);
    if (!dropped && place.path !== path) await runPaced(this.#checked(place.path, path, after));
    transaction.stage.create(place, {
      kind: 'create',
      path: place.path,
      asked: place.path === path ? undefined : path,
      after,
      start,
    });
    return revisionOf(after);
  }

  remove(path: string, revision?: string): void {
    const { bytes } = this.open(path, revision, 'delete');
    this.#transaction.stage.remove({ ...(this.#lastOpened as Found).file, bytes });
  }

  /** Whether the caller can tell that a folder is at `path`. An empty one shows only to a caller that sees everything. */
  async isFolder(path: string): Promise<boolean> {
    const { access, stage } = this.#transaction;
    if ((await StagedLinks.of(this.#transaction)).visibleBelow(path).length > 0) return true;
    if (access.namedFolders.includes(path)) return true;
    if (access.hidesAny || access.allowedPatterns.read || !access.allows('read', path)) return false;
    const place = stage.place(joinPath(path, 'new'));
    return 'path' in place && place.newFolders.length === 0;
  }

  /** The visible files below `path`, if it is a folder. Only a batch may take on a folder. */
  async folderFiles(path: string, revision?: string): Promise<string[] | undefined> {
    if (path === '') throw invalidPath('The vault root cannot be moved or deleted. Name a folder or file.');
    const files =
      'opened' in this.#transaction.find(path) ? [] : (await StagedLinks.of(this.#transaction)).visibleBelow(path);
    if (files.length === 0) return undefined;
    if (!this.#transaction.scopes.has('bulk:notes')) {
      this.#transaction.need(files[0] ?? path, ['delete'], path);
      throw invalidArgument(
        `${JSON.stringify(path)} is a folder. Use this tool inside batch to move or delete a folder.`,
      );
    }
    if (revision !== undefined) throw invalidArgument('A folder has no revision. Leave if_revision out.');
    return files;
  }

  async removeFolder(folder: string, files: readonly string[]): Promise<void> {
    const pacer = new Pacer();
    for (const path of files) {
      this.remove(path);
      if (pacer.due()) await pacer.pause();
    }
    this.#transaction.stage.pruneWithin(folder, files);
  }

  async move(from: string, to: string, revision?: string): Promise<Relinked> {
    const transaction = this.#transaction;
    transaction.need(from, ['delete', 'read']);
    transaction.need(to, ['write', 'read']);
    this.open(from, revision, 'delete');
    if (from === to) throw invalidArgument('from and to are the same path.');
    await transaction.checkNames(to, nameOf(from));
    return this.#move(new Map([[from, to]]));
  }

  async moveFolder(from: string, to: string, files: readonly string[]): Promise<Relinked> {
    if (isWithin(to, from)) throw invalidArgument('A folder cannot be moved into itself.');
    if (foldCase(from) === foldCase(to))
      throw invalidArgument("To change only a folder's letter case, move it to another name first.");
    await this.#transaction.checkNames(to, nameOf(from));
    const moves = new Map(files.map((path) => [path, normalizePath(joinPath(to, path.slice(from.length + 1)))]));
    this.#transaction.stage.pruneWithin(from, files);
    return this.#move(moves);
  }

  /** Call before the notes are changed. */
  redirect(redirect: Redirect): Promise<Redirection> {
    return Redirection.of(this.#transaction, redirect);
  }

  brokenLinks(keepsLinks?: boolean): Promise<BrokenLink[]> {
    return brokenLinks(this.#transaction, keepsLinks);
  }

  /** Takes back one of the caller's own changes, and gives the first path that it had touched. */
  async undo(id: string, revision?: string): Promise<string> {
    const path = await stageUndo(this.#transaction, this.#parts, { agent: this.#call.access.agent, id }, revision);
    return (this.#call.trace.path = path);
  }

  /** Takes back all the caller's own changes from `time` on, and gives their ids, newest first. */
  undoSince(time: number): Promise<string[]> {
    return stageUndoSince(this.#transaction, this.#parts, time);
  }

  /** A note that is moved to a period's name is the one that the owner will write in, like a new one. */
  async #move(moves: Map<string, string>): Promise<Relinked> {
    const pacer = new Pacer();
    for (const [from, to] of moves) {
      await this.#templates.requireHiddenTags(
        to,
        () => this.#transaction.openFor(from, 'delete').opened.bytes,
        'periodic',
      );
      if (pacer.due()) await pacer.pause();
    }
    return this.#links.move(moves);
  }

  /** Stages new content for a file that the caller may write, and gives its bytes. */
  async #replace({ file, opened }: Found, content: string | Buffer): Promise<Buffer> {
    const bytes = await runPaced(this.#checked(file.path, opened.path, content, opened.bytes));
    const asked = file.path === opened.path ? undefined : opened.path;
    this.#transaction.stage.update({ ...file, bytes: opened.bytes }, bytes, asked);
    return bytes;
  }

  /** The bytes for `real`, once the transaction has passed them. */
  *#checked(real: string, shown: string, content: string | Buffer, before?: Buffer): Steps<Buffer> {
    yield;
    const bytes = typeof content === 'string' ? yield* encodeInSteps(content) : content;
    yield;
    if (before?.includes('excalidraw-plugin')) requireShapesKept(decode(before), decode(bytes));
    const earlier = [before && { path: real, bytes: before }, ...(this.#templates.used.get(shown) ?? [])];
    yield* checkContent(
      this.#transaction,
      { path: real, bytes },
      earlier.filter((version) => version !== undefined),
      shown,
    );
    return bytes;
  }
}
