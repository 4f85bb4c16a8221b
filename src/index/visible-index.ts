import { append } from '../base/lists';
import { Pacer } from '../base/pace';
import { comparePaths, linkKey, parentOf } from '../base/paths';
import type { Access } from '../policy/access';
import { tagDenial } from '../policy/rights';
import type { Backlink, Entry } from './entry';
import type { Reader } from './reader';
import { CROWD, resolveLink } from './resolve';
import type { EntryObserver, Tables } from './tables';

const KEPT_SIGHTS = 128;

export interface Child {
  path: string;
  /** Absent for a folder. */
  entry?: Entry;
}

/** The index pruned to what one set of rules lets through: a byte for each file, kept current as files change. */
export class VisibleIndex implements Reader, EntryObserver {
  mask: Uint8Array;
  readonly ready: Promise<void>;
  /** What is known of names that many files share, until any file changes. */
  private readonly crowds = new Map<string, { paths: string[]; backlinks?: Map<string | undefined, Backlink[]> }>();

  constructor(
    private readonly tables: Tables,
    private readonly access: Access,
  ) {
    this.mask = new Uint8Array(tables.byId.length + 64);
    tables.observe(this);
    this.ready = this.fill();
  }

  entryChanged(id: number, entry: Entry | undefined): void {
    if (this.crowds.size > 0) this.crowds.clear();
    if (id >= this.mask.length) {
      const grown = new Uint8Array(id * 2);
      grown.set(this.mask);
      this.mask = grown;
    }
    const visible = entry !== undefined && this.access.allows('read', entry.path) && !tagDenial(this.access, entry);
    this.mask[id] = Number(visible);
  }

  /** For an entry that is in the index now. */
  sees(entry: Entry): boolean {
    return this.mask[entry.id] === 1;
  }

  get(path: string): Entry | undefined {
    const entry = this.tables.get(path);
    return entry && this.sees(entry) ? entry : undefined;
  }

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

  /** What lies in `folder` and down to `depth` levels, in path order. A folder shows when it holds a visible file. */
  children(folder: string, depth = 1): Child[] {
    const children: Child[] = [];
    const collect = (parent: string, levels: number): void => {
      const [start, end] = this.tables.range(parent);
      for (let at = start; at < end; at++) {
        const entry = this.tables.sorted[at] as Entry;
        if (!this.sees(entry)) continue;
        const slash = entry.path.indexOf('/', parent.length + 1);
        const path = slash === -1 ? entry.path : entry.path.slice(0, slash);
        children.push(slash === -1 ? { path, entry } : { path });
        if (slash === -1) continue;
        if (levels > 1) collect(path, levels - 1);
        at = this.tables.range(path)[1] - 1;
      }
    };
    collect(folder, depth);
    return children.sort((a, b) => comparePaths(a.path, b.path));
  }

  resolve(target: string, from: string): Entry | undefined {
    const path = resolveLink((key) => this.namesakes(key), target, from);
    return path === undefined ? undefined : this.get(path);
  }

  backlinks(path: string): Backlink[] {
    const key = linkKey(path);
    const namesakes = this.namesakes(key);
    const crowd = this.crowds.get(key);
    const byTarget = crowd?.backlinks ?? this.linksTo(key, namesakes);
    if (crowd) crowd.backlinks = byTarget;
    return (byTarget.get(path) ?? []).toSorted((a, b) =>
      a.source === b.source ? 0 : comparePaths(a.source.path, b.source.path),
    );
  }

  linkedNamesakes(key: string): string[] {
    const byTarget = this.linksTo(key, this.namesakes(key));
    return [...byTarget].flatMap(([path, links]) =>
      path && links.some(({ source }) => source.path !== path) ? path : [],
    );
  }

  /** The visible links to one name, by the file that each leads to. */
  private linksTo(key: string, namesakes: string[]): Map<string | undefined, Backlink[]> {
    const byTarget = new Map<string | undefined, Backlink[]>();
    let [folder, target, path]: [string, string, string?] = ['', ''];
    for (const [source, links] of this.tables.links.linkers(key)) {
      if (!this.sees(source)) continue;
      // Where a link leads depends on its text and its folder alone, and sources mostly come folder by folder.
      const parent = parentOf(source.path);
      if (parent !== folder) [folder, target] = [parent, ''];
      for (const link of links) {
        if (link.target !== target) path = resolveLink(() => namesakes, (target = link.target), source.path);
        append(byTarget, path, { source, link });
      }
    }
    return byTarget;
  }

  private namesakes(key: string): string[] {
    const crowd = this.crowds.get(key);
    if (crowd) return crowd.paths;
    const paths: string[] = [];
    for (const entry of this.tables.links.named(key)) if (this.sees(entry)) paths.push(entry.path);
    if (paths.length > CROWD) this.crowds.set(key, { paths });
    return paths;
  }

  private async fill(): Promise<void> {
    const pacer = new Pacer();
    for (let id = 0; id < this.tables.byId.length; id++) {
      this.entryChanged(id, this.tables.byId[id]);
      if (id % 64 === 0 && pacer.due()) await pacer.pause();
    }
  }
}

/** One sight for each distinct set of read rules, the most recently used ones kept. */
export class VisibleIndexes {
  private readonly kept = new Map<string, VisibleIndex>();

  constructor(private readonly tables: Tables) {}

  of(access: Access): VisibleIndex {
    const sight = this.kept.get(access.viewKey) ?? new VisibleIndex(this.tables, access);
    this.kept.delete(access.viewKey);
    this.kept.set(access.viewKey, sight);
    if (this.kept.size > KEPT_SIGHTS) this.kept.delete(this.kept.keys().next().value as string);
    return sight;
  }
}
