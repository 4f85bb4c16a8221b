import { GateError } from '../base/errors';
import { extensionOf } from '../base/paths';
import type { Vault } from '../gate/vault';
import type { ChangeRef, Origin, Plan } from '../journal/change';
import type { OwedLinks } from '../journal/proposals';
import { proposeRepairs } from './repairs';

/** Runs `work` alone among all who change this vault, with the owner's unsaved typing on disk first. */
export function exclusively<T>(vault: Vault, work: () => Promise<T>): Promise<T> {
  return vault.journal.locked(async () => {
    if (vault.closing.signal.aborted) throw new GateError('internal', 'The server is stopping. Nothing was changed.');
    await vault.host?.app?.saveEditors();
    return work();
  });
}

/** The one write path: every tool, undo and accepted proposal ends here, inside `exclusively`. */
export async function commit(vault: Vault, origin: Origin, plan: Plan, owed: OwedLinks): Promise<ChangeRef> {
  const app = vault.host?.app;
  const busy = plan.steps.find(({ kind, path }) => kind !== 'create' && app?.isBeingFilledIn(path));
  if (busy) {
    const cause = 'is still being filled in by a template plugin, which may be waiting for the owner';
    throw new GateError('conflict', `${JSON.stringify(busy.asked ?? busy.path)} ${cause}. Try again later.`);
  }
  // The repairs are stored first, so that no crash can leave a move without them. Without the move they change nothing.
  const repairs = owed.length > 0 ? await proposeRepairs(vault, origin, owed) : undefined;
  const change = await vault.journal.commit(origin, plan, vault.policy().settings.journal).catch((error: unknown) => {
    if (repairs) vault.proposals.settle(repairs);
    throw error;
  });
  for (const { id } of origin.undoes ? vault.proposals.causedBy(origin.undoes) : []) vault.proposals.settle(id);
  // A template plugin may rewrite a new note a moment later, and would erase whatever was added in between.
  const created = plan.steps.filter((step) => step.kind === 'create').filter(({ path }) => extensionOf(path) === 'md');
  if (app) await Promise.all(created.map(({ path, after }) => app.settle(path, after.toString())));
  vault.announce('journal');
  return change;
}
