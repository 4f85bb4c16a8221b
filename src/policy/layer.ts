import type { AclOwner, PathOperation, Reason } from '../base/reason';
import { parseEntry, Pattern } from './pattern';
import type { Acl } from './schema';
import { covers } from './scopes';

export const OPERATIONS = ['read', 'write', 'delete'] as const;

interface PathList {
  /** Absent when the list is omitted and so restricts nothing. */
  allows?: Pattern[];
  denies: Pattern[];
}

interface Rule {
  /** Counted from 1, as the owner sees it. */
  number: number;
  scopes: readonly string[];
  allow: Pattern;
  deny: Pattern;
}

/** An answer, and the reason for it. Built once, so that deciding allocates nothing. */
export interface Decision {
  readonly allowed: boolean;
  readonly reason: Reason;
}

interface Step extends Decision {
  pattern: Pattern;
}

/** Steps are tried in order and the first match decides. */
export interface Check {
  steps: Step[];
  /** Absent when this check has no opinion on paths that no step matches. */
  otherwise?: Decision;
}

/** One `acl` object, compiled. A path is allowed when every check of every layer allows it. */
export class Layer {
  readonly acl: Acl;
  private readonly lists: Record<PathOperation, PathList>;
  private readonly rules: Rule[];

  /** @param deniesOnly For the root's ACL under a vault that has its own: only what it denies still holds. */
  constructor(
    private readonly whose: AclOwner,
    acl: Acl,
    private readonly deniesOnly = false,
  ) {
    this.acl = deniesOnly ? { hideTags: acl.hideTags } : acl;
    const list = (entries: readonly string[] | undefined): PathList => {
      const patterns = entries?.map(parseEntry);
      return {
        allows: deniesOnly ? undefined : patterns?.filter(({ sense }) => sense === 'allow'),
        denies: patterns?.filter(({ sense }) => sense === 'deny') ?? [],
      };
    };
    this.lists = { read: list(acl.readPaths), write: list(acl.writePaths), delete: list(acl.deletePaths) };
    if (this.acl.strictReadDefault) this.lists.read.allows ??= [];
    this.rules = (acl.rules ?? []).map(({ glob, scopes }, index) => ({
      number: index + 1,
      scopes,
      allow: new Pattern(glob, 'allow'),
      deny: new Pattern(glob, 'deny'),
    }));
  }

  /** The entries that allow an operation, unless its list is omitted. */
  allows(operation: PathOperation): readonly Pattern[] | undefined {
    return this.lists[operation].allows;
  }

  /** The `!` entries that bear on an operation. Those of `readPaths` bear on all. */
  private denyCheck(operation: PathOperation): Check {
    const steps = [...new Set(['read', operation] as const)].flatMap((list) =>
      this.lists[list].denies.map((pattern) => this.entryStep(list, pattern, false)),
    );
    return { steps };
  }

  private allowCheck(operation: PathOperation): Check {
    const allows = this.allows(operation);
    if (!allows) return { steps: [] };
    const steps = allows.map((pattern) => this.entryStep(operation, pattern, true));
    const kind = this.acl[`${operation}Paths`] ? 'not-listed' : 'list-omitted';
    const reason: Reason = { kind, whose: this.whose, list: operation };
    return { steps, otherwise: { allowed: false, reason } };
  }

  /** The last matching rule wins. A rule matches as an allow for the scopes it grants, and as a deny for the others. */
  ruleCheck(scope: string): Check {
    const steps = this.rules
      .filter(({ scopes }) => !this.deniesOnly || scopes.length === 0 || covers(scopes, scope))
      .map(({ number, scopes, allow, deny }) => {
        const allowed = covers(scopes, scope);
        const effect = scopes.length === 0 ? 'hides' : allowed ? 'grants' : 'withholds';
        const reason: Reason = { kind: 'rule', whose: this.whose, number, pattern: allow.text, scope, effect };
        return { pattern: allowed ? allow : deny, allowed, reason };
      })
      .reverse();
    const { defaultScopes } = this.acl;
    if (!defaultScopes) return { steps };
    const allowed = covers(defaultScopes, scope);
    const reason: Reason = { kind: 'default-scopes', whose: this.whose, scope, allowed };
    return { steps, otherwise: { allowed, reason } };
  }

  checks(operation: PathOperation): Check[] {
    return [this.denyCheck(operation), this.allowCheck(operation), this.ruleCheck(`${operation}:notes`)];
  }

  private entryStep(list: PathOperation, pattern: Pattern, allowed: boolean): Step {
    return {
      pattern,
      allowed,
      reason: { kind: 'list-entry', whose: this.whose, list, pattern: pattern.text, allowed },
    };
  }
}
