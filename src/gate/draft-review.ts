import { revisionOf } from '../base/bytes';
import type { GateError } from '../base/errors';
import type { Draft, NetChange } from '../changes/draft';
import { Conflict, type Clash } from '../changes/merging';
import type { Touch } from '../journal/change';
import { gravestFirst, pathsOf } from '../journal/steps';

/** Of each version in a conflict. */
const SHOWN_CHARACTERS = 4000;

/** Why a proposal cannot be accepted. */
export interface Problem {
  proposal: string;
  message: string;
  clash?: Clash;
}

/** All that an agent's draft does to one file. */
export interface DraftNote extends Touch {
  agent: string;
  /** Changes with anything that the owner is shown of it. */
  key: string;
  /** The proposals that touch it and can be accepted, in their order. */
  proposals: string[];
  problems: Problem[];
}

const keys = new WeakMap<NetChange, string>();

export function keyOfNet(net: NetChange): string {
  const versions = (): unknown[] => [net.before, net.after].map((bytes) => bytes && revisionOf(bytes));
  const key = keys.get(net) ?? revisionOf(JSON.stringify([net.path, net.now, net.proposals, versions()]));
  keys.set(net, key);
  return key;
}

export function touchOfNet({ path, now, isNew }: NetChange): Touch {
  if (now === undefined) return { kind: 'delete', path };
  if (isNew) return { kind: 'create', path: now };
  return now === path ? { kind: 'update', path } : { kind: 'move', path, to: now };
}

/** A draft by note: deletes and moves first. A proposal that does not apply stands with the note that is in its way. */
export function notesOf(agent: string, { parts, netChanges }: Draft): DraftNote[] {
  const notes = netChanges.map((net): DraftNote => {
    return { ...touchOfNet(net), agent, key: keyOfNet(net), proposals: net.proposals, problems: [] };
  });
  const byPath = new Map(notes.flatMap((note) => pathsOf(note).map((path) => [path, note])));
  for (const { proposal, files, problem } of parts) {
    const file = files.find((touch) => pathsOf(touch).includes(problem?.subject ?? '')) ?? files[0];
    if (!problem || !file) continue;
    let note = byPath.get(file.path);
    if (!note) notes.push((note = { ...file, agent, key: proposal.id, proposals: [], problems: [] }));
    for (const path of pathsOf(note)) byPath.set(path, note);
    note.problems.push(problemOf(proposal.id, problem));
  }
  return gravestFirst(notes);
}

function problemOf(proposal: string, error: GateError): Problem {
  if (!(error instanceof Conflict)) return { proposal, message: error.message };
  const cut = (text: string): string =>
    text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS).toWellFormed()}…` : text;
  const { clash } = error;
  const shown = clash && { ...clash, current: cut(clash.current), wanted: clash.wanted && cut(clash.wanted) };
  return { proposal, message: error.fact, clash: shown };
}
