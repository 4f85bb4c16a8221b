import { invalidArgument } from '../base/errors';
import { normalizePath } from '../base/paths';
import type { AnswerKind } from '../changes/answering';
import type { DraftItem, Problem } from '../gate/draft-review';
import type { Review } from '../gate/review';
import type { Proposal } from '../journal/change';
import { pathsOf } from '../journal/steps';
import type { Difference, Piece } from '../markdown/merge/difference';
import { confirm, counted, print, warn } from './output';
import { filesOf, placeOf, printDiffs, requireAgent, reviewing, timeOf, type ReviewOptions } from './review';
import type { SettingsSource } from './settings-source';

interface Options extends ReviewOptions {
  all?: boolean;
  note?: string;
  reason?: string;
}

const MARKS = { added: ['{+', '+}'], removed: ['[-', '-]'] };
const SIGNS = { added: '+', removed: '-' };

function targetOf(action: NonNullable<Proposal['action']>): string {
  return JSON.stringify(action.kind === 'open' ? action.path : action.id);
}

export function summaryOf({ agent, kind, tool, files, action }: Proposal): string {
  const subject = action ? targetOf(action) : filesOf(files);
  return `${agent}  ${kind === 'repair' ? 'link repair' : tool}  ${subject}`;
}

function lineOf(proposal: Proposal): string {
  return `${proposal.id}  ${timeOf(proposal.time)}  ${summaryOf(proposal)}`;
}

export function proposals(source: SettingsSource, options: Options, id?: string): Promise<void> {
  return reviewing(source, options, async (review) => {
    const items = await itemsOf(review, source, options);
    const problems = items.flatMap((item) => item.problems);
    if (id === undefined) {
      const waiting = review.proposals().filter(({ agent }) => agent === (options.agent ?? agent));
      if (waiting.length === 0) warn('No proposals are waiting.');
      const isBlocked = (other: Proposal): boolean => problems.some(({ proposal }) => proposal === other.id);
      return waiting.forEach((proposal) => print(lineOf(proposal) + (isBlocked(proposal) ? '  (conflict)' : '')));
    }
    printDiffs(await review.diff(id));
    for (const problem of problems) if (problem.proposal === id) warn(describeProblem(problem));
    tell('Accepting it needs', await review.alsoReached([id], 'accept'));
    tell('Rejecting it also rejects', await review.alsoReached([id], 'reject'));
  });
}

/** Prints each draft by note, with its net difference. */
export function draft(source: SettingsSource, options: Options): Promise<void> {
  return reviewing(source, options, async (review) => {
    const items = await itemsOf(review, source, options);
    if (items.length === 0) warn('No proposals are waiting.');
    for (const [at, item] of items.entries()) {
      const { agent, action, kind, files } = item;
      const ids = [...item.proposals, ...item.problems.map(({ proposal }) => proposal)];
      const subject = action
        ? `${action.kind} ${targetOf(action)}`
        : files.map((file) => `${file.kind} ${placeOf(file)}`).join();
      print(`${at > 0 ? '\n' : ''}${agent}  ${kind === 'repair' ? 'link repair' : subject}  ${ids.join(' ')}`);
      for (const problem of item.problems) print(describeProblem(problem));
      if (kind === 'ask') printDifference(await review.netDifference(item));
      for (const file of kind === 'repair' ? await review.differences(item.key) : []) {
        const difference = await file();
        print(`  ${placeOf(difference)}`);
        printDifference(difference);
      }
    }
  });
}

export function accept(source: SettingsSource, options: Options, ...ids: string[]): Promise<void> {
  return answer('accept', source, options, ids);
}

export function reject(source: SettingsSource, options: Options, ...ids: string[]): Promise<void> {
  return answer('reject', source, options, ids);
}

function answer(verdict: AnswerKind, source: SettingsSource, options: Options, named: string[]): Promise<void> {
  return reviewing(source, options, async (review) => {
    const items = named.length > 0 ? [] : chosenItems(await itemsOf(review, source, options), options.note);
    const blocked = items.flatMap(({ problems }) => problems);
    const rejectable = verdict === 'reject' ? blocked.map(({ proposal }) => proposal) : [];
    const ids = [...new Set([...named, ...items.flatMap((item) => item.proposals), ...rejectable])];
    if (ids.length + blocked.length === 0) return warn('No proposals are waiting.');

    const more = await review.alsoReached(ids, verdict);
    const wider = review.proposals().filter(({ id, files }) => options.note && ids.includes(id) && files.length > 1);
    tell(verdict === 'accept' ? 'This needs' : 'This also rejects', more);
    tell('These change other files too', wider);
    // With no terminal to ask at, a rejection goes on, but nothing is accepted that was not named.
    if (more.length + wider.length > 0) await confirm(options, { withoutTerminal: verdict === 'reject' });
    const all = [...ids, ...more.map(({ id }) => id)];
    await (verdict === 'accept' ? review.accept(all) : review.reject(all, options.reason));
    const subject = all.length === 1 ? all.join() : counted(all.length, 'proposal');
    print(`${verdict === 'accept' ? 'Accepted' : 'Rejected'} ${subject}.`);
    if (verdict === 'reject' || blocked.length === 0) return;
    for (const problem of blocked) warn(describeProblem(problem));
    throw invalidArgument(`${counted(blocked.length, 'proposal')} could not be accepted.`);
  });
}

async function itemsOf(review: Review, source: SettingsSource, options: Options): Promise<DraftItem[]> {
  const agents = new Set(review.proposals().map(({ agent }) => agent));
  const items: DraftItem[] = [];
  for (const agent of agents) if (agent === (options.agent ?? agent)) items.push(...(await review.draft(agent)));
  if (items.length === 0) requireAgent(source, options);
  return items;
}

function chosenItems(items: DraftItem[], note?: string): DraftItem[] {
  if (note === undefined) return items;
  const chosen = items.filter(({ files }) => files.flatMap(pathsOf).includes(normalizePath(note)));
  if (chosen.length > 0) return chosen;
  throw invalidArgument(`No waiting proposal touches ${JSON.stringify(note)}. "vault-gate review" lists the notes.`);
}

function tell(heading: string, some: readonly Proposal[]): void {
  if (some.length > 0) warn(`${heading}:\n${some.map((proposal) => `  ${lineOf(proposal)}`).join('\n')}`);
}

function describeProblem({ proposal, message, clash }: Problem): string {
  const version = (label: string, text?: string): string =>
    text === undefined ? '' : `\n    ${label}:\n${text.trimEnd().replace(/^/gm, '      ')}`;
  return `  ${proposal} cannot be accepted. ${message}${version('Now', clash?.current)}${version('Proposed', clash?.wanted)}`;
}

/** Words are marked as `git diff --word-diff` marks them. */
function printDifference({ properties, lines, remark }: Difference): void {
  const marked = (pieces: Piece[]): string[] => pieces.map(({ text, mark }) => (mark ? MARKS[mark].join(text) : text));
  if (remark) print(`  ${remark}`);
  for (const { name, mark, pieces } of properties)
    print(
      `  ${mark ? SIGNS[mark] : '~'} property ${JSON.stringify(name)}: ${marked(pieces).join(', ').replaceAll('\n', '\\n')}`,
    );
  for (const { line, mark, pieces } of lines) {
    if (line !== undefined) print(`  @ line ${line}`);
    const sign = mark ? SIGNS[mark] : pieces.some((piece) => piece.mark) ? '~' : ' ';
    print(`  ${sign} ${(mark ? pieces.map(({ text }) => text) : marked(pieces)).join('')}`);
  }
}
