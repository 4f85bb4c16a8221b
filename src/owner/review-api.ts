import type { AuditEntry } from '../audit/entry';
import type { NoteActivity, NotesQuery, NotesReport } from '../audit/reports';
import type { AnswerKind } from '../changes/answering';
import type { DraftItem } from '../gate/draft-review';
import type { FileDifference, UndoReport, Work } from '../gate/review';
import type { Change, ChangeRef, Proposal, Touch } from '../journal/change';
import type { Difference } from '../markdown/merge/difference';

export type { Problem } from '../gate/draft-review';
export type { Touch } from '../journal/change';
export type { Piece, Row } from '../markdown/merge/difference';
export type { AuditEntry, Difference, FileDifference, NoteActivity, AnswerKind, Work };

export interface PageRequest {
  offset?: number;
  /** 100 unless given. */
  limit?: number;
}

export interface Page<Item> {
  items: Item[];
  total: number;
}

/** `files` holds the first few of `fileCount`, deletes and moves first. */
export type Abridged<Item> = Item & { fileCount: number; kinds: Partial<Record<Touch['kind'], number>> };
export type ChangeSummary = Abridged<Change>;
export type ProposalSummary = Abridged<Proposal>;
export type DraftSummary = Abridged<DraftItem>;

export type NotesSeen = Page<NoteActivity> & Omit<NotesReport, 'notes'>;

/** The part of `Owner` that looks at what agents did, answers their proposals and takes changes back. */
export interface OwnerReview {
  /** Newest first. A run of the same refusal is one entry, and a proposal has the outcome that it was given. */
  activity(query?: PageRequest & { agent?: string; refusedOnly?: boolean }): Promise<Page<AuditEntry>>;
  /** The files that agents read or changed, or only the one at `path`. The latest first. */
  notesSeen(query: PageRequest & NotesQuery): Promise<NotesSeen>;
  /** Newest first. */
  changes(query?: PageRequest & { agent?: string }): Promise<Page<ChangeSummary>>;
  /** The files of a change or proposal, deletes and moves first. */
  differences(work: Work, page: PageRequest): Promise<Page<FileDifference>>;
  undo(change: ChangeRef): Promise<void>;
  /** What `undoSince` would undo, newest first. */
  changesSince(agent: string, time: number): Promise<ChangeSummary[]>;
  /** Undoes only those that were `shown`, if that is given. */
  undoSince(agent: string, time: number, shown?: ChangeRef[]): Promise<UndoReport>;

  /** All of an agent that waits, by note. */
  draft(agent: string): Promise<DraftSummary[]>;
  netDifference(item: Pick<DraftItem, 'agent' | 'key'>): Promise<Difference>;
  /** The ids of the further proposals that must be accepted with these, or that go when these are rejected. */
  alsoReached(ids: string[], answer: AnswerKind): Promise<string[]>;
  /** One agent's proposals become one change. */
  acceptProposals(ids: string[]): Promise<void>;
  /** What depends on them goes too. The agent is told the `reason`. */
  rejectProposals(ids: string[], reason?: string): Promise<void>;
}
