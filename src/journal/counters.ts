import fs from 'node:fs';
import * as z from 'zod';
import { GateError } from '../base/errors';
import { FILE_MODE, readVersioned } from '../state/files';

const stored = z.object({ version: z.literal(1), counters: z.array(z.tuple([z.string(), z.int()])) });
const SECTOR = 512;

/** Each agent's last change number, kept apart from the records, so that no id comes again when those are lost. */
export class Counters {
  private readonly numbers = new Map<string, number>();

  constructor(private readonly file: string) {}

  count(agent: string, number: number): void {
    this.numbers.set(agent, Math.max(number, this.last(agent)));
  }

  last(agent: string): number {
    return this.numbers.get(agent) ?? 0;
  }

  /** A file that cannot be understood is renamed, and the records' own numbers count. */
  load(): void {
    try {
      for (const [agent, number] of readVersioned(this.file, stored)?.counters ?? []) this.count(agent, number);
    } catch (error) {
      if (!(error instanceof GateError)) throw error;
      fs.renameSync(this.file, `${this.file}.damaged-${Date.now()}`);
    }
  }

  /** Written in place and in whole sectors, which costs a change no flush. The text never gets shorter. */
  save({ flush }: { flush: boolean }): void {
    const text = Buffer.from(JSON.stringify({ version: 1, counters: [...this.numbers] }));
    const padded = Buffer.concat([text, Buffer.alloc(SECTOR - (text.length % SECTOR), ' ')]);
    const flag = (fs.constants.O_WRONLY | fs.constants.O_CREAT) as unknown as string;
    fs.writeFileSync(this.file, padded, { flag, mode: FILE_MODE, flush });
  }
}
