import { issueToken } from '../owner/agent-admin';
import { TokenStore } from '../state/tokens';
import { counted, print } from './output';
import { accessOf, pickVault, type SettingsSource, type ConfiguredVault } from './settings-source';

export async function token(
  source: SettingsSource,
  options: { agent: string; vault?: string; ttl: number },
): Promise<void> {
  const vault = pickVault(source, options.vault);
  const scopesNow = () => accessOf(vault, options.agent).scopes;
  await endOrphanTokens(source);
  const issued = await withTokens(vault, (tokens) => issueToken(tokens, options.agent, options.ttl, scopesNow));
  print(issued.token);
}

export async function revoke(source: SettingsSource, options: { agent: string; vault?: string }): Promise<void> {
  const vaults = options.vault === undefined ? source.vaults() : [pickVault(source, options.vault)];
  let revoked = 0;
  for (const vault of vaults) revoked += await withTokens(vault, (tokens) => tokens.revokeAgent(options.agent));
  await endOrphanTokens(source);
  // An agent that has left the settings may still have tokens, but a mistyped one must not look revoked.
  if (revoked === 0) accessOf(pickVault(source, options.vault), options.agent);
  print(`Revoked ${counted(revoked, 'token')} of ${options.agent}.`);
}

/** A gate does the same for its own vault whenever it reads the settings. */
async function endOrphanTokens(source: SettingsSource): Promise<void> {
  const { agents } = source.file.settings();
  for (const vault of source.vaults()) await withTokens(vault, (tokens) => tokens.keepAgents(agents));
}

async function withTokens<Result>(vault: ConfiguredVault, work: (tokens: TokenStore) => Result | Promise<Result>) {
  const tokens = new TokenStore(vault.stateDir, vault.id, Date.now);
  try {
    return await work(tokens);
  } finally {
    tokens.close();
  }
}
