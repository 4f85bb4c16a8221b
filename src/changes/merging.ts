import { encodeInSteps, plainTextInSteps } from '../base/bytes';
import { GateError } from '../base/errors';
import type { Steps } from '../base/pace';
import { parsedFile } from '../index/make-entry';
import { MergeConflict, type Sides } from '../markdown/merge/lines';
import { mergeFile } from '../markdown/merge/note';
import { tagDenial } from '../policy/rights';

/** The part of a file that two sides changed, as each has it. */
export interface Clash {
  current: string;
  /** Absent when the change deletes the file. */
  wanted?: string;
  property?: string;
}

/** A recorded step that cannot be made without losing later work. Only the owner is shown `clash`. */
export class Conflict extends GateError {
  /** The message, for one who has not yet tried. */
  readonly fact: string;

  constructor(
    path: string,
    fact = 'has changed since, and that work would be lost',
    readonly clash?: Clash,
  ) {
    super('conflict', `${JSON.stringify(path)} ${fact}. Nothing was changed.`);
    this.fact = `${JSON.stringify(path)} ${fact}.`;
    this.subject = path;
  }
}

/**
 * Makes a change in a file that has changed since, or throws a `Conflict`. The result has sound properties if the file
 * had, and gains or loses one of the `hidingTags` only if the change itself did.
 */
export function* mergeBytes(
  path: string,
  shown: string,
  sides: Sides<Buffer>,
  hidingTags: readonly string[],
): Steps<Buffer> {
  const base = yield* plainTextInSteps(sides.base);
  const wanted = yield* plainTextInSteps(sides.wanted);
  const current = yield* plainTextInSteps(sides.current);
  if (base === undefined || wanted === undefined || current === undefined) throw new Conflict(shown);
  let merged: Buffer;
  try {
    merged = yield* encodeInSteps(yield* mergeFile(path, { base, wanted, current }));
  } catch (error) {
    if (!(error instanceof MergeConflict)) throw error;
    const { property } = error;
    const fact = property === undefined ? undefined : `has since had its property ${JSON.stringify(property)} changed`;
    throw new Conflict(shown, fact, { current: error.current, wanted: error.wanted, property });
  }

  const judged = (bytes: Buffer) => parsedFile(path, bytes);
  const [now, next] = [yield* judged(sides.current), yield* judged(merged)];
  if (next.note.propertiesError !== undefined && now.note.propertiesError === undefined)
    throw new Conflict(shown, undefined, { current, wanted });
  for (const tag of hidingTags) {
    const hides = (version: typeof now): boolean => tagDenial({ hideTags: [tag] }, version) !== undefined;
    if (hides(next) === hides(now)) continue;
    if (hides(yield* judged(sides.wanted)) === hides(next) && hides(yield* judged(sides.base)) !== hides(next))
      continue;
    throw new Conflict(shown, 'has changed since, and a merge would change who may see it', { current, wanted });
  }
  return merged;
}
