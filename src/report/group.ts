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
