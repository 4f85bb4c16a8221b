import { LIMITS } from '../base/limits';
import type { Step } from '../journal/change';
import { diffOf } from '../journal/diff';
import { lengthOf } from '../journal/record';
import { awaitOwner, mustAsk, propose } from '../view/asking';
import type { Call } from '../view/call';
import { commit, exclusively } from './commit';
import { Draft } from './draft';
import { Relinker } from './relinker';
import { Transaction } from './transaction';

/** What a tool says of the change that it drafted. */
export interface Staged {
  path?: string;
  revision?: string;
  [fact: string]: unknown;
}

export type Receipt = Staged & { change?: string };

/** Drafts a change under the vault's lock, then shows it, proposes it or makes it. */
export async function runChange(
  call: Call,
  dryRun: boolean,
  stage: (draft: Draft) => Promise<Staged>,
): Promise<Receipt> {
  const { vault, access, operation, trace } = call;
  const { receipt, proposal } = await exclusively<{ receipt: Receipt; proposal?: string }>(vault, async () => {
    const transaction = new Transaction(vault, access);
    const links = new Relinker(transaction);
    for (const scope of operation.scopes) transaction.needScope(scope);
    const staged = await stage(new Draft(call, transaction, links));
    const { plan } = transaction.stage;
    if (dryRun) return { receipt: { ...staged, revision: undefined, dry_run: true, diff: diffText(plan.steps) } };

    const origin = {
      agent: access.agent,
      tool: operation.name,
      scopes: [...transaction.scopes],
      ...transaction.undoing,
    };
    if (mustAsk(call, origin.scopes))
      return { receipt: staged, proposal: await propose(call, { ...origin, owed: links.owed }, plan) };
    call.confirm();
    const { id } = await commit(vault, origin, plan, links.owed);
    Object.assign(trace, {
      acted: true,
      change: id,
      bytes: lengthOf(plan.steps.flatMap((step) => ('after' in step ? [step.after] : []))),
    });
    return { receipt: { ...staged, change: id } };
  });
  if (proposal === undefined) return receipt;
  const answer = await awaitOwner(call, proposal);
  return 'status' in answer
    ? { path: receipt.path, ...answer }
    : { ...receipt, change: (trace.change = answer.change) };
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
