import type { Access } from './access';
import type { Settings } from './schema';

/** One run of one operation: who asks, under which rules, and what the audit log should say of it. */
export interface Call {
  readonly access: Access;
  readonly settings: Settings;
  readonly operation: { name: string; scopes: readonly string[] };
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
  bytes?: number;
  change?: string;
  /** Set once the call has had an effect, after which it is never run again. */
  acted?: boolean;
}
