import { GateError } from '../base/errors';
import { LIMITS } from '../base/limits';
import { Pacer } from '../base/pace';
import { isList, LazyObject, ObjectValue, type List, type Value } from './values';

/** What the dearer operations cost, in steps. */
export const COST = {
  row: 30,
  call: 4,
  link: 20,
  date: 200,
  rowError: 300,
  regex: 10_000,
  dateFormat: 50_000,
} as const;

const CHARACTERS_PER_STEP = 4;
const STEPS_BETWEEN_CLOCK_READS = 4000;
const FETCHED_TOGETHER = 32;

/**
 * Bounds a query's time and memory: whatever makes a value is charged for its size first. Steps are counted, not timed, and
 * only on visible data, so a refusal depends neither on the machine nor on a hidden file.
 */
export class Budget {
  private readonly pacer = new Pacer();
  private readonly total: number;
  private spent = 0;
  private rowEnd: number = LIMITS.rowSteps;
  private nextClockRead = 0;
  /** Keeps the compiler from dropping the reads in `fetch`. */
  private fetched = 0;

  constructor(visibleFiles: number) {
    this.total = LIMITS.querySteps + LIMITS.queryStepsPerFile * visibleFiles;
  }

  /** How much of all that the query may spend it has spent, from 0 to 1. */
  get shareSpent(): number {
    return Math.min(1, this.spent / this.total);
  }

  /** Begins work that cannot pause: one row, or one summary. */
  startRow(): void {
    this.rowEnd = this.spent + LIMITS.rowSteps;
    this.spend(COST.row);
  }

  spend(steps: number): void {
    this.spent += steps;
    if (!(this.spent <= this.rowEnd && this.spent <= this.total)) {
      const what = this.spent > this.total ? 'The query' : 'One row of the query';
      throw new GateError('too_large', `${what} needs too much work. Filter first, or use simpler expressions.`);
    }
  }

  /** For work that seldom reaches its worst case: charges all of it to the row, and an eighth to the query. */
  spendWorstCase(worstSteps: number): void {
    this.rowEnd -= (worstSteps * 7) / 8;
    this.spend(worstSteps / 8);
  }

  spendText(characters: number): void {
    this.spend(characters / CHARACTERS_PER_STEP);
  }

  /** Charges a step for each item, and gives the list back. */
  spendItems<Items extends List>(list: Items): Items {
    this.spend(list.length);
    return list;
  }

  /** Charges for one part of a value, which lies `depth` lists or objects deep. */
  visit(depth: number): void {
    if (depth > LIMITS.nesting) throw new GateError('too_large', `Values nest at most ${LIMITS.nesting} deep.`);
    this.spend(1);
  }

  /** Charges for every part of a new list or object, a repeated part each time, and gives the value back. */
  weigh<T extends Value>(value: T, depth = 0): T {
    this.visit(depth);
    if (value instanceof LazyObject) return value;
    if (typeof value === 'string') this.spendText(value.length);
    else if (isList(value)) for (const item of value) this.weigh(item, depth + 1);
    else if (value instanceof ObjectValue) for (const item of value.fields.values()) this.weigh(item, depth + 1);
    return value;
  }

  /** Visits each item as a row, pausing between rows when due. */
  async each<Item>(items: readonly Item[], visit: (item: Item) => void): Promise<void> {
    for (let at = 0; at < items.length; at++) {
      if (at % FETCHED_TOGETHER === 0) this.fetch(items, at);
      this.startRow();
      visit(items[at] as Item);
      if (this.due()) await this.pause();
    }
  }

  /** As `Pacer.due`, but cheap enough to ask for every row. Pass `uncharged` after work that spent no steps. */
  due(uncharged = false): boolean {
    if (!uncharged && this.spent < this.nextClockRead) return false;
    this.nextClockRead = this.spent + STEPS_BETWEEN_CLOCK_READS;
    return this.pacer.due();
  }

  pause(): Promise<void> {
    return this.pacer.pause();
  }

  /**
   * Brings the next few items into the processor's cache. The entries of a large vault lie far apart, and a tight loop
   * waits for all of them at once, where rows would each wait in turn.
   */
  private fetch(items: readonly unknown[], start: number): void {
    const end = Math.min(items.length, start + FETCHED_TOGETHER);
    for (let at = start; at < end; at++) this.fetched ^= (items[at] as { id?: number } | null)?.id ?? 0;
  }
}
