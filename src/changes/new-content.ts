import { LONG_BYTES } from '../base/bytes';
import { LIMITS } from '../base/limits';
import type { Steps } from '../base/pace';
import { extensionOf } from '../base/paths';
import { contentInSteps, isLongNote } from '../index/make-entry';
import { checkCanvasFile } from '../markdown/canvas-check';
import type { Version } from './code-check';
import type { Transaction } from './transaction';

/** `Transaction.checkContent`, which cannot pause, after its search for code has been done with pauses. */
export function* checkContent(
  transaction: Transaction,
  next: Version,
  earlier: readonly Version[],
  shown?: string,
): Steps {
  const isLong = [next, ...earlier].some(({ bytes }) => bytes.length > LONG_BYTES);
  if (isLong && next.bytes.length <= LIMITS.fileBytes) yield* transaction.code.addsCodeInSteps(next, earlier);
  if (extensionOf(next.path) === 'canvas' && next.bytes.length <= LIMITS.fileBytes) yield* checkCanvasFile(next.bytes);
  transaction.checkContent(next, earlier, shown);
  yield* parseAhead(next);
}

/** Parses a long note that is about to be staged. The rules and the links ask for its structure, and cannot pause. */
export function* parseAhead(next: Version): Steps {
  if (isLongNote(next)) yield* contentInSteps(next, undefined);
}
