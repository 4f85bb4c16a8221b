import { isDeepStrictEqual } from 'node:util';
import { within } from '../../base/retry';
import type { Entry } from '../../index/entry';
import type { VisibleIndex } from '../../index/visible-index';
import type { MeaningSettings } from '../../policy/schema';
import type { Ranked } from '../results';
import type { Scope } from '../search-index';
import { EmbeddingRun, type MeaningStatus, type RunParts } from './embedding-run';
import type { MeaningIndex } from './meaning-index';

export type { MeaningStatus };

/** A search waits this long for its query's vector. A server may have to load its model first. */
const QUERY_MS = 5000;

const FAILED = "Search by meaning is not working, so these matches are by words alone. Tell the vault's owner.";
const LOADING = 'The model for search by meaning is still loading, so these matches are by words alone.';
const INDEXING = 'Search by meaning is still indexing, so some files were searched by words alone.';

export interface MeaningParts extends RunParts {
  /** Throws while the settings are damaged. */
  settings: () => MeaningSettings | undefined;
}

export interface ByMeaning {
  /** One for each thing that was sought. None when meaning could not be used. */
  rankings: Ranked[];
  /** Whether the file took part. */
  compared: (entry: Entry) => boolean;
  isMultilingual: boolean;
  notice?: string;
}

export function isMeaningOn(settings: MeaningSettings | undefined): boolean {
  return settings !== undefined && settings.enabled !== false;
}

/** Search by meaning for one vault. What it tells a caller is judged from that caller's files alone. */
export class Meaning {
  private run?: EmbeddingRun;
  private stopped: Promise<unknown> = Promise.resolve();
  private closed = false;

  constructor(private readonly parts: MeaningParts) {}

  get status(): MeaningStatus {
    return this.run?.status ?? { state: 'off' };
  }

  /** Starts, changes or stops the model, as the settings say. Until the first call, nothing is loaded or embedded. */
  follow(): void {
    let settings: MeaningSettings | undefined;
    try {
      settings = this.closed ? undefined : this.parts.settings();
    } catch {
      // Nobody can search while the settings are damaged, so nothing is embedded either.
      return;
    }
    if (!isMeaningOn(settings)) settings = undefined;
    if (isDeepStrictEqual(settings, this.run?.settings)) return;
    this.stopped = Promise.all([this.stopped, this.run?.stop()]);
    this.run = settings && new EmbeddingRun(settings, this.parts);
    this.parts.onChange();
  }

  /** Files or rules have changed. */
  wake(): void {
    this.run?.wake();
  }

  async close(): Promise<void> {
    this.closed = true;
    this.follow();
    await this.stopped;
  }

  /** `off` too when the model has failed, and visible files lack vectors for that reason. */
  async state(visible: () => Promise<VisibleIndex>): Promise<'off' | 'indexing' | 'ready'> {
    this.follow();
    const { run } = this;
    if (!run) return 'off';
    const corpus = await visible();
    await this.parts.texts.load(corpus, '');
    try {
      const index = await run.opened();
      if (index && (await isWhole(run, index, run.entriesOf(corpus)))) return 'ready';
    } catch {
      return 'off';
    }
    return run.status.state === 'failed' ? 'off' : 'indexing';
  }

  /**
   * The files nearest to each text, or to a file. Undefined while meaning is turned off.
   * A failure of the model is a notice, and never an error.
   */
  async rank(sought: string[] | Entry, corpus: VisibleIndex, covers: Scope['covers']): Promise<ByMeaning | undefined> {
    this.follow();
    const { run } = this;
    if (!run) return undefined;
    const index = await run.opened();
    if (!index) return without(run.status.state === 'failed' ? FAILED : LOADING);
    try {
      const asked = Array.isArray(sought) ? await within(QUERY_MS, index.queryVectors(sought)) : [];
      if (!asked) throw new Error(`The model took more than ${QUERY_MS / 1000} seconds for a query.`);
      const entries = run.entriesOf(corpus, covers);
      const whole = await isWhole(run, index, Array.isArray(sought) ? entries : [sought, ...entries]);
      const rankings: Ranked[] = [];
      for (const vector of Array.isArray(sought) ? asked : index.fileVectors(sought)) {
        rankings.push(await index.compare(vector, entries));
      }
      const { isMultilingual } = index;
      return { rankings, compared: (entry) => index.has(entry), isMultilingual, notice: whole ? undefined : INDEXING };
    } catch (error) {
      run.fail(error);
      return without(FAILED);
    }
  }
}

function without(notice: string): ByMeaning {
  return { rankings: [], compared: () => false, isMultilingual: false, notice };
}

/** Whether all of these files have their vectors, after a short wait for those that have just changed. */
async function isWhole(run: EmbeddingRun, index: MeaningIndex, entries: readonly Entry[]): Promise<boolean> {
  const missing = entries.filter((entry) => !index.has(entry));
  if (missing.length === 0) return true;
  run.wake();
  await index.catchUp(missing);
  return missing.every((entry) => index.has(entry));
}
