import { GateError, invalidArgument } from '../base/errors';
import { LIMITS } from '../base/limits';
import type { Entry } from '../index/entry';
import { Fault } from './fault';
import type { Value } from './values';

/** What a result can depend on, as bits. */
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
  needs: number;
  /** Steps for one run, beside what its functions pay themselves. */
  size: number;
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

/** A fault in what the query itself spells out, such as `date("soon")`, is no file's: it fails the query. */
function once(run: Run, literal: boolean): Run {
  let result: Value | Fault | undefined;
  return (scope) => {
    if (result === undefined) {
      try {
        result = run(scope);
      } catch (error) {
        if (!(error instanceof Fault)) throw error;
        if (literal) throw invalidArgument(`Cannot evaluate the query: ${error.message}.`);
        result = error;
      }
    }
    if (result instanceof Fault) throw result;
    return result;
  };
}
