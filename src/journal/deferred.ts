import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { GateError } from '../base/errors';
import { foldCase } from '../base/paths';
import { listDir, writeAtomic } from '../state/files';
import type { Plan, Step } from './change';
import { decodeRecord, encodeRecord } from './record';
import { pathsOf } from './steps';

const EXTENSION = '.deferred';

/** Steps that cannot be taken back yet, as a suspended process is in the middle of writing one of their files. */
export class DeferredSteps {
  /** The files of those steps, in any letter case. */
  private readonly blocked = new Set<string>();

  constructor(private readonly dir: string) {}

  async add(plan: Plan): Promise<void> {
    writeAtomic(join(this.dir, randomUUID() + EXTENSION), Buffer.concat(await encodeRecord({}, plan)));
    this.block(plan);
  }

  /** Hands each stored plan to `takeBack`, which says whether it could. The files of the others stay blocked. */
  async retry(takeBack: (plan: Plan) => Promise<boolean>): Promise<void> {
    this.blocked.clear();
    for (const name of listDir(this.dir).filter((one) => one.endsWith(EXTENSION))) {
      const file = join(this.dir, name);
      const plan = await decodeRecord(fs.readFileSync(file));
      if (!plan) fs.renameSync(file, `${file}.damaged`);
      else if (await takeBack(plan)) fs.unlinkSync(file);
      else this.block(plan);
    }
  }

  /** Refuses every move too, as a blocked file may hold a link to the moved one again once it is put back. */
  refuseBlocked(steps: readonly Step[]): void {
    if (this.blocked.size === 0) return;
    const step = steps.find((one) => pathsOf(one).some((path) => this.blocked.has(foldCase(path))));
    if (!step && !steps.some(({ kind }) => kind === 'move')) return;
    const file = step ? JSON.stringify(step.asked ?? step.path) : 'a file';
    const cause = `Another Vault Gate process was suspended while writing ${file}`;
    throw new GateError(
      'conflict',
      `${cause}. Nothing was changed. Ask the vault's owner to resume or end that process.`,
    );
  }

  private block({ steps }: Plan): void {
    for (const path of steps.flatMap(pathsOf)) this.blocked.add(foldCase(path));
  }
}
