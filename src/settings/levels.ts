// The level of a folder is no setting of its own. It is read from, and written to, the entries of an agent's ACL that
// name one path. Entries with wildcards are never touched.
import { invalidArgument } from '../base/errors';
import { comparePaths, isWithin } from '../base/paths';
import type { PathOperation } from '../base/reason';
import { createAccess } from '../policy/access';
import { Layer, OPERATIONS } from '../policy/layer';
import { parseEntry, Pattern } from '../policy/pattern';
import { literalPath, literalPattern } from '../policy/pattern-edit';
import type { Acl } from '../policy/schema';
import { covers } from '../policy/scopes';
import { isDeny } from './stored';

export const FOLDER_LEVELS = ['hidden', 'read', 'write'] as const;
export type FolderLevel = (typeof FOLDER_LEVELS)[number];

type Rule = NonNullable<Acl['rules']>[number];
type Lists = Record<PathOperation, string[]>;
type Rights = readonly PathOperation[];

const RIGHTS: Record<FolderLevel, Rights> = { hidden: [], read: ['read'], write: OPERATIONS };

/** A note that no entry names, which therefore has the rights of its folder. */
export function sampleNoteIn(folder: string): string {
  return `${folder}${folder && '/'}\u0001.md`;
}

/** One agent's ACL, seen as a level for each folder. A folder with no level of its own has its parent's. */
export class FolderLevels {
  private readonly lists: Lists;
  private rules: Rule[];
  private allows?: (operation: PathOperation, path: string) => boolean;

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
    return topDown(['', ...entries.flatMap((entry) => literalPath(entry) ?? [])]);
  }

  levelAt(path: string): FolderLevel {
    const rights = this.rightsAt(path);
    return !rights.includes('read') ? 'hidden' : rights.includes('write') ? 'write' : 'read';
  }

  /**
   * The ACL with these levels. `null` makes a folder follow its parent, and every other named path keeps its rights,
   * but only those in `held`: an entry that had no effect for want of a scope does not gain one.
   */
  with(changes: Map<string, FolderLevel | null>, held: Rights = OPERATIONS): Acl {
    const named = this.named();
    const changed = [...changes].filter(
      ([path, level]) =>
        !named.includes(path) || level !== this.levelAt(path) || (level === 'write' && !held.includes('write')),
    );
    const before = new Map(named.map((path) => [path, this.rightsAt(path).filter((right) => held.includes(right))]));
    for (const [path] of changed) this.forget(path);
    const wanted = new Map(this.named().map((path): [string, Rights] => [path, before.get(path) ?? []]));
    for (const [path, level] of changed) if (level !== null || path === '') wanted.set(path, RIGHTS[level ?? 'hidden']);

    for (const path of topDown([...wanted.keys()])) {
      const isChosen = changed.some(([other]) => other === path);
      for (const operation of OPERATIONS) {
        if (wanted.get(path)?.includes(operation)) this.allow(operation, path, isChosen, wanted);
        else this.deny(operation, path, isChosen);
      }
    }
    const { read: readPaths, write: writePaths, delete: deletePaths } = this.lists;
    return { ...this.acl, readPaths, writePaths, deletePaths, rules: this.rules.length > 0 ? this.rules : undefined };
  }

  private rightsAt(path: string): Rights {
    return OPERATIONS.filter((operation) => this.may(operation, path));
  }

  private may(operation: PathOperation, path: string): boolean {
    if (!this.allows) {
      const literal = (list: string[]) => list.filter((entry) => literalPath(entry) !== undefined);
      const layer = new Layer('agent', {
        readPaths: literal(this.lists.read),
        writePaths: literal(this.lists.write),
        deletePaths: literal(this.lists.delete),
        rules: this.rules.filter(({ glob }) => literalPath(glob) !== undefined),
        defaultScopes: this.acl.defaultScopes,
      });
      const access = createAccess({ agent: '', scopes: [], ask: [] }, [layer]);
      this.allows = (...question) => access.allows(...question);
    }
    return this.allows(operation, sampleNoteIn(path));
  }

  private setList(operation: PathOperation, entries: string[]): void {
    this.lists[operation] = entries;
    this.allows = undefined;
  }

  private forget(path: string): void {
    for (const operation of OPERATIONS) {
      const others = this.lists[operation].filter((entry) => !names(parseEntry(entry), path));
      this.setList(operation, others);
    }
    this.rules = this.rules.filter(
      ({ glob, scopes }) => !names(new Pattern(glob, scopes.length ? 'allow' : 'deny'), path),
    );
  }

  private allow(operation: PathOperation, path: string, isChosen: boolean, wanted: Map<string, Rights>): void {
    if (!isChosen && this.may(operation, path)) return;
    // Nothing gets past a `!` entry, so one on a folder above becomes a rule, which a later rule can override.
    for (const list of new Set(['read', operation] as const)) {
      for (const entry of this.lists[list].filter(isDeny)) {
        const pattern = parseEntry(entry);
        if (pattern.literal === undefined || !pattern.matches(sampleNoteIn(path))) continue;
        this.setList(
          list,
          this.lists[list].filter((other) => other !== entry),
        );
        this.setRule(pattern.literal, wanted.get(pattern.literal) ?? []);
      }
    }
    const entries = this.lists[operation];
    if (!entries.some((entry) => !isDeny(entry) && literalPath(entry) === path)) {
      this.setList(operation, [...entries, literalPattern(path)]);
    }
    if (!this.may(operation, path)) this.setRule(path, wanted.get(path) ?? []);
  }

  private deny(operation: PathOperation, path: string, isChosen: boolean): void {
    if (this.may(operation, path)) {
      this.setList(
        operation,
        this.lists[operation].filter((entry) => isDeny(entry) || literalPath(entry) !== path),
      );
    }
    const isOpenToWildcard = () =>
      this.may('read', path) &&
      this.lists[operation].some((entry) => !isDeny(entry) && mayMatchIn(parseEntry(entry), path));
    const needed = this.may(operation, path) || (isChosen && (operation === 'read' || isOpenToWildcard()));
    if (needed && path !== '') this.setList(operation, [...this.lists[operation], `!${literalPattern(path)}`]);
  }

  /** The rule goes after those of the folders above, and so before the owner's others, which keep the last word. */
  private setRule(path: string, rights: Rights): void {
    const own = rights.map((operation) => `${operation}:notes`);
    const scopes =
      rights.length < OPERATIONS.length
        ? own
        : [...new Set([...(this.acl.defaultScopes ?? ['*']), ...(this.acl.defaultScopes ? own : [])])];
    const others = this.rules.filter(({ glob }) => literalPath(glob) !== path);
    const at =
      others.findLastIndex(({ glob }) => literalPath(glob) !== undefined && isWithin(path, literalPath(glob) ?? '')) +
      1;
    const grantsMore = (a: string[], b: string[]) =>
      OPERATIONS.some((each) => covers(a, `${each}:notes`) && !covers(b, `${each}:notes`));
    const clash = others.find(
      (rule, index) =>
        mayMatchIn(parseEntry(rule.glob), path) &&
        (index < at ? grantsMore(scopes, rule.scopes) : grantsMore(rule.scopes, scopes)),
    );
    if (clash) {
      throw invalidArgument(
        `The advanced rule “${clash.glob}” also decides about “${path}”. Change or remove that rule first.`,
      );
    }
    this.rules = others.toSpliced(at, 0, { glob: literalPattern(path), scopes });
    this.allows = undefined;
  }
}

function topDown(paths: string[]): string[] {
  return [...new Set(paths)].sort(comparePaths);
}

function names(pattern: Pattern, path: string): boolean {
  return pattern.literal !== undefined && pattern.spell(pattern.literal) === pattern.spell(path);
}

/** Whether a pattern has a wildcard, and could match something in `folder`. */
function mayMatchIn({ literal, base }: Pattern, folder: string): boolean {
  return literal === undefined && (isWithin(base, folder) || isWithin(folder, base));
}
