import moment from 'moment';
import * as z from 'zod';
import { GateError, invalidArgument } from '../base/errors';
import { JsonMessage } from '../base/json-message';
import { LIMITS } from '../base/limits';

export interface JsonSchema {
  type?: string;
  properties?: Record<string, JsonSchema>;
  required?: string[];
  [keyword: string]: unknown;
}

/** A free-form object. Clients reject schemas of those, so it is declared as JSON text, and accepted both ways. */
export function jsonObject(description: string): z.ZodType<Record<string, unknown>> {
  return z
    .unknown()
    .transform((input, context) => {
      const value = typeof input === 'string' ? fromJson(input) : input;
      if (isObject(value)) return value;
      context.addIssue({ code: 'custom', message: 'expected a JSON object, such as {"key": "value"}' });
      return z.NEVER;
    })
    .meta({ type: 'string', description });
}

const schemas = new WeakMap<z.ZodObject, JsonSchema>();

/** The schema that clients are shown: flat, and without the keywords that only cost tokens. */
export function schemaOf(input: z.ZodObject): JsonSchema {
  let schema = schemas.get(input);
  if (!schema) {
    schema = z.toJSONSchema(input, {
      io: 'input',
      unrepresentable: 'any',
      override: ({ jsonSchema }) => {
        for (const keyword of [
          'minimum',
          'maximum',
          'minLength',
          'maxLength',
          'minItems',
          'maxItems',
          'additionalProperties',
        ])
          delete jsonSchema[keyword];
      },
    }) as JsonSchema;
    delete schema.$schema;
    schemas.set(input, schema);
  }
  return schema;
}

/** Checks a call's arguments. Null counts as left out, and JSON text as the number, boolean or list that it spells. */
export function parseArguments<Input extends z.ZodObject>(input: Input, sent: unknown): z.output<Input> {
  const given = sent ?? {};
  if (!isObject(given)) throw invalidArgument('The arguments must be an object.');
  const { properties = {}, required = [] } = schemaOf(input);
  const args: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(given)) {
    if (!Object.hasOwn(properties, name)) {
      const known = Object.keys(properties).join(', ') || 'none';
      throw invalidArgument(`Unknown argument ${JSON.stringify(name.slice(0, 80))}. The arguments are: ${known}.`);
    }
    const { type = 'string' } = properties[name] ?? {};
    if (value !== null)
      args[name] = typeof value === 'string' && type !== 'string' ? (fromJson(value) ?? value) : value;
    checkValue(name, args[name], 0);
  }
  const missing = required.find((name) => args[name] === undefined);
  if (missing) throw invalidArgument(`The argument ${missing} is required.`);
  const parsed = input.safeParse(args);
  if (parsed.success) return parsed.data;
  const long = parsed.error.issues.find((issue) => issue.code === 'too_big' && issue.origin === 'string');
  if (long?.code === 'too_big')
    throw new GateError('too_large', `${long.path.join('.')} holds at most ${long.maximum} characters.`);
  const faults = parsed.error.issues.slice(0, 5).map((issue) => `${issue.path.join('.')}: ${issue.message}`);
  throw invalidArgument(`Bad argument. ${faults.join('; ')}.`);
}

/** Refuses the first of `names` that was given, so that no argument is ignored. `why` follows its name. */
export function refuseArguments<Args>(args: Args, names: readonly (keyof Args & string)[], why: string): void {
  const given = names.find((name) => args[name] !== undefined && args[name] !== false && args[name] !== '');
  if (given) throw invalidArgument(`${given} ${why}`);
}

/** Half a surrogate pair cannot be stored as UTF-8, and would be silently replaced. */
function checkValue(name: string, value: unknown, depth: number): void {
  if (typeof value === 'string' && !value.isWellFormed())
    throw invalidArgument(`${name} holds half of a surrogate pair.`);
  if (typeof value !== 'object' || value === null) return;
  if (depth > LIMITS.nesting) throw new GateError('too_large', `${name} is nested more than ${LIMITS.nesting} deep.`);
  for (const inner of Object.values(value)) checkValue(name, inner, depth + 1);
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Parses JSON sent inside a string, under the limits of a request. Undefined if it is not JSON. */
export function fromJson(text: string): unknown {
  const measured = new JsonMessage();
  measured.push(Buffer.from(text));
  if (measured.fault) throw measured.fault;
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return undefined;
  }
  checkValue('An argument', value, 0);
  return value;
}

/** For a name or a query, which is parsed without a pause. */
export const shortText = z.string().max(LIMITS.queryLength, { abort: true });
export const pathArgument = z.string();
export const folderArgument = z.string().optional().describe('Only within this folder');
export const occurrenceArgument = z.int().min(1).optional().describe('Which of several matches, from 1');

/** A moment given as an ISO 8601 date or time; one without a zone is local. */
export function timeArgument(description: string): z.ZodType<number, string> {
  return shortText
    .transform((text, context) => {
      const time = moment(text, moment.ISO_8601, 'en', true);
      if (!time.isValid()) context.addIssue({ code: 'custom', message: 'expected a date such as 2031-03-04' });
      return time.valueOf();
    })
    .describe(description);
}

export function isoTime(time: number): string {
  return new Date(time).toISOString();
}

/** The first path in arguments that have not been parsed, for the log of a refusal. */
export function firstPathIn(sent: unknown, isInBatch = false): string | undefined {
  const { path, from, operations } = ((typeof sent === 'string' ? fromJson(sent) : sent) ?? {}) as Record<
    string,
    unknown
  >;
  if (typeof (path ?? from) === 'string') return (path ?? from) as string;
  const [first] = (Array.isArray(operations) && !isInBatch ? operations : []) as ({ arguments?: unknown } | null)[];
  return first ? firstPathIn(first.arguments, true) : undefined;
}
