import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import * as z from 'zod';
import { GateError } from '../base/errors';
import { lstat, readdir } from '../disk/disk';
import { ensureDir, readVersioned, writeAtomic } from '../state/files';
import type { Action, ChangeRef, Origin, Plan, Proposal, Touch } from './change';
import { decodeRecord, encodeRecord } from './record';
import { Segment } from './segment';
import { keyOf, touchOf } from './steps';

const ID = /^p[0-9a-f]{16}$/;
const POLL_MS = 40;
const OUTCOME_KEPT_MS = 7 * 86_400_000;

export interface Request extends Origin, Pick<Proposal, 'id' | 'time' | 'kind'> {
  action?: Action;
  /** The scopes of the token that asked, if one did. */
  tokenScopes?: readonly string[];
  /** The link repairs that this is, or that it calls for once it is made. Never shown to the agent. */
  owed?: OwedLinks;
}

/** For each note and link target, where each link with that text must lead; null leaves one as it is. */
export type OwedLinks = [note: string, targets: [target: string, wanted: (string | null)[]][]][];

const outcome = z.object({ version: z.literal(1), accepted: z.boolean(), change: z.string().optional() });
export type Outcome = Omit<z.output<typeof outcome>, 'version'>;

/** What waits for the owner: one journal record a file, so that any process can add or answer one. */
export class Proposals {
  private readonly dir: string;
  private known = new Map<string, Proposal & Pick<Origin, 'cause'>>();

  constructor(stateDir: string) {
    this.dir = join(stateDir, 'proposals');
    ensureDir(this.dir);
  }

  async add(request: Request, plan: Plan): Promise<void> {
    const file = this.file(request.id, 'proposal');
    await fs.promises.writeFile(`${file}.new`, await encodeRecord(request, plan), { mode: 0o600, flush: true });
    fs.rmSync(this.file(request.id, 'outcome'), { force: true });
    fs.renameSync(`${file}.new`, file);
  }

  has(id: string): boolean {
    return fs.existsSync(this.file(id, 'proposal'));
  }

  list(): (Proposal & Pick<Origin, 'cause'>)[] {
    const ids = readdir(this.dir).flatMap((name) => (name.endsWith('.proposal') ? [name.slice(0, -9)] : []));
    const found = ids.flatMap((id) => this.known.get(id) ?? this.describe(id) ?? []);
    this.known = new Map(found.map((proposal) => [proposal.id, proposal]));
    return found.sort((a, b) => a.time - b.time);
  }

  /** The link repairs that wait because of this change. */
  causedBy(change: ChangeRef): Proposal[] {
    return this.list().filter(({ cause }) => cause && keyOf(cause) === keyOf(change));
  }

  async load(id: string): Promise<Request & Plan> {
    if (!this.has(id)) throw new GateError('not_found', 'That proposal was already answered, or never existed.');
    const record = await decodeRecord<Request>(await fs.promises.readFile(this.file(id, 'proposal')));
    if (!record) throw new GateError('internal', 'That proposal is damaged, so it can only be rejected.');
    return record;
  }

  /** Removes a proposal. An `answer` is left for the agent that waits for it. */
  remove(id: string, answer?: Outcome): void {
    if (answer) writeAtomic(this.file(id, 'outcome'), JSON.stringify({ version: 1, ...answer }));
    fs.rmSync(this.file(id, 'proposal'), { force: true });
    for (const name of answer ? readdir(this.dir).filter((other) => other.endsWith('.outcome')) : []) {
      const file = join(this.dir, name);
      if (Date.now() - (lstat(file)?.mtimeMs ?? 0) > OUTCOME_KEPT_MS) fs.rmSync(file, { force: true });
    }
  }

  private outcome(id: string): Outcome | undefined {
    const file = this.file(id, 'outcome');
    return fs.existsSync(file) ? readVersioned(file, outcome) : undefined;
  }

  /** The owner's answer, if it comes within `ms` and before `signal` aborts. */
  async answer(id: string, ms: number, signal: AbortSignal): Promise<Outcome | undefined> {
    for (const end = performance.now() + ms; performance.now() < end && !signal.aborted; await setTimeout(POLL_MS)) {
      if (this.outcome(id)) break;
    }
    return this.outcome(id);
  }

  private describe(id: string): (Proposal & Pick<Origin, 'cause'>) | undefined {
    const record = new Segment(this.file(id, 'proposal'), 'r');
    try {
      const { agent, time, kind, tool, steps, action, cause, owed = [] } = record.description<Request>(0);
      const files = kind === 'repair' ? owed.map(([path]): Touch => ({ kind: 'update', path })) : steps.map(touchOf);
      return { id, agent, time, kind, tool, files, action, cause };
    } catch {
      // Another process has just answered it.
      return undefined;
    } finally {
      record.close();
    }
  }

  private file(id: string, extension: string): string {
    if (!ID.test(id)) throw new GateError('not_found', `${JSON.stringify(id)} is not the id of a proposal.`);
    return join(this.dir, `${id}.${extension}`);
  }
}
