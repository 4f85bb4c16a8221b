import { GateError, notFound } from '../base/errors';
import { Pacer, runPaced } from '../base/pace';
import { parsedFile } from '../index/make-entry';
import type { Change, ChangeRef, Origin, Step } from '../journal/change';
import type { Identities } from '../journal/identities';
import type { Journal } from '../journal/journal';
import { refOf, type Item } from '../journal/ledger';
import type { Proposals } from '../journal/proposals';
import { inverse, keyOf, pathsOf, undoneBy } from '../journal/steps';
import { aclDenied, hidingTags, tagDenial } from '../policy/rights';
import { OWNER, type Settings } from '../policy/schema';
import { follow, type Followed } from './follow';
import { Conflict } from './merging';
import { oweRepairsBack } from './repairs';
import { checkRights, isElsewhere, replay } from './replay';
import type { Transaction } from './transaction';

export interface History {
  journal: Journal;
  proposals: Proposals;
  identities: Identities;
  /** The settings as they are now. */
  settings: () => Settings;
}

const SCOPES: Record<Step['kind'], string[]> = {
  create: ['write:notes'],
  update: ['write:notes'],
  delete: ['delete:notes'],
  move: ['write:notes', 'delete:notes'],
};

/**
 * Stages the reverse of a change, and gives the first path that it had touched. A step that puts a file back exactly as
 * it was, with nothing done to it since, takes the rights that the change took. Any other takes those of a direct call.
 */
export async function stageUndo(
  transaction: Transaction,
  { journal, proposals, identities, settings }: History,
  change: ChangeRef,
  revision?: string,
): Promise<string> {
  const item = undoable(transaction, journal, change, settings().journal);
  const record = await journal.load(item);
  for (const scope of record.scopes) transaction.needScope(scope);
  const steps = await follow(transaction, identities, record.steps.map(inverse).reverse());
  const touched = steps.some(({ step }) => step.kind !== 'update') && (await touchedSince(transaction, journal, item));
  const isRestoring = (followed: Followed): boolean =>
    !isElsewhere(followed) && !(touched && pathsOf(followed.step).some((path) => touched.has(path)));

  for (const followed of steps) {
    const asMade = record.mirrored || isElsewhere(followed) ? followed.step : inverse(followed.step);
    checkRights(transaction, asMade, { dropBox: false });
  }
  for (const followed of steps) {
    const { step, match } = followed;
    if (step.kind !== 'update' && !isRestoring(followed)) needDirectRights(transaction, step);
    if (step.kind !== 'delete') continue;
    // Only the agent's own file, which nobody else has written in, skips the trash.
    step.erase &&= match === 'same' && isRestoring(followed);
    if (match === 'alike' && transaction.access.agent !== OWNER) followed.match = 'lost';
  }
  const first = steps.at(-1)?.step;
  if (revision !== undefined && first) requireRevision(transaction, first.asked ?? first.path, revision);

  // Links to the new name that arose since, or that the owner repaired, would break. Unrepaired ones come right again.
  const sound = proposals.causedBy(change).flatMap(({ files }) => files.map(({ path }) => path));
  const onChangedMove = (step: Step): void => needDirectRights(transaction, step);
  await replay(transaction, steps, { hidingTags: hidingTags(settings()), sound, onChangedMove });
  await refuseHiddenVersions(transaction, steps);
  for (const repair of acceptedRepairs(transaction, journal, item)) {
    // The repair may concern hidden notes, so a fault in its record must not show in a reply.
    const owing = journal.load(repair).then((made) => oweRepairsBack(transaction, made.steps));
    await owing.catch(() => undefined);
  }
  transaction.plan.prune.push(...record.made);
  transaction.takeBack(change, record);
  return first?.kind === 'move' ? first.to : (first?.asked ?? first?.path ?? '');
}

/**
 * What it takes to undo an agent's work from `time` on, newest first. A change and the agent's own undo of it cancel out.
 * @param flipped The changes that count as undone though the journal has them standing, or the other way round.
 */
export function standingSince<Listed extends Change & Pick<Origin, 'cause'>>(
  newestFirst: readonly Listed[],
  agent: string,
  time: number,
  flipped: ReadonlySet<string> = new Set(),
): Listed[] {
  const since = newestFirst.filter((change) => change.time >= time);
  const own = new Set(since.filter((change) => change.agent === agent).map(keyOf));
  const revived = new Set<string>();
  return since.filter((change) => {
    const [key, targets] = [keyOf(change), undoneBy(change).map(keyOf)];
    const isUndone = change.undone !== flipped.has(key) && !revived.has(key);
    const cancels = change.tool === 'undo' && targets.every((target) => own.has(target));
    if (isUndone || cancels || !own.has(keyOf(change.cause ?? change))) return false;
    for (const target of targets) revived.add(target);
    return true;
  });
}

