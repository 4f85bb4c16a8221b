import moment from 'moment';
import {
  type AgentSummary,
  OWNER,
  type ProposalSummary,
  type Snapshot,
  STDIO_AGENT,
  type Touch,
} from '../../owner/api';

export function count(number: number, noun: string): string {
  return `${number.toLocaleString()} ${noun}${number === 1 ? '' : 's'}`;
}

export function quoted(name: string): string {
  return `“${name}”`;
}

/** The first few, and how many more there are. */
export function someOf(names: readonly string[]): string {
  const shown = names.slice(0, 3);
  const more = names.length - shown.length;
  return shown.join(', ') + (more > 0 ? ` and ${more.toLocaleString()} more` : '');
}

/** Never relative to now, so that it cannot go stale on screen. */
export function when(time: number): string {
  return moment(time).format(moment().isSame(time, 'year') ? 'MMM D, LT' : 'll');
}

export function day(time: number): string {
  return moment(time).format('ll');
}

export function agentIn({ agents }: Snapshot, id: string | undefined): AgentSummary | undefined {
  return agents.find((agent) => agent.id === id);
}

export function agentName(snapshot: Snapshot, id: string): string {
  if (id === OWNER) return 'You';
  if (id === '') return 'Unknown caller';
  return agentIn(snapshot, id)?.name ?? (id === STDIO_AGENT ? 'Command line' : id);
}

export function byline(snapshot: Snapshot, agent: string, time: number): string {
  return `${agentName(snapshot, agent)} · ${when(time)}`;
}

const VERBS: Record<Touch['kind'], string> = { create: 'Create', update: 'Edit', delete: 'Delete', move: 'Move' };

export function touchTitle({ kind, path, to }: Touch): string {
  return `${VERBS[kind]} ${path}${to === undefined ? '' : ` to ${to}`}`;
}

/** What a change or proposal does, in a line: its gravest step, and how many others there are of each kind. */
export function workTitle({ files, kinds, action }: Pick<ProposalSummary, 'files' | 'kinds' | 'action'>): string {
  if (action) return action.kind === 'open' ? `Open ${action.path}` : `Run the command ${action.id}`;
  const [first] = files;
  if (!first) return 'Change nothing';
  const others = (['delete', 'move', 'create', 'update'] as const).flatMap((kind) => {
    const isFirst = kind === first.kind;
    const number = (kinds[kind] ?? 0) - Number(isFirst);
    return number > 0 ? `${VERBS[kind].toLowerCase()} ${count(number, isFirst ? 'more file' : 'file')}` : [];
  });
  return [touchTitle(first), ...others].join(', ');
}
