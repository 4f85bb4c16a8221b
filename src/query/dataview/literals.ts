import { LIMITS } from '../../base/limits';
import { toNfc } from '../../base/unicode';
import { COST, type Budget } from '../budget';
import { matchAt, whole, type Read } from '../scan';
import { ObjectValue, type Value } from '../values';
import { balanced, readDate, readDuration } from './dates';
import { readLink, type Link } from './values';

// The spellings of values, which queries and fields share.
export const NUMBER = /-?\d+(?:\.\d+)?/y;
const BOOLEAN = /[Tt]rue|[Ff]alse/y;
export const TAG = /#[^\s!-,.:-@[-^`{-~\u2000-\u206F\u2E00-\u2E7F]*/y;
const LINK = /(!?)\[\[([^[\]]*)\]\]/y;
const COMMA = /\s*,\s*/y;

/** Only `\"` and `\\` are escapes, so that a pattern keeps its `\d`. */
export function readString(text: string, at: number): Read<string> {
  if (text[at] !== '"') return undefined;
  let close = at + 1;
  while (close < text.length && text[close] !== '"') close += text[close] === '\\' ? 2 : 1;
  if (close >= text.length) return undefined;
  return { value: text.slice(at + 1, close).replace(/\\(["\\])/g, '$1'), end: close + 1 };
}

export function readWikilink(text: string, at: number, from: string, showsPath: boolean): Read<Link> {
  const [whole, mark, inner = ''] = matchAt(LINK, text, at) ?? [];
  if (whole === undefined) return undefined;
  return { value: readLink(inner, from, mark === '!', showsPath), end: at + whole.length };
}

/** An inline field's value: one literal, a list of literals with commas between them, or else its text. */
export function inlineValue(written: string, from: string, budget: Budget): Value {
  if (written === '') return null;
  budget.spend(COST.call + written.length / 4);
  const text = toNfc(written);
  const items: Value[] = [];
  for (let at = 0; at < text.length;) {
    const item = readLiteral(text, at, from, budget);
    if (!item) return text;
    if (item.end === text.length) return at === 0 ? item.value : [...items, item.value];
    const comma = matchAt(COMMA, text, item.end);
    if (!comma) return text;
    budget.spend(COST.link);
    items.push(item.value);
    at = item.end + comma[0].length;
  }
  return items.length === 1 ? items : text;
}

function readLiteral(text: string, at: number, from: string, budget: Budget): Read<Value> {
  const token = (pattern: RegExp, convert: (written: string) => Value): Read<Value> => {
    const written = matchAt(pattern, text, at)?.[0];
    return written === undefined ? undefined : { value: convert(written), end: at + written.length };
  };
  const duration = () => {
    const read = readDuration(text, at, budget);
    return read && { value: balanced(read.value.units, budget), end: read.end };
  };
  return (
    readDate(text, at, budget) ??
    duration() ??
    readString(text, at) ??
    readWikilink(text, at, from, true) ??
    token(TAG, String) ??
    token(BOOLEAN, (written) => written.toLowerCase() === 'true') ??
    token(NUMBER, Number) ??
    token(/null/y, String)
  );
}

/** A property's value. Texts become dates, durations and links, unless `from`, the note's path, is left out. */
export function propertyValue(raw: unknown, from: string | undefined, budget: Budget, depth = 0): Value {
  if (typeof raw === 'number' || typeof raw === 'boolean') return raw;
  if (typeof raw === 'string') {
    budget.spendText(raw.length);
    if (from === undefined || !/^[-\d![]/.test(raw)) return toNfc(raw);
    const read = readDate(raw, 0, budget) ?? readDuration(raw, 0, budget) ?? readWikilink(raw, 0, from, true);
    return whole<Value>(read, raw) ?? toNfc(raw);
  }
  if (typeof raw !== 'object' || raw === null || depth >= LIMITS.nesting / 2) return null;
  const inner = (item: unknown) => {
    budget.spend(COST.call);
    return propertyValue(item, from, budget, depth + 1);
  };
  if (Array.isArray(raw)) return raw.map(inner);
  return new ObjectValue(new Map(Object.entries(raw).map(([key, item]) => [toNfc(key), inner(item)])));
}
