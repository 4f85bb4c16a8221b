import { Pacer } from '../../base/pace';
import { isNote, nameOf } from '../../base/paths';
import type { PathOperation } from '../../base/reason';
import type { Entry } from '../../index/entry';
import type { Reader } from '../../index/visible-index';
import type { Access } from '../../policy/access';
import { sampleNoteIn } from '../../settings/levels';
import type { Counts, FolderLevel, Level, PreviewNode, Reach } from '../api';
import { blanketDenial, levelOf } from './explain';
import type { Folder, Tree } from './tree';

const LEVELS = ['hidden', 'read', 'write', 'delete'] as const;

/** What one agent may do with each file. Visibility comes from the very reader that answers the agent's `list`. */
export class Survey {
  /** A file that the agent may not read, in a place where it may write. */
  dropBox?: string;
  private readonly counts = new Map<string, Counts>();
  private readonly reaches = new Map<string, Reach>();
  private readonly possible: Record<PathOperation, boolean>;
  private readonly named: Set<string>;

  private constructor(
    private readonly access: Access,
    private readonly reader: Reader,
  ) {
    const possible = (operation: PathOperation) => blanketDenial(access, operation) === undefined;
    this.possible = { read: possible('read'), write: possible('write'), delete: possible('delete') };
    this.named = new Set(access.namedFolders);
  }

  static async take(tree: Tree, access: Access, reader: Reader): Promise<Survey> {
    const survey = new Survey(access, reader);
    const pacer = new Pacer();
    for (const folder of [...tree.values()].reverse()) {
      const counts = noFiles();
      const newNote = sampleNoteIn(folder.path);
      const adds = survey.may('write', newNote);
      const reach = { ...noReach(), adds, addsUnseen: adds && !survey.may('read', newNote) };
      for (const file of folder.files) {
        const level = survey.levelOf(file);
        counts[level]++;
        if (level !== 'hidden')
          addFile(reach, file.path, { write: survey.may('write', file.path), delete: level === 'delete' });
        if (level === 'hidden' && survey.isDropBox(file.path)) survey.dropBox = file.path;
        if (pacer.due()) await pacer.pause();
      }
      for (const child of folder.folders) {
        for (const level of LEVELS) counts[level] += survey.countsIn(child.path)[level];
        addFolder(reach, survey.reachIn(child.path));
      }
      survey.reaches.set(folder.path, reach);
      survey.counts.set(folder.path, counts);
      if (pacer.due()) await pacer.pause();
    }
    return survey;
  }

  countsIn(folder: string): Counts {
    return this.counts.get(folder) ?? noFiles();
  }

  reachIn(folder: string): Reach {
    return this.reaches.get(folder) ?? noReach();
  }

  /** The most that the agent may do at or below a path, with what is there or with a new note. */
  folderLevel(path: string): FolderLevel {
    const { notes, others } = this.reachIn(path);
    const sample = this.reader.get(path) ? path : sampleNoteIn(path);
    if (notes.read + others.read === 0 && !this.may('read', sample)) return 'hidden';
    return notes.change + others.change > 0 || this.may('write', sample) ? 'write' : 'read';
  }

  nodeOf(item: Folder | Entry): PreviewNode {
    const { path } = item;
    if (!('folders' in item)) return { path, name: nameOf(path), type: 'file', level: this.levelOf(item) };
    const counts = this.countsIn(path);
    const highest = LEVELS.findLast((level) => level !== 'hidden' && counts[level] > 0);
    const listed = this.possible.read && this.named.has(path);
    const level = highest ?? levelOf((operation) => (operation === 'read' ? listed : this.may(operation, path)));
    return { path, name: nameOf(path), type: 'folder', level, counts };
  }

  private levelOf({ path }: Entry): Level {
    const visible = this.possible.read && this.reader.get(path) !== undefined;
    return levelOf((operation) => (operation === 'read' ? visible : this.may(operation, path)));
  }

  private may(operation: PathOperation, path: string): boolean {
    return this.possible[operation] && this.access.allows(operation, path);
  }

  private isDropBox(path: string): boolean {
    return this.dropBox === undefined && this.may('write', path) && !this.access.allows('read', path);
  }
}

function noFiles(): Counts {
  return { hidden: 0, read: 0, write: 0, delete: 0 };
}

function noReach(): Reach {
  return {
    notes: { read: 0, change: 0 },
    others: { read: 0, change: 0 },
    deleteOnly: 0,
    adds: false,
    addsUnseen: false,
  };
}

/** Counts a file that the agent can read. */
function addFile(reach: Reach, path: string, may: { write: boolean; delete: boolean }): void {
  const tally = isNote(path) ? reach.notes : reach.others;
  tally.read++;
  if (may.write || may.delete) tally.change++;
  if (may.delete && !may.write) reach.deleteOnly++;
}

function addFolder(reach: Reach, inner: Reach): void {
  for (const kind of ['notes', 'others'] as const) {
    reach[kind].read += inner[kind].read;
    reach[kind].change += inner[kind].change;
  }
  reach.deleteOnly += inner.deleteOnly;
  reach.adds ||= inner.adds;
  reach.addsUnseen ||= inner.addsUnseen;
}
