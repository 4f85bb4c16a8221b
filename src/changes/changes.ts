import { LIMITS } from '../base/limits';
import { runPaced, type Steps } from '../base/pace';
import { NO_PLAN, type Action, type ChangeRef, type Step } from '../journal/change';
import { diffOf } from '../journal/diff';
import { lengthOf } from '../journal/record';
import type { Call } from '../policy/call';
import { OWNER_ACCESS } from '../policy/rights';
import { checkAction } from './actions';
import { mustAsk, type Asked, type Asking, type Pending } from './asking';
import type { Committer } from './committer';
import { Draft } from './draft';
import type { Drafts, DraftsParts } from './drafts';
import { Edits, type EditsParts } from './edits';
import { Transaction } from './transaction';
import { stageUndo } from './undo';

/** What a tool says of the change that it staged. */
export interface Staged {
  path?: string;
  revision?: string;
  [fact: string]: unknown;
}

export type Receipt = Staged & { change?: string };

export interface ChangesParts extends DraftsParts, EditsParts {
  asking: Asking;
  committer: Committer;
  drafts: Drafts;
  /** Told of each new proposal. */
  onChange(): void;
}

type Staging = (edits: Edits) => Promise<Staged>;

interface Ready {
  transaction: Transaction;
  receipt: Receipt;
  /** Their text shows in a dry run. */
  templates: string[];
}

/** The entry for an agent's calls and the owner's undo. Each is staged as one `Transaction`. */
export class Changes {
  constructor(private readonly parts: ChangesParts) {}

  /** Shows, proposes or makes all that `stage` does for an agent's call. It may run `stage` twice. */
  async make(call: Call, dryRun: boolean, stage: Staging): Promise<Receipt> {
    const { asking, committer, drafts } = this.parts;
    const result = await committer.exclusively(async (): Promise<{ receipt: Receipt } | Asked> => {
      const draft = call.access.ask.length > 0 ? await drafts.current(call.access.agent) : new Draft();
      const staging = this.stage(call, stage, draft);
      if (dryRun) return { receipt: await this.show(call, await staging) };
      // A repeat may fail on the draft, as its own file is there already.
      await staging.catch(() => undefined);
      const repeated = await asking.repeated(call, draft);
      if (repeated) return repeated;
      const { transaction, receipt } = await staging;
      const { origin, owed, plan } = transaction;
      if (plan.steps.length === 0) return { receipt };
      if (mustAsk(call, origin.scopes) || draft.touches(plan.steps))
        return this.told(await asking.propose(call, draft, { ...origin, owed, receipt }, plan));
      // What needs no asking, and builds on no proposal, is made on the vault as it is.
      return { receipt: await this.commit(call, draft.tip ? await this.stage(call, stage) : await staging) };
    });
    if (!('id' in result)) return result.receipt;
    const answer = await asking.answer(call, result);
    if ('status' in answer) return { ...result.receipt, ...answer };
    return { ...result.receipt, change: (call.trace.change = answer.change) };
  }

  /** Makes Obsidian do something, or proposes it. Undefined once it is done. */
  async perform(call: Call, action: Action): Promise<Pending | undefined> {
    const { asking, committer, drafts } = this.parts;
    const perform = checkAction(this.parts, call, action);
    const scopes = [...call.operation.scopes];
    if (mustAsk(call, scopes)) {
      const asked = await committer.exclusively(async () => {
        const draft = await drafts.current(call.access.agent);
        const repeated = await asking.repeated(call, draft);
        return repeated ?? this.told(await asking.propose(call, draft, { scopes, action }, NO_PLAN));
      });
      const answer = await asking.answer(call, asked);
      return 'status' in answer ? answer : undefined;
    }
    await call.confirm();
    call.trace.acted = true;
    await perform();
    return undefined;
  }

  /** The caller's draft, for reading: a transaction that is never made. Undefined when no file is in it. */
  async draftOf({ access, operation }: Call): Promise<Transaction | undefined> {
    const { tip, plan } = await this.parts.drafts.seenBy(access);
    return plan.steps.length > 0 ? new Transaction(this.parts, access, operation.name, tip) : undefined;
  }

  /** The owner's undo. */
  undo(change: ChangeRef): Promise<void> {
    const { committer } = this.parts;
    return committer.exclusively(async () => {
      const transaction = new Transaction(this.parts, OWNER_ACCESS, 'undo');
      await stageUndo(transaction, this.parts, change);
      // The scopes were the agent's, and the owner needs none.
      transaction.scopes.clear();
      await committer.commit(transaction);
    });
  }

  private async stage(call: Call, stage: Staging, { tip, plan } = new Draft()): Promise<Ready> {
    const { access, operation, trace } = call;
    trace.draft.clear();
    if (plan.steps.length > 0) trace.draft.add('included');
    const transaction = new Transaction(this.parts, access, operation.name, tip);
    for (const scope of operation.scopes) transaction.needScope(scope);
    const edits = new Edits(call, transaction, this.parts);
    return { transaction, receipt: await stage(edits), templates: edits.templatesUsed };
  }

  private async show(
    { operation, trace }: Call,
    { transaction: { plan }, receipt, templates }: Ready,
  ): Promise<Receipt> {
    for (const step of plan.steps) if ('before' in step) trace.seen.add(step.path);
    for (const path of templates) trace.seen.add(path);
    return {
      ...receipt,
      revision: undefined,
      dry_run: true,
      diff: await runPaced(diffText(plan.steps, operation.showsSample)),
    };
  }

  private async commit(call: Call, { transaction, receipt }: Ready): Promise<Receipt> {
    const { steps } = transaction.plan;
    if (steps.length === 0) return receipt;
    await call.confirm();
    const change = await this.parts.committer.commit(transaction);
    const bytes = lengthOf(steps.flatMap((step) => ('after' in step ? [step.after] : [])));
    Object.assign(call.trace, { acted: true, change, bytes });
    return { ...receipt, change };
  }

  private told(asked: Asked): Asked {
    this.parts.onChange();
    return asked;
  }
}

/** A unified diff of the steps, under the paths that the caller asked for, cut near the page limit. */
function* diffText(steps: readonly Step[], isSample = false): Steps<string> {
  let text = '';
  for (const [at, step] of steps.entries()) {
    if (isSample && text.length > LIMITS.sampleCharacters) return `${text}(and ${steps.length - at} more)`;
    const path = step.asked ?? step.path;
    if (step.kind === 'move') text += `rename from ${path}\nrename to ${step.to}\n`;
    else {
      const [from, to] = [step.kind === 'create' ? '/dev/null' : path, step.kind === 'delete' ? '/dev/null' : path];
      text += `--- ${from}\n+++ ${to}\n${(yield* diffOf(step)).diff.replace(/[^\n]$/, '$&\n')}`;
    }
    if (text.length > LIMITS.pageCharacters) {
      return `${text.slice(0, LIMITS.pageCharacters).toWellFormed()}\n(cut short; the change has ${steps.length} steps)`;
    }
  }
  return text;
}
