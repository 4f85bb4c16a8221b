import { extensionOf, foldCase, parentOf, stemOf } from '../base/paths';
import type { Entry } from '../index/entry';
import { COST } from './budget';
import type { Vault } from './context';
import { lengthIn } from './dates';
import { Fault, quote } from './fault';
import { shownName } from './link-text';
import { propertyName } from './properties';
import { toText } from './render';
import { DateValue, FileValue, isList, kindOf, TagValue, type ObjectValue, type Value } from './values';

type FileField = (entry: Entry, vault: Vault) => Value;

export const FILE_FIELDS: ReadonlyMap<string, FileField> = new Map<string, FileField>([
  ['name', ({ path }) => shownName(path)],
  ['basename', ({ path }) => stemOf(path)],
  ['path', ({ path }) => path],
  ['folder', ({ path }) => parentOf(path)],
  ['ext', ({ path }) => extensionOf(path)],
  ['size', ({ size }) => size],
  ['ctime', ({ ctime }) => new DateValue(Math.floor(ctime), true)],
  ['mtime', ({ mtime }) => new DateValue(Math.floor(mtime), true)],
  ['file', (entry) => new FileValue(entry)],
  ['properties', (entry, vault) => vault.properties.all(entry)],
  ['tags', ({ note }, vault) => vault.budget.weigh(note.tags.map((tag) => new TagValue(tag)))],
  ['links', (entry, vault) => vault.graph.links(entry)],
  ['embeds', (entry, vault) => vault.graph.embeds(entry)],
  ['backlinks', ({ path }, vault) => vault.graph.backlinks(path)],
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

const DURATION_FIELDS = ['years', 'months', 'weeks', 'days', 'hours', 'minutes', 'seconds', 'milliseconds'] as const;

/** `owner.key` and `owner[key]`. */
export function member(owner: Value, key: Value, vault: Vault): Value {
  if (owner === null || key === null) return null;
  if (typeof key === 'number' && (isList(owner) || typeof owner === 'string')) return owner.at(key) ?? null;
  const name = toText(key, vault.budget);
  const value = field(owner, name, vault);
  if (value === undefined) throw new Fault(`type ${kindOf(owner)} has no field ${quote(name)}`);
  return value;
}

function field(owner: NonNullable<Value>, name: string, vault: Vault): Value | undefined {
  if (typeof owner === 'string' || isList(owner)) return name === 'length' ? owner.length : undefined;
  if (typeof owner !== 'object') return undefined;
  switch (owner.kind) {
    case 'object':
      return objectField(owner, name, vault);
    case 'file':
      return fileField(owner.entry, name, vault);
    case 'date':
      return DATE_FIELDS.get(name)?.(new Date(owner.time));
    case 'duration': {
      const unit = DURATION_FIELDS.find((each) => each === name);
      vault.budget.spend(COST.date);
      return unit && lengthIn(owner, unit);
    }
    default:
      return field(toText(owner, vault.budget), name, vault);
  }
}

function fileField(entry: Entry, name: string, vault: Vault): Value {
  const builtIn = FILE_FIELDS.get(name);
  return builtIn ? builtIn(entry, vault) : vault.properties.get(entry, propertyName(name));
}

function objectField({ fields }: ObjectValue, name: string, vault: Vault): Value {
  const exact = fields.get(name);
  if (exact !== undefined) return exact;
  const folded = foldCase(name);
  for (const [key, value] of fields) if (foldCase(toText(key, vault.budget)) === folded) return value;
  return null;
}
