import { createHash } from 'node:crypto';
import { COST } from '../budget';
import { checkArity, combine, constant, leaf, needsOf, ROW, THIS, unknownFunction } from '../code';
import type { QueryContext } from '../context';
import { RowError } from '../errors';
import { isList, isTruthy, kindOf, type List, type Value } from '../values';
import { findGlobal, findMethod, GLOBAL_NAMES, METHOD_NAMES } from './functions';
import { ACCUMULATOR, ITEM, type Code, type Scope } from './scope';

const NOTHING = constant(null);

/** The variables that each of these gives to its first argument. */
export const ITERATORS: ReadonlyMap<string, number> = new Map([
  ['filter', ITEM],
  ['map', ITEM],
  ['reduce', ITEM | ACCUMULATOR],
]);

/** `seed` holds the clock and the call's place in the query. */
export function compileGlobal(name: string, args: Code[], query: QueryContext, seed: string): Code {
  if (name === 'if') {
    checkArity(name, args, 2, 3);
    const [test = NOTHING, yes = NOTHING, no = NOTHING] = args;
    return combine(args, (scope) => (isTruthy(test.run(scope)) ? yes.run(scope) : no.run(scope)));
  }
  if (name === 'random') {
    checkArity(name, args, 0, 0);
    return leaf((scope) => random(`${seed} ${scope.entry.path} ${scope.index}`, query), ROW | ITEM);
  }
  const definition = findGlobal(name);
  if (!definition) throw unknownFunction(name, ['if', 'random', ...GLOBAL_NAMES], findMethod(name) && `value.${name}`);
  const [fewest, most, run] = definition;
  checkArity(name, args, fewest, most);
  const values = compileArguments(args);
  return combine(args, (scope) => run(null, values(scope), query));
}

export function compileMethod(name: string, receiver: Code, args: Code[], query: QueryContext): Code {
  if (ITERATORS.has(name)) return compileIteration(name, receiver, args, query);
  const definition = findMethod(name);
  if (!definition) throw unknownFunction(name, [...ITERATORS.keys(), ...METHOD_NAMES]);
  const [fewest, most, run] = definition;
  checkArity(name, args, fewest, most);
  const values = compileArguments(args);
  return combine([receiver, ...args], (scope) => run(receiver.run(scope), values(scope), query));
}

function compileArguments(args: Code[]): (scope: Scope) => List {
  const evaluate = (scope: Scope) => args.map((arg) => arg.run(scope));
  if (needsOf(args) & ~THIS) return evaluate;
  let same: List | undefined;
  return (scope) => (same ??= evaluate(scope));
}

function compileIteration(name: string, receiver: Code, args: Code[], query: QueryContext): Code {
  checkArity(name, args, 1, name === 'reduce' ? 2 : 1);
  const [body = NOTHING, start = NOTHING] = args;
  const run = (scope: Scope): Value => {
    const list = receiver.run(scope);
    if (list === null) return null;
    if (!isList(list)) throw new RowError(`type ${kindOf(list)} has no function ${name}(); wrap the value in list()`);
    query.budget.spend(list.length * body.size);
    const inner = { ...scope };
    const apply = (value: Value, index: number) => {
      inner.value = value;
      inner.index = index;
      return body.run(inner);
    };
    if (name === 'filter') return list.filter((value, index) => isTruthy(apply(value, index)));
    if (name === 'map') return query.budget.weigh(list.map(apply));
    inner.acc = start.run(scope);
    list.forEach((value, index) => (inner.acc = apply(value, index)));
    return inner.acc;
  };
  return combine([receiver, ...args], run, receiver.needs | start.needs | (body.needs & ~(ITERATORS.get(name) ?? 0)));
}

/** A hash rather than a sequence, so that a row's number does not depend on which other rows were evaluated. */
function random(seed: string, query: QueryContext): number {
  query.budget.spend(COST.date);
  return createHash('sha256').update(seed).digest().readUIntBE(0, 6) / 2 ** 48;
}
