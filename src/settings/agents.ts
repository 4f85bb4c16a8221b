import { GateError, invalidArgument } from '../base/errors';
import { isWithin, normalizePath } from '../base/paths';
import { literalPath, literalPattern } from '../policy/pattern-edit';
import { ANONYMOUS_AGENT, STDIO_AGENT, type Acl } from '../policy/schema';
import { editedAcl, withOnlyHidden } from './acl-edit';
import type { AgentEdit } from './edits';
import { PRESETS, sameItems } from './presets';
import { isDeny, type Stored, type StoredAgent } from './stored';

const RESERVED_IDS = [ANONYMOUS_AGENT, STDIO_AGENT];
const ID_LENGTH = 40;

export function findAgent(stored: Stored, id: string): StoredAgent {
  const agent = stored.agents?.find((candidate) => candidate.id === id);
  if (!agent) throw new GateError('not_found', `There is no agent "${id}". It may have been removed.`);
  return agent;
}

/** Adds an agent that can read nothing until it is given folders. */
export function addAgent(stored: Stored, id: string): StoredAgent {
  const acl = { readPaths: [], writePaths: [], deletePaths: [] };
  const agent = { id, ...structuredClone(PRESETS.read), acl };
  (stored.agents ??= []).push(agent);
  return agent;
}

/** An id that reads like the name, and that neither an agent nor `taken` has. */
export function freeAgentId(stored: Stored, name: string, taken: Iterable<string> = []): string {
  const words = name
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .slice(0, ID_LENGTH)
    .match(/[a-z0-9]+/g);
  const base = words?.join('-') ?? 'agent';
  const ids = [...RESERVED_IDS, ...taken, ...(stored.agents ?? []).map(({ id }) => id)];
  const used = new Set(ids.map((id) => id.toLowerCase()));
  let id = base;
  for (let number = 2; used.has(id); number++) id = `${base}-${number}`;
  return id;
}

export function editAgent(agent: StoredAgent, { name, preset, folders, except, scopes, ask, acl }: AgentEdit): void {
  if (name?.trim() === '') throw invalidArgument('Give the agent a name.');
  if (name !== undefined) agent.name = name.trim();
  if (scopes) agent.scopes = scopes;
  if (ask) agent.ask = ask;
  if (acl) agent.acl = editedAcl(agent.acl, acl);
  if (preset !== undefined) {
    if (!Object.hasOwn(PRESETS, preset)) throw invalidArgument(`There is no preset "${preset}".`);
    Object.assign(agent, structuredClone(PRESETS[preset]));
  }
  if (folders) agent.acl = withFolders(agent, [...new Set(folders.map(normalizePath))]);
  if (except) agent.acl = withOnlyHidden(agent.acl, except, readsAllByDefault(agent));
}

/** Whether an omitted `readPaths` lets this agent read everything. */
export function readsAllByDefault({ id, acl }: StoredAgent): boolean {
  return id !== ANONYMOUS_AGENT && !acl?.strictReadDefault;
}

export function foldersOf(agent: StoredAgent): string[] {
  return foldersIn(agent.acl?.readPaths ?? (readsAllByDefault(agent) ? ['**'] : []));
}

/**
 * Sets all three lists, as an agent could otherwise drop files outside its folders. Denies and wildcards stay, and a
 * write or delete list that the owner made different from the read list is only ever narrowed.
 */
function withFolders(agent: StoredAgent, folders: string[]): Acl {
  const { acl = {} } = agent;
  const earlier = foldersOf(agent);
  const replaced = (list: string[] | undefined, chosen: string[]) => [
    ...chosen.map(literalPattern),
    ...(list ?? []).filter((entry) => isDeny(entry) || literalPath(entry) === undefined),
  ];
  const following = (list: string[] | undefined) => {
    if (!list || sameItems(foldersIn(list), earlier)) return replaced(list, folders);
    const inside = (some: string[], others: string[]) => some.filter((a) => others.some((b) => isWithin(a, b)));
    return replaced(list, [...new Set([...inside(foldersIn(list), folders), ...inside(folders, foldersIn(list))])]);
  };
  return {
    ...acl,
    readPaths: replaced(acl.readPaths, folders),
    writePaths: following(acl.writePaths),
    deletePaths: following(acl.deletePaths),
  };
}

function foldersIn(list: string[]): string[] {
  return list.filter((entry) => !isDeny(entry)).flatMap((entry) => literalPath(entry) ?? []);
}
