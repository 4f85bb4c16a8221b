import type { ObjectExpression } from '@jsep-plugin/object';
import type jsep from 'jsep';
import { GateError, invalidArgument } from '../../base/errors';
import { LIMITS } from '../../base/limits';
import { quote } from '../../markdown/choose';
import { checkDepth, combine, constant, leaf, ROW } from '../code';
import type { QueryContext } from '../context';
import { compilePattern } from '../text-work';
import { finite, isTruthy, ObjectValue } from '../values';
import { compileGlobal, compileMethod, ITERATORS } from './compile-call';
import { OPERATORS } from './operators';
import { parseExpression, type Syntax } from './parse';
import { member, References } from './references';
import { ACCUMULATOR, ITEM, type Code } from './scope';

/** Beside `ITEM` and `ACCUMULATOR`, the bit for one more variable: the `values` of a summary. */
export const VALUES = 16;

/** Turns expressions into closures. Every name of a function is checked here, before any row is read. */
export class Compiler {
  readonly references: References;
  private depth = 0;
  private characters = 0;
  private calls = 0;

  constructor(
    private readonly query: QueryContext,
    formulas: ReadonlyMap<string, string>,
  ) {
    this.references = new References(query, formulas, (source) => this.expression(source));
  }

  expression(source: string, variables = 0): Code {
    if ((this.characters += source.length) > LIMITS.baseCharacters) {
      throw new GateError('too_large', `A query's expressions hold at most ${LIMITS.baseCharacters} characters.`);
    }
    const syntax = parseExpression(source, (name) => this.references.isHyphenatedProperty(name));
    if (syntax.type === 'Compound') throw invalidArgument(`${quote(source)} must be exactly one expression.`);
    return this.node(syntax, variables);
  }

  private node(syntax: jsep.Expression | null | undefined, variables: number): Code {
    if (!syntax) throw invalidArgument('A list or object in the query has a gap.');
    checkDepth(++this.depth);
    const code = this.translate(syntax as Syntax, variables);
    this.depth--;
    return code;
  }

  private translate(syntax: Syntax, variables: number): Code {
    switch (syntax.type) {
      case 'Literal':
        return literal(syntax, this.query);
      case 'Identifier':
        return this.identifier(syntax.name, variables);
      case 'ThisExpression':
        return this.references.onThis(this.references.file());
      case 'MemberExpression':
        return this.reference(syntax) ?? this.member(syntax, variables);
      case 'CallExpression':
        return this.call(syntax, variables);
      case 'UnaryExpression':
        return this.unary(syntax.operator, this.node(syntax.argument, variables));
      case 'BinaryExpression':
        return this.binary(syntax.operator, this.node(syntax.left, variables), this.node(syntax.right, variables));
      case 'ArrayExpression': {
        const items = syntax.elements.map((item) => this.node(item, variables));
        return combine(items, (scope) => this.query.budget.weigh(items.map((item) => item.run(scope))));
      }
      case 'ObjectExpression':
        return this.object(syntax, variables);
      case 'ConditionalExpression':
        throw invalidArgument('Bases has no ?: operator. Use if(condition, yes, no).');
      default:
        throw invalidArgument('Brackets must hold exactly one expression.');
    }
  }

  private identifier(name: string, variables: number): Code {
    if (name === 'value' && variables & ITEM) return leaf((scope) => scope.value, ITEM);
    if (name === 'index' && variables & ITEM) return leaf((scope) => scope.index, ITEM);
    if (name === 'acc' && variables & ACCUMULATOR) return leaf((scope) => scope.acc, ACCUMULATOR);
    if (name === 'values' && variables & VALUES) return leaf((scope) => scope.values, ROW);
    if (name === 'file') return this.references.file();
    return name === 'note' ? this.references.fileField('properties') : this.references.property(name);
  }

