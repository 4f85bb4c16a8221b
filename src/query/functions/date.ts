import moment from 'moment';
import { COST } from '../budget';
import type { Vault } from '../context';
import { startOfDay } from '../dates';
import { Fault } from '../fault';
import type { DateValue } from '../values';
import { text, type Definitions } from './signature';

const FORMAT_LENGTH = 200;

export const DATE_FUNCTIONS: Definitions<DateValue> = {
  date: [0, 0, ({ time }) => startOfDay(time)],
  format: [1, 1, (date, [pattern], vault) => format(date, text(pattern, vault), vault)],
  time: [0, 0, (date, _, vault) => format(date, 'HH:mm:ss', vault)],
  relative: [0, 0, (date, _, vault) => local(date, vault).from(vault.now)],
};

function local({ time }: DateValue, vault: Vault): moment.Moment {
  vault.budget.spend(COST.date);
  return moment(time);
}

function format(date: DateValue, pattern: string, vault: Vault): string {
  if (pattern.length > FORMAT_LENGTH) throw new Fault(`a date format holds at most ${FORMAT_LENGTH} characters`);
  vault.budget.spend(pattern.length * COST.link);
  // Moment keeps every format that it has seen for good, so new ones are dear.
  if (!vault.dateFormats.has(pattern)) vault.budget.spend(COST.dateFormat);
  vault.dateFormats.add(pattern);
  // Obsidian's copy may keep them in a plain object, where `constructor` would be found without the empty literal.
  return local(date, vault).format(`${pattern}[]`);
}
