import type { Entry } from '../../index/entry';
import type { Compiled } from '../code';
import type { Value } from '../values';

/** Beside `ROW` and `THIS`, a value can depend on `value` and `index` of the nearest `filter`, `map` or `reduce`. */
export const ITEM = 4;
export const ACCUMULATOR = 8;

/** The changing part of an evaluation. One object serves all rows. */
export interface Scope {
  entry: Entry;
  value: Value;
  index: number;
  acc: Value;
  /** A summary's input. */
  values: Value;
}

export type Code = Compiled<Scope>;
