import type { Entry } from '../index/entry';
import { displayText } from '../markdown/link-display';
import type { Link } from '../markdown/note';
import type { Regex } from '../search/regex';

/** Everything that an expression can hold. Objects are maps, so no name leads to a JavaScript prototype. */
export type Value =
  | null
  | boolean
  | number
  | string
  | List
  | ObjectValue
  | DateValue
  | Duration
  | LinkValue
  | FileValue
  | TagValue
  | RegexValue
  | FunctionValue;

export type List = readonly Value[];

const NO_FIELDS: ReadonlyMap<string, Value> = new Map();

export class ObjectValue {
  readonly kind = 'object';
  constructor(private readonly given: ReadonlyMap<string, Value> = NO_FIELDS) {}

  get fields(): ReadonlyMap<string, Value> {
    return this.given;
  }

  get(name: string): Value | undefined {
    return this.given.get(name);
  }

  names(): Iterable<string> {
    return this.given.keys();
  }
}

/** An object whose fields are worked out when they are asked for, such as a page or a list item. */
export abstract class LazyObject extends ObjectValue {
  abstract override get(name: string): Value | undefined;
  /** May repeat a name, or give one that has no value. */
  abstract override names(): Iterable<string>;

  override get fields(): ReadonlyMap<string, Value> {
    const fields = new Map<string, Value>();
    for (const name of this.names()) {
      const value = fields.has(name) ? undefined : this.get(name);
      if (value !== undefined) fields.set(name, value);
    }
    return fields;
  }
}

export class DateValue {
  readonly kind = 'date';
  constructor(
    readonly time: number,
    readonly hasTime: boolean,
  ) {}
}

/** Months and days are kept apart from milliseconds, because their length depends on the date that they start from. */
export class Duration {
  readonly kind = 'duration';
  constructor(
    readonly months: number,
    readonly days: number,
    readonly milliseconds: number,
    /** The earlier operand, when this is the difference of two dates. */
    readonly since?: number,
  ) {}
}

export class LinkValue {
  readonly kind = 'link';
  /** Filled by `LinkGraph.identity`. */
  identity?: string;
  constructor(
    readonly target: string,
    /** The path that `target` is resolved from. */
    readonly from: string,
    readonly subpath?: string,
    /** The text to show; or, for a link that the index found, the note or the link in a note that gives that text. */
    readonly label?: string | { source: Entry; link?: Link },
    /** Known from the start when the link was made from a file. */
    readonly entry?: Entry,
  ) {}

  get display(): string | undefined {
    return typeof this.label === 'object' ? displayText(this.label.source, this.label.link) : this.label;
  }
}

export class FileValue {
  readonly kind = 'file';
  constructor(readonly entry: Entry) {}
}

export class TagValue {
  readonly kind = 'tag';
  /** `name` has no `#`. */
  constructor(readonly name: string) {}
}

export class RegexValue {
  readonly kind = 'regexp';
  constructor(
    readonly source: string,
    readonly flags: string,
    readonly regex: Regex,
  ) {}
}

/** A lambda of Dataview's. */
export class FunctionValue {
  readonly kind = 'function';
  constructor(readonly call: (...args: Value[]) => Value) {}
}

export type Kind = 'null' | 'boolean' | 'number' | 'string' | 'list' | Extract<Value, { kind: string }>['kind'];

export function isList(value: Value): value is List {
  return Array.isArray(value);
}

/** Replaces the lists in `list` by their items, down to `depth` levels. */
export function flatten(list: List, depth: number, into: Value[] = []): List {
  for (const item of list) {
    if (depth >= 1 && isList(item)) flatten(item, depth - 1, into);
    else into.push(item);
  }
  return into;
}

export function kindOf(value: Value): Kind {
  if (typeof value === 'string') return 'string';
  if (typeof value === 'number') return 'number';
  if (typeof value === 'boolean') return 'boolean';
  if (value === null) return 'null';
  return isList(value) ? 'list' : value.kind;
}

export function isEmpty(value: Value): boolean {
  if (value === null || value === '') return true;
  if (isList(value)) return value.length === 0;
  return value instanceof ObjectValue && value.fields.size === 0;
}

export function isTruthy(value: Value): boolean {
  return typeof value === 'object' ? !isEmpty(value) : Boolean(value);
}

export function isReference(value: Value): value is LinkValue | FileValue {
  return value instanceof LinkValue || value instanceof FileValue;
}

/** The number that a text spells in decimal, if it does. */
export function parseNumber(text: string): number | undefined {
  return text.length < 400 && /^\s*[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?\s*$/i.test(text) ? Number(text) : undefined;
}

/** Infinity and NaN have no place in JSON or in an ordering, so they are no value. */
export function finite(number: number): number | null {
  return Number.isFinite(number) ? number : null;
}
