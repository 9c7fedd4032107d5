/** `make`, called at most once for each key. Keys are compared as a Map compares them. */
export function memoize<Value, Key = void>(make: (key: Key) => Value): (key: Key) => Value {
  const made = new Map<Key, Value>();
  return (key) => remember(made, key, () => make(key));
}

/** What `known` has for `key`. The first time, that is what `make` gives. */
export function remember<Key, Value>(known: Map<Key, Value>, key: Key, make: () => Value): Value {
  if (!known.has(key)) known.set(key, make());
  return known.get(key) as Value;
}
