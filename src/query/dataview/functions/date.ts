import { DateTime } from 'luxon';
import { whole } from '../../scan';
import { DateValue, ObjectValue, type Value } from '../../values';
import type { DataviewContext } from '../context';
import { checkedFormat, fromLuxon, parseWithFormat, readDate, readDateOrName, readDuration, toLuxon } from '../dates';
import { member } from '../operators';
import { pathOf } from '../spelling';
import type { Link } from '../values';
import { define, FIRST, form, ONLY_FIRST, type Definitions } from './signature';

export const DATE_FUNCTIONS: Definitions = {
  date: define(
    [
      form(['date'], ([date]) => date),
      form(['string'], ([text], { now, budget }) => whole(readDateOrName(text, 0, now, budget), text) ?? null),
      form(['link'], ([link], query) => dateOfLink(link, query)),
      form(['string', 'string'], ([text, format], { budget }) => parseWithFormat(text, format, budget)),
    ],
    ONLY_FIRST,
  ),
  dur: define(
    [
      form(['duration'], ([duration]) => duration),
      form(['string'], ([text], { budget }) => whole(readDuration(text.trim(), 0, budget), text.trim()) ?? null),
    ],
    FIRST,
  ),
  dateformat: define(
    [
      form(['date', 'string'], ([date, format], { budget }) =>
        toLuxon(date, budget).toFormat(checkedFormat(format, budget)),
      ),
    ],
    ONLY_FIRST,
  ),
  durationformat: define(
    [form(['duration', 'string'], ([{ units }, format], { budget }) => units.toFormat(checkedFormat(format, budget)))],
    ONLY_FIRST,
  ),
  localtime: define([form(['date'], ([{ time }]) => new DateValue(time, true))], FIRST),
  striptime: define([form(['date'], ([date], query) => localDay(toLuxon(date, query.budget)))], FIRST),
};

function localDay({ year, month, day }: DateTime): DateValue {
  return fromLuxon(DateTime.local(year, month, day));
}

/** From the link's text, its target, or the day of the note that it leads to. */
function dateOfLink(link: Link, query: DataviewContext): Value {
  const read = (text = '') => whole(readDate(text, 0, query.budget), text);
  const written = read(link.display) ?? read(pathOf(link, query));
  const file = written ? null : member(link, 'file', query);
  return written ?? (file instanceof ObjectValue ? (file.get('day') ?? null) : null);
}
