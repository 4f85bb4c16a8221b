/** One file operation. Paths are real ones; `asked` is the caller's spelling where that differs. */
export type Step = {
  path: string;
  asked?: string;
  /** `path` as the disk spells it, if not in NFC. */ spelled?: string;
  /** Of the file, so that it can be followed through renames and told from a namesake. */
  identity?: string;
  /** Of the whole file before and after the step. Set on abridged updates. */
  revisions?: { before?: string; after?: string };
} & (
  | {
      kind: 'create';
      after: Buffer;
      mode?: number;
      /** Of the deleted file that this brings back. */ inode?: string;
      /** Set when the caller only meant to add to the note: the text that it started with. */ start?: string;
    }
  | { kind: 'update'; before: Buffer; after: Buffer; /** Set when it is abridged. */ gaps?: Gap[] }
  | { kind: 'delete'; before: Buffer; mode?: number; inode?: string; /** Skips the trash. */ erase?: boolean }
  | {
      kind: 'move';
      to: string;
      toSpelled?: string;
      /** Tells whether the file is still the one that was to move. */ fingerprint?: string;
      /** Tells whether a file holds most of it. */ sketch?: [string, string];
    }
);

/** Unchanged bytes that an abridged update leaves out: where they belong in `before` and in `after`, and how many. */
export type Gap = [beforeAt: number, afterAt: number, length: number, lines: number];

/** Everything that one change does to the disk. */
export interface Plan {
  steps: Step[];
  /** Folders that the steps create. */
  made: string[];
  /** Folders to remove afterwards, if they are empty. */
  prune: string[];
}

/** What the journal knows of a change besides its plan. */
export interface Origin {
  agent: string;
  tool: string;
  /** The scopes that the change needed. */
  scopes: string[];
  undoes?: ChangeRef;
  /** Further changes that the same steps take back. */
  alsoUndoes?: ChangeRef[];
  /** Set when the steps are the reverse of what the agent first did, which decides the rights that they need. */
  mirrored?: boolean;
  /** For a link repair, the move that called for it. */
  cause?: ChangeRef;
}

export const NO_PLAN: Plan = { steps: [], made: [], prune: [] };

export interface Touch {
  kind: Step['kind'];
  path: string;
  to?: string;
  asked?: string;
}

/** A journalled change, without its bytes. `id` counts per agent, so `agent` and `id` together name it. */
export interface Change {
  agent: string;
  id: string;
  time: number;
  tool: string;
  files: Touch[];
  undone: boolean;
  /** The changes that this one undid. */
  undoes?: ChangeRef;
  alsoUndoes?: ChangeRef[];
}

export interface ChangeRef {
  agent: string;
  id: string;
}

export type Action = { kind: 'open'; path: string } | { kind: 'command'; id: string };

/** A change or action that waits for the owner. */
export interface Proposal {
  id: string;
  agent: string;
  time: number;
  /** `ask`: the agent must ask first. `repair`: a link that the agent's move broke and could not mend. */
  kind: 'ask' | 'repair';
  tool: string;
  files: Touch[];
  action?: Action;
  /** Its place among the agent's proposals of one time. */
  number?: number;
  /** Earlier proposals that make or free a name that this one uses. */
  needs?: string[];
}

export interface FileDiff extends Touch {
  /** Unified hunks, with no file header. Empty for a move; a one-line note for binary or very large files. */
  diff: string;
}

/** Something about the journal's work that waits until the owner dismisses it. */
export interface RecoveryNotice {
  id: string;
  time: number;
  message: string;
  /** The note that it is about; empty if none. */
  path: string;
  /** Where bytes were saved for the owner, or the other name of an interrupted move. */
  keptAs?: string;
  /** Where the notice is stored. */
  file: string;
}
