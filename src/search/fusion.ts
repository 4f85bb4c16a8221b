import type { Entry } from '../index/entry';
import type { Found, Ranked } from './results';
import { allSought } from './sought';

/**
 * Several rankings as one. In each, a file scores its share of the best score, and its shares are added: so every
 * ranking has the same say, or its weight, and a clear winner of one is not lost among files that are middling in all.
 * A file is shown by the passage of the ranking that thinks most of it, the earlier one in a tie. A weight above 1 plays
 * no part in that, since the words of a question point at its answer more exactly than its meaning does.
 */
export function fuse(rankings: readonly Ranked[], weights: readonly number[] = []): Ranked {
  const [first] = rankings;
  if (first && rankings.length === 1) return first;
  const sought = allSought(rankings.map(({ found }) => found[0]?.sought));
  const fused = new Map<Entry, Found & { share: number }>();
  for (const [at, { found }] of rankings.entries()) {
    const weight = weights[at] ?? 1;
    const best = found.reduce((most, { score }) => Math.max(most, score), 0);
    for (const { entry, score, focus, places, width } of found) {
      const known = fused.get(entry);
      const part = best > 0 ? score / best : 1;
      const total = weight * part + (known?.score ?? 0);
      const share = Math.min(1, weight) * part;
      if (known && known.share >= share) known.score = total;
      else fused.set(entry, { entry, score: total, share, focus, places, width, sought });
    }
  }
  const isPartial = rankings.every(({ found, notice }) => notice !== undefined || found.length === 0);
  return { found: [...fused.values()], notice: isPartial ? rankings.find(({ notice }) => notice)?.notice : undefined };
}

/**
 * One phrasing's rankings by words and by meaning, as one. A file that has no vectors is taken to be half as near in
 * meaning as it is in words, since its nearness is unknown and not nil.
 */
export function blend(words: Ranked, meaning: Ranked, weight: number, isCompared: (entry: Entry) => boolean): Ranked {
  if (meaning.found.length === 0) return words;
  const { found } = fuse([words, meaning], [1, weight]);
  for (const one of found) if (!isCompared(one.entry)) one.score *= 1 + weight / 2;
  const notice = words.found.length === 0 ? 'No file has these words. These are the nearest in meaning.' : words.notice;
  return { found, notice };
}
