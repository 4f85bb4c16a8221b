import { join } from 'node:path';
import type * as z from 'zod';
import { Audit } from '../audit/audit';
import { GateError, invalidArgument, toGateError } from '../base/errors';
import type { Host } from '../base/host';
import { Answering } from '../changes/answering';
import { Asking } from '../changes/asking';
import { Changes } from '../changes/changes';
import { Committer } from '../changes/committer';
import { Drafts, type DraftsParts } from '../changes/drafts';
import { NamedPaths } from '../changes/named-paths';
import { unreadNotesWarning } from '../changes/unread-notes';
import { VaultConfig } from '../disk/config';
import { Disk } from '../disk/disk';
import { Siblings } from '../disk/siblings';
import type { OpenModel } from '../embedding/model';
import { Hiding } from '../hiding/hiding';
import { Catalogue } from '../index/catalogue';
import type { Opening } from '../index/open-file';
import { VisibleFiles } from '../index/visible-files';
import type { Reader } from '../index/visible-index';
import type { Origin, Plan, Touch } from '../journal/change';
import { Answers, type Answer } from '../journal/answers';
import { Identities } from '../journal/identities';
import { Journal } from '../journal/journal';
import { Notices } from '../journal/notices';
import { Proposals } from '../journal/proposals';
import { pathsOf } from '../journal/steps';
import type { Access } from '../policy/access';
import type { Call } from '../policy/call';
import { OWNER_ACCESS } from '../policy/rights';
import { STDIO_AGENT } from '../policy/schema';
import type { VaultPolicy } from '../policy/vault-policy';
import { ExcludedFiles } from '../search/excluded';
import { FileTexts } from '../search/file-texts';
import { Meaning } from '../search/meaning/meaning';
import { nearPaths } from '../search/near';
import { Search } from '../search/search';
import { SearchIndex } from '../search/search-index';
import { ensureDir } from '../state/files';
import { TokenStore } from '../state/tokens';
import { schemaOf, type JsonSchema } from '../tools/arguments';
import { TOOLS } from '../tools/index';
import type { Operation, Tool, ToolResult } from '../tools/tool';
import { View } from '../view/view';
import { Audience } from './audience';
import { CurrentPolicy } from './current-policy';
import { Dispatcher, type Caller } from './dispatch';
import { IndexCache } from './index-cache';
import { Review } from './review';
import { tokenDenial } from './trace';

export type { Caller };

export interface GateOptions {
  /** Names the vault in tokens, URLs and metrics. */
  id: string;
  name: string;
  root: string;
  stateDir: string;
  /** Reads the settings, for each request. Throws while they are damaged. */
  loadPolicy: () => VaultPolicy;
  host?: Host;
  /** For search by meaning. */
  openModel: OpenModel;
  now?: () => number;
  approvalWaitMs?: number;
}

export type ChangeKind = 'index' | 'hiding' | 'journal' | 'meaning';

export type ToolListing = Pick<Tool, 'name' | 'description' | 'annotations'> & { inputSchema: JsonSchema };

/** One served vault: what the doors, the plugin and the command line hold. It builds the parts and joins them. */
export class Gate {
  readonly id: string;
  readonly name: string;
  readonly now: () => number;
  readonly policy: CurrentPolicy;
  readonly tokens: TokenStore;
  readonly audit: Audit;
  readonly hiding: Hiding;
  readonly review: Review;
  readonly catalogue: Catalogue;
  /** Idle until its `follow` is called, or a caller needs it. */
  readonly meaning: Meaning;
  private readonly audience: Audience;
  private readonly cache: IndexCache;
  private readonly files: VisibleFiles;
  private readonly journal: Journal;
  private readonly dispatcher: Dispatcher;
  private readonly listeners = new Set<(what: ChangeKind) => void>();
  private readonly stopping = new AbortController();
  private closing?: Promise<void>;

