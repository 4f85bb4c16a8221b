import { GateError } from '../../base/errors';
import { LIMITS } from '../../base/limits';
import type { Row } from './rows';

/** The rows between two clauses. They are put in order only as far as they are asked for. */
export interface Selection {
  length: number;
  /** At least the first `count` rows, in order, and perhaps others after them. */
  first(count: number): Promise<readonly Row[]>;
  /** The same rows in any order, where that is known without sorting. */
  unordered?: readonly Row[];
}

export function selectionOf(rows: readonly Row[]): Selection {
  return { length: rows.length, first: () => Promise.resolve(rows), unordered: rows };
}

export async function inOrder(selection: Selection, count = selection.length): Promise<readonly Row[]> {
  const length = Math.min(count, selection.length);
  const rows = await selection.first(length);
  return rows.length > length ? rows.slice(0, length) : rows;
}

export function checkRowCount(count: number): void {
  if (count <= LIMITS.dataviewRows) return;
  throw new GateError('too_large', `A query holds at most ${LIMITS.dataviewRows} rows at any step. Filter first.`);
}
