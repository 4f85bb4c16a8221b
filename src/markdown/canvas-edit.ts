import { applyEdits, modify } from 'jsonc-parser';
import { revisionOf } from '../base/bytes';
import { mapInSteps, type Steps } from '../base/pace';
import { checkCanvas } from './canvas-check';
import { missing, quote, shorten } from './choose';
import { type JsonList, listsOf, membersOf } from './json-lists';
import { lineBreakAt, splice, type Splice, textStart, withLineBreaks } from './lines';

const CARD_WIDTH = 400;
const GAP = 60;

/** One text of a card, group or edge. */
export interface CanvasField {
  list: 'nodes' | 'edges';
  key: string;
  value: string;
  /** The other texts of the same card. */
  siblings: ReadonlyMap<string, CanvasField>;
  /** Turns changes to `value` into changes to the JSON, so that all its other bytes stay. */
  inJson(changes: readonly Splice[]): Splice[];
}

/** The texts of a canvas, in the order of the file. */
export function* canvasFields(json: string): Steps<CanvasField[]> {
  const top = textStart(json);
  const fields: CanvasField[] = [];
  for (const { key: list, items } of yield* listsOf(json.slice(top))) {
    if (list !== 'nodes' && list !== 'edges') continue;
    for (const { start, end } of items) {
      const siblings = new Map<string, CanvasField>();
      const members: [string, { value?: unknown; offset: number }][] = membersOf(json.slice(top + start, top + end));
      for (const [key, { value, offset }] of members) {
        if (typeof value !== 'string') continue;
        const inJson = (changes: readonly Splice[]): Splice[] => escaped(json, top + start + offset + 1, changes);
        const field: CanvasField = { list, key, value, siblings, inJson };
        siblings.set(key, field);
        fields.push(field);
      }
      yield;
    }
  }
  return fields;
}

/** Whether the field is the Markdown of a card or the label of a group. */
export function isCardText({ list, key }: CanvasField): boolean {
  return list === 'nodes' && (key === 'text' || key === 'label');
}

/** `start` is where the content of a JSON string begins, and `changes` count in its decoded text. */
function escaped(json: string, start: number, changes: readonly Splice[]): Splice[] {
  let [at, decoded] = [start, 0];
  const inJson = (offset: number): number => {
    for (; decoded < offset; decoded++) at += json[at] !== '\\' ? 1 : json[at + 1] === 'u' ? 6 : 2;
    return at;
  };
  return changes
    .toSorted((a, b) => a.start - b.start)
    .map((change) => ({
      start: inJson(change.start),
      end: inJson(change.end),
      text: JSON.stringify(change.text).slice(1, -1),
    }));
}

interface Card {
  id: string;
  type: string;
  x: number;
  y: number;
  width: number;
  height: number;
  text?: string;
  file?: string;
  label?: string;
}

export interface NewEdge {
  /** The id of the card that it starts at. */
  from: string;
  label?: string;
}

/** Adds a text card that overlaps no card or group: to the right of the edge's card, or else below all the others. */
export function* addCard(
  canvas: string,
  text: string,
  edge?: NewEdge,
): Steps<{ json: string } & Pick<Card, 'id' | 'x' | 'y'>> {
  const { nodes = [] } = yield* checkCanvas(canvas);
  const top = textStart(canvas);
  const json = canvas.slice(top).trim() === '' ? '{\n\t"nodes":[],\n\t"edges":[]\n}' : canvas.slice(top);
  const origin = edge && nodes.find(({ id }) => id === edge.from.replace(/^(?:# )?(?:Card|Group) /, ''));
  if (edge && !origin) {
    const describe = (card: Card) => ({ card: card.id, text: shorten(card.text ?? card.file ?? card.label ?? '') });
    throw missing(`The card ${quote(edge.from)}`, 'cards', nodes, describe);
  }
  const lines = text.split('\n').reduce((sum, line) => sum + 1 + Math.floor(line.length / 45), 0);
  const size = { width: CARD_WIDTH, height: Math.min(800, 40 + 28 * lines) };
  // The ids follow from the canvas, so that a dry run shows the change that will be made.
  const id = revisionOf(`${canvas}\0${text}`);
  yield;
  const place = freePlace(nodes, size.height, origin);
  let result = yield* withItem(json, 'nodes', { id, type: 'text', text, ...place, ...size });
  if (origin) {
    const ends = { fromNode: origin.id, fromSide: 'right', toNode: id, toSide: 'left' };
    result = yield* withItem(result, 'edges', { id: revisionOf(id), ...ends, label: edge.label });
  }
  return { json: canvas.slice(0, top) + result, id, ...place };
}

function freePlace(cards: Card[], height: number, origin?: Card): { x: number; y: number } {
  const x = origin
    ? origin.x + origin.width + GAP
    : cards.reduce((least, card) => Math.min(least, card.x), cards[0]?.x ?? 0);
  let y = origin?.y ?? cards.reduce((most, card) => Math.max(most, card.y + card.height + GAP), cards[0]?.y ?? 0);
  for (const card of cards.toSorted((a, b) => a.y - b.y)) {
    const inColumn = card.x < x + CARD_WIDTH && x < card.x + card.width;
    if (inColumn && card.y < y + height && y < card.y + card.height) y = card.y + card.height + GAP;
  }
  return { x: Math.ceil(x), y: Math.ceil(y) };
}

/** Adds to the end of a list, with the white space that stands before its last item. */
function* withItem(json: string, key: string, item: object): Steps<string> {
  const list = yield* listOf(json, key);
  if (!list) return applyEdits(json, modify(json, [key], [item], {}));
  const last = list.items.at(-1);
  const at = last?.end ?? list.start + 1;
  const indent = last ? (/\n[ \t]*$/.exec(json.slice(Math.max(0, last.start - 40), last.start))?.[0] ?? '') : '';
  const text = withLineBreaks(last ? `,${indent}` : '', lineBreakAt(json, at)) + JSON.stringify(item);
  return splice(json, [{ start: at, end: at, text }]);
}

/** Replaces the items of a list. One that it holds already keeps its bytes, and all get the first one's indent. */
export function* withItems(json: string, key: string, items: readonly unknown[]): Steps<string> {
  const list = yield* listOf(json, key);
  if (!list) return items.length > 0 ? applyEdits(json, modify(json, [key], items, {})) : json;
  const written = new Map<string, string>();
  const texts = list.items.map(({ start, end }) => json.slice(start, end));
  yield* mapInSteps(texts, (text) => written.set(JSON.stringify(JSON.parse(text)), text));
  const [first, last] = [list.items[0], list.items.at(-1)];
  const [start, end] = [list.start + 1, last && items.length > 0 ? last.end : list.end - 1];
  const indent = json.slice(start, first?.start ?? start);
  const fresh = yield* mapInSteps(items, (item) => {
    const text = JSON.stringify(item);
    return indent + (written.get(text) ?? text);
  });
  return splice(json, [{ start, end, text: fresh.join(',') }]);
}

function* listOf(json: string, key: string): Steps<JsonList | undefined> {
  return (yield* listsOf(json)).findLast((list) => list.key === key);
}