  constructor(options: GateOptions) {
    const { id, name, stateDir, host, now = Date.now } = options;
    const app = host?.app;
    const closing = this.stopping.signal;
    const onChange = (): void => this.announce('journal');
    [this.id, this.name, this.now] = [id, name, now];
    ensureDir(stateDir);

    const disk = new Disk(options.root);
    const siblings = new Siblings(disk);
    const config = new VaultConfig(disk, host?.configDir);
    const words = new SearchIndex();
    // The two hosts read PDFs differently and are updated apart, so each has its own cache.
    const cache = (this.cache = new IndexCache(join(stateDir, `index-${app ? 'plugin' : 'cli'}.bin`), words, closing));
    const catalogue = (this.catalogue = new Catalogue(disk, cache, () => this.announce('index')));
    cache.follow(catalogue).catch(() => undefined);
    const hiding = (this.hiding = new Hiding({
      stateDir,
      disk,
      catalogue,
      now,
      closing,
      loadPolicy: () => policy.reload(),
      log: () => audit.entries(),
      onChange: () => this.announce('hiding'),
    }));
    const files = (this.files = new VisibleFiles(disk, catalogue, hiding));
    const texts = new FileTexts(words, files, host?.pdfText, cache.memory, closing);
    catalogue.tables.observe(texts);
    const meaning = (this.meaning = new Meaning({
      settings: () => settings().meaning,
      openModel: options.openModel,
      audience: () => this.audience.indexes(),
      paths: () => catalogue.current().then(() => catalogue.files().map(({ path }) => path)),
      texts,
      onChange: () => this.announce('meaning'),
    }));
    const search = new Search(words, texts, new ExcludedFiles(() => config.settings('app.json')), meaning);

    const tokens = (this.tokens = new TokenStore(stateDir, id, now));
    const endOrphanTokens = ({ settings }: VaultPolicy): void => tokens.keepAgents(settings.agents);
    const policy = (this.policy = new CurrentPolicy(options.loadPolicy, endOrphanTokens, () => this.rulesChanged()));
    const settings = () => policy.reload().settings;

    const notices = new Notices(join(stateDir, 'recovered'), now);
    const touched = (steps: readonly Touch[]): void => steps.flatMap(pathsOf).forEach((path) => catalogue.stale(path));
    const identities = new Identities(stateDir, now, (path) => disk.identify(path));
    const warningAbout = (origin: Origin, plan: Plan) => unreadNotesWarning({ disk, catalogue }, origin, plan);
    const journal = (this.journal = new Journal(stateDir, {
      disk,
      siblings,
      app,
      notices,
      now,
      touched,
      warningAbout,
      madeAnew: async (step) => identities.note([step], settings().journal.days),
      onChange,
    }));
    // Reads go on if the journal cannot be opened; the next change meets the same fault and reports it.
    const recovered = journal.locked(() => journal.expire(settings().journal)).catch(() => undefined);
    const [proposals, answers] = [new Proposals(stateDir), new Answers(stateDir)];
    const audit = (this.audit = new Audit(stateDir, id, now));
    const names = new NamedPaths(config, files, now, app);
    const asking = new Asking(proposals, answers, now, closing, options.approvalWaitMs);
    const accessFor: DraftsParts['accessFor'] = ({ agent, tokenScopes }) =>
      this.dispatcher.access({ agent: agent === STDIO_AGENT ? undefined : agent, scopes: tokenScopes });
    const { tables } = catalogue;
    const shared = { files, names, config, journal, proposals, answers, now, settings, onChange };
    const staging = { ...shared, disk, siblings, tables, identities, hiding, app, closing, accessFor };
    const [committer, drafts] = [new Committer(staging), new Drafts(staging)];
    const changes = new Changes({ ...staging, asking, committer, drafts });
    const onAnswer = ({ id: proposal, accepted, change }: Answer): void =>
      audit.recordOwner({ operation: accepted ? 'accept' : 'reject', proposal, change });
    const answering = new Answering({ ...staging, committer, drafts, onAnswer });

    const viewParts = { ...shared, name, host, search, meaning, changes, drafts, audit };
    const viewOf = async (call: Call): Promise<View> => {
      await names.prepare(call);
      return new View(call, viewParts, await changes.draftOf(call));
    };
    const isFile = (path: string): boolean => tables.get(path) !== undefined;
    this.dispatcher = new Dispatcher({ policy, audit, hiding, now, recovered, viewOf, isFile });
    this.audience = new Audience(policy, files);
    this.review = new Review({ ...shared, notices, changes, drafts, answering, audit });
    this.listeners.add((what) => {
      if (what === 'index') hiding.updateSoon();
      if (what === 'index' || what === 'hiding') meaning.wake();
    });
  }

