import { invalidArgument } from '../../base/errors';
import { append } from '../../base/lists';
import { quote } from '../../markdown/choose';
import { COST } from '../budget';
import { RowError } from '../errors';
import { pick, sorter, type KeyColumn } from '../sort-key';
import { isList, type Value } from '../values';
import { equals, linkKey, order } from './compare';
import type { Compiler } from './compile';
import type { DataviewContext } from './context';
import { fieldsOf, Group, noteOf, originOf, withGroupKeys, type Row } from './rows';
import { checkRowCount, inOrder, selectionOf, type Selection } from './selection';
import type { Clause, Term } from './syntax';
import { Extended, isTruthy, Link, objectOf, typeOf } from './values';

/** Gives `undefined` when the expression fails on the row. */
type Getter = (row: Row) => Value | undefined;

interface Step {
  type: Clause['type'];
  run: (selection: Selection) => Promise<Selection>;
}

/** Compiles clauses, and runs them. A row on which an expression fails is left out, and counted in a warning. */
export class Clauses {
  private failure = '';

  constructor(
    private readonly compiler: Compiler,
    private readonly query: DataviewContext,
  ) {}

  getter({ expression, text }: Term): Getter {
    const { run, size } = this.compiler.compile(expression);
    const { budget, warnings } = this.query;
    return (row) => {
      budget.spend(size);
      try {
        return run(fieldsOf(row, this.query));
      } catch (error) {
        if (!(error instanceof RowError)) throw error;
        warnings.failed(text, error.message, noteOf(row)?.path);
        this.failure = `${quote(text)} failed on every row: ${error.message}.`;
        return undefined;
      }
    };
  }

  /**
   * Visits each row that passes `filter`. `visit` gives false when an expression failed. If the filter, or the visit,
   * failed on every row that it got, so does the query.
   */
  private async each(rows: readonly Row[], visit: (row: Row) => boolean, filter?: Getter): Promise<void> {
    let [filtered, visited, visitFailure] = [rows.length === 0, false, ''];
    await this.query.budget.each(rows, (row) => {
      const verdict = filter ? filter(row) : true;
      if (verdict === undefined) return;
      filtered = true;
      if (verdict !== true && !isTruthy(verdict)) return;
      if (visit(row)) visited = true;
      else visitFailure ||= this.failure;
    });
    if (!filtered || (!visited && visitFailure)) throw invalidArgument(visitFailure || this.failure);
  }

  /** A WHERE and a SORT after it make one step, so that each note is fetched from memory once, not twice. */
  compile(clauses: readonly Clause[]): Step[] {
    return clauses.flatMap((clause, at) => {
      if (clause.type === 'WHERE' && clauses[at + 1]?.type === 'SORT') return [];
      const before = clauses[at - 1];
      const filter = clause.type === 'SORT' && before?.type === 'WHERE' ? this.getter(before.term) : undefined;
      return { type: clause.type, run: this.step(clause, filter) };
    });
  }

  private step(clause: Clause, filter: Getter | undefined): Step['run'] {
    if (clause.type === 'SORT') {
      const keys = clause.keys.map(({ term, descending }) => ({ get: this.getter(term), descending }));
      return async (selection) => this.sort(await inOrder(selection), keys, filter);
    }
    const { type, term } = clause;
    const get = this.getter(term);
    if (type === 'LIMIT') return (selection) => Promise.resolve(this.limit(selection, get));
    return async (selection) => {
      const rows = await inOrder(selection);
      if (type === 'WHERE') return selectionOf(await this.where(rows, get));
      return selectionOf(
        await (type === 'FLATTEN' ? this.flatten(rows, get, term.name) : this.group(rows, get, term.name)),
      );
    };
  }

  /** Leaves out the rows on which one of `columns` fails. */
  async withoutFailures(selection: Selection, columns: Getter[]): Promise<Selection> {
    if (columns.length === 0) return selection;
    const failed = new Set<Row>();
    await this.each(selection.unordered ?? (await inOrder(selection)), (row) => {
      const fits = columns.every((get) => get(row) !== undefined);
      if (!fits) failed.add(row);
      return fits;
    });
    if (failed.size === 0) return selection;
    const first = async (count: number) =>
      (await inOrder(selection, count + failed.size)).filter((row) => !failed.has(row));
    return { length: selection.length - failed.size, first };
  }

