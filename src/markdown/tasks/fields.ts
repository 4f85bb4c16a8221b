import { splice, trimmedEnd } from '../lines';
import type { Span } from '../note';
import type { TaskSettings } from './settings';

export type Format = TaskSettings['options']['taskFormat'];

/** From the most to the least urgent. */
export const PRIORITIES = ['highest', 'high', 'medium', 'none', 'low', 'lowest'] as const;
export type Priority = (typeof PRIORITIES)[number];
const PRIORITY_SIGNS = ['🔺', '⏫', '🔼', '', '🔽', '⏬'];

export const DATE_FIELDS = ['created', 'start', 'scheduled', 'due', 'cancelled', 'done'] as const;
export type DateField = (typeof DATE_FIELDS)[number];

const DAY = '\\d{4}-\\d\\d-\\d\\d';

/** Each field's signs in the emoji format, its key in the Dataview format, and its value. In the order of writing. */
const FIELDS = {
  id: { signs: ['🆔'], key: 'id', value: '[\\w-]+' },
  dependsOn: { signs: ['⛔'], key: 'dependsOn', value: '[\\w-]+(?: *, *[\\w-]+){0,200}' },
  priority: { signs: PRIORITY_SIGNS.filter(Boolean), key: 'priority', value: 'highest|high|medium|lowest|low' },
  recurrence: { signs: ['🔁'], key: 'repeat', value: '[a-zA-Z\\d,!](?:[a-zA-Z\\d, !]{0,1000}[a-zA-Z\\d,!])?' },
  onCompletion: { signs: ['🏁'], key: 'onCompletion', value: '[a-zA-Z]+' },
  created: { signs: ['➕'], key: 'created', value: DAY },
  start: { signs: ['🛫'], key: 'start', value: DAY },
  scheduled: { signs: ['⏳', '⌛'], key: 'scheduled', value: DAY },
  due: { signs: ['📅', '📆', '🗓'], key: 'due', value: DAY },
  cancelled: { signs: ['❌'], key: 'cancelled', value: DAY },
  done: { signs: ['✅'], key: 'completion', value: DAY },
};

export type FieldName = keyof typeof FIELDS;
const FIELD_NAMES = Object.keys(FIELDS) as FieldName[];

/** Spans the whole field: its sign and value, or its brackets. */
export interface Field extends Span {
  name: FieldName;
  format: Format;
  /** As written, but for a priority, which is always its name. */
  value: string;
}

const SIGNS = FIELD_NAMES.flatMap((name) => FIELDS[name].signs).join('');
const TAG = `(?<!\\S)#[^\\s!@#$%^&*(),.?":{}|<>${SIGNS}]+`;
const TAGS = new RegExp(TAG, 'gu');
const MAY_HOLD_FIELD = new RegExp(`[${SIGNS}]|::`, 'u');
/** Has two groups for each field: its value in the emoji format, then in the Dataview format. */
const TOKEN = new RegExp(
  FIELD_NAMES.map((name) => {
    const { signs, key, value } = FIELDS[name];
    const sign = `[${signs.join('')}]`;
    const emoji = name === 'priority' ? `(${sign})\\uFE0F?` : `${sign}\\uFE0F? *(${value})`;
    return `${emoji}|[[(] *${key}:: *(${value}) *[\\])](?: *,)?|`;
  }).join('') + TAG,
  'gu',
);

/** Where a task's text ends, before its block id and any spaces. */
export function endOfFields(text: string): number {
  const end = trimmedEnd(text, 0, text.length);
  const caret = text.lastIndexOf(' ^', end);
  return caret >= 0 && /^[a-zA-Z\d-]+$/.test(text.slice(caret + 2, end)) ? trimmedEnd(text, 0, caret) : end;
}

/**
 * The fields in the text after a task's box, in order. As for the Tasks plugin, they stand at the end of the line with
 * nothing but tags among them. With `only`, a field of the other format is plain text.
 */
export function readFields(text: string, only?: Format): Field[] {
  if (!MAY_HOLD_FIELD.test(text)) return [];
  const body = text.slice(0, endOfFields(text));
  let fields: Field[] = [];
  let end = 0;
  for (const match of body.matchAll(TOKEN)) {
    const group = match.findIndex((value, at) => at > 0 && value !== undefined) - 1;
    const name = FIELD_NAMES[group >> 1];
    const format = group % 2 === 0 ? 'tasksPluginEmoji' : 'dataview';
    if (name && only && format !== only) continue;
    if (body.slice(end, match.index).trim() !== '') fields = [];
    end = match.index + match[0].length;
    const written = match[group + 1] ?? '';
    const value = PRIORITIES[PRIORITY_SIGNS.indexOf(written)] ?? written;
    if (name) fields.push({ name, format, value, start: match.index, end });
  }
  return end === body.length ? fields : [];
}

export type Values = Partial<Record<FieldName, string>>;

/** Of a field that is written twice, the first counts. */
export function valuesOf(fields: readonly Field[]): Values {
  const values: Values = {};
  for (const { name, value } of fields) values[name] ??= value;
  return values;
}

/** A task's text without its fields and block id. */
export function descriptionOf(text: string): string {
  return without(text.slice(0, endOfFields(text)), readFields(text)).trim();
}

/** With their `#`. */
export function tagsIn(text: string): string[] {
  return text.match(TAGS) ?? [];
}

export function withoutTags(text: string): string {
  return text.replace(TAGS, '').replace(/ {2,}/g, ' ').trim();
}

/** Removes spans from a task's text, each with the spaces before it. */
export function without(text: string, spans: readonly Span[]): string {
  const removals = spans.map(({ start, end }) => ({ start: trimmedEnd(text, 0, start), end, text: '' }));
  return splice(text, removals);
}

/**
 * Gives a field a value, or with none removes it; every other character stays. A new field is written in `format`, in
 * the place that the Tasks plugin would give it.
 */
export function withField(text: string, name: FieldName, value: string | undefined, format: Format): string {
  const written = readFields(text).filter((field) => field.name === name);
  if (value === undefined) return without(text, written);
  const sign = name === 'priority' ? PRIORITY_SIGNS[PRIORITIES.indexOf(value as Priority)] : undefined;
  const [field] = written;
  if (field) {
    const isSign = sign !== undefined && field.format !== 'dataview';
    const old = isSign ? PRIORITY_SIGNS[PRIORITIES.indexOf(field.value as Priority)] : field.value;
    const changed = text.slice(field.start, field.end).replace(old ?? '', isSign ? sign : value);
    return splice(text, [{ ...field, text: changed }]);
  }
  const { signs, key } = FIELDS[name];
  const added = format === 'dataview' ? `  [${key}:: ${value}]` : ` ${sign ?? `${signs[0]} ${value}`}`;
  const later = readFields(text, format).find((other) => FIELD_NAMES.indexOf(other.name) > FIELD_NAMES.indexOf(name));
  const at = later ? trimmedEnd(text, 0, later.start) : endOfFields(text);
  return splice(text, [{ start: at, end: at, text: added }]);
}
