import { GateError } from '../../base/errors';
import { LIMITS } from '../../base/limits';
import { checkArity, checkDepth, combine, constant, leaf, ROW, THIS, unknownFunction, type Compiled } from '../code';
import { RowError } from '../errors';
import { FunctionValue, ObjectValue, type Value } from '../values';
import type { DataviewContext } from './context';
import { FUNCTIONS } from './functions';
import { member, OPERATORS, type Operator } from './operators';
import { FILE_FIELDS, Page } from './page';
import type { Expression } from './syntax';
import { Extended, isTruthy, objectOf, typeOf } from './values';

export type Code = Compiled<ObjectValue>;

/** Turns expressions into closures over a row. Every name of a function is checked here, before any row is read. */
export class Compiler {
  /** The names that rows will be asked for, each with whether any row has had it so far. */
  readonly asked = new Map<string, { found: boolean }>();
  /** Whether a value may hold a note's `file` with all its fields, as in `LIST file`. */
  takesWholeFile = false;
  private readonly parameters: string[] = [];
  private depth = 0;
  /** The height of all the lambdas that are running. */
  private running = 0;

  constructor(private readonly query: DataviewContext) {}

  /** @param isOwner Whether only one field of the value is read. */
  compile(expression: Expression, isOwner = false): Code {
    this.takesWholeFile ||= !isOwner && holdsFile(expression);
    checkDepth(++this.depth);
    const code = this.translate(expression);
    this.depth--;
    return code;
  }

  private translate(expression: Expression): Code {
    const { query } = this;
    switch (expression.type) {
      case 'literal':
        return constant(expression.value);
      case 'name':
        return this.name(expression.name);
      case 'not': {
        const operand = this.compile(expression.operand);
        return combine([operand], (row) => !isTruthy(operand.run(row)));
      }
      case 'binary': {
        const apply = OPERATORS[expression.operator] as Operator;
        const [left, right] = [this.compile(expression.left), this.compile(expression.right)];
        return combine([left, right], (row) => apply(left.run(row), right.run(row), query));
      }
      case 'list': {
        const items = expression.items.map((item) => this.compile(item));
        return combine(items, (row) => query.budget.weigh(items.map((item) => item.run(row))));
      }
      case 'object': {
        const fields = expression.fields.map(([key, value]) => [key, this.compile(value)] as const);
        const make = (row: ObjectValue) => new ObjectValue(new Map(fields.map(([key, code]) => [key, code.run(row)])));
        return combine(
          fields.map(([, code]) => code),
          (row) => query.budget.weigh(make(row)),
        );
      }
      case 'lambda':
        return this.lambda(expression.parameters, expression.body);
      case 'index':
        return this.index(expression.owner, expression.key);
      case 'call':
        return this.call(
          expression.callee,
          expression.args.map((arg) => this.compile(arg)),
        );
    }
  }

  private name(name: string): Code {
    if (this.parameters.includes(name)) return leaf((row) => row.get(name) ?? null, ROW);
    if (name === 'this') {
      const self = Page.reached(this.query.requireSelf(), this.query) ?? objectOf({});
      return leaf(() => self, THIS);
    }
    const use = this.asked.get(name) ?? { found: false };
    this.asked.set(name, use);
    return leaf((row) => {
      const value = row.get(name);
      if (value === undefined) return null;
      use.found = true;
      return value;
    }, ROW);
  }

  /** `row["a name"]` reads a field whose name cannot stand by itself. */
  private index(owner: Expression, key: Expression): Code {
    if (key.type === 'literal') this.query.members.add(key.value);
    const ofRow = owner.type === 'name' && owner.name === 'row';
    if (ofRow && key.type === 'literal' && typeof key.value === 'string') return this.name(key.value);
    const [whole, name] = [
      ofRow ? leaf((row: ObjectValue) => row, ROW) : this.compile(owner, key.type === 'literal'),
      this.compile(key),
    ];
    const ofFile = owner.type === 'name' && owner.name === 'file' && key.type === 'literal';
    const fileField = ofFile && typeof key.value === 'string' ? FILE_FIELDS.get(key.value) : undefined;
    return combine([whole, name], (row) => {
      // Most queries ask every row for such a field, so it is read without making the `file` object.
      if (fileField && row instanceof Page) return fileField(row.entry, this.query) ?? null;
      const found = name.run(row);
      return found === null ? null : member(whole.run(row), found, this.query);
    });
  }

  private lambda(parameters: string[], expression: Expression): Code {
    if (this.parameters.push(...parameters) > LIMITS.nesting) {
      throw new GateError('too_large', `Nested lambdas have at most ${LIMITS.nesting} parameters in all.`);
    }
    const body = this.compile(expression);
    this.parameters.length -= parameters.length;
    const call = (row: ObjectValue, args: Value[]): Value => {
      this.query.budget.spend(body.size + parameters.length * 2);
      const bind = (inner: ObjectValue, name: string, at: number) =>
        at < args.length ? new Extended(inner, name, args[at] ?? null) : inner;
      try {
        // A lambda can be handed to itself.
        checkDepth((this.running += body.height));
        return body.run(parameters.reduce(bind, row));
      } finally {
        this.running -= body.height;
      }
    };
    return { ...combine([body], (row) => new FunctionValue((...args) => call(row, args)), ROW), size: 2 };
  }

  private call(callee: Expression, args: Code[]): Code {
    const { query } = this;
    const valuesIn = (row: ObjectValue) => args.map((arg) => arg.run(row));
    if (callee.type === 'name') {
      const definition = FUNCTIONS.get(callee.name);
      if (!definition) throw unknownFunction(callee.name, [...FUNCTIONS.keys()]);
      checkArity(callee.name, args, definition.fewest, definition.most);
      return combine(args, (row) => query.budget.weigh(definition.run(callee.name, valuesIn(row), query)));
    }
    const target = this.compile(callee);
    return combine([target, ...args], (row) => {
      const called = target.run(row);
      if (called instanceof FunctionValue) return called.call(...valuesIn(row));
      throw new RowError(`type ${typeOf(called)} cannot be called; functions are written name(value)`);
    });
  }
}

function holdsFile(expression: Expression): boolean {
  if (expression.type === 'name') return ['file', 'this', 'rows'].includes(expression.name);
  return expression.type === 'index' && expression.key.type === 'literal' && expression.key.value === 'file';
}
