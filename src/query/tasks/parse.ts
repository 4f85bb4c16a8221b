import { GateError } from '../../base/errors';
import { runPaced } from '../../base/pace';
import { quote } from '../../markdown/choose';
import { DATE_FIELDS, type FieldName } from '../../markdown/tasks/fields';
import type { Budget } from '../budget';
import { combinedFilter } from './boolean';
import { dateReader } from './dates';
import { dependenciesOf, type Filter, type FilterContext, plainFilter } from './filters';
import { PROPERTIES, type Property } from './properties';
import type { TaskRow } from './rows';

export interface Order extends Property {
  reverse: boolean;
}

export interface TaskQuery {
  filters: Filter[];
  sorts: Order[];
  groups: Order[];
  limit: number;
  groupLimit: number;
  /** What `show` and `hide` name, and whether it is shown. */
  layout: Map<string, boolean>;
}

export const IGNORE_GLOBAL = /^ignore global query$/i;

/** The fields by the names that `hide` has for them. */
export const FIELD_LABELS = new Map<string, FieldName>([
  ...DATE_FIELDS.map((name): [string, FieldName] => [`${name} date`, name]),
  ['id', 'id'],
  ['depends on', 'dependsOn'],
  ['priority', 'priority'],
  ['recurrence rule', 'recurrence'],
  ['on completion', 'onCompletion'],
]);
const OTHER_PARTS =
  /^(?:tags|backlink|nested backlink|tree|urgency|(?:task|group) count|toolbar|(?:edit|postpone) button)$/;
/** These change only how Obsidian draws the answer. */
const DRAWING = /^(?:(?:short|full)(?: mode)?|explain|view list)$/i;

/**
 * An error names the statement that cannot be run.
 * @param allTasks Every task that the caller can see, so a hidden one blocks none. Called only for `is blocked` and its like.
 */
export async function parseTaskQuery(
  statements: readonly string[],
  now: number,
  budget: Budget,
  allTasks: () => Promise<readonly TaskRow[]>,
): Promise<TaskQuery> {
  const tasks = statements.some((line) => /is (?:not )?block/i.test(line)) ? await allTasks() : [];
  const context = { budget, readDate: await dateReader(now), dependencies: await runPaced(dependenciesOf(tasks)) };
  const query: TaskQuery = {
    filters: [],
    sorts: [],
    groups: [],
    limit: Infinity,
    groupLimit: Infinity,
    layout: new Map(),
  };
  for (const statement of statements) {
    try {
      budget.startRow();
      add(query, statement, context);
    } catch (error) {
      if (!(error instanceof GateError)) throw error;
      throw new GateError(error.code, `The instruction ${quote(statement)} cannot be run. ${error.message}`);
    }
  }
  return query;
}

function add(query: TaskQuery, line: string, context: FilterContext): void {
  if (DRAWING.test(line) || IGNORE_GLOBAL.test(line)) return;
  const [, ofGroups, count] = /^limit (groups )?(?:to )?(\d+)(?: tasks?)?$/i.exec(line) ?? [];
  const [, verb, by] = /^(sort|group|view columns) by (.*)/is.exec(line.toLowerCase()) ?? [];
  const [, switched, part] = /^(show|hide) +(.*?)(?:(?<=backlink)s)?$/.exec(line.toLowerCase()) ?? [];
  if (count !== undefined) query[ofGroups ? 'groupLimit' : 'limit'] = Number(count);
  else if (verb === 'sort') query.sorts.push(orderOf(by ?? '', 'key'));
  else if (by !== undefined) query.groups[verb === 'group' ? 'push' : 'unshift'](orderOf(by, 'groups'));
  else if (part && (FIELD_LABELS.has(part) || OTHER_PARTS.test(part))) query.layout.set(part, switched === 'show');
  else query.filters.push(combinedFilter(line, (text) => filterOf(text, context)) ?? filterOf(line, context));
}

function filterOf(text: string, context: FilterContext): Filter {
  const filter = plainFilter(text, context);
  if (filter) return filter;
  if (/^filter by function/i.test(text)) throw neverRun();
  throw new GateError('unsupported', `${quote(text)} is not known.`);
}

/** Reads `due`, `priority reverse` or `tag 2`. */
export function orderOf(text: string, use: 'key' | 'groups'): Order {
  if (text.startsWith('function')) throw neverRun();
  const [, name = '', reverse, nth] = /^([a-z.]+)( +reverse)?(?:(?<=^tag.*) +(\d+))?$/.exec(text) ?? [];
  const property = PROPERTIES.get(name === 'tag' ? 'tags' : name);
  if (!property?.[use]) {
    const known = [...PROPERTIES].flatMap(([other, { [use]: usable }]) => (usable ? other : []));
    throw new GateError('unsupported', `Tasks are ${use === 'key' ? 'sorted' : 'grouped'} by ${known.join(', ')}.`);
  }
  // A task with too few tags comes after those with enough, and before those with none.
  const nthTag: Property['key'] = ({ tags }) => tags[Number(nth) - 1] ?? (tags.length > 0 ? '\uffff' : null);
  const key = nth === undefined ? property.key : nthTag;
  return { ...property, key, reverse: reverse !== undefined };
}

function neverRun(): GateError {
  return new GateError('unsupported', 'JavaScript is never run.');
}
