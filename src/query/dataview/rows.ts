import type { Entry } from '../../index/entry';
import { isList, LazyObject, type List, ObjectValue, type Value } from '../values';
import type { DataviewContext } from './context';
import type { Item } from './list-item';
import { Page } from './page';
import { Extended, fileLink } from './values';

/**
 * A page, a task, a group, or one of those with the fields that FLATTEN gave it. A note stands for its page, so that a
 * query over a large vault keeps no object for each.
 */
export type Row = ObjectValue | Entry;

export function fieldsOf(row: Row, query: DataviewContext): ObjectValue {
  return row instanceof ObjectValue ? row : new Page(row, query);
}

/** A row of a TASK query. It has every field of its page that it lacks itself. */
export class TaskRow extends LazyObject {
  constructor(
    readonly task: Item,
    private readonly page: Page,
  ) {
    super();
  }

  get(name: string): Value | undefined {
    const own = this.task.get(name);
    return own === undefined ? this.page.get(name) : own;
  }

  names(): string[] {
    return [...this.task.names(), ...this.page.names()];
  }
}

/** All that is left after GROUP BY: `key`, `rows`, and the key again under the clause's name. */
export class Group extends LazyObject {
  constructor(
    readonly key: Value,
    readonly rows: ObjectValue[],
    private readonly name: string,
  ) {
    super();
  }

  get(name: string): Value | undefined {
    return name === this.name || name === 'key' ? this.key : name === 'rows' ? this.rows : undefined;
  }

  names(): string[] {
    return ['key', 'rows', this.name];
  }
}

/** The page, task or group that a row was before FLATTEN. */
export function originOf(row: Row): Row {
  return row instanceof Extended ? originOf(row.base) : row;
}

/** Undefined for a group. */
export function noteOf(row: Row): Entry | undefined {
  const origin = originOf(row);
  if (!(origin instanceof ObjectValue)) return origin;
  return origin instanceof Page ? origin.entry : origin instanceof TaskRow ? origin.task.entry : undefined;
}

/** What the first column shows: a link to the note, or a group's key. */
export function idOf(row: Row): Value {
  const origin = originOf(row);
  return origin instanceof Group ? origin.key : fileLink(noteOf(origin) as Entry);
}

/** No field of a note has an empty name. */
const GROUP_KEYS = '';

export function withGroupKeys(task: ObjectValue, keys: List): Row {
  return new Extended(task, GROUP_KEYS, keys);
}

export function groupKeysOf(task: Row): List {
  const keys = task instanceof Extended && task.get(GROUP_KEYS);
  return keys && isList(keys) ? keys : [];
}
