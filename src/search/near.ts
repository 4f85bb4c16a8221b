import { distance } from 'fastest-levenshtein';
import type { Steps } from '../base/pace';
import { comparePaths, nameOf, stemOf } from '../base/paths';
import type { Entry } from '../index/entry';

const SUGGESTIONS = 3;
/** Names that merely contain one another rank below any typo. */
const CONTAINED = 3;
const STEP_FILES = 1024;

interface Suggestion {
  path: string;
  distance: number;
  shared: number;
}

/** Up to three of `files` that `path` may have meant: its name in another folder, case or type, a typo, or a part. */
export function* nearPaths(path: string, files: readonly Entry[]): Steps<string[]> {
  const asked = path.toLowerCase();
  const stem = stemOf(asked);
  const name = nameOf(asked);
  const best: Suggestion[] = [];
  for (const [at, file] of files.entries()) {
    if (at % STEP_FILES === 0) yield;
    const other = stemOf(file.path).toLowerCase();
    // "Release 1.2" has no extension, though it looks so.
    const apart = other === name ? 0 : nameDistance(stem, other);
    if (apart === undefined || file.path === path) continue;
    const suggestion = { path: file.path, distance: apart, shared: sharedStart(asked, file.path.toLowerCase()) };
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

/** How many typos a word of this length may hold and still be recognised. */
export function allowedTypos(length: number): number {
  return length < 3 ? 0 : length < 8 ? 1 : 2;
}

/** The edit distance, except that two swapped neighbours, and nothing else, are one typo. */
export function countTypos(a: string, b: string): number {
  const edits = distance(a, b);
  if (edits !== 2 || a.length !== b.length) return edits;
  let at = 0;
  while (a[at] === b[at]) at++;
  return a[at] === b[at + 1] && a[at + 1] === b[at] && a.slice(at + 2) === b.slice(at + 2) ? 1 : 2;
}
