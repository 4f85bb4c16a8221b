import type { PathOperation } from '../../base/reason';
import type { Decision } from '../../policy/layer';
import type { FolderLevel } from '../../settings/levels';

export interface FolderNode {
  path: string;
  name: string;
  hasFolders: boolean;
  /** At any depth. */
  files: number;
  /** As the agent's own settings have it. `reach` is what comes of all rules together. */
  level: FolderLevel;
  /** False when it follows its parent. */
  isOwn: boolean;
  reach: Reach;
}

/** How many files an agent can read, and how many of those it can edit, move or delete. */
export interface Reach extends Record<'notes' | 'others', { read: number; change: number }> {
  /** Files that it can delete and move, but not edit. */
  deleteOnly: number;
  /** Whether it can create a note somewhere. */
  adds: boolean;
  /** Whether it can do so where it cannot read. */
  addsUnseen: boolean;
}

export interface Rights {
  reach: Reach;
  asks: Record<'write' | 'delete', boolean>;
  /** The whole vault, and each path with a level of its own. */
  named: NamedLevel[];
}

export interface NamedLevel {
  path: string;
  level: FolderLevel;
  /** Less than `level` where other rules allow less. */
  allowed: FolderLevel;
  /** Nothing in the vault has this path. */
  missing: boolean;
}

/** The most that an agent may do with a file. */
export type Level = 'hidden' | 'read' | 'write' | 'delete';

/** Each file counts once, under its level. */
export type Counts = Record<Level, number>;

export interface PreviewNode {
  path: string;
  name: string;
  type: 'file' | 'folder';
  /** For a folder, the highest level inside it; `hidden` when the agent cannot list it. */
  level: Level;
  /** Folders only. */
  counts?: Counts;
}

export interface Preview {
  counts: Counts;
  warnings: Warning[];
}

export interface Warning {
  kind: 'unmatched' | 'shadowed' | 'skipped' | 'drop-box';
  /** The pattern or path concerned. */
  subject: string;
  /** A whole sentence, which names the subject. */
  message: string;
}

export type Explanation = { path: string; level: Level } & Record<PathOperation, Decision>;

export interface ExposedAttachment {
  path: string;
  /** A few of the hidden notes that embed it. */
  embeddedBy: string[];
}
