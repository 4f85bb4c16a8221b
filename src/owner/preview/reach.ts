import { isNote } from '../../base/paths';
import type { Reach } from '../api';

export function noReach(): Reach {
  return {
    notes: { read: 0, change: 0 },
    others: { read: 0, change: 0 },
    deleteOnly: 0,
    adds: false,
    addsUnseen: false,
  };
}

/** Counts a file that the agent can read. */
export function addFile(reach: Reach, path: string, may: { write: boolean; delete: boolean }): void {
  const tally = isNote(path) ? reach.notes : reach.others;
  tally.read++;
  if (may.write || may.delete) tally.change++;
  if (may.delete && !may.write) reach.deleteOnly++;
}

export function addFolder(reach: Reach, inner: Reach): void {
  for (const kind of ['notes', 'others'] as const) {
    reach[kind].read += inner[kind].read;
    reach[kind].change += inner[kind].change;
  }
  reach.deleteOnly += inner.deleteOnly;
  reach.adds ||= inner.adds;
  reach.addsUnseen ||= inner.addsUnseen;
}
