import { GateError, invalidArgument } from '../base/errors';
import { LIMITS } from '../base/limits';
import { quote } from '../markdown/choose';
import { RowError } from './errors';
import type { Value } from './values';
import { nearName } from './warnings';

/** What an expression's value can depend on, as bits. */
export const ROW = 1;
export const THIS = 2;

export type Run<Scope> = (scope: Scope) => Value;

/** A compiled expression. `Scope` is what its language gives it for each row. */
export interface Compiled<Scope> {
  run: Run<Scope>;
  /** The bits that the value depends on: `ROW`, `THIS`, and any of the language's own. */
  needs: number;
  /** Steps for one run, without those that its functions charge themselves. */
  size: number;
  /** The depth of the expression's tree. */
  height: number;
}

export function leaf<Scope>(run: Run<Scope>, needs: number): Compiled<Scope> {
  return { run, needs, size: 1, height: 1 };
}

export function constant(value: Value): Compiled<unknown> {
  return leaf(() => value, 0);
}

/** Code made of `parts`. When it is the same for every row it runs once, the first time that a row reaches it. */
export function combine<Scope>(
  parts: readonly Compiled<Scope>[],
  run: Run<Scope>,
  needs = needsOf(parts),
): Compiled<Scope> {
  const height = 1 + Math.max(0, ...parts.map((part) => part.height));
  checkDepth(height);
  if (needs & ~THIS) return { run, needs, height, size: parts.reduce((size, part) => size + part.size, 2) };
  return { run: once(run, needs === 0), needs, height, size: 1 };
}

export function needsOf(parts: readonly Compiled<never>[]): number {
  return parts.reduce((needs, part) => needs | part.needs, 0);
}

export function checkDepth(depth: number): void {
  if (depth <= LIMITS.expressionDepth) return;
  throw new GateError(
    'too_large',
    `An expression and its formulas chain at most ${LIMITS.expressionDepth} operations.`,
  );
}

export function checkArity(name: string, args: readonly unknown[], fewest: number, most: number): void {
  if (args.length >= fewest && args.length <= most) return;
  const wanted = most === fewest ? `${most}` : most === Infinity ? `${fewest} or more` : `${fewest} to ${most}`;
  throw invalidArgument(`${name}() takes ${wanted} ${wanted === '1' ? 'argument' : 'arguments'}, not ${args.length}.`);
}

export function unknownFunction(name: string, known: string[], otherForm?: string): GateError {
  const guess = otherForm ?? nearName(name, known);
  const hint = guess ? `Did you mean ${guess}()?` : `Known here: ${[...new Set(known)].sort().join(', ')}.`;
  return invalidArgument(`Unknown function ${quote(name)}. ${hint}`);
}

/** Runs at most once. An error in a `literal` expression, such as `date("soon")`, fails the query instead of a row. */
function once<Scope>(run: Run<Scope>, literal: boolean): Run<Scope> {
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
