/** What the index can say of a file. `and` is the least of its parts, `or` the greatest. */
export const NO = 0;
export const MAYBE = 1;
export const YES = 2;

export type Verdict = typeof NO | typeof MAYBE | typeof YES;

/** Both hold a verdict for each slot. Overwrites and returns `a`. */
export function combine(kind: 'and' | 'or', a: Uint8Array, b: Uint8Array | undefined): Uint8Array {
  if (!b) return a;
  if (kind === 'and') for (let at = 0; at < a.length; at++) a[at] = Math.min(a[at] ?? NO, b[at] ?? NO);
  else for (let at = 0; at < a.length; at++) a[at] = Math.max(a[at] ?? NO, b[at] ?? NO);
  return a;
}
