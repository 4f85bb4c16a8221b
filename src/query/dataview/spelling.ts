import { shownName } from '../../base/paths';
import { COST } from '../budget';
import type { QueryContext } from '../context';
import { spellLink } from '../link-text';
import type { Spelling } from '../output';
import { DateValue, isList, ObjectValue, type Value } from '../values';
import type { DataviewContext } from './context';
import { checkedFormat, durationText, toLuxon } from './dates';
import { ExternalLink, Link, UnitDuration, ZonedDate } from './values';

/** The path of the file that a link leads to, or else its target as written. */
export function destinationOf(link: Link, { graph }: QueryContext): string {
  const identity = graph.identity(link);
  return identity.startsWith('/') ? identity.slice(1) : identity;
}

/** What `meta(link).path` gives. */
export function pathOf(link: Link, query: QueryContext): string {
  return link.showsPath ? destinationOf(link, query) : link.target;
}

export function linkTitle(link: Link, query: QueryContext): string {
  const part = link.subpath ? ` > ${link.subpath.replace(/^\^/, '')}` : '';
  return link.display || shownName(pathOf(link, query)) + part;
}

/** What a rendered note shows: a date in local time, and otherwise as `toText`. */
export function shownText(value: Value, query: DataviewContext): string {
  return toText(value instanceof ZonedDate ? new DateValue(value.time, true) : value, query);
}

/** What `string()` gives. Charges for the text. */
export function toText(value: Value, query: DataviewContext, depth = 0): string {
  query.budget.visit(depth);
  const text = spell(value, query, depth);
  query.budget.spendText(text.length);
  return text;
}

function spell(value: Value, query: DataviewContext, depth: number): string {
  if (value === null) return query.settings.renderNullAs;
  if (typeof value !== 'object') return String(value);
  const inner = (item: Value) => toText(item, query, depth + 1);
  if (isList(value)) return depth > 0 ? `[${value.map(inner).join(', ')}]` : value.map(inner).join(', ');
  if (value instanceof ObjectValue) {
    return `{ ${Array.from(value.fields, ([key, item]) => `${key}: ${inner(item)}`).join(', ')} }`;
  }
  if (value instanceof DateValue) {
    const date = toLuxon(value, query.budget);
    const { defaultDateFormat, defaultDateTimeFormat } = query.settings;
    const format = date.hour || date.minute || date.second ? defaultDateTimeFormat : defaultDateFormat;
    return date.toFormat(checkedFormat(format, query.budget));
  }
  if (value instanceof UnitDuration) return durationText(value, query.budget);
  if (value instanceof ExternalLink) return `[${value.display}](${value.target})`;
  if (!(value instanceof Link)) return '<function>';
  query.budget.spend(COST.link);
  const address = pathOf(value, query).replaceAll('|', '\\|') + (value.subpath ? `#${value.subpath}` : '');
  return `${value.embed ? '!' : ''}[[${address}|${linkTitle(value, query)}]]`;
}

/** For a reply: dates and durations in ISO form, and links with the path that they lead to. */
export function replySpelling(query: DataviewContext): Spelling {
  return (value, budget) => {
    if (value instanceof UnitDuration) return value.units.toISO() ?? '';
    if (value instanceof Link) {
      const label = typeof value.label === 'string' ? value.label : undefined;
      return spellLink(destinationOf(value, query), value.subpath || undefined, label);
    }
    if (!(value instanceof DateValue)) return toText(value, query);
    const date = toLuxon(value, budget);
    const includeOffset = value instanceof ZonedDate;
    const isDay = !includeOffset && !(date.hour || date.minute || date.second || date.millisecond);
    return (isDay ? date.toISODate() : date.toISO({ suppressMilliseconds: true, includeOffset })) ?? '';
  };
}