/** Stages the reverse of all the caller's own changes from `time` on, and gives their ids. */
export async function stageUndoSince(transaction: Transaction, history: History, time: number): Promise<string[]> {
  const { journal } = history;
  const { agent } = transaction.access;
  const pacer = new Pacer();
  journal.expire(history.settings().journal);
  const own: Change[] = [];
  for (const item of journal.ledger.of(agent).filter((other) => other.time >= time)) {
    own.push(journal.describe(item));
    if (pacer.due()) await pacer.pause();
  }
  const changes = standingSince(own.reverse(), agent, time, transaction.flipped);
  for (const { id } of changes) {
    await stageUndo(transaction, history, { agent, id }).catch((error: unknown) => {
      if (error instanceof GateError)
        error.message = `Change ${id} cannot be undone, so none was; the others can be undone one by one. ${error.message}`;
      throw error;
    });
  }
  return changes.map(({ id }) => id);
}

function undoable(transaction: Transaction, journal: Journal, change: ChangeRef, retention: Settings['journal']): Item {
  journal.expire(retention);
  const item = journal.ledger.find(change);
  const name = JSON.stringify(change.id);
  if (item && !isUndone(transaction, journal, change)) return item;
  if (item) throw new GateError('conflict', `Change ${change.id} is already undone.`);
  const fact = change.id.startsWith('p')
    ? `${name} names a proposal, not a change. While it waits, make the opposite change; once accepted, history gives its change.`
    : `No change ${name} is among those of the last ${retention.days} days. history lists them.`;
  throw new GateError('not_found', fact);
}

function isUndone({ flipped }: Transaction, journal: Journal, change: ChangeRef): boolean {
  return journal.ledger.isUndone(change) !== flipped.has(keyOf(change));
}

/** The link repairs that the owner made for a change, and that still stand. */
function acceptedRepairs(transaction: Transaction, journal: Journal, item: Item): Item[] {
  return journal.ledger.of(OWNER).filter((other) => {
    const { cause } = other.time >= item.time ? journal.describe(other) : {};
    return cause && keyOf(cause) === keyOf(refOf(item)) && !isUndone(transaction, journal, refOf(other));
  });
}

/** The paths of the same agent's later changes that still stand. */
async function touchedSince(transaction: Transaction, journal: Journal, item: Item): Promise<Set<string>> {
  const pacer = new Pacer();
  const items = journal.ledger.of(item.agent);
  const later = items.slice(items.lastIndexOf(item) + 1);
  const standing = later.filter((other) => !isUndone(transaction, journal, refOf(other)));
  const laterKeys = new Set(standing.length > 0 ? later.map((other) => keyOf(refOf(other))) : []);
  const paths = new Set<string>();
  for (const other of standing) {
    const change = journal.describe(other);
    const cancels = change.tool === 'undo' && undoneBy(change).every((target) => laterKeys.has(keyOf(target)));
    for (const path of cancels ? [] : change.files.flatMap(pathsOf)) paths.add(path);
    if (pacer.due()) await pacer.pause();
  }
  return paths;
}

function needDirectRights(transaction: Transaction, step: Step): void {
  try {
    for (const scope of SCOPES[step.kind]) transaction.needScope(scope);
    checkRights(transaction, step, { dropBox: false });
  } catch (error) {
    if (!(error instanceof GateError)) throw error;
    const fact = `has changed since, so undoing this is a new ${step.kind} that you may not make`;
    throw Object.assign(new Conflict(step.asked ?? step.path, fact), { denial: error.denial });
  }
}

function requireRevision(transaction: Transaction, path: string, revision: string): void {
  const found = transaction.find(path);
  if (!('opened' in found)) throw notFound(path, found.denial);
  found.opened.requireRevision(revision);
}

/** A version in the journal is hidden by its tags as a file on disk is, and the rules may be newer than the change. */
async function refuseHiddenVersions({ access, plan }: Transaction, undone: readonly Followed[]): Promise<void> {
  if (access.hideTags.length === 0) return;
  const pacer = new Pacer();
  const paths = new Set(undone.map(({ step }) => step.path));
  for (const step of plan.steps) {
    if ((step.kind !== 'create' && step.kind !== 'update') || !paths.has(step.path)) continue;
    const { path, after: bytes } = step;
    const denial = tagDenial(access, await runPaced(parsedFile(path, bytes)));
    if (denial) throw aclDenied('restore', step.asked ?? path, denial);
    if (pacer.due()) await pacer.pause();
  }
}
