import type { Found, Ranked } from '../results';

/** Every file is somewhat near to any query, so a ranking by meaning is only this many. */
const NEAREST = 50;
/** Texts that are less alike than this are unrelated. Some models never go so low. */
const UNRELATED = 0.15;

/**
 * The nearest of the files that were compared. Each scores how far it stands above the nearest one that is left out,
 * which makes the scores of models alike, whether their similarities spread widely or crowd together.
 */
export function nearest(compared: readonly Found[]): Ranked {
  const scores = Float64Array.from(compared, ({ score }) => score).filter((score) => score > UNRELATED);
  const last = scores.sort().at(-NEAREST) ?? UNRELATED;
  const floor = scores.findLast((score) => score < last) ?? UNRELATED;
  return { found: compared.flatMap((one) => (one.score > floor ? { ...one, score: one.score - floor } : [])) };
}
