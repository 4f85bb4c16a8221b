import { isWithin } from '../base/paths';
import type { Layer, PathOperation } from './layer';
import type { Pattern } from './pattern';

/**
 * The allow entries to show an agent, or `undefined` when no list restricts the operation. They guide and decide
 * nothing. Entries that lie outside another layer's list, or under a `!`, are left out: they would name hidden places.
 */
export function allowedPatterns(layers: readonly Layer[], operation: PathOperation): string[] | undefined {
  const lists = layers.map((layer) => layer.allows(operation)).filter((list) => list !== undefined);
  if (lists.length === 0) return undefined;
  const denies = layers.flatMap((layer) => layer.denyCheck(operation).steps);
  const shown = lists.reduce(overlap).filter(({ base }) => !denies.some(({ pattern }) => pattern.matches(base)));
  return [...new Set(shown.map(({ text }) => text))];
}

/** Of each two entries that meet, the narrower. */
function overlap(outer: readonly Pattern[], inner: readonly Pattern[]): readonly Pattern[] {
  return inner.flatMap((own) => {
    if (outer.some(({ base }) => isWithin(own.base, base))) return [own];
    const inside = outer.filter(({ base }) => isWithin(base, own.base));
    return own.literal === undefined && inside.length > 0 ? [own] : inside;
  });
}
