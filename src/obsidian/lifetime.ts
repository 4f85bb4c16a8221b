import { setTimeout } from 'node:timers/promises';
import type { App } from 'obsidian';

const POLL_MS = 10;

/** Whether `condition` came to hold within `ms`. Unloading the plugin ends the wait. */
export async function until(
  condition: () => boolean | Promise<boolean>,
  ms: number,
  lifetime: AbortSignal,
): Promise<boolean> {
  const deadline = performance.now() + ms;
  while (!(await condition())) {
    if (lifetime.aborted || performance.now() >= deadline) return false;
    await setTimeout(POLL_MS);
  }
  return true;
}

/**
 * Obsidian does not wait for a plugin to stop before it loads the plugin again, from a fresh copy of its code. The app
 * outlives both copies, so it carries the promise that the old one has let go of the port and the state.
 */
const STOPPED = Symbol.for('vault-gate.stopped');

type Carrier = App & { [STOPPED]?: Promise<void> };

export function recordStop(app: Carrier, stopping: Promise<void>): void {
  const stopped = stopping.catch((error: unknown) => console.error('Vault Gate did not stop cleanly.', error));
  app[STOPPED] = Promise.all([app[STOPPED], stopped]).then(() => undefined);
}

export async function afterLastStop(app: Carrier): Promise<void> {
  await app[STOPPED];
}
