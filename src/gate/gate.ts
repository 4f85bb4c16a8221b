import type * as z from 'zod';
import type { Audit } from '../audit/audit';
import { GateError, invalidArgument, toGateError } from '../base/errors';
import { runPaced } from '../base/pace';
import { within } from '../base/retry';
import type { Hiding } from '../hiding/hiding';
import type { Catalogue } from '../index/catalogue';
import type { Opening } from '../index/open-file';
import type { VisibleFiles } from '../index/visible-files';
import type { Reader } from '../index/visible-index';
import type { Journal } from '../journal/journal';
import type { Access } from '../policy/access';
import { OWNER_ACCESS } from '../policy/rights';
import { ANONYMOUS_AGENT } from '../policy/schema';
import type { Meaning } from '../search/meaning/meaning';
import { nearPaths } from '../search/near';
import type { TokenStore } from '../state/tokens';
import { schemaOf, type JsonSchema } from '../tools/arguments';
import { TOOLS } from '../tools/index';
import type { Operation, Tool, ToolResult } from '../tools/tool';
import type { View } from '../view/view';
import type { Audience } from './audience';
import type { CurrentPolicy } from './current-policy';
import type { Dispatcher, Caller } from './dispatch';
import type { IndexCache } from './index-cache';
import { buildParts, type ChangeKind, type GateOptions } from './parts';
import type { Review } from './review';
import { tokenDenial } from './trace';

export type { Caller, ChangeKind, GateOptions };

const LAST_PASS_MS = 1000;

export type ToolListing = Pick<Tool, 'name' | 'description' | 'annotations'> & { inputSchema: JsonSchema };

/** One served vault: what the doors, the plugin and the command line hold. */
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
    const parts = buildParts(options, this.stopping.signal, (what) => this.announce(what));
    [this.id, this.name] = [options.id, options.name];
    this.now = parts.now;
    this.policy = parts.policy;
    this.tokens = parts.tokens;
    this.audit = parts.audit;
    this.hiding = parts.hiding;
    this.review = parts.review;
    this.catalogue = parts.catalogue;
    this.meaning = parts.meaning;
    this.audience = parts.audience;
    this.cache = parts.cache;
    this.files = parts.files;
    this.journal = parts.journal;
    this.dispatcher = parts.dispatcher;
    this.listeners.add((what) => {
      if (what === 'index') this.hiding.updateSoon();
      if (what === 'index' || what === 'hiding') this.meaning.wake();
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
      const caller = token === undefined ? { agent: ANONYMOUS_AGENT } : await this.tokens.verify(token);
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
    // The first read puts this version of the file up for judging, and the second obeys the verdict.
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
    // The last changes are read first, so that the cache is saved without the words that they removed.
    if (!this.catalogue.progress()) await within(LAST_PASS_MS, this.catalogue.current());
    await Promise.all([this.meaning.close(), this.catalogue.close(), this.hiding.close()]);
    await this.journal.close();
    await this.cache.close();
  }

  private announce(what: ChangeKind): void {
    for (const listener of this.listeners) listener(what);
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
  const near = await runPaced(nearPaths(path, (await view.index()).files()));
  if (near.length > 0) error.details.did_you_mean = near;
}
