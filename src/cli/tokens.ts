import { invalidArgument } from '../base/errors';
import { ANONYMOUS_AGENT } from '../policy/schema';
import { TokenStore } from '../state/tokens';
import { counted, print } from './output';
import { accessOf, pickVault, type Source, type VaultSpec } from './source';

export async function token(source: Source, options: { agent: string; vault?: string; ttl: number }): Promise<void> {
  const vault = pickVault(source, options.vault);
  if (options.agent === ANONYMOUS_AGENT) throw invalidArgument('The anonymous agent is for callers with no token.');
  const { agent, scopes } = accessOf(vault, options.agent);
  print((await withTokens(vault, (tokens) => tokens.issue(agent, scopes, options.ttl))).token);
}

export async function revoke(source: Source, options: { agent: string; vault?: string }): Promise<void> {
  const vaults = options.vault === undefined ? source.vaults() : [pickVault(source, options.vault)];
  let revoked = 0;
  for (const vault of vaults) revoked += await withTokens(vault, (tokens) => tokens.revokeAgent(options.agent));
  // An agent that has left the settings may still have tokens, but a mistyped one must not look revoked.
  if (revoked === 0) accessOf(pickVault(source, options.vault), options.agent);
  print(`Revoked ${counted(revoked, 'token')} of ${options.agent}.`);
}

async function withTokens<Result>(vault: VaultSpec, work: (tokens: TokenStore) => Result | Promise<Result>) {
  const tokens = new TokenStore(vault.stateDir, vault.id, Date.now);
  try {
    return await work(tokens);
  } finally {
    tokens.close();
  }
}
