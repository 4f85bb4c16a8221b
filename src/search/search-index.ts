import { GateError, messageOf } from '../base/errors';
import { JobQueue, runPaced, type Steps } from '../base/pace';
import { isNote } from '../base/paths';
import type { Entry } from '../index/entry';
import { Lookup, type Hit } from './lookup';
import { Matcher } from './matcher';
import { nameBonus } from './names';
import type { Needle } from './needle';
import { onlyExcludes, plainWords, soughtPatterns, type Pattern, type Query } from './query';
import type { Found, Ranked } from './results';
import { Scorer, Scratch } from './scorer';
import { Store } from './store';

/** A partial match is kept if it scores this share of the best one. */
const NEAR_ENOUGH = 0.25;

/** The files that one caller sees, in step with every `add` and `remove` made so far. */
export interface Corpus {
  /** 1 at the id of each visible file. */
  readonly mask: Uint8Array;
  get(path: string): Entry | undefined;
}

/** `covers` narrows the matches, not the statistics: a file scores the same wherever the search starts. */
export interface Scope {
  corpus: Pick<Corpus, 'mask'>;
  covers: (entry: Entry) => boolean;
}

/** A query as it was typed, and parsed. */
export interface Phrasing {
  text: string;
  query: Query;
}

/**
 * Full-text search over all files, answered from one caller's part of them.
 * Changes and lookups go through one queue, so a search sees exactly the files that were there when it was asked,
 * even when a huge note or a compaction is spread over several turns of the event loop.
 */
export class SearchIndex {
  private store = new Store();
  private readonly queue = new JobQueue();
  private readonly scratch = new Scratch();
  private failure?: GateError;

  add(entry: Entry): void {
    void this.queue.run(this.change(entry, undefined));
  }

  remove(entry: Entry): void {
    void this.queue.run(this.change(undefined, entry));
  }

  /** What is held in memory. Removed files count until the next compaction. */
  get size(): { slots: number; terms: number; postings: number } {
    const { entries, dictionary, postings } = this.store;
    return { slots: entries.length, terms: dictionary.size - 1, postings: postings.size };
  }

  /** The files that match as written. When plain words match none, the partial and near matches. */
  async rank(phrasing: Phrasing, scope: Scope, _exact: boolean): Promise<Ranked> {
    const exact = await this.match(phrasing, scope);
    const words = plainWords(phrasing.query);
    if (exact.found.length > 0 || !words) return exact;

    const { lookup, found } = await this.find(phrasing, scope, (near) => near.nearest(words));
    const best = found.reduce((score, match) => Math.max(score, match.score), 0);
    const kept = found.filter((match) => match.score >= best * NEAR_ENOUGH);
    const used = Array.from(lookup.frequencies.keys(), (needle): Pattern => ({ kind: 'text', needle }));
    const sought = rarestFirst(used, lookup);
    for (const match of kept) match.sought = sought;
    return { found: kept, notice: kept.length > 0 ? noticeOf(words, lookup) : undefined };
  }

  /** The files that match as written. */
  async match(phrasing: Phrasing, scope: Scope): Promise<Ranked> {
    const { lookup, found } = await this.find(phrasing, scope, (exact) => exact.candidates(phrasing.query));
    const sought = rarestFirst(soughtPatterns(phrasing.query), lookup);
    for (const match of found) match.sought = sought;
    return { found };
  }

  private async find({ text, query }: Phrasing, scope: Scope, look: (lookup: Lookup) => Steps<Hit[]>) {
    const patterns = soughtPatterns(query);
    const queryLength = patterns.reduce((sum, one) => sum + (one.kind === 'text' ? one.needle.terms.length : 0), 0);
    // Ids are reused, so the mask is copied now: it describes the index as it will be when this job runs.
    const { lookup, hits } = await this.queue.run(this.lookUp(scope.corpus.mask.slice(), queryLength, look));
    return { lookup, found: await runPaced(confirm(hits, query, text, queryLength, scope)) };
  }

  private *change(added: Entry | undefined, removed: Entry | undefined): Steps {
    try {
      if (added) yield* this.store.add(added);
      if (removed) this.store.remove(removed);
      if (this.store.isWasteful) this.store = yield* this.store.compacted();
    } catch (error) {
      // A half-added file would lend its words to the next one, which another caller may see.
      this.failure = new GateError('internal', `Search is off until a restart: ${messageOf(error)}`);
    }
  }

  private *lookUp(mask: Uint8Array, queryLength: number, look: (lookup: Lookup) => Steps<Hit[]>) {
    if (this.failure) throw this.failure;
    const lookup = new Lookup(new Scorer(this.store, mask, this.scratch, queryLength));
    return { lookup, hits: yield* look(lookup) };
  }
}

/** Reads the files that the index was unsure of. It needs only their entries, so the index may change meanwhile. */
function* confirm(hits: Hit[], query: Query, source: string, queryLength: number, scope: Scope): Steps<Found[]> {
  const found: Found[] = [];
  const notesOnly = onlyExcludes(query);
  for (const hit of hits) {
    const { entry } = hit;
    if (!scope.covers(entry) || (notesOnly && !isNote(entry.path))) continue;
    const matcher = hit.certain ? undefined : new Matcher(entry);
    if (!matcher || (yield* matcher.matches(query))) {
      if (hit.named) hit.score *= nameBonus(entry, source, queryLength);
      if (matcher?.focus) hit.focus = matcher.focus;
      found.push(hit);
    }
    if (matcher || hit.named) yield;
  }
  return found;
}

function rarestFirst(patterns: Pattern[], { frequencies }: Lookup): Pattern[] {
  const frequencyOf = (pattern: Pattern) => (pattern.kind === 'text' && frequencies.get(pattern.needle)) || 0;
  return patterns.toSorted((a, b) => frequencyOf(a) - frequencyOf(b));
}

function noticeOf(words: readonly Needle[], { respellings }: Lookup): string {
  const missed = words.length > 1 ? 'all of these words' : 'this word';
  const tried = respellings.length > 0 ? ` Also tried: ${respellings.join(', ')}.` : '';
  return `No file has ${missed}. These are the best partial and near matches.${tried}`;
}
