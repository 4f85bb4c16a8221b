import { revisionOf } from '../base/bytes';
import type { GateError } from '../base/errors';
import { cutShort } from '../base/unicode';
import type { Draft, NetChange } from '../changes/draft';
import { Conflict, type Clash } from '../changes/merging';
import type { Proposal, Touch } from '../journal/change';
import { gravestFirst, pathsOf } from '../journal/steps';

/** Of each version in a conflict. */
const SHOWN_CHARACTERS = 4000;

/** Why a proposal cannot be accepted. */
export interface Problem {
  proposal: string;
  message: string;
  clash?: Clash;
}

/** One thing for the owner to answer: all that a draft does to one file, an action, or the link repairs after a move. */
export interface DraftItem extends Pick<Proposal, 'agent' | 'kind' | 'files' | 'action'> {
  /** Changes with the file's net difference. For anything else, the proposal's id. */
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

function touchOfNet({ path, now, isNew }: NetChange): Touch {
  if (now === undefined) return { kind: 'delete', path };
  if (isNew) return { kind: 'create', path: now };
  return now === path ? { kind: 'update', path } : { kind: 'move', path, to: now };
}

export function itemOf({ id, agent, kind, files, action }: Proposal): DraftItem {
  return { agent, kind, files, action, key: id, proposals: [id], problems: [] };
}

/** Actions, deletes and moves come first. A proposal that does not apply stands with the note that is in its way. */
export function itemsOf(agent: string, { parts, netChanges }: Draft): DraftItem[] {
  const [actions, notes] = [[] as DraftItem[], new Map<Touch, DraftItem>()];
  const byPath = new Map<string, DraftItem>();
  const addNote = (file: Touch, key: string, proposals: string[]): DraftItem => {
    const note: DraftItem = { agent, kind: 'ask', files: [file], key, proposals, problems: [] };
    for (const path of pathsOf(file)) byPath.set(path, note);
    notes.set(file, note);
    return note;
  };
  for (const net of netChanges) addNote(touchOfNet(net), keyOfNet(net), net.proposals);
  for (const { proposal, files, problem } of parts) {
    const problems = problem ? [problemOf(proposal.id, problem)] : [];
    const file = files.find((touch) => pathsOf(touch).includes(problem?.subject ?? '')) ?? files[0];
    // A move that the owner has made meanwhile has no steps left.
    if (!file) actions.push({ ...itemOf(proposal), problems, ...(problem && { proposals: [] }) });
    else if (problem) (byPath.get(file.path) ?? addNote(file, proposal.id, [])).problems.push(...problems);
  }
  return [...actions, ...gravestFirst([...notes.keys()]).flatMap((file) => notes.get(file) ?? [])];
}

function problemOf(proposal: string, error: GateError): Problem {
  if (!(error instanceof Conflict)) return { proposal, message: error.message };
  const cut = (text: string): string => cutShort(text, SHOWN_CHARACTERS);
  const { clash } = error;
  const shown = clash && { ...clash, current: cut(clash.current), wanted: clash.wanted && cut(clash.wanted) };
  return { proposal, message: error.fact, clash: shown };
}
