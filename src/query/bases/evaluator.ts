import { GateError, invalidArgument } from '../../base/errors';
import { LIMITS } from '../../base/limits';
import type { Entry } from '../../index/entry';
import { EMPTY_NOTE } from '../../markdown/parse';
import { constant } from '../code';
import type { QueryContext } from '../context';
import { RowError } from '../errors';
import { splitOnce } from '../link-text';
import { isTruthy, type List, type Value } from '../values';
import { Compiler, VALUES } from './compile';
import type { Plan, Term } from './plan';
import type { Code, Scope } from './scope';

const NO_FILE: Entry = {
  id: -1,
  path: '',
  size: 0,
  mtime: 0,
  ctime: 0,
  changed: 0,
  inode: '0',
  text: '',
  note: EMPTY_NOTE,
};

export type Test = (entry: Entry) => boolean;
export type Getter = (entry: Entry) => Value;

/** Makes functions of a file from a plan's parts. An expression that fails on a file becomes a warning. */
export class Evaluator {
  private readonly compiler: Compiler;
  private readonly scope: Scope = { entry: NO_FILE, value: null, index: 0, acc: null, values: null };
  private readonly getters = new Map<string, Getter>();
  private conditions = 0;

  constructor(
    private readonly query: QueryContext,
    plan: Plan,
  ) {
    this.compiler = new Compiler(query, plan.formulas);
  }

  /** A file for which a condition fails is left out, even under `not`, unless another branch of an `or` admits it. */
  filter(filters: unknown[]): Test {
    const test = this.group('and', filters, 0);
    return (entry) => test(entry) === true;
  }

  getter({ text, kind }: Term): Getter {
    let getter = this.getters.get(`${kind} ${text}`);
    if (!getter) {
      const code = kind === 'expression' ? this.compiler.expression(text) : this.property(text);
      getter = (entry) => this.run(code, text, entry) ?? null;
      this.getters.set(`${kind} ${text}`, getter);
    }
    return getter;
  }

  summary(source: string): (values: List) => Value {
    const code = this.compiler.expression(source, VALUES);
    return (values) => {
      this.scope.values = values;
      return this.run(code, source, this.query.self ?? NO_FILE) ?? null;
    };
  }

  /** Obsidian leaves the names of deleted formulas behind in views, so those are empty columns and not errors. */
  private property(id: string): Code {
    const { references } = this.compiler;
    const [prefix, name] = splitOnce(id, '.');
    if (prefix === 'formula' && name !== undefined && !references.hasFormula(name)) {
      this.query.warnings.failed(id, 'the base has no such formula');
      return constant(null);
    }
    const code = name === undefined ? undefined : references.prefixed(prefix, name);
    return code ?? references.property(id);
  }

  /** Gives `undefined` when an expression failed and the rest does not decide. */
  private condition(filter: unknown, depth: number): (entry: Entry) => boolean | undefined {
    if (depth > LIMITS.nesting || ++this.conditions > LIMITS.baseCharacters) {
      throw new GateError('too_large', `Filters nest at most ${LIMITS.nesting} deep, and must not repeat without end.`);
    }
    if (typeof filter === 'string' || typeof filter === 'boolean') {
      const source = String(filter);
      const code = this.compiler.expression(source);
      return (entry) => {
        const value = this.run(code, source, entry);
        return value === undefined ? undefined : isTruthy(value);
      };
    }
    const [only, ...others] = filter instanceof Map ? (filter as Map<unknown, unknown>) : [];
    const [key, list] = only ?? [];
    if (others.length > 0 || (key !== 'and' && key !== 'or' && key !== 'not')) {
      throw invalidArgument(
        'A filter is an expression in text, or one of "and", "or" and "not" with a list of filters.',
      );
    }
    return this.group(key, Array.isArray(list) ? list : [list], depth + 1);
  }

  private group(key: 'and' | 'or' | 'not', filters: unknown[], depth: number): (entry: Entry) => boolean | undefined {
    const parts = filters.filter((each) => !isBlank(each)).map((each) => this.condition(each, depth));
    const decisive = key !== 'and';
    return (entry) => {
      let failed = false;
      this.query.budget.spend(parts.length);
      for (const part of parts) {
        const result = part(entry);
        if (result === decisive) return key === 'or';
        failed ||= result === undefined;
      }
      return failed ? undefined : key !== 'or' || parts.length === 0;
    };
  }

  private run(code: Code, source: string, entry: Entry): Value | undefined {
    this.query.budget.spend(code.size);
    this.scope.entry = entry;
    try {
      return code.run(this.scope);
    } catch (error) {
      if (!(error instanceof RowError)) throw error;
      this.query.warnings.failed(source, error.message, entry === NO_FILE ? undefined : entry.path);
      return undefined;
    }
  }
}

function isBlank(filter: unknown): boolean {
  if (filter instanceof Map) return filter.size === 0;
  return filter === undefined || filter === null || (typeof filter === 'string' && filter.trim() === '');
}
