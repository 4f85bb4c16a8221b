import { append } from '../base/lists';
import type { ChangeRef, Origin, Touch } from './change';
import type { Counters } from './counters';
import { weightOf, type Header } from './record';
import type { Segment } from './segment';
import { keyOf, undoneBy } from './steps';

export interface About extends Origin {
  /** Counts the agent's own changes, so that it says nothing of anyone else's. */
  number: number;
  time: number;
}

/** Where a finished change is stored. Everything else about it stays on disk. */
export interface Item {
  agent: string;
  number: number;
  time: number;
  /** When its days began to count: its time, or an earlier change's later time, if the clock had fallen behind. */
  since: number;
  segment: Segment;
  offset: number;
  bytes: number;
  /** What it counts against its agent's room. */
  weight: number;
}

/** A run of an agent's change numbers that no record holds. */
export interface Missing {
  agent: string;
  first: number;
  last: number;
}

export function refOf({ agent, number }: Pick<About, 'agent' | 'number'>): ChangeRef {
  return { agent, id: `c${number}` };
}

/** The finished changes that can still be undone, oldest first. */
export class Ledger {
  items: Item[] = [];
  /** With those that have expired and are still on disk. */
  private stored: Item[] = [];
  /** `items` is right for every start of the retention period after the first of these, and up to the second. */
  private shown: [number, number] = [-Infinity, Infinity];
  private readonly latest = new Map<Segment, number>();
  private readonly byAgent = new Map<string, Item[]>();
  private readonly bytes = new Map<string, number>();
  private readonly undoneBy = new Map<string, ChangeRef[]>();

  constructor(private readonly counters: Pick<Counters, 'count' | 'last'>) {}

  /** Enters the record at the segment's end, and moves that end past it. */
  add(about: About & { steps: readonly Touch[] }, segment: Segment, header: Header): Item {
    const bytes = header.totalBytes;
    const { number, time } = about;
    const agent = this.byAgent.get(about.agent)?.[0]?.agent ?? about.agent;
    this.count(agent, number);
    for (const undone of undoneBy(about)) append(this.undoneBy, keyOf(undone), refOf(about));
    const item = {
      agent,
      number,
      time,
      since: time,
      segment,
      offset: segment.end,
      bytes,
      weight: weightOf(header, about.steps),
    };
    this.stored.push(item);
    this.list(item);
    this.noteSince(item);
    segment.begun ??= time;
    segment.end += bytes;
    return item;
  }

  count(agent: string, number: number): void {
    this.counters.count(agent, number);
  }

  nextNumber(agent: string): number {
    return this.counters.last(agent) + 1;
  }

  of(agent: string): readonly Item[] {
    return this.byAgent.get(agent) ?? [];
  }

  find({ agent, id }: ChangeRef): Item | undefined {
    const number = /^c\d+$/.test(id) ? Number(id.slice(1)) : NaN;
    return this.of(agent).findLast((item) => item.number === number);
  }

  /** An undo that was itself undone no longer counts. */
  isUndone(change: ChangeRef): boolean {
    let undone = false;
    for (let undo = this.lastUndo(change); undo; undo = this.lastUndo(undo)) undone = !undone;
    return undone;
  }

  bytesOf(agent: string): number {
    return this.bytes.get(agent) ?? 0;
  }

  /** Lists only the changes from `start` on. A later call with an earlier start lists the others again. */
  showBetween(start: number, now: number): void {
    if (start > this.shown[0] && start <= this.shown[1]) return;
    this.items = [];
    this.shown = [-Infinity, Infinity];
    for (const map of [this.byAgent, this.bytes, this.latest]) map.clear();
    let reached = -Infinity;
    for (const item of this.stored) {
      if (item.time <= now) reached = Math.max(reached, item.time);
      item.since = Math.max(item.time, reached);
      this.noteSince(item);
      if (item.since >= start) this.list(item);
      else this.shown[0] = Math.max(this.shown[0], item.since);
    }
  }

  /**
   * The runs of an agent's numbers that no record holds, though an earlier one is held. Expiry leaves none, as it takes
   * the oldest first, except after a change that is dated later than `now`.
   */
  missing(now: number): Missing[] {
    const stored = new Map<string, Item[]>();
    for (const item of this.stored) append(stored, item.agent, item);
    return [...stored].flatMap(([agent, items]) =>
      items
        .sort((a, b) => a.number - b.number)
        .flatMap(({ number, time }, at, sorted) => {
          const last = (sorted[at + 1]?.number ?? this.nextNumber(agent)) - 1;
          return last > number && time <= now ? [{ agent, first: number + 1, last }] : [];
        }),
    );
  }

  holdsSince(segment: Segment, time: number): boolean {
    return (this.latest.get(segment) ?? -Infinity) >= time;
  }

  /** Forgets the expired changes of a file that was deleted. */
  drop(segment: Segment): void {
    for (const item of this.stored) if (item.segment === segment) this.undoneBy.delete(keyOf(refOf(item)));
    this.stored = this.stored.filter((item) => item.segment !== segment);
    this.latest.delete(segment);
  }

  private noteSince({ segment, since }: Item): void {
    this.latest.set(segment, Math.max(since, this.latest.get(segment) ?? since));
  }

  private lastUndo(change: ChangeRef): ChangeRef | undefined {
    return this.undoneBy.get(keyOf(change))?.at(-1);
  }

  private list(item: Item): void {
    this.items.push(item);
    this.shown[1] = Math.min(this.shown[1], item.since);
    append(this.byAgent, item.agent, item);
    this.bytes.set(item.agent, this.bytesOf(item.agent) + item.weight);
  }
}
