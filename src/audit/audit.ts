import path from 'node:path';
import { LIMITS } from '../base/limits';
import { describeReason } from '../base/reason';
import { OWNER } from '../policy/schema';
import { type AuditEntry, type CloudEvent, eventsOf } from './entry';
import { Floods } from './floods';
import { LogReader } from './log-reader';
import { LogWriter } from './log-writer';
import { Metrics } from './metrics';
import type { Retention } from './segments';

export type { AuditEntry, CloudEvent };

type OwnerEntry =
  | { operation: 'accept' | 'reject'; proposal: string; change?: string }
  | { operation: 'rename'; path: string; to: string };

const RETENTION: Retention = { segmentBytes: 2 * 1024 * 1024, entries: LIMITS.auditEntries };

/** The audits that must be flushed if the process exits. They share one listener. */
const open = new Set<Audit>();

function closeAll(): void {
  for (const audit of open) audit.close();
}

/** One vault's record of calls: the log on disk, the metrics and the events. */
export class Audit {
  private readonly writer: LogWriter;
  private readonly reader: LogReader;
  private readonly counts: Metrics;
  private readonly floods: Floods;
  private readonly subscribers = new Set<(event: CloudEvent) => void>();

  constructor(
    stateDir: string,
    private readonly vaultId: string,
    private readonly now: () => number,
    retention = RETENTION,
  ) {
    const dir = path.join(stateDir, 'audit');
    this.writer = new LogWriter(dir, retention);
    this.reader = new LogReader(dir);
    this.counts = new Metrics(vaultId);
    this.floods = new Floods(now, (entry) => this.publish(entry));
    if (open.size === 0) process.on('exit', closeAll);
    open.add(this);
  }

  /** Never throws. `operation` becomes a label, so it must be one of our names and never the caller's text. */
  record(call: Omit<AuditEntry, 'told' | 'reason'>): void {
    // A hidden read is `not_found` to the agent, and a denial here.
    const code = call.denial && call.code === 'not_found' ? 'acl_denied' : call.code;
    const entry = {
      ...call,
      code,
      reason: call.denial && describeReason(call.denial),
      told: code === call.code ? undefined : call.code,
      path: call.path?.slice(0, LIMITS.pathLength),
      ms: Math.round(call.ms * 1000) / 1000,
    };
    this.counts.count(entry);
    this.floods.pass(entry);
    // A call that ends after `close` is logged all the same, and leaves nothing open.
    if (!open.has(this)) this.close();
  }

  /** Logs what the owner did that gives earlier entries their meaning. It is no call, so it raises no metric or event. */
  recordOwner(entry: OwnerEntry): void {
    this.writer.append({ time: this.now(), agent: OWNER, code: 'ok', bytes: 0, ms: 0, ...entry });
    if (!open.has(this)) this.close();
  }

  metrics(): string {
    return this.counts.render(this.writer.lost);
  }

  /** Gives the function that unsubscribes. */
  subscribe(subscriber: (event: CloudEvent) => void): () => void {
    this.subscribers.add(subscriber);
    return () => void this.subscribers.delete(subscriber);
  }

  /** The retained entries of all processes, in the order of their writing. */
  async entries(): Promise<readonly AuditEntry[]> {
    await this.writer.settled();
    return this.reader.read();
  }

  close(): void {
    this.floods.endWindow();
    this.writer.close();
    open.delete(this);
    if (open.size === 0) process.off('exit', closeAll);
  }

  private publish(entry: AuditEntry): void {
    this.writer.append(entry);
    if (this.subscribers.size === 0) return;
    for (const event of eventsOf(this.vaultId, entry)) {
      for (const subscriber of this.subscribers) {
        try {
          subscriber(event);
        } catch (error) {
          console.error('Vault Gate: an event listener failed.', error);
        }
      }
    }
  }
}