  /** The caller behind a bearer token, or behind none. */
  async authenticate(token: string | undefined, { needsToken = false } = {}): Promise<Caller> {
    let agents: readonly { id: string }[] = [];
    try {
      const { settings } = this.policy.reload();
      const { required } = settings.auth;
      agents = settings.agents;
      if (token === undefined && (required || needsToken)) {
        const remedy =
          'Send "Authorization: Bearer TOKEN". The owner issues a token in Vault Gate\'s settings, or with "vault-gate token".';
        throw new GateError('unauthorized', `No token was sent. ${remedy}`);
      }
      const caller = token === undefined ? { agent: 'anonymous' } : await this.tokens.verify(token);
      this.access(caller);
      return caller;
    } catch (error) {
      const failure = toGateError(error);
      const denial = failure.code === 'unauthorized' ? tokenDenial(token, failure) : undefined;
      this.audit.record({
        time: this.now(),
        agent: agents.find(({ id }) => id === denial?.claims)?.id ?? '',
        denial,
        operation: 'authenticate',
        code: failure.code,
        bytes: 0,
        ms: 0,
      });
      throw failure;
    }
  }

  /** Whoever started this process: every scope under the vault's ACL, or the rights of `agent`. */
  localCaller(agent?: string): Caller {
    if (agent === undefined) this.audience.includesStdio = true;
    return { agent };
  }

  access(caller: Caller): Access {
    return this.dispatcher.access(caller);
  }

  tools(caller: Caller): ToolListing[] {
    const access = this.access(caller);
    return TOOLS.filter(({ scopes }) => scopes.every((scope) => access.holds(scope))).map(listingOf);
  }

  hasTool(name: string): boolean {
    return TOOLS.some((tool) => tool.name === name);
  }

  /** Runs a tool. A failure is a result too. */
  async call(caller: Caller, name: string, args: unknown): Promise<ToolResult & { isError?: true }> {
    try {
      const tool = TOOLS.find((candidate) => candidate.name === name);
      if (!tool) throw invalidArgument(`There is no tool ${JSON.stringify(name)}.`);
      return await this.dispatcher.dispatch(caller, tool, args, { bytes: bytesOf, explain: suggest });
    } catch (error) {
      return { json: toGateError(error).toJSON(), isError: true };
    }
  }

  /** Runs any operation under the same checks as a tool. Throws `GateError`. */
  dispatch<Input extends z.ZodObject, Result>(
    caller: Caller,
    operation: Operation<Input, Result>,
    args: unknown,
  ): Promise<Result> {
    return this.dispatcher.dispatch(caller, operation, args);
  }

  /** The index as `access` sees it; without one, as the owner does. */
  reader(access = OWNER_ACCESS): Promise<Reader> {
    return this.files.index(access);
  }

  /** What the agent's own `read` would find at a path. */
  async open(access: Access, path: string): Promise<Opening> {
    await this.hiding.prepare(this.policy.reload());
    this.files.open(access, path);
    await this.hiding.confirm();
    return this.files.open(access, path);
  }

  /** What the disk keeps from working, for the owner. Each goes when its cause has passed. */
  warnings(): { cause: string; message: string }[] {
    const { fault } = this.journal;
    return [...this.catalogue.warnings(), ...(fault ? [{ cause: 'state folder', message: fault }] : [])];
  }

  onChange(listener: (what: ChangeKind) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  close(): Promise<void> {
    return (this.closing ??= this.stop().finally(() => {
      this.tokens.close();
      this.audit.close();
    }));
  }

  private async stop(): Promise<void> {
    this.stopping.abort();
    this.listeners.clear();
    await Promise.all([this.meaning.close(), this.catalogue.close(), this.hiding.close()]);
    await this.journal.close();
    await this.cache.close();
  }

  private announce(what: ChangeKind): void {
    for (const listener of this.listeners) listener(what);
  }

  private rulesChanged(): void {
    this.hiding.updateSoon();
    this.meaning.wake();
  }
}

function listingOf({ name, description, input, annotations }: Tool): ToolListing {
  return { name, description, inputSchema: schemaOf(input), annotations };
}

function bytesOf({ json, text, image }: ToolResult): number {
  return Buffer.byteLength(text ?? image?.data ?? JSON.stringify(json), image ? 'base64' : 'utf8');
}

/** A missed path gets near ones from the view, whether it is missing or hidden. */
async function suggest(error: GateError, view: View): Promise<void> {
  const { path } = error.details;
  if (error.code !== 'not_found' || typeof path !== 'string' || path.startsWith('@') || !view.mayList) return;
  const near = nearPaths(path, (await view.index()).files());
  if (near.length > 0) error.details.did_you_mean = near;
}
