import { GateError, notFound } from '../base/errors';
import { requireApp, type Host, type PdfText } from '../base/host';
import { Pacer } from '../base/pace';
import { contentTypeOf, extensionOf, invalidPath, isNote } from '../base/paths';
import type { Pending } from '../changes/asking';
import type { Changes, Receipt, Staged } from '../changes/changes';
import { boardSettings, propertyTypes, taskSettings } from '../changes/conventions';
import type { Edits } from '../changes/edits';
import type { NamedPaths } from '../changes/named-paths';
import type { Transaction } from '../changes/transaction';
import type { VaultConfig } from '../disk/config';
import { inlineFieldsOf, prepareDetails } from '../index/details';
import type { Entry } from '../index/entry';
import type { OpenFile, Opening } from '../index/open-file';
import type { Reader, Child, VisibleIndex } from '../index/visible-index';
import type { Action } from '../journal/change';
import type { TaskSettings } from '../markdown/tasks/settings';
import type { InlineField } from '../markdown/inline-fields';
import type { Access } from '../policy/access';
import type { Call } from '../policy/call';
import type { Settings } from '../policy/schema';
import { isMeaningOn, type Meaning } from '../search/meaning/meaning';
import type { Need } from '../search/fragments';
import type { Results } from '../search/results';
import type { Search, SearchOptions } from '../search/search';
import { bookmarkedPaths, dataviewSettings, type DataviewSettings } from '../query/dataview/settings';
import { Drafted } from './drafted';
import { Past, type PastParts } from './past';
import { placesOf, type Places } from './places';

/** What Obsidian opens besides notes and bases. Any other ending may be part of a folder's name, as in `Node.js`. */
const ATTACHMENT_TYPE = /^(?:image|audio|video)\/|\/pdf$/;

export type Stat = { type: 'directory' } | { type: 'file'; entry: Entry; revision?: string };

export interface ViewParts extends PastParts {
  name: string;
  host?: Host;
  config: VaultConfig;
  names: NamedPaths;
  search: Pick<Search, 'find' | 'holders'>;
  meaning: Pick<Meaning, 'state'>;
  changes: Pick<Changes, 'make' | 'perform'>;
}

/** One caller's vault for one call, and all that a tool holds. What the caller may not read is not in it. */
export class View {
  readonly #call: Call;
  readonly #parts: ViewParts;
  readonly #draft?: Drafted;

  constructor(call: Call, parts: ViewParts, draft?: Transaction) {
    this.#draft = draft && new Drafted(draft, call.trace);
    this.#parts = parts;
    this.#call = call;
  }

