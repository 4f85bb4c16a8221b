import { GateError, invalidArgument } from '../../base/errors';
import { LIMITS } from '../../base/limits';
import { toNfc } from '../../base/unicode';
import { quote } from '../../markdown/choose';
import { EMOJI } from '../../markdown/inline-fields';
import { lineAt } from '../../markdown/lines';
import type { QueryContext } from '../context';
import { matchAt, type Read } from '../scan';
import type { Value } from '../values';
import { readDateOrName, readDuration } from './dates';
import { NUMBER, readString, readWikilink, TAG } from './literals';
import type { Clause, Expression, Query, Source, Term } from './syntax';
import { NAME_CHARACTERS, type Link } from './values';

const NAME = new RegExp(String.raw`[\p{L}${EMOJI}][${NAME_CHARACTERS}]*`, 'uy');
const word = (choices: string, flags = 'i') => new RegExp(`(?:${choices})(?![${NAME_CHARACTERS}])`, `uy${flags}`);

const QUERY_TYPE = word('LIST|TABLE|TASK|CALENDAR');
const WITHOUT_ID = word(String.raw`WITHOUT\s+ID`);
const FROM = word('FROM');
const CLAUSE = word(String.raw`WHERE|SORT|LIMIT|FLATTEN|GROUP\s+BY`);
const AS = word('AS');
const DIRECTION = word('ASCENDING|DESCENDING|ASC|DESC');
const CONSTANT = word('[Tt]rue|[Ff]alse|null', '');
/** `sort` is missing: it may name a field. */
const RESERVED = word('FROM|WHERE|LIMIT|GROUP|FLATTEN');
const PARAMETERS = new RegExp(String.raw`\(\s*(?:${NAME.source}\s*(?:,\s*${NAME.source}\s*)*)?\)\s*=>`, 'uy');
const LOGIC = /(?:and|or)(?![\p{L}\d_])|&|\|/iuy;
/** From loose to tight. AND and OR bind alike, from left to right. */
const OPERATORS = [LOGIC, />=|<=|!=|[<>=]/y, /[+-]/y, /[*%]|\/(?!\/)/y];

export function parseQuery(source: string, query: QueryContext): Query {
  return new Parser(source, query).query();
}

export function parseExpression(source: string, query: QueryContext): Term {
  const parser = new Parser(source, query);
  const term = parser.term();
  parser.end('an operator');
  return term;
}

/** Reads the Dataview Query Language, in time linear in the text. */
class Parser {
  private readonly text: string;
  private at = 0;
  private depth = 0;
  private sources = 0;

  constructor(
    source: string,
    private readonly context: QueryContext,
  ) {
    if (source.length > LIMITS.dataviewCharacters) {
      throw new GateError('too_large', `A Dataview query holds at most ${LIMITS.dataviewCharacters} characters.`);
    }
    context.budget.spend(source.length * 4);
    this.text = toNfc(source);
  }

  query(): Query {
    this.skipComments();
    const type = this.take(QUERY_TYPE)?.toUpperCase() ?? this.fail('LIST, TABLE or TASK');
    if (type !== 'LIST' && type !== 'TABLE' && type !== 'TASK') {
      throw invalidArgument('CALENDAR queries are not supported. Ask for a TABLE of the same date instead.');
    }
    const showsId = type === 'TASK' || !this.take(WITHOUT_ID);
    const bare = type === 'TASK' || this.endsColumns();
    const columns = bare ? [] : type === 'LIST' ? [this.term()] : this.separated(() => this.namedTerm());
    if (/^sort$/i.test(columns[0]?.text ?? '') && !this.endsColumns()) {
      throw invalidArgument(`Dataview reads SORT right after ${type} as a field. Write ${type} FROM "" SORT instead.`);
    }
    this.skipComments();
    const source = this.take(FROM) ? this.source() : undefined;
    const clauses: Clause[] = [];
    for (let keyword; this.skipComments(), (keyword = this.take(CLAUSE));) clauses.push(this.clause(keyword));
    if (this.sees(FROM)) throw invalidArgument('A query has one FROM, before its other clauses.');
    this.end('an operator, WHERE, SORT, GROUP BY, FLATTEN or LIMIT');
    if (clauses.length > LIMITS.nesting) throw tooMany();
    return { type, showsId, columns, source, clauses };
  }

