import type { DateTime, Duration as Units } from 'luxon';
import { toNfc } from '../../base/unicode';
import type { Entry } from '../../index/entry';
import { EMOJI } from '../../markdown/inline-fields';
import type { Link as NoteLink } from '../../markdown/note';
import { splitOnce } from '../link-text';
import { DateValue, Duration, isList, kindOf, LazyObject, LinkValue, ObjectValue } from '../values';
import type { FunctionValue, List, Value } from '../values';

/** A date that was written with a time zone. It keeps that zone for its parts and its formatting. */
export class ZonedDate extends DateValue {
  constructor(readonly zoned: DateTime) {
    super(zoned.toMillis(), true);
  }
}

/** A duration in the units that it was written in: for Dataview, 7 hours and 420 minutes differ. */
export class UnitDuration extends Duration {
  constructor(readonly units: Units) {
    super(0, 0, units.toMillis());
  }
}

/** `subpath` is a heading, or a block id with its `^`. */
export class Link extends LinkValue {
  constructor(
    { target, from = '', subpath, label, entry }: Partial<LinkValue> & { target: string },
    readonly embed = false,
    /** Whether it is shown with the path of the file that it leads to, rather than with its target as written. */
    readonly showsPath = true,
  ) {
    super(target, from, subpath, label, entry);
  }
}

/** What `elink()` gives. */
export class ExternalLink extends LinkValue {}

/** The values that Dataview's expressions make, by the names that `typeof()` gives. */
export interface Types {
  null: null;
  boolean: boolean;
  number: number;
  string: string;
  array: List;
  object: ObjectValue;
  date: DateValue;
  duration: UnitDuration;
  link: Link;
  widget: ExternalLink;
  function: FunctionValue;
}

export function typeOf(value: Value): keyof Types {
  const kind = kindOf(value);
  return kind === 'list' ? 'array' : value instanceof ExternalLink ? 'widget' : (kind as keyof Types);
}

export function isTruthy(value: Value): boolean {
  if (typeof value === 'number') return value !== 0;
  if (typeof value !== 'object' || value === null) return Boolean(value);
  if (isList(value)) return value.length > 0;
  if (value instanceof DateValue) return value.time !== 0;
  if (value instanceof Duration) return value.milliseconds !== 0;
  return value instanceof LazyObject || !(value instanceof ObjectValue) || value.fields.size > 0;
}

/** `base` with one more field: a flattened row, or a row inside a lambda. */
export class Extended extends LazyObject {
  constructor(
    readonly base: ObjectValue,
    private readonly name: string,
    private readonly value: Value,
  ) {
    super();
  }

  get(name: string): Value | undefined {
    return name === this.name ? this.value : this.base.get(name);
  }

  names(): string[] {
    return [...this.base.names(), this.name];
  }
}

export function objectOf(fields: Record<string, Value>): ObjectValue {
  return new ObjectValue(new Map(Object.entries(fields)));
}

export function fileLink(entry: Entry, subpath?: string): Link {
  return new Link({ target: entry.path, entry, subpath: subpath && linkSubpath(subpath) });
}

/** Reads what stands between a link's brackets. */
export function readLink(inner: string, from: string, embed: boolean, showsPath: boolean): Link {
  const bar = inner.search(/(?<!\\)\|/);
  const [target, subpath] = splitOnce((bar < 0 ? inner : inner.slice(0, bar)).replaceAll('\\|', '|'), '#');
  const label = bar < 0 ? undefined : inner.slice(bar + 1);
  return new Link({ target: toNfc(target), from, subpath: subpath && linkSubpath(subpath), label }, embed, showsPath);
}

/** A link that the index found in the note `source`. */
export function noteLink(source: Entry, link: NoteLink): Link {
  const subpath = link.subpath && linkSubpath(link.subpath);
  const embed = link.embed && link.property === undefined;
  return new Link({ target: link.target, from: source.path, subpath, label: { source, link } }, embed);
}

/** The same link, with another text or as an embed. */
export function restyled(link: Link, { label = link.label, embed = link.embed }: Partial<Link>): Link {
  const { target, from, subpath, entry, showsPath } = link;
  return new Link({ target, from, subpath, entry, label }, embed, showsPath);
}

/** To stand inside the brackets of a pattern. */
export const NAME_CHARACTERS = String.raw`0-9\p{L}\p{M}_${EMOJI}-`;
const NOT_IN_NAMES = new RegExp(`[^${NAME_CHARACTERS}]+`, 'gu');

/** In a link, Dataview spells a heading without its punctuation. */
function linkSubpath(written: string): string {
  return written.startsWith('^') ? written : toNfc(written).replace(NOT_IN_NAMES, ' ').trim();
}

/** The second name that every field of a page has: `Due Date` is also `due-date`. */
export function simpleName(key: string): string {
  if (/^[a-z\d_-]*$/.test(key)) return key;
  return toNfc(key).replace(/\s+/g, '-').replace(NOT_IN_NAMES, '').toLowerCase();
}
