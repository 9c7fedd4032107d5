import type { Tree } from '../../tree/tree.ts';

export type Table = Record<string, unknown>;

/** `value` when it is an object, else an empty one: a broken manifest is for its own tool to report. */
export function table(value: unknown): Table {
  return typeof value === 'object' && value !== null ? (value as Table) : {};
}

/** Every string in `value`, however deep. */
export function stringsIn(value: unknown): string[] {
  return typeof value === 'string' ? [value] : Object.values(table(value)).flatMap(stringsIn);
}

export function readTable(tree: Tree, path: string, parse: (text: string) => unknown = JSON.parse): Table {
  try {
    return table(parse(tree.read(path) ?? ''));
  } catch {
    return {};
  }
}

export function isManifest(path: string): boolean {
  return /(?:^|\/)(?:package\.json|project\.json|Cargo\.toml|go\.mod|pyproject\.toml)$/.test(path);
}
