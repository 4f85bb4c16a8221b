import { kept } from '../base/lists';
import { nameOf } from '../base/paths';
import type { Entry } from '../index/entry';
import { ANY_CASE } from './fold';
import { itemsOf, labelMatches } from './matcher';
import type { Needle } from './needle';
import { requiredNeedles, type Query } from './query';
import { MAYBE, NO, YES, type Verdict } from './verdicts';

const fold = (text: string): string => ANY_CASE.text(text);

/** Folded on first use. */
const LABELS = {
  path: kept(({ path }: Entry) => [fold(path)]),
  file: kept(({ path }: Entry) => [fold(nameOf(path))]),
  tag: kept(({ note }: Entry) => note.tags.map(fold)),
  name: kept(({ note }: Entry) => Object.keys(note.properties).map(fold)),
};
const valuesOf = kept(({ note }: Entry) => fold([...itemsOf(note.properties)].join('\n')));

/** A quick judge for `path:`, `file:`, `tag:` and `[property]` with a single word or phrase, which reads no text. */
export function judgeByLabels(query: Query): ((entry: Entry) => Verdict) | undefined {
  if (query.kind === 'field') {
    const { field } = query;
    return field === 'path' || field === 'file' || field === 'tag' ? judge(field, query.query) : undefined;
  }
  const byName = query.kind === 'property' ? judge('name', query.name) : undefined;
  if (query.kind !== 'property' || !query.value || !byName) return byName;
  const [needle] = requiredNeedles(query.value);
  // A number matches however it is written.
  const text = needle && isAnyCase(needle) && Number.isNaN(Number(needle.text)) ? needle.text : '';
  return (entry) => (byName(entry) === YES && valuesOf(entry).includes(text) ? MAYBE : NO);
}

function judge(kind: keyof typeof LABELS, query: Query): ((entry: Entry) => Verdict) | undefined {
  if (query.kind !== 'text' || !isAnyCase(query.needle)) return undefined;
  const matches = (label: string): boolean => labelMatches(kind, label, query.needle);
  return (entry) => (LABELS[kind](entry).some(matches) ? YES : NO);
}

function isAnyCase({ folding }: Needle): boolean {
  return folding === ANY_CASE;
}
