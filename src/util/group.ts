export type Group<T> = [T, ...T[]];

/** Groups keep the order in which their first members came. */
export function groupBy<T>(items: Iterable<T>, keyOf: (item: T) => string): Group<T>[] {
  const groups = new Map<string, Group<T>>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return [...groups.values()];
}

export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

/** The last item of each key, in the order in which the keys first came. */
export function uniqueBy<T>(items: Iterable<T>, keyOf: (item: T) => string): T[] {
  return [...new Map([...items].map((item) => [keyOf(item), item])).values()];
}

export function getOrCreate<K, V>(map: Map<K, V>, key: K, create: () => V): V {
  if (!map.has(key)) map.set(key, create());
  return map.get(key) as V;
}
