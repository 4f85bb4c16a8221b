import moment from 'moment';
import { invalidArgument } from '../base/errors';
import { normalizePath } from '../base/paths';
import type { Gate } from '../gate/gate';
import type { Review } from '../gate/review';
import type { Change, ChangeRef, FileDiff, Touch } from '../journal/change';
import { gravestFirst } from '../journal/steps';
import { OWNER, STDIO_AGENT } from '../policy/schema';
import { withGate } from './gates';
import { confirm, counted, print, warn } from './output';
import { accessOf, pickVault, type SettingsSource } from './settings-source';

export interface ReviewOptions {
  vault?: string;
  agent?: string;
  yes?: boolean;
}

interface Options extends ReviewOptions {
  since?: number;
  dryRun?: boolean;
}

export function history(source: SettingsSource, options: Options, name?: string): Promise<void> {
  return reviewing(source, options, async (review) => {
    if (name !== undefined) return printDiffs(await review.diff(parseChange(name)));
    const changes = (await review.changes()).filter(({ agent }) => agent === (options.agent ?? agent));
    if (changes.length === 0) {
      requireAgent(source, options);
      warn('No changes are recorded.');
    }
    for (const change of changes) print(lineOf(change));
  });
}

export function undo(source: SettingsSource, options: Options, name?: string): Promise<void> {
  return reviewing(source, options, async (review) => {
    const { agent, since } = options;
    if (agent === undefined || since === undefined) {
      await review.undo(parseChange(name ?? ''));
      return print(`Undid ${name}.`);
    }
    const changes = await review.changesSince(agent, since);
    if (changes.length === 0) requireAgent(source, options);
    for (const change of changes) (options.dryRun ? print : warn)(lineOf(change));
    if (options.dryRun) return warn(`This would undo ${counted(changes.length, 'change')}.`);
    if (changes.length > 0) await confirm(options, { withoutTerminal: true });
    const { undone, refused } = await review.undoSince(agent, since, changes);
    print(`Undid ${counted(undone, 'change')}.`);
    for (const change of refused) warn(`${nameOf(change)}: ${change.reason}`);
    if (refused.length > 0) throw invalidArgument(`${counted(refused.length, 'change')} could not be undone.`);
  });
}

/** Lists the files that agents read and changed. */
export function seen(source: SettingsSource, options: Options, path?: string): Promise<void> {
  return reviewing(source, options, async (review) => {
    const { notes, unnamed, logStart } = await review.notesSeen({ ...options, path: path && normalizePath(path) });
    if (notes.length === 0) {
      requireAgent(source, options);
      warn('The log names no note that was read or changed.');
    }
    for (const { agent, lastTime, reads, changes, path: file } of notes)
      print(`${agent}  ${timeOf(lastTime)}  read ${reads}  changed ${changes}  ${JSON.stringify(file)}`);
    if (unnamed > 0)
      warn(`Long replies held ${counted(unnamed, 'more note')}, which the log counts but does not name.`);
    if (logStart !== undefined && logStart > (options.since ?? 0)) warn(`The log starts at ${timeOf(logStart)}.`);
  });
}

export function reviewing(
  source: SettingsSource,
  options: ReviewOptions,
  work: (review: Review) => Promise<void>,
): Promise<void> {
  return withGate(pickVault(source, options.vault), (gate) =>
    // This process may be the only one that finds the journal damaged, or out of reach.
    work(gate.review).finally(() => diskMessages(gate).forEach(warn)),
  );
}

/** What the owner must know of the journal, and of what the disk refuses. */
export function diskMessages(gate: Gate): string[] {
  const notices = gate.review.notices().map(({ message, file }) => `${message}\n  To dismiss this, delete ${file}`);
  return [...notices, ...gate.warnings().map(({ message }) => message)];
}

/** A mistyped agent must not look like one that did nothing. */
export function requireAgent(source: SettingsSource, { agent, vault }: ReviewOptions): void {
  if (agent !== STDIO_AGENT && agent !== OWNER) accessOf(pickVault(source, vault), agent);
}

function lineOf(change: Change): string {
  const columns = [nameOf(change), timeOf(change.time), change.tool, filesOf(change.files)];
  return [...columns, ...(change.undone ? ['(undone)'] : [])].join('  ');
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

export function timeOf(time: number): string {
  return moment(time).format('YYYY-MM-DDTHH:mm:ss');
}

export function placeOf({ path, to }: Touch): string {
  return JSON.stringify(path) + (to === undefined ? '' : ` -> ${JSON.stringify(to)}`);
}

/** The gravest of the files, and how many more there are. Deletes among several are counted. */
export function filesOf(files: Touch[]): string {
  const [first, ...others] = gravestFirst(files);
  const deletes = others.length > 0 ? files.filter(({ kind }) => kind === 'delete').length : 0;
  const more = others.length > 0 ? ` and ${others.length} more` : '';
  return (first ? placeOf(first) : '') + more + (deletes > 0 ? ` (${counted(deletes, 'delete')})` : '');
}

export function printDiffs(diffs: FileDiff[]): void {
  for (const file of diffs) print(`${file.kind} ${placeOf(file)}\n${file.diff.replaceAll('\r\n', '\n')}`.trimEnd());
}
