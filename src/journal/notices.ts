import fs from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { revisionOf } from '../base/bytes';
import { nameOf } from '../base/paths';
import { readdir } from '../disk/disk';
import { ensureDir, readVersioned, writeAtomic } from '../state/files';
import type { RecoveryNotice, Step } from './change';

const stored = z.object({
  version: z.literal(1),
  id: z.string(),
  time: z.number(),
  path: z.string(),
  keptAs: z.string(),
});

/**
 * What recovery could not put back without overwriting someone's work. The other version is kept in the state folder,
 * since a copy in the vault could escape the rule that hides its original.
 */
export class Notices {
  constructor(
    private readonly dir: string,
    private readonly now: () => number,
  ) {}

  keep(step: Step): void {
    // Both of a move's names are in use, or neither: whatever is there stays.
    if (step.kind === 'move') return this.add(revisionOf(`${step.path}\0${step.to}`), step.path, step.to);
    const bytes = step.kind === 'create' ? step.after : step.before;
    const id = revisionOf(`${revisionOf(bytes)} ${step.path}`);
    const keptAs = join(this.dir, id, nameOf(step.path));
    ensureDir(join(this.dir, id));
    fs.writeFileSync(keptAs, bytes, { mode: 0o600, flush: true });
    this.add(id, step.path, keptAs);
  }

  list(): RecoveryNotice[] {
    const names = fs.existsSync(this.dir) ? readdir(this.dir).filter((name) => name.endsWith('.json')) : [];
    return names.flatMap((name) => readVersioned(join(this.dir, name), stored) ?? []);
  }

  /** The kept file stays; only the notice goes. */
  dismiss(id: string): void {
    if (this.list().some((notice) => notice.id === id)) fs.rmSync(join(this.dir, `${id}.json`), { force: true });
  }

  private add(id: string, path: string, keptAs: string): void {
    writeAtomic(join(this.dir, `${id}.json`), JSON.stringify({ version: 1, id, time: this.now(), path, keptAs }));
  }
}
