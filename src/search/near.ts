import { comparePaths, nameOf, stemOf } from '../base/paths';
import type { Entry } from '../index/entry';
import { allowedTypos, countTypos } from './typos';

const SUGGESTIONS = 3;
/** Names that merely contain one another rank below any typo. */
const CONTAINED = 3;

interface Suggestion {
  path: string;
  distance: number;
  shared: number;
}

/** Up to three of `files` that `path` may have meant: its name in another folder, case or type, a typo, or a part. */
export function nearPaths(path: string, files: readonly Entry[]): string[] {
  const asked = path.toLowerCase();
  const stem = stemOf(asked);
  const name = nameOf(asked);
  const best: Suggestion[] = [];
  for (const file of files) {
    const other = stemOf(file.path).toLowerCase();
    // "Release 1.2" has no extension, though it looks so.
    const distance = other === name ? 0 : nameDistance(stem, other);
    if (distance === undefined || file.path === path) continue;
    const suggestion = { path: file.path, distance, shared: sharedStart(asked, file.path.toLowerCase()) };
    const last = best[SUGGESTIONS - 1];
    if (last && compare(last, suggestion) < 0) continue;
    best[Math.min(best.length, SUGGESTIONS - 1)] = suggestion;
    best.sort(compare);
  }
  return best.map((suggestion) => suggestion.path);
}

function compare(a: Suggestion, b: Suggestion): number {
  return a.distance - b.distance || b.shared - a.shared || comparePaths(a.path, b.path);
}

function nameDistance(asked: string, name: string): number | undefined {
  const allowed = allowedTypos(asked.length);
  const extra = Math.abs(asked.length - name.length);
  if (extra <= allowed) {
    const typos = countTypos(asked, name);
    if (typos <= allowed) return typos;
  }
  const [short, long] = asked.length < name.length ? [asked, name] : [name, asked];
  return short.length >= 4 && long.includes(short) ? CONTAINED + extra : undefined;
}

function sharedStart(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}
