import path from 'node:path';
import { Gate } from '../../src/gate/gate';
import { parseSettings } from '../../src/settings/parse';
import { vaultPolicy } from '../../src/policy/vault-policy';
import { sharedModelsDir } from '../../src/state/location';
import { onCleanUp, tempFolder } from './folders';

/** Holds the default model once `vault-gate model` has run. */
export const MODELS = sharedModelsDir();

const plenty = { perMinute: 1e9, burst: 1e9 };
export const RAISED_LIMITS = Object.fromEntries(
  ['read', 'write', 'delete', 'bulk', 'execute', 'admin'].map((tier) => [tier, plenty]),
);

/**
 * A gate on a real folder, with rate tiers raised and one agent, `helper`, that holds every scope.
 * `settings` are merged over that; `configure` replaces them while it runs.
 */
export function openGate({ files, root = tempFolder(files), stateDir, settings, ...options } = {}) {
  let policy;
  const configure = (changed) => {
    const base = { rateLimits: RAISED_LIMITS, agents: [{ id: 'helper', scopes: ['*'] }] };
    policy = vaultPolicy(parseSettings(JSON.stringify({ ...base, ...changed })));
  };
  configure(settings);
  stateDir ??= path.join(tempFolder(), 'state');
  const openModel = async (...args) => {
    const { modelOpener } = await import('../../src/embedding/model');
    return modelOpener({ stateDir, base: root, models: [MODELS], downloadCommand: 'vault-gate model' })(...args);
  };
  const gate = new Gate({
    id: 'vault',
    name: 'Vault',
    root,
    stateDir,
    openModel,
    loadPolicy: () => policy,
    ...options,
  });
  onCleanUp(() => gate.close());

  /** Calls a tool. Gives its JSON, which is `{code, message}` for an error, plus `text` or `image` when present. */
  const call = async (tool, args = {}, agent = 'helper') => {
    const { json, text, image } = await gate.call(gate.localCaller(agent), tool, args);
    return { ...json, ...(text !== undefined && { text }), ...(image && { image }) };
  };
  return { gate, root, stateDir, call, configure };
}