  private member(syntax: jsep.MemberExpression, variables: number): Code {
    const name = keyName(syntax);
    this.query.members.add(name);
    const owner = this.node(syntax.object, variables);
    const key = name === undefined ? this.node(syntax.property, variables) : constant(name);
    return combine([owner, key], (scope) => member(owner.run(scope), key.run(scope), this.query));
  }

  /** `note.x`, `file.x` and `formula.x`; the same after `this.`; and `this.x`. */
  private reference(syntax: jsep.MemberExpression): Code | undefined {
    const { references } = this;
    const name = keyName(syntax);
    const owner = syntax.object as Syntax;
    if (name === undefined) return undefined;
    if (owner.type === 'ThisExpression') return references.onThis(this.identifier(name, 0));
    const onThis = owner.type === 'MemberExpression' && owner.object.type === 'ThisExpression';
    const code = references.prefixed(onThis ? keyName(owner) : owner.type === 'Identifier' ? owner.name : '', name);
    return code && onThis ? references.onThis(code) : code;
  }

  private call(syntax: jsep.CallExpression, variables: number): Code {
    const callee = syntax.callee as Syntax;
    if (callee.type === 'Identifier') {
      const args = syntax.arguments.map((arg) => this.node(arg, variables));
      return compileGlobal(callee.name, args, this.query, `${this.query.now} ${this.characters} ${this.calls++}`);
    }
    const name = callee.type === 'MemberExpression' ? keyName(callee) : undefined;
    if (callee.type !== 'MemberExpression' || name === undefined) {
      throw invalidArgument('Only a named function can be called.');
    }
    this.query.members.add(name);
    const inBody = variables | (ITERATORS.get(name) ?? 0);
    const args = syntax.arguments.map((arg, at) => this.node(arg, at === 0 ? inBody : variables));
    return compileMethod(name, this.node(callee.object, variables), args, this.query);
  }

  private unary(operator: string, operand: Code): Code {
    if (operator === '!') return combine([operand], (scope) => !isTruthy(operand.run(scope)));
    if (operator === '~') throw unknownOperator(operator);
    return this.binary('*', operand, constant(operator === '-' ? -1 : 1));
  }

  private binary(operator: string, left: Code, right: Code): Code {
    if (operator === '&&' || operator === '||') {
      const decisive = operator === '||';
      return combine([left, right], (scope) =>
        isTruthy(left.run(scope)) === decisive ? decisive : isTruthy(right.run(scope)),
      );
    }
    const apply = OPERATORS.get(operator);
    if (!apply) throw unknownOperator(operator);
    const { query } = this;
    return combine([left, right], (scope) => apply(left.run(scope), right.run(scope), query));
  }

  private object({ properties }: ObjectExpression, variables: number): Code {
    const fields = properties.map(({ key, value, computed }): [string, Code] => {
      const name = key?.type === 'Identifier' ? key.name : key?.value;
      if (computed || typeof name !== 'string') throw invalidArgument('An object is written {"key": value}.');
      return [name, this.node(value, variables)];
    });
    return combine(
      fields.map(([, code]) => code),
      (scope) => this.query.budget.weigh(new ObjectValue(new Map(fields.map(([key, code]) => [key, code.run(scope)])))),
    );
  }
}

function literal({ value }: jsep.Literal, { budget }: QueryContext): Code {
  if (typeof value === 'number') return constant(finite(value));
  if (typeof value !== 'object' || value === null) return constant(value);
  return constant(compilePattern(value.source, value.flags, budget));
}

/** The `name` of `.name` and `["name"]`. */
function keyName({ computed, property }: jsep.MemberExpression): string | undefined {
  const name = computed ? property.type === 'Literal' && property.value : property.name;
  return typeof name === 'string' ? name : undefined;
}

function unknownOperator(operator: string): GateError {
  return invalidArgument(`Bases has no ${operator} operator. It has: ${[...OPERATORS.keys()].join(' ')} && || !`);
}