  /** The rows within groups, in order, each with the keys of its groups. */
  async ungroup(selection: Selection): Promise<Selection> {
    const rows: Row[] = [];
    const collect = (row: Row, keys: Value[]): void => {
      const origin = originOf(row);
      this.query.budget.spend(COST.call + keys.length);
      if (!(origin instanceof Group)) return checkRowCount(rows.push(withGroupKeys(fieldsOf(row, this.query), keys)));
      const inner = [...keys, origin.key];
      for (const each of origin.rows) collect(each, inner);
    };
    await this.query.budget.each(await inOrder(selection), (row) => collect(row, []));
    return selectionOf(rows);
  }

  private async where(rows: readonly Row[], get: Getter): Promise<Row[]> {
    const kept: Row[] = [];
    await this.each(rows, (row) => kept.push(row) > 0, get);
    return kept;
  }

  private async sort(
    rows: readonly Row[],
    terms: { get: Getter; descending: boolean }[],
    filter?: Getter,
  ): Promise<Selection> {
    const columns = terms.map(({ get, descending }) => ({ get, descending, keys: [] as Value[] }));
    const kept: Row[] = [];
    const addKeys = (row: Row) => {
      for (const { get, keys } of columns) {
        const key = get(row);
        if (key === undefined) return false;
        keys[kept.length] = key;
      }
      kept.push(row);
      return true;
    };
    await this.each(rows, addKeys, filter);
    const ranked = this.sorter(kept.length, columns);
    return { length: kept.length, first: async (count) => pick(kept, await ranked(count)), unordered: kept };
  }

  /** A negative count leaves out that many rows at the end. */
  private limit(selection: Selection, get: Getter): Selection {
    this.query.budget.startRow();
    const count = get(objectOf({})) ?? null;
    if (typeof count !== 'number') throw invalidArgument(`LIMIT needs a number, not a value of type ${typeOf(count)}.`);
    const whole = Math.trunc(count) || 0;
    const length = whole < 0 ? Math.max(0, selection.length + whole) : whole;
    return length >= selection.length ? selection : { length, first: (wanted) => selection.first(wanted) };
  }

  private async flatten(rows: readonly Row[], get: Getter, name: string): Promise<Row[]> {
    const flattened: Row[] = [];
    await this.each(rows, (row) => {
      const value = get(row);
      if (value === undefined) return false;
      const items = isList(value) ? value : [value];
      checkRowCount(flattened.length + items.length);
      this.query.budget.spend(items.length * COST.call);
      const base = fieldsOf(row, this.query);
      for (const item of items) flattened.push(new Extended(base, name, item));
      return true;
    });
    return flattened;
  }

  /** Rows with the same text, number or link are gathered first, so that only one of each has to be sorted. */
  private async group(rows: readonly Row[], get: Getter, name: string): Promise<Group[]> {
    const alike = new Map<unknown, { key: Value; row: Row }[]>();
    await this.each(rows, (row) => {
      const key = get(row);
      if (key === undefined) return false;
      const same =
        key instanceof Link ? `link ${linkKey(key, this.query)}` : typeof key === 'string' ? `text ${key}` : key;
      append(alike, typeof same === 'object' && same !== null ? row : same, { key, row });
      return true;
    });
    const parts = [...alike.values()];
    const keys = parts.map(([first]) => first?.key ?? null);
    const groups: Group[] = [];
    await this.query.budget.each(await this.sorter(keys.length, [{ keys, descending: false }])(keys.length), (at) => {
      const key = keys[at] ?? null;
      let group = groups.at(-1);
      if (!group || !equals(key, group.key, this.query)) groups.push((group = new Group(key, [], name)));
      for (const { row } of parts[at] ?? []) group.rows.push(fieldsOf(row, this.query));
    });
    return groups;
  }

  private sorter(count: number, columns: KeyColumn<Value>[]): (wanted: number) => Promise<number[]> {
    const { query } = this;
    return sorter(count, columns, (a, b, descending) => (descending ? -1 : 1) * order(a, b, query), query.budget);
  }
}
