import type { Access } from './access';
import type { Settings } from './schema';

/** One run of one operation: who asks, under which rules, and what the audit log should say of it. */
export interface Call {
  readonly access: Access;
  readonly settings: Settings;
  readonly operation: { name: string; scopes: readonly string[]; showsSample?: boolean };
  /** The arguments as they were sent. */
  readonly args: unknown;
  readonly tokenScopes?: readonly string[];
  /** Rejects unless the rules that the call began under still hold. Await it before any effect. */
  confirm(): Promise<void>;
  readonly trace: Trace;
}

export interface Trace {
  /** The first path that the call named. */
  path?: string;
  /** The last one, which a refusal is about unless it says otherwise. */
  latest?: string;
  /** The files whose text or properties the reply holds. */
  readonly seen: Set<string>;
  /** Whether the reply includes the caller's draft, leaves it out, or both. It then says so. */
  readonly draft: Set<'included' | 'left out'>;
  bytes?: number;
  change?: string;
  proposal?: string;
  /** Set once the call has had an effect, after which it is never run again. */
  acted?: boolean;
}
