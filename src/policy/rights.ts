import { GateError } from '../base/errors';
import { LIMITS } from '../base/limits';
import { extensionOf, hasDotSegment, isNote } from '../base/paths';
import type { Entry } from '../index/entry';
import { OWNER } from '../journal/change';
import { carriesTag } from '../markdown/tags';
import type { Access } from './access';

export type FileOperation = 'read' | 'write' | 'delete';

/** The owner's own rights: the whole vault, but no dot folder. */
export const OWNER_ACCESS: Access = {
  agent: OWNER,
  scopes: ['*'],
  readOnly: false,
  ask: [],
  hideTags: [],
  viewKey: OWNER,
  namedFolders: [],
  allowedPatterns: {},
  holds: () => true,
  grants: () => true,
  allows: (_operation, path) => !hasDotSegment(path),
  decide: (_operation, path) => ({ allowed: !hasDotSegment(path), reason: 'dot folders are never served' }),
};

/** Why `hideTags` hides this file, if it does. A note whose tags cannot be made out is hidden. */
export function tagDenial(access: Access, entry: Pick<Entry, 'path' | 'size' | 'text' | 'note'>): string | undefined {
  if (access.hideTags.length === 0 || !isNote(entry.path)) return undefined;
  const brokenCanvas = extensionOf(entry.path) === 'canvas' && entry.note.propertiesError !== undefined;
  if (entry.size > LIMITS.noteBytes || brokenCanvas || entry.text.includes('\0')) {
    return 'hideTags is set, and the tags of this file cannot be read';
  }
  const tag = carriesTag(entry.text, entry.note, access.hideTags);
  return tag === undefined ? undefined : `hideTags holds ${JSON.stringify(tag)}`;
}

export function aclDenied(operation: string, path: string, denial: string): GateError {
  const message = `You may not ${operation} ${JSON.stringify(path)}. vault_info lists the paths that you may change.`;
  return Object.assign(new GateError('acl_denied', message, { path }), { denial });
}

export function requireScope(access: Access, scope: string, why = ''): void {
  if (access.holds(scope)) return;
  throw new GateError('forbidden', `missing required scope: ${scope}${why}. Ask the vault's owner for it.`);
}

/** Without `read:notes` nothing is readable, whatever the ACL says: a diff or an error could tell what a file holds. */
export function withReadScope(access: Access): Access {
  if (access.holds('read:notes')) return access;
  const refusal = { allowed: false, reason: 'the agent lacks read:notes' };
  const decide: Access['decide'] = (operation, path) =>
    operation === 'read' ? refusal : access.decide(operation, path);
  return {
    ...access,
    viewKey: '',
    namedFolders: [],
    decide,
    allows: (operation, path) => decide(operation, path).allowed,
  };
}
