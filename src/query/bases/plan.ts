import { GateError } from '../../base/errors';
import { LIMITS } from '../../base/limits';

/** What a column, sort key or summary reads: a property as a base names it (`note.due date`), or an expression. */
export interface Term {
  text: string;
  kind: 'property' | 'expression';
}

export interface Ordering {
  term: Term;
  descending: boolean;
}

/** One view of a base, or an ad hoc query. */
export interface Plan {
  /** All must hold. Each is an expression, or `and`, `or` or `not` over a list of filters; checked when compiled. */
  filters: unknown[];
  formulas: ReadonlyMap<string, string>;
  columns: Term[];
  sort: Ordering[];
  groupBy?: Ordering;
  /** The values of the only groups to show, in order. */
  groupOrder?: unknown[];
  limit?: number;
  summaries: { term: Term; name: string }[];
  customSummaries: ReadonlyMap<string, string>;
  /** The headings that the owner gave to columns, by property. */
  titles?: ReadonlyMap<string, string>;
}

export interface Refinement {
  filter?: string;
  columns?: string[];
  sort?: string[];
}

export const EVERY_FILE: Plan = {
  filters: [],
  formulas: new Map(),
  columns: [],
  sort: [],
  summaries: [],
  customSummaries: new Map(),
};

/** A caller's filter narrows the plan; its columns and sort replace the plan's. */
export function refine(plan: Plan, { filter, columns, sort }: Refinement): Plan {
  const refined = {
    ...plan,
    filters: [...plan.filters, filter],
    columns: columns?.length ? columns.map(expression) : plan.columns,
    sort: sort?.length ? sort.map(ordering) : plan.sort,
  };
  if (Math.max(refined.columns.length, refined.sort.length, refined.summaries.length) > LIMITS.queryColumns) {
    throw new GateError('too_large', `A query has at most ${LIMITS.queryColumns} columns, sort keys or summaries.`);
  }
  return refined;
}

function expression(text: string): Term {
  return { text: text.trim(), kind: 'expression' };
}

/** `rating`, `rating ASC`, `rating DESC`, or `-rating`. */
function ordering(written: string): Ordering {
  const text = written.trim();
  const [, term = '', direction] = /^(.*)\s(asc|desc)$/is.exec(text) ?? [];
  if (direction) return { term: expression(term), descending: direction.toUpperCase() === 'DESC' };
  const descending = /^-[\p{L}\p{N}_.]+$/u.test(text);
  return { term: expression(descending ? text.slice(1) : text), descending };
}
