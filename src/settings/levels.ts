// The level of a folder is no setting of its own. It is read from, and written to, the entries of an agent's ACL that
// name one path. Entries with wildcards are never touched.
import { invalidArgument } from '../base/errors';
import { remember } from '../base/lists';
import { comparePaths, foldCase, isWithin, joinPath } from '../base/paths';
import type { PathOperation } from '../base/reason';
import { createAccess } from '../policy/access';
import { Layer, OPERATIONS } from '../policy/layer';
import { isDeny, parseEntry, type Pattern } from '../policy/pattern';
import { literalPattern } from '../policy/pattern-edit';
import type { Acl } from '../policy/schema';
import { covers } from '../policy/scopes';

export const FOLDER_LEVELS = ['hidden', 'read', 'write'] as const;
export type FolderLevel = (typeof FOLDER_LEVELS)[number];

type Rule = NonNullable<Acl['rules']>[number];
type Rights = readonly PathOperation[];

const RIGHTS: Record<FolderLevel, Rights> = { hidden: [], read: ['read'], write: OPERATIONS };

/** A note that no entry names, which therefore has the rights of its folder. */
export function sampleNoteIn(folder: string): string {
  return joinPath(folder, '\u0001.md');
}

/** One agent's ACL, seen as a level for each folder. A folder with no level of its own has its parent's. */
export class FolderLevels {
  private readonly lists: Record<PathOperation, string[]>;
  private rules: Rule[];
  private readonly patterns = new Map<string, Pattern>();

  /**
   * `readsAll` says what an omitted read list allows. An omitted write or delete list is taken to follow the read
   * list, as the agent could otherwise drop files outside its folders.
   */
  constructor(
    private readonly acl: Acl,
    readsAll: boolean,
  ) {
    const read = [...(acl.readPaths ?? (readsAll ? ['**'] : []))];
    const following = (list: string[] | undefined) => [...(list ?? read.filter((entry) => !isDeny(entry)))];
    this.lists = { read, write: following(acl.writePaths), delete: following(acl.deletePaths) };
    this.rules = [...(acl.rules ?? [])];
  }

  /** The root and each path that has a level of its own, parents first. */
  named(): string[] {
    const entries = [...Object.values(this.lists).flat(), ...this.rules.map(({ glob }) => glob)];
    return topDown(['', ...entries.flatMap((entry) => this.pattern(entry).literal ?? [])]);
  }

  levelAt(path: string): FolderLevel {
    return levelOf(this.rightsAt(path));
  }

  /**
   * The ACL with these levels. `null` makes a folder follow its parent, and every other named path keeps its rights,
   * but only those in `held`: an entry that had no effect for want of a scope does not gain one.
   */
  with(changes: Map<string, FolderLevel | null>, held: Rights = OPERATIONS): Acl {
    const before = new Map(this.named().map((path) => [path, this.rightsAt(path).filter((one) => held.includes(one))]));
    const isNew = (path: string, level: FolderLevel | null): boolean => {
      const rights = before.get(path);
      return !rights || levelOf(rights) !== level;
    };
    const changed = new Map([...changes].filter(([path, level]) => isNew(path, level)));
    for (const path of changed.keys()) this.forget(path);
    const wanted = new Map(this.named().map((path): [string, Rights] => [path, before.get(path) ?? []]));
    for (const [path, level] of changed) if (level !== null || path === '') wanted.set(path, RIGHTS[level ?? 'hidden']);

    for (const path of topDown([...wanted.keys()])) {
      for (const operation of OPERATIONS) {
        if (!wanted.get(path)?.includes(operation)) this.deny(operation, path, changed.has(path));
        else if (changed.has(path) || !this.may(operation, path)) this.allow(operation, path, wanted);
      }
    }
    const { read: readPaths, write: writePaths, delete: deletePaths } = this.lists;
    return { ...this.acl, readPaths, writePaths, deletePaths, rules: this.rules.length > 0 ? this.rules : undefined };
  }

  private pattern(entry: string): Pattern {
    return remember(this.patterns, entry, () => parseEntry(entry));
  }

  /** Whether an entry names `path` or a folder above it, in any letter case. */
  private bearsOn(entry: string, path: string): boolean {
    const { literal } = this.pattern(entry);
    return literal !== undefined && isWithin(foldCase(path), foldCase(literal));
  }

  /** Whether an entry has a wildcard, and could match something in `folder`. */
  private reachesInto(entry: string, folder: string): boolean {
    const { literal, base } = this.pattern(entry);
    return literal === undefined && (isWithin(base, folder) || isWithin(folder, base));
  }

