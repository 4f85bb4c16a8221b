import { runPaced, type Steps } from '../base/pace';
import type { Entry } from '../index/entry';
import { Matcher } from './matcher';
import { parseQuery } from './parse';
import type { Query } from './query';

/** Those of `entries` for which the whole query holds, with no partial or near matches. It uses no index. */
export function matchExactly(query: string, entries: readonly Entry[]): Promise<Entry[]> {
  return runPaced(matching(parseQuery(query), entries));
}

function* matching(query: Query, entries: readonly Entry[]): Steps<Entry[]> {
  const found: Entry[] = [];
  for (const entry of entries) {
    if (yield* new Matcher(entry).matches(query)) found.push(entry);
    yield;
  }
  return found;
}
