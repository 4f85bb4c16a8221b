import { GateError, invalidArgument } from '../../base/errors';
import { LIMITS } from '../../base/limits';
import type { Filter } from './filters';

type Token = 'AND' | 'OR' | 'XOR' | 'NOT' | '(' | ')' | Filter;

const CLOSERS: Record<string, string> = { '(': ')', '[': ']', '{': '}', '"': '"' };
/** From the loosest to the tightest. */
const OPERATORS = ['OR', 'AND', 'XOR'] as const;

/**
 * Reads a line such as `(done) OR NOT (has tags)`, whose filters stand in one kind of bracket, or in quotes. Undefined
 * when the line is not of that form.
 */
export function combinedFilter(line: string, filterOf: (text: string) => Filter): Filter | undefined {
  const open = /^(?:NOT *)*([([{"])/.exec(line)?.[1];
  if (open === undefined) return undefined;
  const tokens = tokensOf(line, open, filterOf).reverse();
  const unbalanced = () => invalidArgument('Its brackets do not match. Put each filter in one pair of the same kind.');

  function operand(depth: number): Filter {
    if (depth > LIMITS.nesting) throw new GateError('too_large', `Filters nest at most ${LIMITS.nesting} deep.`);
    const token = tokens.pop();
    if (typeof token === 'function') return token;
    if (token === 'NOT') {
      const inner = operand(depth + 1);
      return (row) => !inner(row);
    }
    const inner = token === '(' && joined(0, depth + 1);
    if (!inner || tokens.pop() !== ')') throw unbalanced();
    return inner;
  }

  function joined(level: number, depth: number): Filter {
    const operator = OPERATORS[level];
    if (operator === undefined) return operand(depth);
    const first = joined(level + 1, depth);
    const parts = [first];
    while (tokens.at(-1) === operator && tokens.pop()) parts.push(joined(level + 1, depth));
    if (parts.length === 1) return first;
    if (operator === 'XOR') return (row) => parts.filter((part) => part(row)).length % 2 === 1;
    return operator === 'OR' ? (row) => parts.some((part) => part(row)) : (row) => parts.every((part) => part(row));
  }

  const filter = joined(0, 0);
  if (tokens.length > 0) throw unbalanced();
  return filter;
}

/** An operator counts only between two brackets, so a filter may hold brackets and such words of its own. */
function tokensOf(line: string, open: string, filterOf: (text: string) => Filter): Token[] {
  const close = CLOSERS[open] ?? '';
  const between = new RegExp(`(?<=\\${close}) *(AND|OR|XOR)(?= *(?:NOT *)*\\${open})`);
  const opening = new RegExp(`^(?:[ \\${open}]|NOT(?= *(?:NOT|\\${open})))*`);
  return line.split(between).flatMap((piece, at): Token[] => {
    if (at % 2 === 1) return [piece as Token];
    const start = opening.exec(piece)?.[0].length ?? 0;
    let end = piece.length;
    while (end > start && (piece[end - 1] === close || piece[end - 1] === ' ')) end--;
    const before = (piece.slice(0, start).match(/NOT|\S/g) ?? []).map((mark): Token => (mark === 'NOT' ? mark : '('));
    const after = (piece.slice(end).match(/\S/g) ?? []).map((): Token => ')');
    return [...before, filterOf(piece.slice(start, end)), ...after];
  });
}
