import { type Scalar, stringify } from 'yaml';
import type { Splice } from './lines';
import type { Span } from './note';

const ISO_DATE = /^\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?)?$/;
/** Characters that YAML readers drop, reject or take as line breaks unless they are escaped. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028\u2029\uFEFF\uFDD0-\uFDEF\uFFFE\uFFFF]/gu;

/** Where a value goes: after `name:` or `-`, within brackets, or in properties that are written as JSON. */
export type YamlStyle = 'block' | 'flow' | 'json';

export function isCollection(value: unknown): value is object {
  return typeof value === 'object' && value !== null;
}

/** Spells a JSON value on one line, so that YAML 1.1 and 1.2 both read it back. Text keeps `quoting` if it can. */
export function inline(value: unknown, style: YamlStyle, quoting?: Scalar['type']): string {
  const inner = style === 'json' ? style : 'flow';
  if (Array.isArray(value)) return `[${value.map((item) => inline(item, inner)).join(', ')}]`;
  if (isCollection(value)) {
    const pairs = Object.entries(value).map(([key, item]) => `${inline(key, inner)}: ${inline(item, inner)}`);
    return `{${pairs.join(', ')}}`;
  }
  if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) return value.toExponential();
  if (typeof value !== 'string') return JSON.stringify(value);
  if (style !== 'json' && quoting !== 'QUOTE_DOUBLE' && value.search(UNPRINTABLE) < 0) {
    if (quoting === 'QUOTE_SINGLE') return `'${value.replaceAll("'", "''")}'`;
    if (isPlain(value, style)) return value;
  }
  return JSON.stringify(value).replace(UNPRINTABLE, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function isPlain(value: string, style: YamlStyle): boolean {
  if (ISO_DATE.test(value)) return true;
  if (value === '<<' || value === '=' || /^(?:---|\.\.\.)/.test(value)) return false;
  const options = { compat: 'yaml-1.1', lineWidth: 0, flowCollectionPadding: false } as const;
  const written = stringify([value], { ...options, collectionStyle: style === 'block' ? 'block' : 'flow' });
  return written === (style === 'block' ? `- ${value}\n` : `[${value}]\n`);
}

/** Whether a value is written on lines of its own under its name. */
export function takesLines(value: unknown): value is object {
  return isCollection(value) && Object.keys(value).length > 0;
}

/** All that follows `name:`, with LF line breaks and none at the end. `indent` is that of the lines under it. */
export function afterName(value: unknown, indent: string): string {
  if (Array.isArray(value) && value.length > 0) return value.map((item) => listItem(item, indent)).join('');
  if (!takesLines(value)) return value === null ? '' : ` ${inline(value, 'block')}`;
  return Object.entries(value)
    .map(([key, item]) => `\n${indent}${inline(key, 'block')}:${afterName(item, `${indent}  `)}`)
    .join('');
}

/** One item of a block list, starting with a line break. */
export function listItem(value: unknown, indent: string): string {
  return `\n${indent}- ${takesLines(value) ? afterName(value, `${indent}  `).trimStart() : inline(value, 'block')}`;
}

/** A text in YAML. Spans it as written, quotes included. */
export interface WrittenScalar extends Span {
  value: string;
  quoting: Scalar['type'];
}

/** Puts `changed` in place of a text, in the same quotes where it can. Without `style`, it fits wherever the old did. */
export function scalarSplice(yaml: string, scalar: WrittenScalar, changed: string, style?: YamlStyle): Splice {
  const { start, end, value, quoting } = scalar;
  const written = yaml.slice(start, end).trimEnd();
  // A block scalar has no escapes.
  const at = quoting?.startsWith('BLOCK') ? written.lastIndexOf(value.trimEnd()) : -1;
  if (at >= 0) return { start: start + at, end: start + at + value.trimEnd().length, text: changed.trimEnd() };
  style ??= quoting === 'PLAIN' && !isPlain(value, 'flow') ? 'block' : 'flow';
  return { start, end: start + written.length, text: inline(changed, style, quoting) };
}
