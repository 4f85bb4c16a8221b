import { COST } from '../budget';
import type { Vault } from '../context';
import { parseDate, requireDuration, startOfDay } from '../dates';
import { Fault, quote } from '../fault';
import { linkTo, shownName, withDisplay } from '../link-text';
import { asNumber } from '../operators';
import { toText } from '../render';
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
} from '../values';
import { fileOf } from './file';
import { reference, spread, text, type Definition, type Definitions } from './signature';
import { extreme } from './statistics';

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

/** A function of one value that gives no value for a missing one. */
function convert(run: (value: Value, vault: Vault) => Value): Definition<null> {
  return [1, 1, (_, [value = null], vault) => (value === null ? null : run(value, vault))];
}

/** `if` and `random` are not here: they are compiled, as they need more than their arguments' values. */
export const GLOBAL_FUNCTIONS: Definitions<null> = {
  date: convert(toDate),
  duration: convert((value, vault) => {
    vault.budget.spend(COST.date);
    return value instanceof Duration ? value : requireDuration(text(value, vault));
  }),
  number: convert(toNumber),
  file: convert(fileOf),
  link: [1, 2, toLink],
  list: [1, 1, (_, [value = null]) => (isList(value) ? value : value === null ? [] : [value])],
  max: [1, Infinity, (_, args, vault) => extreme(spread(args, vault), 1, vault)],
  min: [1, Infinity, (_, args, vault) => extreme(spread(args, vault), -1, vault)],
  now: [0, 0, (_, __, vault) => new DateValue(vault.now, true)],
  today: [0, 0, (_, __, vault) => startOfDay(vault.now)],
  escapeHTML: convert((value, vault) => {
    const html = text(value, vault);
    vault.budget.spend(html.length * COST.call);
    return html.replace(/[&<>"']/g, (character) => ENTITIES[character] ?? character);
  }),
  // A reply is JSON, so what Obsidian would draw is given as its source.
  html: convert(text),
  icon: convert(text),
  image: convert(text),
  // Bases saved by early versions of Obsidian still hold these two.
  not: [1, 1, (_, [value = null]) => !isTruthy(value)],
  empty: [1, 1, (_, [value = null]) => isEmpty(value)],
};

function toDate(value: Value, vault: Vault): Value {
  if (value instanceof DateValue) return value;
  if (value === '') return null;
  const written = value instanceof LinkValue ? shownName(value.target) : text(value, vault).trim();
  vault.budget.spend(COST.link);
  const date = parseDate(written);
  if (!date) throw new Fault(`${quote(written)} is not a date such as "2031-03-04" or "2031-03-04 15:30:00"`);
  return date;
}

function toNumber(value: Value, vault: Vault): Value {
  const number = value instanceof DateValue ? value.time : asNumber(value);
  if (number === undefined) throw new Fault(`${quote(toText(value, vault.budget))} is not a number`);
  return finite(number);
}

function toLink(_: null, [target, display = null]: List, vault: Vault): Value {
  const found = reference(target, vault);
  const link = found instanceof FileValue ? linkTo(found.entry) : found;
  return link && display !== null ? withDisplay(link, toText(display, vault.budget)) : link;
}
