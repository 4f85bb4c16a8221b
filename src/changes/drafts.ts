import { GateError, RetryCall, toGateError } from '../base/errors';
import type { HostApp } from '../base/host';
import { patiently } from '../base/retry';
import type { Tables } from '../index/tables';
import type { Plan } from '../journal/change';
import type { Request, Waiting } from '../journal/proposals';
import { pathsOf, undoneBy } from '../journal/steps';
import { EMPTY_NOTE } from '../markdown/parse';
import type { Access } from '../policy/access';
import { hidingTags } from '../policy/rights';
import type { Settings } from '../policy/schema';
import { checkAction } from './actions';
import { Draft } from './draft';
import { follow } from './follow';
import { checkRights, isElsewhere, replay } from './replay';
import { Transaction, type TransactionParts } from './transaction';
import { stageUndo, type History } from './undo';

export interface DraftsParts extends TransactionParts, History {
  tables: TransactionParts['tables'] & Pick<Tables, 'version'>;
  app?: HostApp;
  /** The rights that the agent behind a request has now. Throws when it has none. */
  accessFor(request: Pick<Request, 'agent' | 'tokenScopes'>): Access;
}

/** A draft, and what it was built from. */
interface Kept {
  draft: Draft;
  settings: Settings;
  stamps: Map<string, string>;
  /** Of the index, for a draft that a file at some other path could change. */
  version?: number;
}

/** Builds each agent's draft from its stored proposals, and keeps it for as long as nothing under it changes. */
export class Drafts {
  private readonly kept = new Map<string, Kept>();

  constructor(private readonly parts: DraftsParts) {}

  /** The draft that a caller's calls see. Only an agent that asks first has one. */
  async seenBy({ agent, ask }: Access): Promise<Draft> {
    return ask.length > 0 ? this.of(agent) : new Draft();
  }

  /** Takes the journal's lock, unless the draft is empty or already built. */
  async of(agent: string): Promise<Draft> {
    const waiting = this.parts.proposals.askedBy(agent);
    const { draft } = this.stillGood(agent, waiting);
    return draft.parts.length === waiting.length ? draft : this.parts.journal.locked(() => this.current(agent));
  }

  /** Like `of`, for use inside the lock. */
  async current(agent: string): Promise<Draft> {
    const waiting = this.parts.proposals.askedBy(agent);
    const kept = this.stillGood(agent, waiting);
    const [stamps, { version }] = [new Map(kept.stamps), this.parts.tables];
    const added = waiting.slice(kept.draft.parts.length);
    if (added.length === 0) return kept.draft;
    const stampOf = this.stamper(agent);
    const stamp = (paths: string[]): void => {
      for (const path of paths) if (!stamps.has(path)) stamps.set(path, stampOf(path));
    };
    stamp(added.flatMap(({ files }) => files.flatMap(pathsOf)));
    const draft = await this.build(added, kept.draft);
    stamp([...draft.plan.steps.flatMap(pathsOf), ...draft.plan.made]);
    const problems = draft.parts.flatMap(({ problem }) => problem ?? []);
    // A failure of the disk may be gone by the next call.
    if (problems.some(({ cause }) => cause)) this.kept.delete(agent);
    else this.kept.set(agent, { ...kept, draft, stamps, version: problems.length > 0 ? version : undefined });
    return draft;
  }

  /** Stages proposals afresh, inside the lock. One that does not apply is left out, with those that build on it. */
  async build(proposals: readonly Waiting[], base = new Draft()): Promise<Draft> {
    const { parts } = this;
    let draft = base;
    for (const proposal of proposals) {
      try {
        const missing = proposal.needs?.find((id) => !draft.applies(id) && parts.proposals.has(id));
        if (missing) throw new GateError('conflict', `It builds on the proposal ${missing}, which must go first.`);
        const request = await parts.proposals.load(proposal.id);
        draft = draft.with(proposal, await patiently(() => this.staged(request, draft)));
      } catch (error) {
        if (error instanceof RetryCall) throw error;
        draft = draft.without(proposal, toGateError(error));
      }
    }
    return draft;
  }

  private async staged(request: Request & Plan, { tip }: Draft): Promise<Transaction> {
    const transaction = new Transaction(this.parts, this.parts.accessFor(request), request.tool, tip);
    transaction.debts = new Map(tip?.debts);
    await this.stage(transaction, request);
    return transaction;
  }

  /** Stages what an agent asked for, under the rules and plugins of now. */
  private async stage(transaction: Transaction, request: Request & Plan): Promise<void> {
    const { parts } = this;
    const [{ access }, { scopes, action }, settings] = [transaction, request, parts.settings()];
    for (const scope of scopes) transaction.needScope(scope);
    if (access.readOnly) throw new GateError('forbidden', 'The vault is read-only for this agent.');
    if (action) checkAction(parts, { access, settings }, action);
    for (const change of undoneBy(request)) await stageUndo(transaction, parts, change);
    if (request.undoes) return;

    const steps = await follow(transaction, parts.identities, request.steps);
    for (const { step } of steps) {
      checkRights(transaction, step, { dropBox: true });
      if (!('after' in step) || !step.after || !scopes.includes('execute:code')) continue;
      const { path, after } = step;
      transaction.checkContent({ path, bytes: after }, step.kind === 'update' ? [{ path, bytes: step.before }] : []);
    }
    await replay(transaction, steps, { hidingTags: hidingTags(settings) });
    for (const [note, targets] of steps.some(isElsewhere) ? [] : (request.owed ?? []))
      transaction.debts.set(note, new Map([...(transaction.debts.get(note) ?? []), ...targets]));
    transaction.plan.prune.push(...request.prune);
  }

  /** The kept draft if it is a start of the waiting proposals and still holds, and otherwise an empty one. */
  private stillGood(agent: string, waiting: readonly Waiting[]): Kept {
    const [kept, settings] = [this.kept.get(agent), this.parts.settings()];
    const stampOf = kept && this.stamper(agent);
    const isGood =
      kept?.settings === settings &&
      (kept.version ?? this.parts.tables.version) === this.parts.tables.version &&
      kept.draft.parts.every(({ proposal }, at) => proposal.id === waiting[at]?.id) &&
      [...kept.stamps].every(([path, stamp]) => stampOf?.(path) === stamp);
    if (isGood) return kept;
    this.kept.delete(agent);
    return { draft: new Draft(), settings, stamps: new Map() };
  }

  /** A stamp changes with the file at a path, and with whether the agent may see it. It reads none of the bytes. */
  private stamper(agent: string): (path: string) => string {
    const { disk, files } = this.parts;
    let access: Access | undefined;
    return (path) => {
      try {
        access ??= this.parts.accessFor({ agent });
        return `${disk.stampOf(path)} ${files.sees(access, { path, size: 0, text: '', note: EMPTY_NOTE })}`;
      } catch (error) {
        return toGateError(error).message;
      }
    };
  }
}
