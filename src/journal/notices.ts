import fs from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import * as z from 'zod';
import { revisionOf } from '../base/bytes';
import { GateError } from '../base/errors';
import { nameOf } from '../base/paths';
import { ensureDir, FILE_MODE, listDir, readVersioned, writeAtomic } from '../state/files';
import type { RecoveryNotice, Step } from './change';
import type { Missing } from './ledger';

const stored = z.object({
  version: z.literal([1, 2]),
  id: z.string(),
  time: z.number(),
  path: z.string(),
  keptAs: z.string().optional(),
  message: z.string().optional(),
});

/**
 * What the owner must know of the journal's work: a file that recovery could not put back, a damaged record, or notes
 * that a change could not read. Bytes are kept in the state folder, since a copy in the vault could escape the rule
 * that hides its original.
 */
export class Notices {
  constructor(
    private readonly dir: string,
    private readonly now: () => number,
  ) {}

  keep(step: Step): void {
    // Both of a move's names are in use, or neither: whatever is there stays.
    if (step.kind === 'move')
      return this.add({ id: revisionOf(`${step.path}\0${step.to}`), path: step.path, keptAs: step.to });
    const bytes = step.kind === 'create' ? step.after : step.before;
    const id = revisionOf(`${revisionOf(bytes)} ${step.path}`);
    const keptAs = join(this.dir, id, nameOf(step.path));
    writeAtomic(keptAs, bytes);
    this.add({ id, path: step.path, keptAs });
  }

  /** Copies the bytes of `file` from `start` to `end`, and tells the owner once. */
  async setAside(file: string, name: string, start: number, end: number): Promise<void> {
    const keptAs = join(this.dir, name);
    if (fs.existsSync(keptAs)) return;
    ensureDir(this.dir);
    const copy = fs.createWriteStream(`${keptAs}.part`, { mode: FILE_MODE, flush: true });
    await pipeline(fs.createReadStream(file, { start, end: end - 1 }), copy);
    const message =
      `${end - start} bytes of the undo journal are damaged, or from a newer version, and were set aside as ` +
      `${JSON.stringify(keptAs)}. The changes that they recorded cannot be undone. All others can, and no note was harmed.`;
    this.add({ id: revisionOf(name), path: '', keptAs, message });
    fs.renameSync(`${keptAs}.part`, keptAs);
  }

  /** Tells the owner once of changes whose records are gone. */
  reportMissing({ agent, first, last }: Missing): void {
    const id = revisionOf(`${agent}\0${first}`);
    const told = join(this.dir, `${id}.told`);
    if (fs.existsSync(told)) return;
    const changes = first === last ? `change c${first}` : `changes c${first} to c${last}`;
    const message =
      `The undo journal lacks ${changes} of ${JSON.stringify(agent)}, as one of its files was deleted, cut short or ` +
      'replaced by an older copy. What it lacks cannot be undone; take those notes from a backup if you need to. No note was harmed.';
    this.add({ id, path: '', message });
    writeAtomic(told, '');
  }

  add(notice: Omit<z.output<typeof stored>, 'version' | 'time'>): void {
    writeAtomic(this.fileOf(notice.id), JSON.stringify({ version: 2, time: this.now(), ...notice }));
  }

  list(): RecoveryNotice[] {
    const ids = listDir(this.dir).flatMap((name) => (name.endsWith('.json') ? [name.slice(0, -5)] : []));
    return ids.sort().flatMap((id) => this.read(id) ?? []);
  }

  /** The kept file stays; only the notice goes. */
  dismiss(id: string): void {
    if (listDir(this.dir).includes(`${id}.json`)) fs.rmSync(this.fileOf(id), { force: true });
  }

  private read(id: string): RecoveryNotice | undefined {
    const file = this.fileOf(id);
    try {
      const notice = readVersioned(file, stored);
      return notice && { ...notice, file, message: notice.message ?? interruption(notice) };
    } catch (error) {
      if (!(error instanceof GateError)) throw error;
      return { id, file, time: 0, path: '', message: error.message };
    }
  }

  private fileOf(id: string): string {
    return join(this.dir, `${id}.json`);
  }
}

function interruption({ path, keptAs = '' }: { path: string; keptAs?: string }): string {
  const [name, other] = [path, keptAs].map((text) => JSON.stringify(text));
  return isAbsolute(keptAs)
    ? `A change to ${name} was interrupted, and the file could not be put back. Its earlier text is kept as ${other}.`
    : `A move of ${name} to ${other} was interrupted, and could not be taken back. Check both names.`;
}
