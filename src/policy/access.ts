import { remember } from '../base/lists';
import { foldCase, hasDotSegment, isWithin } from '../base/paths';
import type { PathOperation } from '../base/reason';
import { type Check, type Decision, type Layer, OPERATIONS } from './layer';
import type { Pattern } from './pattern';
import { covers } from './scopes';

/** One caller's rights in one vault. Immutable, and a function of the settings alone. Paths are normalised. */
export interface Access {
  agent: string;
  scopes: readonly string[];
  readOnly: boolean;
  ask: readonly string[];
  /** Without `#`. */
  hideTags: readonly string[];
  /** Whether any `!` entry, rule or tag hides something. */
  hidesAny: boolean;
  /** Two callers with one key see the same files and folders. */
  viewKey: string;
  /** Readable paths that an allow names literally. */
  namedFolders: readonly string[];
  /** For the agent's eyes, so never a deny. An omitted list restricts nothing. */
  allowedPatterns: Partial<Record<PathOperation, string[]>>;
  holds(scope: string): boolean;
  /** The ACL's answer alone: `readOnly`, `hideTags` and the caller's scopes are separate questions. */
  allows(operation: PathOperation, path: string): boolean;
  /** The same answer, with the deciding rule for the owner. */
  decide(operation: PathOperation, path: string): Decision;
  /** Whether a `!` entry or a rule denies reading `path`. One that is merely outside the allowed folders is not hidden. */
  hides(path: string): boolean;
  /** Whether the caller holds `scope`, and neither a rule nor `defaultScopes` withholds it on `path`. */
  grants(scope: string, path: string): boolean;
}

const DOT_NAME: Decision = { allowed: false, reason: { kind: 'dot-name' } };
const ROOT: Decision = { allowed: true, reason: { kind: 'root' } };
const UNRESTRICTED: Decision = { allowed: true, reason: { kind: 'unrestricted' } };

/** `layers` run from the widest to the caller's own. */
export function createAccess(caller: Pick<Access, 'agent' | 'scopes' | 'ask'>, layers: readonly Layer[]): Access {
  const checksOf = (operation: PathOperation) => layers.flatMap((layer) => layer.checks(operation)).filter(hasSay);
  const checks = { read: checksOf('read'), write: checksOf('write'), delete: checksOf('delete') };
  const scopeChecks = new Map<string, Check[]>();

  const holds = (scope: string) => covers(caller.scopes, scope);
  const check = (operation: PathOperation, path: string) =>
    path === '' && operation === 'read' ? ROOT : runChecks(checks[operation], path);
  const allows = (operation: PathOperation, path: string) => check(operation, path).allowed;
  const decide = (operation: PathOperation, path: string) => {
    const { allowed, reason } = check(operation, path);
    return { allowed, reason };
  };
  const hidingChecks = denialsOf(checks.read);
  const hides = (path: string) => hidingChecks.length > 0 && !runChecks(hidingChecks, path).allowed;
  const grants = (scope: string, path: string) => {
    const ruleChecks = remember(scopeChecks, scope, () => layers.map((layer) => layer.ruleCheck(scope)));
    return holds(scope) && runChecks(ruleChecks, path).allowed;
  };

  const readOnly = layers.some(({ acl }) => acl.readOnly);
  const hideTags = sortedSet(layers.flatMap(({ acl }) => acl.hideTags ?? []).map(bareTag));
  const named = OPERATIONS.flatMap((operation) => checks[operation])
    .flatMap(({ steps }) => steps.filter(({ allowed }) => allowed))
    .flatMap(({ pattern }) => pattern.literal ?? []);
  const namedFolders = sortedSet(named).filter((path) => path !== '' && allows('read', path));
  const readRules = checks.read.map(({ steps, otherwise }) => [
    steps.map(({ pattern, allowed }) => [pattern.text, allowed]),
    otherwise?.allowed,
  ]);
  const usable = (operation: PathOperation) => holds(`${operation}:notes`) && (operation === 'read' || !readOnly);

  return {
    ...caller,
    readOnly,
    hideTags,
    hidesAny: hidingChecks.length + hideTags.length > 0,
    viewKey: JSON.stringify([readRules, hideTags, namedFolders]),
    namedFolders,
    allowedPatterns: Object.fromEntries(
      OPERATIONS.map((operation) => [
        operation,
        usable(operation) ? allowedPatterns(layers, operation, checks[operation]) : [],
      ]),
    ),
    holds,
    allows,
    decide,
    hides,
    grants,
  };
}

/** The first refusal, or else the narrowest layer's reason to allow. */
function runChecks(checks: readonly Check[], path: string): Decision {
  if (hasDotSegment(path)) return DOT_NAME;
  const folded = foldCase(path);
  let decision = UNRESTRICTED;
  for (const { steps, otherwise } of checks) {
    decision = steps.find(({ pattern }) => pattern.matches(path, folded)) ?? otherwise ?? decision;
    if (!decision.allowed) break;
  }
  return decision;
}

/** What these checks deny by name, without what they merely do not allow. */
function denialsOf(checks: readonly Check[]): Check[] {
  return checks.flatMap(({ steps }) => (steps.some(({ allowed }) => !allowed) ? { steps } : []));
}

function hasSay({ steps, otherwise }: Check): boolean {
  return steps.length > 0 || otherwise !== undefined;
}

export function bareTag(tag: string): string {
  return tag.normalize('NFC').replace(/^#|\/$/g, '');
}

function sortedSet(texts: readonly string[]): string[] {
  return [...new Set(texts)].sort();
}

/**
 * The allow entries to show an agent, or `undefined` when no list restricts the operation. They guide and decide
 * nothing. Entries that lie outside another layer's list, or under a `!` or a rule that denies, are left out: they
 * would name hidden places.
 */
function allowedPatterns(
  layers: readonly Layer[],
  operation: PathOperation,
  checks: readonly Check[],
): string[] | undefined {
  const lists = layers.map((layer) => layer.allows(operation)).filter((list) => list !== undefined);
  if (lists.length === 0) return undefined;
  const denies = denialsOf(checks);
  const shown = lists.reduce(overlap).filter(({ base }) => runChecks(denies, base).allowed);
  return [...new Set(shown.map(({ text }) => text))];
}

/** Of each two entries that meet, the narrower. */
function overlap(outer: readonly Pattern[], inner: readonly Pattern[]): readonly Pattern[] {
  return inner.flatMap((own) => {
    if (outer.some(({ base }) => isWithin(own.base, base))) return [own];
    const inside = outer.filter(({ base }) => isWithin(base, own.base));
    return own.literal === undefined && inside.length > 0 ? [own] : inside;
  });
}
