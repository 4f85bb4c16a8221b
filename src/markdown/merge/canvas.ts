import { isDeepStrictEqual as isEqual } from 'node:util';
import { checkCanvas } from '../canvas';
import { withItems } from '../canvas-edit';
import type { Sides } from './lines';

const LISTS = ['nodes', 'edges'] as const;

/** A canvas whose cards and edges are each under a key made of their id, in the order of the file. */
type Keyed = Record<string, unknown> & Record<(typeof LISTS)[number], Record<string, unknown>>;

/**
 * Merges canvases by card and edge, since adding one changes its neighbour's line too. Undefined when the change also
 * reorders them or changes anything else. Throws a `GateError` when a side or the result is not a valid canvas.
 */
export function mergeCards(texts: Sides, mergeMaps: (maps: Sides<Keyed>) => object): string | undefined {
  const [base, wanted, current] = [keyed(texts.base), keyed(texts.wanted), keyed(texts.current)];
  const shared = (items: object, other: object): string[] => Object.keys(items).filter((key) => key in other);
  if (LISTS.some((list) => !isEqual(shared(base[list], wanted[list]), shared(wanted[list], base[list]))))
    return undefined;
  const expected = mergeMaps({ base, wanted, current }) as Keyed;
  const merged = LISTS.reduce((json, list) => withItems(json, list, Object.values(expected[list])), texts.current);
  return isEqual(keyed(merged), expected) ? merged : undefined;
}

function keyed(json: string): Keyed {
  checkCanvas(json);
  const canvas = JSON.parse(json.trim() || '{}') as Partial<Record<(typeof LISTS)[number], { id: string }[]>>;
  // An object would put ids that are numbers first.
  const byId = (items: { id: string }[] = []) => Object.fromEntries(items.map((item) => [`id ${item.id}`, item]));
  return { ...canvas, nodes: byId(canvas.nodes), edges: byId(canvas.edges) };
}
