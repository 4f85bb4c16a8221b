import { randomUUID } from 'node:crypto';
import { GateError } from '../base/errors';
import type { Grant, PairingRequest } from '../server/oauth/pairings';
import type { Pairing } from './api';

/** The clients that wait for the owner's consent. Each is answered once, and leaves the list when it gives up. */
export class Pairings {
  private readonly waiting = new Map<string, { pairing: Pairing; answer(grant?: Grant): void }>();

  private readonly lapses = new Map<string, Pairing>();

  constructor(private readonly onChange: () => void) {}

  ask({ clientName, code, redirectHost, signal }: PairingRequest): Promise<Grant | undefined> {
    if (signal.aborted) return Promise.resolve(undefined);
    return new Promise((resolve) => {
      const id = randomUUID();
      const giveUp = () => answer();
      const answer = (grant?: Grant) => {
        signal.removeEventListener('abort', giveUp);
        this.waiting.delete(id);
        resolve(grant);
        this.onChange();
      };
      signal.addEventListener('abort', giveUp);
      this.waiting.set(id, { pairing: { id, clientName, code, redirectHost }, answer });
      this.onChange();
    });
  }

  list(): Pairing[] {
    return [...this.waiting.values()].map(({ pairing }) => pairing);
  }

  /** Those that the owner allowed, and whose client never collected its token. */
  lapsed(): Pairing[] {
    return [...this.lapses.values()];
  }

  noteLapse(pairing: Pairing): void {
    this.lapses.set(pairing.id, pairing);
    this.onChange();
  }

  /** Throws unless the client still waits. */
  get(id: string): Pairing {
    const found = this.waiting.get(id);
    if (!found) throw noLongerWaiting();
    return found.pairing;
  }

  /** False when the client no longer waits. Without a grant, it is turned away, or its lapse is dismissed. */
  answer(id: string, grant?: Grant): boolean {
    const found = this.waiting.get(id);
    found?.answer(grant);
    if (!grant && this.lapses.delete(id)) this.onChange();
    return found !== undefined;
  }

  declineAll(): void {
    for (const id of [...this.waiting.keys()]) this.answer(id);
  }
}

export function noLongerWaiting(): GateError {
  return new GateError(
    'conflict',
    'That app is no longer waiting, or its browser page was closed. Start again from the app.',
  );
}
