import { GateError } from '../base/errors';
import type { Plan } from '../journal/change';
import type { OwedLinks, Request } from '../journal/proposals';
import { inverse, type Versions } from '../journal/steps';
import { checkAction } from '../view/actions';
import { Relinker } from './relinker';
import { checkRights, replay } from './replay';
import type { Transaction } from './transaction';

/**
 * Stages what an agent asked for, or performs its action, under the rules and plugins of now. Gives the link repairs
 * that the change will leave to the owner.
 */
export async function stageRequest(transaction: Transaction, request: Request & Plan): Promise<OwedLinks> {
  const { vault, access } = transaction;
  const { scopes, undoes, mirrored, action, steps } = request;
  for (const scope of scopes) transaction.needScope(scope);
  if (access.readOnly) throw new GateError('forbidden', 'The vault is read-only for this agent.');
  if (undoes && vault.journal.ledger.isUndone(undoes))
    throw new GateError('conflict', 'That change is already undone.');
  if (action) await checkAction({ vault, access, settings: vault.policy().settings }, action)();
  for (const step of steps) {
    checkRights(transaction, mirrored ? inverse(step) : step, { dropBox: !undoes });
    const { path, before, after }: Versions & { path: string } = step;
    if (after && !undoes && scopes.includes('execute:code')) {
      transaction.checkContent({ path, bytes: after }, before ? [{ path, bytes: before }] : []);
    }
  }
  const links = new Relinker(transaction);
  await links.expect(steps);
  await replay(transaction, steps, { merging: false });
  transaction.stage.plan.prune = request.prune;
  return [...new Map([...links.owed, ...(request.owed ?? [])])];
}
