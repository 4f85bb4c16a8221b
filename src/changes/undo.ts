import { GateError, notFound } from '../base/errors';
import { Pacer } from '../base/pace';
import type { ChangeRef, Step } from '../journal/change';
import type { Journal, Retention } from '../journal/journal';
import type { Proposals } from '../journal/proposals';
import { inverse } from '../journal/steps';
import { Relinker } from './relinker';
import { checkRights, refuseHiddenVersion, replay } from './replay';
import type { Transaction } from './transaction';

export interface History {
  journal: Journal;
  proposals: Proposals;
}

/** Stages the reverse of a change, and gives the first path that it had touched. */
export async function stageUndo(
  transaction: Transaction,
  { journal, proposals }: History,
  change: ChangeRef,
  retention: Retention,
  revision?: string,
): Promise<string> {
  journal.expire(retention);
  const item = journal.ledger.find(change);
  if (!item) {
    const message = `No change ${JSON.stringify(change.id)} is among those of the last ${retention.days} days. history lists them.`;
    throw new GateError('not_found', message);
  }
  if (journal.ledger.isUndone(change)) throw new GateError('conflict', `Change ${change.id} is already undone.`);
  const record = await journal.load(item);
  const steps = record.steps.map(inverse).reverse();
  for (const scope of record.scopes) transaction.needScope(scope);
  for (const step of record.mirrored ? steps : record.steps) checkRights(transaction, step, { dropBox: false });
  if (transaction.access.hideTags.length > 0) await refuseHiddenVersions(transaction, steps);
  const [first] = record.steps;
  if (revision !== undefined && first) {
    const path = first.kind === 'move' ? first.to : (first.asked ?? first.path);
    const found = transaction.find(path);
    if (!('opened' in found)) throw notFound(path, found.denial);
    found.opened.requireRevision(revision);
  }

  // Links to the new name that arose since, or that the owner repaired, would break. Unrepaired ones come right again.
  const unrepaired = proposals.causedBy(change).flatMap(({ files }) => files.map(({ path }) => path));
  await new Relinker(transaction).expect(steps, unrepaired);
  await replay(transaction, steps, { merging: true });
  transaction.stage.plan.prune = record.made;
  transaction.follows = { undoes: change, mirrored: !record.mirrored };
  return first?.asked ?? first?.path ?? '';
}

/** An abridged update is judged later, when the whole note is known. */
async function refuseHiddenVersions(transaction: Transaction, steps: readonly Step[]): Promise<void> {
  const pacer = new Pacer();
  for (const step of steps) {
    if (step.kind === 'create' || (step.kind === 'update' && !step.gaps)) refuseHiddenVersion(transaction, step);
    if (pacer.due()) await pacer.pause();
  }
}
