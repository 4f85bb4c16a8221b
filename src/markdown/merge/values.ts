import { isDeepStrictEqual as isEqual } from 'node:util';
import { findInSteps, type Steps } from '../../base/pace';
import { isCollection } from '../yaml-write';
import { MergeConflict, type Sides } from './lines';

export type Values = Record<string, unknown>;

/** A map with more names than this is compared with pauses. */
const FEW = 64;

/** `property` is the top-level name, once inside one. */
export function* mergeMaps(maps: Sides<Values>, property?: string): Steps<Values> {
  const merged: [string, unknown][] = [];
  for (const name of new Set([...Object.keys(maps.current), ...Object.keys(maps.wanted)])) {
    const values = mapSides(maps, (map) => valueOf(map, name));
    const value = yield* mergeValue(values, property ?? name);
    if (value !== undefined) merged.push([name, value]);
    yield;
  }
  return Object.fromEntries(merged);
}

export function* isSame(a: unknown, b: unknown): Steps<boolean> {
  if (!isMap(a) || !isMap(b)) return isEqual(a, b);
  const names = Object.keys(a);
  if (names.length <= FEW) return isEqual(a, b);
  if (names.length !== Object.keys(b).length) return false;
  return (yield* findInSteps(names, (name) => !isEqual(a[name], valueOf(b, name)))) === undefined;
}

/** Undefined stands for an absent property. */
function* mergeValue(values: Sides<unknown>, property: string): Steps<unknown> {
  const { base, wanted, current } = values;
  if ((yield* isSame(wanted, base)) || (yield* isSame(wanted, current))) return current;
  if (yield* isSame(current, base)) return wanted;
  if (isMap(wanted) && isMap(current))
    return yield* mergeMaps({ base: isMap(base) ? base : {}, wanted, current }, property);
  const all = [base, wanted, current];
  const isList = (all.some(Array.isArray) || /^(?:tags|aliases|cssclasses)$/i.test(property)) && !all.some(isMap);
  const items = isList ? mergeItems(mapSides(values, (value) => [value ?? []].flat())) : undefined;
  if (!items) throw new MergeConflict(valueText(current), valueText(wanted), property);
  return items.length === 0 && (wanted === undefined || current === undefined) ? undefined : items;
}

/** Undefined when the change reorders the list, or both sides rewrote an item that has parts of its own. */
function mergeItems(lists: Sides<unknown[]>): unknown[] | undefined {
  const { base, wanted, current } = mapSides(lists, byIdentity);
  const shared = (list: Map<string, unknown>, other: Map<string, unknown>): string[] =>
    [...list.keys()].filter((id) => other.has(id));
  if (!isEqual(shared(base, wanted), shared(wanted, base))) return undefined;
  if ([...base].some(([id, item]) => isCollection(item) && !wanted.has(id) && !current.has(id))) return undefined;

  // A new item goes in front of the one that follows it in the change, or else at the end.
  const inFront = new Map<string, unknown[]>();
  const waiting: unknown[] = [];
  for (const [id, item] of wanted) {
    if (current.has(id)) inFront.set(id, waiting.splice(0));
    else if (!base.has(id)) waiting.push(item);
  }
  const kept = [...current].filter(([id]) => wanted.has(id) || !base.has(id));
  return [...kept.flatMap(([id, item]) => [...(inFront.get(id) ?? []), item]), ...waiting];
}

/** Each item under a key that tells it from an equal one earlier in the list. */
export function byIdentity(items: unknown[]): Map<string, unknown> {
  const counts = new Map<string, number>();
  return new Map(
    items.map((item) => {
      const json = JSON.stringify(item);
      counts.set(json, (counts.get(json) ?? 0) + 1);
      return [`${counts.get(json)} ${json}`, item];
    }),
  );
}

/** A property's value as a person reads it. */
export function valueText(value: unknown): string {
  if (Array.isArray(value)) return value.map(valueText).join(', ');
  return typeof value === 'string' ? value : value === undefined || value === null ? '' : JSON.stringify(value);
}

export function mapSides<From, To>({ base, wanted, current }: Sides<From>, map: (value: From) => To): Sides<To> {
  return { base: map(base), wanted: map(wanted), current: map(current) };
}

export function valueOf(values: Values, name: string): unknown {
  return Object.hasOwn(values, name) ? values[name] : undefined;
}

function isMap(value: unknown): value is Values {
  return isCollection(value) && !Array.isArray(value);
}
