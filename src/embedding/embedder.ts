import type { Vector } from './vectors';

/**
 * Gives a vector for each text, in order. They point alike when the texts mean alike, and their length means nothing.
 * The message of a failure is for the owner.
 */
export type Embed = (texts: readonly string[], signal: AbortSignal) => Promise<Vector[]>;

/** A failure that is too costly to run into again and again, such as a broken download. */
export class LastingFailure extends Error {}

/** Bytes, or files. */
export interface Progress {
  done: number;
  total: number;
}