  get vaultName(): string {
    return this.#parts.name;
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
    return new Past(this.#call, this.#parts);
  }

  now(): number {
    return this.#parts.now();
  }

  propertyTypes(): Record<string, string> {
    return propertyTypes(this.#parts.config);
  }

  async places(): Promise<Places> {
    return placesOf(this.#parts.config, this.#call.access, await this.#visible(), this.now());
  }

  taskSettings(): TaskSettings {
    return taskSettings(this.#parts.config);
  }

  boardSettings(): object {
    return boardSettings(this.#parts.config);
  }

  dataviewSettings(): DataviewSettings {
    return dataviewSettings(this.#parts.config.settings('plugins/dataview/data.json'));
  }

  /** The inline fields of a note that the caller has opened, apart from those of its tasks. */
  async inlineFields(entry: Entry): Promise<readonly InlineField[]> {
    await prepareDetails([entry], false);
    return inlineFieldsOf(entry);
  }

  /** Tells whether the owner has bookmarked a file. */
  bookmarks(): (entry: Entry) => boolean {
    const paths = bookmarkedPaths(this.#parts.config.settings('bookmarks.json'));
    return ({ path }) => paths.has(path);
  }

  /** Normalises a caller's spelling of a path, and resolves `@active` and `@daily`. */
  path(raw: string): string {
    const { access } = this.#call;
    const refuse = (path: string): GateError | undefined =>
      access.allows('read', path) ? undefined : notFound(raw, access.decide('read', path).reason);
    return this.#parts.names.resolve(this.#call, raw, refuse).path;
  }

  /** Reads a file through the disk gate. Does not wait for the index. */
  open(path: string): OpenFile {
    const found = this.#find(path);
    if ('opened' in found) return found.opened;
    throw notFound(path, found.denial);
  }

  /** Like `open`, but says so when the path is a folder. */
  async file(path: string): Promise<OpenFile> {
    const found = await this.#fileOrFolder(path);
    if (found) return found;
    if (extensionOf(path) !== '' && !(await this.#holdsFiles(await this.#index(), path))) throw notFound(path);
    throw invalidPath(`${JSON.stringify(path)} is a folder. Use list to see what it holds.`);
  }

  async stat(path: string): Promise<Stat> {
    const file = await this.#fileOrFolder(path);
    return file
      ? { type: 'file', entry: file.entry, revision: file.isTooLarge ? undefined : file.revision }
      : { type: 'directory' };
  }

  async children(folder: string, depth = 1): Promise<Child[]> {
    const index = await this.#index();
    if (await this.#isFolder(index, folder))
      return this.#draft?.children(index, folder, depth) ?? index.children(folder, depth);
    throw invalidPath(`${JSON.stringify(this.open(folder).path)} is a file. Use read or stat for it.`);
  }

  /** Waits until the index is whole and current. */
  index(): Promise<Reader> {
    return this.#visible();
  }

  /** The files below a folder, or the one file at `path`. */
  async filesIn(path: string): Promise<Entry[]> {
    const index = await this.#visible();
    return (await this.#isFolder(index, path))
      ? index.files(path)
      : [index.get(path) ?? (await this.open(path).parsed()).entry];
  }

  /** How far search by meaning has come with the caller's files. Waits for the index only while that is turned on. */
  meaningState(): ReturnType<Meaning['state']> {
    return this.#parts.meaning.state(() => this.#visible());
  }

  /** Searches below a folder, or in one file. */
  async search(query: string, path: string, options?: Omit<SearchOptions, 'byMeaning'>): Promise<Results> {
    const index = await this.#visible();
    if (!(await this.#isFolder(index, path)) && !index.get(path)) this.open(path);
    const byMeaning = isMeaningOn(this.#call.settings.meaning);
    return this.#parts.search.find(query, index, path, { ...options, byMeaning });
  }

  /** The paths of the files whose text may meet the need. No other note does. */
  async mayHold(need: Need): Promise<Set<string>> {
    return this.#parts.search.holders(need, await this.#visible());
  }

  pdfText(file: OpenFile, first: number, enough: (page: string) => boolean): Promise<PdfText> {
    const { host } = this.#parts;
    if (!host) throw new GateError('unsupported', 'This server cannot read PDFs. Ask for encoding "base64" instead.');
    return host.pdfText(new Uint8Array(file.bytes), first, enough);
  }

  /** Makes all that `stage` does as one change, or nothing. */
  change(dryRun: boolean | undefined, stage: (edits: Edits) => Promise<Staged>): Promise<Receipt> {
    return this.#parts.changes.make(this.#call, dryRun === true, stage);
  }

  /** The commands that the owner listed and that exist. */
  commands(): { id: string; name: string }[] {
    const app = requireApp(this.#parts.host?.app, 'run_command');
    return this.#call.settings.commands.flatMap((id) => {
      const name = app.commandName(id);
      return name === undefined ? [] : { id, name };
    });
  }

  /** Makes Obsidian do something. Undefined once it is done. */
  perform(action: Action): Promise<Pending | undefined> {
    return this.#parts.changes.perform(this.#call, action);
  }

  /** Tells the audit log that the reply holds text or properties of a note that is neither opened nor a row's `path`. */
  shown(path: string): void {
    this.#call.trace.seen.add(path);
  }

  /** Gives a function that takes back what has been shown from now on, for a part that the reply then leaves out. */
  markShown(): () => void {
    const { seen } = this.#call.trace;
    const { size } = seen;
    return () => [...seen].slice(size).forEach((path) => seen.delete(path));
  }

  #find(path: string): Opening {
    const found = this.#parts.files.open(this.#call.access, path, this.#draft?.sourceOf(path));
    if ('opened' in found) this.shown(found.file.path);
    return found;
  }

  /** The file at `path`, or undefined when a folder is there. */
  async #fileOrFolder(path: string): Promise<OpenFile | undefined> {
    const found = this.#find(path);
    if ('opened' in found) return found.opened.parsed();
    if (await this.#isFolder(await this.#index(), path)) return undefined;
    throw notFound(path, found.denial);
  }

  /** The index for an answer, which then says that it lacks the caller's draft. */
  #visible(): Promise<VisibleIndex> {
    this.#draft?.leaveOut();
    return this.#index();
  }

  async #index(): Promise<VisibleIndex> {
    const pacer = new Pacer();
    const current = () => this.#parts.files.index(this.#call.access);
    const index = await current();
    // Calls that waited for the index all resume in one turn, so some must pause. Files may change during that pause.
    return pacer.due() ? pacer.pause().then(current) : index;
  }

  async #holdsFiles(index: VisibleIndex, folder: string): Promise<boolean> {
    return this.#draft?.holdsFiles(index, folder) ?? index.holdsFiles(folder);
  }

  async #isFolder(index: VisibleIndex, path: string): Promise<boolean> {
    if (path === '' || (await this.#holdsFiles(index, path))) return true;
    // An allow may also name one file. What is on disk cannot decide, as it may be hidden.
    const namesFile = isNote(path) || extensionOf(path) === 'base' || ATTACHMENT_TYPE.test(contentTypeOf(path));
    return this.#call.access.namedFolders.includes(path) && !namesFile && !index.get(path);
  }
}