  private rightsAt(path: string): Rights {
    return OPERATIONS.filter((operation) => this.may(operation, path));
  }

  /** The policy's own answer, from the entries that name paths. */
  private may(operation: PathOperation, path: string): boolean {
    const bearing = (list: PathOperation) => this.lists[list].filter((entry) => this.bearsOn(entry, path));
    const layer = new Layer('agent', {
      readPaths: bearing('read'),
      [`${operation}Paths`]: bearing(operation),
      rules: this.rules.filter(({ glob }) => this.bearsOn(glob, path)),
      defaultScopes: this.acl.defaultScopes,
    });
    return createAccess({ agent: '', scopes: [], ask: [] }, [layer]).allows(operation, sampleNoteIn(path));
  }

  private remove(list: PathOperation, isUnwanted: (pattern: Pattern) => boolean): void {
    this.lists[list] = this.lists[list].filter((entry) => !isUnwanted(this.pattern(entry)));
  }

  private forget(path: string): void {
    const names = (pattern: Pattern): boolean =>
      pattern.literal !== undefined && pattern.spell(pattern.literal) === pattern.spell(path);
    for (const operation of OPERATIONS) this.remove(operation, names);
    this.rules = this.rules.filter(({ glob, scopes }) => !names(this.pattern(scopes.length > 0 ? glob : `!${glob}`)));
  }

  private allow(operation: PathOperation, path: string, wanted: Map<string, Rights>): void {
    // Nothing gets past a `!` entry, so one on a folder above becomes a rule, which a later rule can override.
    for (const list of new Set(['read', operation] as const)) {
      for (const entry of this.lists[list].filter((other) => isDeny(other) && this.bearsOn(other, path))) {
        const deny = this.pattern(entry);
        this.remove(list, (pattern) => pattern === deny);
        this.setRule(deny.literal ?? '', wanted);
      }
    }
    if (!this.lists[operation].some((entry) => !isDeny(entry) && this.pattern(entry).literal === path)) {
      this.lists[operation].push(literalPattern(path));
    }
    if (!this.may(operation, path)) this.setRule(path, wanted);
  }

  /**
   * Adds a `!` entry if the operation is still allowed. A level that the owner chose gets one anyway, where it hides the
   * folder or where an entry with a wildcard could allow the operation.
   */
  private deny(operation: PathOperation, path: string, isChosen: boolean): void {
    if (this.may(operation, path))
      this.remove(operation, ({ sense, literal }) => sense === 'allow' && literal === path);
    const isOpenToWildcard = (): boolean =>
      this.may('read', path) && this.lists[operation].some((entry) => !isDeny(entry) && this.reachesInto(entry, path));
    const needed = this.may(operation, path) || (isChosen && (operation === 'read' || isOpenToWildcard()));
    if (needed && path !== '') this.lists[operation].push(`!${literalPattern(path)}`);
  }

  /** The rule goes after those of the folders above, and so before the owner's others, which keep the last word. */
  private setRule(path: string, wanted: Map<string, Rights>): void {
    const scopes = scopesFor(wanted.get(path) ?? [], this.acl.defaultScopes);
    const others = this.rules.filter(({ glob }) => this.pattern(glob).literal !== path);
    const at = others.findLastIndex(({ glob }) => this.bearsOn(glob, path)) + 1;
    const widens = (rule: Rule, index: number): boolean =>
      index < at ? grantsMore(scopes, rule.scopes) : grantsMore(rule.scopes, scopes);
    const clash = others.find((rule, index) => this.reachesInto(rule.glob, path) && widens(rule, index));
    if (clash) {
      throw invalidArgument(
        `The advanced rule “${clash.glob}” also decides about “${path}”. Change or remove that rule first.`,
      );
    }
    this.rules = others.toSpliced(at, 0, { glob: literalPattern(path), scopes });
  }
}

function levelOf(rights: Rights): FolderLevel {
  return !rights.includes('read') ? 'hidden' : rights.includes('write') ? 'write' : 'read';
}

/** With every right, a rule caps nothing that the default scopes do not. */
function scopesFor(rights: Rights, defaultScopes: string[] | undefined): string[] {
  const scopes = rights.map((operation) => `${operation}:notes`);
  if (rights.length < OPERATIONS.length) return scopes;
  return defaultScopes ? [...new Set([...defaultScopes, ...scopes])] : ['*'];
}

function grantsMore(scopes: string[], than: string[]): boolean {
  return OPERATIONS.some((operation) => covers(scopes, `${operation}:notes`) && !covers(than, `${operation}:notes`));
}

function topDown(paths: string[]): string[] {
  return [...new Set(paths)].sort(comparePaths);
}
