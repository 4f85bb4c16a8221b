import { clearTimeout, setTimeout } from 'node:timers';
import type { AuditEntry } from './entry';

/** These refusals spend nothing from a rate tier, so nothing else bounds them. */
const UNMETERED = new Set(['unauthorized', 'forbidden', 'throttled']);
const WINDOW_MS = 60_000;
const LOGGED_PER_WINDOW = 30;

interface Flood {
  count: number;
  last: AuditEntry;
}

/** Keeps refusals from pushing real history out of the log: past the first few of a minute, one entry counts them. */
export class Floods {
  private readonly floods = new Map<string, Flood>();
  private windowStart = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly now: () => number,
    private readonly log: (entry: AuditEntry) => void,
  ) {}

  /** Logs the entry now, or counts it towards its window's summary. */
  pass(entry: AuditEntry): void {
    if (!UNMETERED.has(entry.code)) return this.log(entry);
    if (Math.abs(this.now() - this.windowStart) >= WINDOW_MS) this.endWindow();
    if (this.floods.size === 0) this.windowStart = this.now();
    const key = `${entry.code} ${entry.agent}`;
    const count = (this.floods.get(key)?.count ?? 0) + 1;
    this.floods.set(key, { count, last: entry });
    if (count <= LOGGED_PER_WINDOW) this.log(entry);
    else this.timer ??= setTimeout(() => this.endWindow(), this.windowStart + WINDOW_MS - this.now()).unref();
  }

  endWindow(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const floods = [...this.floods.values()].filter(({ count }) => count > LOGGED_PER_WINDOW);
    this.floods.clear();
    for (const { count, last } of floods) this.log({ ...last, path: undefined, repeats: count - LOGGED_PER_WINDOW });
  }
}
