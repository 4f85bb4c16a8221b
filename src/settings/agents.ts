import { GateError, invalidArgument } from '../base/errors';
import { normalizePath } from '../base/paths';
import { isDeny } from '../policy/pattern';
import { ANONYMOUS_AGENT, STDIO_AGENT } from '../policy/schema';
import { covers } from '../policy/scopes';
import { editedAcl } from './acl-edit';
import type { AgentEdit } from './edits';
import { FOLDER_LEVELS, FolderLevels, type FolderLevel } from './levels';
import type { Stored, StoredAgent } from './stored';

const RESERVED_IDS = [ANONYMOUS_AGENT, STDIO_AGENT];
const ID_LENGTH = 40;

const READING = ['read:notes'];
/** What an agent holds while it may write somewhere. It never includes writing code that a plugin would run. */
const CHANGING = ['read:notes', 'write:notes', 'delete:notes', 'bulk:notes', 'execute:open', 'execute:command'];
const ASKED_AT_FIRST = ['bulk', 'execute'];
const CHANGE_FAMILIES = ['write', 'delete'];

export function findAgent(stored: Stored, id: string): StoredAgent {
  const agent = stored.agents?.find((candidate) => candidate.id === id);
  if (!agent) throw new GateError('not_found', `There is no agent "${id}". It may have been removed.`);
  return agent;
}

/** Adds an agent that can read nothing until it is given folders. */
export function addAgent(stored: Stored, id: string): StoredAgent {
  const acl = { readPaths: [], writePaths: [], deletePaths: [] };
  const agent = { id, scopes: [...READING], ask: [...ASKED_AT_FIRST], acl };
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

export function editAgent(agent: StoredAgent, { name, levels, asksFirst, scopes, ask, acl }: AgentEdit): void {
  if (name?.trim() === '') throw invalidArgument('Give the agent a name.');
  if (name !== undefined) agent.name = name.trim();
  if (scopes) agent.scopes = scopes;
  if (ask) agent.ask = ask;
  if (acl) agent.acl = editedAcl(agent.acl, acl);
  if (levels && Object.keys(levels).length > 0) setLevels(agent, levels);
  if (asksFirst !== undefined) {
    const others = (agent.ask ?? []).filter((family) => !CHANGE_FAMILIES.includes(family));
    agent.ask = asksFirst ? [...CHANGE_FAMILIES, ...others] : others;
  }
}

/** Whether an omitted `readPaths` lets this agent read everything. */
export function readsAllByDefault({ id, acl }: StoredAgent): boolean {
  return id !== ANONYMOUS_AGENT && !acl?.strictReadDefault;
}

/** The levels that the agent's own settings give. The vault's rules and patterns with wildcards may allow less. */
export function levelsOf(agent: StoredAgent): { named: string[]; at(path: string): FolderLevel } {
  const levels = new FolderLevels(agent.acl ?? {}, readsAllByDefault(agent));
  const at = (path: string): FolderLevel => {
    const level = levels.levelAt(path);
    return level === 'write' && !holds(agent, 'write') ? 'read' : level;
  };
  return { named: levels.named(), at };
}

function holds({ id, scopes = READING }: StoredAgent, family: string): boolean {
  return covers(id === ANONYMOUS_AGENT ? READING : scopes, `${family}:notes`);
}

/** The scopes follow, so that an agent with nowhere to write is not shown the tools for it. */
function setLevels(agent: StoredAgent, levels: NonNullable<AgentEdit['levels']>): void {
  const changes = new Map(Object.entries(levels).map(([path, level]) => [normalizePath(path), level]));
  const chosen = [...changes.values()];
  if (chosen.some((level) => level !== null && !FOLDER_LEVELS.includes(level)))
    throw invalidArgument('A folder is hidden, read, or read and write.');
  const startsWriting = chosen.includes('write') && !holds(agent, 'write');
  if (startsWriting && agent.id === ANONYMOUS_AGENT) throw invalidArgument('Apps with no token can only read.');

  const acl = startsWriting ? { writePaths: [], deletePaths: [], ...agent.acl } : (agent.acl ?? {});
  agent.acl = new FolderLevels(acl, readsAllByDefault(agent)).with(changes, startsWriting ? ['read'] : undefined);
  const { scopes = READING, ask = [] } = agent;
  const writesNowhere = [...(agent.acl.writePaths ?? []), ...(agent.acl.deletePaths ?? [])].every(isDeny);
  if (startsWriting) {
    agent.scopes = [...new Set([...scopes, ...CHANGING])];
    agent.ask = [...new Set([...ask, ...ASKED_AT_FIRST])];
  } else if (writesNowhere && scopes.toSorted().join() === CHANGING.toSorted().join()) agent.scopes = [...READING];
}
