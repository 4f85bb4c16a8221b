import { randomUUID } from 'node:crypto';
import type { ErrorCode } from '../base/errors';
import type { Reason } from '../base/reason';

/** One call. Never a query, note text or token. */
export interface AuditEntry {
  time: number;
  agent: string;
  operation: string;
  path?: string;
  code: 'ok' | ErrorCode;
  bytes: number;
  ms: number;
  /** Why the caller may not do this. The first release logged only `reason`. */
  denial?: Reason;
  /** `denial` in words, for people and programs that read the log. */
  reason?: string;
  /** What the caller was told of a denial, where that was not `acl_denied`. */
  told?: AuditEntry['code'];
  change?: string;
  /** The proposal that the call made, or that this entry of the owner's answers. */
  proposal?: string;
  /** The files whose text or properties the reply held, up to a limit, and how many more there were. */
  seen?: string[];
  moreSeen?: number;
  /** In the owner's entry for a rename, the new path. */
  to?: string;
  /** Set when this entry stands for that many refusals in a flood. */
  repeats?: number;
}

const VERSION = 1;

export function formatLine({ time, ...entry }: AuditEntry): string {
  return `${JSON.stringify({ version: VERSION, time: new Date(time), ...entry })}\n`;
}

/** `undefined` for a line that was torn by a crash, or is of another version. */
export function parseLine(line: string): AuditEntry | undefined {
  try {
    const { version, time, ...entry } = JSON.parse(line) as Omit<AuditEntry, 'time'> & {
      version: number;
      time: string;
    };
    return version === VERSION ? { time: Date.parse(time), ...entry } : undefined;
  } catch {
    return undefined;
  }
}

/** A CloudEvent 1.0 in its JSON form. It holds no path, and no rule, since rules name paths. */
export interface CloudEvent {
  specversion: '1.0';
  id: string;
  source: string;
  type: 'tc.acl.denied' | 'tc.rate_limit.hit' | 'tc.tool.call.completed';
  time: string;
  datacontenttype: 'application/json';
  data: { vault: string } & Pick<AuditEntry, 'agent' | 'operation' | 'code' | 'ms' | 'repeats'>;
}

/** Every call completes; a denial or a rate limit raises its own event first. */
export function eventsOf(vault: string, { time, agent, operation, code, ms, repeats }: AuditEntry): CloudEvent[] {
  const types: CloudEvent['type'][] = ['tc.tool.call.completed'];
  if (code === 'acl_denied') types.unshift('tc.acl.denied');
  if (code === 'throttled') types.unshift('tc.rate_limit.hit');
  return types.map((type) => ({
    specversion: '1.0',
    id: randomUUID(),
    source: `/vaults/${encodeURIComponent(vault)}`,
    type,
    time: new Date(time).toISOString(),
    datacontenttype: 'application/json',
    data: { vault, agent, operation, code, ms, ...(repeats && { repeats }) },
  }));
}
