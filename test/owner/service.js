import fs from 'node:fs';
import path from 'node:path';
import { VaultService } from '../../src/owner/service';
import { onCleanUp, tempFolder, writeFiles } from '../support/folders';
import { RAISED_LIMITS } from '../support/gate';
import { httpClient } from './client';

process.env.VAULT_GATE_STATE = tempFolder();

export const SETTINGS = '.obsidian/plugins/vault-gate/data.json';

export const notes = (...paths) => Object.fromEntries(paths.map((name) => [name, `text of ${name}\n`]));

/** A started service on a real folder. `settings` is an object, or the file's exact content. */
export async function openService({ files, root = tempFolder(files), settings, ...options } = {}) {
  const settingsFile = path.join(root, SETTINGS);
  const save = (content) => {
    const exact = typeof content === 'string' || Buffer.isBuffer(content);
    writeFiles(root, { [SETTINGS]: exact ? content : JSON.stringify({ rateLimits: RAISED_LIMITS, ...content }) });
  };
  if (settings !== undefined) save(settings);

  /** Renames on disk, and gives the events that Obsidian would raise: the folder's, then one for each thing inside. */
  const renameOnDisk = (from, to) => {
    const target = path.join(root, to);
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.renameSync(path.join(root, from), target);
    const inside = fs.statSync(target).isDirectory() ? fs.readdirSync(target, { recursive: true }) : [];
    return ['', ...inside.map((name) => `/${name.replaceAll(path.sep, '/')}`)].map((rest) => [from + rest, to + rest]);
  };
  const rename = (from, to) => renameOnDisk(from, to).forEach((event) => owner.fileRenamed(...event));
  const app = {
    saveEditors: async () => {},
    written: async () => {},
    settle: async () => {},
    isBeingFilledIn: () => false,
    templaterRunsOnNewNotes: () => undefined,
    rename: async (from, to) => (rename(from, to), true),
  };
  const owner = new VaultService({
    root,
    name: 'Notes',
    settingsFile,
    host: { configDir: '.obsidian', app },
    ...options,
  });
  onCleanUp(() => owner.stop());
  await owner.start();

  const connect = async (agent) => {
    const { url, token } = await owner.issueToken(agent, 30);
    return httpClient(url, token);
  };
  const stored = () => JSON.parse(fs.readFileSync(settingsFile, 'utf8'));
  return { owner, root, settingsFile, save, stored, connect, rename, renameOnDisk };
}

/** A service with one agent, `helper`, which holds every scope, and a client for it. */
export async function withHelper({ files, acl, agentAcl, ask, ...options }) {
  const settings = { acl, agents: [{ id: 'helper', scopes: ['*'], acl: agentAcl, ask }] };
  const service = await openService({ files, settings, ...options });
  return { ...service, call: await service.connect('helper') };
}
