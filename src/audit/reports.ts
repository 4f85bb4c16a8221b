import { Pacer } from '../base/pace';
import { isNote } from '../base/paths';
import type { Change } from '../journal/change';
import { OWNER } from '../policy/schema';
import type { AuditEntry } from './entry';

/** The first release named no notes as seen, but these operations showed the one at their path. */
const SHOWED_THEIR_PATH = new Set(['read', 'stat', 'afi_read', 'resources_read']);

/** What one agent did with one file in a period. */
export interface NoteActivity {
  agent: string;
  /** Where the file is now, as far as the log and the journal tell. */
  path: string;
  /** How many replies held some of it, and how many changes touched it. */
  reads: number;
  changes: number;
  lastTime: number;
}

export interface NotesQuery {
  agent?: string;
  since?: number;
  /** Only the file that is there now. */
  path?: string;
}

export interface NotesReport {
  /** How many files each agent read and changed. */
  agents: { agent: string; read: number; changed: number }[];
  /** The latest first. */
  notes: NoteActivity[];
  /** How many more times a reply held a note past the log's limit for one entry. */
  unnamed: number;
  /** The time of the oldest entry that the log still holds. */
  logStart?: number;
}

/** The agents' calls, newest first. One that made a proposal has the outcome that the owner gave it. */
export async function callsOf(entries: readonly AuditEntry[]): Promise<AuditEntry[]> {
  const pacer = new Pacer();
  const answers = new Map<string | undefined, AuditEntry>();
  const calls: AuditEntry[] = [];
  for (let at = entries.length - 1; at >= 0; at--) {
    const entry = entries[at] as AuditEntry;
    const answer = entry.proposal === undefined ? undefined : answers.get(entry.proposal);
    if (entry.agent === OWNER) answers.set(entry.proposal, entry);
    else if (answer?.operation === 'reject') calls.push({ ...entry, code: 'declined' });
    else calls.push(answer ? { ...entry, proposal: undefined, change: answer.change } : entry);
    if (at % 1024 === 0 && pacer.due()) await pacer.pause();
  }
  return calls;
}

/** Makes one entry of each run of the same refusal, with their number in `repeats`. Takes and gives newest first. */
export function countRepeats(calls: readonly AuditEntry[]): AuditEntry[] {
  const counted: AuditEntry[] = [];
  for (const call of calls) {
    const later = counted.at(-1);
    const isSame =
      later &&
      call.code !== 'ok' &&
      (['agent', 'operation', 'code', 'reason'] as const).every((key) => later[key] === call[key]) &&
      // The entry that counts a flood names no path, and follows the refusals that began the flood.
      (later.path === call.path || (later.path === undefined && later.repeats !== undefined));
    if (!isSame) counted.push(call);
    else
      counted[counted.length - 1] = { ...later, path: call.path, repeats: (later.repeats ?? 1) + (call.repeats ?? 1) };
  }
  return counted;
}

/** Which files the agents read and changed from `since` on. It follows the agents' moves and renames in Obsidian. */
export async function notesReport(
  entries: readonly AuditEntry[],
  changes: readonly Change[],
  { agent, since = 0, path: only }: NotesQuery,
): Promise<NotesReport> {
  const pacer = new Pacer();
  const byPath = new Map<string, Map<string, Omit<NoteActivity, 'path'>>>();
  const counts = (who: string): boolean => who !== OWNER && who === (agent ?? who);
  const add = (who: string, path: string, lastTime: number, reads: number, changed: number): void => {
    const agents = byPath.get(path) ?? new Map<string, Omit<NoteActivity, 'path'>>();
    const known = agents.get(who) ?? { agent: who, reads: 0, changes: 0, lastTime };
    byPath.set(path, agents.set(who, known));
    [known.reads, known.changes] = [known.reads + reads, known.changes + changed];
    known.lastTime = Math.max(known.lastTime, lastTime);
  };
  const rename = (from: string, to: string): void => {
    const moved = [...(byPath.get(from)?.values() ?? [])];
    byPath.delete(from);
    for (const known of moved) add(known.agent, to, known.lastTime, known.reads, known.changes);
  };

  let unnamed = 0;
  const events = [...entries, ...changes.toReversed()].filter(({ time }) => time >= since);
  for (const event of events.sort((a, b) => a.time - b.time)) {
    if ('files' in event) {
      const touched = new Set<string>();
      for (const { path, to } of event.files) {
        if (to !== undefined) rename(path, to);
        touched.delete(path);
        touched.add(to ?? path);
      }
      for (const path of counts(event.agent) ? touched : []) add(event.agent, path, event.time, 0, 1);
    } else if (event.path !== undefined && event.to !== undefined) rename(event.path, event.to);
    else if (counts(event.agent)) {
      for (const path of seenIn(event)) add(event.agent, path, event.time, 1, 0);
      unnamed += event.moreSeen ?? 0;
    }
    if (pacer.due()) await pacer.pause();
  }
  const notes = [...byPath]
    .filter(([path]) => path === (only ?? path))
    .flatMap(([path, agents]) => [...agents.values()].map((known) => ({ ...known, path })))
    .sort((a, b) => b.lastTime - a.lastTime);
  return { notes, agents: totalsOf(notes), unnamed, logStart: entries[0]?.time };
}

function totalsOf(notes: readonly NoteActivity[]): NotesReport['agents'] {
  const totals = new Map<string, NotesReport['agents'][number]>();
  for (const { agent, reads, changes } of notes) {
    const { read = 0, changed = 0 } = totals.get(agent) ?? {};
    totals.set(agent, { agent, read: read + Math.sign(reads), changed: changed + Math.sign(changes) });
  }
  return [...totals.values()];
}

function seenIn({ seen, operation, code, path = '' }: AuditEntry): string[] {
  const showed = code === 'ok' && SHOWED_THEIR_PATH.has(operation) && (operation !== 'stat' || isNote(path));
  return seen ?? (showed ? [path] : []);
}
