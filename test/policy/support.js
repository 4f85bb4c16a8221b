import { parseSettings } from '../../src/settings/parse';
import { vaultPolicy } from '../../src/policy/vault-policy';

export const settingsOf = (settings) => parseSettings(JSON.stringify(settings));
export const policyOf = (settings, vaultId) => vaultPolicy(settingsOf(settings), vaultId);

/** The rights of an agent with every scope, under the vault's `acl` and its own. */
export const accessOf = (acl, own) => policyOf({ acl, agents: [{ id: 'a', scopes: ['*'], acl: own }] }).access('a');

/** Such as `rw-`. */
export const rights = (access, path) =>
  ['read', 'write', 'delete'].map((operation) => (access.allows(operation, path) ? operation[0] : '-')).join('');
