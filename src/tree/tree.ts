import { Problem } from '../system/problem.ts';

/** Git's modes: a file, an executable, a link, and a submodule or nested repository. */
export type Mode = '100644' | '100755' | '120000' | '160000';

/** A mode and a Git blob id. Two files are the same when their entries are equal. */
export type Entry = `${Mode} ${string}`;

/** Some content of a repository: the working tree, the index or a commit. Paths are from the root, with `/`. */
export interface Tree {
  /** A digest of every path, mode and content. It does not change on `git add` or commit. */
  readonly id: string;
  /** Every file that Git does not ignore. Built on first use, so compare ids first on a fast path. */
  readonly files: ReadonlyMap<string, Entry>;
  /** A file's text without a byte order mark; `undefined` when the tree has no such file or its content is gone. */
  read(path: string): string | undefined;
}

/** Added, changed and deleted paths, sorted. A rename gives both sides. */
export function changedPaths(before: Tree, after: Tree): string[] {
  if (before.id === after.id) return [];
  const changed: string[] = [];
  const [old, current] = [before.files, after.files];
  for (const [path, entry] of current) if (old.get(path) !== entry) changed.push(path);
  for (const path of old.keys()) if (!current.has(path)) changed.push(path);
  return changed.sort();
}

export function modeOf(entry: Entry): Mode {
  return entry.slice(0, 6) as Mode;
}

export function blobOf(entry: Entry): string {
  return entry.slice(7);
}

/** The tree changed between the plan and the run, such as while waiting for another run. */
export class TreeChanged extends Problem {}
