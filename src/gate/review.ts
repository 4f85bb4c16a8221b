import type { Audit } from '../audit/audit';
import { notesReport, type NotesQuery, type NotesReport } from '../audit/reports';
import { GateError, messageOf } from '../base/errors';
import { Pacer, runPaced } from '../base/pace';
import type { Answering, AnswerKind } from '../changes/answering';
import type { Changes } from '../changes/changes';
import type { Drafts } from '../changes/drafts';
import { standingSince } from '../changes/undo';
import { withBlankGaps } from '../journal/abridge';
import type { ChangeRef, FileDiff, Proposal, RecoveryNotice, Step, Touch } from '../journal/change';
import { diffOf } from '../journal/diff';
import type { Journal } from '../journal/journal';
import { refOf, type Item } from '../journal/ledger';
import type { Notices } from '../journal/notices';
import type { Proposals } from '../journal/proposals';
import { gravestFirst, keyOf, touchOf, type Versions } from '../journal/steps';
import { differenceOf, type Difference } from '../markdown/merge/difference';
import type { Settings } from '../policy/schema';
import { itemOf, itemsOf, keyOfNet, type DraftItem } from './draft-review';

type Described = ReturnType<Journal['describe']>;

/** A change in the journal, or a waiting proposal by its id. */
export type Work = ChangeRef | string;

export type FileDifference = Touch & Difference;

export interface UndoReport {
  undone: number;
  refused: (ChangeRef & { reason: string })[];
}

interface ReviewParts {
  journal: Journal;
  proposals: Proposals;
  notices: Notices;
  changes: Pick<Changes, 'undo'>;
  drafts: Pick<Drafts, 'of'>;
  answering: Answering;
  audit: Pick<Audit, 'entries'>;
  settings: () => Settings;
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

  /** As unified diffs, deletes and moves first. */
  async diff(work: Work): Promise<FileDiff[]> {
    const { steps, unmendable } = await this.stepsOf(work);
    const pacer = new Pacer();
    const diffs: FileDiff[] = [];
    for (const step of steps) {
      diffs.push(await runPaced(diffOf(step)));
      if (pacer.due()) await pacer.pause();
    }
    return [...diffs, ...unmendable];
  }

  /** The same files as `diff`, each with the function that works out its difference for a person to read. */
  async differences(work: Work): Promise<(() => Promise<FileDifference>)[]> {
    const { steps, unmendable } = await this.stepsOf(work);
    const changed = steps.map((step) => async () => {
      const { path, before, after }: Step & Versions = step.kind === 'update' ? withBlankGaps(step) : step;
      return { ...touchOf(step), ...(await runPaced(differenceOf(path, before, after))) };
    });
    const left = unmendable.map(
      (file) => () => Promise.resolve({ ...touchOf(file), properties: [], lines: [], remark: file.diff }),
    );
    return [...changed, ...left];
  }

  undo(change: ChangeRef): Promise<void> {
    return this.parts.changes.undo(change);
  }

  /** What it takes to undo all that `agent` did from `time` on, newest first, with the link repairs that it caused. */
  async changesSince(agent: string, time: number): Promise<Described[]> {
    return standingSince(await this.changes(), agent, time);
  }

  /** Undoes `changesSince`, or those of them that the owner was `shown`. One that cannot be undone is left and reported. */
  async undoSince(whose: string, time: number, shown?: readonly ChangeRef[]): Promise<UndoReport> {
    const result: UndoReport = { undone: 0, refused: [] };
    const keys = shown && new Set(shown.map(keyOf));
    for (const { agent, id } of await this.changesSince(whose, time)) {
      if (keys && !keys.has(keyOf({ agent, id }))) continue;
      try {
        await this.undo({ agent, id });
        result.undone++;
      } catch (error) {
        result.refused.push({ agent, id, reason: messageOf(error) });
      }
    }
    return result;
  }

  /** Oldest first. */
  proposals(): Proposal[] {
    return this.parts.proposals.list();
  }

  /** An agent's draft by note, merged with the vault as it is now, and then the link repairs that its moves left. */
  async draft(agent: string): Promise<DraftItem[]> {
    const repairs = this.proposals().filter((proposal) => proposal.agent === agent && proposal.kind === 'repair');
    return [...itemsOf(agent, await this.parts.drafts.of(agent)), ...repairs.map(itemOf)];
  }

  /** The net difference of one note of `draft`. It is empty if the note has changed since. */
  async netDifference({ agent, key }: Pick<DraftItem, 'agent' | 'key'>): Promise<Difference> {
    const net = (await this.parts.drafts.of(agent)).netChanges.find((other) => keyOfNet(other) === key);
    return runPaced(differenceOf(net?.now ?? net?.path ?? '', net?.before, net?.after));
  }

  /** The further proposals that must be accepted with these, or that go when these are rejected. */
  alsoReached(ids: readonly string[], verdict: AnswerKind): Promise<Proposal[]> {
    return this.parts.answering.alsoReached(ids, verdict);
  }

  /** Each agent's proposals among these become one change. */
  accept(ids: string | readonly string[]): Promise<void> {
    return this.parts.answering.accept([ids].flat());
  }

  /** Rejects these and what depends on them. The agent is told the `reason`. */
  reject(ids: string | readonly string[], reason?: string): Promise<void> {
    return this.parts.answering.reject([ids].flat(), reason);
  }

  /** Which files the agents read and changed. */
  async notesSeen(query: NotesQuery): Promise<NotesReport> {
    return notesReport(await this.parts.audit.entries(), await this.changes(), query);
  }

  notices(): RecoveryNotice[] {
    return this.parts.notices.list();
  }

  dismissNotice(id: string): void {
    this.parts.notices.dismiss(id);
    this.parts.onChange();
  }

  private async stepsOf(work: Work): Promise<{ steps: Step[]; unmendable: FileDiff[] }> {
    const { journal, proposals, answering } = this.parts;
    const record =
      typeof work === 'string'
        ? await proposals.load(work)
        : await journal.locked(() => {
            const item = journal.ledger.find(work);
            if (!item) throw new GateError('not_found', 'That change is no longer in the journal.');
            return journal.load(item);
          });
    if ('kind' in record && record.kind === 'repair') return answering.previewRepairs(record);
    return { steps: gravestFirst(record.steps), unmendable: [] };
  }
}
