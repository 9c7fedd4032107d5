/** `items` in their order, except that each comes after its dependencies. Throws what `onCycle` makes of a cycle. */
export function dependenciesFirst<Item>(
  items: readonly Item[],
  dependenciesOf: (item: Item) => Iterable<Item>,
  onCycle: (cycle: Item[]) => Error,
): Item[] {
  const ordered = new Set<Item>();
  const open = new Set<Item>();
  const visit = (item: Item): void => {
    if (ordered.has(item)) return;
    if (open.has(item)) throw onCycle([...[...open].slice([...open].indexOf(item)), item]);
    open.add(item);
    for (const dependency of dependenciesOf(item)) visit(dependency);
    open.delete(item);
    ordered.add(item);
  };
  for (const item of items) visit(item);
  return [...ordered];
}
