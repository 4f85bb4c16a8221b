import { GateError, toGateError } from '../base/errors';
import type { HostApp } from '../base/host';
import { LIMITS } from '../base/limits';
import { extensionOf } from '../base/paths';
import { NO_PLAN, type Action, type ChangeRef, type FileDiff, type Proposal, type Step } from '../journal/change';
import { diffOf } from '../journal/diff';
import type { Request } from '../journal/proposals';
import { lengthOf } from '../journal/record';
import type { Access } from '../policy/access';
import type { Call } from '../policy/call';
import { OWNER_ACCESS } from '../policy/rights';
import type { Settings } from '../policy/schema';
import { checkAction } from './actions';
import { mustAsk, type Asking, type Pending } from './asking';
import { Edits, type EditsParts } from './edits';
import { proposeRepairs, stageRepairs } from './repairs';
import { stageRequest } from './replay';
import { Transaction, type TransactionParts } from './transaction';
import { stageUndo } from './undo';

/** What a tool says of the change that it staged. */
export interface Staged {
  path?: string;
  revision?: string;
  [fact: string]: unknown;
}

export type Receipt = Staged & { change?: string };

export interface ChangesParts extends TransactionParts, EditsParts {
  asking: Asking;
  app?: HostApp;
  /** Aborts when the vault is no longer served. */
  closing: AbortSignal;
  /** The settings as they are now. */
  settings(): Settings;
  /** Told after anything that may have changed the journal or the proposals. */
  onChange(): void;
}

/** The one entry for changes. An agent's call, an accepted proposal and an undo are each staged as one `Transaction`. */
export class Changes {
  constructor(private readonly parts: ChangesParts) {}

  /** Shows, proposes or makes all that `stage` does for an agent's call. */
  async make(call: Call, dryRun: boolean, stage: (edits: Edits) => Promise<Staged>): Promise<Receipt> {
    const { asking } = this.parts;
    const { operation, trace } = call;
    let proposal: string | undefined;
    const receipt = await this.exclusively(async (): Promise<Receipt> => {
      const transaction = this.begin(call.access, operation.name);
      for (const scope of operation.scopes) transaction.needScope(scope);
      const staged = await stage(new Edits(call, transaction, this.parts));
      const { origin, owed, plan } = transaction;
      for (const step of dryRun ? plan.steps : []) if ('before' in step) trace.seen.add(step.path);
      if (dryRun) return { ...staged, revision: undefined, dry_run: true, diff: diffText(plan.steps) };
      if (plan.steps.length === 0) return staged;
      if (mustAsk(call, origin.scopes)) {
        proposal = trace.proposal = await asking.propose(call, { ...origin, owed }, plan);
        this.parts.onChange();
        return staged;
      }
      await call.confirm();
      const change = await this.commit(transaction);
      const bytes = lengthOf(plan.steps.flatMap((step) => ('after' in step ? [step.after] : [])));
      Object.assign(trace, { acted: true, change, bytes });
      return { ...staged, change };
    });
    if (proposal === undefined) return receipt;
    const answer = await asking.answer(proposal);
    if ('status' in answer) return { path: receipt.path, ...answer };
    return { ...receipt, change: (trace.change = answer.change) };
  }

  /** Makes Obsidian do something, or proposes it. Undefined once it is done. */
  async perform(call: Call, action: Action): Promise<Pending | undefined> {
    const { asking } = this.parts;
    const perform = checkAction(this.parts, call, action);
    const scopes = [...call.operation.scopes];
    if (mustAsk(call, scopes)) {
      const proposal = await asking.propose(call, { scopes, action }, NO_PLAN);
      this.parts.onChange();
      const answer = await asking.answer(proposal);
      return 'status' in answer ? answer : undefined;
    }
    await call.confirm();
    call.trace.acted = true;
    await perform();
    return undefined;
  }

  /** The owner's undo. */
  undo(change: ChangeRef): Promise<void> {
    return this.exclusively(async () => {
      const transaction = this.begin(OWNER_ACCESS, 'undo');
      await stageUndo(transaction, this.parts, change, this.parts.settings().journal);
      // The scopes were the agent's, and the owner needs none.
      transaction.scopes.clear();
      await this.commit(transaction);
    });
  }

