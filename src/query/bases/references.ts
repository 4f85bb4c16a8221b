import { invalidArgument } from '../../base/errors';
import { extensionOf, foldCase, parentOf, stemOf } from '../../base/paths';
import type { Entry } from '../../index/entry';
import { quote } from '../../markdown/choose';
import { COST } from '../budget';
import { combine, leaf, ROW, THIS } from '../code';
import type { QueryContext } from '../context';
import { lengthIn, UNITS } from '../dates';
import { RowError } from '../errors';
import { toText } from '../output';
import { propertyName } from '../properties';
import { DateValue, FileValue, isList, kindOf, TagValue, type ObjectValue, type Value } from '../values';
import type { Code } from './scope';

/** Compiles what an expression reads from files: `note.x`, `file.x`, `formula.x` and `this`. */
export class References {
  private readonly compiled = new Map<string, Code>();
  private readonly underWay: string[] = [];

  constructor(
    private readonly query: QueryContext,
    private readonly formulas: ReadonlyMap<string, string>,
    private readonly compile: (source: string) => Code,
  ) {}

  /** `note.name`, `file.name` or `formula.name`; nothing for any other prefix. */
  prefixed(prefix: string | undefined, name: string): Code | undefined {
    if (prefix === 'note') return this.property(name);
    if (prefix === 'file') return this.fileField(name);
    return prefix === 'formula' ? this.formula(name) : undefined;
  }

  property(written: string): Code {
    const get = this.query.properties.getter(propertyName(written));
    return leaf((scope) => get(scope.entry), ROW);
  }

  file(): Code {
    return leaf((scope) => new FileValue(scope.entry), ROW);
  }

  fileField(name: string): Code {
    const field = FILE_FIELDS.get(name);
    if (!field) {
      throw invalidArgument(`A file has no field ${quote(name)}. It has: ${[...FILE_FIELDS.keys()].join(', ')}.`);
    }
    this.query.members.add(name);
    return leaf((scope) => field(scope.entry, this.query), ROW);
  }

  hasFormula(name: string): boolean {
    return this.formulas.has(name);
  }

  formula(name: string): Code {
    const known = this.compiled.get(name);
    if (known) return known;
    const source = this.formulas.get(name);
    if (source === undefined) throw invalidArgument(`No formula is named ${quote(name)}.`);
    if (this.underWay.includes(name)) {
      const cycle = [...this.underWay.slice(this.underWay.indexOf(name)), name];
      throw invalidArgument(`Formulas refer to each other in a cycle: ${cycle.map(quote).join(' -> ')}.`);
    }
    this.underWay.push(name);
    const code = this.oncePerRow(this.compile(source));
    this.underWay.pop();
    this.compiled.set(name, code);
    return code;
  }

  /** `code`, run on the file that `this` stands for. */
  onThis(code: Code): Code {
    const self = this.query.requireSelf();
    return combine([code], (scope) => code.run({ ...scope, entry: self }), THIS);
  }

  /** Whether a visible note has a property of this name, which holds a hyphen. */
  isHyphenatedProperty(name: string): boolean {
    const { reader, files } = this.query;
    return reader.remembered('hyphenated properties', () => hyphenatedProperties(files)).has(foldCase(name));
  }

  /** Without this, formulas that each use the previous one twice would take exponential time. */
  private oncePerRow(body: Code): Code {
    let entry: Entry | undefined;
    let value: Value = null;
    const code = combine(
      [body],
      (scope) => {
        if (scope.entry !== entry) {
          this.query.budget.spend(body.size);
          value = body.run({ ...scope, index: 0 });
          entry = scope.entry;
        }
        return value;
      },
      body.needs & (ROW | THIS),
    );
    return { ...code, size: 1 };
  }
}

function hyphenatedProperties(files: readonly Entry[]): Set<string> {
  const keys = new Set<string>();
  for (const { note } of files) for (const key in note.properties) if (key.includes('-')) keys.add(key);
  return new Set(Array.from(keys, foldCase));
}

type FileField = (entry: Entry, query: QueryContext) => Value;

const FILE_FIELDS: ReadonlyMap<string, FileField> = new Map<string, FileField>([
  ['name', (entry, query) => query.nameOf(entry)],
  ['basename', ({ path }) => stemOf(path)],
  ['path', ({ path }) => path],
  ['folder', ({ path }) => parentOf(path)],
  ['ext', ({ path }) => extensionOf(path)],
  ['size', ({ size }) => size],
  ['ctime', ({ ctime }) => new DateValue(Math.floor(ctime), true)],
  ['mtime', ({ mtime }) => new DateValue(Math.floor(mtime), true)],
  ['file', (entry) => new FileValue(entry)],
  ['properties', (entry, query) => query.properties.all(entry)],
  ['tags', (entry, query) => query.budget.weigh(query.reading(entry).note.tags.map((tag) => new TagValue(tag)))],
  ['links', (entry, query) => query.graph.links(query.reading(entry))],
  ['embeds', (entry, query) => query.graph.embeds(query.reading(entry))],
  ['backlinks', (entry, query) => query.graph.backlinks(entry)],
]);

const DATE_FIELDS = new Map<string, (date: Date) => number>([
  ['year', (date) => date.getFullYear()],
  ['month', (date) => date.getMonth() + 1],
  ['day', (date) => date.getDate()],
  ['hour', (date) => date.getHours()],
  ['minute', (date) => date.getMinutes()],
  ['second', (date) => date.getSeconds()],
  ['millisecond', (date) => date.getMilliseconds()],
]);

/** `owner.key` and `owner[key]`. */
export function member(owner: Value, key: Value, query: QueryContext): Value {
  if (owner === null || key === null) return null;
  if (typeof key === 'number' && (isList(owner) || typeof owner === 'string')) return owner.at(key) ?? null;
  const name = toText(key, query.budget);
  const value = field(owner, name, query);
  if (value === undefined) throw new RowError(`type ${kindOf(owner)} has no field ${quote(name)}`);
  return value;
}

function field(owner: NonNullable<Value>, name: string, query: QueryContext): Value | undefined {
  if (typeof owner === 'string' || isList(owner)) return name === 'length' ? owner.length : undefined;
  if (typeof owner !== 'object') return undefined;
  switch (owner.kind) {
    case 'object':
      return objectField(owner, name, query);
    case 'file':
      return fileField(owner.entry, name, query);
    case 'date':
      return DATE_FIELDS.get(name)?.(new Date(owner.time));
    case 'duration': {
      const unit = UNITS.find((each) => each === name);
      query.budget.spend(COST.date);
      return unit && lengthIn(owner, unit);
    }
    default:
      return field(toText(owner, query.budget), name, query);
  }
}

function fileField(entry: Entry, name: string, query: QueryContext): Value {
  const builtIn = FILE_FIELDS.get(name);
  return builtIn ? builtIn(entry, query) : query.properties.get(entry, propertyName(name));
}

function objectField({ fields }: ObjectValue, name: string, query: QueryContext): Value {
  const exact = fields.get(name);
  if (exact !== undefined) return exact;
  const folded = foldCase(name);
  for (const [key, value] of fields) if (foldCase(toText(key, query.budget)) === folded) return value;
  return null;
}
