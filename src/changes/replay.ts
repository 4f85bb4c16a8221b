import { textOf } from '../base/bytes';
import { GateError } from '../base/errors';
import { Pacer } from '../base/pace';
import { contentOf } from '../index/make-entry';
import type { Found } from '../index/open-file';
import { wholeVersions } from '../journal/abridge';
import type { Plan, Step } from '../journal/change';
import { merge } from '../journal/diff';
import type { Journal } from '../journal/journal';
import type { Request } from '../journal/proposals';
import { inverse, type Versions } from '../journal/steps';
import { aclDenied, tagDenial } from '../policy/rights';
import { Relinker } from './relinker';
import { fingerprintOf, type Vacancy } from './stage';
import type { Transaction } from './transaction';

/** Stages what an agent asked for, under the rules and plugins of now. */
export async function stageRequest(transaction: Transaction, journal: Journal, request: Request & Plan): Promise<void> {
  const { scopes, undoes, mirrored, steps } = request;
  for (const scope of scopes) transaction.needScope(scope);
  if (transaction.access.readOnly) throw new GateError('forbidden', 'The vault is read-only for this agent.');
  if (undoes && journal.ledger.isUndone(undoes)) throw new GateError('conflict', 'That change is already undone.');
  for (const step of steps) {
    checkRights(transaction, mirrored ? inverse(step) : step, { dropBox: !undoes });
    const { path, before, after }: Versions & { path: string } = step;
    if (after && !undoes && scopes.includes('execute:code')) {
      transaction.checkContent({ path, bytes: after }, before ? [{ path, bytes: before }] : []);
    }
  }
  await new Relinker(transaction).expect(steps);
  await replay(transaction, steps, { merging: false });
  for (const [note, targets] of request.owed ?? []) transaction.debts.set(note, new Map(targets));
  transaction.plan.prune = request.prune;
  transaction.follows = { undoes, mirrored };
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

/**
 * Stages recorded steps again. Each file must be visible and hold the bytes that its step expects; with `merging`, an
 * update is also merged with later edits to other lines. The caller has checked the rights.
 */
export async function replay(
  transaction: Transaction,
  steps: readonly Step[],
  { merging }: { merging: boolean },
): Promise<void> {
  const { stage } = transaction;
  const pacer = new Pacer();
  for (const step of steps) {
    const shown = step.asked ?? step.path;
    if (step.kind === 'create') {
      const dropped = !transaction.access.allows('read', shown);
      const place = dropped
        ? transaction.dropPlace(shown)
        : await exactVacancy(transaction, step.path, undefined, shown);
      stage.create(place, { ...step, path: place.path, asked: place.path === shown ? undefined : shown });
    } else {
      const { file, opened } = current(transaction, step.path, shown);
      if (step.kind === 'move') {
        if (fingerprintOf(file) !== step.fingerprint) {
          if (!merging) throw changedSince(shown);
          transaction.checkArrival({ file, opened }, step.to);
        }
        stage.move(file, await exactVacancy(transaction, step.to, step.path), step.toSpelled);
      } else if (step.kind === 'delete') {
        if (!opened.bytes.equals(step.before)) throw changedSince(shown);
        stage.remove({ ...file, bytes: step.before }, step.erase);
      } else {
        const whole = wholeVersions(step, opened.bytes);
        if (!whole || !(whole.exact || merging)) throw changedSince(shown);
        const after = whole.exact ? whole.after : merged(whole.before, whole.after, opened.bytes, shown);
        if (step.gaps) refuseHiddenVersion(transaction, { ...step, after });
        if (!whole.exact) {
          const versions = [opened.bytes, whole.after].map((bytes) => ({ path: step.path, bytes }));
          checkStructure(step.path, opened.bytes, after, shown);
          transaction.checkContent({ path: step.path, bytes: after }, versions, shown);
        }
        stage.update({ ...file, bytes: opened.bytes }, after, step.asked);
      }
    }
    if (pacer.due()) await pacer.pause();
  }
}

/** A version in the journal is hidden by its tags as a file on disk is, and the rules may be newer than the change. */
export function refuseHiddenVersion(
  { access }: Transaction,
  { path, asked, after: bytes }: Step & { after: Buffer },
): void {
  if (access.hideTags.length === 0) return;
  const denial = tagDenial(access, { path, size: bytes.length, ...contentOf({ path, bytes }, undefined) });
  if (denial) throw aclDenied('restore', asked ?? path, denial);
}

function current(transaction: Transaction, path: string, shown: string): Found {
  const found = transaction.find(path);
  if ('opened' in found && found.file.path === path) return found;
  throw new GateError('conflict', `${JSON.stringify(shown)} has since been moved or deleted. Nothing was changed.`);
}

async function exactVacancy(transaction: Transaction, path: string, self?: string, shown = path): Promise<Vacancy> {
  const place = await transaction.vacancy(path, self, shown);
  if (place.path !== path) throw changedSince(shown);
  return place;
}

function merged(base: Buffer, ours: Buffer, theirs: Buffer, shown: string): Buffer {
  const texts = [base, ours, theirs].map((bytes) => (bytes.includes(0) ? undefined : textOf(bytes)));
  const text = texts.every((one) => one !== undefined) ? merge(...(texts as [string, string, string])) : undefined;
  if (text === undefined) throw changedSince(shown);
  return Buffer.from(text);
}

/** Lines that merge cleanly can still break properties or a canvas, as with a key that both sides hold. */
function checkStructure(path: string, current: Buffer, after: Buffer, shown: string): void {
  const isBroken = (bytes: Buffer): boolean => contentOf({ path, bytes }, undefined).note.propertiesError !== undefined;
  if (isBroken(after) && !isBroken(current)) throw changedSince(shown);
}

function changedSince(path: string): GateError {
  return new GateError(
    'conflict',
    `${JSON.stringify(path)} has changed since, and that work would be lost. Nothing was changed.`,
  );
}
