import * as z from 'zod';
import { DAY_MS } from '../base/time';
import { readIntact, writeAtomic } from '../state/files';

const CONFIRMING_DAYS = 3;
const stored = z.object({ version: z.literal(1), days: z.array(z.number()) });

/**
 * A time that has surely passed: one that the clock showed, and has been beyond on three later days of use. Files are
 * deleted by this time, so that a clock which is wrong for a while destroys nothing.
 */
export class TrustedTime {
  /** When the journal was in use, at least a day apart, oldest first. */
  private days: number[] = [];

  constructor(private readonly file: string) {}

  at(now: number): number {
    const isToday = (days: number[]): boolean => now - (days.at(-1) ?? -Infinity) < DAY_MS;
    if (!isToday(this.days) || now < (this.days.at(-1) ?? now)) {
      // A damaged file starts the count again, which only keeps records longer.
      const days = (readIntact(this.file, stored)?.days ?? []).filter((day) => day <= now);
      this.days = isToday(days) ? days : [...days.slice(-CONFIRMING_DAYS), now];
      writeAtomic(this.file, JSON.stringify({ version: 1, days: this.days }));
    }
    return this.days.at(-1 - CONFIRMING_DAYS) ?? -Infinity;
  }
}
