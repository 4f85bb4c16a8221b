import { lookup } from 'mrmime';
import { GateError, notFound } from '../base/errors';
import type { PdfText } from '../base/host';
import { extensionOf, invalidPath, isNote } from '../base/paths';
import { propertyTypes } from '../changes/conventions';
import type { Draft } from '../changes/draft';
import { runChange, type Receipt, type Staged } from '../changes/run';
import type { Entry } from '../index/entry';
import { diskSource, openVisible, type OpenFile } from '../index/open-file';
import type { Reader } from '../index/reader';
import type { Child, VisibleIndex } from '../index/visible-index';
import type { Access } from '../policy/access';
import type { Settings } from '../policy/schema';
import type { SearchIndex } from '../search/search-index';
import { Actions } from './actions';
import { namedBy, type Call } from './call';
import { Past } from './past';

export type Stat = { type: 'directory' } | { type: 'file'; entry: Entry; revision?: string };

/** One caller's vault for one call, and all that a tool holds. What the caller may not read is not in it. */
export class View {
  readonly #call: Call;

  constructor(call: Call) {
    this.#call = call;
  }

  get vaultName(): string {
    return this.#call.vault.name;
  }

  get promptsFolder(): string | undefined {
    return this.#call.settings.promptsFolder;
  }

  /** What the caller may be told of its own rights. */
  get rights(): Pick<Access, 'agent' | 'scopes' | 'readOnly' | 'ask' | 'allowedPatterns'> &
    Pick<Settings, 'rateLimits' | 'journal'> {
    const { agent, scopes, readOnly, ask, allowedPatterns } = this.#call.access;
    const { rateLimits, journal } = this.#call.settings;
    return { agent, scopes, readOnly, ask, allowedPatterns, rateLimits, journal };
  }

  /** Whether the caller may be told the names of the files that its rules let through. */
  get mayList(): boolean {
    return this.#call.access.holds('read:notes');
  }

  get past(): Past {
    return new Past(this.#call);
  }

  get actions(): Actions {
    return new Actions(this.#call);
  }

  now(): number {
    return this.#call.vault.now();
  }

  propertyTypes(): Record<string, string> {
    return propertyTypes(this.#call.vault.config);
  }

  /** Normalises a caller's spelling of a path, and resolves `@active` and `@daily`. */
  path(raw: string): string {
    const { access } = this.#call;
    const refuse = (path: string): GateError | undefined =>
      access.allows('read', path) ? undefined : notFound(raw, access.decide('read', path).reason);
    return namedBy(this.#call, raw, refuse).path;
  }

  /** Reads a file through the disk gate. Does not wait for the index. */
  open(path: string): OpenFile {
    const found = this.#find(path);
    if ('opened' in found) return found.opened;
    throw notFound(path, found.denial);
  }

  /** Like `open`, but says so when the path is a folder. */
  async file(path: string): Promise<OpenFile> {
    const found = await this.fileOrFolder(path);
    if (found) return found;
    throw invalidPath(`${JSON.stringify(path)} is a folder. Use list to see what it holds.`);
  }

  /** The file at `path`, or undefined when a folder is there. */
  async fileOrFolder(path: string): Promise<OpenFile | undefined> {
    const found = this.#find(path);
    if ('opened' in found) return found.opened;
    if (this.#isFolder(await this.#sight(), path)) return undefined;
    throw notFound(path, found.denial);
  }

  async stat(path: string): Promise<Stat> {
    const file = await this.fileOrFolder(path);
    return file
      ? { type: 'file', entry: file.entry, revision: file.isTooLarge ? undefined : file.revision }
      : { type: 'directory' };
  }

  async children(folder: string, depth = 1): Promise<Child[]> {
    const sight = await this.#sight();
    if (this.#isFolder(sight, folder)) return sight.children(folder, depth);
    throw invalidPath(`${JSON.stringify(this.open(folder).path)} is a file. Use read or stat for it.`);
  }

  /** Waits until the index is whole and current. */
  index(): Promise<Reader> {
    return this.#sight();
  }

  /** The files below a folder, or the one file at `path`. */
  async filesIn(path: string): Promise<Entry[]> {
    const sight = await this.#sight();
    return this.#isFolder(sight, path) ? sight.files(path) : [sight.get(path) ?? this.open(path).entry];
  }

  async search(query: string, path: string): ReturnType<SearchIndex['search']> {
    const sight = await this.#sight();
    if (!this.#isFolder(sight, path) && !sight.get(path)) this.open(path);
    return this.#call.vault.catalogue.tables.words.search(query, sight, path);
  }

  pdfText(file: OpenFile, first: number, enough: (page: string) => boolean): Promise<PdfText> {
    const { host } = this.#call.vault;
    if (!host) throw new GateError('unsupported', 'This server cannot read PDFs. Ask for encoding "base64" instead.');
    return host.pdfText(new Uint8Array(file.bytes), first, enough);
  }

  /** Makes all that `stage` drafts as one change, or nothing. */
  change(dryRun: boolean | undefined, stage: (draft: Draft) => Promise<Staged>): Promise<Receipt> {
    return runChange(this.#call, dryRun === true, stage);
  }

  #find(path: string): ReturnType<typeof openVisible> {
    const { vault, access } = this.#call;
    return path === '' ? {} : openVisible(diskSource(vault.disk), vault.catalogue.tables, access, path);
  }

  #sight(): Promise<VisibleIndex> {
    return this.#call.vault.sight(this.#call.access);
  }

  #isFolder(sight: VisibleIndex, path: string): boolean {
    if (path === '' || sight.holdsFiles(path)) return true;
    // An allow may also name one file. What is on disk cannot decide, as it may be hidden.
    const namesFile =
      isNote(path) || extensionOf(path) === 'base' || (extensionOf(path) !== '' && lookup(path) !== undefined);
    return this.#call.access.namedFolders.includes(path) && !namesFile && !sight.get(path);
  }
}
