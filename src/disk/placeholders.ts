import type fs from 'node:fs';
import { setTimeout } from 'node:timers';
import { Turns } from '../base/pace';
import { DOWNLOAD_WAIT_MS, isPassing, NotDownloaded, within } from '../base/retry';

/** A background read that is quicker than this fetched nothing from the cloud. */
const LOCAL_READ_MS = 20;
/** How long the outcome of a download waits for the call that asked for it. */
const KEPT_MS = 5000;

/**
 * A placeholder is a file whose bytes a cloud client has evicted. It has a size and no blocks, and opening or
 * reading it blocks until it is downloaded. Very small files on NTFS, and all files on some drives, look the same.
 */
export function mayBePlaceholder(stats: fs.Stats | fs.BigIntStats): boolean {
  return stats.size > 0 && Number(stats.blocks) === 0;
}

/** What reading in the background has shown about the files that look like placeholders. */
export class Placeholders<Content> {
  /** By absolute path. An entry with neither `content` nor `error` is of a file that only looks like one. */
  private readonly known = new Map<string, { stamp: string; content?: Content; error?: Error }>();
  /** Calls download one file at a time, as Node has four threads for all its work with files. */
  private readonly turns = new Turns();

  /** What was downloaded, or undefined if the file can be read without blocking. Otherwise throws `NotDownloaded`. */
  downloaded(file: string, stats: fs.Stats, read: () => Promise<unknown>): Content | undefined {
    const known = this.known.get(file);
    if (known?.stamp !== stampOf(stats)) throw new NotDownloaded(() => this.download(file, stats, read));
    if (known.error) throw known.error;
    return known.content;
  }

  /** Notes that a background read gave `content` in `ms`, and left the file with `stats`. */
  wasRead(file: string, stats: fs.Stats, content: Content, ms: number): void {
    if (!mayBePlaceholder(stats)) this.known.delete(file);
    else if (ms < LOCAL_READ_MS) this.known.set(file, { stamp: stampOf(stats) });
    else this.keepBriefly(file, { stamp: stampOf(stats), content });
  }

  private async download(file: string, stats: fs.Stats, read: () => Promise<unknown>): Promise<void> {
    const stamp = stampOf(stats);
    const turn = this.turns.run(async () => {
      if (this.known.get(file)?.stamp !== stamp)
        await read().catch((error: Error) => this.keepBriefly(file, { stamp, error }));
      return true;
    });
    if (await within(DOWNLOAD_WAIT_MS, turn)) return;
    this.keepBriefly(file, { stamp, error: Object.assign(new Error('no download'), { code: 'ETIMEDOUT' }) });
  }

  private keepBriefly(file: string, outcome: { stamp: string; content?: Content; error?: Error }): void {
    this.known.set(file, outcome);
    // A passing failure is soon forgotten, so that a later attempt of `patiently` asks the cloud again.
    const ms = isPassing(outcome.error) ? 200 : KEPT_MS;
    setTimeout(() => this.known.get(file) === outcome && this.known.delete(file), ms).unref();
  }
}

function stampOf({ size, mtimeMs, ctimeMs }: fs.Stats): string {
  return `${size} ${mtimeMs} ${ctimeMs}`;
}
