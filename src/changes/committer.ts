import { GateError, toGateError } from '../base/errors';
import type { HostApp } from '../base/host';
import { extensionOf } from '../base/paths';
import { scheduler } from '../base/scheduler';
import type { Hiding } from '../hiding/hiding';
import { undoneBy } from '../journal/steps';
import { proposeRepairs } from './repairs';
import type { Transaction } from './transaction';
import type { History } from './undo';

export interface CommitterParts extends History {
  hiding: Pick<Hiding, 'expect'>;
  app?: HostApp;
  now: () => number;
  /** Aborts when the vault is no longer served. */
  closing: AbortSignal;
  /** Told after anything that may have changed the journal or the proposals. */
  onChange(): void;
}

/** The one way from staged steps to the disk. */
export class Committer {
  constructor(private readonly parts: CommitterParts) {}

  /** Runs `work` alone among all who change this vault, with the owner's unsaved typing on disk first. */
  exclusively<T>(work: () => Promise<T>): Promise<T> {
    const { journal, closing, app } = this.parts;
    const done = journal.locked(async () => {
      if (closing.aborted) throw new GateError('internal', 'The server is stopping. Nothing was changed.');
      await app?.saveEditors();
      return work();
    });
    return scheduler.during(() => done).catch((error: unknown) => Promise.reject(toGateError(error)));
  }

  /** Records a change and makes it on disk, inside `exclusively`. Gives its id. */
  async commit({ origin, plan, owed }: Pick<Transaction, 'origin' | 'plan' | 'owed'>): Promise<string> {
    const { parts } = this;
    const { app, journal, proposals } = parts;
    const retention = parts.settings().journal;
    const busy = plan.steps.find(({ kind, path }) => kind !== 'create' && app?.isBeingFilledIn(path));
    if (busy) {
      const cause = 'is still being filled in by a template plugin, which may be waiting for the owner';
      throw new GateError('conflict', `${JSON.stringify(busy.asked ?? busy.path)} ${cause}. Try again later.`);
    }
    await parts.hiding.expect(origin.agent, plan.steps);
    await parts.identities.expect(plan.steps);
    // The repairs are stored first, so that no crash can leave a move without them. Without the move they change nothing.
    const repairs = owed.length > 0 ? await proposeRepairs(parts, origin, owed) : undefined;
    const change = await journal.commit(origin, plan, retention).catch((error: unknown) => {
      if (repairs) proposals.remove(repairs);
      throw error;
    });
    // An undo can do without these, so a failure here is not the change's.
    await parts.identities.note(plan.steps, retention.days).catch(() => undefined);
    for (const { id } of undoneBy(origin).flatMap((undone) => proposals.causedBy(undone))) proposals.remove(id);
    // A template plugin may rewrite a new note a moment later, and would erase whatever was added in between.
    const created = plan.steps
      .filter((step) => step.kind === 'create')
      .filter(({ path }) => extensionOf(path) === 'md');
    if (app) await Promise.all(created.map(({ path, after }) => app.settle(path, after.toString())));
    parts.onChange();
    return change.id;
  }
}
