// Finds the lines of an entry in YAML text, so that an edit leaves every other line as it is.
import { type Document, isMap, isNode, isScalar, isSeq, type Node, type Pair, parseDocument } from 'yaml';

export function parseLeniently(text: string): Document {
  return parseDocument(text, { merge: true, logLevel: 'silent' });
}

export function pairOf(map: unknown, key: unknown): Pair | undefined {
  return isMap(map) ? map.items.find((pair) => isScalar(pair.key) && pair.key.value === key) : undefined;
}

/** The lines that a key with its value, or a list item, stands on. */
export function linesOf(
  text: string,
  first: unknown,
  last: unknown = first,
): { start: number; end: number; indent: string } {
  let leaf = last;
  while ((isMap(leaf) || isSeq(leaf)) && !leaf.flow && leaf.items.length > 0) {
    leaf = isMap(leaf) ? (leaf.items.at(-1)?.value ?? leaf.items.at(-1)?.key) : leaf.items.at(-1);
  }
  const from = (first as Node).range?.[0] ?? 0;
  const to = (isNode(leaf) ? leaf : (first as Node)).range?.[1] ?? from;
  const start = text.slice(0, from).lastIndexOf('\n') + 1;
  const end = text.indexOf('\n', to - 1) + 1 || text.length;
  return { start, end, indent: /^ */.exec(text.slice(start))?.[0] ?? '' };
}

export function cutEntry(text: string, path: readonly (string | number)[]): string {
  const document = parseLeniently(text);
  const parent = path.length > 1 ? document.getIn(path.slice(0, -1), true) : document.contents;
  const pair = pairOf(parent, path.at(-1));
  const first = isSeq(parent) ? parent.items[Number(path.at(-1))] : pair?.key;
  if (!isNode(first)) return text;
  const { start, end } = linesOf(text, first, pair ? pair.value : first);
  const before = text.slice(0, start);
  const after = text.slice(end);
  return before + (before.endsWith('\n\n') ? after.replace(/^\n/, '') : after);
}
