import moment from 'moment';
import { invalidArgument } from '../base/errors';
import type { Review } from '../gate/review';
import type { ChangeRef, FileDiff, Proposal, Touch } from '../journal/change';
import { OWNER, STDIO_AGENT } from '../policy/schema';
import { withGate } from './gates';
import { counted, print, warn } from './output';
import { accessOf, pickVault, type SettingsSource } from './settings-source';

interface Options {
  vault?: string;
  agent?: string;
  since?: number;
}

export function history(source: SettingsSource, options: Options, name?: string): Promise<void> {
  return reviewing(source, options, async (review) => {
    if (name !== undefined) return printDiffs(await review.diff(parseChange(name)));
    const changes = await changesOf(review, source, options);
    if (changes.length === 0) warn('No changes are recorded.');
    for (const change of changes) {
      const columns = [nameOf(change), timeOf(change), change.tool, filesOf(change.files)];
      print([...columns, ...(change.undone ? ['(undone)'] : [])].join('  '));
    }
  });
}

export function undo(source: SettingsSource, options: Options, name?: string): Promise<void> {
  return reviewing(source, options, async (review) => {
    const { agent, since } = options;
    if (agent === undefined || since === undefined) {
      await review.undo(parseChange(name ?? ''));
      return print(`Undid ${name}.`);
    }
    await changesOf(review, source, options);
    const { undone, refused } = await review.undoSince(agent, since);
    print(`Undid ${counted(undone, 'change')}.`);
    for (const change of refused) warn(`${nameOf(change)}: ${change.reason}`);
    if (refused.length > 0) throw invalidArgument(`${counted(refused.length, 'change')} could not be undone.`);
  });
}

export function proposals(source: SettingsSource, options: Options, id?: string): Promise<void> {
  return reviewing(source, options, async (review) => {
    if (id !== undefined) return printDiffs(await review.diff(id));
    if (review.proposals().length === 0) warn('No proposals are waiting.');
    for (const proposal of review.proposals()) print(`${proposal.id}  ${timeOf(proposal)}  ${summaryOf(proposal)}`);
  });
}

export async function accept(source: SettingsSource, options: Options, id: string): Promise<void> {
  await reviewing(source, options, (review) => review.accept(id));
  print(`Accepted ${id}.`);
}

export async function reject(source: SettingsSource, options: Options, id: string): Promise<void> {
  await reviewing(source, options, (review) => review.reject(id));
  print(`Rejected ${id}.`);
}

export function summaryOf({ agent, kind, tool, files, action }: Proposal): string {
  const subject = action ? JSON.stringify(action.kind === 'open' ? action.path : action.id) : filesOf(files);
  return `${agent}  ${kind === 'repair' ? 'link repair' : tool}  ${subject}`;
}

function reviewing(source: SettingsSource, options: Options, work: (review: Review) => Promise<void>): Promise<void> {
  return withGate(pickVault(source, options.vault), (gate) => work(gate.review));
}

/** All changes, or those of `agent`. A mistyped agent must not look like one that changed nothing. */
async function changesOf(review: Review, source: SettingsSource, { agent, vault }: Options) {
  const changes = (await review.changes()).filter((change) => change.agent === (agent ?? change.agent));
  if (changes.length === 0 && agent !== STDIO_AGENT && agent !== OWNER) accessOf(pickVault(source, vault), agent);
  return changes;
}

/** Ids count per agent, so the owner names a change by both. */
function nameOf({ agent, id }: ChangeRef): string {
  return `${agent}:${id}`;
}

function parseChange(name: string): ChangeRef {
  const colon = name.lastIndexOf(':');
  if (colon < 1) throw invalidArgument(`Name the change as history lists it: AGENT:ID, not "${name}".`);
  return { agent: name.slice(0, colon), id: name.slice(colon + 1) };
}

function timeOf({ time }: { time: number }): string {
  return moment(time).format('YYYY-MM-DDTHH:mm:ss');
}

function placeOf({ path, to }: Touch): string {
  return JSON.stringify(path) + (to === undefined ? '' : ` -> ${JSON.stringify(to)}`);
}

function filesOf([first, ...others]: Touch[]): string {
  return (first ? placeOf(first) : '') + (others.length > 0 ? ` and ${others.length} more` : '');
}

function printDiffs(diffs: FileDiff[]): void {
  for (const file of diffs) print(`${file.kind} ${placeOf(file)}\n${file.diff.replaceAll('\r\n', '\n')}`.trimEnd());
}
