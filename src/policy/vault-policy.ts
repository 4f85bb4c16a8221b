import { invalidArgument } from '../base/errors';
import { remember } from '../base/lists';
import { hasDotSegment } from '../base/paths';
import { type Access, createAccess } from './access';
import { Layer } from './layer';
import type { Pattern } from './pattern';
import { type AgentSettings, ANONYMOUS_AGENT, type Settings, STDIO_AGENT } from './schema';
import { intersectScopes } from './scopes';

/** The rights of every caller in one vault, under one reading of the settings. Agent `undefined` is trusted stdio. */
export interface VaultPolicy {
  settings: Settings;
  /** `undefined` for an agent that the settings do not admit. The same arguments give the same object. */
  access(agent: string | undefined, tokenScopes?: readonly string[]): Access | undefined;
  /** Trusted stdio, which has just the vault's own rules, then every agent in the settings, admitted just now or not. */
  callers(): Access[];
  /** The files and folders whose names keep something hidden from one of `callers`. */
  deniedPaths(agent: string): string[];
}

/** `vaultId` picks from `settings.vaults`; without it the root's ACL applies. */
export function vaultPolicy(settings: Settings, vaultId?: string): VaultPolicy {
  const shared = vaultLayers(settings, vaultId);
  const agents = new Map(settings.agents.map((agent) => [agent.id, agent]));
  agents.set(ANONYMOUS_AGENT, anonymous(agents.get(ANONYMOUS_AGENT)));
  agents.set(STDIO_AGENT, { id: STDIO_AGENT, scopes: ['*'], ask: [] });

  const layers = new Map<string, Layer[]>();
  const accesses = new Map<string, Access>();
  const denied = new Map<string, string[]>();
  const layersOf = (id: string) =>
    remember(layers, id, () => [...shared, new Layer('agent', agents.get(id)?.acl ?? {})]);
  const accessOf = (agent: AgentSettings, tokenScopes?: readonly string[]) =>
    remember(accesses, JSON.stringify([agent.id, tokenScopes]), () => {
      const scopes = intersectScopes(agent.scopes, tokenScopes ?? agent.scopes);
      return createAccess({ agent: agent.id, scopes, ask: agent.ask }, layersOf(agent.id));
    });
  let callers: Access[] | undefined;

  return {
    settings,
    access(id, tokenScopes) {
      // Only the absence of an id is trusted, so that no token or argument can name its way to every scope.
      if (id === STDIO_AGENT || (id === ANONYMOUS_AGENT && settings.auth.required)) return undefined;
      const agent = agents.get(id ?? STDIO_AGENT);
      return agent && accessOf(agent, tokenScopes);
    },
    callers: () =>
      (callers ??= [{ id: STDIO_AGENT }, ...settings.agents].map(({ id }) =>
        accessOf(agents.get(id) as AgentSettings),
      )),
    deniedPaths: (id) => remember(denied, id, () => deniedPaths(layersOf(id))),
  };
}

function vaultLayers({ acl, vaults, vaultId: pluginVaultId }: Settings, vaultId: string | undefined): Layer[] {
  const vault = vaults.find(({ id }) => id === vaultId);
  if (!vault && vaultId !== undefined && vaultId !== pluginVaultId) {
    throw invalidArgument(`The settings have no vault with the id ${JSON.stringify(vaultId)}.`);
  }
  if (!vault?.acl) return [new Layer('vault', acl)];
  return [new Layer('root', acl, true), new Layer('vault', vault.acl)];
}

/** Any agent can drop its token and become this one, so it only reads, and only what its own `readPaths` names. */
function anonymous(written: AgentSettings | undefined): AgentSettings {
  return {
    id: ANONYMOUS_AGENT,
    scopes: intersectScopes(written?.scopes ?? ['read:notes'], ['read:*']),
    acl: { ...written?.acl, readOnly: true, strictReadDefault: true },
    ask: [],
  };
}

function deniedPaths(layers: readonly Layer[]): string[] {
  const steps = layers.flatMap((layer) => layer.checks('read')).flatMap((check) => check.steps);
  const paths = steps.filter(({ allowed }) => !allowed).flatMap(({ pattern }) => namedPaths(pattern));
  return [...new Set(paths)].filter((path) => path !== '' && !hasDotSegment(path));
}

/** Each choice's leading names, and the spelling itself when it may well be a name, such as `Why?`. */
function namedPaths({ globs, spelling }: Pattern): string[] {
  const bases = globs.map(({ names, base }) => base || literalName(names));
  return spelling.includes('*') ? bases : [...bases, spelling];
}

/** A choice of `{Diary,Health}` applies at any depth, and so names the root's `Diary` among others. */
function literalName([, name = '', ...rest]: readonly string[]): string {
  return rest.length === 1 && !/[*?]/.test(name) ? name : '';
}
