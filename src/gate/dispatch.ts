import type * as z from 'zod';
import type { Audit } from '../audit/audit';
import { GateError, RetryCall, systemCode, toGateError } from '../base/errors';
import { patiently } from '../base/retry';
import { scheduler } from '../base/scheduler';
import type { Hiding } from '../hiding/hiding';
import type { Access } from '../policy/access';
import type { Call, Trace } from '../policy/call';
import { RateLimiter } from '../policy/rate';
import { requireScope } from '../policy/rights';
import { STDIO_AGENT } from '../policy/schema';
import { tierOf, type Tier } from '../policy/scopes';
import type { VaultPolicy } from '../policy/vault-policy';
import { parseArguments } from '../tools/arguments';
import type { Operation, ToolResult } from '../tools/tool';
import type { View } from '../view/view';
import type { CurrentPolicy } from './current-policy';
import { draftNotice, placesOf, traceReply } from './trace';

/** How often a call starts over because a file changed under it. */
const MOST_ATTEMPTS = 5;
/** For how long it goes on starting over because the rules or the holds changed, as they do all through a large sync. */
const PATIENCE_MS = 30_000;

export interface Caller {
  /** Undefined for trusted stdio. */
  agent: string | undefined;
  /** A token's own scopes. */
  scopes?: readonly string[];
}

/** What a door adds to an outcome before it is logged. */
export interface Finish<Result> {
  bytes?(result: Result): number;
  explain?(error: GateError, view: View): Promise<void>;
}

interface DispatcherParts {
  policy: CurrentPolicy;
  audit: Audit;
  hiding: Pick<Hiding, 'prepare' | 'confirm' | 'version'>;
  now: () => number;
  /** Resolves once a change that a crash cut short is wholly there or wholly absent. */
  recovered: Promise<void>;
  viewOf(call: Call): View | Promise<View>;
  isFile: (path: string) => boolean;
}

/** The one way from any door to any operation: scopes, read-only, rate tier, arguments, the view, the audit log. */
export class Dispatcher {
  private readonly limiter: RateLimiter;

  constructor(private readonly parts: DispatcherParts) {
    this.limiter = new RateLimiter(parts.now);
  }

  access({ agent, scopes }: Caller, policy = this.parts.policy.reload()): Access {
    const access = policy.access(agent, scopes);
    if (access) return access;
    throw new GateError(
      'unauthorized',
      "This agent is not in the vault's settings. Ask the vault's owner for a new token.",
    );
  }

  async dispatch<Input extends z.ZodObject, Result>(
    caller: Caller,
    operation: Operation<Input, Result>,
    sent: unknown,
    finish: Finish<Result> = {},
  ): Promise<Result> {
    const { hiding } = this.parts;
    const began = performance.now();
    const trace: Trace = { seen: new Set(), draft: new Set() };
    let agent = caller.agent ?? '';
    let failure: GateError | undefined;
    let deadline: number | undefined;
    try {
      for (let [attempt, clashes] = [1, 0]; ; attempt++) {
        await scheduler.begin(caller.agent ?? STDIO_AGENT);
        const policy = this.parts.policy.reload();
        const access = this.access(caller, policy);
        agent = access.agent;
        this.admit(access, operation.scopes);
        if (attempt === 1)
          this.charge(
            access,
            policy,
            operation.tier?.((sent ?? {}) as Record<string, unknown>) ?? tierOf(operation.scopes),
          );
        const args = parseArguments(operation.input, sent);
        await hiding.prepare(policy);
        const { version } = hiding;
        const isOutdated = (): boolean => this.parts.policy.reload() !== policy || hiding.version !== version;
        try {
          const confirm = async (): Promise<void> => {
            await hiding.confirm();
            if (isOutdated()) throw new RetryCall();
          };
          const { settings } = policy;
          const call = { access, settings, operation, args: sent, tokenScopes: caller.scopes, confirm, trace };
          const run = () => this.run(call, (view) => operation.run(view, args), finish);
          const result = await patiently(run, () => !trace.acted && trace.proposal === undefined);
          const reply = (result as Partial<ToolResult>).json ?? (result as object);
          traceReply(trace, operation, reply, this.parts.isFile);
          if (trace.draft.size > 0) Object.assign(reply, { draft: draftNotice(trace) });
          trace.bytes ??= finish.bytes?.(result) ?? sizeOf(result);
          return result;
        } catch (error) {
          if (!(error instanceof RetryCall) || trace.acted) throw error;
          // Counted from the first restart: the call may have spent longer than that on waiting for the index.
          deadline ??= performance.now() + PATIENCE_MS;
          if (isOutdated() ? performance.now() > deadline : ++clashes === MOST_ATTEMPTS) throw error;
          trace.seen.clear();
          trace.draft.clear();
        }
      }
    } catch (error) {
      throw (failure = toGateError(error));
    } finally {
      const { bytes = 0, change, proposal } = trace;
      const ms = performance.now() - began;
      this.parts.audit.record({
        time: this.parts.now(),
        agent,
        operation: operation.name,
        ...placesOf(trace, sent, failure),
        code: failure?.code ?? 'ok',
        bytes,
        ms,
        denial: failure?.denial,
        change,
        proposal,
      });
      if (failure?.cause && !systemCode(failure.cause))
        console.error(`Vault Gate: ${operation.name} failed`, failure.cause);
    }
  }

  private admit(access: Access, scopes: readonly string[]): void {
    for (const scope of scopes) requireScope(access, scope);
    const tier = tierOf(scopes);
    if (access.readOnly && tier !== 'read' && tier !== 'admin') {
      const message = "The vault is read-only. Ask the vault's owner to allow changes.";
      throw Object.assign(new GateError('forbidden', message), { denial: { kind: 'read-only' } });
    }
  }

  private charge(access: Access, policy: VaultPolicy, tier: Tier): void {
    const wait = this.limiter.take(access.agent, tier, policy.settings.rateLimits);
    if (wait > 0) {
      const message = `rate limit exceeded for ${tier} calls. Try again in ${wait} s.`;
      const error = new GateError('throttled', message, { retry_after_seconds: wait });
      throw Object.assign(error, { denial: { kind: 'rate', tier } });
    }
  }

  private async run<Result>(
    call: Call,
    work: (view: View) => Result | Promise<Result>,
    finish: Finish<Result>,
  ): Promise<Result> {
    await this.parts.recovered;
    const view = await this.parts.viewOf(call);
    try {
      return await work(view);
    } catch (error) {
      if (error instanceof GateError && call.trace.draft.size > 0) error.details.draft = draftNotice(call.trace);
      if (error instanceof GateError) await finish.explain?.(error, view);
      throw error;
    } finally {
      // What the call read may turn out to be held, and then neither a result nor an error may go out.
      if (!call.trace.acted) await call.confirm();
    }
  }
}

/** The bytes of a result that is not a tool's: a file as it is, anything else as JSON. */
function sizeOf(result: unknown): number {
  const { bytes } = (result ?? {}) as { bytes?: unknown };
  return bytes instanceof Uint8Array ? bytes.length : Buffer.byteLength(JSON.stringify(result) ?? '');
}
