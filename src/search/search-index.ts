import { GateError, messageOf } from '../base/errors';
import { JobQueue, mapInSteps, runPaced, type Steps } from '../base/pace';
import { isNote } from '../base/paths';
import type { Entry } from '../index/entry';
import { Best } from './best';
import type { Need } from './fragments';
import { Lookup, type Hits } from './lookup';
import { Matcher } from './matcher';
import { nameBonus } from './names';
import { onlyExcludes, plainWords, soughtPatterns, type Query } from './query';
import { isQuestion } from './question';
import { Relevance } from './relevance';
import { nearNotice, type Ranked } from './results';
import { Scorer, Scratch } from './scorer';
import { soughtBy } from './sought';
import { Store, type Snapshot } from './store';
import { MAYBE } from './verdicts';

/** A partial match is kept if it scores this share of the best one. */
const NEAR_ENOUGH = 0.25;
const STEP_FILES = 4096;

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
  /** How many of the best matches are needed. The others may be only counted. */
  wanted: number;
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
  /** The last lookup's, while the store is as it was. The same mask would only count the same files again. */
  private last?: { mask: Uint8Array; scorer: Scorer };
  private failure?: GateError;

  add(entry: Entry): void {
    void this.queue.run(this.change(entry, undefined));
  }

  remove(entry: Entry): void {
    void this.queue.run(this.change(undefined, entry));
  }

  /** Takes a store of an earlier run. Call it before any file is added. */
  startWith(store: Store): void {
    this.store = store;
  }

  /** Call once every file has been added. Resolves to whether the earlier run had any that are gone or changed. */
  dropSpares(): Promise<boolean> {
    return this.queue.run(this.withoutSpares());
  }

  /** The index with every change made so far. Searches and changes go on while it is used. */
  snapshot(): Promise<Snapshot> {
    return this.queue.run(this.snapshotOfStore());
  }

  /** What is held in memory. Removed files count until the next compaction. */
  get size(): { slots: number; terms: number; postings: number } {
    const { entries, dictionary, postings } = this.store;
    return { slots: entries.length, terms: dictionary.size - 1, postings: postings.size };
  }

  /**
   * For a question, unless `exact`, the files that may answer it. For any other query, those that match as written;
   * and when plain words match none, the partial and near matches.
   */
  async rank(phrasing: Phrasing, scope: Scope, exact: boolean): Promise<Ranked> {
    const { text, query } = phrasing;
    const words = plainWords(query);
    if (words && !exact && isQuestion(query)) {
      return this.read(scope, (scorer) => new Relevance(scorer, text, words).rank(scope.covers, scope.wanted));
    }
    const asWritten = await this.find(phrasing, scope, (lookup) => lookup.candidates(query));
    if (asWritten.ranked.found.length > 0 || !words) return shownBy(asWritten.ranked, query, asWritten.lookup);

    const { lookup, ranked } = await this.find(phrasing, scope, (near) => near.nearest(words), NEAR_ENOUGH);
    const used = Array.from(lookup.frequencies.keys(), (needle): Query => ({ kind: 'text', needle }));
    const notice = ranked.found.length > 0 ? nearNotice(words.length, lookup.respellings) : undefined;
    return { ...shownBy(ranked, { kind: 'or', parts: used }, lookup), notice };
  }

  /** The paths of the visible files whose text may meet the need. */
  async holders(need: Need, corpus: Scope['corpus']): Promise<Set<string>> {
    const entries = await this.read({ corpus }, (scorer) => new Lookup(scorer, 0).holders(need));
    const paths = new Set<string>();
    await runPaced(mapInSteps(entries, ({ path }) => paths.add(path)));
    return paths;
  }

  private async find(phrasing: Phrasing, scope: Scope, look: (lookup: Lookup) => Steps<Hits>, share = 0) {
    const patterns = soughtPatterns(phrasing.query);
    const queryLength = patterns.reduce((sum, one) => sum + (one.kind === 'text' ? one.needle.terms.length : 0), 0);
    const { lookup, hits } = await this.read(scope, (scorer) => lookUp(new Lookup(scorer, queryLength), look));
    const best = new Best(scope.wanted, share);
    await runPaced(confirm(hits, phrasing, queryLength, scope, best));
    return { lookup, ranked: best.ranked() };
  }

  private read<Result>({ corpus }: Pick<Scope, 'corpus'>, job: (scorer: Scorer) => Steps<Result>): Promise<Result> {
    // Ids are reused, so the mask is copied now: it describes the index as it will be when this job runs.
    return this.queue.run(this.withScorer(corpus.mask.slice(), job));
  }

  private *change(added: Entry | undefined, removed: Entry | undefined): Steps {
    this.last = undefined;
    try {
      if (added) yield* this.store.add(added);
      if (removed) this.store.remove(removed);
      if (this.store.isWasteful) this.store = yield* this.store.compacted();
    } catch (error) {
      // A half-added file would lend its words to the next one, which another caller may see.
      this.failure = new GateError('internal', `Search is off until a restart: ${messageOf(error)}`);
    }
  }

  private *withoutSpares(): Steps<boolean> {
    const hadAny = this.store.dropSpares();
    yield* this.change(undefined, undefined);
    return hadAny;
  }

  private *snapshotOfStore(): Steps<Snapshot> {
    if (this.failure) throw this.failure;
    return yield* this.store.snapshot();
  }

  private *withScorer<Result>(mask: Uint8Array, job: (scorer: Scorer) => Steps<Result>): Steps<Result> {
    if (this.failure) throw this.failure;
    if (!this.last || Buffer.compare(mask, this.last.mask) !== 0) {
      this.last = { mask, scorer: new Scorer(this.store, mask, this.scratch) };
    }
    this.scratch.clear(this.store.entries.length);
    return yield* job(this.last.scorer);
  }
}

function* lookUp(lookup: Lookup, look: (lookup: Lookup) => Steps<Hits>): Steps<{ lookup: Lookup; hits: Hits }> {
  return { lookup, hits: yield* look(lookup) };
}

/** Reads the files that the index was unsure of. It needs only their entries, so the index may change meanwhile. */
function* confirm(hits: Hits, { text, query }: Phrasing, queryLength: number, scope: Scope, best: Best): Steps {
  const notesOnly = onlyExcludes(query);
  for (let at = 0; at < hits.entries.length; at++) {
    const entry = hits.entries[at] as Entry;
    if (!scope.covers(entry) || (notesOnly && !isNote(entry.path))) continue;
    const matcher = hits.verdicts[at] === MAYBE ? new Matcher(entry) : undefined;
    if (!matcher || (yield* matcher.matches(query))) {
      const score = (hits.scores[at] ?? 0) * (hits.named[at] ? nameBonus(entry, text, queryLength) : 1);
      if (best.count(entry, score))
        best.keep({ entry, score, places: hits.places[at], width: hits.widths[at], focus: matcher?.focus });
    }
    if (matcher || hits.named[at] || at % STEP_FILES === 0) yield;
  }
}

function shownBy(ranked: Ranked, query: Query, { frequencies }: Lookup): Ranked {
  const sought = soughtBy(query, frequencies);
  for (const match of ranked.found) match.sought = sought;
  return ranked;
}
