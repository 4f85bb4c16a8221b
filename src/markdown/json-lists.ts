import { createScanner, type Node, parseTree } from 'jsonc-parser';
import { invalidArgument } from '../base/errors';
import { LIMITS } from '../base/limits';
import type { Steps } from '../base/pace';
import type { Span } from './note';

const TOKENS_BETWEEN_PAUSES = 1024;

/** A list that is a member of a JSON text's top-level object. It spans its brackets. */
export interface JsonList extends Span {
  key: string;
  items: Span[];
}

/** In the order of the text. Only broken or deeply nested JSON is read in one step, as far as it can be. */
export function* listsOf(json: string): Steps<JsonList[]> {
  yield;
  const scanned = isJsonObject(json) ? yield* scanLists(json) : undefined;
  return (
    scanned ??
    membersOf(json)
      .filter(([, { type }]) => type === 'array')
      .map(([key, list]) => ({ key, ...spanOf(list), items: (list.children ?? []).map(spanOf) }))
  );
}

/** None unless the text is an object. */
export function membersOf(json: string): [key: string, value: Node][] {
  let node: Node | undefined;
  try {
    node = parseTree(json);
  } catch (error) {
    throw error instanceof RangeError ? invalidArgument('The canvas nests too deeply to be changed.') : error;
  }
  const pairs = node?.type === 'object' ? (node.children ?? []) : [];
  return pairs.flatMap(({ children: [key, value] = [] }) => (key && value ? [[key.value as string, value]] : []));
}

function spanOf({ offset, length }: Node): Span {
  return { start: offset, end: offset + length };
}

function isJsonObject(json: string): boolean {
  try {
    JSON.parse(json);
    return json.trimStart().startsWith('{');
  } catch {
    return false;
  }
}

/** For valid JSON. Undefined when it nests deeply. */
function* scanLists(json: string): Steps<JsonList[] | undefined> {
  const scanner = createScanner(json, true);
  const lists: JsonList[] = [];
  let list: JsonList | undefined;
  let [key, depth, itemStart] = ['', 0, 0];
  for (let count = 0; depth <= LIMITS.nesting; count++) {
    if (count % TOKENS_BETWEEN_PAUSES === 0) yield;
    scanner.scan();
    const [start, end] = [scanner.getTokenOffset(), scanner.getPosition()];
    const mark = json[start];
    if (mark === undefined) return lists;
    if (mark === ',' || mark === ':') continue;
    if (depth === 1 && mark === '"') key = scanner.getTokenValue();
    if (depth === 1 && mark === '[') lists.push((list = { key, start, end, items: [] }));
    if (depth === 2) itemStart = start;
    depth += mark === '[' || mark === '{' ? 1 : mark === ']' || mark === '}' ? -1 : 0;
    if (!list || start === list.start) continue;
    if (depth === 2) list.items.push({ start: itemStart, end });
    if (depth === 1) [list.end, list] = [end, undefined];
  }
  return undefined;
}
