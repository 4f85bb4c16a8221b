import type { Needle } from './needle';
import type { Regex } from './regex';

/** The operators that choose which text their operand is matched against. */
export const FIELDS = [
  'file',
  'path',
  'content',
  'tag',
  'line',
  'block',
  'section',
  'task',
  'task-todo',
  'task-done',
] as const;

export type Field = (typeof FIELDS)[number];
export type Comparison = '<' | '<=' | '>' | '>=';

export type Pattern = { kind: 'text'; needle: Needle } | { kind: 'regex'; regex: Regex };

export interface Operator {
  kind: 'field';
  field: Field;
  query: Query;
  /** The `requiredNeedles` of its query. */
  required: Needle[];
}

export type Query =
  | Pattern
  | { kind: 'and' | 'or'; parts: Query[] }
  | { kind: 'not'; query: Query }
  | Operator
  | { kind: 'property'; name: Query; value?: Query }
  | { kind: 'compare'; comparison: Comparison; operand: string }
  | { kind: 'null' };

/** The needles of a query that is nothing but unquoted words. */
export function plainWords(query: Query): Needle[] | undefined {
  const parts = query.kind === 'and' ? query.parts : [query];
  const words = parts.flatMap((part) => (part.kind === 'text' && part.needle.plain ? [part.needle] : []));
  return words.length === parts.length ? words : undefined;
}

/** What a match may be shown by: the patterns that are sought in the text, and not excluded. */
export function soughtPatterns(query: Query): Pattern[] {
  switch (query.kind) {
    case 'text':
    case 'regex':
      return [query];
    case 'and':
    case 'or':
      return query.parts.flatMap(soughtPatterns);
    case 'field':
      return query.field === 'file' || query.field === 'path' ? [] : soughtPatterns(query.query);
    case 'property':
      return [...soughtPatterns(query.name), ...(query.value ? soughtPatterns(query.value) : [])];
    default:
      return [];
  }
}

/** The words and phrases that a passage must itself hold to match, longest first. */
export function requiredNeedles(query: Query): Needle[] {
  const parts = query.kind === 'and' ? query.parts : [query];
  const needles = parts.flatMap((part) => (part.kind === 'text' && part.needle.text !== '' ? part.needle : []));
  return needles.sort((a, b) => b.text.length - a.text.length);
}

/** Whether a file can match just by lacking things. */
export function onlyExcludes(query: Query): boolean {
  if (query.kind === 'and') return query.parts.every(onlyExcludes);
  return query.kind === 'or' ? query.parts.some(onlyExcludes) : query.kind === 'not';
}

/** What the query's `path:` and `file:` operators ask for by name. */
export function namedPaths(query: Query): string[] {
  if (query.kind === 'and' || query.kind === 'or') return query.parts.flatMap(namedPaths);
  if (query.kind !== 'field' || (query.field !== 'path' && query.field !== 'file')) return [];
  return soughtPatterns(query.query).flatMap((pattern) => (pattern.kind === 'text' ? pattern.needle.source : []));
}
