import fs from 'node:fs';
import { join } from 'node:path';
import { GateError } from '../base/errors';
import { briefly } from '../base/retry';
import { ensureDir, FILE_MODE, listDir } from '../state/files';
import type { ChangeRef, Origin, Plan, Proposal, Touch } from './change';
import { decodeRecord, encodeRecord } from './record';
import { Segment } from './segment';
import { keyOf, touchOf } from './steps';

const ID = /^p[0-9a-f]{16}$/;
const ENDING = '.proposal';

export interface Request extends Origin, Omit<Proposal, 'files'> {
  /** The scopes of the token that asked, if one did. */
  tokenScopes?: readonly string[];
  /** The link repairs that this is, or that it calls for once it is made. Never shown to the agent. */
  owed?: OwedLinks;
  /** A hash of the call, and what its tool said of it, for a client that repeats it. */
  call?: string;
  receipt?: object;
}

/** For each note and link target, where each link with that text must lead; null leaves one as it is. */
export type OwedLinks = [note: string, targets: [target: string, wanted: (string | null)[]][]][];

export type Waiting = Proposal & Pick<Origin, 'cause'>;

export function alreadyAnswered(id: string): GateError {
  return new GateError('not_found', `The proposal ${JSON.stringify(id)} was already answered, or never existed.`);
}

/** What waits for the owner: one journal record a file, so that any process can add or answer one. */
export class Proposals {
  private readonly dir: string;
  private known = new Map<string, Waiting>();

  constructor(stateDir: string) {
    this.dir = join(stateDir, 'proposals');
  }

  async add(request: Request, plan: Plan): Promise<void> {
    const file = this.file(request.id);
    ensureDir(this.dir);
    await fs.promises.writeFile(`${file}.new`, await encodeRecord(request, plan), { mode: FILE_MODE, flush: true });
    briefly(() => fs.renameSync(`${file}.new`, file));
  }

  has(id: string): boolean {
    return fs.existsSync(this.file(id));
  }

  /** Oldest first. */
  list(): Waiting[] {
    const ids = listDir(this.dir).flatMap((name) => (name.endsWith(ENDING) ? name.slice(0, -ENDING.length) : []));
    const found = ids.flatMap((id) => this.known.get(id) ?? (ID.test(id) ? this.describe(id) : undefined) ?? []);
    this.known = new Map(found.map((proposal) => [proposal.id, proposal]));
    return found.sort((a, b) => a.time - b.time || (a.number ?? 0) - (b.number ?? 0));
  }

  /** What an agent has asked for, in its order. Link repairs are the owner's matter. */
  askedBy(agent: string): Waiting[] {
    return this.list().filter((proposal) => proposal.agent === agent && proposal.kind === 'ask');
  }

  /** The link repairs that wait because of this change. */
  causedBy(change: ChangeRef): Proposal[] {
    return this.list().filter(({ cause }) => cause && keyOf(cause) === keyOf(change));
  }

  async load(id: string): Promise<Request & Plan> {
    if (!this.has(id)) throw alreadyAnswered(id);
    const record = await decodeRecord<Request>(await fs.promises.readFile(this.file(id)));
    if (!record) throw new GateError('internal', 'That proposal is damaged, so it can only be rejected.');
    return record;
  }

  remove(id: string): void {
    briefly(() => fs.rmSync(this.file(id), { force: true }));
  }

  private describe(id: string): Waiting | undefined {
    const record = new Segment(this.file(id), 'r');
    try {
      const { steps, owed = [], ...request } = record.description<Request>(0);
      const { agent, time, number, kind, tool, action, cause, needs } = request;
      const files = kind === 'repair' ? owed.map(([path]): Touch => ({ kind: 'update', path })) : steps.map(touchOf);
      return { id, agent, time, number, kind, tool, files, action, cause, needs };
    } catch {
      // Another process has just answered it.
      return undefined;
    } finally {
      record.close();
    }
  }

  private file(id: string): string {
    if (!ID.test(id)) throw new GateError('not_found', `${JSON.stringify(id)} is not the id of a proposal.`);
    return join(this.dir, id + ENDING);
  }
}
