import objectPlugin, { type ObjectExpression } from '@jsep-plugin/object';
import regexPlugin from '@jsep-plugin/regex';
import jsep from 'jsep';
import { GateError, invalidArgument, messageOf } from '../../base/errors';
import { LIMITS } from '../../base/limits';
import { toNfc } from '../../base/unicode';
import { quote } from '../../markdown/choose';
import { matchAt } from '../scan';

export type Syntax = jsep.CoreExpression | ObjectExpression;

const NUMBER = /\d+(\.\d+)?(e[-+]?\d+)?/iy;
const HYPHENATED = /(note\.|this\.)?[\p{L}_][\p{L}\p{N}_]*(-[\p{L}\p{N}_]+)+/uy;

/** jsep's hooks are global and parsing is synchronous, so the parse under way keeps its state here. */
let depth = 0;
let isProperty: (name: string) => boolean = () => false;

function take(scanner: jsep.HookScope, text: string, node: jsep.Expression): jsep.Expression {
  scanner.index += text.length;
  return scanner.gobbleTokenProperty(node);
}

/** Adds what Bases has beyond JavaScript: `5.isEmpty()` and `due-date`. */
function startToken(this: jsep.HookScope, found: { node?: jsep.Expression }): void {
  if (++depth > LIMITS.nesting) throw new GateError('too_large', `An expression nests at most ${LIMITS.nesting} deep.`);
  const number = matchAt(NUMBER, this.expr, this.index)?.[0];
  if (number) found.node = take(this, number, { type: 'Literal', value: Number(number), raw: number });
  else if (this.char === '.') this.throwError('Unexpected "."');
  const written = number ? undefined : matchAt(HYPHENATED, this.expr, this.index)?.[0];
  const node = written && hyphenatedProperty(written);
  if (node) found.node = take(this, written, node);
}

function hyphenatedProperty(written: string): jsep.Expression | undefined {
  const name = written.slice(written.indexOf('.') + 1);
  if (!isProperty(name)) return undefined;
  const object = written.startsWith('this.') ? { type: 'ThisExpression' } : { type: 'Identifier', name: 'note' };
  return { type: 'MemberExpression', computed: false, object, property: { type: 'Identifier', name } };
}

/** jsep would read `a or b` as three expressions in a row. */
function endExpression(this: jsep.HookScope, found: { node?: jsep.Expression }): void {
  if (found.node && !',)]}:'.includes(this.char)) {
    this.throwError('Expected an operator such as ==, && or || (a name with spaces is written note["a name"])');
  }
}

jsep.plugins.register(objectPlugin, regexPlugin);
jsep.hooks.add('gobble-token', startToken, true);
jsep.hooks.add('after-token', () => depth--);
jsep.hooks.add('after-expression', endExpression);

/** `knowsProperty` decides whether `a-b` is one name or a subtraction. */
export function parseExpression(source: string, knowsProperty: (name: string) => boolean): Syntax {
  if (source.length > LIMITS.queryLength) {
    throw new GateError('too_large', `An expression holds at most ${LIMITS.queryLength} characters.`);
  }
  depth = 0;
  isProperty = knowsProperty;
  try {
    return jsep(toNfc(source)) as Syntax;
  } catch (error) {
    if (error instanceof GateError) throw error;
    throw invalidArgument(`Cannot read ${quote(source)}: ${messageOf(error).slice(0, 300).toWellFormed()}.`);
  } finally {
    isProperty = () => false;
  }
}
