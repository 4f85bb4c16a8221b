import { plainText } from '../base/bytes';
import { Pacer, runPaced, type Steps } from '../base/pace';
import { extensionOf } from '../base/paths';
import type { Found } from '../index/open-file';
import { wholeVersions } from '../journal/abridge';
import type { Step } from '../journal/change';
import { pathsOf } from '../journal/steps';
import { hasSubpath } from './debts';
import type { Followed } from './follow';
import { Conflict, mergeBytes } from './merging';
import { checkContent, parseAhead } from './new-content';
import { Relinker } from './relinker';
import { fingerprintOf, type Vacancy } from './stage';
import { StagedLinks } from './staged-links';
import type { Transaction } from './transaction';

type StepOf<Kind> = Step & { kind: Kind };

export interface ReplayOptions {
  /** The tags that hide notes from any agent. */
  hidingTags: readonly string[];
  /** Notes whose links will be right after the steps, and so are owed no repair. */
  sound?: readonly string[];
  /** Asked before a file is moved that has changed since the step was recorded. Throws to refuse. */
  onChangedMove?: (step: Step) => void;
}

/** Throws unless the caller has the rights that it takes to make `step`. */
export function checkRights(transaction: Transaction, step: Step, { dropBox }: { dropBox: boolean }): void {
  const shown = step.asked ?? step.path;
  if (dropBox && step.kind === 'create' && !transaction.access.allows('read', shown))
    return transaction.need(shown, ['write']);
  const operation = step.kind === 'delete' || step.kind === 'move' ? 'delete' : 'write';
  for (const path of new Set([shown, step.path])) transaction.need(path, [operation, 'read'], shown);
  if (step.kind === 'move') transaction.need(step.to, ['write', 'read']);
}

export function isElsewhere({ step, recorded }: Followed): boolean {
  return pathsOf(step).some((path, at) => path !== pathsOf(recorded)[at]);
}

/**
 * Stages recorded steps again, merged with what their files have become, and notes the links that this leaves wrong.
 * Throws a `Conflict` where later work would be lost. The caller has checked the rights.
 */
export async function replay(transaction: Transaction, steps: Followed[], options: ReplayOptions): Promise<void> {
  const lost = steps.find(({ match }) => match === 'lost');
  if (lost) throw gone(lost.recorded);
  const pacer = new Pacer();
  const merged = new Set<string>();
  await new Relinker(transaction).expect(
    steps.map(({ step }) => step),
    options.sound,
  );
  for (const followed of steps) {
    const { step } = followed;
    if (step.kind === 'create') await create(transaction, step, options);
    else if (step.kind === 'move') await move(transaction, step, isElsewhere(followed), options);
    else if (step.kind === 'delete') remove(transaction, step);
    else if ((await runPaced(update(transaction, step, followed.recorded.path, options))) === 'merged')
      merged.add(step.path);
    if (pacer.due()) await pacer.pause();
  }
  await dropPaidDebts(transaction, merged);
}

async function create(transaction: Transaction, step: StepOf<'create'>, options: ReplayOptions): Promise<void> {
  const shown = step.asked ?? step.path;
  const dropped = !transaction.access.allows('read', shown);
  const taken = dropped ? undefined : transaction.find(step.path);
  if (taken && 'opened' in taken) {
    // Text that was added to a missing note is added to the one that has been made since.
    if (step.start !== undefined) {
      const before = Buffer.from(step.start);
      return void (await runPaced(update(transaction, { ...step, kind: 'update', before }, step.path, options)));
    }
    const [current = '', wanted = ''] = [taken.opened.bytes, step.after].map(plainText);
    throw new Conflict(shown, 'already exists, and would be lost', { current, wanted });
  }
  const place = dropped ? transaction.dropPlace(shown) : await exactVacancy(transaction, step.path, undefined, shown);
  await runPaced(parseAhead({ path: place.path, bytes: step.after }));
  const asked = place.path === shown ? undefined : shown;
  transaction.stage.create(place, { ...step, path: place.path, asked, start: undefined });
}

async function move(
  transaction: Transaction,
  step: StepOf<'move'>,
  elsewhere: boolean,
  { onChangedMove }: ReplayOptions,
): Promise<void> {
  const found = current(transaction, step);
  if (step.to === step.path) return;
  if (elsewhere || fingerprintOf(found.file) !== step.fingerprint) {
    onChangedMove?.(step);
    transaction.checkArrival(found, step.to);
  }
  transaction.stage.move(found.file, await exactVacancy(transaction, step.to, step.path), step.toSpelled);
}

function remove(transaction: Transaction, step: StepOf<'delete'>): void {
  const { file, opened } = current(transaction, step);
  if (!opened.bytes.equals(step.before))
    throw new Conflict(step.asked ?? step.path, undefined, { current: opened.text ?? '' });
  transaction.stage.remove({ ...file, bytes: step.before }, step.erase);
}

function* update(
  transaction: Transaction,
  step: StepOf<'update'>,
  recordedPath: string,
  { hidingTags }: ReplayOptions,
): Steps<'exact' | 'merged'> {
  const { path, asked: shown = path } = step;
  const { file, opened } = current(transaction, step);
  const { bytes } = opened;
  yield;
  const whole = wholeVersions(step, bytes);
  if (!whole) throw new Conflict(shown);
  const sides = { base: whole.before, wanted: whole.after, current: bytes };
  const after = whole.exact ? whole.after : yield* mergeBytes(path, shown, sides, hidingTags);
  // Text that was harmless where it was recorded may run as code where the note is now.
  if (!whole.exact || path !== recordedPath) {
    const earlier = [
      { path, bytes },
      { path: recordedPath, bytes: whole.after },
    ];
    yield* checkContent(transaction, { path, bytes: after }, earlier, shown);
  } else yield* parseAhead({ path, bytes: after });
  transaction.stage.update({ ...file, bytes }, after, step.asked);
  return whole.exact && !step.gaps ? 'exact' : 'merged';
}

/** Drops the debts of merged notes whose links turn out to be right, which cannot be known before the merge. */
async function dropPaidDebts(transaction: Transaction, notes: ReadonlySet<string>): Promise<void> {
  const owing = [...transaction.debts].filter(([note]) => notes.has(note));
  if (owing.length === 0) return;
  const links = await StagedLinks.of(transaction);
  const resolver = links.resolver('real');
  for (const [note, debts] of owing) {
    const entry = links.get(note);
    // A canvas card names its file by the exact path.
    const leadsTo = (target: string) => (extensionOf(note) === 'canvas' ? target : resolver.resolve(target, note));
    const isWrong = (entry ? links.linksOf(entry) : []).some(({ target }) =>
      debts.get(target)?.some((wanted) => wanted !== null && wanted !== leadsTo(target)),
    );
    if (!isWrong && ![...debts.keys()].some(hasSubpath)) transaction.debts.delete(note);
  }
}

function current(transaction: Transaction, step: Step): Found {
  const found = transaction.find(step.path);
  if ('opened' in found && found.file.path === step.path) return found;
  throw gone(step);
}

function gone({ asked, path }: Step): Conflict {
  return new Conflict(asked ?? path, 'has since been moved, replaced or deleted');
}

async function exactVacancy(transaction: Transaction, path: string, self?: string, shown = path): Promise<Vacancy> {
  const place = await transaction.vacancy(path, self, shown);
  if (place.path !== path) throw new Conflict(shown);
  return place;
}
