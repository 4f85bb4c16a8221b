/** Adds `value` to the list that `lists` holds under `key`. */
export function append<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}

/** What `cache` holds under `key`. It is made and kept there the first time. */
export function remember<Key, Value>(cache: Map<Key, Value>, key: Key, make: () => Value): Value {
  let value = cache.get(key);
  if (value === undefined) cache.set(key, (value = make()));
  return value;
}

/** `make`, with each answer kept for as long as its key lives. */
export function kept<Key extends object, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const known = new WeakMap<Key, Value>();
  return (key) => {
    let value = known.get(key);
    if (value === undefined) known.set(key, (value = make(key)));
    return value;
  };
}

/** `array` if it holds `length` items, else a longer copy. */
export function withRoom<List extends Int32Array | Uint8Array | Uint16Array | Float64Array>(
  array: List,
  length: number,
): List {
  if (length <= array.length) return array;
  const longer = new (array.constructor as new (length: number) => List)(Math.max(length, array.length * 2));
  longer.set(array);
  return longer;
}

/** The position of the first item that passes `test`, or the length. Every item after such a one must pass too. */
export function firstPassing<Item>(items: readonly Item[], test: (item: Item) => boolean): number {
  let low = 0;
  for (let high = items.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (test(items[middle] as Item)) high = middle;
    else low = middle + 1;
  }
  return low;
}
