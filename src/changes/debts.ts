import type { Address } from '../markdown/relink';

/**
 * For each link text in a note, where each link with that text must really lead; null leaves one as it is. A debt that
 * concerns a heading or block holds the subpath too, on both sides, after a NUL.
 */
export type Debts = Map<string, (string | null)[]>;

/** A file, and the heading or block in it. */
export interface Place {
  path: string;
  subpath: string;
}

export function withSubpath(name: string, subpath: string): string {
  return `${name}\0${subpath}`;
}

export function hasSubpath(text: string): boolean {
  return text.includes('\0');
}

/** Where the next link with this text must lead. `counts` keeps the place. */
export function nextOf(debts: Debts | undefined, counts: Map<string, number>, target: string): string | undefined {
  const wanted = debts?.get(target);
  if (!wanted) return undefined;
  const count = counts.get(target) ?? 0;
  counts.set(target, count + 1);
  return wanted[Math.min(count, wanted.length - 1)] ?? undefined;
}

/** Like `nextOf`, for debts of both kinds. */
export function nextPlace(debts: Debts | undefined, counts: Map<string, number>, link: Address): Place | undefined {
  const file = nextOf(debts, counts, link.target);
  const owed = nextOf(debts, counts, withSubpath(link.target, link.subpath)) ?? file;
  const [path, subpath = link.subpath] = owed?.split('\0') ?? [];
  return path === undefined ? undefined : { path, subpath };
}

/** The same debts, once the files that they lead to have moved. */
export function following(debts: Debts, moved: (path: string) => string): Debts {
  return new Map([...debts].map(([text, all]) => [text, all.map((to) => to && to.replace(/^[^\0]+/, moved))]));
}
