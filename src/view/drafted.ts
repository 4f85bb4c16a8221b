import { ancestorsOf, comparePaths, isWithin } from '../base/paths';
import { StagedLinks } from '../changes/staged-links';
import type { Transaction } from '../changes/transaction';
import type { Entry } from '../index/entry';
import type { FileSource } from '../index/open-file';
import type { Child, VisibleIndex } from '../index/visible-index';
import type { Trace } from '../policy/call';

/**
 * The caller's draft, laid over its files. Each use leaves a mark in the trace, from which the reply says whether it
 * includes the draft, so that no tool can forget to.
 */
export class Drafted {
  constructor(
    /** Starts where the draft ends, under the caller's rights. It is only read, never made. */
    private readonly transaction: Transaction,
    private readonly trace: Trace,
  ) {}

  /** Where to read `path` from. */
  sourceOf(path: string): FileSource {
    const { stage } = this.transaction;
    if (this.mayRead(path) && this.isStaged(stage.realPath(path) ?? path)) this.trace.draft.add('included');
    return stage;
  }

  /** Notes that the answer comes from the index, which lacks the draft. */
  leaveOut(): void {
    this.trace.draft.add('left out');
  }

  async holdsFiles(index: VisibleIndex, folder: string): Promise<boolean> {
    const staged = await this.below(folder);
    if (!staged) return index.holdsFiles(folder);
    const holds = staged.length > 0 || this.keepsFiles(index, folder);
    if (holds !== index.holdsFiles(folder)) this.trace.draft.add('included');
    return holds;
  }

  async children(index: VisibleIndex, folder: string, depth: number): Promise<Child[]> {
    const [listed, staged] = [await index.children(folder, depth), await this.below(folder)];
    if (!staged) return listed;
    this.trace.draft.add('included');
    const { overlay } = this.transaction.stage;
    const touched = new Set([...overlay.keys()].flatMap(ancestorsOf));
    const staying = listed.filter(({ path, entry }) =>
      entry ? !overlay.has(path) : !touched.has(path) || this.keepsFiles(index, path),
    );
    const children = new Map(staying.map((child) => [child.path, child]));
    for (const entry of staged) {
      const way = [...ancestorsOf(entry.path), entry.path].filter((path) => path.length > folder.length);
      for (const path of way.slice(0, depth)) children.set(path, path === entry.path ? { path, entry } : { path });
    }
    return [...children.values()].sort((a, b) => comparePaths(a.path, b.path));
  }

  /** A drop box names a new file after the hidden ones that are there, so its place in the draft must not show. */
  private isStaged(path: string): boolean {
    return this.transaction.stage.overlay.has(path) && this.mayRead(path);
  }

  private mayRead(path: string): boolean {
    return this.transaction.access.allows('read', path);
  }

  private keepsFiles(index: VisibleIndex, folder: string): boolean {
    return index.files(folder).some(({ path }) => !this.transaction.stage.overlay.has(path));
  }

  /** The draft's visible files below a folder. Undefined when it does nothing there. */
  private async below(folder: string): Promise<Entry[] | undefined> {
    const paths = [...this.transaction.stage.overlay.keys()].filter(
      (path) => path !== folder && isWithin(path, folder) && this.mayRead(path),
    );
    if (paths.length === 0) return undefined;
    const links = await StagedLinks.of(this.transaction);
    return paths.flatMap((path) => links.get(path) ?? []).filter((entry) => links.sees(entry));
  }
}
