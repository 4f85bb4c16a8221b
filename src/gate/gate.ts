import type * as z from 'zod';
import { Audit } from '../audit/audit';
import { GateError, invalidArgument, toGateError } from '../base/errors';
import { findFolder } from '../disk/scan';
import { HiddenGuard } from '../hiding/hidden-guard';
import type { Catalogue } from '../index/catalogue';
import type { Reader } from '../index/reader';
import type { Review } from '../journal/change';
import type { Access } from '../policy/access';
import { OWNER_ACCESS } from '../policy/rights';
import type { VaultPolicy } from '../policy/vault-policy';
import { nearPaths } from '../search/near';
import { ensureDir } from '../state/files';
import { TokenStore } from '../state/tokens';
import { schemaOf, type JsonSchema } from '../tools/arguments';
import { TOOLS } from '../tools/index';
import type { Operation, Tool, ToolResult } from '../tools/tool';
import type { View } from '../view/view';
import { Dispatcher, isReading, type Caller } from './dispatch';
import { OwnerReview } from './review';
import { Vault, type ChangeKind, type VaultOptions } from './vault';

export type { Caller };

export interface ToolListing {
  name: string;
  description: string;
  inputSchema: JsonSchema;
  annotations: Record<string, boolean>;
}

/** One served vault: what the doors, the plugin and the command line hold. */
export class Gate {
  readonly id: string;
  readonly name: string;
  readonly now: () => number;
  readonly policy: () => VaultPolicy;
  readonly tokens: TokenStore;
  readonly audit: Audit;
  readonly guard: HiddenGuard;
  readonly review: Review;
  readonly catalogue: Catalogue;
  private readonly vault: Vault;
  private readonly dispatcher: Dispatcher;
  private closing?: Promise<void>;

  constructor(options: VaultOptions) {
    const { id, stateDir } = options;
    ensureDir(stateDir);
    const vault = (this.vault = new Vault(options));
    this.id = id;
    this.name = vault.name;
    this.now = vault.now;
    this.policy = vault.policy;
    this.catalogue = vault.catalogue;
    this.tokens = new TokenStore(stateDir, id, vault.now);
    this.audit = new Audit(stateDir, id, vault.now);
    this.guard = new HiddenGuard(
      stateDir,
      (path) => vault.siblings.identify(path),
      (inode) => findFolder(vault.disk, inode),
    );
    this.dispatcher = new Dispatcher(vault, this.audit, this.guard);
    this.review = new OwnerReview(vault, ({ agent, tokenScopes }) => {
      const caller = {
        agent: agent === this.access(this.localCaller()).agent ? undefined : agent,
        scopes: tokenScopes,
      };
      this.dispatcher.checkNotPaused(caller);
      return this.access(caller);
    });
    this.observeHidden();
    vault.listeners.add(() => this.observeHidden());
  }

  /** The caller behind a bearer token, or behind none. */
  async authenticate(token: string | undefined): Promise<Caller> {
    try {
      const { required } = this.policy().settings.auth;
      if (token === undefined && required) {
        const remedy =
          'Send "Authorization: Bearer TOKEN". The owner issues a token in Vault Gate\'s settings, or with "vault-gate token".';
        throw new GateError('unauthorized', `No token was sent. ${remedy}`);
      }
      const caller = token === undefined ? { agent: 'anonymous' } : await this.tokens.verify(token);
      this.access(caller);
      return caller;
    } catch (error) {
      const failure = toGateError(error);
      this.audit.record({
        time: this.now(),
        agent: '',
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
    return this.vault.sight(access);
  }

  onChange(listener: (what: ChangeKind) => void): () => void {
    this.vault.listeners.add(listener);
    return () => this.vault.listeners.delete(listener);
  }

  close(): Promise<void> {
    return (this.closing ??= this.vault.close().finally(() => {
      this.tokens.close();
      this.audit.close();
    }));
  }

  private observeHidden(): void {
    try {
      this.guard.observe(this.policy());
    } catch {
      // With damaged settings or state nothing is served, and every call reports why.
    }
  }
}

function listingOf({ name, description, input, scopes }: Tool): ToolListing {
  const annotations: ToolListing['annotations'] = isReading(scopes)
    ? { readOnlyHint: true, openWorldHint: false }
    : { destructiveHint: name !== 'append' && name !== 'open', openWorldHint: name === 'run_command' };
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
