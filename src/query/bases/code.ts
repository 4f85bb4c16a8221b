import { GateError, invalidArgument } from '../../base/errors';
import { LIMITS } from '../../base/limits';
import type { Entry } from '../../index/entry';
import { RowError } from '../errors';
import type { Value } from '../values';

/** What an expression's value can depend on, as bits. */
export const ROW = 1;
export const THIS = 2;
/** `value` and `index` of the nearest `filter`, `map` or `reduce`. */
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

export type Run = (scope: Scope) => Value;

/** A compiled expression. */
export interface Code {
  run: Run;
  /** The bits of `ROW`, `THIS`, `ITEM` and `ACCUMULATOR` that the value depends on. */
  needs: number;
  /** Steps for one run, without those that its functions charge themselves. */
  size: number;
  /** The depth of the expression's tree. */
  height: number;
}

export function leaf(run: Run, needs: number): Code {
  return { run, needs, size: 1, height: 1 };
}

export function constant(value: Value): Code {
  return leaf(() => value, 0);
}

/** Code made of `parts`. When it is the same for every row it runs once, the first time that a row reaches it. */
export function combine(parts: readonly Code[], run: Run, needs = needsOf(parts)): Code {
  const height = 1 + Math.max(0, ...parts.map((part) => part.height));
  checkDepth(height);
  if (needs & ~THIS) return { run, needs, height, size: parts.reduce((size, part) => size + part.size, 2) };
  return { run: once(run, needs === 0), needs, height, size: 1 };
}

export function needsOf(parts: readonly Code[]): number {
  return parts.reduce((needs, part) => needs | part.needs, 0);
}

export function checkDepth(depth: number): void {
  if (depth <= LIMITS.expressionDepth) return;
  throw new GateError(
    'too_large',
    `An expression and its formulas chain at most ${LIMITS.expressionDepth} operations.`,
  );
}

/** Runs at most once. An error in a `literal` expression, such as `date("soon")`, fails the query instead of a row. */
function once(run: Run, literal: boolean): Run {
  let result: Value | RowError | undefined;
  return (scope) => {
    if (result === undefined) {
      try {
        result = run(scope);
      } catch (error) {
        if (!(error instanceof RowError)) throw error;
        if (literal) throw invalidArgument(`Cannot evaluate the query: ${error.message}.`);
        result = error;
      }
    }
    if (result instanceof RowError) throw result;
    return result;
  };
}
