import { append, firstPassing, withRoom } from '../base/lists';
import { Pacer, runPaced, type Steps } from '../base/pace';
import { comparePaths, linkKey } from '../base/paths';
import type { Backlink, Entry } from './entry';
import { CROWD, LinkResolver } from './resolve';
import { ResolvedLinks, type Targets } from './resolved-links';
import type { EntryObserver, Tables } from './tables';

const KEPT_ANSWERS = 4096;
const FILES_BETWEEN_PAUSES = 256;

type LinksByTarget = Map<string | undefined, Backlink[]>;

/** The index as one caller sees it. No method returns, counts or is swayed by a hidden file. */
export type Reader = Pick<
  VisibleIndex,
  'get' | 'files' | 'named' | 'resolve' | 'backlinks' | 'targetsOf' | 'targetsInSteps' | 'sourcesOf' | 'remembered'
>;

export interface Child {
  path: string;
  /** Absent for a folder. */
  entry?: Entry;
}

/** The index pruned to what one set of rules lets through: a byte for each file, kept current as files change. */
export class VisibleIndex implements EntryObserver {
  mask: Uint8Array;
  readonly ready: Promise<void>;
  /** Dropped when any file changes, like `crowdLinks`. */
  private resolver?: LinkResolver;
  /** The links to each name that many files share. */
  private readonly crowdLinks = new Map<string, LinksByTarget>();
  private readonly answers = { files: new Map<string, unknown>(), names: new Map<string, unknown>() };
  private readonly resolved: ResolvedLinks;

  constructor(
    private readonly tables: Tables,
    private readonly isVisible: (entry: Entry) => boolean,
  ) {
    this.mask = new Uint8Array(tables.byId.length + 64);
    this.resolved = new ResolvedLinks(tables, this);
    tables.observe(this);
    this.ready = this.fill();
  }

  entryChanged(id: number, entry: Entry | undefined, old?: Entry): void {
    const before = old && this.sees(old) ? old : undefined;
    this.resolver = undefined;
    if (this.crowdLinks.size > 0) this.crowdLinks.clear();
    this.mask = withRoom(this.mask, id + 1);
    this.mask[id] = Number(entry !== undefined && this.isVisible(entry));
    const after = entry && this.sees(entry) ? entry : undefined;
    if (before) this.resolved.changed(before);
    if (after) this.resolved.changed(after);
    const { files, names } = this.answers;
    if (files.size > 0 && (before ?? after)) files.clear();
    if (names.size > 0 && namesOf(before) !== namesOf(after)) names.clear();
  }

  /** For an entry that is in the index now. */
  sees(entry: Entry): boolean {
    return this.mask[entry.id] === 1;
  }

  get(path: string): Entry | undefined {
    const entry = this.tables.get(path);
    return entry && this.sees(entry) ? entry : undefined;
  }

  /** Every file below `folder`, at any depth, in path order. */
  files(folder = ''): Entry[] {
    const [start, end] = this.tables.range(folder);
    const files: Entry[] = [];
    for (let at = start; at < end; at++) {
      const entry = this.tables.sorted[at] as Entry;
      if (this.sees(entry)) files.push(entry);
    }
    return files;
  }

  holdsFiles(folder: string): boolean {
    const [start, end] = this.tables.range(folder);
    for (let at = start; at < end; at++) if (this.sees(this.tables.sorted[at] as Entry)) return true;
    return false;
  }

  /**
   * What lies in `folder` and down to `depth` levels, in path order. A folder shows when it holds a visible file. The
   * answer is of the moment of the call, whatever changes during its pauses.
   */
  children(folder: string, depth = 1): Promise<Child[]> {
    const files = this.tables.sorted.slice(...this.tables.range(folder));
    const mask = this.mask.slice();
    return runPaced(childrenAmong(files, ({ id }) => mask[id] === 1, folder, depth));
  }

  /** The files with this `linkKey`, in path order. */
  named(key: string): Entry[] {
    return this.tables.links
      .named(key)
      .filter((entry) => this.sees(entry))
      .sort((a, b) => comparePaths(a.path, b.path));
  }

