import { GateError } from '../base/errors';
import { LIMITS } from '../base/limits';
import { extensionOf, isNote } from '../base/paths';
import type { Reason } from '../base/reason';
import { hidingTagOf } from '../markdown/hidden-tags';
import type { Note } from '../markdown/note';
import { bareTag, createAccess, type Access } from './access';
import { OWNER, type Settings } from './schema';

/** The owner's own rights: the whole vault, but no dot folder. */
export const OWNER_ACCESS = createAccess({ agent: OWNER, scopes: ['*'], ask: [] }, []);

/** What the rules need to know of one version of a file. */
export interface Judged {
  path: string;
  size: number;
  text: string;
  note: Note;
}

/** Why `hideTags` hides this file, if it does. A note whose tags cannot be made out is hidden. */
export function tagDenial({ hideTags }: Pick<Access, 'hideTags'>, file: Judged): Reason | undefined {
  if (hideTags.length === 0 || !isNote(file.path)) return undefined;
  const brokenCanvas = extensionOf(file.path) === 'canvas' && file.note.propertiesError !== undefined;
  if (file.size > LIMITS.noteBytes || brokenCanvas || file.text.includes('\0')) return { kind: 'tags-unknown' };
  const tag = hidingTagOf(file, hideTags);
  return tag === undefined ? undefined : { kind: 'tag', tag };
}

/** The tags that hide notes from any agent. */
export function hidingTags({ acl, vaults, agents }: Settings): string[] {
  const tags = [{ acl }, ...vaults, ...agents].flatMap((holder) => holder.acl?.hideTags ?? []);
  return [...new Set(tags.map(bareTag))];
}

export function aclDenied(operation: string, path: string, denial: Reason): GateError {
  const message = `You may not ${operation} ${JSON.stringify(path)}. vault_info lists the paths that you may change.`;
  return Object.assign(new GateError('acl_denied', message, { path }), { denial });
}

export class MissingScope extends GateError {}

export function requireScope(access: Access, scope: string, why = ''): void {
  if (access.holds(scope)) return;
  const error = new MissingScope('forbidden', `missing required scope: ${scope}${why}. Ask the vault's owner for it.`);
  throw Object.assign(error, { denial: { kind: 'scope-missing', scope } });
}

/** Without `read:notes` nothing is readable, whatever the ACL says: a diff or an error could tell what a file holds. */
export function withReadScope(access: Access): Access {
  if (access.holds('read:notes')) return access;
  const refusal = { allowed: false, reason: { kind: 'scope-missing', scope: 'read:notes' } } as const;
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
