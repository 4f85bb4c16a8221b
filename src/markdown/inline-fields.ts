import { mapInSteps, type Steps } from '../base/pace';
import { toNfc } from '../base/unicode';
import { lineEnd, lineStart } from './lines';
import { matchEnd } from './link-syntax';
import type { Layout, ListItem } from './list-items';
import type { Note, Span } from './note';

/** A field in Dataview's syntax: `key:: value` as a whole line, or `[key:: value]` or `(key:: value)` within one. */
export interface InlineField {
  key: string;
  /** As written. */
  value: string;
  /** Dataview reads fields in code blocks and among the properties too, where few are meant as fields. */
  inCode?: boolean;
}

/** The characters of emoji, for use in a character class. */
export const EMOJI = String.raw`\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}\u200D`;

/** Dataview skips longer lines. */
const LINE_LENGTH = 32_768;

const DATE_KEYS = new Map([
  ['➕', 'created'],
  ['🛫', 'start'],
  ['⏳', 'scheduled'],
  ['⌛', 'scheduled'],
  ['📅', 'due'],
  ['📆', 'due'],
  ['🗓', 'due'],
  ['✅', 'completion'],
]);
const EMOJI_DATE = new RegExp(String.raw`(${[...DATE_KEYS.keys()].join('|')})\uFE0F?\s*(\d{4}-\d\d-\d\d)`, 'g');
const BRACKETED_KEY = /[[(]([^[\]()]*?)::/g;
const BEFORE_KEY = /[^\w\p{L}]*/uy;
const KEY = new RegExp(String.raw`[\w\p{L}\p{M}\s/${EMOJI}-]*`, 'uy');
const MARKER = /^(\d*.)[ \t]*/;

/** A quick test that is true for every text with a field. */
export function mayHoldFields(text: string): boolean {
  return text.includes('::') || text.search(EMOJI_DATE) >= 0;
}

/** The fields that belong to the note as a whole: those of plain list items, then those of other lines. */
export function* noteFields(text: string, note: Note, { items, code }: Layout): Steps<InlineField[]> {
  const found: InlineField[] = [];
  yield* mapInSteps(items, (item) => item.task ?? found.push(...itemFields(text, item)));
  const [inItem, inCode] = [within(items), within(code)];
  for (let at = text.indexOf('::'); at >= 0; at = text.indexOf('::', lineEnd(text, at))) {
    if (inItem(at)) continue;
    const line = text.slice(lineStart(text, at), lineEnd(text, at)).trim();
    const fields = fieldsIn(line, { wholeLine: true, emoji: false });
    found.push(...(at < note.bodyStart || inCode(at) ? fields.map((field) => ({ ...field, inCode: true })) : fields));
    yield;
  }
  return found;
}

/** In a list item, a date after an emoji is a field too. A task has no whole-line field. */
export function itemFields(text: string, item: ListItem): InlineField[] {
  return fieldsIn(itemText(text, item).replaceAll('\n', ' '), { wholeLine: !item.task, emoji: true });
}

export function itemMarker(text: string, { start, end }: ListItem): string {
  return MARKER.exec(text.slice(start, end))?.[1] ?? '-';
}

/** Without the marker, a task's box, and the indents of further lines. */
export function itemText(text: string, { start, end, task }: ListItem): string {
  const written = task ? text.slice(task.start, end) : text.slice(start, end).replace(MARKER, '');
  return written
    .split('\n')
    .map((line) => line.trim())
    .join('\n');
}

/** Tells whether an offset lies in one of `spans`. Both must come in order. */
function within(spans: readonly Span[]): (offset: number) => boolean {
  let next = 0;
  return (offset) => {
    while ((spans[next]?.end ?? Infinity) <= offset) next++;
    return (spans[next]?.start ?? Infinity) <= offset;
  };
}

function fieldsIn(line: string, { wholeLine, emoji }: { wholeLine: boolean; emoji: boolean }): InlineField[] {
  if (line.length > LINE_LENGTH) return [];
  const found = [...bracketedFields(line), ...(emoji ? emojiFields(line) : [])].sort((a, b) => a.start - b.start);
  const fields: InlineField[] = [];
  let lastEnd = -1;
  for (const { key, value, start, end } of found) {
    // Dataview also drops a field that touches the one before it.
    if (start <= lastEnd) continue;
    fields.push({ key, value });
    lastEnd = end;
  }
  return (fields.length === 0 && wholeLine ? wholeLineField(line) : fields).filter(({ key }) => key !== '');
}

function* bracketedFields(line: string): Generator<InlineField & Span> {
  if (!line.includes('::')) return;
  const closers = closingBrackets(line);
  for (const { 0: opening, 1: key = '', index: start } of line.matchAll(BRACKETED_KEY)) {
    const close = closers.get(start);
    if (close === undefined) continue;
    yield { key: toNfc(key.trim()), value: line.slice(start + opening.length, close).trim(), start, end: close + 1 };
  }
}

/** Where each `[` and `(` closes. The two kinds nest apart from each other, and an escaped bracket does not count. */
function closingBrackets(line: string): Map<number, number> {
  const closers = new Map<number, number>();
  const square: number[] = [];
  const round: number[] = [];
  for (const { 0: mark, index } of line.matchAll(/\\.|[[\]()]/g)) {
    const open = mark === '[' || mark === ']' ? square : round;
    if (mark === '[' || mark === '(') open.push(index);
    else if (mark === ']' || mark === ')') closers.set(open.pop() ?? -1, index);
  }
  return closers;
}

/** The first date of each kind. */
function* emojiFields(line: string): Generator<InlineField & Span> {
  const seen = new Set<string>();
  for (const { 0: whole, 1: mark = '', 2: value = '', index: start } of line.matchAll(EMOJI_DATE)) {
    const key = DATE_KEYS.get(mark) ?? '';
    if (!seen.has(key)) yield { key, value, start, end: start + whole.length };
    seen.add(key);
  }
}

/** Markup may stand around the key, as in `> **Rating**:: 5`. Other punctuation makes the line prose. */
function wholeLineField(line: string): InlineField[] {
  const separator = line.indexOf('::');
  if (separator < 0) return [];
  const written = line.slice(0, separator).trim();
  const start = matchEnd(BEFORE_KEY, written, 0);
  const end = matchEnd(KEY, written, start);
  if (/[^_*~`]/.test(written.slice(end))) return [];
  return [{ key: toNfc(written.slice(start, end)), value: line.slice(separator + 2).trim() }];
}
