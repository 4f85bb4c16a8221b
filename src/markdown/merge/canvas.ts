import { isDeepStrictEqual as isEqual } from 'node:util';
import type { Steps } from '../../base/pace';
import { checkCanvas } from '../canvas-check';
import { withItems } from '../canvas-edit';
import type { Sides } from './lines';
import { isSame, mergeMaps, valueOf } from './values';

const LISTS = ['nodes', 'edges'] as const;

/** A canvas whose cards and edges are each under a key made of their id, in the order of the file. */
type Keyed = Record<string, unknown> & Record<(typeof LISTS)[number], Record<string, unknown>>;

/**
 * Merges canvases by card and edge, since adding one changes its neighbour's line too. Undefined when the change also
 * reorders them or changes anything else. Throws a `GateError` when a side or the result is not a valid canvas.
 */
export function* mergeCards(texts: Sides): Steps<string | undefined> {
  const [base, wanted, current] = [yield* keyed(texts.base), yield* keyed(texts.wanted), yield* keyed(texts.current)];
  const shared = (items: object, other: object): string[] => Object.keys(items).filter((key) => key in other);
  for (const list of LISTS) {
    yield;
    if (!isEqual(shared(base[list], wanted[list]), shared(wanted[list], base[list]))) return undefined;
  }
  const expected = (yield* mergeMaps({ base, wanted, current })) as Keyed;
  let merged = texts.current;
  for (const list of LISTS) merged = yield* withItems(merged, list, Object.values(expected[list]));
  const made = yield* keyed(merged);
  for (const key of Object.keys({ ...made, ...expected }))
    if (!(yield* isSame(valueOf(made, key), valueOf(expected, key)))) return undefined;
  return merged;
}

function* keyed(json: string): Steps<Keyed> {
  const canvas = yield* checkCanvas(json);
  // An object would put ids that are numbers first.
  const byId = (items: { id: string }[] = []) => Object.fromEntries(items.map((item) => [`id ${item.id}`, item]));
  return { ...canvas, nodes: byId(canvas.nodes), edges: byId(canvas.edges) };
}
