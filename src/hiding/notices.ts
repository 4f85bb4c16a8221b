import { revisionOf } from '../base/bytes';
import { append } from '../base/lists';
import { comparePaths, isWithin, nameOf, parentOf, type Move } from '../base/paths';
import type { Access } from '../policy/access';
import { carriers } from './by-folder';
import type { Held } from './pass';
import { EVERYONE, names, union, type FileRecord, type Hold } from './records';
import { anyPathIn } from './rules';

/** One event that left files held. `from` and `to` are folders, or for a single file its two paths. */
export interface HeldNotice extends Move {
  id: string;
  /** Whether the folder `to` is held as a whole, with what is added to it. */
  wholeFolder: boolean;
  paths: string[];
  /** Empty when the files are held from every agent. */
  agents: string[];
}

/** An agent's folder that has gone, and where its files seem to be. */
export interface MovedGrant extends Move {
  agents: string[];
}

export interface Notices {
  held: HeldNotice[];
  movedGrants: MovedGrant[];
}

/** The holds that keep something from a caller that could read it otherwise, by the event that caused them. */
export function heldNotices(held: Iterable<FileRecord>, callers: readonly Access[]): HeldNotice[] {
  const events = new Map<string, Held[]>();
  for (const record of held) {
    const { path, hold } = record;
    if (!hold || !callers.some((caller) => names(hold.agents, caller.agent) && caller.allows('read', path))) continue;
    const { from, to } = eventOf(path, hold);
    append(events, JSON.stringify([from, to]), { ...record, hold });
  }
  return [...events].sort(([a], [b]) => comparePaths(a, b)).map(([event, records]) => noticeOf(event, records));
}

/** The outermost move that explains a hold, so that a backup of many hidden folders is one event. */
function eventOf(path: string, { from, folder }: Hold): Move {
  const [outermost] = folder ? carriers(anyPathIn(folder.from), anyPathIn(folder.to)) : carriers(from, path);
  return outermost ?? folder ?? { from: parentOf(path), to: parentOf(path) };
}

function noticeOf(event: string, records: Held[]): HeldNotice {
  const [from, to] = JSON.parse(event) as [string, string];
  const [{ path, hold }] = records as [Held];
  const folder = records.every((other) => other.hold.folder?.to === hold.folder?.to) ? hold.folder : undefined;
  return {
    id: `h${revisionOf(event).slice(0, 6)}`,
    ...(folder ?? (records.length === 1 ? { from: hold.from, to: path } : { from, to })),
    wholeFolder: folder !== undefined,
    paths: records.map((record) => record.path).sort(comparePaths),
    agents: union(...records.map((record) => record.hold.agents)).filter((agent) => agent !== EVERYONE),
  };
}

/** The granted folders whose files have all gone, most of them to one other folder. That is a guess, for the owner. */
export function movedGrants(records: readonly FileRecord[], callers: readonly Access[]): MovedGrant[] {
  const gone = records.filter(({ gone, answered, former }) => gone !== undefined && !answered && !former);
  const folders = new Set(gone.length > 0 ? callers.flatMap(({ namedFolders }) => namedFolders) : []);
  return [...folders].flatMap((from) => {
    const left = gone.filter(({ path }) => path !== from && isWithin(path, from));
    const last = left.reduce((latest, record) => Math.max(latest, record.gone ?? 0), 0);
    const stayed = ({ path, gone, since }: FileRecord): boolean =>
      gone === undefined && since < last && isWithin(path, from);
    const to = left.length === 0 || records.some(stayed) ? undefined : destination(records, from, left);
    const agents = callers.filter(({ agent, namedFolders }) => agent !== EVERYONE && namedFolders.includes(from));
    return to === undefined ? [] : { from, to, agents: agents.map(({ agent }) => agent) };
  });
}

function destination(records: readonly FileRecord[], from: string, left: FileRecord[]): string | undefined {
  const byName = new Map<string, FileRecord[]>();
  for (const record of left) append(byName, nameOf(record.path), record);
  const votes = new Map<string, number>();
  for (const { path, gone, since, size } of records) {
    for (const old of gone === undefined ? (byName.get(nameOf(path)) ?? []) : []) {
      const rest = old.path.slice(from.length);
      if (since <= old.since || !path.endsWith(rest) || path === old.path) continue;
      const folder = path.slice(0, -rest.length);
      votes.set(folder, (votes.get(folder) ?? 0) + (size === old.size ? 2 : 1));
    }
  }
  return [...votes].sort((a, b) => b[1] - a[1])[0]?.[0];
}