  term(): Term {
    const start = this.next();
    const expression = this.expression();
    const lines = this.text.slice(start, this.at).split(/[\r\n]+/);
    const text = lines.map((line) => line.trim()).join('');
    return { expression, text, name: text };
  }

  end(expected: string): void {
    if (this.next() < this.text.length) this.fail(expected);
  }

  private endsColumns(): boolean {
    return this.sees(RESERVED) || this.sees(/$|\/\//y);
  }

  private clause(keyword: string): Clause {
    const type = keyword.toUpperCase().replace(/\s+/, ' ') as Clause['type'];
    if (type !== 'SORT') return { type, term: type === 'WHERE' || type === 'LIMIT' ? this.term() : this.namedTerm() };
    const keys = this.separated(() => ({ term: this.term(), descending: /^d/i.test(this.take(DIRECTION) ?? '') }));
    return { type, keys };
  }

  private namedTerm(): Term {
    const term = this.term();
    return this.take(AS) ? { ...term, name: this.key() } : term;
  }

  private key(): string {
    return this.take(NAME) ?? this.read(readString) ?? this.fail('a name, or a text in double quotes');
  }

  private separated<Item>(item: () => Item, most: number = LIMITS.queryColumns): Item[] {
    const items = [item()];
    while (this.take(/,/y)) if (items.push(item()) > most) throw tooMany();
    return items;
  }

  /** The items up to the bracket `close`. */
  private enclosed<Item>(item: () => Item, close: string): Item[] {
    const items = this.text[this.next()] === close ? [] : this.separated(item, Infinity);
    return this.closed(items, close);
  }

  private closed<Inner>(inner: Inner, close: string): Inner {
    if (this.text[this.next()] !== close) this.fail(`"${close}"`);
    this.at = this.next() + 1;
    return inner;
  }

  private source(): Source {
    let left = this.singleSource();
    for (let operator; (operator = this.take(LOGIC));) {
      if (++this.sources >= LIMITS.queryColumns) throw tooMany();
      left = { type: 'binary', operator: symbolOf(operator), left, right: this.singleSource() };
    }
    return left;
  }

  private singleSource(): Source {
    if (this.take(/\(/y)) return this.nested(() => this.closed(this.source(), ')'));
    if (this.take(/[-!]/y)) return { type: 'not', operand: this.nested(() => this.singleSource()) };
    if (this.take(/outgoing\(/y))
      return this.closed({ type: 'outgoing', link: this.link() ?? this.fail('a link') }, ')');
    if (this.sees(/csv\(/y)) throw invalidArgument('FROM csv() is not supported. Read the file instead.');
    const tag = this.take(TAG);
    if (tag !== undefined) return { type: 'tag', tag };
    const link = this.link();
    if (link) return { type: 'incoming', link };
    return { type: 'path', path: this.read(readString) ?? this.fail('a #tag, a "folder", a [[link]] or outgoing()') };
  }

  private expression(level = 0): Expression {
    const operators = OPERATORS[level];
    if (!operators) return this.nested(() => this.postfix(this.operand()));
    let left = this.expression(level + 1);
    for (let operator; (operator = this.take(operators));) {
      left = { type: 'binary', operator: symbolOf(operator), left, right: this.expression(level + 1) };
    }
    return left;
  }

  /** No space may come before a `.`, `[` or `(` that applies to `owner`. */
  private postfix(owner: Expression): Expression {
    for (let mark; (mark = matchAt(/[.[(]/y, this.text, this.at)?.[0]);) {
      this.at++;
      if (mark === '(') owner = { type: 'call', callee: owner, args: this.enclosed(() => this.expression(), ')') };
      else if (mark === '[') owner = { type: 'index', owner, key: this.closed(this.expression(), ']') };
      else owner = { type: 'index', owner, key: { type: 'literal', value: this.take(NAME) ?? this.fail('a name') } };
    }
    return owner;
  }

  private operand(): Expression {
    const value = this.literal();
    if (value !== undefined) return { type: 'literal', value };
    if (this.take(/!/y)) return { type: 'not', operand: this.expression(OPERATORS.length) };
    if (this.take(/\[/y)) return { type: 'list', items: this.enclosed(() => this.expression(), ']') };
    if (this.take(/\{/y)) {
      return { type: 'object', fields: this.enclosed(() => [this.closed(this.key(), ':'), this.expression()], '}') };
    }
    const head = this.take(PARAMETERS);
    if (head) return { type: 'lambda', parameters: head.match(/[^\s(),=>]+/g) ?? [], body: this.expression() };
    if (this.take(/\(/y)) return this.closed(this.expression(), ')');
    if (this.sees(RESERVED)) this.fail('an expression (a field with the name of a keyword is written row.name)');
    return { type: 'name', name: this.take(NAME) ?? this.fail('an expression') };
  }

  private literal(): Value | undefined {
    const { now, budget } = this.context;
    const constant = this.take(CONSTANT);
    if (constant) return constant === 'null' ? null : constant.toLowerCase() === 'true';
    const number = this.take(NUMBER);
    if (number) return Number(number);
    return (
      this.link() ??
      this.read(readString) ??
      this.bareArgument(/date\(/y, (text, at) => readDateOrName(text, at, now, budget)) ??
      this.bareArgument(/dur\(/y, (text, at) => readDuration(text, at, budget))
    );
  }

  /** `date(today)` and `dur(3 days)` are literals. With any other argument they are calls. */
  private bareArgument(opening: RegExp, reader: (text: string, at: number) => Read<Value>): Value | undefined {
    const start = this.at;
    const value = this.take(opening) ? this.read(reader) : undefined;
    if (value !== undefined && this.take(/\)/y)) return value;
    this.at = start;
    return undefined;
  }

  private link(): Link | undefined {
    const link = this.read((text, at) => readWikilink(text, at, this.context.origin, false));
    if (link?.target === '') this.context.requireSelf();
    return link;
  }

  private nested<Result>(parse: () => Result): Result {
    if (++this.depth > LIMITS.nesting)
      throw new GateError('too_large', `A query nests at most ${LIMITS.nesting} deep.`);
    const result = parse();
    this.depth--;
    return result;
  }

  /** Comments may stand between clauses only. */
  private skipComments(): void {
    while (this.take(/\/\/[^\n]*/y));
  }

  /** Where the next token begins. */
  private next(): number {
    return this.at + (matchAt(/\s*/y, this.text, this.at)?.[0].length ?? 0);
  }

  private sees(pattern: RegExp): boolean {
    return matchAt(pattern, this.text, this.next()) !== null;
  }

  private take(pattern: RegExp): string | undefined {
    const match = matchAt(pattern, this.text, this.next());
    if (match) this.at = match.index + match[0].length;
    return match?.[0];
  }

  private read<Result>(reader: (text: string, at: number) => Read<Result>): Result | undefined {
    const read = reader(this.text, this.next());
    if (read) this.at = read.end;
    return read?.value;
  }

  private fail(expected: string): never {
    const rest = this.text.slice(this.next());
    const found = rest === '' ? 'the end' : quote(/.{0,40}/u.exec(rest)?.[0] ?? '');
    const hint = /^[=&|']/.test(rest) ? ' Dataview writes =, AND and OR, and texts in double quotes.' : '';
    const line = lineAt(this.text, this.next());
    throw invalidArgument(
      `Cannot read line ${line} of the Dataview query: expected ${expected}, but found ${found}.${hint}`,
    );
  }
}

function symbolOf(operator: string): string {
  return /^and$/i.test(operator) ? '&' : /^or$/i.test(operator) ? '|' : operator;
}

function tooMany(): GateError {
  return new GateError(
    'too_large',
    `A query has at most ${LIMITS.nesting} clauses, and ${LIMITS.queryColumns} columns, sources or sort keys.`,
  );
}
