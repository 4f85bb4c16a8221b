import { setTimeout } from 'node:timers/promises';
import { messageOf } from '../base/errors';
import type { Gate } from '../gate/gate';
import { commandLine, warn } from './output';
import { pauseMessages } from './resume';
import { summaryOf } from './review';
import type { VaultSpec } from './source';

const LOOK_MS = 250;

/** Aborts at the first request to stop. A second one ends the process at once. */
export function stopRequests(): AbortController {
  const controller = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => controller.abort());
  return controller;
}

/** Calls `look` until `stop` aborts. Each message or failure goes to standard error once, for as long as it lasts. */
export async function keepOwnerInformed(stop: AbortSignal, look: () => string[] | Promise<string[]>): Promise<void> {
  let told = new Set<string>();
  while (!stop.aborted) {
    let messages: string[];
    try {
      messages = await look();
    } catch (error) {
      messages = [`Serving nothing until this is mended: ${messageOf(error)}`];
    }
    for (const message of messages) if (!told.has(message)) warn(message);
    told = new Set(messages);
    await setTimeout(LOOK_MS, undefined, { signal: stop }).catch(() => undefined);
  }
}

/** What waits for the owner in one vault. */
export function newsOf(gate: Gate, vault: VaultSpec): string[] {
  const proposals = gate.review.proposals().map((proposal) => {
    const command = (name: string) => commandLine(name, ...vault.words, proposal.id);
    return `Waiting: ${summaryOf(proposal)}\n  To see it:    ${command('proposals')}\n  To accept it: ${command('accept')}`;
  });
  const notices = gate.review.notices().map(({ path, keptAs }) => {
    return `Recovered: ${JSON.stringify(path)} had changed since a crash and was left alone. Its earlier text is in ${keptAs}`;
  });
  return [...pauseMessages(gate, vault), ...proposals, ...notices];
}
