import * as z from 'zod';
import { isSameVersion, type Version } from '../index/entry';
import { STDIO_AGENT } from '../policy/schema';
import { fingerprintSchema } from './fingerprint';

/** Trusted stdio has just the vault's own rules, so what is hidden from it is hidden from every agent. */
export const EVERYONE = STDIO_AGENT;

const agents = z.array(z.string());

const holdSchema = z.object({
  agents,
  /** The hidden path that the file seems to come from. Its own path, when it is the rules that moved. */
  from: z.string(),
  /** Present when the folder `to` is held as a whole, in place of the hidden `from`. */
  folder: z.object({ from: z.string(), to: z.string() }).optional(),
});

export const recordSchema = z.object({
  path: z.string(),
  size: z.number(),
  mtime: z.number(),
  changed: z.number(),
  /** Absent until the file has been read. */
  print: fingerprintSchema.optional(),
  /** Whom a name, a rule or a tag hides it from. */
  hiddenFrom: agents,
  hold: holdSchema.optional(),
  /** When it came to this path, or became hidden. */
  since: z.number(),
  /** When it left this path. */
  gone: z.number().optional(),
  /** It is what a hidden file held before it was overwritten. One such is kept beside the file's own record. */
  former: z.literal(true).optional(),
  /** It could not be read when it arrived, so it is judged again once it has been. */
  unread: z.literal(true).optional(),
  /** The owner has shown it, or an agent gave it its name. The name raises no further question. */
  accepted: z.literal(true).optional(),
  /** It is gone, and the owner has answered whether its folder's grant should follow. */
  answered: z.literal(true).optional(),
});

/** What a change or a rename in Obsidian is about to put at a path. */
export const expectationSchema = z.object({
  agent: z.string(),
  time: z.number(),
  size: z.number(),
  print: fingerprintSchema.optional(),
  /** Where a moved file was. */
  from: z.string().optional(),
  hold: holdSchema.optional(),
});

/** Why a file is absent for some agents, though no rule hides it. */
export type Hold = z.output<typeof holdSchema>;
/** What is remembered of the last version of one file. Never changed: a new state is a new record. */
export type FileRecord = Readonly<z.output<typeof recordSchema>>;
export type Expectation = z.output<typeof expectationSchema>;

/** Whether a list of agents takes in this one, by its id or as `EVERYONE`. */
export function names(list: readonly string[] | undefined, agent: string): boolean {
  return list !== undefined && (list.includes(EVERYONE) || list.includes(agent));
}

export function union(...lists: (readonly string[] | undefined)[]): string[] {
  const all = new Set(lists.flatMap((list) => list ?? []));
  return all.has(EVERYONE) ? [EVERYONE] : [...all].sort();
}

/** Whether the file is hidden or held from this agent. */
export function isKeptFrom({ hiddenFrom, hold }: FileRecord, agent: string): boolean {
  return names(hiddenFrom, agent) || names(hold?.agents, agent);
}

export function isKeptFromAnyone({ hiddenFrom, hold }: FileRecord): boolean {
  return hiddenFrom.length > 0 || hold !== undefined;
}

/** The hidden path that a copy of this file comes from. */
export function originOf({ path, hold }: FileRecord): string {
  return hold?.from ?? path;
}

/** One hold for the agents of both. The first says why. */
export function joinHolds(first: Hold | undefined, second: Hold | undefined): Hold | undefined {
  if (!first || !second) return first ?? second;
  return { ...first, agents: union(first.agents, second.agents), folder: first.folder ?? second.folder };
}

export function isVersionOf(record: FileRecord | undefined, version: Version): boolean {
  return record !== undefined && record.gone === undefined && isSameVersion(record, version);
}
