import { append } from '../base/lists';
import { mapInSteps, runAtOnce, type Steps } from '../base/pace';
import { comparePaths, linkKey } from '../base/paths';
import type { Entry } from './entry';
import { linksByKey } from './link-table';
import type { Tables } from './tables';

/** For each of a note's links, in order, the file that it leads to. */
export type Targets = readonly (Entry | undefined)[];

const NONE: readonly Entry[] = [];

/** The part of a visible index that decides where links lead. */
interface Resolving {
  sees(entry: Entry): boolean;
  resolve(target: string, from: string): Entry | undefined;
}

/**
 * Where links lead among the files that one set of rules lets through. Each answer is worked out on first use, and kept
 * until a file changes that could sway it: one of the name in question, or one that links to that name.
 */
export class ResolvedLinks {
  /** Both by entry id. */
  private readonly targets: (Targets | undefined)[] = [];
  private readonly sources: (readonly Entry[] | undefined)[] = [];
  /** The `linkKey`s of the files that changed since the last answer, and of the links in them. */
  private readonly changedNames = new Set<string>();
  private readonly changedLinks = new Set<string>();
  private changes = 0;

  constructor(
    private readonly tables: Tables,
    private readonly index: Resolving,
  ) {}

  /** To be told of both the old and the new version of a visible file. */
  changed({ id, path, note }: Entry): void {
    if (this.targets.length === 0) return;
    this.changes++;
    if (id < this.targets.length) this.targets[id] = this.sources[id] = undefined;
    this.changedNames.add(linkKey(path));
    for (const key of linksByKey(note).keys()) this.changedLinks.add(key);
  }

  targetsOf(source: Entry): Targets {
    return this.keptTargets(source) ?? runAtOnce(this.targetsInSteps(source));
  }

  *targetsInSteps(source: Entry): Steps<Targets> {
    const kept = this.keptTargets(source);
    if (kept) return kept;
    const { changes } = this;
    const targets = yield* mapInSteps(source.note.links, ({ target }) =>
      target === '' ? source : this.index.resolve(target, source.path),
    );
    // A file that changed during a pause may have outdated the first of them.
    if (this.changes === changes && this.refresh(source)) this.targets[source.id] = targets;
    return targets;
  }

  /** The files that link to `file`, each once, in path order. */
  sourcesOf(file: Entry): readonly Entry[] {
    const current = this.tables.byId[file.id] === file ? file : this.tables.get(file.path);
    if (!current || !this.refresh(current)) return NONE;
    if (!this.sources[current.id]) this.findSources(linkKey(current.path));
    return this.sources[current.id] ?? NONE;
  }

  private keptTargets(source: Entry): Targets | undefined {
    return this.refresh(source) ? this.targets[source.id] : undefined;
  }

  /** For all the files of one name at once, as a vault may have an `index.md` in every folder. */
  private findSources(key: string): void {
    const byTarget = new Map<Entry | undefined, Entry[]>();
    for (const [source, links] of this.tables.links.linkers(key)) {
      if (!this.index.sees(source)) continue;
      for (const link of links) {
        const target = this.index.resolve(link.target, source.path);
        if (byTarget.get(target)?.at(-1) !== source) append(byTarget, target, source);
      }
    }
    for (const file of this.tables.links.named(key)) {
      this.sources[file.id] = byTarget.get(file)?.toSorted((a, b) => comparePaths(a.path, b.path)) ?? NONE;
    }
  }

  /** Drops what changes have outdated. Tells whether `entry` is a visible file as it is now. */
  private refresh(entry: Entry): boolean {
    const { links, byId } = this.tables;
    while (this.targets.length < byId.length) {
      this.targets.push(undefined);
      this.sources.push(undefined);
    }
    if (this.changedNames.size > 0) {
      for (const key of this.changedNames) for (const { id } of links.linkers(key).keys()) this.targets[id] = undefined;
      for (const key of [...this.changedNames, ...this.changedLinks]) {
        for (const { id } of links.named(key)) this.sources[id] = undefined;
      }
      this.changedNames.clear();
      this.changedLinks.clear();
    }
    return byId[entry.id] === entry && this.index.sees(entry);
  }
}
