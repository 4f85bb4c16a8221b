import type { Value } from '../values';
import type { Link } from './values';

export type Expression =
  | { type: 'literal'; value: Value }
  | { type: 'name'; name: string }
  | { type: 'not'; operand: Expression }
  | { type: 'binary'; operator: string; left: Expression; right: Expression }
  | { type: 'list'; items: Expression[] }
  | { type: 'object'; fields: [string, Expression][] }
  | { type: 'lambda'; parameters: string[]; body: Expression }
  | { type: 'index'; owner: Expression; key: Expression }
  | { type: 'call'; callee: Expression; args: Expression[] };

export type Source =
  | { type: 'tag'; tag: string }
  | { type: 'path'; path: string }
  | { type: 'incoming' | 'outgoing'; link: Link }
  | { type: 'not'; operand: Source }
  | { type: 'binary'; operator: string; left: Source; right: Source };

/** An expression, as written, and the name that its column or field gets. */
export interface Term {
  expression: Expression;
  text: string;
  name: string;
}

export type Clause =
  | { type: 'WHERE' | 'LIMIT' | 'FLATTEN' | 'GROUP BY'; term: Term }
  | { type: 'SORT'; keys: { term: Term; descending: boolean }[] };

export interface Query {
  type: 'LIST' | 'TABLE' | 'TASK';
  /** False after WITHOUT ID. */
  showsId: boolean;
  columns: Term[];
  source?: Source;
  clauses: Clause[];
}
