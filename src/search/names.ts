import { shownName } from '../base/paths';
import type { Entry } from '../index/entry';
import { ANY_CASE } from './fold';
import { LONGEST_NAME } from './postings';
import { termsOf } from './words';

const NAMES_COMPARED = 100;

/** What a file is called: its title, then its aliases. Only a note's title goes without the extension. */
export function namesOf({ path, note }: Entry): string[] {
  return [shownName(path), ...note.aliases];
}

/** The number of terms in a name, as far as a posting can tell. */
export function nameLength(name: string): number {
  return Math.max(1, Math.min(LONGEST_NAME, termsOf(ANY_CASE.text(name.slice(0, 256))).length));
}

/** What a score is multiplied by when the query's `length` terms are all in the file's names. */
export function nameBonus(entry: Entry, query: string, length: number): number {
  const names = namesOf(entry).slice(0, NAMES_COMPARED);
  const asked = ANY_CASE.text(query.trim().replace(/^"(.*)"$/, '$1'));
  const exact = names.findIndex((name) => name.length < 1024 && ANY_CASE.text(name) === asked);
  if (exact >= 0) return exact === 0 ? 4 : 2.25;
  const alike = names.findIndex((name) => nameLength(name) === Math.min(length, LONGEST_NAME));
  return alike < 0 ? 1 : alike === 0 ? 2 : 1.5;
}
