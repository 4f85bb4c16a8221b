import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import * as z from 'zod';
import { Pacer } from '../base/pace';
import { DAY_MS } from '../base/time';
import { SharedMap } from '../state/shared-map';
import type { Step } from './change';

const UNMADE = 'unmade ';

/** Stands for a file that a step is going to create. */
export function unmadeIdentity(): string {
  return UNMADE + randomUUID();
}

export function isUnmade(identity: string): boolean {
  return identity.startsWith(UNMADE);
}

/**
 * A step is recorded before it is made, so it cannot hold the identity that the disk then gives its file. This keeps
 * those identities. Without one, a file is known by its name and content alone.
 */
export class Identities {
  private readonly successors: SharedMap<[identity: string, time: number]>;
  private prunedAt = -Infinity;

  constructor(
    stateDir: string,
    private readonly now: () => number,
    /** Of the file that is at a real path now. */
    private readonly identify: (path: string) => string | undefined,
  ) {
    this.successors = new SharedMap(join(stateDir, 'identities.jsonl'), z.tuple([z.string(), z.number()]));
  }

  /** Takes in what other processes have noted. */
  load(): Promise<void> {
    return this.successors.load();
  }

  /** The identity by now of the file that had this one, which an undo may have made anew. */
  current(identity: string): string {
    const passed = new Set<string>();
    for (let next; !passed.has(identity) && (next = this.successors.get(identity)); [identity] = next)
      passed.add(identity);
    return identity;
  }

  /**
   * Call before the steps are made. A file that they bring back, or that comes back when they are rolled back, may get a
   * new identity that nobody notes. It is then known by its name and content.
   */
  async expect(steps: readonly Step[]): Promise<void> {
    const returning = steps.flatMap(({ kind, identity }) =>
      (kind === 'create' || kind === 'delete') && identity && !isUnmade(identity) ? identity : [],
    );
    if (returning.length === 0) return;
    await this.load();
    for (const identity of returning) this.successors.set(identity, [unmadeIdentity(), this.now()]);
    await this.successors.save();
  }

  /** Notes the files that these steps have just created or moved, for as many `days` as they can be undone. */
  async note(steps: readonly Step[], days: number): Promise<void> {
    const placed = new Map<string, string | undefined>();
    for (const step of steps) {
      if (step.kind === 'move' || step.kind === 'delete') placed.delete(step.path);
      // It has gone for good, so no other file may be taken for it.
      if (step.kind === 'delete' && step.identity) this.successors.set(step.identity, undefined);
      if (step.kind === 'move' || step.kind === 'create')
        placed.set(step.kind === 'move' ? step.to : step.path, step.identity);
    }
    if (steps.every(({ kind }) => kind === 'update')) return;
    const [pacer, now] = [new Pacer(), this.now()];
    await this.load();
    for (const [path, expected] of placed) {
      const actual = this.identify(path);
      if (expected && actual && actual !== expected) this.successors.set(expected, [actual, now]);
      // A file that comes back from the trash has its old identity again.
      if (actual && this.successors.get(actual)) this.successors.set(actual, undefined);
      if (pacer.due()) await pacer.pause();
    }
    if (now - this.prunedAt > DAY_MS) this.forgetBefore((this.prunedAt = now) - days * DAY_MS);
    await this.successors.save();
  }

  private forgetBefore(start: number): void {
    for (const [identity, [, time]] of this.successors.entries())
      if (time < start) this.successors.set(identity, undefined);
  }
}
