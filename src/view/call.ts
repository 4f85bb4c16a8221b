import type { Audit } from '../audit/audit';
import { GateError, notFound } from '../base/errors';
import type { HostApp } from '../base/host';
import { normalizePath } from '../base/paths';
import { dailyNote, type DailyNote } from '../changes/conventions';
import type { Vault } from '../gate/vault';
import { diskSource, openVisible } from '../index/open-file';
import type { Access } from '../policy/access';
import { withReadScope } from '../policy/rights';
import type { Settings } from '../policy/schema';

/** One run of one operation: who asks, under which rules, and what the audit log should say of it. */
export interface Call {
  readonly vault: Vault;
  readonly audit: Audit;
  readonly access: Access;
  readonly settings: Settings;
  readonly operation: { name: string; scopes: readonly string[] };
  /** The arguments as they were sent. */
  readonly args: unknown;
  readonly tokenScopes?: readonly string[];
  /** Throws unless the rules that the call began under still hold. */
  confirm(): void;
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

export interface Named {
  path: string;
  daily?: DailyNote;
}

/**
 * The path that a caller's spelling stands for. `refuse` is asked about a daily note's path before the caller can
 * learn it from any reply.
 */
export function namedBy(call: Call, raw: string, refuse: (path: string) => GateError | undefined): Named {
  const daily = dailyNote(call.vault.config, raw, call.vault.now());
  const path = daily?.path ?? (raw === '@active' ? activePath(call) : normalizePath(raw));
  call.trace.path ??= path;
  const refusal = daily && refuse(path);
  if (refusal) throw refusal;
  return { path, daily };
}

export function appOf(call: Pick<Call, 'vault'>, feature: string): HostApp {
  const app = call.vault.host?.app;
  if (app) return app;
  throw new GateError('unsupported', `${feature} needs Obsidian, and this vault is served from the command line.`);
}

/** A hidden file in front looks like no file in front. */
function activePath({ vault, access }: Call): string {
  const active = appOf({ vault }, '@active').activePath();
  const path = active === undefined ? undefined : normalizePath(active);
  const found: ReturnType<typeof openVisible> =
    path === undefined ? {} : openVisible(diskSource(vault.disk), vault.catalogue.tables, withReadScope(access), path);
  if ('opened' in found) return found.opened.path;
  throw notFound('@active', found.denial);
}
