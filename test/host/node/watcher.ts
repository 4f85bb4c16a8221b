import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { clearInterval, clearTimeout, setInterval, setTimeout } from 'node:timers';

/** Resolves once the system has told this process of every change so far: it tells in order, and this makes one more. */
export async function systemHasReported(): Promise<void> {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'vault-gate-marker-'));
  const watch = fs.watch(folder);
  const mark = (): void => fs.writeFileSync(path.join(folder, 'marker'), '.');
  // On macOS a watch misses what happens in its first moments.
  const again = setInterval(mark, 20);
  try {
    mark();
    await once(watch, 'change');
  } finally {
    clearInterval(again);
    watch.close();
    fs.rmSync(folder, { recursive: true });
  }
}

/** Reports each change in the watched folders `lag` milliseconds late. */
export class LaggingWatcher {
  private readonly watches = new Map<string, fs.FSWatcher>();
  private readonly waiting = new Map<string, NodeJS.Timeout>();

  constructor(
    private readonly root: string,
    private readonly lag: number,
    private readonly notice: (path: string) => Promise<unknown>,
  ) {}

  watch(folder: string): void {
    this.unwatch(folder);
    const watch = fs.watch(path.join(this.root, folder), { persistent: false }, (_event, name) => {
      const changed = path.posix.join(folder, name ?? '');
      if (!this.waiting.has(changed))
        this.waiting.set(
          changed,
          setTimeout(() => void this.report(changed), this.lag),
        );
    });
    this.watches.set(
      folder,
      watch.on('error', () => this.unwatch(folder)),
    );
  }

  /** Whether the folder was watched. */
  unwatch(folder: string): boolean {
    this.watches.get(folder)?.close();
    return this.watches.delete(folder);
  }

  /** Reports all that is waiting, now. */
  async catchUp(): Promise<void> {
    for (const changed of [...this.waiting.keys()]) await this.report(changed);
  }

  close(): void {
    for (const folder of this.watches.keys()) this.unwatch(folder);
    for (const timer of this.waiting.values()) clearTimeout(timer);
    this.waiting.clear();
  }

  private async report(changed: string): Promise<void> {
    clearTimeout(this.waiting.get(changed));
    this.waiting.delete(changed);
    await this.notice(changed);
  }
}
