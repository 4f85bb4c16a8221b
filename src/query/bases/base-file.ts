import { Lexer, parse } from 'yaml';
import * as z from 'zod';
import { GateError, invalidArgument, messageOf } from '../../base/errors';
import { LIMITS } from '../../base/limits';
import { foldCase } from '../../base/paths';
import { toNfc } from '../../base/unicode';
import { quote } from '../../markdown/choose';
import type { Ordering, Plan, Term } from './plan';

const text = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const textByName = z.map(text, text.nullable()).nullish();

/** YAML mappings arrive as maps, so that a name such as `__proto__` is a name like any other. */
function mapping<Shape extends z.ZodRawShape>(shape: Shape) {
  const toObject = (value: unknown): unknown => (value instanceof Map ? Object.fromEntries(value) : value);
  return z.preprocess(toObject, z.object(shape));
}

// Early versions of Obsidian wrote `column` for `property`.
const ordering = mapping({
  property: text.optional(),
  column: text.optional(),
  direction: z
    .string()
    .toUpperCase()
    .pipe(z.enum(['ASC', 'DESC']))
    .nullish(),
}).refine(({ property, column }) => (property ?? column) !== undefined, 'expected a property');

// Other keys say how to draw a view, and are ignored.
const viewSchema = mapping({
  name: text.nullish(),
  filters: z.unknown().optional(),
  order: z.array(text).nullish(),
  sort: z.array(ordering).nullish(),
  groupBy: ordering.nullish(),
  groupOrder: z.array(z.unknown()).nullish(),
  limit: z.int().min(0).nullish(),
  summaries: textByName,
});

const baseSchema = mapping({
  filters: z.unknown().optional(),
  formulas: textByName,
  summaries: textByName,
  properties: z.unknown().optional(),
  views: z.array(viewSchema).nullish(),
});

export type Base = z.output<typeof baseSchema>;

/** `where` names the base in errors. */
export function parseBase(yaml: string, where: string): Base {
  if (yaml.length > LIMITS.baseCharacters || [...new Lexer().lex(yaml)].length > LIMITS.baseTokens) {
    const limit = `${LIMITS.baseCharacters} characters and ${LIMITS.baseTokens} YAML tokens`;
    throw new GateError('too_large', `${quote(where)} is too large. A base holds at most ${limit}.`);
  }
  let data: unknown;
  try {
    data = parse(yaml, { mapAsMap: true, logLevel: 'error' });
  } catch (error) {
    throw invalidArgument(`${quote(where)} is not valid YAML: ${messageOf(error).split('\n')[0]?.replace(/:$/, '')}.`);
  }
  const result = baseSchema.safeParse(data ?? {});
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw invalidArgument(
    `${quote(where)} is not a valid base, at ${issue?.path.join('.') || 'the top'}: ${issue?.message}.`,
  );
}

export function viewNames(base: Base): string[] {
  return (base.views ?? []).map(({ name }, at) => name ?? `View ${at + 1}`);
}

/** Where `name` stands among `names`; the exact spelling wins over another case. -1 when absent. */
export function findName(names: readonly string[], name: string): number {
  return names.includes(name) ? names.indexOf(name) : names.map(foldCase).indexOf(foldCase(name));
}

export function noSuchView(name: string, views: readonly string[]): GateError {
  return invalidArgument(`No view is named ${quote(name)}. Pass one of the candidates as "view".`, {
    candidates: views,
  });
}

/** The named view, or else the first. */
export function planOf(base: Base, name: string | undefined): Plan {
  const at = name ? findName(viewNames(base), name) : 0;
  if (name && at < 0) throw noSuchView(name, viewNames(base));
  const view = base.views?.[at];
  return {
    filters: [base.filters, view?.filters],
    formulas: filledIn(base.formulas),
    columns: (view?.order ?? ['file.name']).map(property),
    sort: (view?.sort ?? []).map(toOrdering),
    groupBy: view?.groupBy ? toOrdering(view.groupBy) : undefined,
    groupOrder: view?.groupOrder ?? undefined,
    limit: view?.limit || undefined,
    summaries: Array.from(view?.summaries ?? []).flatMap(([id, name]) => (name ? { term: property(id), name } : [])),
    customSummaries: filledIn(base.summaries),
    titles: titlesOf(base.properties),
  };
}

/** Titles only decorate, so one of the wrong type is passed over. */
function titlesOf(properties: unknown): Map<string, string> {
  const titled = z.map(text, mapping({ displayName: text.optional() }).catch({})).catch(new Map());
  return new Map(
    [...titled.parse(properties)].flatMap(([id, { displayName }]) => (displayName ? [[id, displayName]] : [])),
  );
}

/** A formula that was left blank has no value. */
function filledIn(sources: Base['formulas']): Map<string, string> {
  return new Map(Array.from(sources ?? [], ([name, source]) => [toNfc(name), source?.trim() || 'null']));
}

function property(id: string): Term {
  return { text: toNfc(id), kind: 'property' };
}

function toOrdering({ property: id, column, direction }: z.output<typeof ordering>): Ordering {
  return { term: property(id ?? column ?? ''), descending: direction === 'DESC' };
}
