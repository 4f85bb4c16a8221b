import { append } from '../base/lists';
import type { ChangeRef, Origin } from './change';
import type { Segment } from './segment';
import { keyOf } from './steps';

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
  segment: Segment;
  offset: number;
  bytes: number;
}

export function refOf({ agent, number }: Pick<About, 'agent' | 'number'>): ChangeRef {
  return { agent, id: `c${number}` };
}

/** The finished changes that can still be undone, oldest first. */
export class Ledger {
  items: Item[] = [];
  /** The last number given to each agent. It outlives the changes, so that no id is ever used twice. */
  readonly counters = new Map<string, number>();
  private readonly byAgent = new Map<string, Item[]>();
  private readonly bytes = new Map<string, number>();
  private readonly undoneBy = new Map<string, ChangeRef[]>();

  add(about: About, segment: Segment, offset: number, bytes: number): void {
    const agent = this.byAgent.get(about.agent)?.[0]?.agent ?? about.agent;
    this.count(agent, about.number);
    for (const undone of [about.undoes ?? [], about.alsoUndoes ?? []].flat())
      append(this.undoneBy, keyOf(undone), refOf(about));
    this.list({ agent, number: about.number, time: about.time, segment, offset, bytes });
  }

  count(agent: string, number: number): void {
    this.counters.set(agent, Math.max(number, this.counters.get(agent) ?? 0));
  }

  nextNumber(agent: string): number {
    return (this.counters.get(agent) ?? 0) + 1;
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

  /** Forgets the changes made before `time`. */
  expire(time: number): void {
    if ((this.items[0]?.time ?? time) >= time) return;
    const items = this.items;
    this.items = [];
    this.byAgent.clear();
    this.bytes.clear();
    for (const item of items) {
      if (item.time >= time) this.list(item);
      else this.undoneBy.delete(keyOf(refOf(item)));
    }
  }

  private lastUndo(change: ChangeRef): ChangeRef | undefined {
    return this.undoneBy.get(keyOf(change))?.at(-1);
  }

  private list(item: Item): void {
    this.items.push(item);
    append(this.byAgent, item.agent, item);
    this.bytes.set(item.agent, this.bytesOf(item.agent) + item.bytes);
  }
}
