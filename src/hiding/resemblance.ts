import type { Fingerprint } from './fingerprint';

/** So many secret pieces are not shared by chance. */
const ENOUGH = 8;
/** So many count where they are much of both files. */
const FEW = 3;

export interface Comparison {
  /** The pieces up to this hash are compared. */
  reach: number;
  isSecret: (piece: number) => boolean;
  isBoilerplate: (piece: number) => boolean;
  /** Whether nothing was at the file's path before. A note that gains a quotation is still the note that it was. */
  isNewFile: boolean;
  /** Whether the source has the same name, or has just gone. Less likeness is enough then. */
  isLikelyMove: boolean;
}

/** Whether `file` is `source` with more added, with light edits, or cut short. */
export function resembles(file: Fingerprint, source: Fingerprint, comparison: Comparison): boolean {
  const { reach, isSecret, isBoilerplate, isNewFile, isLikelyMove } = comparison;
  const [ours, theirs] = [
    file.pieces.filter((piece) => piece <= reach),
    source.pieces.filter((piece) => piece <= reach),
  ];
  const kept = (pieces: Uint32Array): number => pieces.filter((piece) => file.has(piece)).length;
  const secrets = theirs.filter(isSecret);
  const shared = kept(secrets);
  if (shared === 0) return false;
  const own = ours.filter(isSecret).length;

  const hasAll = kept(theirs) === theirs.length;
  if (hasAll && (shared >= ENOUGH || ((shared >= FEW || isLikelyMove) && theirs.length * 16 >= ours.length)))
    return true;

  if (shared * 2 > secrets.length) {
    if (isLikelyMove && (shared >= FEW || shared * 4 >= own) && kept(theirs) * 2 > theirs.length) return true;
    // Two notes by one hand share rare words too, but differ in most of what is not boilerplate.
    const telling = theirs.filter((piece) => !isBoilerplate(piece));
    const isMuch = shared >= ENOUGH || (shared >= FEW && shared * 2 >= theirs.length && shared * 4 >= own);
    if (isMuch && kept(telling) > telling.length * (isLikelyMove ? 0.5 : 0.7)) return true;
  }

  return isNewFile && shared >= ENOUGH && shared > own * 0.8 && kept(theirs) >= ours.length * 0.85;
}
