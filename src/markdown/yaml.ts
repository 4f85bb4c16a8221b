import {
  Document,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  type ParsedNode,
  parseDocument,
  type Scalar,
  type YAMLMap,
} from 'yaml';
import { messageOf } from '../base/errors';
import { LIMITS } from '../base/limits';
import { lineAt } from './lines';
import type { Span } from './note';

/** One schema serves every note. Duplicate keys are caught below, since the library's check is quadratic. */
const OPTIONS = {
  schema: new Document(null, { resolveKnownTags: false }).schema,
  uniqueKeys: false,
  prettyErrors: false,
};

/** `{{date}}` is text, so its punctuation is swapped for noncharacters, one for one, while the YAML is parsed. */
const PLACEHOLDER = /\{\{[^{}\n]*\}\}/g;
const PUNCTUATION = '{}[],:#';
const FIRST_MASK = 0xfdd0;
const MASKS = /[\uFDD0-\uFDD6]/g;

export interface Yaml {
  /** Absent when there are no properties. Ranges count from the start of the YAML. */
  map: YAMLMap.Parsed | undefined;
  values: Record<string, unknown>;
  /** The name of each item of `map`. */
  names: string[];
}

export type TextVisitor = (value: string, node: Scalar.Parsed, property: string) => void;

/** Says why a note's properties cannot be read. */
export class YamlFault extends Error {}

/** Parses the YAML in `span` to plain JSON values, or throws a `YamlFault`. `visit` sees each text value once. */
export function readYaml(text: string, span: Span, visit?: TextVisitor): Yaml {
  if (span.end - span.start > LIMITS.propertiesCharacters) throw tooLong();
  const source = text.slice(span.start, span.end);
  const masked = source.includes('{{') && source.search(MASKS) < 0;
  const invalid = (message: string, offset: number) =>
    new YamlFault(`Invalid YAML at line ${lineAt(text, span.start + offset)}: ${message.slice(0, 200)}`);

  const document = parse(masked ? source.replace(PLACEHOLDER, mask) : source);
  const [error] = document.errors;
  if (error) throw invalid(masked ? unmask(error.message) : error.message, error.pos[0]);
  const map = document.contents;
  if (!map || (isScalar(map) && map.value === null)) return { map: undefined, values: {}, names: [] };
  if (!isMap(map)) throw invalid('Properties must be "name: value" pairs', map.range[0]);

  const names: string[] = [];
  let anchors: Map<string, { value: unknown; size: number; height: number }> | undefined;
  let size = 0;
  let deepest = 0;

  function convert(node: ParsedNode | null, depth: number, property?: string): unknown {
    if (!node) return null;
    const [sizeBefore, deepestBefore] = [size, deepest];
    deepest = depth;
    let value: unknown;
    if (isAlias(node)) {
      const anchor = anchors?.get(node.source);
      if (!anchor) throw invalid(`No complete anchor comes before the alias *${node.source}`, node.range[0]);
      value = anchor.value;
      size += anchor.size;
      deepest += anchor.height;
    } else if (depth <= LIMITS.nesting) value = convertValue(node, depth, property);
    if (deepest > LIMITS.nesting) throw invalid(`Values nest more than ${LIMITS.nesting} deep`, node.range[0]);
    if (++size > LIMITS.propertiesCharacters) throw tooLong();
    if (node.anchor)
      (anchors ??= new Map()).set(node.anchor, { value, size: size - sizeBefore, height: deepest - depth });
    deepest = Math.max(deepest, deepestBefore);
    return value;
  }

  function convertValue(node: ParsedNode, depth: number, property?: string): unknown {
    if (isSeq(node)) return node.items.map((item) => convert(item, depth + 1, property));
    if (isScalar(node)) {
      // JSON has no infinity, and would round a long whole number.
      if (typeof node.value === 'number' && !isExact(node.value, node.source)) return node.source;
      if (typeof node.value !== 'string') return node.value;
      const value = masked ? unmask(node.value) : node.value;
      size += value.length;
      if (property !== undefined) visit?.(value, node, property);
      return value;
    }
    const values: Record<string, unknown> = {};
    for (const pair of (node as YAMLMap.Parsed).items) {
      const key = convert(pair.key, depth + 1);
      const name = typeof key === 'string' ? key : isScalar(pair.key) ? pair.key.source : JSON.stringify(key);
      if (Object.hasOwn(values, name))
        throw invalid(`The name ${JSON.stringify(name)} is used twice`, pair.key.range[0]);
      if (depth === 0) names.push(name);
      setOwn(values, name, convert(pair.value, depth + 1, depth === 0 ? name : property));
    }
    return values;
  }

  return { map, values: convert(map, 0) as Record<string, unknown>, names };
}

/** Sets a key even when it is `__proto__`. */
function setOwn(object: Record<string, unknown>, key: string, value: unknown): void {
  if (key !== '__proto__') object[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

function parse(source: string): Document.Parsed {
  try {
    return parseDocument(source, OPTIONS);
  } catch (error) {
    throw new YamlFault(`Invalid YAML: ${messageOf(error)}`);
  }
}

function isExact(value: number, source: string): boolean {
  return Number.isFinite(value) && (Number.isSafeInteger(value) || !/^[-+]?\d+$/.test(source));
}

function tooLong(): YamlFault {
  return new YamlFault(`The YAML is longer than ${LIMITS.propertiesCharacters} characters, with its aliases expanded`);
}

function mask(placeholder: string): string {
  return placeholder.replace(/[{}[\],:#]/g, (mark) => String.fromCharCode(FIRST_MASK + PUNCTUATION.indexOf(mark)));
}

function unmask(value: string): string {
  return value.replace(MASKS, (mark) => PUNCTUATION.charAt(mark.charCodeAt(0) - FIRST_MASK));
}
