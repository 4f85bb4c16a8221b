import { shownName } from '../../../base/paths';
import { quote } from '../../../markdown/choose';
import { COST } from '../../budget';
import type { QueryContext } from '../../context';
import { parseDate, requireDuration, startOfDay } from '../../dates';
import { RowError } from '../../errors';
import { isUrl, linkTo, withDisplay } from '../../link-text';
import { toText } from '../../output';
import {
  DateValue,
  Duration,
  FileValue,
  finite,
  isEmpty,
  isList,
  isTruthy,
  LinkValue,
  type List,
  type Value,
} from '../../values';
import { asNumber } from '../operators';
import { fileOf } from './file';
import { extreme } from './number';
import { reference, spread, text, type Definition, type Definitions } from './signature';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

/** A function of one value that gives no value for a missing one. */
function convert(run: (value: Value, query: QueryContext) => Value): Definition<null> {
  return [1, 1, (_, [value = null], query) => (value === null ? null : run(value, query))];
}

/** `if` and `random` are not here: they are compiled, as they need more than their arguments' values. */
export const GLOBAL_FUNCTIONS: Definitions<null> = {
  date: convert(toDate),
  duration: convert((value, query) => {
    query.budget.spend(COST.date);
    return value instanceof Duration ? value : requireDuration(text(value, query));
  }),
  number: convert(toNumber),
  file: convert(fileOf),
  link: [1, 2, toLink],
  list: [1, 1, (_, [value = null]) => (isList(value) ? value : value === null ? [] : [value])],
  max: [1, Infinity, (_, args, query) => extreme(spread(args, query), 1, query)],
  min: [1, Infinity, (_, args, query) => extreme(spread(args, query), -1, query)],
  now: [0, 0, (_, __, query) => new DateValue(query.now, true)],
  today: [0, 0, (_, __, query) => startOfDay(query.now)],
  escapeHTML: convert((value, query) => {
    const html = text(value, query);
    query.budget.spend(html.length * COST.call);
    return html.replace(/[&<>"']/g, (character) => ENTITIES[character] ?? character);
  }),
  // A reply is JSON, so what Obsidian would draw is given as its source.
  html: convert(text),
  icon: convert(text),
  image: convert(toImage),
  // Bases saved by early versions of Obsidian still hold these two.
  not: [1, 1, (_, [value = null]) => !isTruthy(value)],
  empty: [1, 1, (_, [value = null]) => isEmpty(value)],
};

function toImage(value: Value, query: QueryContext): Value {
  const source = value instanceof LinkValue ? value.target : text(value, query);
  return source && (isUrl(source) ? `![](${source})` : `![[${source}]]`);
}

function toDate(value: Value, query: QueryContext): Value {
  if (value instanceof DateValue) return value;
  if (value === '') return null;
  const written = value instanceof LinkValue ? shownName(value.target) : text(value, query).trim();
  query.budget.spend(COST.link);
  const date = parseDate(written);
  if (!date) throw new RowError(`${quote(written)} is not a date such as "2031-03-04" or "2031-03-04 15:30:00"`);
  return date;
}

function toNumber(value: Value, query: QueryContext): Value {
  const number = value instanceof DateValue ? value.time : asNumber(value);
  if (number === undefined) throw new RowError(`${quote(toText(value, query.budget))} is not a number`);
  return finite(number);
}

function toLink(_: null, [target, display = null]: List, query: QueryContext): Value {
  const found = reference(target, query);
  const link = found instanceof FileValue ? linkTo(found.entry) : found;
  return link && display !== null ? withDisplay(link, toText(display, query.budget)) : link;
}