  /** The file that a link's `target` leads to from the note at `from`. */
  resolve(target: string, from: string): Entry | undefined {
    const path = this.links().resolve(target, from);
    return path === undefined ? undefined : this.get(path);
  }

  /** Links that lead to `path`, by source path and then position. Costs only the links of that name. */
  backlinks(path: string): Backlink[] {
    const key = linkKey(path);
    const byTarget = this.crowdLinks.get(key) ?? this.linksTo(key);
    if (this.links().namesakes(key).length > CROWD) this.crowdLinks.set(key, byTarget);
    return (byTarget.get(path) ?? []).toSorted((a, b) =>
      a.source === b.source ? 0 : comparePaths(a.source.path, b.source.path),
    );
  }

  /** The same list until that may have changed. */
  targetsOf(source: Entry): Targets {
    return this.resolved.targetsOf(source);
  }

  targetsInSteps(source: Entry): Steps<Targets> {
    return this.resolved.targetsInSteps(source);
  }

  /** The files that link to `file`, each once, in path order. */
  sourcesOf(file: Entry): readonly Entry[] {
    return this.resolved.sourcesOf(file);
  }

  /**
   * What `compute` gives, kept until something changes that it depends on. Beside `key`, that may be the visible
   * `files`, or only their `names`: paths and aliases.
   */
  remembered<Answer>(key: string, compute: () => Answer, dependsOn: 'files' | 'names' = 'files'): Answer {
    const answers = this.answers[dependsOn];
    if (answers.size >= KEPT_ANSWERS) answers.clear();
    if (!answers.has(key)) answers.set(key, compute());
    return answers.get(key) as Answer;
  }

  /** The visible links to one name, by the file that each leads to. */
  private linksTo(key: string): LinksByTarget {
    const byTarget: LinksByTarget = new Map();
    const resolver = this.links();
    for (const [source, links] of this.tables.links.linkers(key)) {
      if (!this.sees(source)) continue;
      for (const link of links) append(byTarget, resolver.resolve(link.target, source.path), { source, link });
    }
    return byTarget;
  }

  private links(): LinkResolver {
    return (this.resolver ??= new LinkResolver((key) => {
      const paths: string[] = [];
      for (const entry of this.tables.links.named(key)) if (this.sees(entry)) paths.push(entry.path);
      return paths;
    }));
  }

  private async fill(): Promise<void> {
    const pacer = new Pacer();
    for (let id = 0; id < this.tables.byId.length; id++) {
      this.entryChanged(id, this.tables.byId[id]);
      if (id % 64 === 0 && pacer.due()) await pacer.pause();
    }
  }
}

/** @param files All that lies below `folder`, in path order. */
function* childrenAmong(
  files: readonly Entry[],
  sees: (entry: Entry) => boolean,
  folder: string,
  depth: number,
): Steps<Child[]> {
  const children: Child[] = [];
  let visited = 0;
  function* collect(parent: string, levels: number, start: number, end: number): Steps {
    for (let at = start; at < end; at++) {
      if (++visited % FILES_BETWEEN_PAUSES === 0) yield;
      const entry = files[at] as Entry;
      if (!sees(entry)) continue;
      const slash = entry.path.indexOf('/', parent.length + 1);
      if (slash === -1) {
        children.push({ path: entry.path, entry });
        continue;
      }
      const path = entry.path.slice(0, slash);
      // The folder `a` comes before `a.md`, though its files come after.
      children.splice(
        firstPassing(children, (child) => child.path > path),
        0,
        { path },
      );
      const after = firstPassing(files, (file) => file.path > entry.path && !file.path.startsWith(`${path}/`));
      if (levels > 1) yield* collect(path, levels - 1, at, after);
      at = after - 1;
    }
  }
  yield* collect(folder, depth, 0, files.length);
  return children;
}

function namesOf(entry: Entry | undefined): string {
  return JSON.stringify([entry?.path, entry?.note.aliases]);
}
