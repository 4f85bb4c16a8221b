import { GateError, messageOf } from '../base/errors';
import { Pacer } from '../base/pace';
import type { Changes } from '../changes/changes';
import type { Change, ChangeRef, FileDiff, Proposal, RecoveryNotice, Step } from '../journal/change';
import { diffOf } from '../journal/diff';
import type { Journal } from '../journal/journal';
import { refOf, type Item } from '../journal/ledger';
import type { Notices } from '../journal/notices';
import type { Proposals, Request } from '../journal/proposals';
import { keyOf } from '../journal/steps';
import type { Access } from '../policy/access';
import type { Settings } from '../policy/schema';

type Described = ReturnType<Journal['describe']>;

export interface UndoReport {
  undone: number;
  refused: (ChangeRef & { reason: string })[];
}

interface ReviewParts {
  journal: Journal;
  proposals: Proposals;
  notices: Notices;
  changes: Changes;
  settings: () => Settings;
  /** The rights that the agent behind a request has now. Throws when it has none, or is paused. */
  accessFor: (request: Request) => Access;
  onChange: () => void;
}

/** The owner's side of the journal. Every method also sees what other processes did. Refusals are `GateError`s. */
export class Review {
  private readonly described = new WeakMap<Item, Described>();

  constructor(private readonly parts: ReviewParts) {}

  /** Newest first. */
  changes(): Promise<Described[]> {
    const { journal, settings } = this.parts;
    return journal.locked(async () => {
      journal.expire(settings().journal);
      const pacer = new Pacer();
      const changes: Described[] = [];
      for (const item of [...journal.ledger.items].reverse()) {
        let change = this.described.get(item);
        if (change?.undone !== journal.ledger.isUndone(refOf(item)))
          this.described.set(item, (change = journal.describe(item)));
        changes.push(change);
        if (pacer.due()) await pacer.pause();
      }
      return changes;
    });
  }

  async diff(change: ChangeRef): Promise<FileDiff[]> {
    const { journal } = this.parts;
    const plan = await journal.locked(() => {
      const item = journal.ledger.find(change);
      if (!item) throw new GateError('not_found', 'That change is no longer in the journal.');
      return journal.load(item);
    });
    return diffsOf(plan.steps);
  }

  undo(change: ChangeRef): Promise<void> {
    return this.parts.changes.undo(change);
  }

  /** Undoes, newest first, what `agent` did from `time` on. A change that cannot be undone is left and reported. */
  async undoSince(agent: string, time: number): Promise<UndoReport> {
    const since = (await this.changes()).filter((change) => change.time >= time);
    const own = new Set(since.filter((change) => change.agent === agent).map(keyOf));
    // A change and the agent's own undo of it cancel out.
    const cancelled = (change: Change): boolean => change.undoes !== undefined && own.has(keyOf(change.undoes));
    const result: UndoReport = { undone: 0, refused: [] };
    for (const change of since) {
      if (change.undone || cancelled(change) || !own.has(keyOf(change.cause ?? change))) continue;
      try {
        await this.undo(change);
        result.undone++;
      } catch (error) {
        result.refused.push({ agent: change.agent, id: change.id, reason: messageOf(error) });
      }
    }
    return result;
  }

  /** Oldest first. */
  proposals(): Proposal[] {
    return this.parts.proposals.list();
  }

  async proposalDiff(id: string): Promise<FileDiff[]> {
    const request = await this.parts.proposals.load(id);
    if (request.kind === 'ask') return diffsOf(request.steps);
    const { steps, unmendable } = await this.parts.changes.previewRepairs(request);
    return [...(await diffsOf(steps)), ...unmendable];
  }

  accept(id: string): Promise<void> {
    return this.parts.changes.accept(id, this.parts.accessFor);
  }

  reject(id: string): Promise<void> {
    return this.parts.changes.reject(id);
  }

  notices(): RecoveryNotice[] {
    return this.parts.notices.list();
  }

  dismissNotice(id: string): void {
    this.parts.notices.dismiss(id);
    this.parts.onChange();
  }
}

async function diffsOf(steps: readonly Step[]): Promise<FileDiff[]> {
  const pacer = new Pacer();
  const diffs: FileDiff[] = [];
  for (const step of steps) {
    diffs.push(diffOf(step));
    if (pacer.due()) await pacer.pause();
  }
  return diffs;
}
