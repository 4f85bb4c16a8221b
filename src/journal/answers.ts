import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import * as z from 'zod';
import { Pacer } from '../base/pace';
import { listDir, readIntact, writeAtomic } from '../state/files';

const POLL_MS = 40;
const ENDING = '.json';

const touch = z.object({
  kind: z.enum(['create', 'update', 'delete', 'move']),
  path: z.string(),
  to: z.string().optional(),
  asked: z.string().optional(),
});

const stored = z.object({
  version: z.literal(1),
  id: z.string().regex(/^\w+$/),
  agent: z.string(),
  tool: z.string(),
  files: z.array(touch),
  /** When it was proposed, and where it stood among the agent's proposals. */
  time: z.number(),
  number: z.number().optional(),
  answered: z.number(),
  accepted: z.boolean(),
  /** The change that it became. */
  change: z.string().optional(),
  /** The owner's words. */
  reason: z.string().optional(),
  /** Set when it was rejected only because it built on a rejected one. */
  wasDependent: z.boolean().optional(),
});

/** What the owner said to one proposal of an agent. */
export type Answer = Omit<z.output<typeof stored>, 'version'>;

/** The owner's answers, one a file, so that a call that waits in any process finds its own. */
export class Answers {
  private readonly dir: string;
  private known = new Map<string, Answer>();

  constructor(stateDir: string) {
    this.dir = join(stateDir, 'answers');
  }

  add(answer: Answer): void {
    writeAtomic(join(this.dir, answer.id + ENDING), JSON.stringify({ version: 1, ...answer }));
  }

  get(id: string): Answer | undefined {
    return this.known.get(id) ?? readIntact(join(this.dir, id + ENDING), stored);
  }

  /** Those given from `start` on, the latest first. */
  async since(start: number): Promise<Answer[]> {
    const answers = (await this.all()).filter(({ answered }) => answered >= start);
    return answers.sort((a, b) => b.answered - a.answered || b.time - a.time || (b.number ?? 0) - (a.number ?? 0));
  }

  async deleteBefore(start: number): Promise<void> {
    for (const { id, answered } of await this.all())
      if (answered < start) fs.rmSync(join(this.dir, id + ENDING), { force: true });
  }

  /** The owner's answer, if it comes within `ms` and before `signal` aborts. */
  async wait(id: string, ms: number, signal: AbortSignal): Promise<Answer | undefined> {
    for (const end = performance.now() + ms; performance.now() < end && !signal.aborted; await setTimeout(POLL_MS)) {
      if (this.get(id)) break;
    }
    return this.get(id);
  }

  private async all(): Promise<Answer[]> {
    const pacer = new Pacer();
    const known = new Map<string, Answer>();
    for (const name of listDir(this.dir).filter((other) => other.endsWith(ENDING))) {
      const answer = this.get(name.slice(0, -ENDING.length));
      if (answer) known.set(answer.id, answer);
      if (pacer.due()) await pacer.pause();
    }
    return [...(this.known = known).values()];
  }
}
