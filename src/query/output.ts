import moment from 'moment';
import { LIMITS } from '../base/limits';
import { COST, type Budget } from './budget';
import { dateText, lengthOf } from './dates';
import { linkText, shortLinkText } from './link-text';
import { Duration, isList, LinkValue, ObjectValue, type Value } from './values';

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/** What `toString()` gives. Charges for the text. */
export function toText(value: Value, budget: Budget): string {
  const text = spell(value, budget);
  budget.spendText(text.length + 4);
  return text;
}

function spell(value: Value, budget: Budget): string {
  if (value === null) return '';
  if (typeof value !== 'object') return String(value);
  if (isList(value)) return value.map((item) => toText(item, budget)).join(', ');
  switch (value.kind) {
    case 'date':
      budget.spend(COST.date);
      return dateText(value);
    case 'duration':
      budget.spend(COST.date);
      return moment.duration(lengthOf(value)).humanize();
    case 'link':
      return linkText(value);
    case 'file':
      return value.entry.path;
    case 'tag':
      return value.name;
    case 'regexp':
      return `/${value.source}/${value.flags}`;
    case 'function':
      return '<function>';
    case 'object':
      return `{${Array.from(value.fields, ([key, item]) => `${toText(key, budget)}: ${toText(item, budget)}`).join(', ')}}`;
  }
}

/** How a language writes a value that JSON has no type for, such as a date or a link. */
export type Spelling = (value: Value, budget: Budget) => string | number;

const basesSpelling: Spelling = (value, budget) => {
  if (value instanceof Duration) return lengthOf(value);
  return value instanceof LinkValue ? shortLinkText(value) : toText(value, budget);
};

/** A value for a reply. One longer than a page is cut, and ends by saying how much is missing. */
export function toJson(
  value: Value,
  budget: Budget,
  spelling = basesSpelling,
  room: { left: number } = { left: LIMITS.pageCharacters },
): Json {
  room.left -= 4;
  if (value === null || typeof value === 'boolean' || typeof value === 'number') return value;
  if (isList(value)) {
    const items: Json[] = [];
    for (const item of value) {
      if (room.left <= 0) return [...items, `… ${value.length - items.length} more items`];
      items.push(toJson(item, budget, spelling, room));
    }
    return items;
  }
  if (value instanceof ObjectValue) {
    const fields: [string, Json][] = [];
    const all = value.fields;
    for (const [key, item] of all) {
      if ((room.left -= key.length) <= 0) {
        fields.push(['…', `${all.size - fields.length} more fields`]);
        break;
      }
      fields.push([key, toJson(item, budget, spelling, room)]);
    }
    return Object.fromEntries(fields);
  }
  const text = typeof value === 'string' ? value : spelling(value, budget);
  if (typeof text === 'number') return text;
  const kept = text.slice(0, Math.max(room.left, LIMITS.pathLength)).toWellFormed();
  budget.spendText(kept.length);
  room.left -= kept.length;
  return kept.length < text.length ? `${kept}… ${text.length - kept.length} more characters` : kept;
}
