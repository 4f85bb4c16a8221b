import { foldCase, hasDotSegment } from '../base/paths';
import { allowedPatterns } from './allowed-patterns';
import { type Check, type Decision, type Layer, OPERATIONS, type PathOperation } from './layer';
import { covers } from './scopes';

export type { Decision, PathOperation } from './layer';

/** One caller's rights in one vault. Immutable, and a function of the settings alone. Paths are normalised. */
export interface Access {
  agent: string;
  scopes: readonly string[];
  readOnly: boolean;
  ask: readonly string[];
  /** Without `#`. */
  hideTags: readonly string[];
  /** Two callers with one key see the same files and folders. */
  viewKey: string;
  /** Readable paths that an allow names literally. */
  namedFolders: readonly string[];
  /** For the agent's eyes, so never a deny. An omitted list restricts nothing. */
  allowedPatterns: Partial<Record<PathOperation, string[]>>;
  holds(scope: string): boolean;
  /** The ACL's answer alone: `readOnly`, `hideTags` and the caller's scopes are separate questions. */
  allows(operation: PathOperation, path: string): boolean;
  /** The same answer, with the deciding rule in words for the owner. */
  decide(operation: PathOperation, path: string): Decision;
  /** Whether the caller holds `scope`, and neither a rule nor `defaultScopes` withholds it on `path`. */
  grants(scope: string, path: string): boolean;
}

const DOT_NAME: Decision = { allowed: false, reason: 'names that start with a dot are always denied' };
const ROOT: Decision = { allowed: true, reason: 'the vault root always lists' };
const UNRESTRICTED: Decision = { allowed: true, reason: 'no rule restricts it' };

/** `layers` run from the widest to the caller's own. */
export function createAccess(caller: Pick<Access, 'agent' | 'scopes' | 'ask'>, layers: readonly Layer[]): Access {
  const checksOf = (operation: PathOperation) => layers.flatMap((layer) => layer.checks(operation)).filter(hasSay);
  const checks = { read: checksOf('read'), write: checksOf('write'), delete: checksOf('delete') };
  const scopeChecks = new Map<string, Check[]>();

  const holds = (scope: string) => covers(caller.scopes, scope);
  const settle = (operation: PathOperation, path: string) =>
    path === '' && operation === 'read' ? ROOT : runChecks(checks[operation], path);
  const allows = (operation: PathOperation, path: string) => settle(operation, path).allowed;
  const decide = (operation: PathOperation, path: string) => {
    const { allowed, reason } = settle(operation, path);
    return { allowed, reason };
  };
  const grants = (scope: string, path: string) => {
    const ruleChecks = scopeChecks.get(scope) ?? layers.map((layer) => layer.ruleCheck(scope));
    scopeChecks.set(scope, ruleChecks);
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
    viewKey: JSON.stringify([readRules, hideTags, namedFolders]),
    namedFolders,
    allowedPatterns: Object.fromEntries(
      OPERATIONS.map((operation) => [operation, usable(operation) ? allowedPatterns(layers, operation) : []]),
    ),
    holds,
    allows,
    decide,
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

function hasSay({ steps, otherwise }: Check): boolean {
  return steps.length > 0 || otherwise !== undefined;
}

function bareTag(tag: string): string {
  return tag.normalize('NFC').replace(/^#|\/$/g, '');
}

function sortedSet(texts: readonly string[]): string[] {
  return [...new Set(texts)].sort();
}