  /** @param accessFor The rights that the agent behind a request has now. Throws when it has none. */
  accept(id: string, accessFor: (request: Request) => Access): Promise<void> {
    const { parts } = this;
    return this.exclusively(async () => {
      const request = await parts.proposals.load(id);
      const access = request.kind === 'repair' ? OWNER_ACCESS : accessFor(request);
      const transaction = this.begin(access, request.tool);
      if (request.kind === 'repair') await stageRepairs(transaction, parts.journal, request);
      else await stageRequest(transaction, parts.journal, request);
      if (request.action) await checkAction(parts, { access, settings: parts.settings() }, request.action)();
      this.answer(request, true, transaction.plan.steps.length > 0 ? await this.commit(transaction) : undefined);
    });
  }

  reject(id: string): Promise<void> {
    return this.exclusively(async () => {
      const proposal = this.parts.proposals.list().find((candidate) => candidate.id === id);
      if (!proposal) throw new GateError('not_found', 'That proposal was already answered, or never existed.');
      this.answer(proposal, false);
    });
  }

  /** What accepting a link repair would change now, and the notes that it could not mend. */
  async previewRepairs(request: Request): Promise<{ steps: Step[]; unmendable: FileDiff[] }> {
    const { journal } = this.parts;
    const transaction = this.begin(OWNER_ACCESS, request.tool);
    const unmendable = await journal.locked(() => stageRepairs(transaction, journal, request));
    return { steps: transaction.plan.steps, unmendable };
  }

  private begin(access: Access, tool: string): Transaction {
    return new Transaction(this.parts, access, tool);
  }

  /** Runs `work` alone among all who change this vault, with the owner's unsaved typing on disk first. */
  private exclusively<T>(work: () => Promise<T>): Promise<T> {
    const { journal, closing, app } = this.parts;
    const done = journal.locked(async () => {
      if (closing.aborted) throw new GateError('internal', 'The server is stopping. Nothing was changed.');
      await app?.saveEditors();
      return work();
    });
    return done.catch((error: unknown) => Promise.reject(toGateError(error)));
  }

  /** Records a transaction and makes it on disk, inside `exclusively`. Gives the change's id. */
  private async commit({ origin, plan, owed }: Transaction): Promise<string> {
    const { parts } = this;
    const { app, journal, proposals } = parts;
    const busy = plan.steps.find(({ kind, path }) => kind !== 'create' && app?.isBeingFilledIn(path));
    if (busy) {
      const cause = 'is still being filled in by a template plugin, which may be waiting for the owner';
      throw new GateError('conflict', `${JSON.stringify(busy.asked ?? busy.path)} ${cause}. Try again later.`);
    }
    await parts.hiding.expect(origin.agent, plan.steps);
    // The repairs are stored first, so that no crash can leave a move without them. Without the move they change nothing.
    const repairs = owed.length > 0 ? await proposeRepairs(parts, origin, owed) : undefined;
    const change = await journal.commit(origin, plan, parts.settings().journal).catch((error: unknown) => {
      if (repairs) proposals.remove(repairs);
      throw error;
    });
    for (const { id } of origin.undoes ? proposals.causedBy(origin.undoes) : []) proposals.remove(id);
    // A template plugin may rewrite a new note a moment later, and would erase whatever was added in between.
    const created = plan.steps
      .filter((step) => step.kind === 'create')
      .filter(({ path }) => extensionOf(path) === 'md');
    if (app) await Promise.all(created.map(({ path, after }) => app.settle(path, after.toString())));
    parts.onChange();
    return change.id;
  }

  private answer({ id, kind }: Pick<Proposal, 'id' | 'kind'>, accepted: boolean, change?: string): void {
    this.parts.proposals.remove(id, kind === 'ask' ? { accepted, change } : undefined);
    this.parts.onChange();
  }
}

/** A unified diff of the steps, under the paths that the caller asked for, cut near the page limit. */
function diffText(steps: readonly Step[]): string {
  let text = '';
  for (const step of steps) {
    const path = step.asked ?? step.path;
    if (step.kind === 'move') text += `rename from ${path}\nrename to ${step.to}\n`;
    else {
      const [from, to] = [step.kind === 'create' ? '/dev/null' : path, step.kind === 'delete' ? '/dev/null' : path];
      text += `--- ${from}\n+++ ${to}\n${diffOf(step).diff.replace(/[^\n]$/, '$&\n')}`;
    }
    if (text.length > LIMITS.pageCharacters) {
      return `${text.slice(0, LIMITS.pageCharacters).toWellFormed()}\n(cut short; the change has ${steps.length} steps)`;
    }
  }
  return text;
}
